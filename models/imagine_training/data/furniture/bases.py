"""Understructures. Each stands on y = 0 and carries something flat at height `h`, within half sizes `x` and `z`."""

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import castor, end_outline, shelf
from imagine_training.data.furniture.posts import Post, glides, infill, leg, post, rail, stock, turning
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    hoop,
    lathe,
    looped,
    mirrored,
    oval,
    pierced,
    pose,
    rectangle,
    shifted,
    sweep,
    symmetric,
)

SIDE = "side under body"
UNDER = "under body"
UPRIGHT = (0, 1, 0)


def tube(b: Build, radius: float) -> Array:
    return oval(radius, sides=10) if b.chance(0.75) else rectangle(radius, radius)


def aprons(b: Build, front: Post, rear: Post, h: float, depth: float) -> None:
    """Rails under a seat or top, between the right-hand legs and their mirror images."""
    thick = min(b.real(0.007, 0.013), front.half.min())
    flush = b.choose({0.0: 3, 1.0: 3, 0.6: 2}) * (not front.round)
    section, y, arch = rectangle(thick, depth / 2), h - depth / 2, (b.maybe(0.15, 0.2, 0.5) * depth, 0.0)
    out_x, out_z = flush * (front.half - thick)
    which = b.pick(all=10, sides=1, ends=0.7)
    if which != "ends":
        b.pair(rail(front, rear, y, section, out_x, b.tenon, 0, arch), "rail", f"deck ring {SIDE}")
    if which != "sides":
        b.add(rail(front.flipped(), front, y, section, out_z, b.tenon, 0, arch), "rail", f"front deck ring {UNDER}")
        b.add(rail(rear, rear.flipped(), y, section, out_z, b.tenon, 0, arch), "rail", f"rear deck ring {UNDER}")
    (x, _, near), (_, _, far) = front.at(y), rear.at(y)
    if which == "all" and x > 0.35 and b.chance(0.25):
        reach = out_z - thick
        bearer = box(-0.015, 0.015, h - depth * 0.6, h, far - reach, near + reach)
        b.add([shifted(bearer, t * x) for t in b.choose({(0.0,): 1, (-0.4, 0.4): 1})], "rail", f"deck ring {UNDER}")


def stretchers(b: Build, front: Post, rear: Post, h: float, shelves: float = 0.0) -> None:
    """Low rails in a box, an H or an X, or lower shelves."""
    thick = min(b.real(0.006, 0.012), front.half.min() * 0.9)
    section = oval(thick, sides=10) if b.chance(0.8 if front.round else 0.1) else rectangle(thick, b.size(0.009, 0.024))
    y = h * b.real(0.15, 0.55)
    style = b.pick(box=3, h=3, sides=2, open=1.5, ends=0.7, cross=0.5, shelf=shelves)
    if style == "cross":
        diagonal = rail(front, rear.flipped(), y, section, sink=thick)
        b.pair(diagonal, "rail", f"brace {UNDER}")
        return
    levels = [y, y + h * 0.25] if b.chance(0.15 + 0.3 * (h > 0.6)) else [y]
    bearers = style != "ends" and (style != "shelf" or b.chance(0.5))
    for level in levels if bearers else []:
        b.pair(rail(front, rear, level, section, 0, b.tenon), "rail", f"brace {SIDE}")
    if style == "shelf":
        for level in levels:
            (x, _, z1), (_, _, z0) = front.at(level), rear.at(level)
            x, z = x - thick * bearers, (z1 - z0) / 2 - front.half[1] * bearers * b.count(0, 1)
            b.add(shifted(shelf(b, x, z, 0.016), 0, level - 0.008, (z0 + z1) / 2), "shelf", UNDER)
    elif style == "h":
        for t in b.choose({(0.5,): 4, (0.3, 0.7): 1, (0.7,): 1}):
            end = front.at(y) * (1 - t) + rear.at(y) * t - (thick * (1 if len(section) == 4 else 0.5), 0, 0)
            b.add(sweep(symmetric([end]), section, (0, 0, 1)), "rail", f"brace {UNDER}")
    elif style != "sides":
        y += b.maybe(0.5, -0.08, 0.15) * h
        near, far = (True, True) if style != "open" else b.choose({(True, False): 1, (False, True): 1})
        if near:
            b.add(rail(front.flipped(), front, y, section, 0, b.tenon), "rail", f"front brace {UNDER}")
        if far:
            b.add(rail(rear, rear.flipped(), y, section, 0, b.tenon), "rail", f"rear brace {UNDER}")


def _fitted(b: Build, upright: Post) -> Mesh:
    """A leg, perhaps with the plate or the bolt that fixes it, or a sleeve that sets its height."""
    style, head, r = b.pick(bare=12, plate=1, bolt=0.7, sleeve=0.4), upright.path[-1], upright.half.max()
    if style == "bare":
        return upright.mesh
    if style == "sleeve":
        return joined([upright.mesh, post([upright.at(head[1] * b.real(0.3, 0.6)), head], upright.section * 1.25).mesh])
    fitting = lathe((2 * r, 2 * r), (-0.005, 0)) if style == "plate" else lathe((0.004, 0.004), (0, 0.01), sides=10)
    return joined([upright.mesh, shifted(fitting, *head)])


def _bearers(b: Build, front: Post, h: float) -> None:
    """In place of aprons: battens or a cross that tie the heads of the legs."""
    section = rectangle(front.half.min() * 0.9, b.real(0.008, 0.025))
    y, rear = h - section[0, 1], front.flipped(Z)
    if b.chance(0.5):
        b.pair(rail(front, rear.flipped(), y, section, sink=section[0, 0]), "rail", f"ring {UNDER}")
    else:
        b.pair(rail(front, rear, y, section), "rail", SIDE)


def _crossed_pairs(b: Build, front: Post, h: float) -> None:
    """Legs tied in diagonal pairs, which pass through or over each other."""
    section, opposite = rectangle(front.half.min() * 0.8, min(b.size(0.012, 0.035), h / 5)), front.flipped().flipped(Z)
    levels = (h - section[0, 1], h * b.real(0.2, 0.5))[: b.count(1, 2)]
    pair = joined([front.mesh, opposite.mesh, *(rail(front, opposite, y, section, sink=0.004) for y in levels)])
    b.pair(pair, "frame")


def four_legs(b: Build, x: float, z: float, h: float, half: float, shelves: float = 0.0, stance: float = 0.0) -> None:
    """Legs at the corners, splayed to reach at least `stance` each way, with or without aprons and stretchers."""
    section = stock(b, min(half, x / 3, z / 3))
    splay = b.choose({(0, 0): 7, (1, 1): 2, (1, 0): 0.7, (0, 1): 0.9})
    spread = np.array(splay) * b.real(0.05, 0.22) * h
    head = np.maximum(np.array([x, z]) - section.max(0) - spread * b.real(0.1, 0.6), np.array([x, z]) * 0.45)
    foot = np.maximum(head + spread, stance)
    front = leg(b, (foot[0], 0, foot[1]), (head[0], h, head[1]), section)
    rear = front.flipped(Z)
    if b.chance(0.07):
        _crossed_pairs(b, front, h)
        return
    b.corners(_fitted(b, front), "leg", SIDE)
    glides(b, front.path[0, 0], front.path[0, 2], front.half.min() * front.scales[0])
    if b.chance(0.72):
        aprons(b, front, rear, h, min(b.size(0.025, 0.11), h * 0.25))
    elif b.chance(0.35):
        _bearers(b, front, h)
    if h > 0.35 and b.chance(0.06):
        knee, reach = front.at(h * b.real(0.45, 0.75)), head[0] * b.real(0.15, 0.6)
        b.corners(
            sweep([knee, np.array([reach, h - 0.008, head[1]])], rectangle(0.008, 0.013), (0, 0, 1)), "rail", UNDER
        )
    if h > 0.25 and b.chance(0.07):
        with b.both_sides():
            infill(b, front, rear, h * b.real(0.15, 0.5), h * 0.85, "rail", SIDE, curved=False)
        b.add(rail(rear, rear.flipped(), h * 0.4, rectangle(0.008, 0.02)), "rail", f"rear {UNDER}")
        b.kit.append("side")
    elif h > 0.2 and b.chance(0.45 + 0.3 * (h > 2.8 * x)):
        stretchers(b, front, rear, h, shelves)


def radial_phase(b: Build, count: int) -> float:
    """The angle of the first of some legs round a circle: four stand square, and others have one ahead or behind."""
    return np.pi / 4 if count == 4 else np.pi * b.count(0, 1)


def radial_legs(b: Build, radius: float, h: float, half: float, stance: float = 0.0) -> None:
    """Three or more legs round a circle, straight or bent, tied by rungs, a ring or a cross."""
    count = b.choose({3: 3, 4: 6, 5: 0.2})
    phase = radial_phase(b, count)
    section, head = stock(b, half, 0.65), (radius - half) * b.real(0.55, 0.95)
    foot = max(head + b.maybe(0.9, 0.05, 0.24) * h, stance * 1.3)
    upright = leg(b, (0, 0, foot), (0, h, head), section)
    if b.chance(0.3):
        flat = rectangle(half * 1.2, half * 0.55) if b.chance(0.5) else oval(half * 0.6, sides=10)
        y, head = h - flat[:, 1].max(), radius * b.real(0.75, 1)
        path = [(0, 0, max(foot, head)), (0, y, head), (0, y, head * b.maybe(0.6, 0.2, 0.45))]
        upright = post(path[:2], oval(half * 0.6))
        b.around(sweep(fillet(path, b.real(0.03, 0.08)), flat), count, phase, "leg", UNDER)
    else:
        b.around(upright.mesh, count, phase, "leg", UNDER)
    style, y = b.pick(none=4 - 3 * (h > 0.6), rungs=2.5, ring=2, cross=1, disc=0.5), h * b.real(0.25, 0.55)
    thin, reach = min(half * 0.6, 0.012), upright.at(y)[2]
    if style == "rungs":
        section = tube(b, thin)
        for level in [y, y + h * 0.28][: b.count(1, 2)]:
            start = upright.at(level)
            rung = sweep([start, pose(angle=2 * np.pi / count)[:3, :3] @ start], section, UPRIGHT)
            b.around(rung, count, phase, "rail", f"brace {UNDER}")
    elif style == "ring":
        b.add(hoop(reach + b.count(-1, 1) * upright.half[1] * 0.7, y, tube(b, thin)), "rail", UNDER)
    elif style == "disc":
        b.add(lathe((reach, reach), (y, y + 0.015), sides=24), "shelf")
    elif style == "cross":
        b.around(sweep([(0, y, 0), (0, y, reach)], tube(b, thin)), count, phase, "rail", f"spokes {UNDER}")
        b.kit += ["under" if b.chance(0.3) else "spokes"]
    if b.chance(0.2):
        depth = b.real(0.015, 0.03)
        b.add(hoop(head - half * 0.5, h - depth, rectangle(0.008, depth)), "frame", f"deck {UNDER}")


def tubes(b: Build, x: float, z: float, h: float, radius: float, stance: float = 0.0) -> None:
    """Bent tube: arches, sledges, crossed arches, hairpins or a cantilever."""
    section, bend = tube(b, radius), b.size(0.025, 0.09)
    bend *= len(section) > 4 or b.chance(0.3)
    y, fx, fz = h - radius, x + b.maybe(0.85, 0.04, 0.2) * h, z + b.maybe(0.85, 0.04, 0.2) * h
    fx, fz = max(fx, stance), max(fz, stance)
    style = b.pick(along=2, across=2, crossed=2, sledge=3, runners=1.5, cantilever=1, hairpin=0.8, bent=1.5)
    front = post([(fx, 0, fz), (x, y, z)], oval(radius))
    rear = front.flipped(Z)
    if style == "along":
        b.pair(sweep(fillet([*front.path, *rear.path[::-1]], bend), section), "leg", SIDE)
    elif style == "across":
        b.ends(sweep(fillet(symmetric(front.path), bend), section, (0, 0, 1)), "leg", UNDER)
    elif style == "crossed":
        b.pair(sweep(fillet([*front.path, (-x, y, -z), (-fx, 0, -fz)], bend), section, (z, 0, -x)), "leg", UNDER)
    elif style == "bent":
        inward = b.real(0.15, 0.5)
        line = fillet([*front.path, (x * inward, y, z * inward)], bend)
        b.corners(sweep(line, section, (z, 0, -x)), "leg", UNDER)
    elif style == "hairpin":
        gap = min(x, z) * 0.35
        pin = [(x - gap, h, z), (fx - 0.012, 0, fz), (fx, 0, fz - 0.012), (x, h, z - gap)]
        plate = box(x - gap - 0.01, x + 0.01, h - 0.004, h, z - gap - 0.01, z + 0.01)
        b.corners(joined([sweep(pin, oval(0.005, sides=10)), plate]), "leg")
        return
    elif style == "sledge":
        path = [front.path[1], front.path[0], *rear.path]
        if b.chance(0.5):
            path = [(x * 0.3, y, z), *path, (x * 0.3, y, -z)]
        b.pair(sweep(fillet(path if len(path) > 4 else looped(path), bend), section, (1, 0, 0.5)), "leg", SIDE)
    elif style == "runners":
        half = [(0, y, z), front.path[1], front.path[0], *rear.path, (0, y, -z)]
        b.add(sweep(fillet(looped(symmetric(half)[1:][np.r_[:4, 5:9]]), bend), section, UPRIGHT), "base", UNDER)
    else:
        front = post([(x, 0, z), (x, y, z)], oval(radius))
        b.add(sweep(fillet(symmetric([(x, y, -z), *front.path[::-1], (x, 0, -fz)]), bend), section), "base", UNDER)
    if style in ("along", "sledge") and b.chance(0.6):
        b.ends(sweep(symmetric([(x, y, max(z - bend, z * 0.5))]), section, UPRIGHT), "rail", f"deck {UNDER}")
    if style in ("along", "across", "crossed", "bent"):
        glides(b, fx, fz, radius * 1.2)
    if b.chance(0.85 if h > 2.6 * x + 0.15 else 0.15):
        level = h * b.real(0.3, 0.5)
        b.add(rail(front.flipped(), front, level, section), "rail", f"brace {UNDER}")
        if style != "cantilever" and b.chance(0.5):
            b.add(rail(rear, rear.flipped(), level, section), "rail", f"brace {UNDER}")
            b.pair(rail(front, rear, level, section), "rail", f"brace {SIDE}")


def pedestal(b: Build, reach: float, h: float, swivel: bool) -> None:
    """One column on a disc, a trumpet, a plate, curved feet or a star with castors."""
    r = b.size(0.016, 0.035) if swivel else b.size(0.07, 0.25) * max(reach, 0.2)
    style = b.pick(disc=2, trumpet=2, plate=0.7, feet=0.5 if swivel else 3, star=5 if swivel else 1.5)
    low = min(b.real(0.012, 0.035), h / 4)
    if style == "disc":
        b.add(lathe((reach, reach, r * 1.5), (0, low * b.real(0.3, 0.9), low), sides=24), "base", UNDER)
    elif style == "plate":
        b.add(box(-reach * 0.8, reach * 0.8, 0, low, -reach * 0.8, reach * 0.8), "base", UNDER)
    elif style == "trumpet":
        low, t = h * b.real(0.15, 0.5), np.linspace(0, 1, 6)
        b.add(
            lathe([reach, *(r + (reach - r) * (1 - t) ** 2.5)], [0, *(0.01 + (low - 0.01) * t**1.6)], sides=20),
            "base",
            UNDER,
        )
    else:
        count = b.choose({3: 0.5 if swivel else 3, 4: 3, 5: 5 * swivel})
        phase, wheels = np.pi / count * b.count(0, 1), b.maybe(0.65 * swivel, 0.045, 0.07)
        rise = h * b.real(0.15, 0.35) if style == "feet" else b.maybe(0.75, 0.01, 0.07)
        t, deep, wide = np.linspace(0, 1, 6), b.real(0.025, 0.055), min(b.real(0.01, 0.024), r)
        ys = wheels + rise * (1 - t ** b.size(0.7, 2.5) if style == "star" else np.cos(t * np.pi / 2) ** 2)
        zs, tip = r * 0.6 + (reach * 1.15 - r * 0.6) * t, b.real(0.4, 1)
        outline = np.stack([np.r_[zs, zs[::-1]], np.r_[ys, (ys + deep * (1 - t + tip * t))[::-1]]], 1)
        b.around(extrude(outline, X, -wide, wide), count, phase, "leg", f"star {UNDER}")
        low = wheels + rise
        b.add(lathe((r * 1.3, r * 1.3), (low, low + deep)), "base", f"star column {UNDER}")
        if wheels:
            b.around(shifted(castor(b, wheels + 0.004), z=zs[-1] - 0.012), count, phase, "hardware", "castors")
        low += deep
    shape = b.pick(plain=3, telescopic=3 * swivel + 0.3, turned=2 * (not swivel), square=1.0 * (not swivel))
    plate, high = b.real(0.06, 0.12), h - (b.size(0.008, 0.05) if h - low > 0.12 else 0.004)
    if shape == "telescopic":
        middle = low + (high - low) * b.real(0.35, 0.7)
        b.add([lathe((r, r), (low, middle)), lathe((r * 0.6, r * 0.6), (middle, high))], "leg", f"column {UNDER}")
    else:
        t, scales = turning(b) if shape == "turned" else (np.array([0, 1]), np.ones(2))
        path = np.outer(low + t * (high - low), UPRIGHT)
        b.add(post(path, rectangle(r, r) if shape == "square" else oval(r), scales).mesh, "leg", f"column {UNDER}")
    mount = lathe((r, plate), (high, h)) if b.chance(0.5) else box(-plate, plate, high, h, -plate, plate)
    b.add(mount, "base", f"deck column {UNDER}")
    if swivel and h > 0.58 and b.chance(0.7):
        y, ring = (low + high) * 0.45, b.real(0.13, 0.2)
        rod = oval(0.008, sides=10)
        b.add(joined([hoop(ring, y, rod), sweep(symmetric([(ring, y, 0)]), rod, UPRIGHT)]), "rail", UNDER)
    b.join({"star column": 3, "column star": 2, "star deck": 2, "under": 2, "column": 1}, loose=0.7)


def two_ends(b: Build, x: float, z: float, h: float, half: float) -> None:
    """An end frame on each side (panel, loop, X, A or T) and the rails that tie the two."""
    style = b.pick(panel=4, loop=2, cross=1.3, a=1.3, t=2.2, block=0.5)
    t = b.size(0.008, 0.03) if style == "panel" else half
    at, bar = x - t, rectangle(t, half * b.real(0.6, 1.4))
    deep = bar[0, 1]
    head = box(at - t, at + t, h - 2 * deep, h, -z, z)
    ties = [(h - 0.04, 0.0)]
    if style == "panel":
        outline = end_outline(b, z * (1 + b.maybe(0.25, -0.2, 0.3)), z, h)
        b.pair(extrude(outline, X, at - t, at + t), "side", SIDE)
    elif style == "block":
        t = x * b.real(0.08, 0.25)
        at = x - t
        b.pair(
            pierced(rectangle(t, h / 2), rectangle(t - 0.016, h / 2 - 0.016), Z, -z, z).moved(pose(at, h / 2)),
            "side",
            SIDE,
        )
    elif style == "loop":
        outer, taper = rectangle(z, h / 2, b.maybe(0.25, 0.03, 0.08)), b.maybe(0.3, -0.25, 0.25)
        inner = outer * (1 - 2 * deep / z, 1 - 4 * deep / h)
        outer, inner = (np.c_[o[:, 0] * (1 + taper * (0.5 - o[:, 1] / h)), o[:, 1] + h / 2] for o in (outer, inner))
        b.pair(pierced(outer, inner, X, at - t, at + t), "side", SIDE)
        ties = [(deep, 0.0)]
    elif style == "t":
        lean, twin = b.maybe(0.35, 0.2, 0.6) * z, b.maybe(0.25, 0.15, 0.45) * z
        foot = [(z, 0), (z, deep * b.real(0.7, 2)), (z * 0.3, 2 * deep)]
        b.pair(extrude(symmetric(foot), X, at - t, at + t), "base", SIDE)
        section = stock(b, half * 1.2, 0.25, 0.8)
        for place in (twin, -twin) if twin else (-lean,):
            b.pair(post([(at, 2 * deep, place), (at, h - 2 * deep, place)], section).mesh, "leg", SIDE)
        glides(b, at, z - 0.03, t)
        ties = [(h * b.real(0.3, 0.8), -twin or -lean)]
    else:
        upper = -z + deep * 1.5 if style == "cross" else z * b.real(0.15, 0.6)
        one = post([(at, 0, z - deep), (at, h - 2 * deep, upper)], bar * (1, 1.3))
        b.pair(one.mesh, "leg", SIDE)
        b.pair(mirrored(one.mesh, Z), "leg", SIDE)
        ties = [(h / 2 - deep if style == "cross" else h * b.real(0.25, 0.5), 0.0)]
        if style == "a":
            b.pair(rail(one, one.flipped(Z), ties[0][0], bar), "rail", SIDE)
    if style in ("t", "cross", "a"):
        b.pair(head, "rail", f"deck {SIDE}")
    _ties(b, at - t, z, h, ties[0], style in ("panel", "block"), deep)


def _ties(b: Build, x: float, z: float, h: float, tie: tuple[float, float], panels: bool, deep: float) -> None:
    x += min(b.tenon, 0.007)
    if b.chance(0.4):
        place = z * b.real(0.4, 0.9)
        b.ends(
            box(-x, x, h - (b.size(0.04, 0.12) if panels else 2 * deep), h, place - 0.018, place),
            "rail",
            f"deck {UNDER}",
        )
    if not panels:
        if b.chance(0.75):
            b.add(box(-x, x, tie[0] - deep, tie[0] + deep, tie[1] - 0.012, tie[1] + 0.012), "rail", UNDER)
        return
    if b.chance(0.65):
        place, high = -z * b.choose({0.0: 1, b.real(0.5, 0.9): 2}), h * b.choose({1.0: 2, b.real(0.55, 0.9): 1})
        b.add(box(-x, x, high - h * b.real(0.12, 0.5), high, place, place + 0.016), "rail", UNDER)
    if b.chance(0.35):
        b.add(shifted(shelf(b, x, z * b.real(0.6, 0.85), 0.018, 0), y=h * b.real(0.27, 0.75)), "shelf", UNDER)


def feet(b: Build, x: float, z: float, h: float) -> None:
    """What a sofa or a cabinet stands on: four short legs, castors, two runners or a plinth."""
    style = b.pick(legs=6, castors=0.6 * (0.04 < h < 0.1), runners=0.8, plinth=1.5 * (h < 0.13), frame=1.5 * (h > 0.12))
    half, inset = min(b.size(0.012, 0.035), x / 4, z / 4), b.maybe(0.75, 0.05, 0.2) * min(x, z)
    x, z = x - inset, z - inset
    if style == "legs":
        splay = b.maybe(0.25, 0.1, 0.3) * h
        foot = (x - half + splay, 0, z - half + splay)
        b.corners(leg(b, foot, (x - half, h, z - half), stock(b, half, 0.5, 0.1)).mesh, "leg", "feet")
    elif style == "castors":
        wheel = castor(b, h)
        b.add([shifted(wheel, i * (x - half), 0, k * (z - half)) for i in (1, -1) for k in (1, -1)], "hardware")
    elif style == "runners":
        b.pair(box(x - 2 * half, x, 0, h, -z, z), "base", "feet")
    elif style == "plinth":
        solid = box(-x, x, 0, h, -z, z)
        b.add(solid if b.chance(0.5) else pierced(rectangle(x, z), rectangle(x - 0.016, z - 0.016), Y, 0, h), "base")
    else:
        four_legs(b, x, z, h, half)
        b.join({"under": 2, "side": 2, "ring": 1}, loose=0.4)


def rockers(b: Build, x: float, z: float, half: float) -> None:
    """Curved runners under legs that stand at (x, 0, z) and its mirror images."""
    zs = np.linspace(-z - b.real(0.15, 0.3), z + b.real(0.05, 0.15), 9)
    ys = (zs**2 - z**2) * b.real(0.35, 0.6) - 0.012
    b.pair(sweep(np.c_[zs * 0 + x, ys, zs], rectangle(half, 0.017)), "base", "side")
