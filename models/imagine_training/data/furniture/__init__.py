"""Procedural furniture: a grammar of how things are built, then a choice of what comes already joined."""

from collections.abc import Callable

import numpy as np

from imagine_training.data.furniture import (
    armchairs,
    chairs,
    habits,
    kit,
    lounge,
    others,
    seating,
    stands,
    storage,
    tables,
)
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.contact import components, touching
from imagine_training.data.item import Item

FEWEST_PARTS, MOST_PARTS = 2, 60
USUAL_PARTS = 8  # smaller kits teach less, so only some of them are kept
INCOMPLETE, FASTENED = 0.04, 0.04  # the shares of items that lack a piece, and that come with screws or dowels
EXTRA_JOINS = {0: 80, 1: 14, 2: 6}  # makers split their kits in more ways than any list of ours

# Each family's weight in the mix, roughly in percent.
_SHARES: dict[Callable[[Build], None], float] = {
    chairs.chair: 13, chairs.garden_seat: 2.5, chairs.tube_chair: 2.5,
    armchairs.armchair: 3.8, armchairs.plank_bench: 1, armchairs.hall_bench: 1,
    seating.plank_chair: 4.3, seating.shell_chair: 5, seating.swivel_chair: 1.7, seating.stool: 4, seating.bench: 3,
    seating.step_stool: 1.6, lounge.sofa: 4.5, lounge.folding: 2, lounge.lounger: 0.7,
    tables.table: 9.5, tables.framed_table: 2.5, tables.round_table: 3, tables.drawer_table: 2, tables.case_table: 1.7,
    tables.desk: 2.7, tables.corner_desk: 1,
    storage.bookcase: 4.6, storage.cabinet: 4, storage.kitchen_unit: 1.8, storage.wardrobe: 1.9, storage.chest: 2,
    storage.sideboard: 2.5, storage.corner_unit: 1.5, storage.crate: 1.4, storage.rack: 3.6,
    others.bed: 3, others.plant_stand: 1, others.ladder: 1.2, others.lamp: 0.7, others.composition: 1.5,
    stands.tower: 1.6, stands.utility_shelving: 2, stands.gallery_stand: 1, stands.bar_stool: 2.5,
    stands.high_chair: 0.9, stands.corner_seat: 0.6,
}  # fmt: skip
_MAKERS = {maker.__name__: maker for maker in _SHARES}
FAMILIES = tuple(_MAKERS)


def generate(rng: np.random.Generator, family: str | None = None) -> Item:
    """One assembled item, in metres, of the given family or of one drawn from the usual mix.

    Choices are made independently, so now and then two do not suit each other and a piece is left in the air. Such a
    build is thrown away.
    """
    maker = _MAKERS[family] if family else Build(rng).choose(_SHARES)
    while True:
        b = Build(rng)
        maker(b)
        habits.apply(b)
        if b.chance(INCOMPLETE):
            kit.leave_out(b)
        if b.chance(FASTENED):
            kit.fasten(b)
        touches = touching(b.meshes)
        if len(components(touches)) == 1:
            item = kit.pack(b, touches, maker.__name__, b.choose(EXTRA_JOINS))
            if FEWEST_PARTS <= len(item.parts) <= MOST_PARTS and b.chance(len(item.parts) / USUAL_PARTS):
                return item
