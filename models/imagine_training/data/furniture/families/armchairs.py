"""Seats slung between two side frames: garden chairs, park benches, bentwood and panel-sided chairs."""

import numpy as np

from imagine_models.geometry.mesh import Mesh, joined
from imagine_training.data.furniture.bases import UPRIGHT, rockers, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import cushion, leaning, shelf, slatted, top
from imagine_training.data.furniture.posts import infill, post, rail, stock
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    looped,
    mirrored,
    oval,
    pose,
    rectangle,
    sheet,
    shifted,
    sweep,
    symmetric,
)


def _side_frames(b: Build, x: float, z: float, h: float, elbow: float) -> float:
    """Legs and an arm in one plane on each side, their inner faces at `x`. Returns the frame's half thickness."""
    style = b.pick(posts=5, bent=3.5, panel=1.2)
    if style == "panel":
        t, dip = b.size(0.008, 0.04), b.maybe(0.5, 0.03, 0.2)
        outline = [(-z - 0.06, 0), (z, 0), (z - b.maybe(0.4, 0.02, 0.1), elbow - dip / 2), (-z - 0.06, elbow + dip)]
        b.pair(extrude(fillet(looped(outline), b.maybe(0.5, 0.02, 0.06))[1:-1], X, x, x + 2 * t), "side")
        return t
    if style == "bent":
        section = (
            tube(b, b.real(0.009, 0.016)) if b.chance(0.5) else rectangle(b.real(0.018, 0.032), b.real(0.006, 0.012))
        )
        t = section[:, 0].max()
        hand, heel, toe = z - b.maybe(0.5, 0.02, 0.08), -z - b.real(0.03, 0.18), z + b.maybe(0.5, 0.01, 0.06)
        shoulder, wrist = (x + t, elbow - b.maybe(0.5, 0.01, 0.07), -z - b.real(0, 0.1)), (x + t, elbow, hand)
        corners = [(x + t, 0, heel), shoulder, wrist, (x + t, 0, toe)]
        path = b.choose({0: 3, 1: 2, 2: 2})
        line = (corners, [*corners[1:], corners[0]], looped(corners))[path]
        b.pair(sweep(fillet(line, b.size(0.03, 0.14)), section), "side", "side")
        if path:
            b.add(sweep(symmetric([(x, 0, heel * b.real(0.3, 0.7))]), tube(b, 0.01), UPRIGHT), "rail")
        return t
    section = stock(b, b.size(0.014, 0.028), 0.15, 0.7)
    (t, hz), lean = section.max(0), b.choose({0.0: 3, b.real(0.05, 0.3): 2, b.real(0.4, 0.8): 1}) * z
    front = post([(x + t, 0, z - hz + lean * 0.3), (x + t, elbow, z - hz - lean * 0.5)], section)
    rear = post([(x + t, 0, -z - b.maybe(0.6, 0.03, 0.15)), (x + t, elbow, lean * 1.3 - z)], section)
    wide, thick = t * b.choose({1.0: 1, b.real(1.1, 2.2): 2}), b.real(0.016, 0.04)
    ahead = front.path[1, 2] + hz + b.maybe(0.5, 0.01, 0.08)
    b.pair(front.mesh, "leg", "side")
    b.pair(rear.mesh, "leg", "side")
    b.pair(box(x, x + 2 * wide, elbow, elbow + thick, -z - hz - b.maybe(0.5, 0.02, 0.1), ahead), "arm", "side")
    for y in (h - 0.03, h * b.real(0.2, 0.5)):
        if b.chance(0.55):
            b.pair(rail(front, rear, y, rectangle(min(t, 0.011), b.real(0.014, 0.03))), "rail", "side")
    if b.chance(0.15):
        with b.both_sides():
            infill(b, front, rear, h - 0.05, elbow, "arm", "side", curved=False)
    if b.chance(0.4):
        for end in (front, rear)[b.count(0, 1) :]:
            b.add(rail(end.flipped(), end, h * 0.6, rectangle(0.01, 0.022)), "rail")
    if not lean and b.chance(0.1):
        rockers(b, x + t, z, t)
    return t


def _surface(b: Build, style: str, x: float, length: float, bow: float) -> list[Mesh]:
    """A seat or back that lies over y = 0 and runs from z = 0 to `length`, sagging by `bow`."""
    if style == "slatted":
        return [joined(slatted(b, Y, -x, x, 0, length, 0, b.real(0.02, 0.045)))]
    t = np.linspace(0, 1, 6)
    line = np.c_[t * 0, -bow * np.sin(t * np.pi), t * length]
    if style == "sheet":
        return [sheet(np.stack([line + np.array([s * x, 0, 0]) for s in (-1, 1)], 1), b.size(0.004, 0.03))]
    if style == "soft":
        return [shifted(cushion(b, x + 0.003, length / 2, 0, b.size(0.04, 0.14)), z=length / 2)]
    stile = sweep(line + np.array([x - 0.015, 0, 0]), rectangle(0.015, 0.016))
    count = min(max(round(length / b.size(0.05, 0.2)), 2), 9)
    half, proud = length / count * b.real(0.2, 0.45), b.chance(0.5)
    wide = x if proud else x - 0.028
    slat = box(-wide, wide, -0.008, 0.008, -half, half)
    places = np.linspace(half, length - half, count)
    heights = 0.022 * proud + np.interp(places, line[:, 2], line[:, 1])
    pieces = [stile, mirrored(stile), *(shifted(slat, 0, y, z) for y, z in zip(heights, places, strict=True))]
    return pieces if b.chance(0.7 if b.loose else 0.1) else [joined(pieces)]


def armchair(b: Build) -> None:
    """A seat panel and a back panel, each at its own slope, between two side frames."""
    x = b.real(0.21, 0.33) if b.chance(0.75) else b.real(0.45, 0.85)
    z, h, rise = b.real(0.21, 0.35), b.real(0.25, 0.43), b.real(0.35, 0.75)
    _side_frames(b, x, z, h, h + b.real(0.16, 0.28))
    style = b.pick(slatted=4, ribbed=4, sheet=1.2, soft=1.5)
    slope, rake, bow = b.maybe(0.55, 0.03, 0.2), b.maybe(0.92, 0.1, 0.45), b.maybe(0.5, 0.01, 0.035)
    pad = b.maybe(0.25 * (style != "soft"), 0.04, 0.12)
    hip = h - 2 * z * np.sin(slope) * 0.7
    # The back is built lying like the seat, then stood up, so that its upper face looks forwards.
    stand = leaning(hip - 0.01, 0.02 - z, rake) @ pose(axis=X, angle=np.pi / 2) @ pose(axis=Y, angle=np.pi)
    for label, matrix, length in (("seat", leaning(hip, -z, slope), 2 * z), ("back", stand, rise)):
        with b.placed(matrix):
            b.add(_surface(b, style, x, length, bow), label, "sling")
            if pad:
                b.add(shifted(cushion(b, x - 0.01, length / 2 - 0.04, 0.012, 0.012 + pad), z=length / 2 + 0.04), label)
    if b.chance(0.4):  # beams that carry the seat
        deep, thick = b.real(0.015, 0.035), b.real(0.008, 0.016)
        for t in (0.92, 0.08)[: b.count(1, 2)]:
            y, at = hip + 2 * z * t * np.sin(slope), -z + 2 * z * t * np.cos(slope)
            b.add(box(-x - b.tenon, x + b.tenon, y - 2 * deep, y, at - thick, at + thick), "rail")
    b.join({"side": 8, "side sling": 1.5}, loose=0.5)


def plank_bench(b: Build) -> None:
    """Long planks screwed to two or three shaped ends."""
    x, z, h, t = b.real(0.25, 0.9), b.real(0.17, 0.25), b.real(0.36, 0.45), b.real(0.012, 0.035)
    rise, rake, w = b.real(0.33, 0.5), b.real(0.1, 0.3), b.real(0.03, 0.06)
    kick, at = b.maybe(0.6, 0.02, 0.08), x * b.real(0.65, 0.95)
    end = [
        extrude([(z + kick, 0), (z, h - w), (z - w, h - w), (z - w + kick, 0)], X, -t, t),
        extrude([(-z - kick, 0), (-z, h), (-z - rake * rise, h + rise), (-z - rake * rise - w * 0.7, h + rise),
                 (-z - w, h), (-z - w - kick, 0)], X, -t, t),
        box(-t, t, h - w, h, -z, z),
    ]  # fmt: skip
    for place in (at, -at, 0)[: 2 + (x > 0.6 and b.chance(0.3))]:
        b.add([shifted(piece, place) for piece in end], "leg", "side")
    count, thick = b.count(2, 6), b.real(0.016, 0.04)
    step = 2 * z / count
    plank = box(-x, x, 0, thick, 0, step * b.real(0.7, 0.95))
    b.add([shifted(plank, 0, h, -z + 0.02 + i * step) for i in range(count)], "seat")
    if b.chance(0.5):
        step *= b.real(0.8, 1.5)
        plank = box(-x, x, 0, thick, 0, step * b.real(0.6, 0.95))
    with b.placed(leaning(h, -z, np.arctan(rake)) @ pose(axis=X, angle=np.pi / 2)):
        b.add([shifted(plank, z=i * step * 1.15 - rise) for i in range(max(int(rise * 0.8 / step / 1.15), 1))], "back")
    b.join({"side": 1}, loose=0.4)


def hall_bench(b: Build) -> None:
    """A seat, and perhaps shoe shelves, between two end frames that rise past it."""
    x, z, h = b.real(0.28, 0.7), b.real(0.13, 0.24), b.real(0.36, 0.5)
    section, high = stock(b, b.size(0.01, 0.024)), h + b.size(0.03, 0.25)
    front = post([(x, 0, z), (x, high, z)], section)
    rear, (hx, hz) = front.flipped(Z), front.half
    bar = oval(hx * 0.8) if front.round else rectangle(min(hx, 0.01), b.real(0.012, 0.028))
    if b.chance(0.4):
        b.pair(sweep(fillet([*front.path, *rear.path[::-1]], b.real(0.03, 0.1)), section), "side", "side")
    else:
        b.corners(front.mesh, "leg", "side")
        cap = box(x - hx - 0.005, x + hx + 0.005, high, high + 0.018, -z - hz - 0.008, z + hz + 0.008)
        b.pair(cap if b.chance(0.5) else rail(front, rear, high - 0.03, bar), "arm", "side")
    top(b, x - hx * 0.7, z + hz * b.count(0, 1), h - 0.02, h, "seat", 0.8)
    if b.chance(0.5):
        b.ends(rail(front.flipped(), front, h - 0.02 - bar[:, 1].max(), bar), "rail", "deck")
    lower = shelf(b, x - bar[:, 0].max() * 0.8, z, 0.016, 0)
    tiers = b.count(0, 2)
    for y in np.linspace(h * b.real(0.15, 0.35), h - 0.04, max(tiers, 1) + 1).tolist():
        b.pair(rail(front, rear, y, bar), "rail", "side")
        if y < h - 0.05:
            b.add(
                shifted(lower, y=y - 0.008) if tiers else box(-x, x, y - 0.012, y + 0.012, -0.012, 0.012),
                "shelf" if tiers else "rail",
            )
    b.join({"side": 3, "side deck": 2})
