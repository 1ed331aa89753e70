"""Small tables and stands that fold, cross, reach over a sofa, nest or rise in steps."""

import numpy as np

from imagine_training.data.furniture.bases import UPRIGHT, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import shelf, slab, top
from imagine_training.data.furniture.posts import post, rail, stock
from imagine_training.data.furniture.shapes import (
    box,
    fillet,
    hoop,
    looped,
    oval,
    pose,
    rectangle,
    shifted,
    sweep,
    symmetric,
    tray,
)


def _disc(b: Build, r: float, h: float) -> None:
    outline = oval(r, sides=28)
    dish = tray(outline, h, h + b.real(0.02, 0.06), 0.004)
    b.add(dish if b.chance(0.3) else slab(b, outline, h, h + b.size(0.008, 0.035)), "top", "deck")


def folding_table(b: Build) -> None:
    """Two frames that cross like scissors, one inside the other."""
    x, z, h = b.size(0.2, 0.55), b.real(0.17, 0.33), b.real(0.42, 0.75)
    section = stock(b, b.size(0.007, 0.018), 0.4, 0.8)
    (hx, hz), bar, bent = section.max(0), tube(b, b.real(0.006, 0.012)), b.chance(0.25)
    foot, rungs = z * b.real(0.85, 1.1), [h * t for t in (b.real(0.03, 0.3), 0.96) if b.chance(0.8)]
    for side, join in ((1, "front"), (-1, "rear")):
        u = x - (2 * hx - 0.001) * (side < 0)
        upright = post([(u, 0, side * foot), (u, h - hz * bent, -side * z * 0.85)], section)
        if bent:
            b.add(sweep(fillet(symmetric(upright.path), 0.04), section), "frame", f"{join} under")
        else:
            b.pair(upright.mesh, "leg", f"{join} side under")
        b.add([rail(upright.flipped(), upright, y, bar) for y in rungs[: 2 - bent]], "rail", f"{join} under")
    if b.chance(0.5):
        b.pair(box(x - 3 * hx, x + hx, h - 0.025, h, -z, z), "rail", "deck")
    if abs(x - z) < 0.1 and b.chance(0.5):
        _disc(b, float(np.hypot(x, z)) + 0.02, h)
    else:
        over = b.real(0.015, 0.08)
        top(b, x + over, z + over, h, h + b.real(0.012, 0.03), "top", 1)
    b.join({"front rear deck": 5, "under deck": 2, "side deck": 2, "deck": 1}, loose=0.5)


def crossed_table(b: Build) -> None:
    """Legs tied through the middle, by crossed rails or as two crossed frames, under a round or square top."""
    r, h, half = b.size(0.18, 0.6), b.real(0.35, 0.75), b.size(0.006, 0.025)
    section, head = stock(b, half, 0.35, 0.6), r * b.real(0.55, 0.95)
    foot = b.choose({head: 2, min(head + b.real(0.05, 0.2) * h, r * 1.15): 3, head * b.real(0.6, 0.9): 0.6})
    upright, deep = post([(foot, 0, 0), (head, h, 0)], section), b.choose({half: 1, b.real(0.015, 0.04): 2})
    bar, low = rectangle(upright.half[1] * b.real(0.6, 1), deep), b.choose({0.0: 2, deep: 1, h * b.real(0.2, 0.5): 3})
    levels, halved = [h - deep] * (not low or b.chance(0.7)) + [low] * bool(low), b.chance(0.2)
    for angle, join in ((np.pi / 4, "front"), (-np.pi / 4, "rear")):
        with b.placed(pose(angle=angle)):
            b.pair(upright.mesh, "leg", f"{join} under")
            for y in levels:
                if halved and angle < 0:
                    b.pair(
                        rail(post([(0, 0, 0), (0, h, 0)], rectangle(bar[0, 0], half)), upright, y, bar),
                        "rail",
                        "ring under",
                    )
                else:
                    b.add(rail(upright.flipped(), upright, y, bar), "rail", f"{join} ring under")
    if b.chance(0.25):
        b.add(hoop(head, h - deep, rectangle(0.005, deep)), "frame", "deck ring")
    if low > deep and b.chance(0.4):
        b.add(slab(b, oval(upright.at(low)[0] - half, sides=24), low + deep, low + deep + 0.012), "shelf")
    _disc(b, r, h) if b.chance(0.75) else top(b, r * 0.8, r * 0.8, h, h + b.real(0.015, 0.035), "top")
    b.join({"front rear": 3, "": 3, "ring": 2, "under": 0.7}, loose=0.5)


def reaching_table(b: Build) -> None:
    """A top held from one edge, on a foot that slides under a sofa or a bed."""
    x, z, h, r = b.real(0.14, 0.35), b.real(0.14, 0.25), b.real(0.5, 0.85), b.size(0.007, 0.018)
    section = tube(b, r)
    bend, path = b.real(0.02, 0.06) * (len(section) > 4), [(x, h - r, z), (x, h - r, -z), (x, r, -z), (x, r, z)]
    if b.chance(0.5):
        b.pair(sweep(fillet(path, bend), section), "side", "under")
        for y, v in ((r, z - r), (h * b.real(0.2, 0.8), -z), (h - r, z - r)):
            b.add([sweep(symmetric([(x, y, v)]), section, UPRIGHT)] * b.chance(0.65), "rail", "under")
    else:
        for y, join in ((r, "under"), (h - r, "deck")):
            ring = symmetric([(x, y, z), (x, y, -z)])
            b.add(sweep(fillet(looped(ring) if b.chance(0.6) else ring, bend), section, UPRIGHT), "frame", join)
        b.add(
            [sweep([(u, r, -z), (u, h - r, -z)], section) for u in b.choose({(0.0,): 1, (bend - x, x - bend): 3})],
            "leg",
            "under",
        )
    top(b, x + r, z + r, h, h + b.size(0.006, 0.025), "top")
    b.join({"": 4, "deck": 1, "under": 0.5})


def nest(b: Build) -> None:
    """Two or three tables, each tucked partly under the last."""
    x, z, h, t = b.real(0.24, 0.42), b.real(0.17, 0.25), b.real(0.45, 0.6), b.real(0.012, 0.03)
    half, out, panels, deep = b.size(0.009, 0.02), b.maybe(0.8, 0.05, 0.22), b.chance(0.3), b.real(0.01, 0.025)
    for i in range(b.count(2, 3)):
        with b.placed(pose(z=out * i)):
            b.add(box(-x, x, h - t, h, -z, z), "top", f"table{i}")
            if panels:
                b.pair(box(x - 2 * half, x, 0, h - t, -z, z), "side", f"table{i}")
            else:
                b.corners(box(x - 2 * half, x, 0, h - t, z - 2 * half, z), "leg", f"side{i} table{i}")
                b.pair(
                    box(x - 2 * half, x, h - t - 2 * deep, h - t, 2 * half - z, z - 2 * half),
                    "rail",
                    f"side{i} table{i}",
                )
        x, h = x - 2 * half - 0.001, h - t - b.real(0.005, 0.07)
    b.join({"side0 side1 side2": 3, "table0 table1 table2": 1, "": 1})


def stepped_stand(b: Build) -> None:
    """Shelves that rise like stairs, for plants or shoes."""
    x, z, rise, count = b.size(0.16, 0.5), b.real(0.08, 0.15), b.real(0.16, 0.35), b.count(2, 4)
    section, t = stock(b, b.size(0.008, 0.018), 0.25), b.real(0.012, 0.022)
    posts = [post([(x, 0, -2 * z * i), (x, rise * min(i + 1, count), -2 * z * i)], section) for i in range(count + 1)]
    one, bar = shelf(b, x, z * 0.95, t, 2), rectangle(section[:, 0].max() * 0.8, 0.012)
    for upright in posts:
        b.pair(upright.mesh, "leg", "side")
    for i in range(count):
        y = rise * (i + 1) - t
        b.pair(rail(posts[i], posts[i + 1], y - 0.012, bar), "rail", "side")
        b.add(shifted(one, 0, y, -z * (2 * i + 1)), "shelf")
    if b.chance(0.6):
        b.add(rail(posts[-1], posts[-1].flipped(), rise * b.real(0.4, 1.2), bar), "rail")
    b.join({"side": 1})
