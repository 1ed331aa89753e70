"""Storage in cells: cube shelving, stacked boxes, and panels held between posts."""

from dataclasses import replace

import numpy as np

from imagine_training.data.furniture import bases
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.carcasses import divide
from imagine_training.data.furniture.fronts import Fronts
from imagine_training.data.furniture.panels import top
from imagine_training.data.furniture.posts import leg, rail, stock
from imagine_training.data.furniture.shapes import Z, box, pose, rectangle, shifted, tray


def cube_shelf(b: Build) -> None:
    """A grid of like cells, or storeys whose dividers are staggered, with doors or bins in some."""
    columns, rows = b.choose({1: 2, 2: 5, 3: 2, 4: 1.5, 5: 0.2}), b.choose({1: 1.5, 2: 4, 3: 2.5, 4: 3, 5: 0.6})
    cell, z, t = b.real(0.26, 0.42), b.real(0.13, 0.21), b.real(0.012, 0.022)
    w, wall = cell * b.choose({1.0: 3, b.real(0.8, 1.7): 1}), b.choose({t: 2, b.real(0.03, 0.052): 3})
    x, h, low = (columns * (w + t) - t) / 2, rows * (cell + t) - t, b.maybe(0.18, 0.04, 0.2)
    style, inner = b.pick(storeys=5, bays=2, slotted=0.7, staggered=2 * (columns > 1)), z - b.maybe(0.6, 0.001, 0.008)
    with b.placed(pose(y=low + wall)):
        over, walled = b.chance(0.65), style != "staggered" or b.chance(0.5)
        wide, reach = x + wall * over, wall * (not over)
        b.add(box(-wide, wide, -wall, 0, -z, z), "base", "body")
        b.add(box(-wide, wide, h, h + wall, -z, z), "top", "body")
        if walled:
            b.pair(box(x, x + wall, -reach, h + reach, -z, z), "side", "body")
        us, vs = -x + (w + t) * np.arange(columns), (cell + t) * np.arange(rows)
        lengths = [(u, u + w) for u in us] if style == "bays" else [(-x, x)]
        b.add([box(u0, u1, v - t, v, -inner, inner) for v in vs[1:] for u0, u1 in lengths], "shelf", "body inside")
        swing = b.real(0.15, 0.4) * w * (style == "staggered")
        for i, span in enumerate([(0, h)] if style in ("bays", "slotted") else [(v, v + cell) for v in vs]):
            places = [*(us[1:] + swing * (-1) ** i), *[x if i % 2 else t - x] * (not walled)]
            b.add([box(u - t, u, *span, -inner, inner) for u in places], "side", "body inside")
        fronts, insert = replace(Fronts.chosen(b, 0, 0.06), ajar=0.0), b.pick(none=7, door=1, drawers=1, bin=1, back=1)
        for u, v in [(u, v) for u in us for v in vs if not swing and b.chance(0.4)]:
            if insert == "door":
                fronts.doors(u, u + w, v, v + cell, inner)
            elif insert == "drawers":
                fronts.drawers(u, u + w, v, v + cell, inner, 2 * z, 2)
            elif insert == "bin":
                b.add(shifted(tray(rectangle(w * 0.48, z * 0.95), v, v + cell * 0.92, 0.005), u + w / 2), "drawer")
            elif insert == "back":
                b.add(box(u, u + w, v, v + cell, -inner, 0.005 - inner), "back", "body")
    if low:
        bases.feet(b, x + wall * over, z, low)
    b.join({"": 6, "body": 0.6 + 2 * b.loose, "inside": 0.6}, loose=0.2)


def post_cabinet(b: Build) -> None:
    """Panels and rails between four posts that run down as legs: a night stand, a dresser, a linen cupboard."""
    x, z, h = b.size(0.16, 0.7), b.real(0.14, 0.27), b.size(0.42, 1.5)
    low, t = min(b.size(0.05, 0.4), h * 0.55), b.size(0.006, 0.018)
    front = leg(b, (x, 0, z), (x, h, z), stock(b, b.size(0.014, 0.028), 0.05, 0.4), low / h)
    rear, (hx, hz) = front.flipped(Z), front.half
    b.corners(front.mesh, "leg", "side body")
    deep, flush = b.maybe(0.55, 0.03, 0.07), b.count(0, 1) * 0.9
    deep = min(deep, (h - low) / 4)
    panel, bar = rectangle(t / 2, (h - low) / 2 - deep), rectangle(min(hx, hz, 0.011), deep / 2)
    b.pair(rail(front, rear, (h + low) / 2, panel, flush * (hx - t / 2), b.tenon), "side", "side body")
    if b.chance(0.85):
        b.add(rail(rear, rear.flipped(), (h + low) / 2, rectangle(t / 3, (h - low) / 2)), "back", "rear body")
    for y in (low + deep / 2, h - deep / 2) * bool(deep):
        b.pair(rail(front, rear, y, bar), "rail", "side body")
    ys, sill = [low, h], b.real(0.016, 0.05)
    for k, sign in enumerate((1, -1)):
        if b.chance(0.6):
            b.add(
                rail(front.flipped(), front, ys[k] + sign * sill / 2, rectangle(hz * 0.7, sill / 2)),
                "rail",
                "front body",
            )
            ys[k] += sign * sill
    if b.chance(0.75):
        b.add(box(-x, x, ys[0], ys[0] + 0.014, -z, z + hz * 0.7), "base", "body")
        ys[0] += 0.014
    contents = b.choose({"drawers": 4, "doors": 2, "doors_drawers": 2, "open": 1.5})
    divide(
        b,
        Fronts.chosen(b, 0, 0.06),
        (hx - x, x - hx),
        (ys[0], ys[1]),
        (-z, z + hz * 0.7),
        0.016,
        {contents: 9, "open": b.maybe(0.4, 2, 8)},
    )
    over = b.maybe(0.8, 0.005, 0.035)
    top(b, x + hx + over, z + hz + over * b.count(0, 1), h, h + b.real(0.015, 0.035), "top", 0.03)
    if low > 0.22 and b.chance(0.6):
        bases.stretchers(b, front, rear, low, shelves=20)
    b.join({"side": 6, "body": 1.5, "side inside": 1, "": 1}, loose=0.35)


def modules(b: Build) -> None:
    """Open boxes of several sizes, set beside and upon one another."""
    unit, z, t, closed = b.real(0.22, 0.42), b.real(0.12, 0.2), b.real(0.012, 0.025), b.chance(0.55)
    heights, fronts = np.zeros(b.count(2, 4)), Fronts.chosen(b, t, 0.06)
    for i in range(b.count(2, 5)):
        column = i % len(heights) if i < 2 else b.count(0, len(heights) - 1)
        wide = 1 + (column + 1 < len(heights) and heights[column] == heights[column + 1] and b.chance(0.3))
        x0, y0, tall = column * unit, heights[column], unit * b.choose({1: 4, 2: 1.5, 0.5: 1})
        x1, y1, near = x0 + wide * unit, y0 + tall, z * b.choose({1.0: 4, 0.4: 1})
        heights[column : column + wide] = y1
        join = f"body box{i}"
        b.add([box(u, u + t, y0, y1, -z, near) for u in (x0, x1 - t)], "side", join)
        b.add([box(x0 + t, x1 - t, v, v + t, -z, near) for v in (y0, y1 - t)], "shelf", join)
        b.add([box(x0 + t, x1 - t, y0 + t, y1 - t, -z, 0.005 - z)] * closed, "back", join)
        if b.chance(0.3):
            fronts.doors(x0 + t - fronts.lap, x1 - t + fronts.lap, y0 + t - fronts.lap, y1 - t + fronts.lap, near)
    b.join({"box0 box1 box2 box3 box4": 1, "": 1}, loose=0)
