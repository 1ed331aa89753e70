"""Backs and arms that a seat carries, where no leg runs on up to hold them."""

import numpy as np

from imagine_models.geometry.mesh import Array
from imagine_training.data.furniture.bases import UPRIGHT, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import cushion, leaning  # fmt: skip
from imagine_training.data.furniture.posts import infill, post, stock
from imagine_training.data.furniture.shapes import Z, fillet, oval, padded, pose, rectangle, shifted, sweep, symmetric


def posts_on_seat(b: Build, x: float, z: float, y: float) -> None:
    rise = b.real(0.25, 0.5)
    head = (x + b.maybe(0.4, 0.01, 0.04), y + rise, z - rise * b.maybe(0.9, 0.08, 0.28))
    rear = post([(x, y - 0.003, z), head], stock(b, b.size(0.009, 0.02), 0.5))
    b.pair(rear.mesh, "back", "upper")
    infill(b, rear.flipped(), rear, y + rise * b.real(0.15, 0.45), y + rise, "back", "upper", curved=x < 0.3)
    b.join({"upper": 2, "infill": 1, "": 1})


def spindle_back(b: Build, x: float, z: float, y: float) -> None:
    """Spindles set round the rear of the seat under a bent rail, which may wrap round as arms."""
    wrap = b.choose({b.real(0.6, 1.0): 3, b.real(1.4, 2.0): 2})
    rise = b.real(0.18, 0.3) if wrap > 1.2 else b.real(0.28, 0.55)
    flare, rake = b.real(1.05, 1.3), rise * b.real(0.03, 0.2)

    def arc(angles: Array, scale: float, height: float, back: float) -> Array:
        return np.stack([x * scale * np.sin(angles), angles * 0 + height, -z * scale * np.cos(angles) - back], 1)

    crest = rectangle(b.size(0.012, 0.055), b.real(0.008, 0.014)) if b.chance(0.7) else oval(0.013, sides=10)
    line = arc(np.linspace(-1, 1, 11) * wrap * 1.1, flare, y + rise, rake)
    if len(crest) > 4 and b.chance(0.6):  # the rail bends down into the seat
        end = arc(np.array([wrap * 1.2]), 0.95, y - 0.004, 0)[0]
        line = fillet([end * (-1, 1, 1), *line, end], 0.05)
    b.add(sweep(line, crest, UPRIGHT if len(crest) == 4 else (0, 0, 1)), "back", "upper")
    count, rod = b.count(2, 8), oval(b.size(0.006, 0.012), sides=10)
    angles = np.linspace(-wrap, wrap, count) * (0.9 if count > 3 else 0.6)
    for low, high in zip(arc(angles, 0.9, y - 0.006, 0), arc(angles, flare * 0.99, y + rise, rake), strict=True):
        if low[0] > -1e-6:
            (b.pair if low[0] > 1e-6 else b.add)(sweep([low, high], rod), "back", "upper")
    b.join({"upper": 1}, loose=0.6)


def hoop_back(b: Build, x: float, z: float, y: float) -> None:
    """One bent hoop, holding spindles, a second hoop or a pad."""
    rise, section, bend = b.real(0.25, 0.52), tube(b, b.real(0.008, 0.014)), b.size(0.04, 0.2)
    style = b.pick(spindles=2, hoop=1, pad=3)
    with b.placed(leaning(y - 0.006, z, b.real(0.05, 0.25))):
        for scale in (1, 0.62)[: 1 + (style == "hoop")]:
            line = symmetric([(x * scale, 0, 0), (x * scale, rise * scale**0.5, 0)])
            b.add(sweep(fillet(line, bend), section, (0, 0, 1)), "back", "upper")
        if style == "pad":
            half = rise * b.real(0.2, 0.38)
            b.add(
                shifted(padded(rectangle(x, half, bend), Z, -0.008, b.size(0.01, 0.04), 0.012), y=rise - half),
                "back",
                "upper",
            )
        elif style == "spindles":
            rod = sweep([(0, 0, 0), (0, rise, 0)], oval(0.006, sides=10))
            b.add([shifted(rod, place) for place in np.linspace(-0.5, 0.5, b.count(2, 5)) * x], "back", "upper")
    b.join({"upper": 2, "": 1})


def spine_back(b: Build, x: float, z: float, y: float) -> None:
    """A pad or bent board on one or two uprights that come round from under the seat."""
    rise, rake, half = b.real(0.3, 0.6), b.real(0.03, 0.22), b.real(0.07, 0.24)
    half, apart = min(half, rise * 0.42), b.maybe(0.55, 0.25, 0.75) * x
    section = oval(0.01, sides=10) if apart else rectangle(b.real(0.02, 0.04), 0.007)
    r = section[:, 1].max()
    with b.placed(pose(0, y - r, z - 0.02)):
        path = [
            (apart, 0, 0.16),
            (apart, 0, 0),
            (apart, (rise - half / 2) * np.cos(rake), -(rise - half / 2) * np.sin(rake)),
        ]
        (b.pair if apart else b.add)(sweep(fillet(path, 0.05), section), "frame", "upper under")
        with b.placed(leaning(0, 0, rake)):
            pad = padded(rectangle(x, half, b.real(0.2, 0.9) * half), Z, 0, b.size(0.015, 0.08), 0.025)
            pad.vertices[:, 2] += b.maybe(0.7, 0.01, 0.04) * ((pad.vertices[:, 0] / x) ** 2 - 0.8)
            b.add(shifted(pad, y=rise - half), "back", "upper")
    b.join({"upper": 1, "": 2})


def loop_arms(b: Build, x: float, z: float, y: float) -> None:
    """Arms that rise from the edges of a seat: loops, or pads on posts."""
    high, out = y + b.real(0.17, 0.26), x + b.real(0, 0.04)
    section = tube(b, b.real(0.008, 0.014))
    if b.chance(0.55):
        path = [
            (x - 0.03, y, z * 0.5),
            (out, high, z * b.real(0.5, 0.8)),
            (out, high, -z * 0.7),
            (x - 0.03, y, -z * 0.6),
        ]
        b.pair(sweep(fillet(path, b.real(0.03, 0.08)), section), "arm", "arm")
    else:
        stem = sweep(fillet([(x * 0.5, y, 0), (out, y, 0), (out, high, 0)], 0.04), section, (0, 0, 1))
        b.pair(stem, "arm", "arm")
        b.pair(shifted(cushion(b, b.real(0.022, 0.045), z * 0.6, high, high + 0.028), out), "arm", "arm")
    b.join({"arm": 1})
