"""Seats of bent members: laminated easy chairs, steam-bent and cane chairs, and tubular stacking chairs."""

import numpy as np

from imagine_models.geometry.mesh import Array
from imagine_training.data.furniture.bases import SIDE, UNDER, UPRIGHT, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.joinery import (
    across,
    back_rest,
    pillow,
    point_on,
    profile,
    rungs,
    seat_height,
    seat_pan,
    studs,
    webbing,
)
from imagine_training.data.furniture.panels import leaning
from imagine_training.data.furniture.posts import UP, post, rail
from imagine_training.data.furniture.shapes import (
    Y,
    Z,
    fillet,
    hoop,
    looped,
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


def sprung_chair(b: Build) -> None:
    """A bent inner frame with its cross slats and cushion, hung between two bent sides. Or its footstool."""
    x, z, h, stool = b.real(0.2, 0.31), b.real(0.21, 0.32), b.real(0.3, 0.44), b.chance(0.1)
    wooden, bend, rise = b.chance(0.6), b.real(0.05, 0.15), b.real(0.42, 0.78)
    outer = rectangle(b.real(0.02, 0.035), b.real(0.008, 0.014)) if wooden else oval(b.real(0.009, 0.015), sides=10)
    inner = rectangle(b.real(0.01, 0.022), b.real(0.009, 0.018)) if wooden else outer
    (w, r), v = outer.max(0), inner[:, 0].max()
    hip, rake, elbow = h - b.maybe(0.85, 0.02, 0.12), b.real(0.12, 0.55), h + b.real(0.12, 0.24)
    front, heel = z - b.real(0.01, 0.05), -z - b.real(0.02, 0.2)
    shoulder = (-z - rake * (elbow - 0.04 - hip) - 0.03, elbow - b.maybe(0.7, 0.02, 0.07))
    if stool:
        shoulder, elbow = (-z, hip), h
    side = [shoulder, (front, elbow), (front + b.maybe(0.5, -0.03, 0.06), 0), (heel, 0)]
    style = b.pick(cantilever=5, loop=1.5, rocker=1.3, arch=1.5)
    if style == "rocker":
        side[2:] = [(front + 0.04, 0.05), (z * 0.3, 0), (-z * 0.6, 0), (heel - 0.15, 0.08)]
    elif style == "arch":
        side = [side[3], *side[:3]]
    line = profile(x + w, looped(side) if style == "loop" else side, bend)
    b.pair(sweep(line, outer), "side", "side under")
    spine = [
        (z, h),
        (-z, hip),
        (-z - rake * rise * 0.6, hip + rise * 0.6),
        (-z - rise * (rake - b.maybe(0.6, 0, 0.12)), hip + rise),
    ]
    spine = spine[:2] if stool else spine
    curve = profile(x - v, spine, b.real(0.04, 0.14))
    if not stool and b.chance(0.4):
        b.pair(sweep(profile(x - v, spine[:2]), inner), "frame", "deck sling")
        b.pair(sweep(profile(x - v, spine[1:], 0.15), inner), "back", "upper sling")
    else:
        b.pair(sweep(curve, inner), "frame", "sling")
    slat = rectangle(b.real(0.012, 0.03), b.real(0.004, 0.008)) if wooden else outer * 0.8
    reach, turn = x - v * 1.8 + b.tenon / 2, 1.0 if stool else 2 * z / (2 * z + rise * 1.05)
    b.add(rungs(curve, np.linspace(0.04, turn * 0.85, b.count(2, 4)), reach, slat), "rail", "deck sling")
    if not stool:
        b.add(
            rungs(curve, np.linspace(0.97, turn + b.real(0.08, 0.2), b.count(1, 5)), reach, slat),
            "back",
            "upper infill sling",
        )
    beam = rectangle(b.real(0.015, 0.032), b.real(0.008, 0.013)) if wooden else outer
    if b.chance(0.7):
        b.add(across(x + 0.002, h - 0.04, front, beam), "rail", "under")
    if b.chance(0.8):
        b.add(
            rungs(line, [{"arch": 0.08, "loop": 0.7}.get(style, b.real(0.82, 0.98))], x + w * 0.2, beam),
            "rail",
            "under",
        )
    cover = b.pick(none=3, cloth=2.5, cushion=4)
    if cover != "none":
        t = b.real(0.004, 0.012) if cover == "cloth" else b.real(0.04, 0.11)
        b.add(webbing(profile(0, spine, 0.14), x - v * b.real(0, 1.5), t, t * 0.45), "seat")
        if not stool and b.chance(0.3):
            with b.placed(leaning(spine[-1][1], spine[-1][0], rake)):
                b.add(shifted(pillow(b, x * b.real(0.6, 0.95), 0.09, 0.04), 0, -0.2, t + 0.02), "back")
    if not wooden and style != "arch" and b.chance(0.5):
        arm = np.array([point_on(line, f)[0] for f in np.linspace(0.12 if style == "loop" else 0.04, 0.3, 5)])
        b.pair(sweep(arm + r * UP, rectangle(b.real(0.016, 0.03), 0.009)), "arm", "side")
    b.join({"": 3, "deck": 2, "deck upper": 2, "sling": 2, "under": 0.7, "under sling": 1})


def _horseshoe(x: float, z: float, reach: float, y: float, fall: float = 0.0) -> Array:
    """A level arc that goes `reach` radians each way from the rear, its ends lower by `fall`."""
    angles = np.linspace(-reach, reach, 11)
    return np.stack([x * np.sin(angles), y - fall * (angles / reach) ** 2, -z * np.cos(angles)], 1)


def cafe_chair(b: Build) -> None:
    """A round seat on slender curved legs, braced by a ring or by arches, with hoops for its back and arms."""
    h, r, t, rod = seat_height(b), b.real(0.17, 0.26), b.real(0.02, 0.05), b.real(0.009, 0.018)
    section, rise = oval(rod, sides=8), b.real(0.2, 0.3) if h > 0.55 else b.real(0.28, 0.52)
    outline = oval(r, sides=20) if b.chance(0.65) else rectangle(r * 0.92, r * 0.92, r * 0.6)
    if b.chance(0.45):
        b.add(pierced(outline, outline * 0.82, Y, h - t, h), "frame", "deck under")
        b.add(padded(outline * 0.84, Y, h - t / 2, h + b.maybe(0.5, 0.005, 0.04), 0.006), "seat", "deck")
    else:
        b.add(padded(outline, Y, h - t, h, t * b.real(0.15, 0.45)), "seat", "deck")
    c, kick, rake, wide = r * 0.64, b.real(0.02, 0.08), rise * b.real(0.08, 0.3), r * b.real(0.65, 1.05)
    front = post(
        [(c + kick * (1 - s) ** 2 * 0.7, (h - t + 0.004) * s, c + kick * (1 - s) ** 2) for s in (0, 0.25, 0.6, 1)],
        oval(rod),
        (b.real(0.6, 1), 0.9, 1, 1),
    )
    b.pair(front.mesh, "leg", "front under")
    xr, zr = r * 0.62, -r * 0.8
    stile = [(xr + kick * 0.6, 0, zr - kick * 1.3), (xr, h * 0.7, zr), (xr, h, zr), (wide, h + rise, zr - rake)]
    style = b.pick(hoop=5, wrap=3, crest=2)
    if style == "hoop":
        b.add(sweep(fillet(symmetric(stile), b.real(0.08, 0.25)), section), "back", "rear upper")
        inner = b.pick(loop=3, spindles=2, panel=2, cross=1.3)
        low, high = np.array([0, h - 0.01, -r * 0.9]), np.array([0, h + rise, zr - rake])
        if inner == "loop":
            path = [np.add(low, (r * b.real(0.15, 0.4), 0, 0)), np.add(high, (wide * b.real(0.4, 0.7), -rod * 1.5, 0))]
            b.add(sweep(fillet(symmetric(path), 0.15), section * 0.75), "back", "rear upper")
        elif inner == "panel":
            with b.placed(leaning(h, zr, np.arctan2(rake, rise))):
                back_rest(b, xr + (wide - xr) * 0.7, rise * b.real(0.35, 0.6), rise * 0.88, "rear upper", 0.2)
        else:
            for u in [0.5] if inner == "cross" else np.linspace(0.5, 0.14, b.count(1, 3)).tolist():
                ends = [
                    np.add(low, (r * u * (-0.8 if inner == "cross" else 0.8), 0, r * u * 0.15)),
                    np.add(high, (wide * u, -0.015 * u, 0)),
                ]
                b.pair(sweep(ends, section * 0.6), "back", "rear upper infill")
        if b.chance(0.3):
            grip = (xr + (wide - xr) * 0.55, h + rise * 0.55, zr - rake * 0.55)
            path = [
                grip,
                (r * 1.2, grip[1], -r * 0.3),
                (r * 1.2, grip[1] - 0.02, r * 0.6),
                (r * 0.9, h - t / 2, r * 0.2),
            ]
            b.pair(sweep(fillet(path, 0.08), section, UPRIGHT), "arm", "upper")
    else:
        _wrapped_back(b, r, h, rise, stile[:3], section, style == "wrap")
    y = h * b.real(0.4, 0.75)
    near, far = front.at(y), post(stile[:3], section).at(y)
    brace = b.pick(ring=4, arches=2, cross=1.5, none=1)
    if brace == "ring":
        centre = (near[0] ** 2 + near[2] ** 2 - far[0] ** 2 - far[2] ** 2) / (2 * (near[2] - far[2]))
        radius = np.hypot(near[0], near[2] - centre) - rod * 1.3
        b.add(shifted(hoop(radius, y, oval(rod * 0.75, sides=6)), z=centre), "rail", "under")
    elif brace == "cross":
        b.pair(sweep([near, far * (-1, 1, 1)], section * 0.7), "rail", "under brace")
    elif brace == "arches":
        path = [near, (c, h - t, c * 0.7), (c, h - t, -c * 0.7), far]
        b.pair(sweep(fillet(path, 0.12), section * 0.65), "rail", "under")
        b.add(
            sweep(fillet(symmetric([near, np.array([c * 0.7, h - t, c])]), 0.12), section * 0.65, (0, 0, 1)),
            "rail",
            "front under",
        )
    b.join({"": 3, "rear deck": 3, "upper deck": 2, "rear front deck": 1, "upper under": 1})


def _wrapped_back(
    b: Build, r: float, h: float, rise: float, stile: list[tuple[float, float, float]], section: Array, arms: bool
) -> None:
    """A rail that curves round the sitter on the rear legs, with rods, a splat or weaving under it."""
    y, reach, flare = (
        h + min(rise, b.real(0.22, 0.42)),
        b.real(1.6, 2.1) if arms else b.real(0.9, 1.3),
        b.real(1.15, 1.4),
    )
    line = _horseshoe(r * flare, r * flare, reach, y, b.maybe(0.6, 0.02, 0.12) * arms)
    feet = _horseshoe(r * 0.93, r * 0.93, reach, h - 0.008)
    b.pair(sweep(fillet(np.vstack([stile, point_on(line, 0.5 + 0.33 / reach)[0]]), 0.1), section), "leg", "rear side")
    if arms and b.chance(0.6):
        b.add(sweep(fillet([feet[0], *line, feet[-1]], 0.06), section, (0, 0, 1)), "back", "rear upper")
    else:
        crest = rectangle(b.size(0.012, 0.05), b.real(0.007, 0.016), 0.006, 1)
        b.add(sweep(line, crest, UPRIGHT), "back", "rear upper")
        if arms:
            b.pair(sweep([feet[-2], line[-2]], section * 0.85), "arm", "upper")
    fill = b.pick(rods=3, splat=1.5, woven=2, none=1.5)
    if fill == "rods":
        b.add(sweep([feet[5], line[5]], section * 0.55), "back", "upper infill")
        for i in range(6, b.count(7, 9)):
            b.pair(sweep([feet[i], line[i]], section * 0.55), "back", "upper infill")
    elif fill == "splat":
        b.add(sweep([feet[5], line[5]], rectangle(b.real(0.02, 0.07), 0.005)), "back", "upper")
    elif fill == "woven":
        start = feet + (line - feet) * b.maybe(0.5, 0.2, 0.5)
        b.add(sheet(np.array([start, line]), b.real(0.004, 0.015)), "back", "upper")


def stacking_chair(b: Build) -> None:
    """A seat and a back rest screwed to tube, in each of the ways that the tube is commonly bent."""
    h, x, z = seat_height(b), b.real(0.16, 0.25), b.real(0.16, 0.23)
    section = tube(b, b.real(0.007, 0.015)) if b.chance(0.8) else rectangle(b.real(0.008, 0.016), b.real(0.01, 0.018))
    (w, r), bend, rise = section.max(0), b.size(0.03, 0.09), b.real(0.16, 0.36) if h > 0.55 else b.real(0.3, 0.52)
    rake, out, y = b.real(0.05, 0.3), b.maybe(0.6, 0.01, 0.09) * h, h - r
    toe, heel = (x + out, 0, z + b.real(0, 0.12) * h), (x + out, 0, -z - b.real(0.03, 0.25) * h)
    style = b.pick(arches=3, ends=2.5, armed=2.5, hoops=1.5, posts=3, sledge=1.5)
    xb = x - 2 * w if style in ("arches", "hoops", "sledge") else x
    xb *= b.real(0.45, 0.9) if style in ("arches", "sledge") and b.chance(0.3) else 1
    knee, hip, head, elbow = (
        (x, y, z),
        (x, y, -z),
        (xb, y + rise, -z - rake * rise),
        y + min(b.real(0.18, 0.25), rise * 0.8),
    )
    stile = [heel, hip, head] if xb == x else [(xb, y, z * b.real(-0.3, 0.9)), (xb, y, -z), head]
    front, rear = post([toe, knee], section), post([heel, hip], section)
    if style in ("arches", "hoops", "sledge"):
        path = [toe, knee, hip, heel] if style != "hoops" else [toe, (x, elbow, z * 0.85), (x, elbow - 0.02, -z), heel]
        if style == "sledge":
            path = (
                [knee, toe, heel, hip] if b.chance(0.5) else [(x * 0.4, y, z), knee, toe, heel, hip, (x * 0.4, y, -z)]
            )
        elif style == "hoops":
            front, rear, stile[0] = post(path[:2], section), post(path[:1:-1], section), (xb, y, z)
        b.pair(sweep(fillet(path, bend), section, (1, 0.01, 0.01) if len(path) == 4 else (0, 0, 1)), "leg", SIDE)
    elif style == "ends":
        b.add(sweep(fillet(symmetric([toe, knee]), bend), section), "leg", f"front {UNDER}")
    elif style == "armed":
        path = [
            toe,
            (x + w, elbow, z * b.real(0.7, 1)),
            (x + w, elbow + b.maybe(0.5, -0.02, 0.04), -z - rake * (elbow - y)),
        ]
        front = post(path[:2], section)
        b.pair(sweep(fillet(path, bend), section), "leg", f"arm {SIDE}")
        if b.chance(0.35):
            b.pair(
                sweep([np.add(path[1], (0, r, -bend)), np.add(path[2], (0, r, 0.05))], rectangle(0.022, 0.007)),
                "arm",
                f"arm {SIDE}",
            )
    else:
        b.pair(sweep(fillet([toe, knee, hip], bend), section), "leg", f"front {SIDE}")
    if b.chance(0.5):
        b.add(sweep(fillet(symmetric(stile), bend * b.real(1, 2)), section), "frame", "rear upper body")
    else:
        b.pair(sweep(fillet(stile, bend), section), "frame", "rear upper side body" if xb == x else "upper body")
    thin = section * b.real(0.7, 1)
    if style in ("ends", "armed"):
        b.pair(sweep([(x - w, y, z - 0.005), (x - w, y, -z)], thin), "rail", f"deck ring {SIDE}")
    if b.chance(0.6) or xb < x - 3 * w:
        b.ends(across(x - w * 0.5, y, z * b.real(0.45, 0.85), thin), "rail", f"deck ring {UNDER}")
    if h > 0.55 or b.chance(0.2):
        low = h * b.real(0.25, 0.5)
        if h > 0.55 and b.chance(0.4):
            loop = looped(symmetric([front.at(low) - (w, 0, w), rear.at(low) - (w, 0, -w)]))
            b.add(sweep(fillet(loop, 0.03), thin, UPRIGHT), "rail", UNDER)
        else:
            b.add(rail(front.flipped(), front, low, thin, sink=0.004), "rail", f"front {UNDER}")
            if b.chance(0.5):
                b.add(rail(rear.flipped(), rear, low, thin, sink=0.004), "rail", f"rear {UNDER}")
            if b.chance(0.5):
                b.pair(rail(front, rear, low + b.maybe(0.5, 0.02, 0.1), thin, sink=0.004), "rail", SIDE)
    with b.placed(pose(z=0.015)):
        seat_pan(
            b,
            x + (-w * 0.5 if style in ("armed", "hoops") else b.real(0, 0.03)),
            z + b.real(0, 0.02),
            h - 0.003,
            b.maybe(0.3, 0.03, 0.12),
            1.5,
        )
    with b.placed(leaning(y, -z + r * b.choose({0.0: 1, 0.8: 1}), np.arctan(rake))):
        wide = max(xb + b.maybe(0.5, 0.005, 0.03), x * 0.85)
        back_rest(b, wide, rise * b.real(0.2, 0.7), rise + b.real(-0.01, 0.04), "upper back")
    studs(b, [(xb, y + rise * f, -z - rake * rise * f + r) for f in (0.75, 0.9)], Z, 0.2)
    b.join(
        {
            "": 2,
            "back": 2,
            "deck back": 2.5,
            "upper deck": 2,
            "under back deck": 1.5,
            "body back deck": 2.5,
            "side deck back": 2,
            "upper front deck": 1,
        }
    )
