"""PartNet's furniture as one box a part: real layouts, kept as they are or dressed in real shapes.

Both of the file's sources are already +Y up and face +Z. The data is for non-commercial use only.
"""

import json
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np

from imagine_models.assembly.labels import LABELS
from imagine_models.errors import InputError
from imagine_models.geometry.mesh import Array, Mesh, joined, rigid
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.contact import touching
from imagine_training.data.furniture.kit import pack
from imagine_training.data.furniture.panels import crested, cushion, slab, slatted
from imagine_training.data.furniture.posts import leg, stock
from imagine_training.data.furniture.shapes import (
    ACROSS,
    X,
    Y,
    Z,
    box,
    extrude,
    mirrored,
    oval,
    rectangle,
    sheet,
    stack,
)
from imagine_training.data.item import Item

DIAGONALS = {"chair": 1.2, "table": 1.5, "storage": 1.7}  # metres, typical of each category: the file has no unit
# The boxes were fitted to sampled points, so what was meant to be square, flush or alike is so only within these.
SQUARE = np.cos(np.radians(3))
FLUSH = 0.004
ALIKE = 0.012
ORDERS = np.array(list(permutations(range(3))))
KITS = {
    "": 6,
    "side": 2,
    "rear front": 2,
    "rear": 1,
    "upper": 1.5,
    "upper side": 1,
    "under": 1,
    "under upper": 1,
    "deck": 1,
}


@dataclass(frozen=True)
class Layout:
    """Boxes in metres: `centres` (n, 3), full `sizes` (n, 3) and the least `rotations` (n, 3, 3) that give them.

    A label is "" where the source has none.
    """

    name: str
    category: str
    centres: Array
    rotations: Array
    sizes: Array
    labels: tuple[str, ...]


def read_boxes(path: Path, split: str) -> list[Layout]:
    """The layouts of one split ("train", "val" or "test") of a file with one JSON record a line."""
    layouts = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        try:
            if line.strip() and (record := json.loads(line))["split"] == split:
                layouts.append(_layout(record))
        except (ValueError, KeyError, TypeError, IndexError) as error:
            detail = f"Line {number} of {path.name} is not a record of boxes: {error!r}"
            raise InputError("bad_boxes", detail) from error
    return layouts


def _layout(record: dict) -> Layout:
    boxes = np.asarray_chkfinite(record["boxes"], float)
    axes, rows = boxes[:, 3:12].reshape(-1, 3, 3), np.arange(len(boxes))[:, None]
    order = ORDERS[np.abs(axes)[:, ORDERS, range(3)].sum(2).argmax(1)]
    axes, sizes = axes[rows, order], boxes[:, 12:][rows, order]
    axes *= np.where(axes.diagonal(0, 1, 2) < 0, -1, 1)[..., None]
    rotations = axes.transpose(0, 2, 1)
    low, high = _extent(boxes[:, :3], rotations, sizes)
    low, high = low.min(0), high.max(0)
    scale = DIAGONALS[record["category"]] / np.linalg.norm(high - low)
    labels = tuple(record.get("labels") or [""] * len(boxes))
    if len(labels) != len(boxes) or not set(labels) <= {"", *LABELS}:
        raise ValueError(f"each box needs one label, of {', '.join(LABELS)}")
    centres = (boxes[:, :3] - (low + high) / 2) * scale
    return Layout(record["id"], record["category"], centres, rotations, sizes * scale, labels)


def _extent(centres: Array, rotations: Array, sizes: Array) -> tuple[Array, Array]:
    half = (np.abs(rotations) * sizes[:, None]).sum(2) / 2
    return centres - half, centres + half


def _block(half: Array) -> Mesh:
    x, y, z = half
    return box(-x, x, -y, y, -z, z)


def plain(layout: Layout) -> Item:
    """The boxes themselves."""
    b = Build(np.random.default_rng(0))
    for size, matrix, label in zip(layout.sizes, rigid(layout.rotations, layout.centres), layout.labels, strict=True):
        b.add(_block(size / 2).moved(matrix), label)
    return pack(b, np.eye(len(b.pieces), dtype=bool), f"partnet_{layout.category}")


def _tidied(layout: Layout) -> tuple[Array, Array, Array]:
    """Centres, rotations and sizes, with nearly upright boxes upright and their nearly flush faces flush."""
    centres, rotations, sizes = layout.centres.copy(), layout.rotations.copy(), layout.sizes.copy()
    square = rotations.diagonal(0, 1, 2).min(1) > SQUARE
    rotations[square] = np.eye(3)
    if square.any():
        faces = np.concatenate(_extent(centres[square], rotations[square], sizes[square]))
        near = np.abs(faces[:, None] - faces) < FLUSH
        low, high = np.split((near * faces).sum(1) / near.sum(1), 2)
        centres[square], sizes[square] = (low + high) / 2, np.maximum(high - low, FLUSH)
    centres[np.abs(centres[:, X]) < ALIKE / 2, X] = 0
    return centres, rotations, sizes


def _leg(b: Build, half: Array) -> Mesh:
    """A box too stout for a leg held one that leaned, towards +x and +z."""
    x, y, z = half
    thin = min(x, z, b.real(0.014, 0.03))
    if b.chance(0.5) or max(x, z) < 1.3 * thin:
        section = oval(x, z) if max(x, z) < 1.2 * min(x, z) and b.chance(0.4) else rectangle(x, z)
        return leg(b, (0, -y, 0), (0, y, 0), section).mesh
    return leg(b, (x - thin, -y, z - thin), (thin - x, y, thin - z), stock(b, thin, oblong=0)).mesh


def _board(b: Build, half: Array, axis: int, soft: bool) -> Mesh:
    (u, v), t = half[list(ACROSS[axis])], half[axis]
    style = b.pick(plain=3, edged=2, slatted=0.7 * (t < 0.03), soft=4 * soft * (t > 0.012),
                   bent=4 * soft * (axis == Z and t > 0.015), crested=1 * soft * (axis == Z))  # fmt: skip
    if style == "slatted":
        return joined(slatted(b, axis, -u, u, -v, v, -t, t))
    if style == "soft":
        return cushion(b, u, v, -t, t, axis)
    if style == "crested":
        return extrude(crested(b, u, -v, v), Z, -t, t)
    if style == "bent":  # a thick box held a thinner back that was bowed or raked
        thick, bow = min(b.size(0.01, 0.05), t), b.real(0, 1)
        x, y = np.meshgrid(np.linspace(-1, 1, 7), np.linspace(-1, 1, 4), indexing="ij")
        z = (2 * t - thick) * (bow * x**2 + (1 - bow) * (1 - y) / 2) - t
        return sheet(np.stack([x * u, y * v, z], 2), thick)
    return (
        slab(b, rectangle(u, v, b.maybe(0.5, 0.03, 0.3) * min(u, v)), -t, t, axis) if style == "edged" else _block(half)
    )


def _dressed(b: Build, half: Array, label: str, category: str, stands: bool) -> Mesh:
    """A shape that fills a box at the origin."""
    thin, middle, long = np.argsort(half).tolist()
    if half[long] > 2.5 * half[middle] and half[middle] < max(2.5 * half[thin], 0.03):
        if long == Y and stands:
            return _leg(b, half)
        u, v = half[list(ACROSS[long])]
        section = oval(u, v) if half[middle] < 1.3 * half[thin] and b.chance(0.4) else rectangle(u, v)
        return stack(section, long, (-half[long], half[long]), (0, 0))
    if category == "storage" and b.chance(0.9):
        return _block(half)
    return _board(b, half, thin, category == "chair" and label != "leg")


def _joins(low: Array, high: Array, label: str, reach: Array, level: float) -> str:
    """The sub-assemblies that a box could belong to, from where it lies. `level` is the seat's or top's underside."""
    tests = {
        "side": max(low[X], -high[X]) > 0.3 * reach[X],
        "front": low[Z] > 0.3 * reach[Z] and label != "arm",
        "rear": high[Z] < -0.1 * reach[Z] or label == "back",
        "upper": low[Y] > level and label != "seat",
        "under": high[Y] < level + 0.06 and low[Y] < level - 0.01,
        "deck": low[Y] > level - 0.13 and low[Y] <= level,
    }
    return " ".join(join for join, holds in tests.items() if holds)


def dress(layout: Layout, rng: np.random.Generator) -> Item:
    """The layout in real shapes: alike boxes alike, mirrored ones mirrored, and some touching ones joined."""
    b = Build(rng)
    centres, rotations, sizes = _tidied(layout)
    low, high = _extent(centres, rotations, sizes)
    floor, level = low[:, Y].min(), low[(sizes[:, X] * sizes[:, Z]).argmax(), Y]
    alike = (np.abs(sizes[:, None] - sizes) < np.minimum(ALIKE, 0.2 * sizes + 0.002)).all(2)
    facing = alike & (np.abs(centres[:, None] - centres * (-1, 1, 1)) < ALIKE).all(2) & (centres[:, X] > 0)
    twins = {int(facing[i].argmax()): i for i in np.flatnonzero(facing.any(1) & (centres[:, X] < 0))}
    shapes: dict[int, Mesh] = {}
    for i, label in enumerate(layout.labels):
        if i in twins.values():
            continue
        first, stands = int(alike[i].argmax()), low[i, Y] < floor + 0.03
        if first not in shapes:
            shapes[first] = _dressed(b, sizes[first] / 2, label, layout.category, stands)
        mesh = shapes[first]
        for axis in (X, Z) if stands else ():
            mesh = mirrored(mesh, axis) if centres[i, axis] < 0 else mesh
        mesh = mesh.moved(rigid(rotations[i], centres[i]))
        (b.pair if i in twins else b.add)(mesh, label, _joins(low[i], high[i], label, high.max(0), level))
    if layout.category != "storage":
        b.join(KITS, loose=0)
    item = pack(b, touching(b.meshes), f"partnet_{layout.category}", b.chance(0.15))
    return item if len(item.parts) > 1 else plain(layout)
