"""Running the pose network: sampling whole assemblies, re-placing some parts of one, and scoring given ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from imagine_models.assembly.describe import KitDescription
from imagine_models.assembly.energy import LIKELIHOOD
from imagine_models.assembly.graph import updated_prior
from imagine_models.assembly.inputs import DRAWS, members, picture_inputs, without
from imagine_models.assembly.matcher import match
from imagine_models.assembly.order import build_order, urgency
from imagine_models.assembly.placement import from_poses, to_poses, upright_boxes
from imagine_models.assembly.prior import Prior
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.turns import CELLS, TURNED, nearest_turn
from imagine_models.runtime import Models

MOST_SURPRISE = 6.0  # in one choice, in nats: real products do things that the training data never did
SLACK = 0.01  # refinement moves a part a little off its anchor, which should not make it unlikely
HEATS = (0.6, 0.8, 1.0, 1.0)  # hotter samples found nothing that made up for the good ones that they displaced

# Given half-built assemblies and the part just added to each: the cost of their look, and of that part's faults.
Guide = Callable[[Array, Array], tuple[Array, Array]]


@dataclass
class Cache:
    """What the network keeps of each step, in the order computed."""

    rows: Array
    used: int = 0

    def add(self, rows: Array) -> Array:
        """Keep `rows` (B, T, width); returns their places (B, T)."""
        start, self.used = self.used, self.used + rows[..., 0].size
        self.rows[start : self.used] = rows.reshape(-1, rows.shape[2])
        return np.arange(start, self.used).reshape(rows.shape[:2])


@dataclass(frozen=True)
class Drafts:
    """Assemblies as the network's steps. `part`, `turn` and `boxes` (B, N + 1, ...) begin with the empty start.

    Copies of one draft share what the network keeps of its steps: `cached` (B, N) points into one `cache`.
    """

    part: Array
    turn: Array
    boxes: Array
    surprise: Array
    cached: Array
    cache: Cache

    def __getitem__(self, rows: Array) -> "Drafts":
        return Drafts(
            self.part[rows], self.turn[rows], self.boxes[rows], self.surprise[rows], self.cached[rows], self.cache
        )

    def by_part(self, by_step: Array) -> Array:
        return np.take_along_axis(by_step, self.part[:, 1:].argsort(1), 1)


class Proposer:
    """The networks, asked about one kit and what a picture shows, less the inputs that are `withheld`."""

    def __init__(self, models: Models, kit: KitDescription, prior: Prior, withheld: tuple[str, ...] = ()) -> None:
        self.models, self.kit, self.prior, self.withheld = models, kit, prior, withheld
        self.matching = match(kit.outlines, kit.group, prior)
        picture = without(picture_inputs(prior, self.matching), withheld)
        parts = {"outlines": kit.outlines, "support": kit.support, "kind": kit.kind, "group": kit.group}
        question = {name: array[None] for name, array in (parts | picture | {"member": members(kit.group)}).items()}
        self.context = question | models.relations(question)
        self.cache_width = next(node.shape[2] for node in models.poser.session.get_inputs() if node.name == "cache")

    def informed(self, poses: Array, trusted: Array) -> "Proposer":
        """The networks asked again, with the graph updated from the `trusted` parts (N,) of an assembly."""
        shifts, half = upright_boxes(self.kit, poses[:, :3, :3])
        outlines = np.take_along_axis(self.kit.outlines, TURNED[nearest_turn(poses[:, :3, :3])], 1)
        prior = updated_prior(self.prior, outlines, poses[:, :3, 3] + shifts, half, self.labels, trusted)
        return Proposer(self.models, self.kit, prior, self.withheld)

    @property
    def labels(self) -> Array:
        return self.context["labels"][0].argmax(1)

    def order(self, poses: Array, late: Array, whims: Array | float = 0.0) -> Array:
        """The orders (B, N) in which the network would build assemblies (B, N, 4, 4), their `late` parts last.

        `whims` (N,) make parts more or less urgent.
        """
        shifts, halves = upright_boxes(self.kit, poses[..., :3, :3])
        sizes = self.kit.outlines[:, CELLS:]
        return np.array([
            build_order(centres, half, urgency(sizes, self.kit.group, centres.round(2)) + whims, last)
            for centres, half, last in zip(poses[..., :3, 3] + shifts, halves, late, strict=True)
        ])  # fmt: skip

    def surprise(self, poses: Array, whims: Array | float = 0.0) -> Array:
        """How unlikely (B, N) the network finds each part of assemblies (B, N, 4, 4), in nats."""
        drafts = self._drafts(poses, np.zeros(poses.shape[:2], bool), 0, whims)
        self._advance(drafts, 0, poses.shape[1])
        return drafts.by_part(drafts.surprise)

    def complete(
        self, poses: Array, loose: Array, copies: int, rng: np.random.Generator, guide: Guide | None = None
    ) -> tuple[Array, Array]:
        """For each assembly (B, N, 4, 4), `copies` in which its `loose` parts (B, N) are placed anew.

        With a `guide`, only the copies that it likes best go on after each step. Returns their poses
        (B * copies, N, 4, 4) and each part's surprise.
        """
        kept, drafts = (~loose).sum(1), self._drafts(poses, loose, copies)
        if kept.max():
            self._advance(drafts, 0, kept.max())
        plan = np.repeat(np.arange(len(poses)), copies)
        drafts, placed, strain = drafts[plan], (poses * ~loose[..., None, None])[plan], np.zeros(len(plan))
        for step in range(kept.min(), poses.shape[1]):
            rows = np.flatnonzero(kept[plan] <= step)
            noise = rng.uniform(1e-3, 1 - 1e-3, (len(rows), 1, DRAWS)).astype(np.float32)
            heat = rng.choice(HEATS, (len(rows), 1)).astype(np.float32)
            if guide:  # copies compare best if they place the same part
                noise[..., 0], heat = np.repeat(noise[::copies, :, 0], copies, 0), np.repeat(heat[::copies], copies, 0)
            self._advance(drafts, step, step + 1, (rows, noise, heat))
            part = drafts.part[rows, step + 1]
            placed[rows, part] = to_poses(self.kit, drafts.turn[rows, step + 1], drafts.boxes[rows, step + 1, :6], part)
            if guide and step + 1 < poses.shape[1]:
                looks, faults = guide(placed[rows], part)
                strain[rows] += faults
                costs = looks + strain[rows] + LIKELIHOOD * drafts.surprise[rows, : step + 1].sum(1)
                source = np.arange(len(plan))
                source[rows] = rows[_survivors(costs.reshape(-1, copies))]
                drafts, placed, strain = drafts[source], placed[source], strain[source]
        return placed, drafts.by_part(drafts.surprise)

    def _drafts(self, poses: Array, late: Array, copies: int, whims: Array | float = 0.0) -> Drafts:
        turns, values = from_poses(self.kit, poses)
        boxes = np.concatenate([values, upright_boxes(self.kit, poses[..., :3, :3])[1]], -1, dtype=np.float32)
        order, each = self.order(poses, late, whims), np.arange(len(poses))[:, None]
        part, turn, boxes = (
            np.concatenate([0 * array[:, :1], array], 1) for array in (order, turns[each, order], boxes[each, order])
        )
        part[:, 0] = -1
        # Room to score each assembly once, and then to draw each late part of each copy.
        cache = Cache(np.empty((late.size + copies * late.sum(), self.cache_width), np.float32))
        return Drafts(part, turn, boxes, np.empty(order.shape), np.empty_like(order), cache)

    def _advance(self, drafts: Drafts, start: int, stop: int, draw: tuple[Array, Array, Array] | None = None) -> None:
        """Score steps `start` to `stop` as they stand, or `draw` them anew, given rows, noise and heat."""
        count = len(drafts.part)
        rows, noise, heat = draw or (
            np.arange(count),
            np.full((count, stop - start, DRAWS), 0.5, np.float32),
            np.ones((count, 1), np.float32),
        )
        feed = {
            "cache": drafts.cache.rows[drafts.cached[rows, :start]],
            "free": np.full(heat.shape, bool(draw)),
            "noise": noise,
            "heat": heat,
        }
        steps = {"part": drafts.part, "turn": drafts.turn, "boxes": drafts.boxes}
        for name, array in steps.items():
            feed[f"done_{name}"], feed[f"given_{name}"] = array[rows, :stop], array[rows, start + 1 : stop + 1]
        result = self.models.poser(self.context | feed | {"slack": np.array([SLACK], np.float32)})
        for name, array in steps.items():
            array[rows, start + 1 : stop + 1] = result[name]
        drafts.cached[rows, start:stop] = drafts.cache.add(result["rows"])
        drafts.surprise[rows, start:stop] = np.minimum(-result["log_chances"], MOST_SURPRISE).sum(-1)


def _survivors(costs: Array) -> Array:
    """For each row of costs (B, copies), flat indices that repeat its few best; equal costs are the same assembly."""
    order = np.argsort(costs, 1, kind="stable")
    ranked = np.take_along_axis(costs, order, 1)
    repeated = np.diff(ranked, axis=1, prepend=-np.inf) < 0.05
    order = np.take_along_axis(order, np.argsort(repeated, 1, kind="stable"), 1)
    shares = (np.linspace(0, 1, costs.shape[1], endpoint=False) ** 1.3 * max(costs.shape[1] // 4, 1)).astype(int)
    return (order[:, shares] + np.arange(len(costs))[:, None] * costs.shape[1]).ravel()
