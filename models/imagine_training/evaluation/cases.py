"""Things to be scored on: an assembled item with one picture of it."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from imagine_models.assembly.solution import Picture
from imagine_models.errors import InputError
from imagine_models.io.paths import upload_from
from imagine_models.io.picture import read_picture
from imagine_training.data import furniture, partnet
from imagine_training.data.folders import Product, find_products
from imagine_training.data.item import Item
from imagine_training.data.pictures import KINDS, make_picture
from imagine_training.data.source import check_families

DRAWN_SIZE = 320


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    item: Item
    picture: Picture


def drawn(item: Item, kind: str, rng: np.random.Generator) -> Picture:
    return Picture(make_picture(item, rng, kind, DRAWN_SIZE, "whole").pixels)


def _case(folder: Path, product: Product, kind: str, path: Path | None) -> Case:
    name = "/".join([*product.path.relative_to(folder).parts[:-1], product.name])
    item, rng = product.read(), np.random.default_rng(zlib.crc32(name.encode()))
    if not path:
        return Case(name, kind, item, drawn(item, "photo", rng))
    return Case(name, kind, item, read_picture(upload_from(path, str(path)))[0])


def _pictures(product: Product) -> Sequence[tuple[str, Path | None]]:
    """A drawing scores better than a photo, so none may stand in for a picture that is only named wrongly."""
    if not product.pictures and (stray := product.stray):
        detail = f"{product.path} has no picture, and {stray.name} beside it has no product"
        raise InputError("invalid_options", f"{detail}: name that {product.name}{stray.suffix}, or move it.")
    return product.pictures or [("drawn", None)]


def folder_cases(folder: Path, every: int = 1) -> list[Case]:
    """A case for each picture of each product; one with none is drawn. A bad file is met before any scoring."""
    pairs = [(product, *pair) for product in find_products(folder) for pair in _pictures(product)]
    return [_case(folder, *pair) for pair in pairs[::every]]


def maker(boxes: Path | None, family: str | None) -> Callable[[np.random.Generator], Item]:
    """Draws the plain boxes of PartNet's test split, or else generated furniture."""
    check_families([family] if family else [])
    if not boxes:
        return partial(furniture.generate, family=family)
    if not (layouts := partnet.read_boxes(boxes, "test")):
        raise InputError("no_parts", f"{boxes} holds no layout of the test split.")
    return lambda rng: partnet.plain(layouts[rng.integers(len(layouts))])


def generated_cases(make: Callable[[np.random.Generator], Item], count: int, seed: int) -> Iterator[Case]:
    for index in range(count):
        rng, kind = np.random.default_rng([seed, index]), KINDS[index % len(KINDS)]
        item = make(rng)
        yield Case(f"{item.family}-{index}", kind, item, drawn(item, kind, rng))
