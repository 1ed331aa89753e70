"""Dining and children's chairs that are not a plain frame: sculpted, upholstered, stick-built, moulded or slotted."""

from dataclasses import replace

import numpy as np

from imagine_models.geometry.mesh import joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.bases import SIDE, UNDER, UPRIGHT, rockers
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.joinery import (
    across,
    back_rest,
    corner_blocks,
    curved_board,
    profile,
    seat_height,
    seat_pan,
)
from imagine_training.data.furniture.panels import cushion, leaning, seat_outline, slab
from imagine_training.data.furniture.posts import Post, leg, post, rail, stock
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    looped,
    oval,
    padded,
    pose,
    rectangle,
    shifted,
    stack,
    sweep,
    symmetric,
)


def _blade(b: Build, points: list[tuple[float, float, float]], depths: list[float], half: float) -> Post:
    """A leg sawn from a board, whose depth changes along its length."""
    section = (
        oval(half, half * b.real(1, 1.4))
        if b.chance(0.4)
        else rectangle(half, half * b.real(1.1, 2), b.maybe(0.5, 0.002, 0.006), 1)
    )
    return post(points, section, depths)


def studio_chair(b: Build) -> None:
    """Tapering, raked legs tied by a cross, an H or side rails, under a floating seat and one bent back rest."""
    h, x, z, half = seat_height(b), b.real(0.17, 0.25), b.real(0.16, 0.22), b.real(0.01, 0.019)
    rise, xr, tip = b.real(0.18, 0.3) if h > 0.55 else b.real(0.25, 0.44), x * b.real(0.75, 1), b.real(0.5, 0.85)
    out, rake, armed = b.maybe(0.6, 0.01, 0.04), b.real(0.03, 0.3) * rise, b.chance(0.25)
    elbow = h + min(b.real(0.17, 0.23), rise * 0.85)
    rear = _blade(
        b,
        [(xr + out, 0, -z - b.real(0.03, 0.12)), (xr, h - 0.04, -z), (xr, h + rise, -z - rake)],
        [tip, 1, b.real(0.55, 0.9)],
        half,
    )
    front = post([(x + out, 0, z + b.real(0, 0.06)), (x, elbow if armed else h, z)], rear.section, (tip, 1))
    b.pair(front.mesh, "leg", f"front {SIDE}")
    b.pair(rear.mesh, "leg", f"rear {SIDE}")
    deep = b.real(0.014, 0.035)
    y, section = h - deep, rectangle(min(half * 0.85, b.real(0.008, 0.013)), deep)
    style = b.pick(cross=2, h=3, aprons=3, spine=1)
    if style == "cross":
        one = rail(front, rear.flipped(), y, section, sink=0.006)
        if b.chance(0.5):
            b.pieces[-4:] = []
            one = joined([one, front.mesh, rear.flipped().mesh])
        b.pair(one, "frame", "ring")
    elif style == "spine":
        b.add(rail(front.flipped(), front, y, section, sink=b.tenon), "rail", f"front {UNDER}")
        b.add(rail(rear.flipped(), rear, y, section, sink=b.tenon), "rail", f"rear {UNDER}")
        b.pair(sweep([front.at(y) * (0.6, 1, 1), rear.at(y) * (0.6, 1, 1)], section), "rail", f"ring deck {UNDER}")
    elif style == "h":
        b.pair(rail(front, rear, y, section, sink=b.tenon, arch=(b.maybe(0.4, 0.005, 0.02), 0)), "rail", SIDE)
        for t in (b.real(0.05, 0.3), b.real(0.7, 0.95)):
            wide, _, at = front.at(y) * (1 - t) + rear.at(y) * t
            b.add(across(wide - section[0, 0] + 0.002, y, at, section[:, ::-1]), "rail", f"ring deck {UNDER}")
    else:
        bases.aprons(b, front, rear, h, 2 * deep)
    if h > 0.55 or b.chance(0.25):
        bases.stretchers(b, front, rear, h)
    with b.placed(pose(z=0.02)):
        seat_pan(b, x + (-half if armed else b.real(0.01, 0.035)), z + b.real(0.005, 0.03), h - 0.001, 1 - xr / x, 0.2)
    if armed:
        grip = rear.at(elbow + b.real(0, 0.03))
        b.pair(
            sweep([grip, np.array([x, elbow + 0.008, z + b.real(0.01, 0.05)])], rectangle(b.real(0.013, 0.028), 0.01)),
            "arm",
            "side arm body",
        )
    if b.chance(0.25):
        reach, tall = b.real(0.03, 0.25), b.real(0.015, 0.05)
        line = fillet(
            symmetric(
                [
                    (xr + 0.03, h + rise, -z - rake + reach),
                    (xr + 0.005, h + rise, -z - rake - 0.02),
                    (xr * 0.4, h + rise, -z - rake - 0.06),
                ]
            ),
            0.08,
        )
        b.add(sweep(line, rectangle(tall, b.real(0.009, 0.016), 0.007, 1), UPRIGHT), "back", "rear upper")
    else:
        with b.placed(leaning(h - 0.04, -z + rear.half[1] * b.real(0, 0.8), np.arctan2(rake, rise + 0.04))):
            back_rest(
                b,
                xr + b.maybe(0.75, 0.01, 0.05),
                rise * b.real(0.4, 0.85),
                rise + b.real(0.04, 0.08),
                "rear upper back",
                0.3,
            )
    b.join(
        {
            "side back": 4,
            "side deck back": 2,
            "rear front": 2,
            "rear deck": 1.5,
            "body back deck": 1.5,
            "ring back": 1.5,
            "back": 1,
        }
    )


def padded_chair(b: Build) -> None:
    """An upholstered seat box and back, the legs either built into the back and arms or screwed on beneath."""
    h, x, z, t = seat_height(b) + 0.03, b.real(0.2, 0.28), b.real(0.2, 0.26), b.real(0.05, 0.14)
    rise, rake, wall = b.real(0.22, 0.4) if h > 0.6 else b.real(0.3, 0.62), b.real(0.04, 0.22), b.real(0.035, 0.08)
    section, arms, low = stock(b, b.real(0.014, 0.024), 0.2), b.pick(none=6, panel=3, open=1), h - t
    hx, hz = section.max(0)
    xl, side = (x + hx * 0.7, "side") if arms != "none" else (x - hx - b.maybe(0.5, 0.002, 0.015), "")
    framed = b.chance(0.45)
    head = low + (0 if framed else 0.012 + b.maybe(0.4, 0.01, 0.035))
    front = leg(b, (xl + b.maybe(0.2, 0.01, 0.03), 0, z - hz + b.maybe(0.3, 0.01, 0.04)), (xl, head, z - hz), section)
    rear = post(
        [
            (front.path[0, 0], 0, -z - wall / 2 - b.maybe(0.85, 0.02, 0.1)),
            (xl, head * 0.7, -z - wall / 2),
            (xl, head + 0.01, -z - wall / 2),
        ],
        section,
        (b.real(0.6, 1), 1, 1),
    )
    b.pair(front.mesh, "leg", f"front under {side}")
    b.pair(rear.mesh, "leg", f"rear under {side}")
    if framed:
        bases.aprons(b, front, rear, low, b.real(0.03, 0.07))
        corner_blocks(b, front, rear, low)
    if h > 0.6 or b.chance(0.15):
        bases.stretchers(b, front, rear, low)
    b.add(
        cushion(b, x + 0.002, z + 0.002, low, h) if b.chance(0.75) else box(-x, x, low, h, -z, z), "seat", "deck shell"
    )
    with b.placed(leaning(low, -z + 0.003, rake)):
        tall, start = rise + t, b.maybe(0.3, 0.35, 0.6) * (rise + t)
        if start:
            b.pair(
                post([(xl, -0.01, -wall / 2), (xl, tall * b.real(0.8, 1), -wall / 2)], section).mesh,
                "leg",
                f"rear {side}",
            )
        if b.chance(0.4):
            b.add(
                shifted(curved_board(b, x + 0.003, start, tall, wall, b.maybe(0.7, 0.01, 0.04)), z=-wall),
                "back",
                "rear shell",
            )
        else:
            b.add(
                shifted(cushion(b, x + 0.002, (tall - start) / 2, -wall, 0, Z), y=(tall + start) / 2),
                "back",
                "rear shell",
            )
    elbow = h + min(b.real(0.14, 0.23), rise * 0.8)
    behind = -z - wall - rake * (elbow - low)
    if arms == "panel":
        outline = [
            (-z - wall, low),
            (z, low),
            (z - b.maybe(0.5, 0.02, 0.2), elbow),
            (behind, elbow + b.maybe(0.4, 0.02, 0.15)),
        ]
        b.pair(padded(np.array(outline), X, x, x + max(2 * hx, wall * 0.8), b.real(0.004, 0.015)), "arm", "side shell")
    elif arms == "open":
        b.pair(
            sweep(profile(xl, [(z - hz, head), (z - hz, elbow), (behind, elbow)], b.maybe(0.6, 0.02, 0.08)), section),
            "arm",
            "side",
        )
    b.join(
        {
            "side rear": 4,
            "side rear front": 3,
            "side rear deck": 2,
            "shell": 2,
            "shell under": 1.5,
            "shell front rear": 0.7,
            "under": 1,
        }
    )


def stick_chair(b: Build) -> None:
    """A thick seat bored for splayed legs below and for posts, spindles and arm stumps above."""
    h, x, z, t = seat_height(b), b.real(0.19, 0.25), b.real(0.18, 0.23), b.real(0.022, 0.045)
    x = b.real(0.45, 0.7) if b.chance(0.06) else x
    narrowing, sink, rod = b.maybe(0.6, 0.05, 0.2) * (x < 0.3), b.maybe(0.6, 0.003, t * 0.8), b.real(0.013, 0.021)
    b.add(slab(b, seat_outline(b, x, z, narrowing), h, h + t), "seat", "deck")
    inset, splay, section = b.real(0.045, 0.08), b.real(0.05, 0.17) * h, oval(rod)
    batten = b.maybe(0.35, 0.018, 0.035)
    front = leg(b, (x - inset + splay, 0, z - inset + splay), (x - inset, h + sink - batten, z - inset), section, 0.9)
    rear = replace(
        front,
        path=front.path * (1 - narrowing * 0.7, 1, -1)
        - np.outer(1 - front.path[:, 1] / h, (0, 0, b.maybe(0.6, 0.01, 0.06))),
    )
    b.pair(front.mesh, "leg", f"front {SIDE}")
    b.pair(rear.mesh, "leg", f"rear {SIDE}")
    if batten:
        b.pair(
            sweep(
                [front.at(h - batten / 2) - (0, 0, -0.03), rear.at(h - batten / 2) - (0, 0, 0.03)],
                rectangle(rod * 1.15, batten / 2),
            ),
            "rail",
            SIDE,
        )
    if b.chance(0.8):
        bases.stretchers(b, front, rear, h * 1.1)
    if h < 0.5 and b.chance(0.15):
        foot = (front.path[0] + rear.path[0] * (1, 1, -1)) / 2
        with b.placed(pose(z=front.path[0, 2] - foot[2])):
            rockers(b, foot[0], foot[2], rod)
    rise, bow, y = b.real(0.18, 0.3) if h > 0.55 else b.real(0.3, 0.62), b.real(0.015, 0.06), h + t - sink - 0.002
    xb, rake, fan = x * (1 - narrowing) - 0.04, b.real(0.1, 0.3) * rise, b.real(1, 1.35) if x < 0.3 else 1.02
    us = np.linspace(-1, 1, b.count(4, 9) + 5 * (x > 0.3))
    lows = np.stack([xb * us, us * 0 + y, 0.025 - z + bow * 0.7 * us**2], 1)
    highs = np.stack([xb * fan * us, us * 0 + y + rise, -z - rake + bow * us**2], 1)
    spindle = oval(b.real(0.005, 0.009), sides=8) if b.chance(0.7) else rectangle(b.real(0.008, 0.016), 0.005)
    if b.chance(0.3):
        angles = np.linspace(0, np.pi, 13)
        up = np.sin(angles) ** 0.6
        arch = np.stack(
            [xb * np.cos(angles) * (1 + (fan - 1) * up), y + rise * up, lows[0, 2] - (lows[0, 2] + z + rake) * up], 1
        )
        b.add(sweep(arch, oval(rod * 0.7, sides=8)), "back", "upper")
        highs = np.stack([np.interp(-highs[:, 0] * 0.9, -arch[3:10, 0], arch[3:10, k]) for k in range(3)], 1)
    else:
        b.pair(leg(b, lows[-1], highs[-1], oval(rod * b.real(0.5, 0.9)), 0.95).mesh, "back", "upper")
        wing = b.real(1.03, 1.2) if x < 0.3 else 1.03
        crest = rectangle(b.size(0.015, 0.055), b.real(0.008, 0.014), b.maybe(0.5, 0.003, 0.008), 1)
        b.add(
            across(
                xb * fan * wing, y + rise + crest[:, 0].max() * 0.6, -z - rake + bow * wing**2, crest, bow * wing**2
            ),
            "back",
            "upper",
        )
    b.add([sweep(ends, spindle) for ends in zip(lows[1:-1], highs[1:-1], strict=True)], "back", "upper infill")
    if b.chance(0.25):
        grip = lows[-1] + (highs[-1] - lows[-1]) * min(0.21 / rise, 0.8)
        hand = np.array([x + 0.02, grip[1], z * b.real(0.5, 0.9)])
        b.pair(sweep([grip, hand], rectangle(b.real(0.016, 0.028), 0.01)), "arm", "upper arm")
        for f in np.linspace(0.88, 0.35, b.count(1, 3)).tolist():
            end = grip + (hand - grip) * f
            b.pair(
                sweep([(x * (1 - narrowing / 2) - 0.03, y, end[2] * 0.85), end], oval(0.009, sides=8)),
                "arm",
                "upper arm",
            )
    if b.chance(0.5):  # the back comes glued into the seat
        b.pieces = [replace(p, joins=("upper",)) if p.label == "seat" else p for p in b.pieces]
    b.join({"upper side": 3, "upper": 3, "upper under": 2, "upper front rear": 1, "under": 0.5})


def nursery_chair(b: Build) -> None:
    """A moulded seat into which fat legs, and perhaps a back, are plugged."""
    h, x, t, r = b.real(0.2, 0.44), b.real(0.13, 0.21), b.real(0.025, 0.07), b.real(0.016, 0.036)
    z, is_round, backed = x * b.real(0.85, 1.05), b.chance(0.35), b.chance(0.65)
    outline = oval(x, z, 20) if is_round else rectangle(x, z, x * b.real(0.12, 0.5))
    hollow = b.chance(0.45)
    b.add(
        stack(outline, Y, (h + t, h + t * 0.8, h, h, h + t * 0.6), (t * 0.2, 0, 0, 0.006, 0.008))
        if hollow
        else padded(outline, Y, h, h + t, t * b.real(0.2, 0.48)),
        "seat",
        "deck",
    )
    c, splay, head = (
        (0.68 if is_round else 0.88),
        b.maybe(0.7, 0.03, 0.2) * h,
        h + t * (0.62 if hollow else b.real(0.05, 0.5)),
    )
    section = oval(r) if b.chance(0.7) else rectangle(r, r, r * 0.5, 1)
    foot, plug = b.real(0.6, 1.4), b.choose({1.0: 1, b.real(0.55, 0.8): 1})
    heights, scales = np.array([0, 0.012, h - 0.002, h, head]), (foot * 0.8, foot, 1, plug, plug)
    three = is_round and not backed and b.chance(0.5)
    path = np.stack(
        [x * c - r * 0.8 + splay * (1 - heights / h), heights, z * c - r * 0.8 + splay * (1 - heights / h)], 1
    )
    if three:
        b.around(post(path * (0, 1, 1.35), section, scales).mesh, 3, np.pi * b.count(0, 1), "leg")
    else:
        b.corners(post(path, section, scales).mesh, "leg")
    if backed:
        rise, wide, thick = b.real(0.2, 0.4), x * b.real(0.8, 1.05), b.real(0.015, 0.04)
        with b.placed(leaning(h + t * 0.65, -z * c + r * 0.3, b.maybe(0.8, 0.04, 0.2))):
            low, apart = rise * b.real(0.35, 0.65), x * c - r
            upright = post([(0, 0, 0), (0, low + b.real(0.02, 0.1), 0)], section * b.real(0.45, 0.8)).mesh
            b.add(
                [
                    shifted(upright, u * apart)
                    for u in np.linspace(-1, 1, b.choose({2: 3, 3: 2, 4: 0.5})) * b.real(0.6, 1)
                ],
                "back",
                "upper",
            )
            b.add(
                shifted(curved_board(b, wide, low, rise + 0.04, thick, b.maybe(0.6, 0.005, 0.02)), z=-thick * 0.3),
                "back",
                "upper",
            )
    b.join({"upper": 4, "": 1, "upper rear": 1}, loose=0.8)


def board_chair(b: Build) -> None:
    """A chair, stool or settle cut from boards: two shaped sides with the seat, back and ties between them."""
    h, z, t = b.real(0.22, 0.46), b.real(0.13, 0.24), b.real(0.01, 0.03)
    x, rise, rake = (
        z * b.real(0.9, 1.3) if b.chance(0.8) else b.real(0.35, 0.65),
        b.maybe(0.7, 0.22, 0.5),
        b.maybe(0.7, 0.05, 0.22),
    )
    kick, arm, arch = b.maybe(0.6, 0.01, 0.06), b.maybe(0.4, 0.06, 0.2), b.maybe(0.75, 0.15, 0.8) * h
    w, crest = b.real(0.035, 0.08), h + min(arm, rise * 0.6 or 0.08) + t * (arm > 0)
    upper = (
        [(w - z, crest), (w * 0.8 - z - rake * rise, h + rise), (-z - rake * rise, h + rise), (-z, h)]
        if rise
        else [(-z, crest)]
    )
    gap = [(w - z - kick, 0), (w * 1.2 - z, arch), (z - w * 1.2, arch), (z + kick - w, 0)] if arch else []
    outline = fillet(looped([(z + kick, 0), (z, crest), *upper, (-z - kick, 0), *gap]), b.maybe(0.6, 0.01, 0.04))
    b.pair(extrude(outline[1:-1], X, x, x + t), "side", "side")
    reach, over = x + min(b.tenon, t), not arm and b.chance(0.6)
    wide, y, planks = (
        x + t + b.real(0, 0.03) if over else reach,
        h if over else h - t,
        b.choose({1: 5, 2: 1.5, b.count(3, 5): 1.5}),
    )
    edges = np.linspace(w - z if rise else -z - 0.01, z + b.maybe(0.6, 0.005, 0.02), planks + 1).tolist()
    gap_z = b.maybe(0.6, 0.002, 0.012) * (planks > 1)
    b.add([box(-wide, wide, y, y + t, edges[i] + gap_z, edges[i + 1]) for i in range(planks)], "seat", "deck")
    deep, level = b.real(0.03, 0.11), y if b.chance(0.6) else max(arch + 0.03, y * 0.6)
    tie = box(-reach, reach, level - deep, level, -t / 2, t / 2)
    if b.chance(0.7):
        b.ends(shifted(tie, z=z - w * b.real(0.3, 0.7)), "rail", "ring")
    else:
        b.add(tie, "rail")
    if arch < h * 0.4 and b.chance(0.4):
        b.add(box(-reach, reach, arch + 0.02, arch + 0.02 + t, 0.02 - z, z - 0.02), "shelf")
    if rise:
        with b.placed(leaning(h, w * 0.4 - z, np.arctan(rake))):
            count, low = b.count(1, 3), rise * b.real(0.05, 0.6)
            step = (rise - low) / count
            plank = box(-reach, reach, rise - step * b.real(0.55, 0.95), rise - 0.005, -t / 2, t / 2)
            b.add([shifted(plank, y=-i * step) for i in range(count)], "back")
