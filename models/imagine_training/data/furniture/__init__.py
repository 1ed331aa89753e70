"""Procedural furniture: a grammar of how things are built, then a choice of what comes already joined.

`generate` takes a `Build` through four steps:

1. `families/` adds the pieces of one kind of furniture. Its docstring says how to add a kind.
2. `habits` and `details` alter them, as makers and modellers do.
3. `kit` joins some of the pieces that touch (`contact`) into parts.
4. `flaws` makes the meshes less than ideal.

The other modules hold what families share. From the bottom up: `shapes` (bare solids); `posts` and `panels` (single
pieces); `bases`, `ends` and `undercarriages` (what things stand on); `joinery` and `backs` (for seats); `fronts` and
`carcasses` (for storage).

Published figures rest on what each seed gives. Any change in the number or order of a build's random draws changes
that, and the pictures too, whose clutter is generated here.
"""

import numpy as np

from imagine_training.data.furniture import flaws, habits, kit
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.contact import components, touching
from imagine_training.data.furniture.families import SHARES
from imagine_training.data.item import Item

FEWEST_PARTS, MOST_PARTS = 2, 60
USUAL_PARTS = 7  # smaller kits teach less, so only some of them are kept
INCOMPLETE, FASTENED = 0.04, 0.04  # the shares of items that lack a piece, and that come with screws or dowels
EXTRA_JOINS = {0: 80, 1: 14, 2: 6}  # makers split their kits in more ways than any list of ours

_MAKERS = {maker.__name__: maker for maker in SHARES}
FAMILIES = tuple(_MAKERS)


def generate(rng: np.random.Generator, family: str | None = None, flawed: bool = True) -> Item:
    """One assembled item, in metres, of the given family or of one drawn from the usual mix.

    Choices are made independently, so now and then two do not suit each other and a piece is left in the air. Such a
    build is thrown away. Unless `flawed`, the meshes are closed solids that fit exactly.
    """
    maker = _MAKERS[family] if family else Build(rng).choose(SHARES)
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
            if flawed:
                flaws.finish(b)
            item = kit.pack(b, touches, maker.__name__, b.choose(EXTRA_JOINS))
            if FEWEST_PARTS <= len(item.parts) <= MOST_PARTS and b.chance(len(item.parts) / USUAL_PARTS):
                return flaws.disturb(b, item, rng) if flawed else item
