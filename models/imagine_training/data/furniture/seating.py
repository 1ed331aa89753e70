"""Chairs, stools and benches."""

import numpy as np

from imagine_models.geometry.mesh import Array, joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.bases import SIDE, UPRIGHT, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import (
    cushion,
    leaning,
    rounded_polygon,
    seat_outline,
    slab,
    slatted,
    top,
)  # fmt: skip
from imagine_training.data.furniture.posts import Post, infill, leg, post, rail, stock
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
    sheet,
    shifted,
    sweep,
    symmetric,
)  # fmt: skip

BACK = "rear upper body"
ARM = "side arm upper body"
FRAME_KITS = {
    "rear front": 4, "rear": 2.5, "side": 2, "side infill": 3, "side deck infill": 2, "rear deck": 1.5,
    "rear side": 2, "rear front deck": 1, "body": 1, "infill": 0.7, "infill deck": 0.7, "rear under": 0.5,
}  # fmt: skip
BASE_KITS = {"side": 3, "under": 2.5, "deck": 2, "deck side": 1, "side deck": 1, "front rear": 1, "ring": 1, "": 2}


def seat_height(b: Build) -> float:
    return b.choose({b.real(0.39, 0.47): 8, b.real(0.58, 0.78): 1.3, b.real(0.26, 0.38): 1})


def _rear_post(b: Build, x: float, z: float, h: float, high: float, section: Array) -> Post:
    """A rear leg that runs on up as the back: straight, kinked at the seat or curved."""
    kick, rake = b.maybe(0.7, 0.04, 0.22) * h, b.maybe(0.85, 0.06, 0.3) * (high - h)
    path = [(x, 0, z - kick), (x, h - 0.08, z), (x, h + 0.03, z), (x, high, z - rake)]
    line = fillet([path[0], (x, h, z + 0.005), path[3]], 0.3) if kick and b.chance(0.45) else np.array(path)
    return post(
        line, section, np.interp(line[:, 1], (0, h - 0.1, h + 0.05, high), (1 - b.maybe(0.4, 0.1, 0.35), 1, 1, 1))
    )


def _arms(b: Build, front: Post, rear: Post, y: float, rests: bool) -> None:
    """Arms from the back posts, resting on the front legs or else bending down to them."""
    start, end = rear.at(y), front.path[-1]
    if rests:
        section = rectangle(front.half[0] * b.size(1, 2.2), b.real(0.008, 0.015))
        ahead = end + np.array([0, section[0, 1], front.half[1] + b.maybe(0.6, 0.01, 0.05)])
        start = rear.at(ahead[1] + b.maybe(0.3, -0.03, 0.04)) + np.array([0, 0, rear.half[1] * 0.6])
        b.pair(sweep([start, ahead], section), "arm", ARM)
    else:
        section = tube(b, min(front.half.min(), 0.015))
        path = [start, (end[0], y, end[2] - b.maybe(0.5, 0.01, 0.06)), end - (0, 0.005, 0)]
        b.pair(sweep(fillet(path, b.maybe(0.8, 0.03, 0.12)), section), "arm", ARM)


def framed_chair(b: Build, x: float, z: float, h: float, high: float, armed: float, slats: float) -> None:
    """Four legs and aprons, the rear legs rising to hold the back."""
    section = stock(b, b.size(0.011, 0.026), 0.22)
    hx, hz = section.max(0)
    narrowing = b.maybe(0.4 * (x < 0.3), 0.05, 0.2)
    arms = b.pick(none=1 - armed, rests=armed * 0.65, bent=armed * 0.35)
    elbow = min(h + b.real(0.16, 0.26), high - 0.04)
    reach = elbow if arms == "rests" else h
    foot = (x + b.maybe(0.1, 0.01, 0.04), 0, z + b.maybe(0.25, 0.01, 0.07))
    front = leg(b, foot, (x, reach, z), section, 0.75 * h / reach)
    rear = _rear_post(b, x * (1 - narrowing), -z, h, high, section)
    b.pair(front.mesh, "leg", f"front {SIDE}")
    b.pair(rear.mesh, "leg", f"rear {SIDE}")
    bases.aprons(b, front, rear, h, b.size(0.025, 0.075))
    if b.chance(0.55 + 0.4 * (h > 0.55)):
        bases.stretchers(b, front, rear, h)
    if arms != "none":
        _arms(b, front, rear, elbow, arms == "rests")
    style = b.pick(board=4, pad=2.5, slatted=slats)
    t = b.real(0.025, 0.07) if style == "pad" else b.real(0.012, 0.03)
    over = b.maybe(0.6, 0.003, 0.02)
    wide = x - hx * 0.6 if arms == "rests" else x + hx + over
    z0, z1 = -z + hz * b.choose({1: 2, -1: 1, 0: 1}), z + hz + over
    low = h - t * b.maybe(0.15, 0.4, 0.9)
    with b.placed(pose(z=(z0 + z1) / 2)):
        outline = seat_outline(b, wide, (z1 - z0) / 2, narrowing)
        if style == "slatted":
            b.slats(slatted(b, Y, -wide, wide, (z0 - z1) / 2, (z1 - z0) / 2, low, low + t), "seat", "deck")
        else:
            pad = style == "pad"
            b.add(
                padded(outline, Y, low, low + t, t * 0.4, t * 0.15) if pad else slab(b, outline, low, low + t),
                "seat",
                "deck",
            )
        if style != "pad" and b.chance(0.08 + 0.4 * (z > 0.26)):
            b.add(cushion(b, wide - 0.02, z - 0.02, low + t, low + t + b.size(0.03, 0.12)), "seat")
    gap, head = (high - h) * b.real(0.1, 0.4), high - b.maybe(0.4, 0.005, 0.03)
    if b.chance(0.06 + 0.05 * slats):
        _leaning_panel(b, rear, h + 0.03, high + b.maybe(0.5, 0.02, 0.15))
    else:
        infill(b, rear.flipped(), rear, h + gap, head, "back", BACK, curved=x < 0.35)
    b.join(FRAME_KITS)


def _leaning_panel(b: Build, rear: Post, low: float, high: float) -> None:
    """A slatted or padded back that follows the rake of the posts."""
    start, end = rear.at(low), rear.path[-1]
    x, tall = start[0] - rear.half[0] * 0.9, high - low
    with b.placed(leaning(low, start[2], np.arctan2(start[2] - end[2], end[1] - low))):
        if b.chance(0.7):
            b.add(joined(slatted(b, Z, -x, x, 0, tall, -0.012, 0.012)), "back", BACK)
        else:
            b.add(shifted(cushion(b, x + 0.004, tall / 2, -0.02, b.real(0.02, 0.05), Z), y=tall / 2), "back")


def chair(b: Build) -> None:
    h = seat_height(b)
    scale = min(h / 0.4, 1)
    rise = b.real(0.2, 0.4) if h > 0.55 else b.real(0.3, 0.62) * scale
    framed_chair(b, b.real(0.16, 0.24) * scale, b.real(0.16, 0.23) * scale, h, h + rise, 0.2, 0.7)


def garden_seat(b: Build) -> None:
    h, x = b.real(0.27, 0.44), b.real(0.24, 0.34) if b.chance(0.6) else b.real(0.45, 0.85)
    framed_chair(b, x, b.real(0.2, 0.33), h, h + b.real(0.33, 0.6), 0.7, 12)


def seat_base(b: Build, x: float, z: float, h: float, round_seat: bool = False, **weights: float) -> None:
    """Any understructure for a seat of its own strength."""
    style = b.pick(**{"legs": 4, "radial": 6 * round_seat, "tubes": 3, "pedestal": 1.5, "ends": 0, **weights})
    if style == "legs":
        bases.four_legs(b, x, z, h, b.size(0.011, 0.026), shelves=0.4 + 4 * (x > 0.3))
    elif style == "radial":
        bases.radial_legs(b, min(x, z) * 1.2, h, b.size(0.011, 0.028))
    elif style == "tubes":
        bases.tubes(b, x, z, h, b.size(0.006, 0.014))
    elif style == "pedestal":
        bases.pedestal(b, b.real(0.19, 0.3), h, swivel=True)
    else:
        bases.two_ends(b, x, z, h, b.size(0.012, 0.025))
    b.join(BASE_KITS | {"under": 6 if style == "tubes" else 2.5})


def stool(b: Build) -> None:
    h, t = b.choose({b.real(0.25, 0.48): 3, b.real(0.56, 0.8): 2}), b.size(0.014, 0.07)
    x = b.real(0.14, 0.22)
    if b.chance(0.55):
        outline = oval(x, sides=24) if b.chance(0.85) else rounded_polygon(b.choose({3: 2, 6: 1}), x * 1.3, x * 0.7)
        b.add(
            padded(outline, Y, h, h + t, t * 0.4, t * 0.1) if t > 0.035 else slab(b, outline, h, h + t), "seat", "deck"
        )
        seat_base(b, x * 0.68, x * 0.68, h, True, legs=2, tubes=2)
    else:
        z = x * b.choose({1.0: 1, b.real(0.6, 1): 1})
        if t > 0.035:
            b.add(cushion(b, x, z, h, h + t), "seat", "deck")
        else:
            top(b, x, z, h, h + t, "seat")
        inset = b.maybe(0.8, 0.005, 0.03)
        seat_base(b, x - inset, z - inset, h, legs=7, tubes=2, pedestal=0.5, ends=1.5)


def bench(b: Build) -> None:
    x, z, h, t = b.real(0.3, 0.85), b.real(0.13, 0.26), b.real(0.3, 0.48), b.size(0.016, 0.05)
    top(b, x, z, h, h + t, "seat", slats=0.6)
    if b.chance(0.15):
        b.add(cushion(b, x - 0.01, z - 0.01, h + t, h + t + b.real(0.03, 0.08)), "seat")
    if b.chance(0.2):
        _posts_on_seat(b, x * b.real(0.7, 0.93), 0.03 - z, h + t)
    seat_base(b, x - b.maybe(0.75, 0.01, 0.12), z - b.maybe(0.7, 0.005, 0.03), h, legs=6, tubes=0.7, pedestal=0, ends=4)


def _posts_on_seat(b: Build, x: float, z: float, y: float) -> None:
    rise = b.real(0.25, 0.5)
    head = (x + b.maybe(0.4, 0.01, 0.04), y + rise, z - rise * b.maybe(0.9, 0.08, 0.28))
    rear = post([(x, y - 0.003, z), head], stock(b, b.size(0.009, 0.02), 0.5))
    b.pair(rear.mesh, "back", "upper")
    infill(b, rear.flipped(), rear, y + rise * b.real(0.15, 0.45), y + rise, "back", "upper", curved=x < 0.3)
    b.join({"upper": 2, "infill": 1, "": 1})


def _spindle_back(b: Build, x: float, z: float, y: float) -> None:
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


def _hoop_back(b: Build, x: float, z: float, y: float) -> None:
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


def _spine_back(b: Build, x: float, z: float, y: float) -> None:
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


def plank_chair(b: Build) -> None:
    """A solid or padded seat that carries its own back, on any base."""
    h, x, z, t = seat_height(b), b.real(0.17, 0.25), b.real(0.17, 0.24), b.size(0.018, 0.08)
    style = b.pick(posts=2, spindles=3, hoop=2, spine=3)
    round_seat = style != "posts" and b.chance(0.4)
    z = x if round_seat else z
    outline = oval(x, sides=24) if round_seat else seat_outline(b, x, z, b.maybe(0.4, 0.05, 0.15))
    b.add(padded(outline, Y, h, h + t, t * 0.35) if t > 0.04 else slab(b, outline, h, h + t), "seat", "deck")
    if style == "posts":
        _posts_on_seat(b, x * 0.72, -z * 0.82, h + t)
    elif style == "spindles":
        _spindle_back(b, x * 0.95, z * 0.95, h + t)
    elif style == "hoop":
        _hoop_back(b, x * (0.6 if round_seat else 0.75), -z * (0.68 if round_seat else 0.82), h + t)
    else:
        _spine_back(b, x * b.real(0.8, 1), -z, h)
    if style != "spindles" and b.chance(0.2):
        loop_arms(b, x * 0.95, z * 0.8, h + 0.004)
    inset = 0.68 if round_seat else b.real(0.72, 0.88)
    seat_base(b, x * inset, z * inset, h, round_seat, pedestal=6 if style == "spine" else 0.4, radial=3 * round_seat)


def shell(b: Build, x: float, z: float, rise: float, cup: float, t: float) -> None:
    """A moulded seat and back in one, the middle of its underside on y = 0. Its edges rise by `cup`."""
    rake, bend, lip = b.real(0.08, 0.35) * rise, b.real(0.06, 0.14), b.maybe(0.7, 0.01, 0.035)
    s, wrap = np.linspace(0, 1, 5), b.maybe(0.85, 0.015, 0.06) + cup * 0.7
    bend, back = min(bend, rise * 0.6), np.linspace(0, 1, 6)[1:]
    zs = np.r_[z, z * 0.88, z * 0.65, z * 0.1, -z + bend * (1 - s) ** 2 - rake * bend / rise * s**2]
    ys = np.r_[-lip, -lip * 0.3, 0, 0, bend * s**2]
    up = bend + (rise - bend) * np.sin(back * np.pi / 2) ** 1.3
    zs, ys = np.r_[zs, -z - rake * up / rise + b.maybe(0.5, 0.005, 0.025) * np.sin(back * np.pi)], np.r_[ys, up]
    waist, shoulder, corner = 1 - b.maybe(0.5 * (cup < 0.05), 0.05, 0.45), b.real(0.7, 1.05), b.real(0.55, 1)
    rows = np.arange(len(zs))
    widths = x * np.interp(rows, (0, 1, 2, 3, 7, 10, 11, 12, 13), (
        corner**0.5, corner**0.15, 1, 1, waist, shoulder, shoulder, shoulder * corner**0.3, shoulder * corner))  # fmt: skip
    u = np.sin(np.linspace(-1, 1, 9) * 1.3) / np.sin(1.3)
    edge = np.abs(u) ** (2 if cup < 0.05 else 4)
    lift = cup * np.interp(rows, (0, 2, 4, 8, 13), (0.15, 0.75, 1, 0.9 if cup < (rise - bend) * 0.6 else 0.5, 0))
    ahead = wrap * np.interp(rows, (2, 8, 13), (0, 1, 0.5))
    grid = np.stack([np.outer(widths, u), ys[:, None] + np.outer(lift, edge), zs[:, None] + np.outer(ahead, edge)], 2)
    b.add(sheet(grid, -t), "seat", "deck")


def shell_chair(b: Build) -> None:
    tub = b.chance(0.3)
    h = b.real(0.25, 0.42) if tub else seat_height(b)
    x, z = (b.real(0.26, 0.38), b.real(0.22, 0.3)) if tub else (b.real(0.19, 0.25), b.real(0.18, 0.24))
    rise = b.real(0.12, 0.35) if h > 0.55 else b.real(0.32, 0.75 if tub else 0.52)
    cup = b.real(0.08, 0.22) if tub else b.maybe(0.75, 0.008, 0.045)
    t = b.size(0.01, 0.09) if tub else b.size(0.006, 0.04)
    reach = b.real(0.5, 0.62) if tub else b.real(0.55, 0.85)
    with b.placed(pose(y=h)):
        shell(b, x, z, rise, cup, t)
        if b.chance(0.5 if tub else 0.1):
            b.add(shifted(cushion(b, x * 0.75, z * 0.8, t * 0.9, t + b.size(0.025, 0.1)), z=z * 0.15), "seat")
    if not tub and b.chance(0.1):
        loop_arms(b, x, z * 0.8, h + cup * 0.6)
    under = h + cup * reach ** (2 if cup < 0.05 else 4) * 0.8 + 0.001
    seat_base(b, x * reach, z * 0.62, under, legs=3, radial=1, tubes=5, pedestal=4)


def tube_chair(b: Build) -> None:
    """Two bent side frames, of tube or laminated wood, with a seat and back slung between."""
    h, x, z, rise = seat_height(b), b.real(0.19, 0.3), b.real(0.19, 0.27), b.real(0.3, 0.6)
    section = tube(b, b.real(0.008, 0.014)) if b.chance(0.75) else rectangle(b.real(0.018, 0.03), 0.01)
    (rx, r), bend, rake = section.max(0), b.size(0.04, 0.12), b.real(0.06, 0.35) * rise
    kick, elbow = b.maybe(0.8, 0.02, 0.1), h + min(b.real(0.17, 0.24), rise * 0.7)
    head, hip, knee, toe, heel = (
        (x, h + rise, -z - rake),
        (x, h, -z),
        (x, h, z),
        (x, 0, z + kick / 2),
        (x, 0, -z - kick),
    )
    style = b.pick(cantilever=2.5, stacking=4, looped=2.5)
    spine = [head, hip, knee]
    if style == "cantilever":
        spine += [(x, 0, z), heel]
    elif style == "stacking":
        spine = [*spine, toe] if b.chance(0.5) else [head, hip, heel]
        other = [(x, h, -z + bend), heel] if len(spine) == 4 else [hip, knee, toe]
        b.pair(sweep(fillet(other, bend), section), "leg", SIDE)
    else:
        out, reach = x + 2 * rx, -z - rake * (elbow - h) / rise
        path = [(out, elbow, reach), (out, elbow, z), (out, 0, z), (out, 0, heel[2])]
        if b.chance(0.5):
            path = list(looped(path)) if b.chance(0.5) else [path[3], *path[:3]]
        b.pair(sweep(fillet(path, bend * 0.7), section), "side", SIDE)
    line = fillet(spine, bend)
    if len(section) > 4 and b.chance(0.5):  # one tube goes up one side and down the other
        b.add(sweep(fillet(symmetric(spine[::-1]), bend), section), "frame", "under body")
    else:
        b.pair(sweep(line, section), "frame", SIDE if style != "looped" else "deck body")
    if style != "looped" and b.chance(0.25):
        out = x + rx
        arm = [(out, elbow, -z - rake * (elbow - h) / rise), (out, elbow, z * 0.6), (out, h, z * 0.6)]
        b.pair(sweep(fillet(arm, bend * 0.7), section), "arm", ARM)
    if b.chance(0.55):
        cross = sweep(symmetric([(x - rx * 0.8, h, z - bend)]), tube(b, r), UPRIGHT)
        b.ends(cross, "rail", "deck under body")
    t = b.size(0.008, 0.07)
    wide = x + rx * b.choose({-0.5: 1, 1: 1.0 * (style != "looped")})
    if b.chance(0.2):
        b.slats(slatted(b, Y, -wide, wide, bend * 0.3 - z, z, h, h + 0.022), "seat", "deck")
    else:
        b.add(shifted(cushion(b, wide, z - 0.01, h + r * 0.3, h + r + t), z=0.02), "seat", "deck")
    rear = post([hip, head], oval(rx))
    if b.chance(0.5):
        _leaning_panel(b, rear, h + rise * b.real(0.2, 0.55), h + rise)
    else:
        infill(b, rear.flipped(), rear, h + rise * 0.3, h + rise - 0.02, "back", BACK, curved=True)
    b.join({"side infill": 3, "body": 1, "under infill": 2, "infill": 1, "deck infill": 1}, loose=0.5)


def step_stool(b: Build) -> None:
    """Two or three treads between stepped boards or leaning legs."""
    count, x, rise, run, t = b.choose({2: 4, 3: 1}), b.real(0.16, 0.25), b.real(0.15, 0.26), b.real(0.1, 0.17), 0.018
    h, tread = count * rise, b.real(0.16, 0.24)
    if b.chance(0.45):
        edges = [tread + run * (count - 1 - i) for i in range(count)]
        housed = b.chance(0.5)
        stairs = [p for i, edge in enumerate(edges) for p in ((edge, i * rise), (edge, (i + 1) * rise))]
        crest = h + b.real(0.03, 0.15)
        slope = fillet(
            [(edges[0] + 0.02, 0), (edges[0], rise + 0.05), (tread, crest), (0, crest), (0, 0)], b.maybe(0.7, 0.03, 0.1)
        )
        b.pair(extrude(slope if housed else [(0, 0), *stairs, (0, h)], X, x, x + t), "side")
        wide = x if housed else x + t + b.maybe(0.5, 0.005, 0.02)
        for i, edge in enumerate(edges):
            near = 0 if i == count - 1 else edges[i + 1]
            b.add(
                box(-wide, wide, (i + 1) * rise, (i + 1) * rise + t, near, edge), "seat" if i == count - 1 else "shelf"
            )
        deep = b.real(0.04, rise * 0.9)
        b.add(box(-x, x, h - deep, h, 0.01, 0.01 + t), "rail")
        if b.chance(0.6):
            b.add(box(-x, x, rise - deep, rise, edges[0] - 0.02 - t, edges[0] - 0.02), "rail")
        return
    section, splay, z = rectangle(b.real(0.01, 0.018), b.real(0.016, 0.024)), b.maybe(0.5, 0.01, 0.04), tread / 2 - 0.02
    front = post([(x + splay, 0, z + run * (count - 1)), (x, h, z)], section)
    rear = post([(x + splay, 0, -z - b.maybe(0.7, 0.02, 0.1)), (x, h, -z)], section)
    b.pair(front.mesh, "leg", f"front {SIDE}")
    b.pair(rear.mesh, "leg", f"rear {SIDE}")
    bases.aprons(b, front, rear, h, b.real(0.03, 0.06))
    top(b, x + b.real(0.02, 0.04), z + 0.035, h, h + t, "seat")
    bearer = rectangle(0.009, 0.018)
    for y in rise * np.arange(1, count):
        b.pair(rail(front, rear, y - 0.018, bearer), "rail", SIDE)
        wide, _, near = front.at(y)
        b.add(box(-wide, wide, y, y + t, near - run, near + 0.03), "shelf")
    b.add(rail(rear, rear.flipped(), rise * b.real(0.5, 1), bearer), "rail", "rear")
    b.join({"side": 3, "front rear": 1, "side deck": 1})
