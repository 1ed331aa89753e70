"""Cupboards, bookcases and chests, with crates and open racks."""

import numpy as np

from imagine_models.geometry.mesh import joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.carcasses import back_wall, carcass, walls
from imagine_training.data.furniture.ends import spanning
from imagine_training.data.furniture.fronts import Fronts
from imagine_training.data.furniture.panels import castor, crested, shelf, slab, slatted, top
from imagine_training.data.furniture.posts import glides, post, rail, stock
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    lathe,
    oval,
    pierced,
    pose,
    rectangle,
    shifted,
    sweep,
    tray,
)


def _case(b: Build, x: float, z: float, h: float, raised: float, **contents: float) -> float:
    low = b.size(0.02, 0.25) if b.chance(raised) else 0.0
    carcass(b, x, z, low, low + h, b.chance(0.96), **contents)
    if low:
        bases.feet(b, x, z, low)
    if b.chance(0.45 if b.loose else 0.04):
        b.kit += b.choose({"body": 3, "body lid": 1, "body inside": 1}).split()
    return low + h


def bookcase(b: Build) -> None:
    _case(b, b.size(0.14, 0.75), b.real(0.1, 0.21), b.size(0.4, 2.2), 0.12, open=10, doors_open=1.5, drawers_open=0.7)


def cabinet(b: Build) -> None:
    x, z = b.size(0.17, 0.6), b.size(0.1, 0.32)
    high = _case(
        b, x, z, b.size(0.35, 1.1), 0.4, doors=5, doors_drawers=3, open_drawers=2, empty=1.5, open=1, doors_open=1
    )
    if b.chance(0.08):
        b.add(extrude(crested(b, x, high, high + b.size(0.05, 0.5)), Z, -z, 0.018 - z), "back")


def bare_case(b: Build) -> None:
    """A bare carcass of any size, as kitchen and wall systems are sold: a few shelves and a door at most."""
    x, z, h, t = b.size(0.1, 0.6), b.size(0.08, 0.32), b.size(0.25, 2.2), b.real(0.012, 0.02)
    floor = walls(b, x, z, 0, h, t, b.chance(0.8))
    rear, front = back_wall(b, x, z, 0, h, t, floor), z - b.maybe(0.7, 0.002, 0.04)
    count = min(b.choose({0: 4, 1: 3, 2: 2, 3: 1, 4: 1, 5: 0.6}), int(h / 0.22))
    levels = (
        np.linspace(floor, h, count + 2)[1:-1]
        if b.chance(0.65)
        else floor + (h - floor) * (np.arange(count) + b.real(0.5, 1.5)) / (count + b.real(0.8, 1.5))
    )
    fixed, gap, thin = b.count(0, count), b.maybe(0.5, 0.0003, 0.002), b.choose({t: 4, 0.005: 1})
    for i, y in enumerate(levels):  # one shelf is fixed, and the others are cut a little smaller
        extent = (
            (t - x, x - t, y - t, y, rear, z) if i == fixed else (t + gap - x, x - t - gap, y - thin, y, rear, front)
        )
        b.add(box(*extent), "shelf")
    if b.chance(0.3):
        fronts = Fronts.chosen(b, t, 0.08)
        fronts.doors(t - fronts.lap - x, x - t + fronts.lap, floor - fronts.lap, h - t + fronts.lap, z)
    if b.chance(0.12):
        with b.placed(pose(y=-(low := b.size(0.015, 0.12)))):
            bases.feet(b, x, z, low)


def dresser(b: Build) -> None:
    """Two carcasses, the upper one shallower or narrower, or the two side by side at different heights."""
    x, z, h, low = b.size(0.22, 0.6), b.real(0.17, 0.28), b.real(0.4, 0.9), b.maybe(0.3, 0.04, 0.15)
    carcass(b, x, z, low, low + h, doors=3, drawers=2, open=1, doors_drawers=1)
    if low:
        bases.feet(b, x, z, low)
    u, v, beside = x * b.choose({1.0: 2, b.real(0.4, 0.95): 1}), z * b.real(0.5, 1), b.chance(0.3)
    with b.placed(pose(x + u, 0, v - z) if beside else pose((x - u) * b.count(0, 1), low + h - 0.001, v - z)):
        carcass(b, u, v, 0.001, b.real(0.4, 1.2) + beside * h * b.count(0, 1), open=3, doors=2, empty=1)
    b.join({"body": 2, "body lid inside": 1, "": 2}, loose=0)


def kitchen_unit(b: Build) -> None:
    """An open-topped carcass on a plinth or feet, under a worktop that may hold a sink."""
    x, z, low = b.size(0.15, 0.6), b.real(0.18, 0.3), b.maybe(0.75, 0.07, 0.16)
    high = low + b.real(0.6, 0.8)
    carcass(b, x, z, low, high, b.chance(0.3), doors=4, doors_drawers=4, drawers=2, empty=2)
    if low and b.chance(0.6):
        solid = b.chance(0.6)
        b.add(box(-x, x, 0, low, -z if solid else z - 0.07, z - 0.05), "base", "body")
        if not solid:
            b.corners(shifted(lathe((0.025, 0.015), (0, low)), x - 0.04, 0, z - 0.095), "leg")
    elif low:
        bases.feet(b, x, z, low)
    t, outline = b.real(0.02, 0.045), rectangle(x, z + 0.018) + np.array([0, 0.018])
    if x > 0.25 and b.chance(0.35):
        bowl = rectangle(x * b.real(0.5, 0.8), z * 0.65)
        b.add(pierced(outline, bowl, Y, high, high + t), "top")
        b.add(tray(bowl, high - 0.12, high + t + 0.004, 0.008, 0.02), "other")
        spout = [
            (0, high + t, -z * 0.82),
            (0, high + 0.3, -z * 0.82),
            (0, high + 0.3, -z * 0.3),
            (0, high + 0.24, -z * 0.3),
        ]
        b.add(sweep(fillet(spout, 0.06), oval(0.011, sides=10)), "other")
    elif b.chance(0.85):
        b.add(slab(b, outline, high, high + t), "top")
    b.join({"body": 1, "": 1}, loose=0.3)


def wardrobe(b: Build) -> None:
    x, z = b.size(0.2, 0.8), b.real(0.18, 0.32)
    high = _case(b, x, z, b.real(1.4, 2.3), 0.15, doors=6, drawers_doors=3, empty=1.5, doors_doors=1)
    if b.chance(0.25):
        b.add(shifted(lathe((0.012, 0.012), (0.012 - x, x - 0.012), X), y=high - b.real(0.1, 0.2)), "rail")


def chest(b: Build) -> None:
    _case(b, b.size(0.17, 0.75), b.real(0.17, 0.28), b.size(0.3, 1.25), 0.45, drawers=8, open_drawers=1, doors=0.7)


def sideboard(b: Build) -> None:
    _case(
        b,
        b.real(0.35, 0.95),
        b.real(0.16, 0.3),
        b.size(0.2, 0.7),
        0.6,
        open=4,
        doors=3,
        drawers=2,
        drawers_open=1.5,
        empty=1,
    )


def corner_unit(b: Build) -> None:
    """Two walls at a right angle, with five-sided or quarter-round boards between."""
    s, h, t, cut = b.size(0.25, 0.9), b.size(0.55, 1.9), b.real(0.015, 0.02), b.real(0.35, 0.65)
    closed = b.chance(0.5)
    corner = [(s, t), (s, s * cut), (s * cut, s), (t, s)]
    nook = b.maybe(0.4, 0.15, 0.45) * s  # the rear corner, cut off by a panel of its own
    heel = [(t, nook), (nook, t)] if nook else [(t, t)]
    outline = np.array([*heel, *(corner if closed or b.chance(0.4) else fillet([(s, t), (s, s), (t, s)], s))])
    with b.placed(pose(angle=b.choose({0.0: 2, -np.pi / 2: 2, -np.pi / 4: 1}))):
        b.add([box(0, t, 0, h, nook, s), box(max(nook, t), s, 0, h, 0, t)], "back", "body")
        if nook:
            b.add(extrude([(0, nook), (nook, 0), (nook, t), (t, nook)], Y, 0, h), "back", "body")
        plate, kick = extrude(outline, Y, 0, t), b.maybe(0.4, 0.04, 0.1)
        levels = np.linspace(kick, h - t, b.count(2, 3) if closed else max(round(h / b.real(0.22, 0.4)), 2) + 1)
        b.add([shifted(plate, y=y) for y in levels], "shelf")
        if closed:
            b.add([box(s, s + t, 0, h, 0, s * cut), box(0, s * cut, 0, h, s, s + t)], "side", "body")
            middle, half = s * (1 + cut) / 2, s * (1 - cut) / 2**0.5
            with b.placed(pose(middle, 0, middle, Y, np.pi / 4)):
                if b.chance(0.65):
                    Fronts.chosen(b, t, 0.1).doors(-half, half, kick, h, 0)
    b.join({"": 4, "body": 1}, loose=0)


def crate(b: Build) -> None:
    """A box or a storage bench: four walls, perhaps on posts, a floor and perhaps a lid."""
    x, z, h, t = b.size(0.14, 0.6), b.size(0.14, 0.3), b.size(0.15, 0.55), b.size(0.006, 0.022)
    p, low, slats = b.maybe(0.5, 0.03, 0.05), 0.0, b.chance(0.4)
    if p:
        low = b.real(0.02, 0.1)
        b.corners(box(x - p, x, 0, low + h, z - p, z), "leg", "side")
    for axis, half, at in ((Z, x - p, z), (X, z - (p or t), x)):
        wall = extrude(rectangle(half, h / 2) + np.array([0, low + h / 2]), axis, at - t, at)
        wall = joined(slatted(b, axis, -half, half, low, low + h, at - t, at)) if slats else wall
        b.ends(wall, "side") if axis == Z else b.pair(wall, "side", "side")
    b.add(box(t - x, x - t, low, low + t, t - z, z - t), "base")
    if b.chance(0.6):
        over = b.maybe(0.5, 0.005, 0.02)
        top(b, x + over, z + over, low + h, low + h + b.real(0.012, 0.03), "top", 2 * slats)
    b.join({"side": 1, "front rear": 1, "": 1})


def rack(b: Build) -> None:
    """Shelves or trays on four posts: open shelving, a shoe rack, a cart, a ladder shelf."""
    x, z, h = b.size(0.15, 0.55), b.size(0.1, 0.26), b.size(0.4, 1.9)
    section, wheels = stock(b, b.size(0.008, 0.023)), b.maybe(0.25 * (h < 1.1), 0.04, 0.08)
    hx, hz = section.max(0)
    lean = b.maybe(0.2 * (not wheels), 0.6, 1.3) * z
    front = post([(x, wheels, z), (x, h, z - lean)], section)
    rear = post([(x, wheels, -z), (x, h, -z + (lean * 0.5 if b.chance(0.3) else 0) * (lean < z))], section)
    count = min(max(round(h / b.real(0.2, 0.45)), 1), 5) + 1
    levels = np.linspace(wheels + b.size(0.02, 0.18), h - 0.02 - b.maybe(0.4, 0.02, 0.12), count).tolist()
    if not lean and b.chance(0.15):  # posts in lengths, one for each storey
        for y0, y1 in zip([wheels, *levels[:-1]], levels, strict=True):
            b.corners(post([(x, y0, z), (x, y1, z)], section).mesh, "leg")
    else:
        b.pair(front.mesh, "leg", "side body front")
        b.pair(rear.mesh, "leg", "side body rear")
    bar, bearers, ties = rectangle(min(hx, 0.009), b.real(0.008, 0.02)), b.chance(0.55), b.chance(0.2)
    wide = x + (-hx * 0.5 if bearers else hx * b.choose({-0.5: 1, 1: 1, 0: 1}))
    one, t = shelf(b, wide, z + hz * b.count(0, 1), b.size(0.012, 0.03), 1 + 8 * bool(wheels)), bar[0, 1]
    for y in levels:
        b.add(spanning(one, z, front, rear, y), "shelf")
        if bearers:
            b.pair(rail(front, rear, y - t, bar), "rail", "side body")
        if ties:
            b.add(rail(front.flipped(), front, y - t, bar), "rail", "front body")
            b.add(rail(rear, rear.flipped(), y - t, bar), "rail", "rear body")
    if b.chance(0.15):
        b.pair(
            sweep([rear.at(h * 0.25), rear.flipped().at(h * 0.75)], rectangle(0.003, 0.006), (0, 0, 1)), "rail", "brace"
        )
    if not lean and b.chance(0.08):
        b.add(box(-x, x, levels[-2], levels[-1], -z - hz - 0.006, -z - hz), "back")
    if wheels:
        b.corners(shifted(castor(b, wheels), x, 0, z), "hardware", "side")
    elif not lean:
        glides(b, x, z, hx)
    b.join({"side brace": 6, "side": 2, "body": 1, "front rear": 1.0 * ties}, loose=0.5)
