"""Flat things: seats, tops, shelves, slatted panels, doors and their handles."""

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.shapes import (
    Y,
    Z,
    board,
    box,
    extrude,
    fillet,
    lathe,
    looped,
    middles,
    mirrored,
    narrowed,
    oval,
    padded,
    pierced,
    pose,
    rectangle,
    shifted,
    stack,
    sweep,
    symmetric,
    tray,
)


def slatted(b: Build, axis: int, u0: float, u1: float, v0: float, v1: float, low: float, high: float) -> list[Mesh]:
    """Slats that run either way, in a frame, between two rails or on battens. They show at the `high` face."""
    swap = b.chance(0.35)
    if swap:
        u0, u1, v0, v1 = v0, v1, u0, u1

    def piece(a0: float, a1: float, c0: float, c1: float, w0: float = low, w1: float = high) -> Mesh:
        return board(axis, c0, c1, a0, a1, w0, w1) if swap else board(axis, a0, a1, c0, c1, w0, w1)

    edge, middle = min(b.real(0.02, 0.055), (u1 - u0) / 6, (v1 - v0) / 6), (low + high) / 2
    style = b.pick(framed=3, rails=2, battens=3, grid=0.7)
    if style == "battens":
        inset = b.maybe(0.6, 0.02, 0.15) * (u1 - u0)
        pieces = [piece(u, u + edge, v0, v1, low, middle) for u in (u0 + inset, u1 - inset - edge)]
        under = middle
    else:
        pieces = [piece(u, u + edge, v0, v1) for u in (u0, u1 - edge)]
        u0, u1, under = u0 + edge, u1 - edge, middle if b.chance(0.5) else low
    count = min(max(round((v1 - v0) / b.size(0.04, 0.13)), 3), 16)
    fill = b.real(0.15, 0.4) if style == "grid" else b.real(0.55, 0.95)
    framed = style in ("framed", "grid")
    if framed:
        pieces += [piece(u0, u1, v, v + edge) for v in (v0, v1 - edge)]
        v0, v1 = v0 + edge, v1 - edge
    step = (v1 - v0) / (count + (1 - fill) * (1 if framed else -1))
    starts = v0 + step * (np.arange(count) + (1 - fill) * framed)
    pieces += [piece(u0, u1, v, v + step * fill, under) for v in starts.tolist()]
    if style == "grid":
        ribs = np.linspace(u0, u1, min(round((u1 - u0) / step), 14) + 2)[1:-1].tolist()
        pieces += [piece(u - step * fill / 2, u + step * fill / 2, v0, v1, under) for u in ribs]
    return pieces


def slab(b: Build, outline: Array, low: float, high: float, axis: int = Y) -> Mesh:
    """A convex board with a square, bevelled, undercut or rounded edge."""
    t, middle = abs(high - low), (low + high) / 2
    style = b.pick(square=6, bevel=1, undercut=1, rounded=1.2 * (len(outline) > 4))
    if style == "rounded":
        return padded(outline, axis, low, high, min(t * b.real(0.25, 0.5), 0.02))
    if style == "square":
        return stack(outline, axis, (low, high), (0, 0))
    cut = min(t * b.real(0.2, 0.7), 0.02)
    return stack(outline, axis, (low, middle, high), (0, 0, cut) if style == "bevel" else (cut, 0, 0))


def cushion(b: Build, x: float, z: float, low: float, high: float, axis: int = Y) -> Mesh:
    """A soft block of half sizes `x` and `z` across `axis`."""
    radius = min(b.size(0.012, 0.06), 0.48 * abs(high - low), 0.45 * x, 0.45 * z)
    return padded(rectangle(x, z, radius * b.real(1, 2)), axis, low, high, radius, b.maybe(0.5, 0.2, 0.7) * radius)


def seat_outline(b: Build, x: float, z: float, narrowing: float) -> Array:
    """Square or rounded, and narrower towards the rear by the fraction `narrowing`."""
    return narrowed(rectangle(x, z, b.maybe(0.6, 0.04, 0.5) * min(x, z)), z, narrowing)


def shelf(b: Build, x: float, z: float, thickness: float, trays: float = 0.5) -> Mesh:
    """A board, slatted panel, row of rods or tray whose underside is on y = 0."""
    style = b.pick(board=5, slatted=3, rods=1.2, tray=trays, folded=0.7, wire=0.6)
    if style == "folded":  # sheet metal, its edges turned down
        return mirrored(tray(rectangle(x, z), -max(thickness, 0.015), 0, 0.002), Y)
    if style == "wire":
        wires = [box(u - 0.002, u + 0.002, 0.006, 0.01, -z, z) for u in np.linspace(-x, x, b.count(8, 18))[1:-1]]
        wires += [box(-x, x, 0.003, 0.007, v - 0.002, v + 0.002) for v in np.linspace(-z, z, b.count(3, 8))[1:-1]]
        return joined([pierced(rectangle(x, z), rectangle(x - 0.01, z - 0.01), Y, 0, thickness), *wires])
    if style == "slatted":
        return joined(slatted(b, Y, -x, x, -z, z, 0, max(thickness, 0.018)))
    if style == "tray":
        return tray(rectangle(x, z, b.maybe(0.5, 0.01, 0.04)), 0, b.size(0.025, 0.11), 0.005, b.maybe(0.4, 0.004, 0.02))
    if style == "rods":
        rod = lathe((0.006, 0.006), (0.01 - x, x - 0.01), 0, 10)
        rods = [shifted(rod, 0, 0.01, place) for place in np.linspace(0.02 - z, z - 0.02, b.count(3, 10))]
        return joined([*rods, box(-x, 0.02 - x, 0, 0.02, -z, z), box(x - 0.02, x, 0, 0.02, -z, z)])
    return box(-x, x, 0, thickness, -z, z)


def end_outline(b: Build, foot: float, head: float, height: float) -> Array:
    """A standing board of half widths `foot` and `head`, perhaps waisted, perhaps cut away to leave two feet."""
    half = [(foot, 0.0), (head, height)]
    if b.chance(0.15):
        half[1:1] = map(tuple, fillet([half[0], (head * b.real(0.4, 0.7), height / 2), half[1]], height)[1:-1])
    if b.chance(0.4):
        gap, rise = foot * b.real(0.45, 0.8), min(b.size(0.015, 0.12), height * 0.25)
        half[:0] = map(tuple, fillet([(0, rise), (gap * b.real(0.5, 1), rise), (gap, 0)], b.maybe(0.6, 0.03, 0.1)))
    return symmetric(half)


def crested(b: Build, x: float, low: float, high: float) -> Array:
    """The outline of a board whose upper edge is straight, round-cornered, arched or scalloped."""
    style, rise = b.pick(straight=3, corners=2, arch=2, scallop=1), min(b.size(0.03, 0.25), (high - low) * 0.5)
    if style in ("straight", "corners"):
        return symmetric(fillet([(x, low), (x, high), (0, high)], rise * (style == "corners"))[:-1])
    t = np.linspace(1, 0, 8)
    drop = t**2 if style == "arch" else 0.7 * t + 0.3 * np.sin(t * np.pi * b.count(1, 3) / 2) ** 2
    return symmetric([(x, low), *zip(x * t, high - rise * drop, strict=True)])


def front_panel(style: str, x: float, y: float, thickness: float, border: float) -> Mesh:
    """A door or drawer front of half sizes `x` and `y`, its back on z = 0."""
    outline, border, t = rectangle(x, y), min(border, 0.4 * x, 0.4 * y), thickness
    if style == "framed":
        return stack(outline, Z, (0, t, t, t / 2), (0, 0, border, border + 0.003))
    if style == "raised":
        return stack(outline, Z, (0, t, t, t / 2, t), (0, 0, border, border + 0.003, border * 1.5))
    if style == "glazed":
        return pierced(outline, rectangle(x - border, y - border), Z, 0, t)
    if style == "gripped":
        grip = [(x, -y), (x, y), (border * 1.5, y), (border * 1.1, y - border * 0.5)]
        return extrude(symmetric(grip), Z, 0, t)
    if style == "bevelled":
        return stack(outline, Z, (0, t * 0.6, t), (0, 0, 0.008))
    return box(-x, x, -y, y, 0, t)


def handle(b: Build, room: float) -> Mesh:
    """A knob or pull on z = 0, lying along x and at most `room` long each way."""
    reach, r, half = b.real(0.018, 0.038), b.real(0.0035, 0.007), min(b.size(0.035, 0.16), room)
    style = b.pick(knob=3.5, bow=3, bar=2, block=1.5)
    if style == "knob":
        head = b.real(0.009, 0.022)
        return lathe(head * np.array([0.5, 0.4, 0.95, 1, 0.55]), reach * np.array([0, 0.4, 0.6, 0.8, 1]), Z, 10)
    if style == "block":
        return box(-half, half, -r * 1.5, r * 1.5, 0, reach * 0.7)
    section = oval(r, sides=10) if b.chance(0.6) else rectangle(r * 1.3, r * 0.7)
    if style == "bow":
        return sweep(fillet(symmetric([(half, 0, 0), (half, 0, reach)]), b.maybe(0.7, 0.01, 0.03)), section, (0, 1, 0))
    stems = [sweep([(s * half * 0.7, 0, 0), (s * half * 0.7, 0, reach)], section, (0, 1, 0)) for s in (1, -1)]
    return joined([sweep([(-half, 0, reach), (half, 0, reach)], section, (0, 1, 0)), *stems])


def castor(b: Build, height: float) -> Mesh:
    """A wheel on y = 0 under a stem that reaches `height`."""
    r, half = height * 0.4, height * b.real(0.12, 0.35)
    wheel = shifted(lathe((r, r), (-half, half), 0), 0, r, b.maybe(0.5, 0.2, 0.5) * r)
    return joined([wheel, lathe((r * 0.3, r * 0.3), (r, height), sides=8)])


def top(b: Build, x: float, z: float, low: float, high: float, label: str, slats: float = 0.15) -> None:
    """A rectangular top or seat: one board, several planks, slats, or a panel in a frame."""
    style = b.pick(board=1, slatted=slats, planks=0.07, framed=0.05, tray=0.03 * (label == "top"))
    if style == "slatted":
        b.slats(slatted(b, Y, -x, x, -z, z, low, max(high, low + 0.02)), label, "deck")
    elif style == "planks":
        count, gap = b.count(2, 4), b.maybe(0.5, 0.001, 0.006)
        plank = box(-x, x, low, high, gap - z / count, z / count - gap)
        b.add([shifted(plank, z=place) for place in z * middles(count)], label, "deck")
    elif style == "framed":
        inner = rectangle(x - 0.05, z - 0.05)
        b.add([pierced(rectangle(x, z), inner, Y, low, high), extrude(inner, Y, (low + high) / 2, high)], label, "deck")
    elif style == "tray":
        b.add(tray(rectangle(x, z, b.maybe(0.5, 0.02, 0.06)), low, high + b.real(0.015, 0.06), 0.01), label, "deck")
    else:
        b.add(slab(b, rectangle(x, z, b.maybe(0.25, 0.03, 0.3) * min(x, z)), low, high), label, "deck")


def rounded_polygon(corners: int, radius: float, rounding: float) -> Array:
    """A regular outline with a corner towards +z."""
    angles = np.arange(corners) * 2 * np.pi / corners
    points = radius * np.stack([np.sin(angles), np.cos(angles)], 1)
    return fillet(looped(points), rounding)[1:-1]


def leaning(y: float, z: float, rake: float) -> Array:
    """The transform that stands an upright thing at (0, y, z), tipped backwards by `rake`."""
    return pose(0, y, z, 0, -rake)
