"""Seats made mostly of pads: office chairs, recliners, club and wing chairs, cushions in a frame, and poufs."""

import numpy as np

from imagine_training.data.furniture import bases
from imagine_training.data.furniture.backs import loop_arms
from imagine_training.data.furniture.build import FLIP, Build
from imagine_training.data.furniture.joinery import (
    across,
    curved_board,
    lined_board,
    pillow,
    pillows,
    profile,
    seat_pan,
    studs,
    webbing,
)
from imagine_training.data.furniture.panels import cushion, leaning, slab, top
from imagine_training.data.furniture.posts import Post, infill, post, rail, stock
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    looped,
    middles,
    oval,
    padded,
    pierced,
    pose,
    rectangle,
    shifted,
    sweep,
)
from imagine_training.data.furniture.undercarriages import seat_base, swivel_base, wire_base


def office_chair(b: Build) -> None:
    """A seat, a back on its spine, and perhaps arms and a head rest, on a swivel or a sprung tube."""
    h, x, z = b.choose({b.real(0.36, 0.5): 8, b.real(0.56, 0.72): 1}), b.real(0.19, 0.28), b.real(0.19, 0.26)
    face = seat_pan(b, x, z, h, b.maybe(0.5, 0.03, 0.15), 0) if b.chance(0.5) else 0.0
    if not face:
        face = h + b.real(0.05, 0.11)
        b.add(cushion(b, x, z, h + 0.008, face), "seat", "deck")
        b.add(slab(b, rectangle(x * 0.92, z * 0.92, 0.05), h, h + 0.012), "base", "deck")
    rake, low, high = b.real(0.03, 0.25), b.real(0.05, 0.22), b.real(0.38, 0.75)
    apart, behind, wide = b.maybe(0.4, 0.3, 0.95) * x, z + b.real(0.02, 0.07), x * b.real(0.75, 1.05)
    section = oval(0.011, sides=8) if apart else rectangle(b.real(0.02, 0.04), b.real(0.004, 0.014))
    r, reach, bow = section[:, 1].max(), low + (high - low) * b.real(0.3, 0.7), b.real(0.01, 0.05)
    spine = profile(apart, [(-z * 0.3, h - r), (-behind, h - r), (-behind - reach * np.tan(rake), h + reach)], 0.06)
    (b.pair if apart else b.add)(sweep(spine, section), "frame", "upper")
    with b.placed(leaning(h, -behind + bow * (1 - min(apart / wide, 1) ** 2), rake)):
        maker = lined_board if b.chance(0.4) else curved_board
        b.add(maker(b, wide, low, high, b.real(0.02, 0.08), bow), "back", "upper rest")
        if high > 0.5 and b.chance(0.4):
            gap = b.maybe(0.7, 0.01, 0.06)
            b.add(box(-0.025, 0.025, high - 0.12, high + gap + 0.06, -bow - 0.006, 0.01 - bow), "frame", "upper rest")
            b.add(
                shifted(pillow(b, wide * b.real(0.5, 0.8), b.real(0.06, 0.1), 0.03), 0, high + gap, 0.02 - bow),
                "back",
                "upper rest",
            )
    if b.chance(0.6):
        loop_arms(b, x, z * 0.8, h + 0.002)
    if b.chance(0.88):
        swivel_base(b, b.real(0.26, 0.35), h + 0.001)
    else:
        wire_base(b, x * 0.85, z * 0.8, h + 0.001, x)
    b.join({"rest deck": 3, "upper deck": 2, "rest": 1}, loose=0.8)


def recliner(b: Build) -> None:
    """Curved panels in a row from the knees to the head, each a pad that may lie in a shell of its own."""
    h, x, z, bow = b.real(0.2, 0.36), b.real(0.24, 0.36), b.real(0.22, 0.3), b.real(0.02, 0.1)
    shells, pad, slope, rake = b.chance(0.55), b.real(0.05, 0.13), b.real(0.03, 0.25), b.real(0.2, 0.55)
    lying = pose(0, h + bow, 0, X, -slope) @ pose(0, 0, z, X, -np.pi / 2)
    hip = h + bow - z * np.sin(slope)
    panels, low = [("seat", lying, x, 0.0, 2 * z)], pad * 0.3
    for _ in range(b.choose({0: 0.7, 1: 3, 2: 4, 3: 1})):
        tall = b.real(0.27, 0.58) if low < 0.2 else b.real(0.16, 0.3)
        panels.append(("back", leaning(hip, 0.02 - z, rake), x * b.real(0.75, 1.02), low, low + tall))
        low += tall - 0.012
    for label, matrix, wide, start, end in panels:
        with b.placed(matrix):
            if shells:
                board, lining = lined_board(b, wide, start, end, pad, bow)
                b.add(board, label, f"{label} shell")
            else:
                lining = curved_board(b, wide, start, end, pad, bow)
            b.add(lining, label, f"{label} pad")
            studs(b, [(wide * 0.4, (start + end) / 2, pad - bow * 0.84)], Z, 0.3)
    if len(panels) > 1:
        with b.placed(panels[1][1]):
            b.pair(
                shifted(box(-0.015, 0.015, -0.02, low - 0.08, -0.012, 0.006), x * 0.45, 0, -bow * 0.78),
                "frame",
                "shell",
            )
        style = b.pick(none=2, pads=3, wings=3)
        if style == "pads":
            y = h + bow + b.real(0.12, 0.2)
            b.pair(
                sweep(
                    fillet([(x * 0.8, h + bow * 0.6, 0), (x, h + bow, 0), (x + 0.03, y, 0)], 0.04),
                    rectangle(b.real(0.02, 0.12), 0.006),
                    (0, 0, 1),
                ),
                "arm",
                "shell",
            )
            b.pair(
                shifted(cushion(b, b.real(0.035, 0.08), z * b.real(0.6, 0.9), y - 0.005, y + pad * 0.5), x + 0.04),
                "arm",
                "pad",
            )
        elif style == "wings":
            tall = b.real(0.1, 0.16)
            wing = padded(rectangle(z * b.real(0.8, 1.1), tall, tall * b.real(0.4, 0.9)), X, 0, pad * 0.6, pad * 0.28)
            b.pair(shifted(wing, y=tall).moved(pose(x * 0.85, h + bow * 0.7, -0.03, Z, -b.real(0, 0.45))), "arm", "pad")
    if b.chance(0.7):
        swivel_base(b, b.real(0.27, 0.37), h + 0.008)
    else:
        wire_base(b, x * 0.55, z * 0.6, h + bow * 0.3 + 0.01, x * 0.9)
    b.join({"": 2, "seat back": 1, "pad shell": 1, "pad": 1})


def club_chair(b: Build) -> None:
    """A box or rolled-arm chair as it is upholstered: base, arms and their facings, back, wings and cushions."""
    places = b.choose({1: 8, 2: 1.5, 3: 0.7})
    x, z, t, low = places * b.real(0.23, 0.32), b.real(0.24, 0.34), b.size(0.05, 0.2), b.size(0.02, 0.25)
    deck, rake = max(b.real(0.24, 0.34), low + 0.06), b.maybe(0.6, 0.04, 0.2)
    elbow = deck + b.real(0.22, 0.42)
    high, roll = elbow + b.maybe(0.7, 0.08, 0.5), b.maybe(0.5, 0.6, 0.9) * t
    b.add(cushion(b, x + 0.004, z, low, deck) if b.chance(0.4) else box(-x, x, low, deck, -z, z), "seat", "body deck")
    angles = np.linspace(-1.2, np.pi, 8)
    crown = np.stack([x + roll * (1 + np.cos(angles)), elbow + roll * (np.sin(angles) - 1)], 1)
    flare = b.maybe(0.3, 0.02, 0.08)
    outline = np.array([(x, low), (x + t, low), *(crown if roll else [(x + t + flare, elbow), (x + flare, elbow)])])
    ahead = z + b.maybe(0.5, -0.08, 0.03)
    b.pair(
        extrude(outline, Z, -z - t, ahead)
        if roll or b.chance(0.4)
        else padded(fillet(looped(outline), 0.03)[1:-1], Z, -z - t, ahead, 0.02),
        "arm",
        "body upper",
    )
    if b.chance(0.4 * b.loose + 0.05):
        centre = outline.mean(0)
        b.pair(
            extrude(centre + (outline - centre) * b.real(0.8, 1), Z, ahead, ahead + b.size(0.004, 0.03)), "arm", "body"
        )
    with b.placed(leaning(low, 0.005 - z, rake)):
        wide, tall = x + t * b.choose({0.1: 1, 0.9: 1}), high - low
        b.add(shifted(curved_board(b, wide, 0, tall, t, b.maybe(0.4, 0.01, 0.03)), z=0.03 - t), "back", "body upper")
        if high > elbow + 0.25 and b.chance(0.6):
            half, reach = (high - elbow) / 2 + 0.02, b.real(0.08, 0.15)
            wing = padded(rectangle(reach, half, reach * 0.8), X, 0, min(t, 0.08), 0.02)
            b.pair(
                shifted(wing, z=reach - t / 2).moved(pose(x - 0.01, tall - half - 0.02, 0, Y, b.real(0, 0.3))),
                "arm",
                "body upper",
            )
        studs(b, [(x * u, tall * v, 0) for u in (0.25, 0.7)[: b.count(1, 2)] for v in (0.65, 0.85)], Z, 0.2)
    pad, spots = b.maybe(0.9, 0.07, 0.17), middles(places) * x
    if pad:
        one = cushion(b, x / places, z + 0.01, deck - 0.004, deck + pad)
        b.add([shifted(one, spot, 0, 0.015) for spot in spots], "seat", b.choose({"deck": 1, "body deck": 1}))
    lean = -z - rake * (deck + pad - low)
    if b.chance(0.45):
        thick = b.real(0.05, 0.09)
        one = pillow(b, x / places, max(high - deck - pad, 0.3) * b.real(0.45, 0.6), thick)
        with b.placed(leaning(deck + pad - 0.02, lean + thick, rake + b.real(0, 0.12))):
            b.add([shifted(one, spot) for spot in spots], "back")
    if b.chance(0.2):
        pillows(b, x, deck + pad, lean + 0.08)
    with b.placed(pose(z=-t / 2)):
        if b.chance(0.35 * b.loose):
            b.add(
                box(
                    0.01 - x - t,
                    x + t - 0.01,
                    low - b.size(0.002, 0.02),
                    low + 0.001,
                    0.01 - z - t / 2,
                    z + t / 2 - 0.01,
                ),
                "base",
                "body",
            )
        if low > 0.1 and b.chance(0.45):
            _plinth_frame(b, x + t * 0.8, z + t * 0.3, low)
        else:
            bases.feet(b, x + t * 0.85, z + t * 0.35, low + 0.003)
    b.join({"body": 4, "upper": 2, "upper deck": 1, "": 2}, loose=0.5)


def _plinth_frame(b: Build, x: float, z: float, h: float) -> None:
    """Two frames of square tube or wood, each with two legs, and the bars that tie them under a body."""
    r = b.real(0.008, 0.02)
    turned, section = b.chance(0.4), rectangle(r, r)
    x, z = (z, x) if turned else (x, z)
    with b.placed(pose(angle=np.pi / 2 * turned)):
        path = [(z, 0), (z, h - r), (-z, h - r), (-z, 0)]
        b.pair(sweep(profile(x, looped(path) if b.chance(0.25) else path), section), "leg", "under")
        b.ends(across(x - r, h - r, z * b.choose({1.0: 1, b.real(0.5, 0.95): 1}), section), "rail", "under")


def cushioned_frame(b: Build) -> None:
    """Loose cushions on a low platform, with a railing, slats or a woven wall on up to three sides."""
    places = b.choose({1: 6, 2: 2, 3: 0.6})
    x, z, h = places * b.real(0.27, 0.38), b.real(0.27, 0.38), b.real(0.16, 0.34)
    section, high = stock(b, b.size(0.01, 0.03), 0.3), h + b.real(0.28, 0.52)
    sides, rake = b.pick(none=1, back=3, corner=2, arms=4), b.maybe(0.5, 0.03, 0.14)
    elbow = high if sides == "corner" else h + (high - h) * b.real(0.55, 1)
    rear = post([(x, 0, -z), (x, h, -z), (x, high, -z - rake)][: 2 + (sides != "none")], section)
    front, arm = post([(x, 0, z), (x, h, z)], section), post([(x, 0, z), (x, elbow, z)], section)
    b.pair(rear.mesh, "leg", "rear body")
    bases.aprons(b, front, rear, h, b.real(0.03, 0.08))
    top(b, x, z, h - 0.018, h + 0.002, "seat", 3)
    woven = b.chance(0.25)
    for way, armed in ((np.eye(4), sides in ("arms", "corner")), (FLIP, sides == "arms")):
        with b.placed(way):
            b.add((arm if armed else front).mesh, "leg", "wing body" if armed else "")
    if sides != "none":
        _wall(b, rear.flipped(), rear, h, high, "back", "rear body", woven)
    if sides in ("arms", "corner"):
        with b.placed(*(np.eye(4), FLIP)[: 1 + (sides == "arms")]):
            _wall(b, arm, rear, h, elbow, "arm", "wing body", woven)
    if b.chance(0.65):
        pad, spots, wide = (
            b.real(0.06, 0.18),
            middles(places) * (x - 0.015),
            (x - 0.015) / places,
        )
        b.add([shifted(cushion(b, wide, z - 0.01, h, h + pad), spots[0], 0, 0.01)], "seat")
        b.add([shifted(b.meshes[-1], spot - spots[0]) for spot in spots[1:]], "seat")
        if sides != "none":
            t, half = b.real(0.08, 0.18), b.real(0.13, 0.24)
            one = (
                pillow(b, wide, half, t / 2)
                if b.chance(0.5)
                else shifted(cushion(b, wide, half, -t / 2, t / 2, Z), y=half)
            )
            with b.placed(leaning(h + pad - 0.015, t / 2 + 0.01 - z, rake * 2)):
                b.add([shifted(one, spot) for spot in spots], "back")
            if b.chance(0.35):
                pillows(b, x, h + pad, t - z)
    b.join({"deck rear wing": 4, "rear wing deck": 2, "body": 2.5, "rear deck": 1}, loose=0.4)


def _wall(b: Build, one: Post, other: Post, low: float, high: float, label: str, joins: str, woven: bool) -> None:
    if woven:
        b.add(
            rail(one, other, (low + high) / 2, rectangle(one.half.min() * 0.9, (high - low) / 2), sink=0.003),
            label,
            joins,
        )
    else:
        infill(b, one, other, low + 0.03, high, label, joins, curved=False)


def crossed_lounge_chair(b: Build) -> None:
    """Two slabs of upholstery on side frames that cross in flat curves. Or the stool that goes with it."""
    x, z, h, rise = b.real(0.25, 0.37), b.real(0.24, 0.33), b.real(0.27, 0.38), b.maybe(0.8, 0.35, 0.55)
    section, hip, rake = (
        rectangle(b.real(0.01, 0.02), b.real(0.005, 0.016)),
        h - b.real(0.02, 0.08) * (rise > 0),
        b.real(0.25, 0.55),
    )
    sag, head = b.maybe(0.7, 0.02, 0.08), (-z - rake * rise, hip + rise)
    long = profile(x, [(z + 0.03, 0), (0, hip * 0.5 - sag), (-z, hip), *[head] * (rise > 0)], 0.3)
    short = profile(x, [(z, h), (-z * 0.4, hip - sag), (-z * 0.9, sag), (-z - 0.1, 0)], 0.25)
    b.pair(sweep(long, section), "leg", "side under")
    b.pair(sweep(short, section), "leg", "side under")
    b.add(
        [across(x, y, at, section[:, ::-1]) for at, y in ((z, h), (-z * 0.85, hip - 0.01), head)[: 2 + (rise > 0)]],
        "rail",
        "under",
    )
    t, wide = b.real(0.04, 0.12), x + b.real(-0.02, 0.03)
    for label, ends in (("seat", [(z + 0.02, h), (-z, hip)]), ("back", [(-z, hip + t * 0.7), head]))[: 1 + (rise > 0)]:
        line = profile(0, ends)
        b.add(webbing(line, wide, t, t * 0.48), label)
        if b.chance(0.3 * b.loose):
            strap = webbing(line, 0.02, 0.004)
            b.add([shifted(strap, u * x) for u in np.linspace(-0.8, 0.8, b.count(3, 7))], "rail")
    b.join({"under": 3, "side": 2}, loose=0.4)


def pouf(b: Build) -> None:
    """A round or square footstool: a body, perhaps a lid or piping, and feet or a low frame."""
    x, low, h = b.real(0.17, 0.4), b.size(0.02, 0.3), b.real(0.36, 0.48)
    z, is_round = x * b.choose({1.0: 1, b.real(0.5, 1): 1}), b.chance(0.35)
    outline, lid = (
        oval(x, z, 20) if is_round else rectangle(x, z, b.real(0.015, 0.08)),
        b.maybe(0.6, 0.15, 0.5) * (h - low),
    )
    b.add(padded(outline, Y, low, h - lid, b.size(0.005, 0.04)), "seat", "deck")
    if lid:
        b.add(
            padded(outline * b.real(0.95, 1.04), Y, h - lid - 0.002, h, 0.03, b.maybe(0.6, 0.005, 0.03)), "seat", "deck"
        )
    if b.chance(0.3 * b.loose):
        b.add(
            [pierced(outline * 1.015, outline * 0.97, Y, y - 0.004, y + 0.004) for y in (low + 0.015, h - lid - 0.015)],
            "other",
        )
    inset = 0.68 if is_round else 0.92
    if low > 0.15:
        seat_base(b, x * inset, z * inset, low + 0.002, is_round, pedestal=0.5)
    else:
        bases.feet(b, x * inset, z * inset, low + 0.002)
