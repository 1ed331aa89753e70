"""The kinds of furniture. Each public function in this folder is a family, and its name is the family's name.

To add one, write a function that takes a `Build`, in the module whose subject fits, and list it in `SHARES`:

- Work in metres, +Y up and facing +Z, and draw every choice from the build's own dice.
- Give each piece a label from `LABELS`, and the sub-assemblies that it could belong to. End with `b.join`, which
  chooses those that come joined; see `kit`.
- Pieces must touch. `generate` tries again until a build is connected, so a family that never is will hang it.
- Families do not import each other: what two of them need goes in the folder above.

`tests/generator` checks every listed family, and `imagine evaluate --family NAME` scores one.
"""

from collections.abc import Callable

from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.families import (
    armchairs,
    beds,
    bentwood,
    carved,
    cells,
    chairs,
    corners,
    dining,
    frames,
    lounge,
    occasional,
    oddities,
    others,
    outdoor,
    seating,
    stands,
    stools,
    storage,
    tables,
    upholstery,
)

# Each family's weight in the mix, roughly in percent.
SHARES: dict[Callable[[Build], None], float] = {
    chairs.chair: 10, chairs.garden_seat: 1.3, chairs.tube_chair: 1.3,
    armchairs.armchair: 2, armchairs.plank_bench: 0.8, armchairs.hall_bench: 0.7,
    seating.plank_chair: 2, seating.shell_chair: 3, seating.swivel_chair: 0.7, seating.stool: 1.8, seating.bench: 2,
    seating.step_stool: 1.3, lounge.sofa: 2.2, lounge.folding: 0.6, lounge.lounger: 0.3,
    bentwood.sprung_chair: 1.6, bentwood.cafe_chair: 1.3, bentwood.stacking_chair: 3.2,
    dining.studio_chair: 2.6, dining.padded_chair: 2, dining.stick_chair: 1.6, dining.nursery_chair: 0.9,
    dining.board_chair: 1, carved.carved_chair: 1, carved.ply_chair: 2.3, carved.strap_chair: 0.6,
    carved.slatted_section: 0.6, upholstery.office_chair: 1.2, upholstery.recliner: 0.7, upholstery.club_chair: 1.8,
    upholstery.cushioned_frame: 1, upholstery.crossed_lounge_chair: 0.3, upholstery.pouf: 0.4,
    outdoor.deck_chair: 0.5, outdoor.folding_chair: 0.9, outdoor.director_chair: 0.25, outdoor.sun_bed: 0.6,
    outdoor.patio_chair: 1.7, stools.rung_stool: 1.8, stools.bent_leg_stool: 0.8, stools.rack_bench: 0.9,
    stools.storage_bench: 0.7, outdoor.park_bench: 0.6,
    tables.table: 6.5, tables.framed_table: 1.6, tables.round_table: 2.5, tables.drawer_table: 1.4,
    tables.case_table: 1.2, tables.desk: 1.4, tables.corner_desk: 1.2, tables.trestle_table: 4.2,
    tables.slab_table: 2, tables.leaf_table: 0.6, tables.workstation: 1.5,
    storage.bare_case: 3.2, storage.dresser: 0.6, storage.bookcase: 3, storage.cabinet: 2.2, storage.kitchen_unit: 1.5,
    storage.wardrobe: 1.1, storage.chest: 1.3, storage.sideboard: 1.8, storage.corner_unit: 0.5, storage.crate: 0.8,
    storage.rack: 1.5, corners.angled_case: 1.2, corners.lapped_box: 0.6,
    cells.cube_shelf: 1.3, cells.post_cabinet: 1.6, cells.modules: 0.4,
    frames.ladder_rack: 2.3, frames.corner_stand: 0.4, frames.wall_shelf: 0.7, beds.bed: 2.2, beds.platform_bed: 1.4,
    occasional.folding_table: 0.7, occasional.crossed_table: 1, occasional.reaching_table: 0.4, occasional.nest: 0.25,
    occasional.stepped_stand: 0.25,
    oddities.scaffold: 4.5, oddities.tiers: 2.3, others.composition: 2.2,
    others.plant_stand: 0.6, others.ladder: 0.6, others.lamp: 0.3, others.planter: 0.5, others.easel: 0.4,
    stands.tower: 1.6, stands.utility_shelving: 2, stands.gallery_stand: 1, stands.bar_stool: 2.5,
    stands.high_chair: 0.9, stands.corner_seat: 0.6,
}  # fmt: skip
