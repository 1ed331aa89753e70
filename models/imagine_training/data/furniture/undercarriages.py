"""What stands under a shell or a padded seat: swivel bases, bases of bent rod, or any other that suits."""

import numpy as np

from imagine_models.geometry.mesh import Mesh, joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.bases import SIDE, UNDER, UPRIGHT, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.joinery import across, profile
from imagine_training.data.furniture.panels import slab
from imagine_training.data.furniture.posts import UP, post, rail
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    box,
    fillet,
    hoop,
    lathe,
    looped,
    oval,
    pose,
    rectangle,
    shifted,
    stack,
    sweep,
    symmetric,
)

BASE_KITS = {"side": 3, "under": 2.5, "deck": 2, "deck side": 1, "side deck": 1, "front rear": 1, "ring": 1, "": 2}


def _wheel(b: Build, height: float) -> list[Mesh]:
    """A castor in its pieces: one wheel or two, a hood and a stem."""
    r, half, trail = height * b.real(0.36, 0.45), height * b.real(0.15, 0.4), b.maybe(0.7, 0.2, 0.6) * height / 2
    spans = [(-half, half)] if b.chance(0.6) else [(-half, -half * 0.25), (half * 0.25, half)]
    wheels = [shifted(lathe((r, r), span, X, 8), 0, r, trail) for span in spans]
    hood = box(-half * 0.5, half * 0.5, r * 0.8, r * 2.1, -0.008, trail + r * 0.5)
    return [*wheels, joined([hood, lathe((0.006, 0.006), (r * 2, height + 0.006), sides=6)])]


def swivel_base(b: Build, reach: float, h: float) -> None:
    """A star or a disc, a hub, a lift in one to three lengths, and the mechanism under the seat."""
    r, plate = b.real(0.018, 0.032), min(b.size(0.01, 0.06), h * 0.2)
    if b.chance(0.25):
        t, low = b.size(0.004, 0.02), min(b.size(0.02, 0.2), h * 0.45)
        s = np.linspace(1, 0, 5)
        b.add(lathe(r + (reach * 0.85 - r) * s ** b.real(1, 3), t + low * (1 - s) ** 2, sides=16), "base", "star under")
        b.add(lathe((reach * b.real(0.84, 0.88),) * 2, (0, t + 0.001), sides=16), "base", "star under")
        low += t
    else:
        low = _star(b, reach, r, min(b.maybe(0.7, 0.045, 0.075), h * 0.25), h)
    levels = [low - 0.01, *sorted(low + (h - plate - low) * b.real(0.2, 0.85) for _ in range(b.count(0, 2))), h - plate]
    lap, step = b.maybe(0.5, 0.005, 0.04), b.real(0.6, 0.88)
    for i in range(len(levels) - 1):
        b.add(
            lathe((r * step**i,) * 2, (levels[i] - lap * (i > 0), levels[i + 1] + 0.001), sides=10),
            "leg",
            "column under",
        )
    wide, deep = b.real(0.05, 0.11), b.real(0.06, 0.14)
    mount = stack(
        rectangle(wide, deep) if b.chance(0.65) else oval(deep), Y, (h - plate, h), (b.maybe(0.6, 0.01, 0.04), 0)
    )
    b.add(mount, "base", "mechanism deck under")
    if b.chance(0.45):
        tip = np.array([b.real(0.17, 0.27), h - plate - b.real(0, 0.03), b.real(-0.03, 0.08)])
        b.add(sweep([UP * (h - plate / 2), tip], oval(0.005, sides=6), UPRIGHT), "handle", "mechanism deck under")
        b.add(shifted(box(-0.01, 0.04, -0.006, 0.006, -0.015, 0.015), *tip), "handle", "mechanism deck under")
    if h > 0.56 and b.chance(0.7):
        y, ring, rod = h * b.real(0.35, 0.5), b.real(0.13, 0.22), oval(b.real(0.007, 0.011), sides=6)
        rest = (
            joined([hoop(ring, y, rod), across(ring, y, 0, rod)])
            if b.chance(0.5)
            else sweep(fillet(looped(symmetric([(ring, y, ring * 1.3), (0.02, y, 0)])), 0.04), rod, UPRIGHT)
        )
        b.add(rest, "rail", "column under")
    b.join({"star mechanism column": 5, "star deck": 2, "under": 1.5, "star mechanism": 2}, loose=0.65)


def _star(b: Build, reach: float, r: float, wheels: float, h: float) -> float:
    """Spokes round a hub, on castors or glides. Returns the height of the hub's top."""
    count, rise = b.choose({5: 6, 4: 3 - 2 * (wheels > 0), 3: 0.3}), min(b.maybe(0.85, 0.015, 0.1), h * 0.25)
    phase, foot = b.choose({0.0: 2, np.pi / count: 2, b.real(0, 1.5): 1}), wheels or b.maybe(0.6, 0.008, 0.025)
    section = (
        oval(b.real(0.009, 0.016), sides=8) if b.chance(0.4) else rectangle(b.real(0.01, 0.022), b.real(0.005, 0.016))
    )
    deep = section[:, 1].max()
    path = [(r * 0.5, foot + rise + deep), (reach, foot + deep)]
    if b.chance(0.5):
        path = [path[0], (reach * b.real(0.6, 1), foot + deep + rise * b.real(0.5, 1) + 0.012), (reach, foot)]
    b.around(sweep(profile(0, path, 0.05), section), count, phase, "leg", "star under")
    high = foot + rise + 2 * deep + b.real(0, 0.02)
    b.add(
        lathe((r * b.real(1.1, 1.6),) * 2, (max(foot + rise - b.real(0, 0.04), 0.01), high), sides=10),
        "base",
        "star under",
    )
    if foot:
        pieces = _wheel(b, foot) if wheels else [lathe((0.016, 0.01), (0, foot + 0.005), sides=8)]
        turn, whole = b.choose({0.0: 1, b.real(0, 6.3): 1}), not (b.loose and b.chance(0.4))
        for piece in [joined(pieces)] if whole else pieces:
            b.around(
                piece.moved(pose(z=reach - 0.006, angle=turn)), count, phase, "hardware", "" if wheels else "star under"
            )
    return high


def wire_base(b: Build, x: float, z: float, h: float, stance: float) -> None:
    """Single bent legs, hooked sledges, dowels braced by wires, or side frames tied by bars."""
    section = tube(b, b.size(0.005, 0.013))
    r, bend = section.max(), b.size(0.02, 0.07)
    fx, fz, y = max(x + b.real(0, 0.14) * h, stance), max(z + b.real(0.02, 0.16) * h, stance), h - r
    front = post([(fx, 0, fz), (x, y, z)], section)
    rear = post([(fx, 0, -fz - b.maybe(0.6, 0.01, 0.07)), (x, y, -z)], section)
    style = b.pick(single=3, sledge=3, dowels=2, frames=2, ends=1.5)
    if style == "single":
        inner = np.array([b.choose({0.08: 2, b.real(0.2, 0.5): 1}), 1, b.choose({0.08: 2, b.real(0.2, 1): 1})])
        for upright, joins in ((front, "front"), (rear, "rear")):
            b.pair(
                sweep(fillet([*upright.path, upright.path[1] * inner], bend), section, (1, 0, -0.3)),
                "leg",
                f"{joins} {SIDE}",
            )
        if b.chance(0.4):
            b.add(
                slab(b, rectangle(x * 0.6, z * 0.7, 0.03), y - b.maybe(0.5, 0.005, 0.02), h + 0.001),
                "base",
                f"deck {UNDER}",
            )
    elif style == "sledge":
        narrow = b.choose({1.0: 2, b.real(0.3, 0.8): 1})
        front, rear = (post([p.path[0], p.path[1] * (1, 1, narrow)], section) for p in (front, rear))
        path, hook = [*front.path[::-1], *rear.path], (b.choose({b.real(0.4, 0.8): 2, 0.02: 1}), 1, 1)
        path = [path[0] * hook, *path, path[-1] * hook] if b.chance(0.7) else list(looped(path))
        b.pair(sweep(fillet(path, bend), section, (0.1, 1, 0.1)), "leg", SIDE)
    elif style == "dowels":
        stick, drop = oval(b.real(0.012, 0.019)), b.maybe(0.6, 0.01, 0.04)
        front, rear = (post([p.path[0], p.path[1] - (0, drop, 0)], stick, (b.real(0.55, 1), 1)) for p in (front, rear))
        b.pair(front.mesh, "leg", "side under")
        b.pair(rear.mesh, "leg", "side under")
        low, wire = h * b.real(0.45, 0.8), oval(b.real(0.003, 0.006), sides=6)
        b.ends(
            sweep(fillet(symmetric([front.path[1] - (0, 0.02, 0), (x * 0.85, h, z)]), 0.02), section),
            "frame",
            "ring under",
        )
        for one, other in ((front, rear), (rear, front), (front, front.flipped()), (rear, rear.flipped()))[
            : b.choose({0: 1, 2: 1, 4: 2})
        ]:
            b.pair(sweep([one.at(low), other.at(y - drop - 0.01)], wire, UPRIGHT), "rail", "ring under")
    elif style == "frames":
        b.pair(sweep(fillet([*front.path, *rear.path[::-1]], bend * b.count(0, 1)), section), "leg", SIDE)
        b.ends(across(x - r * 0.8, y, z * b.real(0.4, 0.9), section), "rail", f"deck {UNDER}")
    else:
        for upright, joins in ((front, "front"), (rear, "rear")):
            path = [*upright.path, upright.path[1] * (0.5, 1, b.choose({1.0: 1, b.real(0.1, 0.6): 1}))]
            b.add(sweep(fillet(symmetric(path), bend), section), "leg", f"{joins} {UNDER}")
    if h > 0.55 or b.chance(0.15):
        low = h * b.real(0.3, 0.5)
        if b.chance(0.3):
            b.add(hoop(float(np.hypot(*front.at(low)[::2])) - r, low, oval(r * 0.8, sides=6)), "rail", UNDER)
        else:
            for upright in (front, rear)[: b.count(1, 2)]:
                b.add(rail(upright.flipped(), upright, low, section, sink=0.003), "rail", UNDER)
    b.join({"": 4, "under": 3, "ring": 1.5, "side": 1, "ring deck": 1})


def seat_base(
    b: Build, x: float, z: float, h: float, round_seat: bool = False, stance: float = 0.0, **weights: float
) -> None:
    """Any understructure for a seat of its own strength."""
    style = b.pick(**{"legs": 4, "radial": 6 * round_seat, "tubes": 3, "pedestal": 1.5, "ends": 0, **weights})
    if style == "pedestal" and b.chance(0.5):
        swivel_base(b, b.real(0.2, 0.33), h)
        return
    if style == "tubes" and b.chance(0.55):
        wire_base(b, x, z, h, stance)
        return
    if style == "legs":
        bases.four_legs(b, x, z, h, b.size(0.011, 0.02 if stance else 0.028), 0.4 + 4 * (x > 0.3), stance)
    elif style == "radial":
        bases.radial_legs(b, min(x, z) * 1.2, h, b.size(0.011, 0.028), stance)
    elif style == "tubes":
        bases.tubes(b, x, z, h, b.size(0.006, 0.014), stance)
    elif style == "pedestal":
        bases.pedestal(b, b.real(0.19, 0.3), h, swivel=True)
    else:
        bases.two_ends(b, x, z, h, b.size(0.012, 0.025))
    b.join(BASE_KITS | {"under": 6 if style == "tubes" else 2.5})
