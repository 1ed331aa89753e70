"""Seats that stand on a separate understructure: stools, benches, shells and swivel chairs."""

import numpy as np

from imagine_training.data.furniture import bases
from imagine_training.data.furniture.backs import hoop_back, loop_arms, posts_on_seat, spindle_back, spine_back
from imagine_training.data.furniture.bases import SIDE
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.joinery import seat_height, shell
from imagine_training.data.furniture.panels import cushion, leaning, rounded_polygon, seat_outline, slab, top
from imagine_training.data.furniture.posts import post, rail
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    oval,
    padded,
    pierced,
    pose,
    rectangle,
    shifted,
    tray,
)
from imagine_training.data.furniture.undercarriages import seat_base, swivel_base


def stool(b: Build) -> None:
    h, t = b.choose({b.real(0.25, 0.48): 3, b.real(0.56, 0.8): 2}), b.size(0.014, 0.07)
    x = b.real(0.14, 0.22)
    if b.chance(0.55):
        outline = oval(x, sides=24) if b.chance(0.85) else rounded_polygon(b.choose({3: 2, 6: 1}), x * 1.3, x * 0.7)
        b.add(
            padded(outline, Y, h, h + t, t * 0.4, t * 0.1) if t > 0.035 else slab(b, outline, h, h + t), "seat", "deck"
        )
        seat_base(b, x * 0.68, x * 0.68, h + min(b.tenon, t / 2), True, legs=2, tubes=2)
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
        posts_on_seat(b, x * b.real(0.7, 0.93), 0.03 - z, h + t)
    seat_base(b, x - b.maybe(0.75, 0.01, 0.12), z - b.maybe(0.7, 0.005, 0.03), h, legs=6, tubes=0.7, pedestal=0, ends=4)


def plank_chair(b: Build) -> None:
    """A solid or padded seat that carries its own back, on any base."""
    h, x, z, t = seat_height(b), b.real(0.17, 0.25), b.real(0.17, 0.24), b.size(0.018, 0.08)
    style = b.pick(posts=2, spindles=3, hoop=2, spine=3)
    round_seat = style != "posts" and b.chance(0.4)
    z = x if round_seat else z
    outline = oval(x, sides=24) if round_seat else seat_outline(b, x, z, b.maybe(0.4, 0.05, 0.15))
    b.add(padded(outline, Y, h, h + t, t * 0.35) if t > 0.04 else slab(b, outline, h, h + t), "seat", "deck")
    if style == "posts":
        posts_on_seat(b, x * 0.72, -z * 0.82, h + t)
    elif style == "spindles":
        spindle_back(b, x * 0.95, z * 0.95, h + t)
    elif style == "hoop":
        hoop_back(b, x * (0.6 if round_seat else 0.75), -z * (0.68 if round_seat else 0.82), h + t)
    else:
        spine_back(b, x * b.real(0.8, 1), -z, h)
    if style != "spindles" and b.chance(0.2):
        loop_arms(b, x * 0.95, z * 0.8, h + 0.004)
    inset = 0.68 if round_seat else b.real(0.72, 0.88)
    seat_base(
        b,
        x * inset,
        z * inset,
        h + min(b.tenon, t / 2),
        round_seat,
        x * b.real(0.8, 1.1),
        pedestal=6 if style == "spine" else 0.4,
        radial=3 * round_seat,
    )


def shell_chair(b: Build) -> None:
    tub = b.chance(0.3)
    h = b.real(0.25, 0.44) if tub and b.chance(0.85) else seat_height(b)
    x, z = (b.real(0.26, 0.38), b.real(0.22, 0.3)) if tub else (b.real(0.19, 0.25), b.real(0.18, 0.24))
    rise = b.real(0.12, 0.35) if h > 0.55 else b.real(0.32, 0.75 if tub else 0.52)
    cup = b.real(0.1, 0.26) if tub else b.maybe(0.75, 0.008, 0.045)
    t = b.size(0.01, 0.09) if tub else b.size(0.006, 0.04)
    reach = b.real(0.5, 0.62) if tub else b.real(0.55, 0.85)
    power = 2 if cup < 0.02 else 5
    with b.placed(leaning(h, 0, b.maybe(0.3, 0.01, 0.04 + 0.1 * tub))):
        shell(b, x, z, rise, cup, t, power)
        if b.chance(0.5 if tub else 0.1):
            b.add(shifted(cushion(b, x * 0.75, z * 0.8, t * 0.9, t + b.size(0.025, 0.1)), z=z * 0.15), "seat")
    if not tub and b.chance(0.1):
        loop_arms(b, x, z * 0.8, h + cup * 0.6)
    elif tub and b.chance(0.1):  # a child's high chair, with its tray
        b.add(shifted(tray(rectangle(x, z * 0.5, 0.06), h + cup * 0.8, h + cup * 0.8 + 0.03, 0.008), z=z), "top")
    under = h + min(cup * reach**power * 0.8 + 0.001, t * 0.6)
    if b.chance(0.2):  # a plate between the shell and its legs
        under = h - b.real(0.008, 0.03)
        b.add(slab(b, rectangle(x * reach, z * 0.62, 0.03), under, h + 0.001), "base", "under")
    seat_base(b, x * reach, z * 0.62, under, False, x * b.real(0.85, 1.1), legs=3, radial=1, tubes=5, pedestal=4)


def swivel_chair(b: Build) -> None:
    """Separate pads for the seat, the back and perhaps the head and arms, on a column."""
    h, x, z, t = b.real(0.26, 0.46), b.real(0.21, 0.32), b.real(0.21, 0.3), b.size(0.04, 0.14)
    rake, rise, pad = b.real(0.08, 0.45), b.real(0.35, 0.7), t * b.real(0.6, 1.1)
    with b.placed(leaning(h, 0, b.maybe(0.4, 0.03, 0.15))):
        b.add(cushion(b, x, z, 0, t), "seat", "body")
        with b.placed(leaning(t * 0.5, 0.02 - z, rake)):
            low = 0.0
            for tall, wide in ((rise, x * b.real(0.8, 1)), (b.real(0.12, 0.28), x * b.real(0.5, 1)))[: b.count(1, 2)]:
                outline = rectangle(wide, tall / 2, b.size(0.03, 0.15))
                outline[:, 0] *= 1 + b.real(-0.18, 0.12) * outline[:, 1] / tall * 2
                b.add(shifted(padded(outline, Z, -pad, 0, 0.04, 0.015), y=low + tall / 2), "back", "body")
                low += tall - 0.004
        style = b.pick(none=2, loops=4, wings=2)
        if style == "loops":
            loop_arms(b, x, z * 0.8, 0.008)
        elif style == "wings":
            wing = shifted(cushion(b, z, 0.13, 0, b.real(0.04, 0.09), X), y=0.13)
            b.pair(wing.moved(pose(x - 0.03, 0, -0.02, Z, -b.maybe(0.7, 0.05, 0.4))), "arm", "body")
    swivel_base(b, b.real(0.25, 0.35), h + 0.003)
    b.join({"body": 1, "": 2})


def _trestle_steps(b: Build, x: float, h: float, run: float, z: float) -> None:
    """A stool of two splayed frames, tied by loose rails, with a step that rests on their stretchers."""
    section, splay, t = (
        rectangle(b.real(0.009, 0.016), b.real(0.016, 0.025)),
        b.maybe(0.7, 0.01, 0.05),
        b.real(0.014, 0.024),
    )
    front = post([(x + splay, 0, z + run * b.real(0.4, 1)), (x, h, z - 0.025)], section)
    rear = post([(x + splay, 0, -z - run * b.real(0, 0.6)), (x, h, 0.025 - z)], section)
    b.pair(front.mesh, "leg", "side")
    b.pair(rear.mesh, "leg", "side")
    bar, y = rectangle(b.real(0.008, 0.011), b.real(0.016, 0.028)), h * b.real(0.4, 0.55)
    for level in (h - bar[0, 1], y - bar[0, 1]):
        b.pair(rail(front, rear, level, bar, sink=b.tenon), "rail", "side")
    for upright, level, share in ((front, h, 0.9), (rear, h, 0.9), (front, y, 0.7), (rear, y * b.real(0.5, 1), 0.85)):
        if b.chance(share):
            b.add(rail(upright.flipped(), upright, level - bar[0, 1], bar, sink=b.tenon), "rail", "deck" * (level == h))
    outline = rectangle(x + b.real(0.015, 0.04), z + b.real(0, 0.02), b.maybe(0.5, 0.005, 0.03), 2)
    slot = outline * (0.25, 0.12)
    b.add(pierced(outline, slot, Y, h, h + t) if b.chance(0.5) else slab(b, outline, h, h + t), "seat", "deck")
    wide, _, near = front.at(y)
    wide, near = wide + section[0, 0] * b.choose({1: 1, -1: 1}), near + b.real(0, 0.09)
    b.add(box(-wide, wide, y, y + t, near - b.real(0.12, 0.22), near), "shelf")
    b.join({"side": 4, "side deck": 1})


def step_stool(b: Build) -> None:
    """Two or three treads between stepped boards or leaning legs."""
    count, x, rise, run, t = (
        b.choose({2: 4, 3: 1}),
        b.real(0.16, 0.25),
        b.real(0.15, 0.26),
        b.real(0.1, 0.2),
        b.real(0.012, 0.024),
    )
    h, tread = count * rise, b.real(0.13, 0.24)
    if b.chance(0.45):
        edges = [tread + run * (count - 1 - i) for i in range(count)]
        housed = b.chance(0.5)
        stairs = [p for i, edge in enumerate(edges) for p in ((edge, i * rise), (edge, (i + 1) * rise))]
        crest = h + b.real(0.03, 0.15)
        heel, arch = -b.maybe(0.6, 0.02, 0.08), b.maybe(0.65, 0.2, 0.6) * rise
        waist = [(tread + 0.03, rise + 0.07)] * (count == 2 and b.chance(0.5))
        gap = [(heel + 0.05, 0), (0.07, arch), (edges[0] - 0.07, arch), (edges[0] - 0.03, 0)] if arch else []
        corners = [(edges[0] + 0.02, 0), (edges[0], rise + 0.05), *waist, (tread, crest), (0, crest), (heel, 0), *gap]
        slope = fillet(corners, b.maybe(0.7, 0.03, 0.1))
        b.pair(extrude(slope if housed else [(0, 0), *stairs, (0, h)], X, x, x + t), "side")
        wide = x if housed else x + t + b.maybe(0.5, 0.005, 0.02)
        for i, edge in enumerate(edges):
            near = 0 if i == count - 1 else edges[i + 1]
            b.add(
                box(-wide, wide, (i + 1) * rise, (i + 1) * rise + t, near, edge), "seat" if i == count - 1 else "shelf"
            )
        deep = b.real(0.04, rise * 0.9)
        at = b.choose({0.01: 1, b.real(0.2, 0.8) * tread: 1})
        b.add(box(-x, x, h - deep, h, at, at + t), "rail")
        if b.chance(0.6):
            b.add(box(-x, x, rise - deep, rise, edges[0] - 0.02 - t, edges[0] - 0.02), "rail")
        return
    if b.chance(0.5):
        _trestle_steps(b, x, h, run, tread / 2)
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
