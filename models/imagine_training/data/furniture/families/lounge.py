"""Upholstered seats, folding seats and loungers."""

import numpy as np

from imagine_models.geometry.mesh import joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.backs import loop_arms
from imagine_training.data.furniture.bases import UPRIGHT, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.joinery import pillows
from imagine_training.data.furniture.panels import cushion, leaning, slatted
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    lathe,
    loft,
    looped,
    middles,
    padded,
    pose,
    rectangle,
    sheet,
    shifted,
    sweep,
    symmetric,
)
from imagine_training.data.furniture.undercarriages import seat_base


def _tub(b: Build, x: float, z: float, low: float, arm: float, high: float, t: float) -> None:
    """Arms and back as one wall, which dips towards the front."""
    line = fillet(symmetric([(x + t / 2, z), (x + t / 2, -z - t / 2)]), b.size(0.05, 0.4))
    tangent = np.gradient(line, axis=0)
    normal = tangent[:, ::-1] * (-1, 1) / np.linalg.norm(tangent, axis=1, keepdims=True)
    tops = np.interp(line[:, 1], (-z, -z * 0.3, z), (high, arm + (high - arm) * b.real(0.1, 0.6), arm))
    flare, roll = b.maybe(0.6, 0.02, 0.08), b.choose({1.0: 3, b.real(1.2, 1.6): 1})
    out = np.array([-1, -1, -0.6 * roll, 0.6 * roll, roll, roll * 0.9, 1]) * t / 2 + flare * np.array(
        [0, 1, 1, 1, 1, 0.8, 0]
    )
    drop = np.array([0, 0.35, 0, 0, 0.35, 0.9, 0]) * t
    rings = np.empty((len(line), len(out), 3))
    rings[..., ::2] = line[:, None] + normal[:, None] * out[:, None]
    rings[..., 1] = tops[:, None] - drop
    rings[:, [0, -1], 1] = low
    b.add(loft(rings), "back", "body upper")


def _block_arms(b: Build, x: float, z0: float, z1: float, low: float, high: float, t: float) -> None:
    style = b.pick(soft=4, square=2, sloped=2, rolled=1.5)
    if style == "soft":
        arm = shifted(cushion(b, (z1 - z0) / 2, (high - low) / 2, x, x + t, X), 0, (low + high) / 2, (z0 + z1) / 2)
    elif style == "square":
        arm = box(x, x + t, low, high, z0, z1)
    elif style == "sloped":
        outline = [
            (z0, low),
            (z1, low),
            (z1 - b.maybe(0.5, 0.02, 0.1), high - 0.04),
            (z0 - 0.03, high + b.real(0, 0.15)),
        ]
        arm = padded(fillet(looped(outline), b.real(0.02, 0.1))[1:-1], X, x, x + t, 0.02)
    else:
        roll = shifted(lathe((t * 0.7, t * 0.7), (z0, z1 + 0.005), Z), x + t * 0.65, high - t * 0.5)
        arm = joined([box(x, x + t, low, high - t * 0.5, z0, z1), roll])
    b.pair(arm, "arm", "body upper")


def sofa(b: Build) -> None:
    """An armchair, a sofa or an upholstered dining chair."""
    places = b.choose({1: 7, 2: 2, 3: 1})
    dining = places == 1 and b.chance(0.3)
    x, z = places * b.real(0.21, 0.27 if dining else 0.36), b.real(0.21, 0.26 if dining else 0.36)
    low = b.real(0.28, 0.4) if dining else b.size(0.025, 0.24)
    deck = max(b.real(0.24, 0.36), low + b.real(0.05, 0.1))
    t, high, elbow = b.size(0.04, 0.08 if dining else 0.2), deck + b.real(0.35, 0.72), deck + b.real(0.2, 0.35)
    style = b.pick(tub=2.5, arms=5, bare=3 if dining else 1.2)
    b.add(cushion(b, x + 0.004, z, low, deck) if b.chance(0.5) else box(-x, x, low, deck, -z, z), "seat", "body deck")
    rake, wall = b.maybe(0.7, 0.05, 0.25), t * b.real(0.6, 1.2)
    if style == "tub":
        rake = 0.0
        _tub(b, x, z, low, elbow, high, t)
    else:
        wide = x + wall * (style == "arms" and b.chance(0.35))
        half = (high - low) / 2
        with b.placed(leaning(low, 0.004 - z + rake * 0.05, rake)):
            back = cushion(b, wide, half, -t, 0, Z) if b.chance(0.75) else box(-wide, wide, -half, half, -t, 0)
            b.add(shifted(back, y=half), "back", "body upper rear")
            if places == 1 and b.chance(0.08):
                b.add(shifted(cushion(b, x * 0.6, 0.08, -t, 0.01, Z), y=2 * half + 0.075), "back")
        if style == "arms":
            _block_arms(b, x, -z - t * (wide == x), z, low, elbow, wall)
        elif b.chance(0.3):
            loop_arms(b, x, z, deck - 0.02)
    pad = b.maybe(0.45 if dining else 0.85, 0.05, 0.16)
    count = places if b.chance(0.75) else 1
    spots = x * middles(count)
    if pad:
        one = cushion(b, x / count, z * 0.98, deck - 0.003, deck + pad)
        b.add([shifted(one, spot, 0, z * 0.04) for spot in spots], "seat", "deck")
    if not dining and b.chance(0.5):
        half = (high - deck - pad) * b.real(0.4, 0.6)
        one = cushion(b, x / count * b.real(0.85, 1), half, 0, b.real(0.08, 0.17), Z)
        with b.placed(
            leaning(deck + pad - 0.01, -z - rake * (deck + pad - low - 0.05), rake + b.maybe(0.4, 0.02, 0.1))
        ):
            b.add([shifted(one, spot, half) for spot in spots], "back")
    if not dining and b.chance(0.3 * b.loose):
        pillows(b, x, deck + pad, 0.08 - z)
    if b.chance(0.25 * b.loose):  # the dust cover underneath
        b.add(box(-x - t / 2, x + t / 2, low - b.size(0.002, 0.015), low + 0.001, -z - t / 2, z - 0.01), "base", "body")
    outer = x + wall * 0.7 * (style == "arms")
    behind = t * 0.8 * (not rake or dining)
    with b.placed(pose(z=-behind / 2)):
        if low > 0.17 and places == 1 and b.chance(0.5):
            seat_base(b, outer * 0.95, z * 0.9 + behind / 2, low + 0.002, pedestal=2)
        else:
            bases.feet(b, outer - 0.01, z - 0.01 + behind / 2, low + 0.002)
    b.join({"body": 4, "upper": 1.5, "deck": 1.5, "": 2}, loose=0.5)


def folding(b: Build) -> None:
    """Two crossed frames: a camp stool, a folding chair or a deck chair."""
    style = b.pick(stool=2, chair=5, deck=3)
    x, z, h = b.real(0.17, 0.28), b.real(0.16, 0.24), b.real(0.38, 0.48)
    bent = b.chance(0.5)
    section = tube(b, b.real(0.008, 0.012)) if bent else rectangle(b.real(0.008, 0.012), b.real(0.014, 0.022))
    rx, r = section.max(0)
    if style == "deck":
        z, h = b.real(0.35, 0.5), b.real(0.28, 0.38)
    toe, heel = np.array([x, 0, z * b.real(0.9, 1.3)]), np.array([x - 2 * rx, 0, -z * b.real(1, 1.4)])
    hip, knee = np.array([x, h, -z * (0.1 if style == "deck" else b.real(0.4, 0.7))]), np.array([x - 2 * rx, h, z])
    if style == "stool":
        toe[2], heel[2], hip[2] = z, -z, -z
    head = hip if style == "stool" else toe + (hip - toe) * (h + b.real(0.33, 0.5)) / h
    rung = tube(b, r * 0.7) if bent else rectangle(0.008, 0.016)
    for low, high, join in ((toe, head, "front"), (heel, knee, "rear")):
        inward = np.array([rx * 0.8, 0, 0])
        if bent:
            path = symmetric([low, high])
            b.add(sweep(fillet(looped(path) if style == "stool" else path, 0.05), section, (1, 0, 0.01)), "frame", join)
        else:
            b.pair(sweep([low, high], section), "leg", f"{join} side")
            b.add(sweep(symmetric([high + (low - high) * 0.03 - inward]), rung, (0, 0, 1)), "rail", join)
        if not bent or (style != "stool" and b.chance(0.7)):
            b.add(sweep(symmetric([low + (high - low) * b.real(0.1, 0.2) - inward]), rung, (0, 0, 1)), "rail", join)
    if style == "deck":
        prop = toe + (head - toe) * 0.78
        b.pair(sweep([prop, (x - rx, 0.02, heel[2])], section), "leg", "prop")
        t = np.linspace(0, 1, 9)[:, None]
        line = knee + (head - knee) * t - np.sin(t * np.pi) * (0, b.real(0.12, 0.22), 0.05)
        b.add(sheet(np.stack([line * (0, 1, 1) + (s * (x - 0.04), 0, 0) for s in (-1, 1)], 1), 0.004), "seat")
    else:
        wide, rear = x - rx * 0.9, hip[2] - r
        if not bent and b.chance(0.7):
            b.slats(slatted(b, Y, -wide, wide, rear, z + r, h, h + 0.024), "seat")
        else:
            b.add(
                shifted(cushion(b, wide, (z + r - rear) / 2, h, h + r + b.size(0.004, 0.03)), z=(z + r + rear) / 2),
                "seat",
            )
    if style == "chair":
        with b.placed(leaning(head[1], head[2], np.arctan2(toe[2] - head[2], head[1]))):
            tall = b.real(0.06, 0.2)
            count = 1 if bent else b.count(1, 3)
            slat = box(rx * 0.8 - x, x - rx * 0.8, -tall / count * 0.85, 0, -0.006, 0.006)
            b.add([shifted(slat, y=-0.02 - i * tall / count * 1.2) for i in range(count)], "back", "front")
    b.join({"front rear": 1})


def lounger(b: Build) -> None:
    """A long, low seat with a raised back."""
    x, z, h, length = b.real(0.27, 0.36), b.real(0.45, 0.7), b.real(0.2, 0.36), b.real(0.55, 0.8)
    rake, soft = b.real(0.4, 1.2), b.chance(0.45)
    if b.chance(0.3):
        crest = (0, h + length * np.cos(rake), -z - length * np.sin(rake))
        line = fillet([(0, h - 0.06, z + 0.3), (0, h + 0.02, z), (0, h + 0.02, -z), crest], 0.2)
        b.add(sweep(line, rectangle(x, b.real(0.02, 0.05), 0.018, 2)), "seat")
        seat_base(b, x * 0.9, z * 0.7, h + 0.002, pedestal=0, ends=2)
        return
    b.add(cushion(b, x, z, h, h + 0.05) if soft else joined(slatted(b, Y, -x, x, -z, z, h, h + 0.03)), "seat", "deck")
    with b.placed(leaning(h + 0.01, 0.01 - z, rake)):
        panel = shifted(cushion(b, x, length / 2, -0.02, 0.03, Z), y=length / 2)
        b.add(panel if soft else joined(slatted(b, Z, -x, x, 0, length, -0.015, 0.015)), "back")
    if b.chance(0.35):
        with b.placed(pose(z=-z * 0.5)):
            loop_arms(b, x, 0.3, h + 0.01)
    tail = length * np.sin(rake) * 0.7
    with b.placed(pose(z=-tail / 2)):
        b.pair(extrude(rectangle(z + tail / 2, 0.02) + np.array([0, h - 0.02]), X, x - 0.03, x), "rail", "under deck")
        b.ends(sweep(symmetric([(x - 0.03, h - 0.02, z)]), rectangle(0.015, 0.012), UPRIGHT), "rail", "under deck")
        seat_base(b, x - 0.005, z * b.real(0.7, 1), h - 0.038, pedestal=0)
