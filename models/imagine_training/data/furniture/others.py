"""Beds, stands, ladders, lamps, and free compositions for everything else."""

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.armchairs import rockers
from imagine_training.data.furniture.bases import UPRIGHT, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.contact import bounds
from imagine_training.data.furniture.panels import crested, cushion, shelf, slatted
from imagine_training.data.furniture.posts import infill, leg, post, rail, stock
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    hoop,
    lathe,
    oval,
    padded,
    pose,
    rectangle,
    shifted,
    sweep,
    symmetric,
    tray,
)  # fmt: skip


def _bedding(b: Build, x: float, z: float, y: float) -> None:
    if b.chance(0.65):
        b.add(
            joined(slatted(b, Y, -x, x, -z, z, y - 0.025, y)) if b.chance(0.6) else box(-x, x, y - 0.02, y, -z, z),
            "base",
        )
    if b.chance(0.6):
        high = y + b.real(0.08, 0.24)
        b.add(cushion(b, x + 0.002, z + 0.002, y, high), "other")
        if b.chance(0.5):
            pillow = shifted(cushion(b, min(x * 0.7, 0.3), 0.18, high - 0.005, high + 0.1), z=0.22 - z)
            b.pair(shifted(pillow, x / 2), "other") if x > 0.6 else b.add(pillow, "other")


def bed(b: Build) -> None:
    """A bed, a cot or a bunk: two ends, with rails or barred sides between."""
    style = b.pick(posts=5, boards=3, cot=2, bunk=1.5)
    x, z = (b.real(0.26, 0.38), b.real(0.45, 0.7)) if style == "cot" else (b.real(0.38, 0.92), b.real(0.8, 1.05))
    y, deep = b.real(0.22, 0.42), b.real(0.04, 0.1)
    head = {"cot": b.real(0.75, 1), "bunk": b.real(1.5, 1.8)}.get(style, y + b.real(0.2, 0.8))
    foot = head if style in ("cot", "bunk") or b.chance(0.15) else y + b.maybe(0.6, 0.03, 0.35)
    section = stock(b, b.size(0.015, 0.035), 0.25 * (style != "boards"))
    front, rear = post([(x, 0, z), (x, foot, z)], section), post([(x, 0, -z), (x, head, -z)], section)
    for end, high, join in ((front, foot, "front"), (rear, head, "rear"))[: 1 if foot == head else 2]:
        with b.placed(*[np.eye(4), np.diag([1.0, 1, -1, 1])][: 1 + (foot == head)]):
            hx, hz = end.half
            if style == "boards":
                outline = crested(b, x + hx, 0, high + 0.08)
                b.add(extrude(outline, Z, end.path[0, 2] - hz, end.path[0, 2] + hz), "back", join)
                continue
            b.pair(end.mesh, "leg", join)
            b.add(rail(end.flipped(), end, y - deep, rectangle(0.011, deep)), "rail", join)
            if high > y + 0.15:
                infill(b, end.flipped(), end, max(y + 0.02, high - 0.7), high - 0.01, "back", join, curved=False)
    bare, loft = b.chance(0.3), style == "bunk" and b.chance(0.45)
    if loft and b.chance(0.6):  # a desk under the bed
        b.add(box(-x, x, 0.7, 0.72, -z, b.real(0.4, 0.7) - z), "top")
    for level in (y, head - 0.35)[loft : 1 + (style == "bunk")]:
        b.pair(rail(front, rear, level - deep, rectangle(0.011, deep)), "rail", "side")
        if not bare:
            _bedding(b, x - 0.011, z - front.half[1], level - deep * 0.5)
    if style in ("cot", "bunk"):
        with b.both_sides():
            low = y if style == "cot" else head - 0.33
            if b.chance(0.6):
                infill(b, front, rear, low, head - 0.02, "side", "side", curved=False, bars=100)
            else:
                reach = z - front.half[1]
                b.add(joined(slatted(b, X, -reach, reach, low, head - 0.03, x - 0.01, x + 0.01)), "side", "side")
    if style == "cot" and b.chance(0.45):
        with b.placed(pose(angle=np.pi / 2)):
            rockers(b, z, x, front.half[1])
    if style == "bunk":
        with b.placed(pose(x + 0.025, 0, z * b.real(-0.6, 0.6), Y, np.pi / 2)):
            stile = post([(0.2, 0, b.maybe(0.5, 0.2, 0.4)), (0.2, head - 0.3, 0)], rectangle(0.012, 0.02))
            b.pair(stile.mesh, "leg", "ladder")
            b.add(
                [rail(stile.flipped(), stile, y, oval(0.013)) for y in np.linspace(0.25, head - 0.5, 4)],
                "rail",
                "ladder",
            )
        b.join({"ladder": 1}, loose=0.4)
    b.join({"front rear": 4, "front rear side": 2, "infill": 1, "": 1}, loose=0.55)


def plant_stand(b: Build) -> None:
    """Tiers of discs or trays between leaning legs."""
    count, h, foot = b.count(3, 4), b.size(0.4, 1.4), b.real(0.13, 0.28)
    upright = post([(0, 0, foot), (0, h, foot * b.real(0.3, 1))], stock(b, b.size(0.007, 0.018)))
    phase = np.pi / 4 if count == 4 else np.pi * b.count(0, 1)
    b.around(upright.mesh, count, phase, "leg", "under")
    square, dished = count == 4 and b.chance(0.6), b.chance(0.35)
    for y in np.linspace(h * b.real(0.12, 0.45), h - b.maybe(0.5, 0.03, 0.1), b.count(2, 4)).tolist():
        r = upright.at(y)[2]
        outline = rectangle(r * 0.72, r * 0.72) if square else oval(r, sides=24)
        b.add(
            tray(outline, y - 0.02, y + 0.02, 0.005) if dished else extrude(outline, Y, y - 0.008, y + 0.008), "shelf"
        )


def ladder(b: Build) -> None:
    """Two uprights with rungs or shelves: a ladder, a wall shelf, a towel or clothes rail."""
    x, h, section = b.size(0.17, 0.55), b.size(0.6, 1.9), stock(b, b.size(0.01, 0.022), 0.4)
    style = b.pick(ladder=2, shelves=2, clothes=2)
    upright = post([(x, 0, 0), (x, h, -h * b.maybe(0.7 * (style == "ladder"), 0.1, 0.3))], section)
    rung, levels = tube(b, section.max(0).min() * 0.8), np.linspace(h * b.real(0.1, 0.25), h * 0.93, b.count(2, 6))
    if style == "clothes" and b.chance(0.5):
        b.add(sweep(fillet(symmetric(upright.path), 0.08), rung, (0, 0, 1)), "frame")
        levels = levels[:1]
    else:
        b.pair(upright.mesh, "leg", "side")
    if style == "shelves":
        z = b.real(0.08, 0.18)
        one = shelf(b, x + b.real(0, 0.15), z, 0.02)
        b.add([shifted(one, 0, y, z + upright.half[1] * 0.9) for y in levels], "shelf")
    else:
        b.add([rail(upright.flipped(), upright, y, rung, sink=0.004) for y in levels], "rail")
    if style == "clothes":
        z = b.real(0.15, 0.28)
        b.pair(box(x - 0.018, x + 0.018, -0.03, 0, -z, z), "base", "side")
    b.join({"side": 1})


def lamp(b: Build) -> None:
    """A stem on a foot, under a shade or a crown of coat hooks."""
    h, r = b.size(0.25, 1.7), b.size(0.006, 0.02)
    foot = b.real(0.07, 0.1) + 0.07 * h
    if b.chance(0.3):
        b.around(leg(b, (0, 0, foot * 1.6), (0, h * b.real(0.3, 0.9), r), oval(r)).mesh, 3, 0, "leg")
    else:
        b.add(lathe((foot, foot, r * 2), (0, 0.015, b.real(0.02, 0.06)), sides=24), "base", "under")
        b.add(lathe((r, r), (0.015, h * 0.3)), "leg", "under stem")
    reach = b.maybe(0.3, 0.15, 0.4)
    path = [(0, h * 0.3, 0), (0, h, 0), (0, h + 0.1, reach), (0, h, reach)][: 4 if reach else 2]
    b.add(sweep(fillet(path, 0.1), oval(r)), "leg", "under stem")
    if h > 1.2 and not reach and b.chance(0.5):
        hook = sweep(fillet([(0, h - 0.2, 0), (0, h - 0.17, 0.12), (0, h - 0.05, 0.17)], 0.05), oval(0.008, sides=10))
        b.around(hook, b.count(3, 6), 0, "handle")
    else:
        wide, tall = foot * b.real(0.8, 1.5), b.real(0.1, 0.28)
        narrow = wide * b.real(0.3, 1)
        shade = lathe((wide, narrow, narrow - 0.003, wide - 0.003), (-tall, 0.01, 0, -tall), sides=20, closed=True)
        cap = lathe((narrow - 0.002, narrow - 0.002), (0, 0.01), sides=20)
        b.add(shifted(joined([shade, cap]), 0, h, reach), "other")
    b.join({"stem": 2, "under": 1, "": 1})


def _free_part(b: Build, scale: float) -> Mesh:
    x, y, z = (scale * b.size(0.15, 1) for _ in range(3))
    t = b.size(0.006, 0.025)
    style = b.pick(board=4, bar=3, block=1, disc=1, rod=2, bent=1.5, soft=1, tray=0.7, ring=0.4, cut=1)
    if style in ("board", "bar", "block"):
        return box(-x, x, 0, y if style == "block" else 2 * t, 0, 2 * t if style == "bar" else 2 * z)
    if style in ("disc", "rod"):
        return lathe((x, x), (0, t), sides=24) if style == "disc" else lathe((t, t * b.real(0.6, 1)), (0, 2 * y))
    if style == "bent":
        return sweep(fillet(symmetric([(x, 0, 0), (x, 0, z)]), 0.05), tube(b, t / 2), UPRIGHT)
    if style == "soft":
        return padded(rectangle(x, z, 0.03), Y, 0, y / 2, 0.02)
    if style == "cut":
        return extrude(crested(b, x, 0, 2 * z), Y, 0, t)
    return tray(rectangle(x, z), 0, y / 2 + 0.01, 0.004) if style == "tray" else hoop(x + t, 0, tube(b, t / 2))


def composition(b: Build) -> None:
    """Any shapes, each set against an earlier one, singly or in mirrored pairs."""
    x, z, h = b.size(0.15, 0.5), b.size(0.15, 0.4), b.size(0.1, 0.7)
    placed = [box(-x, x, h, h + b.size(0.015, 0.2), -z, z)]
    b.add(placed[0], "other")
    if b.chance(0.5):
        bases.feet(b, x, z, h)
    for _ in range(b.count(2, 6)):
        part = _free_part(b, max(x, z)).moved(pose(axis=b.count(0, 2), angle=np.pi / 2 * b.count(0, 3)))
        host, axis, sign = placed[b.count(0, len(placed) - 1)], b.choose({X: 1, Y: 3, Z: 1}), b.choose({1: 3, -1: 1})
        # The part's nearest face goes against the host's farthest, centred on it or flush with one edge.
        near, far = _extreme(part, axis, -sign), _extreme(host, axis, sign)
        align = np.array([b.choose({0.5: 2, 0.0: 1, 1.0: 1}) for _ in range(3)])
        part = shifted(part, *(far[0] + align * (far[1] - far[0]) - near[0] - align * (near[1] - near[0])))
        low, high = bounds([part])[:, 0, X]
        b.pair(part, "other") if low * high > 0 else b.add(part, "other")
        placed.append(part)


def _extreme(mesh: Mesh, axis: int, sign: int) -> Array:
    """The bounds (2, 3) of the vertices that lie farthest along an axis."""
    reach = mesh.vertices[:, axis] * sign
    points = mesh.vertices[reach > reach.max() - 1e-6]
    return np.array([points.min(0), points.max(0)])
