"""Cards: a picture with all that is to be learnt from it, in arrays of fixed sizes. Worker processes make them."""

from collections.abc import Iterator, Sequence

import numpy as np

from imagine_models.assembly.graph import updated_prior
from imagine_models.assembly.inputs import GRAPH_INPUTS, picture_inputs
from imagine_models.assembly.matcher import match
from imagine_models.assembly.prior import PICTURE_SIZE, Prior
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import draw
from imagine_models.geometry.turns import TURNED
from imagine_training.data import targets
from imagine_training.data.examples import Example, bounds, describe_item
from imagine_training.data.item import Item
from imagine_training.data.pictures import KINDS, make_picture
from imagine_training.data.source import Source
from imagine_training.lessons.variation import random_order, reproportioned, slid, stretched

Card = dict[str, Array]
# Cards go in decks by the count that their parts are padded to. Those of uncropped pictures, which teach only where
# the object is, have no parts.
WHOLE = 0
PICTURES = {9: 2, 18: 3, 48: 5}  # of one item: large kits are rare, and dear to describe
PER_PART = ("outlines", "support", "kind", "group", "turn", "values", "half", "names")
KIND_SHARES = (0.27, 0.27, 0.18, 0.28)
WHOLE_SHARE, REPROPORTIONED_SHARE, SLID_SHARE = 0.4, 0.35, 0.25
STRETCHED_SHARE, STRETCH = 0.25, 0.03  # meshes are often a little out of proportion with the product in the picture
PROMOTED_SHARE = 0.02  # of kits, which may go in a larger deck, so that none stays empty if all kits are small
UPDATED_SHARE, MISTRUSTED = 0.15, 0.12  # of graphs, and of the parts trusted in them that are misplaced
ORDERS = 6


def _padded(array: Array, count: int) -> Array:
    """Whole numbers are padded with -1."""
    integral = array.dtype.kind == "i"
    padded = np.full((count, *array.shape[1:]), -integral, np.int8 if integral else np.float32)
    padded[: len(array)] = array
    return padded


def _whole_card(item: Item, rng: np.random.Generator) -> Card:
    shot = make_picture(item, rng, KINDS[rng.choice(len(KINDS), p=KIND_SHARES)], PICTURE_SIZE, "whole")
    return {"pixels": shot.pixels, "maps": targets.true_maps(draw(item.parts, shot.camera, PICTURE_SIZE, PICTURE_SIZE))}


def _close_card(item: Item, example: Example, deck: int, rng: np.random.Generator) -> Card:
    if rng.random() < SLID_SHARE:
        item, example = slid(item, example, rng)
    stretch = np.exp(rng.normal(0, STRETCH * (rng.random() < STRETCHED_SHARE), 3))
    item = stretched(item, stretch)
    shot = make_picture(item, rng, KINDS[rng.choice(len(KINDS), p=KIND_SHARES)], PICTURE_SIZE, "close")
    drawing = draw(item.parts, shot.camera, PICTURE_SIZE, PICTURE_SIZE)
    scale, padding = stretch / np.linalg.norm(example["size"] * stretch), np.arange(len(item.parts), deck)
    return {name: _padded(example[name], deck) for name in PER_PART} | {
        "orders": np.array([np.append(random_order(example, rng), padding) for _ in range(ORDERS)], np.int8),
        "pixels": shot.pixels,
        "maps": targets.true_maps(drawing),
        "relief": targets.true_relief(drawing, shot.camera, rng),
        "view": targets.true_view(shot.camera, bounds(item)[1]),
        "true_nodes": targets.true_nodes(example, scale),
        "summaries": targets.true_summaries(example, scale),
    }


def item_cards(source: Source, rng: np.random.Generator) -> Iterator[tuple[int, Card]]:
    """The cards of a new item, each with its deck."""
    item = source.draw(rng)
    if rng.random() < REPROPORTIONED_SHARE:
        item = reproportioned(item, rng)
    if rng.random() < WHOLE_SHARE:
        yield WHOLE, _whole_card(item, rng)
    if decks := [count for count in PICTURES if len(item.parts) <= count]:
        deck = int(rng.choice(decks)) if rng.random() < PROMOTED_SHARE else decks[0]
        example = describe_item(item, rng)
        for _ in range(PICTURES[deck]):
            yield deck, _close_card(item, example, deck, rng)


def stacked(cards: Sequence[Card]) -> Card:
    return {name: np.stack([card[name] for card in cards]) for name in cards[0]}


def _updated(prior: Prior, kit: Card, rng: np.random.Generator) -> Prior:
    """The graph as the search would update it, from an assembly whose trusted half is mostly right."""
    count, group = len(kit["group"]), kit["group"]
    blame = rng.random(count)[group if rng.random() < 0.7 else slice(None)]
    trusted = blame <= np.median(blame)
    doubts = np.where(rng.random(count) < np.where(trusted, MISTRUSTED, 0.2), 0.08, 0.004)
    places = kit["values"][:, 3:] + (doubts[:, None] * rng.normal(0, (0.2, 1, 0.5), (count, 3)))[group]
    outlines = np.take_along_axis(kit["outlines"], TURNED[kit["turn"]], 1)
    return updated_prior(prior, outlines, places, kit["half"], kit["names"], trusted)


def matched(kits: Card, readings: Sequence[Array]) -> Card:
    """What the matcher makes of a batch of kits and the extractor's nodes, grids, features and view for each."""
    cards, rng = [], np.random.default_rng()
    for row, (nodes, grids, features, view) in enumerate(zip(*readings, strict=True)):
        real, prior = kits["group"][row] >= 0, Prior(nodes, grids, features, view, np.empty(0))
        kit = {name: array[row, real] for name, array in kits.items()}
        if rng.random() < UPDATED_SHARE:
            prior = _updated(prior, kit, rng)
        inputs = picture_inputs(prior, match(kit["outlines"], kit["group"].astype(int), prior))
        inputs |= {name: _padded(inputs[name], len(real)) for name in ("label", "matches")}
        cards.append({name: inputs[name] for name in (*GRAPH_INPUTS, "box")})
    return stacked(cards)
