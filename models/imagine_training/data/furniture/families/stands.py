"""Things built on tall posts: towers, utility shelving, workbenches, galleried stands, bar stools and high chairs."""

from itertools import pairwise

import numpy as np

from imagine_training.data.furniture.bases import SIDE, UPRIGHT, tube
from imagine_training.data.furniture.build import SWAP, Build
from imagine_training.data.furniture.joinery import shell
from imagine_training.data.furniture.panels import castor, cushion, leaning, shelf, slab, top
from imagine_training.data.furniture.posts import infill, post, rail, stock
from imagine_training.data.furniture.shapes import (
    Y,
    Z,
    box,
    extrude,
    fillet,
    hoop,
    looped,
    oval,
    rectangle,
    shifted,
    sweep,
    symmetric,
    tray,
)


def tower(b: Build) -> None:
    """Trays or boards held apart by short posts, on feet or castors."""
    x, z, pitch, low = b.size(0.12, 0.45), b.size(0.1, 0.24), b.size(0.16, 0.42), b.size(0.03, 0.12)
    section, t = stock(b, b.size(0.008, 0.022), 0.7), b.size(0.012, 0.035)
    u, v = np.array([x, z]) - section.max(0) - b.maybe(0.6, 0.003, 0.025)
    one, levels = shelf(b, x, z, t, 10), (low + pitch * np.arange(b.count(2, 5))).tolist()
    b.add([shifted(one, y=y) for y in levels[1:]], "shelf")
    b.add(shifted(one, y=low), "shelf", "foot")
    style, w = b.pick(posts=3, angles=2, blades=1, ends=0.7), b.real(0.02, 0.045)
    outline = {
        "posts": section + np.array([u, v]),
        "angles": np.array([(0, 0), (-w, 0), (-w, -0.005), (-0.005, -0.005), (-0.005, -w), (0, -w)]) + np.array([x, z]),
        "blades": rectangle(0.005, w / 2) + np.array([x - 0.005, z - w / 2]),
        "ends": rectangle(0.008, z * b.real(0.3, 1)) + np.array([x - 0.008, 0]),
    }[style]
    depth = float(one.vertices[:, Y].max())
    start, stop = b.choose({(0.004, 0.002): 2, (depth - 0.002, 0.002): 2, (depth / 2, depth / 2): 2})
    for y0, y1 in pairwise(levels):
        (b.pair if style == "ends" else b.corners)(extrude(outline, Y, y0 + start, y1 + stop), "leg", "side")
        if b.chance(0.05):
            b.pair(box(u - 0.006, u + 0.006, y1 - 0.03, y1, -v, v), "rail", "side")
    foot = castor(b, low + 0.002) if b.chance(0.45) else post([(0, 0, 0), (0, low + 0.002, 0)], section).mesh
    b.corners(shifted(foot, u, 0, v), "leg", "foot")
    b.join({"foot": 1, "": 1})
    if b.chance(0.2):
        y = levels[-1]
        grip = symmetric([(u, y, -v), (u, y + b.real(0.08, 0.25), -v)])
        b.add(sweep(fillet(grip, 0.04), oval(0.009, sides=10), (0, 0, 1)), "handle")


def utility_shelving(b: Build) -> None:
    """Boards on rails between angle or square posts: garage shelving, or a workbench with a tool board."""
    bench = b.chance(0.4)
    x, z, h = b.real(0.3, 0.8), b.real(0.14, 0.35), b.real(0.75, 0.95) if bench else b.real(0.9, 2)
    w, t, deep = b.real(0.025, 0.06), b.size(0.002, 0.018), b.size(0.025, 0.08)
    angle = [(x, z), (x - w, z), (x - w, z - 0.003), (x - 0.003, z - 0.003), (x - 0.003, z - w), (x, z - w)]
    outline = np.array(angle) if b.chance(0.65) else rectangle(w / 2, w / 2) + np.array([x - w / 2, z - w / 2])
    high = h + b.maybe(0.65 * bench, 0.4, 0.9)
    b.pair(extrude(outline, Y, 0, h), "leg", "side front")
    b.pair(extrude(outline * (1, -1), Y, 0, high), "leg", "side rear")
    u, v, board, rails = x - 0.003, z - 0.003, b.size(0.006, 0.025), b.pick(all=5, ends=2, sides=1.5)
    for y in np.linspace(b.real(0.09, 0.3), h, b.count(2, 3) if bench else b.count(3, 5)).tolist():
        b.add(box(-u, u, y, y + board, -v, v), "top" if y == h else "shelf", "deck")
        if rails != "sides":
            b.ends(box(-u, u, y - deep, y, v - t, v), "rail", "deck")
        if rails != "ends":
            b.pair(box(u - t, u, y - deep, y, t - v, v - t), "rail", "side deck")
    if high > h:
        b.add(box(-u, u, h + b.real(0.03, 0.2), high, -v, 0.006 - v), "back", "rear")
        if b.chance(0.6):
            b.add(box(-x, x, high, high + board, -z, z * b.real(-0.4, 0.4)), "shelf")
    b.join({"": 2, "side": 2, "deck": 2, "front rear": 0.5})


def gallery_stand(b: Build) -> None:
    """A tall stand or stool on splayed legs, with rows of short bars under its top."""
    x, h, splay = b.size(0.08, 0.2), b.size(0.4, 1.1), b.real(0.01, 0.12)
    z = x * b.choose({1.0: 3, b.real(0.6, 1): 1})
    front = post([(x + splay * h, 0, z + splay * h), (x, h, z)], stock(b, b.size(0.009, 0.02), 0.15, 0.1))
    rear, over, low = front.flipped(Z), b.real(0.02, 0.05), h * b.real(0.6, 0.85)
    b.corners(front.mesh, "leg", SIDE)
    top(b, x + over, z + over, h, h + b.real(0.012, 0.03), "top")
    bar, rod = rectangle(0.007, b.real(0.008, 0.018)), tube(b, b.real(0.004, 0.008))
    places, lower = np.linspace(0, 1, b.count(1, 4) + 2)[1:-1], h * b.real(0.15, 0.4)
    for one, other, join in ((front, rear, SIDE), (front.flipped(), front, "ring under body")):
        add = b.pair if other is rear else b.ends
        for y in (h - bar[0, 1], low, lower):
            add(rail(one, other, y, bar), "rail", join)
        for t in places:
            add(sweep([one.at(y) * t + other.at(y) * (1 - t) for y in (low, h - 0.01)], rod), "rail", join)
    u, _, v = front.at(lower)
    b.add(box(-u, u, lower, lower + bar[0, 1] + 0.005, -v, v), "shelf")
    b.join({"side front rear": 3, "front rear side": 3, "under": 1, "side": 1}, loose=0.2)


def bar_stool(b: Build) -> None:
    """Two halves of bent tube, one of which may rise as the back, tied by loose footrests."""
    h, x, z = b.choose({b.real(0.58, 0.8): 3, b.real(0.4, 0.48): 1}), b.real(0.13, 0.2), b.real(0.13, 0.19)
    r, bend, rise = b.real(0.008, 0.014), b.size(0.03, 0.1), b.maybe(0.8, 0.15, 0.4)
    section, fx, fz = tube(b, r), x + h * b.real(0.02, 0.14), z + h * b.real(0.03, 0.16)
    front = post([(fx, 0, fz), (x, h - r, z)], oval(r))
    rear, head = front.flipped(Z), (x, h + rise, -z - rise * b.real(0.03, 0.25))
    spine, style = [*rear.path, head] if rise else list(rear.path), b.pick(across=3, sides=2, hooked=2)
    if style == "sides":
        b.pair(sweep(fillet([*front.path, rear.path[1]], bend), section), "leg", "side")
        b.pair(sweep(fillet(spine, bend), section), "leg", "side rear")
    else:
        path = [*front.path, rear.path[1]] if style == "hooked" else list(front.path)
        b.add(sweep(fillet(symmetric(path), bend), section, (1, 0, 0.3)), "frame", "front")
        b.add(sweep(fillet(symmetric(spine), bend), section, (1, 0, 0.3)), "frame", "rear")
    t = b.size(0.01, 0.05)
    b.add(slab(b, rectangle(x + r, z + r, x * b.size(0.1, 0.9)), h - r, h + t), "seat")
    if rise:
        upright = post([rear.path[1], head], oval(r))
        infill(b, upright.flipped(), upright, h + rise * 0.35, h + rise - 0.01, "back", "upper", curved=True, bars=0.5)
    y, style = h * b.real(0.25, 0.5), b.pick(bars=3, ring=2, bow=1.5)
    near, far = front.at(y), rear.at(y)
    if style == "bars":
        b.add(rail(front.flipped(), front, y, section), "rail")
        if b.chance(0.6):
            b.add(rail(rear, rear.flipped(), y + b.maybe(0.5, 0.02, 0.1), section), "rail")
            b.pair(rail(front, rear, y + b.maybe(0.5, 0.02, 0.1), section), "rail", "side")
    elif style == "ring" and b.chance(0.4):
        b.add(hoop(float(np.hypot(*near[::2])) - r, y, section), "rail")
    else:
        bow = symmetric([far, near])
        b.add(sweep(fillet(looped(bow) if style == "ring" else bow, 0.025), section, UPRIGHT), "rail")
    b.join({"infill": 2, "side infill": 2, "": 1}, loose=0.3)


def high_chair(b: Build) -> None:
    """A small seat with a tray and a footrest, high on widely splayed legs."""
    h, x, z, rise = b.real(0.48, 0.65), b.real(0.15, 0.2), b.real(0.13, 0.17), b.real(0.22, 0.45)
    r, cup, t = b.real(0.009, 0.018), b.real(0.1, 0.17), b.size(0.008, 0.03)
    with b.placed(leaning(h, 0, 0)):
        shell(b, x, z, rise, cup, t, 5)
        if b.chance(0.4):
            b.add(cushion(b, x * 0.7, z * 0.8, t * 0.9, t + 0.025), "seat")
    outline = rectangle(x * b.real(1, 1.4), z * b.real(0.5, 0.9), b.real(0.03, 0.1))
    b.add(shifted(tray(outline, h + cup * 0.7, h + cup * 0.7 + b.real(0.02, 0.05), 0.008), z=z * 1.1), "top")
    framed = b.chance(0.5)
    head = (x, h + cup * 0.8, z * 0.1) if framed else (x * 0.65, h + t * 0.9, z * 0.6)
    front = post([(x + b.real(0.04, 0.12), 0, b.real(0.24, 0.38)), head], stock(b, r, 0.7))
    b.corners(front.mesh, "leg", "side")
    if framed:
        b.ends(rail(front.flipped(), front, b.real(0.02, 0.15), tube(b, r), sink=r), "rail")
    if b.chance(0.6):
        u, y, v = front.at(h * b.real(0.45, 0.7))
        b.add(box(-u, u, y, y + 0.015, v - 0.03, v + 0.06), "shelf", "front")
    b.join({"": 2, "front rear": 1, "side": 1})


def corner_seat(b: Build) -> None:
    """A seat with a back on two sides that meet."""
    x, h, rise = b.real(0.2, 0.38), b.real(0.25, 0.44), b.real(0.25, 0.45)
    section = stock(b, b.size(0.014, 0.028), 0.15, 0)
    corner, left, right, free = (
        post([(u, 0, v), (u, y, v)], section)
        for u, v, y in ((-x, -x, h + rise), (-x, x, h + rise), (x, -x, h + rise), (x, x, h))
    )
    for upright, joins in ((corner, "rear wing"), (left, "wing"), (right, "rear"), (free, "")):
        b.add(upright.mesh, "leg", joins)
    apron = rectangle(0.01, b.real(0.018, 0.04))
    for one, other, join in (
        (corner, right, "rear"),
        (left, corner, "wing"),
        (left, free, "deck"),
        (free, right, "deck"),
    ):
        b.add(rail(one, other, h - apron[0, 1], apron), "rail", join)
    start = len(b.pieces)
    infill(b, corner, right, h + 0.05, h + rise, "back", "rear", curved=False)
    b.add([mesh.moved(SWAP) for mesh in b.meshes[start:]], "back", "wing")
    top(b, x, x, h - 0.01, h + 0.012, "seat", 2)
    if b.chance(0.35):
        b.add(cushion(b, x - 0.02, x - 0.02, h + 0.012, h + b.real(0.06, 0.14)), "seat")
    b.join({"rear wing deck": 3, "wing rear": 2, "rear wing": 1}, loose=0.3)
