"""Procedural furniture: a grammar of how things are built, then a choice of what comes already joined."""

from collections.abc import Callable

import numpy as np

from imagine_training.data.furniture import lounge, others, seating, storage, tables
from imagine_training.data.furniture.build import Build
from imagine_training.data.item import Item

FEWEST_PARTS, MOST_PARTS = 2, 60

# Each family's share of the items, in percent.
_SHARES: dict[Callable[[Build], None], float] = {
    seating.chair: 12, seating.garden_seat: 4, seating.plank_chair: 5, seating.shell_chair: 6, seating.tube_chair: 3,
    seating.stool: 4.5, seating.bench: 3.5, seating.step_stool: 1.2,
    lounge.sofa: 5, lounge.folding: 1.5, lounge.lounger: 0.8,
    tables.table: 13, tables.round_table: 3.3, tables.drawer_table: 2.3, tables.desk: 2.4, tables.corner_desk: 1,
    storage.bookcase: 5, storage.cabinet: 5.5, storage.wardrobe: 2, storage.chest: 2.2, storage.sideboard: 2.8,
    storage.corner_unit: 1.2, storage.crate: 1.5, storage.rack: 3.8,
    others.bed: 3, others.plant_stand: 1, others.ladder: 1.2, others.lamp: 0.8, others.composition: 1.5,
}  # fmt: skip
_MAKERS = {maker.__name__: maker for maker in _SHARES}
FAMILIES = tuple(_MAKERS)


def generate(rng: np.random.Generator, family: str | None = None) -> Item:
    """One assembled item, in metres, of the given family or of one drawn from the usual mix."""
    maker = _MAKERS[family] if family else Build(rng).choose(_SHARES)
    while True:
        build = Build(rng)
        maker(build)
        item = build.item(maker.__name__)
        if FEWEST_PARTS <= len(item.parts) <= MOST_PARTS:
            return item
