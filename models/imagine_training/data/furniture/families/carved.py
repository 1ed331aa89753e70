"""Carved armchairs, bent-ply and moulded shells, strapped tube, and modular slatted seats."""

import numpy as np

from imagine_models.geometry.mesh import joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.backs import loop_arms
from imagine_training.data.furniture.bases import UPRIGHT
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.joinery import across, pillow, point_on, profile, rungs, seat_height, webbing
from imagine_training.data.furniture.panels import cushion, leaning, slatted
from imagine_training.data.furniture.posts import UP, post, stock
from imagine_training.data.furniture.shapes import (
    Y,
    Z,
    box,
    fillet,
    loft,
    looped,
    mirrored,
    narrowed,
    oval,
    padded,
    pierced,
    pose,
    rectangle,
    sheet,
    shifted,
    sweep,
    symmetric,
)
from imagine_training.data.furniture.undercarriages import seat_base, swivel_base, wire_base


def carved_chair(b: Build) -> None:
    """A shaped seat on curved legs, with a framed medallion back or one rail that sweeps round as back and arms."""
    h, x, z, t = b.real(0.34, 0.44), b.real(0.21, 0.3), b.real(0.2, 0.26), b.real(0.03, 0.07)
    narrowing, section = b.real(0.05, 0.25), stock(b, b.real(0.016, 0.028), 0.6)
    outline, xr = narrowed(rectangle(x, z, z * b.real(0.2, 0.7)), z, narrowing), x * (1 - narrowing) * 0.76
    b.add(padded(outline, Y, h, h + t, t * b.real(0.1, 0.4)), "seat", "deck body")
    if b.chance(0.5):
        b.add(padded(outline * b.real(0.85, 0.96), Y, h + t - 0.003, h + t + b.real(0.02, 0.07), 0.02, 0.015), "seat")
    s = np.linspace(0, 1, 7)
    uprights = []
    for u, v, joins in ((x * 0.76, z * 0.76, "front"), (xr, -z * 0.76, "rear")):
        knee = b.maybe(0.6 * (v > 0), 0.015, 0.04)
        out = b.real(0.01, 0.08) * (1 - s) ** 2 - knee * np.sin(2 * np.pi * s) * (0.3 + 0.7 * s)
        path = np.stack([u + out * 0.6, s * (h + 0.005), v + np.sign(v) * out], 1)
        uprights.append(
            post(path, section, np.interp(s, (0, 0.15, 0.8, 1), (b.real(0.5, 0.9), b.real(0.5, 0.8), 1, 1)))
        )
        b.pair(uprights[-1].mesh, "leg", f"{joins} under body")
    if b.chance(0.5):
        bases.stretchers(b, uprights[0], uprights[1], h * 1.3)
    y, elbow = h + t - 0.006, h + t + b.real(0.17, 0.25)
    rod = (
        oval(b.real(0.011, 0.02), sides=8)
        if b.chance(0.5)
        else rectangle(b.real(0.012, 0.022), b.real(0.01, 0.018), 0.005, 1)
    )
    stump = [
        (x * 0.85, y, z * b.real(0.2, 0.6)),
        (x * 1.08, (y + elbow) / 2, z * b.real(0.1, 0.5)),
        (x * 1.05, elbow, z * b.real(0.5, 0.9)),
    ]
    if b.chance(0.5):
        high, behind = elbow + b.maybe(0.8, 0.04, 0.2), -z - b.real(0.02, 0.1)
        line = fillet(
            symmetric([stump[2], (x * 1.05, elbow, -z * 0.3), (x * 0.8, high, behind), (x * 0.2, high, behind - 0.02)]),
            0.12,
        )
        b.add(sweep(line, rod * (1.3, 1), UPRIGHT), "back", "upper crest body")
        b.pair(sweep(fillet(stump, 0.1), rod * 0.9), "arm", "upper crest body")
        b.add(
            across(x * 0.6, high, behind + 0.005, rectangle(b.real(0.02, 0.06), 0.012), 0.025),
            "back",
            "upper crest body",
        )
        slat, belly = rectangle(b.real(0.006, 0.016), b.real(0.005, 0.009)), b.maybe(0.6, 0.01, 0.04)
        for u in np.linspace(0.07, b.real(0.3, 0.55), b.count(1, 4))[::-1].tolist():
            head = point_on(line, 0.5 - u * 0.4)[0]
            foot = np.array([head[0] * 0.66, y, head[2] * 0.7 - 0.02])
            b.pair(sweep(fillet([foot, (foot + head) / 2 + (0, 0, belly), head], 0.15), slat), "back", "upper body")
    else:
        rise, rake, wide = b.real(0.42, 0.7), b.real(0.08, 0.25), x * b.real(0.75, 0.95)
        half = rise * b.real(0.36, 0.45)
        frame = oval(wide, half, 16) if b.chance(0.5) else rectangle(wide, half, b.real(0.03, 0.12))
        middle, inner = np.array([0, rise - half]), frame * b.real(0.75, 0.87)
        with b.placed(leaning(y, -z * 0.8, rake)):
            b.add(pierced(frame + middle, inner + middle, Z, -0.016, 0.016), "back", "upper rear body")
            b.add(
                padded(inner * 1.03 + middle, Z, -0.01, b.real(0.005, 0.04), 0.008, b.maybe(0.6, 0.005, 0.02)),
                "back",
                "upper",
            )
            b.pair(sweep([(xr * 0.9, -0.005, 0), (wide * 0.65, rise - 1.7 * half, 0)], rod), "back", "upper rear body")
        if b.chance(0.6):
            grip = (wide * 0.85, elbow + 0.04, -z * 0.8 - np.tan(rake) * (elbow + 0.04 - y))
            b.pair(sweep(fillet([*stump, (x * 1.05, elbow, -z * 0.2), grip], 0.06), rod), "arm", "upper body")
            if b.chance(0.4):
                b.pair(shifted(cushion(b, 0.022, z * 0.3, elbow + 0.005, elbow + 0.04), x * 1.05, 0, z * 0.1), "arm")
    b.join({"body": 3, "crest": 2, "upper": 2, "upper under": 1, "rear": 1}, loose=0.6)


def ply_chair(b: Build) -> None:
    """Seat and back bent from one flat sheet of any outline, or cast as a deep bucket, on a metal base."""
    h, x, z, t = seat_height(b), b.real(0.18, 0.25), b.real(0.19, 0.24), b.size(0.007, 0.045)
    rise, rake = b.real(0.1, 0.34) if h > 0.55 else b.real(0.3, 0.55), b.real(0.05, 0.3)
    if b.chance(0.25):
        h, x, z = min(h, 0.42), x * 1.35, z * 1.15
        _bucket(b, h, x, z, rise * b.real(1, 1.6), t)
    else:
        points = [
            (z, h - b.maybe(0.6, 0.005, 0.04)),
            (z * 0.7, h),
            (-z, h),
            (-z - rake * rise * 0.3, h + rise * 0.6),
            (-z - rake * rise * 0.7, h + rise * 0.9),
            (-z - rake * rise, h + rise),
        ]
        line = profile(0, points, b.size(0.02, 0.12))
        along = np.r_[0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()]
        waist, shoulder, corner = 1 - b.maybe(0.5, 0.05, 0.55), b.real(0.75, 1.05), 1 - b.maybe(0.7, 0.05, 0.3)
        stops = (0, 0.06, z, 2 * z, 2 * z + rise * 0.6, along[-1] - 0.03, along[-1])
        widths = x * np.interp(along, np.sort(stops), (corner, 1, 1, waist, shoulder, shoulder, shoulder * corner))
        grid = line[:, None] + np.reshape(widths, (-1, 1, 1)) * np.outer((-1, -0.5, 0, 0.5, 1), (1, 0, 0))
        grid[..., 2] += b.maybe(0.6, 0.05, 0.3) * (grid[..., 0] / x) ** 2 * np.clip(grid[..., 1] - h, 0, 0.15)
        b.add(sheet(grid, -t), "seat", "deck")
        if b.chance(0.15):
            b.add(
                shifted(cushion(b, x * 0.85, z * 0.75, h + t - 0.002, h + t + b.real(0.015, 0.05)), z=z * 0.1), "seat"
            )
        if b.chance(0.12):
            loop_arms(b, x, z * 0.8, h)
    if b.chance(0.25):
        swivel_base(b, b.real(0.2, 0.32), h + 0.003)
    elif b.chance(0.25):
        seat_base(b, x * b.real(0.7, 0.9), z * b.real(0.6, 0.8), h + 0.003, stance=x * 0.95, tubes=1, pedestal=0)
    else:
        wire_base(b, x * b.real(0.55, 0.9), z * b.real(0.5, 0.75), h + 0.003, x * b.real(0.85, 1.05))


def _bucket(b: Build, h: float, x: float, z: float, rise: float, t: float) -> None:
    """A bowl whose rim is low at the knees and climbs by way of the arms to the head, with its cushions."""
    angles = np.linspace(-np.pi, np.pi, 17)[:-1]
    power, arm = b.real(0.55, 1), b.real(0.1, 0.28)
    plan = np.stack(
        [
            x * np.sign(np.sin(angles)) * np.abs(np.sin(angles)) ** power,
            0 * angles,
            -z * np.sign(np.cos(angles)) * np.abs(np.cos(angles)) ** power,
        ],
        1,
    )
    rim = np.outer(
        np.interp(
            np.abs(angles),
            (0, b.real(0.5, 0.9), b.real(1.2, 1.6), 2.2, 2.7),
            (rise, rise * 0.93, min(arm * 1.2, rise), min(arm, rise), 0.06),
        ),
        UP,
    )
    lean, flare, wall = rim[:, 1:2] * (0, 0, -b.real(0.1, 0.3)), b.real(1, 1.18), 1 - max(t, 0.015) / x
    rings = [plan * 0.65, plan * 0.92 + UP * 0.035, plan * 1.03 + (rim + lean) * 0.6, plan * flare + rim + lean]
    rings += [
        ring * (wall, 1, wall) + UP * lift for ring, lift in zip(rings[::-1], (0, 0.01, 0.015, 0.02), strict=True)
    ]
    b.add(loft(np.array(rings) + UP * h), "seat", "deck")
    if b.chance(0.7):
        pad = b.real(0.06, 0.13)
        b.add(padded(plan[:, ::2] * wall * 0.92, Y, h + 0.018, h + 0.02 + pad, 0.03, 0.01), "seat")
        if b.chance(0.5):
            b.add(pillow(b, x * 0.7, rise * 0.35, 0.05).moved(leaning(h + pad, 0.08 - z, 0.25)), "back")


def strap_chair(b: Build) -> None:
    """A low frame of tube with sledge sides, holding straps or sheets of hide as its seat, back and arms."""
    x, z, h, rise = b.real(0.23, 0.35), b.real(0.23, 0.33), b.real(0.32, 0.45), b.real(0.33, 0.55)
    section, bend, hip, rake = (
        oval(b.real(0.009, 0.014), sides=8),
        b.real(0.04, 0.1),
        h - b.real(0, 0.12),
        b.real(0.15, 0.45),
    )
    r, elbow, head = section.max(), h + b.real(0.14, 0.23), (-z - rake * rise, hip + rise)
    grip = (-z - rake * (elbow - hip), elbow)
    side = b.choose({0: 2, 1: 2, 2: 2})
    path = (
        [grip, (z, elbow), (z, 0), (-z - 0.08, 0)],
        looped([(z, 0), (z, elbow), grip, (-z - 0.08, 0)]),
        [(-z, hip), (z, h), (z + 0.03, 0), (-z - 0.1, 0), grip],
    )[side]
    line = profile(x + 2 * r, path, bend)
    if side == 0 and b.chance(0.6):
        b.add(sweep(fillet(symmetric(profile(x + 2 * r, path)), bend), section), "frame", "under")
    else:
        b.pair(sweep(line, section), "side", "under")
        b.add([across(x + 2 * r, 0, z * u, section) for u in (-0.6, 0.5)[: b.count(1, 2)]], "rail", "under")
    spine = [(z, h), (-z, hip), head]
    whole = b.chance(0.5)
    for points, label in ((spine, "seat"),) if whole else ((spine[:2], "seat"), (spine[1:], "back")):
        edge = profile(x + 0.002, points)
        b.add(sweep(fillet(symmetric(edge), bend), section), "frame", "under" if whole else label)
        t, count = b.size(0.003, 0.05), 1 if whole else b.count(1, 3)
        ends = np.array(points)
        for i in range(count):
            stretch = ends if count == 1 else ends[0] + np.array([[i + 0.15], [i + 0.9]]) / count * (ends[1] - ends[0])
            b.add(webbing(profile(0, stretch, bend), x + r * 0.5, t, t * 0.4), label, label)
    wide = b.real(0.02, 0.04)
    if side == 2:
        b.pair(
            sweep(
                profile(x + 2 * r, [grip, (z * 0.5, elbow + 0.02), (z * 0.6, h - 0.03)], bend), rectangle(wide, 0.008)
            ),
            "arm",
        )
    elif b.chance(0.7):
        b.pair(
            shifted(cushion(b, wide, z * b.real(0.5, 0.85), elbow, elbow + r + b.real(0.004, 0.03)), x + 2 * r), "arm"
        )
    b.join({"under": 2, "seat back": 1, "": 1}, loose=0.6)


def slatted_section(b: Build) -> None:
    """A square slatted deck on short legs, with a raked, slatted back bolted to none, one or two of its edges."""
    x, h, deep, half = b.real(0.24, 0.42), b.real(0.24, 0.42), b.real(0.035, 0.07), b.real(0.016, 0.03)
    backs, rise, rake, floor = b.choose({0: 0.6, 1: 3, 2: 2}), b.real(0.35, 0.55), b.real(0.08, 0.3), b.chance(0.6)
    b.add(
        joined(
            [
                pierced(rectangle(x, x), rectangle(x - 0.02, x - 0.02), Y, h - deep, h - 0.004),
                *slatted(b, Y, 0.01 - x, x - 0.01, 0.01 - x, x - 0.01, h - 0.022, h),
            ]
        ),
        "seat",
    )
    inset, head = x - half - b.maybe(0.6, 0.015, 0.022), h - b.choose({0.022: 2, deep: 1})
    one = box(inset - half, inset + half, 0, head + 0.001, inset - half, inset + half)
    b.pair(one, "leg")
    if not (floor and backs == 1):
        b.pair(mirrored(one, Z), "leg")
    w, r = b.real(0.009, 0.022), b.real(0.012, 0.022)
    line = profile(
        x - w,
        [(-x - r, 0 if floor else h - deep - b.real(0, 0.12)), (-x - r, h + 0.08), (-x - r - rake * rise, h + rise)],
        b.maybe(0.7, 0.05, 0.12),
    )
    stile, count = sweep(line, rectangle(w, r)), b.count(3, 9)
    start = 1 - rise * b.real(0.75, 0.9) / (line[-1, 1] - line[0, 1])
    slats = rungs(
        line, np.linspace(start, 0.97, count), x - w, rectangle(rise / count * b.real(0.25, 0.4), b.real(0.005, 0.01))
    )
    with b.placed(*(pose(angle=i * np.pi / 2) for i in range(backs))):
        b.add(joined([stile, mirrored(stile), *slats]), "back")
    if b.chance(0.25):
        b.add(cushion(b, x - 0.01, x - 0.01, h, h + b.real(0.05, 0.12)), "seat")
