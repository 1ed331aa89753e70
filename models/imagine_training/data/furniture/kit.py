"""From pieces to parts: what comes already joined, what is left out, and what small hardware comes with it.

A piece names the sub-assemblies that it could belong to, and a kit is an ordered choice of those. Each piece goes to
the first that it names, and the pieces of one sub-assembly that touch become one part. So "side" gives two side
frames, and whatever is symmetric is joined symmetrically.
"""

from collections.abc import Sequence

import numpy as np

from imagine_models.assembly.labels import LABELS, UNLABELLED
from imagine_models.geometry.mesh import Array, joined
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.contact import TOUCH, bounds, components
from imagine_training.data.furniture.shapes import lathe, shifted
from imagine_training.data.item import Item, standing

# What each sub-assembly is called. One that is not listed takes the name of its largest piece.
NAMES = {
    "side": "side",
    "front": "frame",
    "rear": "frame",
    "ring": "frame",
    "under": "base",
    "body": "frame",
    "whole": "frame",
}
SURFACES = ("seat", "top")  # these give their name to whatever is joined to them
MOST_FASTENERS = 16  # more would crowd out the parts that matter
SMALL_KIT = 4  # random joins stop here: with fewer parts there is little left to learn


def _alike(b: Build) -> Array:
    """Which pieces have boxes of one size, (n, n): copies and mirror images, which must all be treated the same."""
    sizes = np.ptp(bounds(b.meshes), axis=0)
    sizes[:, ::2].sort(1)
    return (np.abs(sizes[:, None] - sizes) < 1e-4).all(2)


def _one_kind(b: Build, pairs: Array) -> Array:
    """One of some pairs of pieces (n, n), and every other pair like it."""
    choices = np.argwhere(pairs)
    if not len(choices):
        return pairs
    one, other = _alike(b)[choices[b.count(0, len(choices) - 1)]]
    return pairs & (np.outer(one, other) | np.outer(other, one))


def leave_out(b: Build) -> None:
    """Perhaps drop one kind of piece that the rest can stand without, as people do who model only a frame."""
    gone, heights = _alike(b)[b.count(0, len(b.pieces) - 1)], bounds(b.meshes)[0, :, 1]
    if heights[gone].min() > heights.min() + 0.05 and b.pieces[gone.argmax()].label not in ("leg", "top"):
        b.pieces = [piece for piece, dropped in zip(b.pieces, gone, strict=True) if not dropped]


def fasten(b: Build) -> None:
    """Put dowels or screws through one kind of butt joint."""
    low, high = bounds(b.meshes)
    start, end = np.maximum(low[:, None], low), np.minimum(high[:, None], high)
    overlap = np.sort(end - start, 2)
    joints = _one_kind(b, (np.abs(overlap[..., 0]) < TOUCH) & (overlap[..., 1] > 0.012))
    r, reach, screws = b.real(0.002, 0.004), b.real(0.01, 0.03), b.chance(0.6)
    fasteners = []
    for i, j in np.argwhere(np.triu(joints)):
        size = end[i, j] - start[i, j]
        axis, centre = int(size.argmin()), (start[i, j] + end[i, j]) / 2
        outer = min((i, j), key=lambda k: high[k, axis] - low[k, axis])
        through = low[outer, axis] + high[outer, axis] - 2 * centre[axis]
        head = through + np.copysign(0.002, through)
        one = lathe((r, r), (-reach / 2, reach / 2), axis, 10)
        if screws and abs(through) < 0.07:
            one = lathe((r, r, 2 * r, 2 * r), (-np.copysign(reach, through), through, through, head), axis, 10)
        apart = np.eye(3)[size.argmax()] * size.max() * 0.3
        fasteners += [shifted(one, *(centre + side * apart)) for side in ((-1, 1) if size.max() > 0.08 else (0,))]
    if len(fasteners) <= MOST_FASTENERS:
        b.add(fasteners, "hardware")


def _name(join: str, labels: Sequence[str]) -> str:
    """`labels` are the pieces', largest first."""
    if len(labels) == 1:
        return labels[0]
    leading = (*SURFACES, "back") if join == "rear" else SURFACES
    return next((label for label in leading if label in labels), NAMES.get(join, labels[0]))


def pack(b: Build, touches: Array, family: str, extra_joins: int = 0) -> Item:
    """The build's kit, standing centred on the floor. `extra_joins` kinds of joint, drawn at random, are made too."""
    claims = {js: next((join for join in b.kit if join in js), "") for js in {piece.joins for piece in b.pieces}}
    joins = np.array([claims[piece.joins] for piece in b.pieces])
    linked = touches & (joins[:, None] == joins) & (joins != "") | np.eye(len(joins), dtype=bool)
    for _ in range(extra_joins):
        more = linked | _one_kind(b, touches & ~linked)
        linked = more if len(components(more)) >= SMALL_KIT else linked
    low, high = bounds(b.meshes)
    lengths = (high - low).sum(1)
    parts, labels = [], []
    for members in components(linked):
        pieces = [b.pieces[i] for i in sorted(members.tolist(), key=lambda i: -lengths[i])]
        label = _name(joins[members[0]], [piece.label for piece in pieces])
        parts.append(joined([piece.mesh for piece in pieces]) if len(pieces) > 1 else pieces[0].mesh)
        labels.append(LABELS.index(label) if label else UNLABELLED)
    return Item(standing(parts), tuple(labels), family)
