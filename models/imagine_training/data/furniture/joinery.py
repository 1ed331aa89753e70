"""The pieces that most kinds of seat share: profiles, cross bars, seat pans, shells, back rests and cushions."""

import numpy as np
from numpy.typing import ArrayLike

from imagine_models.geometry.mesh import Array, Mesh
from imagine_training.data.furniture.bases import UPRIGHT
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import leaning, seat_outline, slab, slatted
from imagine_training.data.furniture.posts import UP, Post
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    extrude,
    fillet,
    lathe,
    padded,
    pierced,
    pose,
    rectangle,
    sheet,
    shifted,
    stack,
    sweep,
)


def seat_height(b: Build) -> float:
    return b.choose({b.real(0.39, 0.47): 8, b.real(0.58, 0.78): 1.3, b.real(0.26, 0.38): 1})


def profile(x: float, points: ArrayLike, bend: float = 0.0) -> Array:
    """A line (n, 3) through (z, y) points at one `x`, its corners rounded over `bend`."""
    return fillet([(x, y, z) for z, y in np.asarray(points).tolist()], bend)


def point_on(line: Array, fraction: float) -> tuple[Array, Array]:
    """The point at a fraction of a line's length, and the line's direction there."""
    steps = line[1:] - line[:-1]
    lengths = np.sqrt((steps * steps).sum(1))
    ends = lengths.cumsum()
    i = min(int(ends.searchsorted(fraction * ends[-1])), len(steps) - 1)
    return line[i + 1] - steps[i] * (ends[i] - fraction * ends[-1]) / lengths[i], steps[i]


def across(x: float, y: float, z: float, section: Array, bow: float = 0.0) -> Mesh:
    """A bar from -x to x whose section is given as (height, depth). Its middle lies `bow` further back."""
    us = (-1, -0.7, -0.35, 0, 0.35, 0.7, 1) if bow else (-1, 1)
    return sweep([(x * u, y, z - bow * (1 - u * u)) for u in us], section, UPRIGHT)


def rungs(line: Array, fractions: ArrayLike, x: float, section: Array) -> list[Mesh]:
    """Bars from -x to x at fractions of a profile's length, each lying along it."""
    places = [point_on(line, fraction) for fraction in np.asarray(fractions).tolist()]
    return [sweep([(-x, p[1], p[2]), (x, p[1], p[2])], section, way * (0, 1, 1)) for p, way in places]


def webbing(line: Array, x: float, thickness: float, lift: float = 0.0) -> Mesh:
    """Cloth or a long cushion of half width `x` that follows a profile, which runs from the knees to the head."""
    section = rectangle(x, thickness / 2, thickness * 0.45 * (thickness > 0.02), 2) + np.array([0, -lift])
    return sweep(line * (0, 1, 1), section)


def curved_face(b: Build, x: float, low: float, high: float, bow: float, soft: bool) -> Array:
    """An upright surface (n, m, 3), bent so that its edges lie on z = 0 and its middle `bow` behind."""
    corner, u = b.maybe(0.6, 0.04, 0.28), np.array([-1, -0.8, -0.45, 0, 0.45, 0.8, 1])
    v = np.array([0, 0.06, 0.25, 0.75, 0.94, 1] if corner or soft else [0.0, 1])[:, None]
    widths = (1 - corner * (2 * v - 1) ** 6) * (1 + b.maybe(0.5, -0.15, 0.15) * (v - 0.5))
    grid = np.empty((len(v), len(u), 3))
    grid[..., 0] = x * widths * u
    grid[..., 1] = low + (high - low) * v - b.maybe(0.5, 0.03, 0.25) * min(high - low, 0.25) * v * u**2
    grid[..., 2] = bow * ((widths * u) ** 2 - 1)
    return grid


def curved_board(b: Build, x: float, low: float, high: float, t: float, bow: float) -> Mesh:
    """A board or pad whose rear is a curved face."""
    return sheet(curved_face(b, x, low, high, bow, t > 0.025), -t)


def lined_board(b: Build, x: float, low: float, high: float, pad: float, bow: float) -> list[Mesh]:
    """A thin curved board, and the pad that lies in it."""
    face, t, middle = curved_face(b, x, low, high, bow, True), b.real(0.006, 0.016), UP * (low + high) / 2
    scale = b.real(0.88, 1.02)
    return [
        sheet(face, -t),
        shifted(sheet(middle + (face - middle) * (scale, scale, scale**2), -pad), z=t * 0.7 - bow * (1 - scale**2)),
    ]


def back_rest(b: Build, x: float, low: float, high: float, joins: str, slats: float = 1.0) -> None:
    """What is leant on, reaching z = 0 at -x and x: a bent board, a pad, both, or slats."""
    style, bow = b.pick(board=3, pad=2, lined=1.5, planks=slats, slatted=slats), b.maybe(0.75, 0.01, 0.05)
    if style == "slatted" and high - low > 0.15:
        b.slats(slatted(b, Z, -x, x, low, high, -0.008, b.real(0.008, 0.02)), "back", joins)
    elif style == "planks":
        count = min(max(round((high - low) / b.real(0.04, 0.12)), 2), 7)
        step = (high - low) / count
        plank = across(x, high - step / 2, 0, rectangle(step * b.real(0.25, 0.46), b.real(0.004, 0.009)), bow)
        b.add([shifted(plank, y=-i * step) for i in range(count)], "back", f"{joins} infill")
    elif style == "lined":
        b.add(lined_board(b, x, low, high, b.real(0.015, 0.05), bow), "back", joins)
    else:
        t = b.real(0.02, 0.06) if style == "pad" else b.real(0.005, 0.018)
        b.add(curved_board(b, x, low, high, t, bow), "back", joins)


def seat_pan(b: Build, x: float, z: float, y: float, narrowing: float = 0.0, slats: float = 0.5) -> float:
    """A seat whose rim rests at `y`: flat, padded, moulded, framed or slatted. Returns the height of its face."""
    style = b.pick(board=2.5, pad=2.5, moulded=3, lined=1.2, framed=0.8, slatted=slats)
    t = b.real(0.025, 0.08) if style == "pad" else b.size(0.008, 0.03)
    if style == "slatted":
        t += 0.014
        b.slats(slatted(b, Y, -x, x, -z, z, y, y + t), "seat", "deck")
    elif style == "moulded":
        u, v = np.array([-1, -0.75, -0.4, 0, 0.4, 0.75, 1]), np.array([-1, -0.9, -0.55, 0.1, 0.65, 0.9, 1])[:, None]
        grid = np.empty((len(v), len(u), 3))
        grid[..., 0] = x * u * (1 - b.maybe(0.8, 0.05, 0.3) * v**8) * (1 - narrowing * (1 - v) / 2)
        grid[..., 1] = y + b.real(0, 0.018) * (u**2 - 0.9) - b.maybe(0.7, 0.005, 0.03) * np.maximum(v, 0) ** 5
        grid[..., 2] = z * v
        b.add(sheet(grid, t), "seat", "deck")
    else:
        outline = seat_outline(b, x, z, narrowing)
        if style == "framed":
            t, inner = t + 0.012, outline * b.real(0.7, 0.88)
            b.add(pierced(outline, inner, Y, y, y + t), "frame", "deck ring")
            b.add(padded(inner * 1.02, Y, y + t / 2, y + t + b.maybe(0.6, 0.005, 0.03), 0.004), "seat", "deck")
        elif style == "pad":
            b.add(padded(outline, Y, y, y + t, t * b.real(0.2, 0.48), t * b.maybe(0.6, 0.05, 0.3)), "seat", "deck")
        else:
            b.add(slab(b, outline, y, y + t), "seat", "deck")
        if style == "lined":
            pad = b.real(0.015, 0.05)
            b.add(padded(outline * b.real(0.88, 1), Y, y + t, y + t + pad, pad * 0.45, pad * 0.2), "seat", "deck")
    return y + t


def shell(b: Build, x: float, z: float, rise: float, cup: float, t: float, power: float) -> None:
    """A moulded seat and back in one, the middle of its underside on y = 0.

    Its edges rise by `cup`, as this `power` of the distance from the middle.
    """
    rake, bend, lip = b.real(0.08, 0.35) * rise, b.real(0.06, 0.14), b.maybe(0.7, 0.01, 0.035)
    s, wrap = np.linspace(0, 1, 5), b.maybe(0.85, 0.015, 0.06) + cup * 0.8
    bend, back = min(bend, rise * 0.6), np.linspace(0, 1, 6)[1:]
    zs = np.r_[z, z * 0.88, z * 0.65, z * 0.1, -z + bend * (1 - s) ** 2 - rake * bend / rise * s**2]
    ys = np.r_[-lip, -lip * 0.3, 0, 0, bend * s**2]
    up = bend + (rise - bend) * np.sin(back * np.pi / 2) ** 1.3
    zs, ys = np.r_[zs, -z - rake * up / rise + b.maybe(0.5, 0.005, 0.025) * np.sin(back * np.pi)], np.r_[ys, up]
    waist, shoulder, corner = 1 - b.maybe(0.5 * (cup < 0.05), 0.05, 0.45), b.real(0.7, 1.05), b.real(0.55, 1)
    rows = np.arange(len(zs))
    seat, crest = corner ** np.array([0.5, 0.15, 0, 0]), shoulder * corner ** np.array([0, 0, 0.3, 1])
    widths = x * np.interp(rows, (0, 1, 2, 3, 7, 10, 11, 12, 13), np.r_[seat, waist, crest])
    u = np.sin(np.linspace(-1, 1, 9) * 1.3) / np.sin(1.3)
    edge = np.abs(u) ** power
    lift = cup * np.interp(rows, (0, 2, 4, 8, 13), (0.3, 0.9, 1, 0.9 if cup < (rise - bend) * 0.6 else 0.5, 0))
    ahead = wrap * np.interp(rows, (2, 8, 13), (0, 1, 0.5))
    grid = np.stack([np.outer(widths, u), ys[:, None] + np.outer(lift, edge), zs[:, None] + np.outer(ahead, edge)], 2)
    b.add(sheet(grid, -t), "seat", "deck")
    if b.chance(0.45 if b.loose else 0.08):  # a lining nested in the shell, whole or as a seat and a back
        lining, pad = grid * (b.real(0.8, 0.98), 1, 1), -t - b.size(0.004, 0.05)
        lining += (0, t * 0.3, t * 0.3)
        b.add([sheet(part, pad) for part in ([lining] if b.chance(0.6) else [lining[:6], lining[7:]])], "seat")


def pillow(b: Build, x: float, y: float, t: float) -> Mesh:
    """A loose cushion that stands on y = 0: thin at its seam and `t` thick each way at its middle."""
    outline = rectangle(x, y, min(x, y) * b.real(0.08, 0.4), 2) + np.array([0, y])
    insets = np.array([0.65, 0.22, 0, 0.22, 0.65]) * min(x, y)
    return stack(outline, Z, np.array([-1, -0.65, 0, 0.65, 1]) * t, insets)


def pillows(b: Build, x: float, y: float, z: float) -> None:
    """Cushions or a bolster dropped on a seat at `y`, against a back at `z`."""
    if b.chance(0.2):
        r, half = b.real(0.05, 0.09), min(x, 0.3) * b.real(0.6, 0.95)
        b.add(
            shifted(
                lathe((r * 0.6, r, r, r * 0.6), (-half, 0.02 - half, half - 0.02, half), X), 0, y + r - 0.01, z + r
            ),
            "other",
        )
        return
    for i in range(b.count(1, 2 + (x > 0.5))):
        half, t = min(b.real(0.13, 0.24), x * 0.9), b.real(0.04, 0.08)
        place = pose(b.real(-1, 1) * (x - half), y - 0.012, z + t + half * 0.4 + 0.07 * i, Y, b.real(-0.3, 0.3))
        b.add(pillow(b, half, half * b.real(0.65, 1), t).moved(place @ leaning(0, 0, b.real(0.15, 0.5))), "other")


def studs(b: Build, places: ArrayLike, axis: int, share: float) -> None:
    """In a `share` of loose builds, rivets, bolts or buttons at some places and their mirror images."""
    if b.chance(share if b.loose else share / 10):
        r, half = b.real(0.004, 0.012), b.size(0.003, 0.02)
        one = lathe((r, r), (-half, half), axis, 8)
        for place in np.asarray(places).tolist():
            b.pair(shifted(one, *place), "hardware")


def corner_blocks(b: Build, front: Post, rear: Post, h: float) -> None:
    """Sometimes, the blocks that stiffen a seat frame across the inside of each corner."""
    if b.chance(0.22):
        reach, t, y = b.real(0.04, 0.08), b.real(0.015, 0.03), h - b.maybe(0.4, 0.002, 0.01)
        joins = b.choose({"deck ring under body": 1, "side ring under body": 1})
        for upright, way in ((front, -1), (rear, 1)):
            x, _, z = upright.at(h - t)
            outline = [(x, z + way * reach * 0.45), (x, z + way * reach), (x - reach, z), (x - reach * 0.45, z)]
            b.pair(extrude(outline, Y, y - t, y), "hardware", joins)
