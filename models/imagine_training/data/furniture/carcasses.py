"""Boxes of boards, and how the room inside is divided among shelves, doors and drawers."""

from collections.abc import Mapping

import numpy as np

from imagine_models.geometry.mesh import joined
from imagine_training.data.furniture.build import FLIP, Build
from imagine_training.data.furniture.fronts import Fronts
from imagine_training.data.furniture.panels import slab, slatted
from imagine_training.data.furniture.shapes import X, Z, box, extrude, fillet, middles, pose, rectangle, symmetric

Span = tuple[float, float]
SMALLEST = 0.13  # metres: the least width or height of a compartment


def _cuts(b: Build, span: Span, count: int, t: float) -> list[Span]:
    """A span in lengths that are `t` apart: equal ones, any, or equal but for the first or the last."""
    shares = np.ones(count)
    style = b.pick(equal=5, any=2, end=2, middle=2 * (count == 3))
    if style == "any":
        shares = np.array([b.real(0.55, 1.45) for _ in shares])
    elif style != "equal":
        shares[1 if style == "middle" else -b.count(0, 1)] = b.size(0.45, 2)
    stops = span[0] + (span[1] - span[0] + t) * np.cumsum([0, *shares]) / shares.sum()
    return list(zip(stops[:-1].tolist(), (stops[1:] - t).tolist(), strict=True))


def divide(b: Build, fronts: Fronts, xs: Span, ys: Span, zs: Span, t: float, contents: Mapping[str, float]) -> None:
    """Split a room by dividers and shelves, and those rooms again. Then give each one of the `contents`."""
    kinds = {"open": contents.get("open", 0) + contents.get("empty", 0) + 0.3}
    kinds |= {kind: sum(w for name, w in contents.items() if kind in name) + 1e-9 for kind in ("doors", "drawers")}
    front = zs[1] - (b.maybe(0.6, 0.001, 0.03) if fronts.lap or kinds["open"] > 8 else fronts.thickness + 0.002)
    recessed = b.chance(0.4)

    def fill(x: Span, y: Span, upright: bool, depth: int) -> None:
        span = x if upright else y
        most = min(int((span[1] - span[0]) / (SMALLEST * (2 if upright else 1.3))), 3 if upright else 5 - depth)
        if depth < 3 and most > 1 and b.chance(0.9 - 0.3 * depth):
            rooms = _cuts(b, span, b.count(2, most), t)
            for _, at in rooms[:-1]:
                extent = (at, at + t, *y) if upright else (*x, at, at + t)
                b.add(
                    box(*extent, zs[0], front if recessed or depth else zs[1]), "side" if upright else "shelf", "inside"
                )
            if upright and abs(sum(rooms[0]) + sum(rooms[-1]) - 2 * sum(x)) < 1e-6 and b.chance(0.65):
                with b.placed(np.eye(4), pose(sum(x)) @ FLIP):
                    fill(rooms[0], y, False, depth + 1)
                rooms = rooms[1:-1]
            for room in rooms:
                fill(room if upright else x, y if upright else room, not upright, depth + 1)
        elif depth == 0:
            fill(x, y, not upright, 1)
        else:
            kind = b.choose(kinds)
            x0, x1, y0, y1 = (
                edge + sign * (fronts.lap if abs(edge - outer) < 1e-6 else min(fronts.lap, t / 2))
                for edge, outer, sign in zip((*x, *y), (*xs, *ys), (-1, 1, -1, 1), strict=True)
            )
            if kind == "doors":
                fronts.doors(x0, x1, y0, y1, zs[1])
            elif kind == "drawers":
                fronts.drawers(
                    x0, x1, y0, y1, zs[1], zs[1] - zs[0], min(max(round((y1 - y0) / b.real(0.14, 0.3)), 1), 4)
                )

    fill(xs, ys, b.chance(0.55), 0)


def back_wall(b: Build, x: float, z: float, low: float, high: float, wall: float, floor: float) -> float:
    """Close the rear. Returns where the room inside starts."""
    style, t = b.pick(none=2, inside=4, behind=2.5, grooved=1.5, rail=0.6, part=0.8, strips=0.5), b.size(0.003, 0.016)
    if style == "none":
        return -z
    if style == "rail":
        deep = min(b.real(0.05, 0.15), (high - floor) / 4)
        levels = b.choose({(high - wall - deep,): 3, (floor, high - wall - deep): 2, ((floor + high) / 2,): 1})
        b.add([box(wall - x, x - wall, y, y + deep, -z, wall - z) for y in levels], "rail", "body")
        return wall - z
    if style == "part":
        y = floor + (high - floor) * b.real(0.25, 0.7)
        b.add(box(wall - x, x - wall, *b.choose({(floor, y): 1, (y, high - wall): 1}), -z, t - z), "back", "body")
        return t - z
    if style == "strips":
        count, fill = b.count(2, 5), b.real(0.4, 0.95)
        places, w = x * middles(count), x / count * fill
        b.add([box(u - w, u + w, floor - wall, high, -z - t, -z) for u in places], "back", "body")
        return -z
    rear = {"inside": -z, "behind": -z - t, "grooved": b.real(0.004, 0.015) - z}[style]
    margin = {"inside": wall, "behind": 0, "grooved": wall * 0.6}[style]
    count, wide = b.choose({1: 10, 2: 1, 3: 0.4}), x - margin
    edges = np.linspace(-wide, wide, count + 1).tolist()
    y0 = low if style == "behind" and b.chance(0.5) else floor - wall + margin
    b.add([box(edges[i], edges[i + 1], y0, high - margin, rear, rear + t) for i in range(count)], "back", "body")
    return rear + t


def walls(b: Build, x: float, z: float, low: float, high: float, wall: float, lid: bool) -> float:
    """Sides, top, bottom and kick board. Returns the height of the floor inside."""
    kick = b.maybe(0.55 * (low == 0 and high > 0.45), 0.04, 0.11)
    cap = b.pick(between=4, over=3, overhang=3) if lid else b.pick(between=1, rails=1, none=1)
    under = not kick and b.chance(0.45)
    plate = min(b.choose({wall: 5, b.size(0.014, 0.05): 1.5}), (high - low) / 6)  # the top's and bottom's thickness
    near, far = z - b.maybe(0.35, 0.001, 0.02), b.maybe(0.25, 0.003, 0.02) - z
    inner, y0, y1 = x - wall, low + plate * under, high - wall * cap.startswith("over")
    if cap == "between" and lid:
        y1 += b.maybe(0.2, 0.003, 0.05)
    style = b.pick(plain=10, legs=1.5 * bool(kick), slatted=0.4)
    if style == "legs":  # posts at the corners, and a thinner panel between
        stiles = [box(inner, x + 0.008, y0, y1, s * z, s * (z - 0.04)) for s in (1, -1)]
        b.pair(joined([*stiles, box(inner, x - wall * 0.3, low + kick, y1, 0.04 - z, z - 0.04)]), "side", "body")
    elif style == "slatted":
        b.pair(joined(slatted(b, X, -z, z, y0, y1, inner, x)), "side", "body")
    else:
        b.pair(box(inner, x, y0, y1, -z, z), "side", "body")
    out = b.maybe(0.2, 0.004, 0.025)
    wide, depth = (x + out, (-z, z + out)) if under else (inner, (far, near))
    b.add(box(-wide, wide, low + kick, low + kick + plate, *depth), "base", "body")
    if kick and (style != "legs" or b.chance(0.5)):
        front = z - b.maybe(0.7, 0.005, 0.05)
        board = box(-inner, inner, low, low + kick, front - 0.016, front)
        if b.chance(0.15):  # cut away to an arch
            arch = fillet([(0, low + kick * 0.6), (inner * 0.7, low + kick * 0.6), (inner * 0.8, low)], 0.05)
            board = extrude(symmetric([*arch, (inner, low), (inner, low + kick)]), Z, front - 0.016, front)
        (b.ends if b.chance(0.25) else b.add)(board, "base", "body")
    if cap == "overhang":
        over, ahead = b.size(0.006, 0.035), b.size(0.018, 0.04)
        outline = rectangle(x + over * b.count(0, 1), z + ahead / 2) + np.array([0, ahead / 2])
        b.add(slab(b, outline, y1, high + b.maybe(0.6, 0.002, 0.022)), "top", "lid")
    elif cap == "rails":
        stretcher = box(-inner, inner, high - wall, high, z - min(b.real(0.04, 0.1), z / 2), z)
        (b.ends if b.chance(0.65) else b.add)(stretcher, "rail", "body")
    elif cap != "none":
        wide, depth = (x, (-z, z + b.maybe(0.2, 0.015, 0.022))) if cap == "over" else (inner, (far, near))
        b.add(box(-wide, wide, high - wall, high - wall + plate, *depth), "top", "body")
    if lid and b.chance(0.08):  # a face frame, or a frieze alone
        w = min(b.real(0.03, 0.07), x / 3, (high - low) / 4)
        b.add(box(-inner, inner, high - wall - w, high - wall, z - 0.016, z), "rail", "face body")
        if b.chance(0.5):
            b.pair(box(inner - w, inner, low + kick + plate, high - wall - w, z - 0.016, z), "rail", "face body")
    return low + kick + plate


def carcass(b: Build, x: float, z: float, low: float, high: float, lid: bool = True, **contents: float) -> None:
    """A box of boards divided into columns, each holding what is picked from `contents`."""
    wall = b.choose({b.real(0.014, 0.022): 6, b.real(0.025, 0.05): 1.2})
    wall = min(wall, (high - low) / 6)
    floor = walls(b, x, z, low, high, wall, lid)
    rear, ceiling, t = back_wall(b, x, z, low, high, wall, floor), high - wall, min(wall, b.real(0.014, 0.022))
    columns = min(max(round(2 * x / b.size(0.33, 1.1)), 1), 4)
    width = (2 * (x - wall) - (columns - 1) * t) / columns
    fronts = Fronts.chosen(b, wall, min(width / 5, (ceiling - floor) / 5))
    if b.chance(0.33):
        divide(b, fronts, (wall - x, x - wall), (floor, ceiling), (rear, z), t, contents)
        return
    kinds = [b.pick(**contents) for _ in range(2)]
    pattern = b.choose({(0, 0, 0, 0): 3, (0, 1, 0, 1) if columns < 4 else (0, 1, 1, 0): 2})
    front = z - (fronts.thickness + 0.002 if not fronts.lap and set(kinds) != {"open"} else b.maybe(0.5, 0.002, 0.02))
    pitch, drawer, split = (
        width if width < 0.45 and b.chance(0.4) else b.real(0.24, 0.45),
        b.size(0.13, 0.3),
        b.real(0.3, 0.55),
    )
    uneven, hidden = b.maybe(0.25, -0.3, 0.3), b.chance(0.55)

    def shelves(x0: float, x1: float, y0: float, y1: float) -> None:
        count = max(round((y1 - y0) / pitch), 1)
        for i in range(1, count):
            y = y0 + (y1 - y0 + t) * (i / count) ** (1 + uneven)
            b.add(box(x0, x1, y - t, y, rear, front), "shelf", "inside")

    for column in range(columns):
        x0 = wall - x + column * (width + t)
        x1, kind = x0 + width, kinds[pattern[column]]
        if column:
            b.add(box(x0 - t, x0, floor, ceiling, rear, z), "side", "body inside")
        cells = [(kind, floor, ceiling)]
        if "_" in kind and ceiling - floor > 0.33:
            lower, upper = kind.split("_")
            y = ceiling - min(drawer, 0.2) if upper == "drawers" else floor + (ceiling - floor) * split
            b.add(box(x0, x1, y - t, y, rear, z), "shelf", "body inside")
            cells = [(lower, floor, y - t), (upper, y, ceiling)]
        lap, shared = fronts.lap, min(fronts.lap, t / 2)
        left, right = x0 - (shared if column else lap), x1 + (shared if column < columns - 1 else lap)
        for content, y0, y1 in cells:
            below, above = y0 - (lap if y0 == floor else shared), y1 + (lap if y1 == ceiling else shared)
            if content.endswith("drawers"):
                fronts.drawers(left, right, below, above, z, z - rear, min(max(round((y1 - y0) / drawer), 1), 6))
            elif content.startswith("doors"):
                fronts.doors(left, right, below, above, z)
                if hidden:
                    shelves(x0, x1, y0, y1)
            elif content != "empty":
                shelves(x0, x1, y0, y1)
