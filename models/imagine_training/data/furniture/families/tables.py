"""Tables and desks."""

import numpy as np

from imagine_models.geometry.mesh import Mesh, joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.build import FLIP, Build
from imagine_training.data.furniture.carcasses import carcass
from imagine_training.data.furniture.ends import underframe
from imagine_training.data.furniture.fronts import Fronts
from imagine_training.data.furniture.panels import crested, rounded_polygon, slab, top
from imagine_training.data.furniture.posts import leg, rail, stock
from imagine_training.data.furniture.shapes import (
    Y,
    Z,
    box,
    extrude,
    fillet,
    lathe,
    oval,
    pose,
    rectangle,
    shifted,
    tray,
)

KITS = {
    "deck": 4,
    "side": 3,
    "side deck": 1.5,
    "deck side": 1,
    "ring": 1.5,
    "under": 1.2,
    "front rear": 1.2,
    "deck brace": 1,
    "": 2,
}


def _proportions(b: Build) -> tuple[float, float, float]:
    """Half width, half depth and height of a dining, coffee, side, console or bar table."""
    x, z, h = b.choose({
        (b.real(0.4, 1.1), b.real(0.33, 0.5), b.real(0.68, 0.76)): 4,
        (b.real(0.3, 0.65), b.real(0.22, 0.4), b.real(0.28, 0.52)): 3,
        (b.real(0.16, 0.32), b.real(0.15, 0.28), b.real(0.4, 0.8)): 2.5,
        (b.real(0.4, 0.8), b.real(0.14, 0.25), b.real(0.68, 0.9)): 1,
        (b.real(0.3, 0.7), b.real(0.28, 0.42), b.real(0.85, 1.08)): 0.7,
    })  # fmt: skip
    return (z if b.chance(0.12) else x), z, h


def table(b: Build) -> None:
    x, z, h = _proportions(b)
    t = b.size(0.012, 0.055)
    top(b, x, z, h, h + t, "top")
    if b.chance(0.05):  # leaves, raised or hanging
        leaf = b.real(0.15, 0.4)
        b.pair(
            box(x, x + leaf, h, h + t, -z, z) if b.chance(0.6) else box(x, x + t, h - min(leaf, h * 0.8), h + t, -z, z),
            "top",
        )
    inset = b.maybe(0.7, 0.03, 0.22) * min(x, z)
    x, z = x - inset - b.maybe(0.2, 0.05, 0.25) * x, z - inset
    style = b.pick(legs=7, ends=3, tubes=0.9, pedestal=0.5 * (x < 1.5 * z))
    if style == "legs":
        bases.four_legs(b, x, z, h, b.size(0.011, 0.042), shelves=9)
    elif style == "ends":
        bases.two_ends(b, x, z, h, b.size(0.012, 0.035))
    elif style == "tubes":
        bases.tubes(b, x * 0.92, z * 0.9, h, b.size(0.008, 0.018))
    else:
        bases.pedestal(b, z * 0.75, h, swivel=False)
    b.join(KITS)


def trestle_table(b: Build) -> None:
    """A top, or two halves of one, or glass on pads, over end frames of wood or steel."""
    x, z, h = _proportions(b)
    t, half, style = b.size(0.01, 0.05), b.size(0.009, 0.032), b.pick(top=8, glass=1, case=1.2 * (h > 0.5))
    inset = b.maybe(0.55, 0.02, 0.2) * min(x, z)
    u, v = x - inset - b.maybe(0.25, 0.05, 0.25) * x, z - inset
    if style == "case":
        deep = b.real(0.08, 0.16)
        h -= deep
        carcass(b, x, z, h, h + deep, open=2, drawers=4, empty=1)
    elif style == "glass":
        b.add(slab(b, rectangle(x, z, b.maybe(0.5, 0.01, 0.1)), h, h + b.real(0.005, 0.012)), "top")
    else:
        top(b, x, z, h, h + t, "top", 0.25)
    underframe(b, u, v, h, min(half, v / 5))
    b.join({"side": 6, "side deck": 4, "deck": 1, "deck side": 1, "under": 1, "side ring": 1, "": 1}, loose=0.55)


def slab_table(b: Build) -> None:
    """Nothing but boards: a top on or between panels, with shelves, a spine or wings. Also a low television bench."""
    x, z, h = _proportions(b)
    t, wall, between = b.size(0.015, 0.055), b.size(0.015, 0.05), b.chance(0.3)
    u = x - b.maybe(0.45 * (not between), 0.02, 0.3) * x
    v, low = z - b.maybe(0.4, 0.003, 0.06), b.maybe(0.15 * (h < 0.6), 0.03, 0.08)
    wide, inner = x - wall * between, u - wall
    b.add(box(-wide, wide, h - t, h, -z, z), "top", "body")
    floor, style = b.chance(0.45 * (h < 0.65)) or bool(low), b.pick(plain=6, wings=1.5, cross=0.7, offset=1)
    under = floor and b.chance(0.5)
    y0, y1 = low + t * under, h + b.maybe(0.3, 0.005, 0.06) if between else h - t
    if style == "cross" and not between:
        b.add([box(-u, u, y0, y1, -wall / 2, wall / 2), box(-wall / 2, wall / 2, y0, y1, -v, v)], "side", "body")
    elif style == "offset" and not between:
        b.add([box(s, s + wall, y0, y1, -v, v) for s in (inner, -u * b.real(0.3, 0.9))], "side", "body")
    else:
        b.pair(box(inner, u, y0, y1, -v, v), "side", "side body")
    if style == "wings":
        wing = box(inner - min(b.real(0.04, 0.2), inner / 2), inner, y0, h - t, v - wall, v)
        (b.corners if b.chance(0.6) else b.pair)(wing, "side", "side body")
    if floor:
        reach = (u if b.chance(0.6) else x) if under else inner
        b.add(box(-reach, reach, low, low + t, -v, v), "base", "body")
    if low:
        bases.feet(b, inner, v, low)
    y = h - t - min(b.size(0.09, 0.35), h * 0.55)
    if b.chance(0.6 if h < 0.65 else 0.25):
        near = v * b.choose({1.0: 2, b.real(-0.2, 0.97): 2})
        b.add(box(-inner, inner, y - min(t, 0.025), y, -v, near), "shelf", "body")
        if b.chance(0.35):
            places = b.choose({(0.0,): 3, (-1 / 3, 1 / 3): 2, (b.real(0.1, 0.6),): 1})
            b.add([box(s * u - 0.009, s * u + 0.009, y, h - t, -v, near) for s in places], "side", "body")
    if b.chance(0.3 if floor else 0.75):
        at = -v * b.choose({1.0: 2, b.real(0.3, 0.95): 2, 0.0: 1})
        b.add(box(-inner, inner, y if b.chance(0.6) else max(y0, y - 0.25), h - t, at, at + 0.016), "back", "body")
    b.join({"": 8, "side": 1, "body": 0.5})


def leaf_table(b: Build) -> None:
    """A table that grows: drop leaves on gates or brackets, or halves drawn apart for an extra leaf."""
    x, z, h, t = b.size(0.14, 0.5), b.real(0.3, 0.48), b.real(0.68, 0.74), b.real(0.016, 0.03)
    leaf, half, bulge = b.real(0.2, 0.6), b.size(0.016, 0.03), b.maybe(0.35, 0.5, 1)
    b.add(box(-x, x, h, h + t, -z, z), "top", "deck")
    outline = fillet([(0, z), (leaf, z), (leaf, 0), (leaf, -z), (0, -z)], bulge * z)
    panel, drawn = extrude(outline[np.abs(outline[:, 1]) > 1e-9], Y, 0, t), b.chance(0.35)
    u, v = x - 0.02 + drawn * leaf * b.real(0.2, 0.6), z - b.real(0.03, 0.08)
    bases.four_legs(b, u, v, h, half, shelves=2) if b.chance(0.7) else underframe(b, u, v, h, half)
    gate, both = b.chance(0.5), b.chance(0.6)
    for side, raised in ((np.eye(4), drawn or b.chance(0.75)), (FLIP, drawn or b.chance(0.5)))[: 1 + (both or drawn)]:
        with b.placed(side):
            b.add(panel.moved(pose(x, h) if raised else pose(x, h + t / 2, 0, Z, -np.pi / 2)), "top")
            if raised and not drawn:
                b.add(box(x - 0.08, x + leaf * 0.7, h - 0.05, h, -0.011, 0.011), "rail", "gate")
                b.add([box(x + leaf * 0.7, x + leaf * 0.7 + 2 * half, 0, h, -half, half)] * gate, "leg", "gate")
    b.kit += ["gate"] * b.chance(0.7)
    b.join(KITS)


def _support(b: Build, z: float, h: float, width: float) -> float:
    """What holds up the right-hand end of a desk, its outer face on x = 0. Returns the width that it takes."""
    style, half = b.pick(unit=4, panel=3, legs=2.5, loop=1.5, trestle=1), b.size(0.012, 0.028)
    if style == "unit":
        low = b.maybe(0.3, 0.02, 0.2)
        with b.placed(pose(-width)):
            carcass(b, width, z, low, h, b.chance(0.5), drawers=5, doors_drawers=2, doors=1.5, open=3, open_drawers=1)
            if low:
                bases.feet(b, width, z, low)
        return 2 * width
    if style == "panel":
        b.add(box(-half * 1.3, 0, 0, h, -z, z), "side", "frame")
        return half * 1.3
    if style == "trestle":
        with b.placed(pose(-width, angle=np.pi / 2)):
            underframe(b, z, width, h, half * 0.8)
        return width
    front = leg(b, (-half, 0, z - half), (-half, h, z - half), stock(b, half, 0.5 * (style == "legs"), 0))
    b.ends(front.mesh, "leg", "side")
    for y in (h - half, half + b.maybe(0.5, 0.05, 0.3)) * (style == "loop"):
        b.add(rail(front, front.flipped(Z), y, rectangle(half, half)), "rail", "side")
    return half


def workstation(b: Build) -> None:
    """A desk whose two ends stand on different things, perhaps with a second top at a right angle."""
    x, z, h, t = b.real(0.45, 0.95), b.real(0.24, 0.4), b.real(0.66, 0.74), b.size(0.016, 0.045)
    inset, width = b.maybe(0.6, 0.005, 0.05), b.real(0.15, 0.22)
    top(b, x, z, h, h + t, "top", 0)
    taken = []
    for side in (np.eye(4), FLIP):
        with b.placed(side @ pose(x - inset)):
            taken.append(x - inset - _support(b, z - inset - 0.01, h, width))
    if b.chance(0.45):
        at = inset + 0.012 - z + b.maybe(0.5, 0.01, 0.1)
        b.add(box(-taken[1], taken[0], h - b.size(0.05, 0.45), h, at, at + 0.016), "back", "frame")
    if b.chance(0.25):
        reach, w, drop = b.real(0.4, 1.0), b.real(0.18, 0.3), b.choose({0.0: 2, t: 1})
        b.add(box(x - 2 * w, x, h - drop, h + t - drop, z - 0.1 * bool(drop), z + reach), "top")
        with b.placed(pose(x - w, 0, z + reach - inset, Y, -np.pi / 2)):
            _support(b, w - inset * 0.5, h - drop, width)
    b.join({"side": 3, "side body": 2, "side body lid inside": 1, "": 1}, loose=0.3)


def framed_table(b: Build) -> None:
    """Legs and aprons that come up level with the top, which drops in between or lies thin upon them."""
    x, z, h = _proportions(b)
    section = stock(b, b.size(0.009, 0.035), 0.1, 0.1)
    front = leg(b, (x, 0, z), (x, h, z), section)
    b.corners(front.mesh, "leg", bases.SIDE)
    bases.aprons(b, front, front.flipped(Z), h, b.size(0.02, 0.08))
    if b.chance(0.4):
        bases.stretchers(b, front, front.flipped(Z), h, shelves=12)
    (hx, hz), t = front.half, b.size(0.005, 0.02)
    if b.chance(0.5):
        top(b, x + hx, z + hz, h, h + t, "top")
    else:
        top(b, x + hx * 0.3, z + hz * 0.3, h - t, h + 0.001, "top")
    b.join(KITS | {"ring": 4, "front rear": 1.5})


def case_table(b: Build) -> None:
    """A shallow carcass, open or with drawers, on legs: a writing desk, a coffee table, a night stand."""
    x, z, h = _proportions(b)
    low = h - min(b.size(0.08, 0.3), h * 0.6)
    carcass(b, x, z, low, h, open=3, drawers=4, empty=1)
    inset = b.maybe(0.5, 0.01, 0.06)
    if b.chance(0.6):
        bases.four_legs(b, x - inset, z - inset, low, b.size(0.01, 0.028), shelves=4)
    else:
        bases.two_ends(b, x - inset, z - inset, low, b.size(0.01, 0.022))
    b.join({"side": 3, "under": 1, "body": 1.5, "": 1})


def round_table(b: Build) -> None:
    r, h, t = b.size(0.17, 0.62), b.real(0.38, 0.78) if b.chance(0.9) else b.real(0.9, 1.1), b.size(0.012, 0.04)
    stretch = 1 + b.maybe(0.15, 0.2, 0.7)
    outline = (
        oval(r * stretch, r, 32)
        if b.chance(0.9)
        else rounded_polygon(b.choose({3: 1, 6: 1, 8: 1}), r * 1.2, r * b.maybe(0.6, 0.2, 0.6))
    )
    b.add(tray(outline, h, h + 0.04, 0.006) if b.chance(0.1) else slab(b, outline, h, h + t), "top", "deck")
    style = b.pick(pedestal=4, radial=4, legs=2 * stretch**3, tubes=0.7)
    if style == "pedestal":
        bases.pedestal(b, r * b.real(0.5, 0.8), h, swivel=False)
    elif style == "radial":
        bases.radial_legs(b, r * 0.85, h, b.size(0.01, 0.03))
    elif style == "legs":
        bases.four_legs(b, r * 0.66 * stretch, r * 0.66, h, b.size(0.013, 0.035), shelves=3)
    else:
        bases.tubes(b, r * 0.55 * stretch, r * 0.55, h, b.size(0.006, 0.014))
    b.join(KITS)


def drawer_table(b: Build) -> None:
    """Four legs round a deep apron that holds drawers: a bedside, console or writing table."""
    x, z, h = b.size(0.18, 0.7), b.real(0.16, 0.32), b.real(0.48, 0.8)
    section, deep, over = stock(b, b.size(0.014, 0.028), 0.08, 0.1), b.real(0.09, 0.18), b.maybe(0.8, 0.005, 0.04)
    front = leg(b, (x, 0, z), (x, h, z), section, 1 - deep / h - 0.02)
    rear, (hx, hz) = front.flipped(Z), front.half
    b.corners(front.mesh, "leg", "side body")
    wall = rectangle(0.008, deep / 2)
    b.pair(rail(front, rear, h - deep / 2, wall), "rail", "side body deck")
    b.add(rail(rear, rear.flipped(), h - deep / 2, wall), "rail", "rear body deck")
    low = h - deep
    if b.chance(0.6):
        b.add(rail(front.flipped(), front, low + 0.008, rectangle(hz * 0.8, 0.008)), "rail", "front body deck")
        low += 0.016
    fronts, count = Fronts.chosen(b, 0, 0.06), min(max(round(x / b.real(0.2, 0.5)), 1), 3)
    edges = np.linspace(hx - x, x - hx, count + 1).tolist()
    for i in range(count):
        fronts.drawers(edges[i], edges[i + 1], low, h, z + hz * 0.8, 2 * z, 1)
    t = b.real(0.015, 0.03)
    top(b, x + hx + over, z + hz + over, h, h + t, "top", 0)
    if b.chance(0.5):
        bases.stretchers(b, front, rear, h - deep, shelves=15)
    if b.chance(0.15):
        b.add(extrude(crested(b, x * b.real(0.5, 1), h + t, h + b.size(0.08, 0.7)), Z, -z, 0.018 - z), "back")
    b.join({"side": 3, "body": 1.5, "deck": 1.5, "": 1})


def desk(b: Build) -> None:
    """A top on a cupboard or drawer unit at one end or both, perhaps under a hutch."""
    x, z, h, t = b.real(0.48, 0.85), b.real(0.24, 0.38), b.real(0.68, 0.75), b.size(0.016, 0.04)
    over, unit, wall = b.maybe(0.6, 0.005, 0.03), b.real(0.15, 0.23), b.real(0.016, 0.03)
    top(b, x + over, z + over + 0.015, h, h + t, "top", 0)
    both, low = b.chance(0.2), b.choose({0.0: 3, h * b.real(0.45, 0.75): 1})

    with b.placed(FLIP if b.chance(0.5) else np.eye(4)):
        with b.placed(*[pose(x - unit), FLIP @ pose(x - unit)][: 1 + both]):
            carcass(b, unit - wall * bool(low), z, low, h, False, drawers=5, doors_drawers=2, doors=1, open=1.5)
        left = -x + (2 * unit if both else wall)
        if low:
            b.pair(box(x - wall, x, 0, h, -z, z), "side", "frame")
        elif not both and b.chance(0.7):
            b.add(box(-x, wall - x, 0, h, -z, z), "side", "frame")
        elif not both:
            b.ends(leg(b, (0.03 - x, 0, z - 0.03), (0.03 - x, h, z - 0.03), stock(b, 0.022)).mesh, "leg")
        if b.chance(0.35):  # a keyboard shelf on its runners
            right, y, near = x - 2 * unit + wall * bool(low), h - b.real(0.07, 0.13), z * b.real(-0.5, 0.1)
            b.add([box(u, u + 0.015, y, h, near, z) for u in (left, right - 0.015)], "rail", "frame")
            b.add(box(left + 0.015, right - 0.015, y, y + 0.016, near, z + b.maybe(0.4, 0.02, 0.15)), "shelf")
        if b.chance(0.65):
            b.add(
                box(left, x - 2 * unit + wall * bool(low), h * b.real(0.3, 0.8), h, 0.03 - z, 0.046 - z),
                "back",
                "frame",
            )
    if b.chance(0.15):
        rise, deep = b.real(0.2, 0.7), z * b.real(0.5, 0.8) - z
        b.pair(box(x - wall, x, h + t, h + t + rise, -z, deep), "side")
        for y in (rise, rise * 0.55)[: b.count(1, 2)]:
            b.add(box(wall - x, x - wall, h + t + y - wall, h + t + y, -z, deep), "shelf")
    b.join({"body": 1.5, "": 1}, loose=0.3)


def _screw_leg(b: Build, h: float) -> list[Mesh]:
    """A leg that is sold alone: a tube, then perhaps a mounting plate and an adjustable foot."""
    r, foot, plate = b.size(0.014, 0.035), b.maybe(0.6, 0.006, 0.05), b.maybe(0.65, 0.04, 0.075)
    solids = [leg(b, (0, foot, 0), (0, h - 0.004 * bool(plate), 0), stock(b, r, 0.7, 0)).mesh]
    if plate:
        solids.append(extrude(oval(plate) if b.chance(0.5) else rectangle(plate, plate), Y, h - 0.004, h))
    if foot:
        solids.append(lathe(r * np.array([b.real(0.8, 1.4), b.real(0.6, 1)]), (0, foot)))
    whole = b.choose({1: 1, 2: 2, 3: 1}) if b.loose else 3
    return [joined(solids[:whole]), *solids[whole:]]


def corner_desk(b: Build) -> None:
    """A plain, L-shaped or wave-fronted top on separate legs."""
    x, z, h, t = b.real(0.6, 0.95), b.real(0.42, 0.75), b.real(0.68, 0.74), b.real(0.018, 0.035)
    arm, wing = min(b.real(0.55, 0.8), 2 * z - 0.15), b.real(0.45, 0.8)
    inner = fillet(
        [(x - wing, z), (x - wing - b.maybe(0.5, 0.1, 0.3), arm - z), (-x, arm - z)], b.maybe(0.85, 0.1, 0.4)
    )
    inset, (one, *fittings), plain = b.real(0.05, 0.12), _screw_leg(b, h), b.chance(0.45)
    if plain:
        z = arm / 2 + b.maybe(0.5, 0.02, 0.1)
        arm = 2 * z
    spots = [(inset - x, inset - z), (x - inset, inset - z), (x - inset, z - inset), (inset - x, arm - z - inset)]
    spots += [(x - wing + inset, z - inset)] * (not plain and b.chance(0.5))
    outline = rectangle(x, z, b.maybe(0.4, 0.02, 0.2)) if plain else np.array([(-x, -z), (x, -z), (x, z), *inner])
    with b.placed(FLIP if b.chance(0.5) else np.eye(4)):
        b.add(extrude(outline, Y, h, h + t), "top")
        b.add([shifted(one, u, 0, v) for u, v in spots], "leg")
        b.add([shifted(fitting, u, 0, v) for u, v in spots for fitting in fittings], "hardware")
