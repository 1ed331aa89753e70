"""Stools and benches built as frames: rungs between splayed legs, bent legs, shoe racks and storage boxes."""

import numpy as np

from imagine_training.data.furniture import bases
from imagine_training.data.furniture.backs import posts_on_seat
from imagine_training.data.furniture.bases import SIDE, UNDER
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.joinery import across, corner_blocks, profile, seat_pan
from imagine_training.data.furniture.panels import rounded_polygon, shelf, slab, top
from imagine_training.data.furniture.posts import infill, leg, post, rail, stock
from imagine_training.data.furniture.shapes import Z, fillet, hoop, oval, pose, rectangle, shifted, sweep


def rung_stool(b: Build) -> None:
    """Four legs tied at several heights, the rungs of the sides staggered against those of the ends."""
    h, x = b.choose({b.real(0.58, 0.78): 3, b.real(0.38, 0.48): 2, b.real(0.22, 0.35): 0.6}), b.real(0.1, 0.19)
    z, section = x * b.choose({1.0: 3, b.real(0.6, 0.95): 2}), stock(b, b.real(0.012, 0.022), 0.35)
    splay = np.array([b.maybe(0.85, 0.04, 0.14), b.maybe(0.85, 0.04, 0.14)]) * h
    splay[1] = splay[0] if x == z else splay[1]
    front = leg(b, (x + splay[0], 0, z + splay[1]), (x, h + min(b.tenon, 0.012), z), section)
    rear = front.flipped(Z)
    b.corners(front.mesh, "leg", SIDE)
    if b.chance(0.6):
        bases.aprons(b, front, rear, h, b.real(0.03, 0.07))
        corner_blocks(b, front, rear, h)
    rung = (
        oval(b.real(0.006, 0.011), sides=8)
        if b.chance(0.8 if front.round else 0.3)
        else rectangle(b.real(0.007, 0.011), b.real(0.01, 0.022))
    )
    low, step, stagger = h * b.real(0.18, 0.45), h * b.real(0.22, 0.33), b.maybe(0.6, -0.1, 0.12) * h
    braced = b.chance(0.15)
    for y in (low, low + step)[: 1 + b.chance(0.45 * (not braced))]:
        b.pair(rail(front, rear, y, rung, sink=b.tenon), "rail", SIDE)
        if b.chance(0.85):
            b.ends(rail(front.flipped(), front, y + stagger, rung, sink=b.tenon), "rail", f"brace {UNDER}")
    if braced:
        for one, other in ((front, rear), (rear, front)):
            b.pair(sweep([one.at(low + 0.02), other.at(h - 0.06)], rectangle(0.006, 0.009)), "rail", SIDE)
    over, t = front.half.max() + b.maybe(0.85, 0.005, 0.05), b.size(0.016, 0.05)
    if x == z and b.chance(0.55):
        b.add(slab(b, oval(x * 1.42 + over, sides=20), h, h + t), "seat", "deck")
    else:
        seat_pan(b, x + over, z + over, h - 0.001)
    if h > 0.5 and b.chance(0.2):
        posts_on_seat(b, x, -z, h + 0.008)
    b.join({"side": 4, "front rear": 2, "side deck": 1, "under": 1, "deck": 1, "": 2})


def bent_leg_stool(b: Build) -> None:
    """Three or four laminated or tubular legs, each bent in under the seat and screwed to it."""
    h, r, t, count = (
        b.choose({b.real(0.4, 0.46): 4, b.real(0.6, 0.75): 1}),
        b.real(0.14, 0.2),
        b.size(0.012, 0.035),
        b.count(3, 4),
    )
    section = (
        rectangle(b.real(0.014, 0.026), b.real(0.007, 0.013)) if b.chance(0.6) else oval(b.real(0.008, 0.012), sides=8)
    )
    phase, y = bases.radial_phase(b, count), h - section[:, 1].max()
    knee, splay, bend = r * b.real(0.85, 1.12), b.maybe(0.7, 0.03, 0.16) * h, b.real(0.04, 0.09)
    outline = oval(r, sides=20) if b.chance(0.6) else rounded_polygon(count, r * 1.3, r * b.real(0.3, 0.7))
    b.add(slab(b, outline, h, h + t).moved(pose(angle=phase)), "seat")
    if count == 4 and b.chance(0.45):  # two arches, crossed or side by side
        foot, head = np.array([knee + splay, 0, knee + splay]) * 0.71, np.array([knee * 0.71, y, knee * 0.71])
        way, middle = ((-1, 1, -1), []) if b.chance(0.5) else ((1, 1, -1), [np.array([b.real(0.015, 0.06), y, 0])])
        b.pair(sweep(fillet([foot, head, *middle, head * way, foot * way], bend), section, (1, 0, -1)), "leg", "under")
    else:
        line = profile(0, [(knee + splay, 0), (knee, y), (r * b.real(0.1, 0.5), y)], bend)
        b.around(sweep(line, section), count, phase, "leg", "under")
    if h > 0.55:
        b.add(hoop(knee + splay * 0.6 - 0.012, h * 0.4, oval(0.009, sides=6)), "rail", "under")
    b.join({"": 4, "under": 1})


def rack_bench(b: Build) -> None:
    """A bench on square legs with one or two racks for shoes, of rods, slats or boards between lower rails."""
    x, z, h = b.real(0.25, 0.65), b.real(0.12, 0.2), b.real(0.38, 0.55)
    section, above, t = stock(b, b.real(0.012, 0.025), 0.1), b.maybe(0.35, 0.05, 0.2), b.real(0.015, 0.03)
    front = post([(x, 0, z), (x, h + above, z)], section)
    rear, (hx, hz) = front.flipped(Z), front.half
    b.corners(front.mesh, "leg", SIDE)
    bases.aprons(b, front, rear, h, b.real(0.03, 0.07))
    bar, over = rectangle(min(hx, b.real(0.008, 0.013)), b.real(0.012, 0.028)), b.maybe(0.7, 0.005, 0.03)
    if above:
        b.pair(rail(front, rear, h + above - bar[0, 1], bar), "arm", SIDE)
    top(b, x - hx if above else x + hx + over, z + hz + over, h, h + t, "seat", 0.4)
    style, count, ends = b.pick(rods=3, slats=2, panel=3), b.count(2, 6), b.chance(0.5)
    for y in np.linspace(h * b.real(0.15, 0.35), h, b.count(2, 3))[:-1].tolist():
        b.pair(rail(front, rear, y, bar, sink=b.tenon), "rail", SIDE)
        if ends and style != "rods":
            b.ends(rail(front.flipped(), front, y, bar, sink=b.tenon), "rail", "rack")
        reach = x - bar[0, 0] + b.tenon / 2
        if style == "panel":
            b.add(shifted(shelf(b, reach, z - bar[0, 0], 0.015, 0), y=y - 0.005), "shelf", "rack")
        else:
            one = across(reach, y, 0, oval(0.006, sides=8) if style == "rods" else rectangle(0.007, z / count * 0.6))
            b.add([shifted(one, z=u * (z - hz) * (1 - 1 / count)) for u in np.linspace(-1, 1, count)], "shelf", "rack")
    b.join({"side": 3, "side rack": 3, "rack": 2, "deck rack": 1, "": 1})


def storage_bench(b: Build) -> None:
    """A box of panels or planks between four posts, under a lid to sit on."""
    x, z, h, low = b.real(0.22, 0.65), b.real(0.16, 0.28), b.real(0.38, 0.56), b.real(0.02, 0.12)
    section, rise, t = stock(b, b.real(0.015, 0.028), 0), b.maybe(0.25, 0.25, 0.45), b.real(0.014, 0.03)
    front, rear = post([(x, 0, z), (x, h, z)], section), post([(x, 0, -z), (x, h + rise, -z)], section)
    b.pair(front.mesh, "leg", "front side")
    b.pair(rear.mesh, "leg", "rear side")
    count, fill, thick, edge = (
        b.choose({1: 4, b.count(3, 6): 3}),
        b.real(0.8, 1),
        b.real(0.004, 0.01),
        b.maybe(0.5, 0.02, 0.035),
    )
    step, first = (h - low - 4 * edge) / count, len(b.pieces)
    for one, other, joins in ((front.flipped(), front, "front"), (rear, rear.flipped(), "rear"), (front, rear, "side")):
        add = b.pair if joins == "side" else b.add
        plank = rectangle(thick, step / 2 * (fill if count > 1 else 1))
        for i in range(count):
            add(rail(one, other, low + 2 * edge + step * (i + 0.5), plank, sink=b.tenon), "side", joins)
        for y in (low + edge, h - edge) if edge else ():
            add(rail(one, other, y, rectangle(0.011, edge), sink=b.tenon), "rail", joins)
    if len(b.pieces) - first > 16:
        b.kit.append(b.pick(front=1, side=1))
    b.add(shifted(shelf(b, x - thick, z - thick, 0.012, 0), y=low + 0.01), "base")
    over = b.maybe(0.7, 0.003, 0.02)
    with b.placed(pose(z=front.half[1] * (rise > 0))):
        top(b, x + front.half[0] + over, z + (front.half[1] + over) * (not rise), h, h + t, "seat", 0.8)
    if rise:
        infill(b, rear.flipped(), rear, h + 0.08, h + rise, "back", "rear", curved=False)
    b.join({"front rear side": 3, "front rear": 3, "side front rear": 3, "side": 1, "": 2})
