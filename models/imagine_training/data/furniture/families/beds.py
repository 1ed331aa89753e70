"""Beds, cots and bunks."""

from itertools import pairwise

import numpy as np

from imagine_models.geometry.mesh import joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.bases import rockers
from imagine_training.data.furniture.build import FLIP_Z, Build
from imagine_training.data.furniture.carcasses import carcass
from imagine_training.data.furniture.fronts import Fronts
from imagine_training.data.furniture.panels import crested, cushion, slatted
from imagine_training.data.furniture.posts import Post, infill, post, rail, stock
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    oval,
    pose,
    rectangle,
    shifted,
    symmetric,
)


def _guard(b: Build, front: Post, rear: Post, low: float, high: float) -> None:
    """The side of a cot or a bunk, piece by piece: level boards, or spindles between two rails."""
    bar = rectangle(0.01, b.real(0.012, 0.035))
    spindles = b.chance(0.7 if high - low > 0.35 else 0.2)
    b.add(
        [rail(front, rear, y, bar) for y in np.linspace(low + 0.03, high - 0.03, 2 if spindles else b.count(2, 3))],
        "rail",
        "side",
    )
    if spindles:
        one = post([(0, low + 0.03, 0), (0, high - 0.03, 0)], stock(b, b.real(0.006, 0.01), 0.5)).mesh
        x, _, z = front.at(low)
        b.add([shifted(one, x, 0, v) for v in np.linspace(-z, z, b.count(5, 13) + 2)[1:-1]], "rail", "side")


def _bedding(b: Build, x: float, z: float, y: float) -> None:
    if b.chance(0.65):
        b.add(
            joined(slatted(b, Y, -x, x, -z, z, y - 0.025, y)) if b.chance(0.6) else box(-x, x, y - 0.02, y, -z, z),
            "base",
        )
    if b.chance(0.6):
        _covers(b, x + 0.002, z + 0.002, y)


def bed(b: Build) -> None:
    """A bed, a cot or a bunk: two ends, with rails or barred sides between."""
    style = b.pick(posts=5, boards=3, cot=2, bunk=1.5)
    x, z = (b.real(0.26, 0.38), b.real(0.45, 0.7)) if style == "cot" else (b.real(0.38, 0.92), b.real(0.8, 1.05))
    y, deep = b.real(0.22, 0.42), b.real(0.04, 0.1)
    head = {"cot": b.real(0.75, 1), "bunk": b.real(1.5, 1.8)}.get(style, y + b.real(0.2, 0.8))
    foot = head if style in ("cot", "bunk") or b.chance(0.15) else y + b.maybe(0.6, 0.03, 0.35)
    section = stock(b, b.size(0.015, 0.035), 0.25 * (style != "boards"))
    front, rear = post([(x, 0, z), (x, foot, z)], section), post([(x, 0, -z), (x, head, -z)], section)
    carved, boarded = b.chance(0.3), b.chance(0.35)
    for end, high, join in ((front, foot, "front"), (rear, head, "rear"))[: 1 if foot == head else 2]:
        with b.placed(*[np.eye(4), FLIP_Z][: 1 + (foot == head)]):
            hx, hz = end.half
            if style == "boards" or (style == "cot" and carved):
                outline = crested(b, x + hx, 0, high + 0.08)
                b.add(extrude(outline, Z, end.path[0, 2] - hz, end.path[0, 2] + hz), "back", join)
                continue
            b.pair(end.mesh, "leg", join)
            b.add(rail(end.flipped(), end, y - deep, rectangle(0.011, deep)), "rail", join)
            if high > y + 0.15 and boarded:
                panel = crested(b, x - hx * 0.8, max(y, high - 0.6), high + b.real(-0.06, 0.08))
                b.add(extrude(panel, Z, end.path[0, 2] - 0.009, end.path[0, 2] + 0.009), "back", join)
            elif high > y + 0.15:
                infill(b, end.flipped(), end, max(y + 0.02, high - 0.7), high - 0.01, "back", join, curved=False)
    bare, loft = b.chance(0.3), style == "bunk" and b.chance(0.45)
    if loft and b.chance(0.6):  # a desk under the bed
        reach = b.real(0.2, 0.33)
        b.add(box(-x, x, 0.7, 0.72, -z, 2 * reach - z), "top")
        if b.chance(0.5):
            with b.placed(pose(x - 0.22, 0, reach - z)):
                carcass(b, 0.2, reach * 0.9, 0, 0.7, drawers=2, open=1, doors=1)
            b.kit += ["body"] * b.chance(0.7)
    for level in (y, head - 0.35)[loft : 1 + (style == "bunk")]:
        b.pair(rail(front, rear, level - deep, rectangle(0.011, deep)), "rail", "side")
        if not bare:
            _bedding(b, x - 0.011, z - front.half[1], level - deep * 0.5)
    if style in ("cot", "bunk"):
        with b.both_sides():
            low = y if style == "cot" else head - 0.33
            if b.chance(0.5):
                _guard(b, front, rear, low, head - 0.02)
            elif b.chance(0.6):
                infill(b, front, rear, low, head - 0.02, "side", "side", curved=False, bars=100)
            else:
                reach = z - front.half[1]
                b.add(joined(slatted(b, X, -reach, reach, low, head - 0.03, x - 0.01, x + 0.01)), "side", "side")
    if style == "cot" and b.chance(0.45):
        with b.placed(pose(angle=np.pi / 2)):
            rockers(b, z, x, front.half[1])
    if style == "bunk" and b.chance(0.2):  # stairs of boxes
        steps = np.linspace(0, 1, b.count(4, 6))
        b.add(
            [box(x * (1 - 2 * t1), x * (1 - 2 * t0), 0, t1 * (head - 0.5), z, z + 0.45) for t0, t1 in pairwise(steps)],
            "other",
            "ladder",
        )
        b.join({"ladder": 1}, loose=0.4)
    elif style == "bunk":
        with b.placed(pose(x + 0.025, 0, z * b.real(-0.6, 0.6), Y, np.pi / 2)):
            stile = post([(0.2, 0, b.maybe(0.5, 0.2, 0.4)), (0.2, head - 0.3, 0)], rectangle(0.012, 0.02))
            b.pair(stile.mesh, "leg", "ladder")
            b.add(
                [rail(stile.flipped(), stile, y, oval(0.013)) for y in np.linspace(0.25, head - 0.5, 4)],
                "rail",
                "ladder",
            )
        b.join({"ladder": 1}, loose=0.4)
    b.join({"front rear": 4, "front rear side": 2, "infill": 1, "": 1}, loose=0.4)


def _covers(b: Build, x: float, z: float, y: float) -> None:
    """A mattress from height `y`, with pillows and a quilt that hangs over its sides."""
    high = y + b.real(0.1, 0.26)
    b.add(cushion(b, x, z, y, high), "other")
    if b.chance(0.55):
        hang, t, rear = high - b.real(0.05, 0.3), b.real(0.01, 0.04), b.real(0.3, 0.55) - z
        edge = fillet([(x + t, hang), (x + t, high + t), (0, high + t)], 0.06)[:-1]
        lining = [(x - 0.02, high - 0.004), (x - 0.002, high - 0.03), (x - 0.002, hang)]
        b.add(extrude([*symmetric(edge), *symmetric(lining[::-1])[::-1]], Z, rear, z), "other")
    if b.chance(0.7):
        pillow = cushion(b, min(x * 0.7, b.real(0.22, 0.33)), b.real(0.13, 0.2), high - 0.01, high + b.real(0.06, 0.14))
        b.pair(shifted(pillow, x / 2, 0, 0.22 - z), "other") if x > 0.6 else b.add(shifted(pillow, z=0.22 - z), "other")


def platform_bed(b: Build) -> None:
    """A box of boards on the floor or on feet, with a headboard, and perhaps drawers or the back of a day bed."""
    x, z, t = b.real(0.36, 0.95), b.real(0.75, 1.05), b.size(0.018, 0.06)
    low = b.maybe(0.65, 0.05, 0.25)
    y = low + b.real(0.1, 0.22 if low else 0.4)
    head, foot, wide = y + b.real(0.15, 0.75), y + b.maybe(0.35, 0.05, 0.4), x + t + b.maybe(0.25, 0.01, 0.15)
    day, standing = x < 0.55 and b.chance(0.3), b.chance(0.5)
    for high, at, half in ((head, -z - t, wide), (head if day else foot, z, wide if day else x + t)):
        start = 0 if standing else low
        plain = box(-half, half, start, high, at, at + t)
        b.add(plain if b.chance(0.6) else extrude(crested(b, half, start, high), Z, at, at + t), "back", "body")
    b.add([box(x, x + t, low, y, -z, z), box(-x - t, -x, low, head if day else y, -z, z)], "side", "body")
    if low and not standing:
        bases.feet(b, x + t, z + t, low)
    deck, base = y - b.real(0.03, 0.08), b.pick(none=2, board=2, slats=2, halves=1.5 * (x > 0.55))
    if b.chance(0.45 * (x > 0.55) + (base == "halves")):
        b.add(box(-0.02, 0.02, deck - 0.08, deck - 0.02, -z, z), "rail", "body")
    if b.chance(0.3):
        b.pair(box(x - 0.025, x, deck - 0.05, deck - 0.02, -z, z), "rail", "body")
    if base == "board":
        b.add(box(-x, x, deck - 0.02, deck, -z, z), "base", "body")
    elif base != "none":
        laths = [
            box(-x * (base == "slats"), x, deck - 0.02, deck, v, v + 0.06)
            for v in np.linspace(-z, z - 0.06, b.count(8, 15))
        ]
        b.slats(laths, "base") if base == "slats" else b.pair(joined(laths), "base")
    if b.chance(0.85 if b.loose else 0.15):
        _covers(b, x + 0.001, z + 0.001, deck)
    if low > 0.13 and standing and b.chance(0.5):
        with b.placed(pose(angle=np.pi / 2)):
            fronts = Fronts.chosen(b, 0, 0.08)
            for u0, u1 in pairwise(np.linspace(-z, z, b.count(2, 4))):
                fronts.drawers(u0, u1, 0.01, low, x + t, min(x * 1.5, 0.6), 1)
    b.join({"": 3, "body": 1}, loose=0)
