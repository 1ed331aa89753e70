"""Tables and desks."""

import numpy as np

from imagine_training.data.furniture import bases
from imagine_training.data.furniture.build import FLIP, Build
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
)  # fmt: skip
from imagine_training.data.furniture.storage import carcass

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
    if b.chance(0.75):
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


def corner_desk(b: Build) -> None:
    """An L-shaped or wave-fronted top on separate legs."""
    x, z, h, t = b.real(0.6, 0.95), b.real(0.42, 0.75), b.real(0.68, 0.74), b.real(0.018, 0.035)
    arm, wing = min(b.real(0.55, 0.8), 2 * z - 0.15), b.real(0.45, 0.8)
    inner = fillet(
        [(x - wing, z), (x - wing - b.maybe(0.5, 0.1, 0.3), arm - z), (-x, arm - z)], b.maybe(0.85, 0.1, 0.4)
    )
    r, inset = b.size(0.016, 0.03), b.real(0.05, 0.1)
    one = leg(b, (0, 0, 0), (0, h, 0), stock(b, r, 0.7, 0)).mesh
    spots = [(inset - x, inset - z), (x - inset, inset - z), (x - inset, z - inset), (inset - x, arm - z - inset)]
    spots += [(x - wing + inset, z - inset)] * b.chance(0.7)
    foot = b.maybe(0.6 * b.loose, 0.01, 0.03)
    with b.placed(FLIP if b.chance(0.5) else np.eye(4)):
        b.add(extrude([(-x, -z), (x, -z), (x, z), *inner], Y, h, h + t), "top")
        b.add([shifted(one, u, 0, v) for u, v in spots], "leg")
        if foot:
            b.add([shifted(lathe((r, r), (-foot, 0)), u, 0, v) for u, v in spots], "hardware")
