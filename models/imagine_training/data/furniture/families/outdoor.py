"""Seats for the garden and the beach: folding frames, sun beds, and slats laid along a profile."""

import numpy as np

from imagine_models.geometry.mesh import Array, joined
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.joinery import (
    across,
    back_rest,
    point_on,
    profile,
    rungs,
    seat_pan,
    studs,
    webbing,
)
from imagine_training.data.furniture.panels import leaning
from imagine_training.data.furniture.posts import post, rail
from imagine_training.data.furniture.shapes import (
    X,
    box,
    extrude,
    fillet,
    lathe,
    oval,
    rectangle,
    shifted,
    sweep,
    symmetric,
)


def _folding_frame(
    b: Build, x: float, line: list[tuple[float, float]], section: Array, bars: list[float], joins: str
) -> None:
    """Two side members tied by rungs at fractions of their length, or one tube bent over at the far end."""
    path = profile(x, line)
    if len(section) > 4 and b.chance(0.75):
        b.add(sweep(fillet(symmetric(path), b.real(0.03, 0.12)), section), "frame", joins)
        bars = [bar for bar in bars if bar < 0.9]
    else:
        b.pair(sweep(path, section), "leg", f"{joins} side")
    w = section[:, 0].max()
    rung = (
        oval(min(w, b.real(0.006, 0.012)), sides=8)
        if len(section) > 4 or b.chance(0.5)
        else rectangle(b.real(0.012, 0.022), 0.007)
    )
    b.add(rungs(path, bars, x + w * b.choose({-0.8: 2, 1: 1}), rung), "rail", joins)


def _folding_stock(b: Build, wood: float) -> Array:
    return (
        rectangle(b.real(0.008, 0.013), b.real(0.014, 0.025)) if b.chance(wood) else oval(b.real(0.008, 0.014), sides=8)
    )


def deck_chair(b: Build) -> None:
    """Three nested frames, the last of which props the first, and a cloth hung from the head to the knees."""
    section, x = _folding_stock(b, 0.8), b.real(0.24, 0.32)
    w, r = section.max(0)
    toe, head = np.array([b.real(0.25, 0.5), r]), np.array([-b.real(0.3, 0.6), b.real(0.7, 1)])
    heel, knee = np.array([-b.real(0.45, 0.75), r]), np.array([toe[0] + b.real(-0.05, 0.12), b.real(0.25, 0.42)])
    pivot, rest = toe + (head - toe) * b.real(0.6, 0.8), heel + (knee - heel) * b.real(0.03, 0.2)
    _folding_frame(
        b, x, [tuple(toe), tuple(head)], section, [b.real(0.03, 0.12), 0.98, *[0.94] * b.count(0, 1)], "front"
    )
    _folding_frame(
        b, x - 2 * w, [tuple(heel), tuple(knee)], section, [b.real(0.02, 0.08), 0.98, *[0.93] * b.count(0, 1)], "rear"
    )
    _folding_frame(b, x + 2 * w, [tuple(pivot + (pivot - rest) * 0.05), tuple(rest)], section, [0.96], "prop")
    t = np.linspace(0.01, 0.99, 9)[:, None]
    cloth = knee + (head - knee) * t - np.sin(t**0.8 * np.pi) * (b.real(0.03, 0.12), b.real(0.1, 0.22))
    b.add(webbing(profile(0, cloth), x - b.real(0.035, 0.07), b.size(0.002, 0.012)), "seat")
    if b.chance(0.25):
        y = b.real(0.48, 0.58)
        grip = toe + (head - toe) * y / head[1]
        b.pair(sweep(profile(x + w, [grip, (grip[0] + 0.42, y)]), rectangle(0.022, 0.009)), "arm")
        b.pair(sweep(profile(x, [(grip[0] + 0.35, y), toe + (head - toe) * 0.2]), section), "arm")
    studs(b, [(x + w, pivot[1], pivot[0])], X, 0.4)
    b.join({"front rear prop": 1}, loose=0.8)


def folding_chair(b: Build) -> None:
    """Long front legs that rise to hold the back, short rear legs that prop or cross them, and a hinged seat."""
    section, x, z, h = (
        _folding_stock(b, 0.45),
        b.real(0.18, 0.25),
        b.real(0.16, 0.21),
        b.choose({b.real(0.4, 0.47): 8, b.real(0.6, 0.75): 1}),
    )
    w, r = section.max(0)
    toe, head = np.array([z + b.real(0.02, 0.1), 0]), np.array([-z - b.real(0, 0.1), h + b.real(0.3, 0.48)])
    heel, crossed = (-z - b.real(0.04, 0.14), 0.0), b.chance(0.5)
    pivot = (z * b.real(0.5, 0.9), h - r) if crossed else tuple(toe + (head - toe) * (h + b.real(0.04, 0.18)) / head[1])
    _folding_frame(b, x, [tuple(toe), tuple(head)], section, [b.real(0.08, 0.25)] * b.chance(0.8), "front")
    line = [pivot, heel] if b.chance(0.3) else [heel, pivot]
    _folding_frame(b, x - 1.9 * w, line, section, [b.real(0.15, 0.35), *[0.95] * crossed], "rear")
    seat_pan(b, x - w * 0.7, z, h, 0, 4 if len(section) == 4 else 0.5)
    if b.chance(0.5):
        b.pair(sweep(profile(x - 1.5 * w, [(z * 0.9, h - r), (-z, h - r)]), section * 0.8), "rail", "deck")
    if not crossed and b.chance(0.6):
        b.pair(
            sweep(
                profile(x - 2.5 * w, np.array([(z * 0.2, h), np.add(heel, np.subtract(pivot, heel) * 0.45)])),
                rectangle(0.003, 0.009),
            ),
            "hardware",
            "rear",
        )
    with b.placed(leaning(head[1], head[0], np.arctan2(toe[0] - head[0], head[1]))):
        back_rest(b, x - w * 0.3, -b.real(0.09, 0.26), 0, "front", 3 if len(section) == 4 else 0.3)
    hinge = toe + (head - toe) * h / head[1]
    studs(b, [(x + w, hinge[1], hinge[0]), (x - w, pivot[1], pivot[0])], X, 0.5)
    b.join({"front rear deck": 1}, loose=0.8)


def director_chair(b: Build) -> None:
    """Legs that cross from side to side, under arms and back posts, with two cloths."""
    x, z, h = b.real(0.2, 0.28), b.real(0.17, 0.23), b.choose({b.real(0.4, 0.48): 5, b.real(0.65, 0.78): 1})
    section, elbow, high = _folding_stock(b, 0.75), h + b.real(0.17, 0.24), h + b.real(0.36, 0.48)
    w, r = section.max(0)
    for way in (1, -1):
        b.ends(
            sweep([(way * x, r, z - w * (2 + way)), (-way * x, h - r, z - w * (2 + way))], section, (0, 0, 1)),
            "leg",
            "under",
        )
    for y in (r, h - r)[b.chance(0.25) :]:
        b.pair(sweep(profile(x, [(z + 0.02, y), (-z - 0.02, y)]), section), "rail", "under")
    b.add(
        sweep(
            [(x * u, h - 0.02 * (1 - u * u), 0) for u in (-1, -0.5, 0, 0.5, 1)],
            rectangle(z * 0.92, 0.002),
            (0, 0, 1),
        ),
        "seat",
    )
    if b.chance(0.8):
        out, rake = x + 2 * w - 0.001, b.maybe(0.6, 0.02, 0.07)
        b.pair(sweep(profile(out, [(z - r, h - 0.06), (z - r, elbow)]), section), "arm", "side")
        b.pair(sweep(profile(out, [(r - z, h - 0.06), (r - z - rake, high)]), section), "frame", "side")
        b.pair(
            sweep(
                profile(out, [(z + 0.03, elbow + 0.008), (-z - rake, elbow + 0.008)]),
                rectangle(b.real(0.015, 0.028), 0.009),
            ),
            "arm",
            "side",
        )
        tall = b.real(0.06, 0.1)
        b.add(across(out, high - tall, r - z - rake * 0.85, rectangle(tall, 0.003), b.real(0.01, 0.05)), "back")
    b.join({"side under": 2, "side": 1}, loose=0.7)


def _laid(b: Build, line: Array, x: float, label: str, joins: str) -> None:
    """Slats side by side along a profile, loose in some loose builds."""
    length = float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())
    count = min(max(round(length / b.real(0.05, 0.12)), 2), 16)
    slat = rectangle(length / count * b.real(0.3, 0.46), b.real(0.006, 0.012))
    lift = np.array([0, 0.008, 0.008 * (label == "back")])
    b.slats(rungs(line + lift, (np.arange(count) + 0.5) / count, x, slat), label, joins)


def sun_bed(b: Build) -> None:
    """Two long rails, straight and hinged or in one wave, under cloth, slats or a mattress."""
    x, z, h, length = b.real(0.26, 0.35), b.real(0.45, 0.68), b.real(0.22, 0.38), b.real(0.55, 0.8)
    section, rake, wave = _folding_stock(b, 0.45) * 1.2, b.real(0.5, 1.2), b.maybe(0.4, 0.05, 0.16)
    w = section[:, 0].max()
    head = (-z - length * np.sin(rake), h + length * np.cos(rake))
    bed = profile(x, [(z, h), (z * 0.1, h + wave), (-z, h - wave * 0.2), *[head] * (wave > 0)], 0.2)
    lines = [(bed, "seat", "deck")] + [(profile(x - 2 * w, [(-z, h), head]), "back", "upper")] * (not wave)
    cover, tail = (
        b.pick(cloth=3, slats=3 * (len(section) == 4) + 0.3, mattress=2),
        -z - (not wave) * length * b.real(0.2, 0.8),
    )
    for line, label, joins in lines:
        side = profile(x, [(z, h), (tail, h)]) if label == "seat" and not wave else line
        b.pair(sweep(side, section), "frame", joins)
        b.add(rungs(side, [0.01, 0.99], line[0, 0], section[:, ::-1] * 0.8), "rail", joins)
        if cover == "slats":
            _laid(b, line, line[0, 0], label, joins)
        else:
            t = b.real(0.03, 0.08) if cover == "mattress" else b.size(0.003, 0.012)
            b.add(webbing(line, line[0, 0], t, t * 0.4), label, joins * (cover == "cloth"))
    wheel, hoops = b.maybe(0.35, 0.06, 0.11), len(section) > 4 and b.chance(0.6)
    for at, way in ((z * b.real(0.6, 0.85), 1), (-z * 0.85 if wave else tail + 0.08, -1)):
        y = float(np.interp(-at, -bed[:, 2], bed[:, 1])) if wave else h
        path = [(x, y, at), (x, wheel * (way < 0), at + way * b.real(0, 0.15))]
        if hoops:
            b.add(sweep(fillet(symmetric(path), 0.05), section), "leg", "under")
        else:
            b.pair(sweep(path, section), "leg", "under")
            b.add(rungs(np.array(path), [b.real(0.4, 0.8)], x, section * 0.7), "rail", "under")
        if wheel and way < 0:
            b.pair(
                shifted(lathe((wheel, wheel), (-w, b.real(0.03, 0.05)), X, 14), x + w, wheel, path[1][2]), "hardware"
            )
    if not wave and b.chance(0.5):
        b.pair(
            sweep(profile(x - w, [((head[0] - z) / 2, (h + head[1]) / 2), (tail + 0.03, h)]), section * 0.7),
            "rail",
            "prop",
        )
    if b.chance(0.45):
        b.pair(
            sweep(
                profile(
                    x + 1.5 * w, [(0.4 - z, h + wave * 0.5), (0.35 - z, h + 0.22), (-z - 0.1, h + 0.2), (-z, h)], 0.1
                ),
                section,
            ),
            "arm",
        )
    if b.chance(0.3):
        b.add(shifted(lathe((0.06, 0.06), (-x * 0.8, x * 0.8), X), 0, head[1], head[0] + 0.07), "other")
    b.join({"deck upper under": 2, "deck upper": 2}, loose=0.6)


def patio_chair(b: Build) -> None:
    """A slatted seat and a curved slatted back, bolted with loose beams between A-frames, hoops or plank legs."""
    x, z, h = b.real(0.21, 0.31) if b.chance(0.75) else b.real(0.5, 0.8), b.real(0.2, 0.29), b.real(0.3, 0.44)
    section, hip, rise = (
        rectangle(b.real(0.009, 0.02), b.real(0.016, 0.035)),
        h - b.maybe(0.7, 0.01, 0.1),
        b.real(0.36, 0.7),
    )
    (w, r), elbow, rake, v = section.max(0), h + b.real(0.17, 0.25), b.real(0.12, 0.45), b.real(0.009, 0.018)
    seat = profile(x - v, [(z, h), (0, (h + hip) / 2 - b.maybe(0.5, 0.01, 0.04)), (-z, hip)], 0.3)
    start = hip + b.real(-0.06, 0.04)
    back = profile(
        x - v,
        [(-z, start), (-z - rake * rise * b.real(0.25, 0.5), hip + rise / 2), (-z - rake * rise, hip + rise)],
        0.3,
    )
    for line, label, joins in ((seat, "seat", "deck"), (back, "back", "upper")):
        b.pair(sweep(line, rectangle(v, b.real(0.014, 0.024))), label, f"{joins} sling")
        if label == "back" and b.chance(0.35):
            b.add(rungs(line, [0.08, b.real(0.7, 0.97)], x - v, rectangle(0.022, 0.009)), label, f"{joins} sling")
            count, crown = min(round(2 * x / b.real(0.06, 0.12)), 13), b.maybe(0.5, 0.05, 0.2)
            picket, us = (
                rectangle(x / count * b.real(0.55, 0.85), 0.007),
                np.linspace(-1, 1, count) * (1 - 1.4 / count),
            )
            ends = [point_on(line, 0.08)[0], point_on(line, 0.97)[0]]
            b.slats(
                [
                    sweep(
                        [ends[0] * (u, 1, 1), (ends[1] + (ends[1] - ends[0]) * crown * (1 - u * u)) * (u, 1, 1)],
                        picket,
                    )
                    for u in us
                ],
                label,
                f"{joins} sling",
            )
        else:
            _laid(b, line, x - v * b.choose({0.0: 1, 1.8: 2}), label, f"{joins} sling")
    style, out, grip = b.pick(a=3, hoop=3, planks=2), x + w, -z - rake * (elbow - hip) * 0.8
    heads = (b.real(0.2, 0.6) * z, b.real(-0.4, 0.15) * z) if style == "a" else (z * b.real(0.7, 0.95), grip + r)
    front = post([(out, 0, z + b.real(0, 0.08)), (out, elbow, heads[0])], section)
    rear = post([(out, 0, -z - b.real(0.03, 0.2)), (out, elbow, heads[1])], section)
    b.pair(front.mesh, "leg", "side")
    b.pair(
        sweep(profile(out, [(z * 0.85, h - r), (rear.path[0, 2] - 0.15, r)]), section)
        if style == "planks"
        else rear.mesh,
        "leg",
        "side",
    )
    wide, t = w if style == "hoop" and b.chance(0.6) else b.real(0.022, 0.055), b.real(0.016, 0.03)
    b.pair(
        box(
            x,
            x + 2 * wide,
            elbow,
            elbow + t,
            grip - b.real(0.01, 0.06),
            heads[0] + r + (z * 0.4 if style == "a" else b.maybe(0.5, 0.01, 0.05)),
        ),
        "arm",
        b.choose({"side": 2, "arm": 1}),
    )
    if style != "planks" and b.chance(0.8):
        b.pair(rail(front, rear, hip - b.real(0.02, 0.15), rectangle(min(w, 0.01), r * 0.8)), "rail", "side")
    for upright, y in ((front, h), (rear, hip))[: b.count(0, 2 - (style == "planks"))]:
        b.add(
            rail(
                upright.flipped(), upright, y - b.real(0.035, 0.07), rectangle(0.01, b.real(0.018, 0.035)), sink=b.tenon
            ),
            "rail",
        )
    b.join({"side deck upper": 8, "side sling": 1}, loose=0.4)


def park_bench(b: Build) -> None:
    """Long slats that follow two or three ends of cast iron, bent strap or concrete."""
    x, z, h, rise = b.real(0.3, 0.95), b.real(0.18, 0.26), b.real(0.36, 0.46), b.maybe(0.85, 0.3, 0.5)
    section, rake = rectangle(b.size(0.01, 0.04), b.size(0.006, 0.025)), b.real(0.15, 0.4)
    at, r, bend = x - b.real(0.02, 0.15), section[:, 1].max(), b.maybe(0.7, 0.05, 0.2)
    seat, back = [(z, h), (-z, h - b.maybe(0.6, 0.01, 0.04))], [(-z - 0.02, h + 0.05), (-z - rake * rise, h + rise)]
    under = np.array([(z, h), seat[1], *back[1:] * (rise > 0)]) - (r * 0.5, r * 0.5)
    end = [sweep(profile(0, under, min(bend, 0.06)), section)]
    if b.chance(0.2):
        end.append(
            extrude([(z * 0.9, 0), (z * b.real(0.5, 0.9), h - r), (-z * 0.9, h - 0.04), (-z, 0)], X, -0.04, 0.04)
        )
    else:
        waist, toe, heel = b.real(0.3, 0.9) * z, z + b.real(-0.03, 0.06), -z - b.real(0, 0.15)
        end.append(sweep(profile(0, [(toe, 0), (waist, h * 0.55), (z * 0.8, h - r)], bend), section))
        end.append(sweep(profile(0, [(heel, 0), (-waist, h * 0.55), under[1] + np.array([0.02, 0])], bend), section))
        if b.chance(0.5):
            end.append(sweep(profile(0, [(waist + 0.02, h * 0.55), (-waist - 0.02, h * 0.55)]), section * 0.8))
    for place in (at, -at, 0)[: 2 + (x > 0.7 and b.chance(0.3))]:
        b.add([shifted(piece, place) for piece in end], "leg", "side")
    if rise and b.chance(0.55):
        y = h + b.real(0.17, 0.25)
        arm = profile(at, [(z * 0.85, h - r), (z * b.real(0.8, 1.1), y), (-z - rake * (y - h), y)], bend / 2)
        b.pair(sweep(arm, section), "arm", "side")
    t, wide, loose = b.real(0.008, 0.02), b.size(0.04, 0.16), b.chance(0.7 if b.loose else 0.3)
    for points, label, length in ((seat, "seat", 2 * z), (back, "back", rise * 0.9))[: 1 + (rise > 0)]:
        count = max(round(length / wide), 2)
        slat = rectangle(length / count * b.real(0.33, 0.47), t)
        line = profile(0, points) + t * np.array([0, label == "seat", label == "back"])
        slats = rungs(line, (np.arange(count) + 0.5) / count, x, slat)
        b.add(slats if loose else joined(slats), label)
    b.join({"side": 1}, loose=0.25)
