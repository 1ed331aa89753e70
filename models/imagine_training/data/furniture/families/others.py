"""Stands, easels, ladders, lamps, and free compositions for everything else."""

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.bases import UPRIGHT, tube
from imagine_training.data.furniture.build import FLIP_Z, Build
from imagine_training.data.furniture.contact import bounds
from imagine_training.data.furniture.ends import underframe
from imagine_training.data.furniture.panels import crested, shelf, slatted
from imagine_training.data.furniture.posts import leg, post, rail, stock
from imagine_training.data.furniture.shapes import (
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    hoop,
    lathe,
    oval,
    padded,
    pose,
    rectangle,
    shifted,
    sweep,
    symmetric,
    tray,
)


def planter(b: Build) -> None:
    """A trough, a basket or a bowl, held up on legs."""
    x, z, h, deep = b.size(0.14, 0.45), b.size(0.11, 0.22), b.size(0.3, 0.85), b.size(0.05, 0.22)
    if b.chance(0.5):
        b.add(tray(rectangle(x, z, b.maybe(0.5, 0.02, 0.1)), h, h + deep, 0.008, b.maybe(0.5, 0.005, 0.02)), "top")
    else:
        b.add(box(-x, x, h, h + 0.012, -z, z), "base", "deck basket")
        b.ends(joined(slatted(b, Z, -x, x, h, h + deep + 0.04, z, z + 0.015)), "side", "basket")
        b.pair(joined(slatted(b, X, -z, z, h, h + deep + 0.04, x, x + 0.015)), "side", "basket")
        b.kit += ["basket"] * b.chance(0.7)
    (bases.four_legs if b.chance(0.5) else underframe)(b, x - 0.02, z - 0.02, h, b.size(0.009, 0.02))
    b.join({"side": 2, "": 1, "under": 0.5})


def easel(b: Build) -> None:
    """Two frames that lean together or stand at an angle: an easel, a step ladder, an airer or a screen."""
    x, h, section = b.size(0.18, 0.4), b.size(0.6, 1.7), stock(b, b.size(0.008, 0.02), 0.3)
    screen, filling = b.chance(0.25), b.pick(rungs=3, board=2, treads=1.5)
    upright = post(
        [
            (x, 0, 0 if screen else h * b.real(0.15, 0.35)),
            (x * b.choose({1.0: 3, 0.7: not screen}), h, section[:, 1].max() * (not screen)),
        ],
        section,
    )
    levels, bar = np.linspace(h * b.real(0.15, 0.45), h * 0.96, b.count(2, 5)), tube(b, section.max(0).min() * 0.7)
    fold = b.real(0.4, 1.1)
    hinges = [pose(2 * x * np.cos(fold / 2) * i, angle=fold / 2 * (-1) ** i) for i in range(b.count(2, 3))]
    for i, place in enumerate(hinges if screen else [np.eye(4), FLIP_Z]):
        with b.placed(place):
            join, kind = f"leaf{i}", filling if screen or not i or b.chance(0.5) else "rungs"
            b.pair(upright.mesh, "leg", join)
            tread = rectangle(0.045, 0.009) if kind == "treads" and not screen else bar
            b.add(
                [rail(upright.flipped(), upright, y, tread) for y in (levels[[0, -1]] if kind == "board" else levels)],
                "rail",
                join,
            )
            if kind == "board":
                b.add(sweep(upright.at(levels[[0, -1]]) * (0, 1, 1), rectangle(upright.at(h)[X], 0.004)), "back", join)
    if not screen and b.chance(0.5):
        b.pair(rail(upright, upright.flipped(Z), h * b.real(0.25, 0.55), bar), "rail")
    b.join({"leaf0 leaf1 leaf2": 1, "": 1})


def plant_stand(b: Build) -> None:
    """Tiers of discs or trays between leaning legs."""
    count, h, foot = b.count(3, 4), b.size(0.4, 1.4), b.real(0.13, 0.28)
    upright = post([(0, 0, foot), (0, h, foot * b.real(0.3, 1))], stock(b, b.size(0.007, 0.018)))
    phase = bases.radial_phase(b, count)
    b.around(upright.mesh, count, phase, "leg", "under")
    square, dished = count == 4 and b.chance(0.6), b.chance(0.35)
    for y in np.linspace(h * b.real(0.12, 0.45), h - b.maybe(0.5, 0.03, 0.1), b.count(2, 4)).tolist():
        r = upright.at(y)[2]
        outline = rectangle(r * 0.72, r * 0.72) if square else oval(r, sides=24)
        b.add(
            tray(outline, y - 0.02, y + 0.02, 0.005) if dished else extrude(outline, Y, y - 0.008, y + 0.008), "shelf"
        )


def ladder(b: Build) -> None:
    """Two uprights with rungs or shelves: a ladder, a wall shelf, a towel or clothes rail."""
    x, h, section = b.size(0.17, 0.55), b.size(0.6, 1.9), stock(b, b.size(0.01, 0.022), 0.4)
    style = b.pick(ladder=2, shelves=2, clothes=2)
    upright = post([(x, 0, 0), (x, h, -h * b.maybe(0.7 * (style == "ladder"), 0.1, 0.3))], section)
    rung, levels = tube(b, section.max(0).min() * 0.8), np.linspace(h * b.real(0.1, 0.25), h * 0.93, b.count(2, 6))
    if style == "clothes" and b.chance(0.5):
        b.add(sweep(fillet(symmetric(upright.path), 0.08), rung, (0, 0, 1)), "frame")
        levels = levels[:1]
    else:
        b.pair(upright.mesh, "leg", "side")
    if style == "shelves":
        z = b.real(0.08, 0.18)
        one = shelf(b, x + b.real(0, 0.15), z, 0.02)
        b.add([shifted(one, 0, y, z + upright.half[1] * 0.9) for y in levels], "shelf")
    else:
        b.add([rail(upright.flipped(), upright, y, rung, sink=0.004) for y in levels], "rail")
    if style == "clothes":
        z = b.real(0.15, 0.28)
        b.pair(box(x - 0.018, x + 0.018, -0.03, 0, -z, z), "base", "side")
    b.join({"side": 1})


def lamp(b: Build) -> None:
    """A stem on a foot, under a shade or a crown of coat hooks."""
    h, r = b.size(0.25, 1.7), b.size(0.006, 0.02)
    foot = b.real(0.07, 0.1) + 0.07 * h
    if b.chance(0.3):
        b.around(leg(b, (0, 0, foot * 1.6), (0, h * b.real(0.3, 0.9), r), oval(r)).mesh, 3, 0, "leg")
    else:
        b.add(lathe((foot, foot, r * 2), (0, 0.015, b.real(0.02, 0.06)), sides=24), "base", "under")
        b.add(lathe((r, r), (0.015, h * 0.3)), "leg", "under stem")
    reach = b.maybe(0.3, 0.15, 0.4)
    path = [(0, h * 0.3, 0), (0, h, 0), (0, h + 0.1, reach), (0, h, reach)][: 4 if reach else 2]
    b.add(sweep(fillet(path, 0.1), oval(r)), "leg", "under stem")
    if h > 1.2 and not reach and b.chance(0.5):
        hook = sweep(fillet([(0, h - 0.2, 0), (0, h - 0.17, 0.12), (0, h - 0.05, 0.17)], 0.05), oval(0.008, sides=10))
        b.around(hook, b.count(3, 6), 0, "handle")
    else:
        wide, tall = foot * b.real(0.8, 1.5), b.real(0.1, 0.28)
        narrow = wide * b.real(0.3, 1)
        shade = lathe((wide, narrow, narrow - 0.003, wide - 0.003), (-tall, 0.01, 0, -tall), sides=20, closed=True)
        cap = lathe((narrow - 0.002, narrow - 0.002), (0, 0.01), sides=20)
        b.add(shifted(joined([shade, cap]), 0, h, reach), "other")
    b.join({"stem": 2, "under": 1, "": 1})


def _free_part(b: Build, scale: float) -> Mesh:
    x, y, z = (scale * b.size(0.15, 1) for _ in range(3))
    t = b.size(0.006, 0.025)
    style = b.pick(board=4, bar=3, block=1, disc=1, rod=2, bent=1.5, soft=1, tray=0.7, ring=0.4, cut=1)
    if style in ("board", "bar", "block"):
        return box(-x, x, 0, y if style == "block" else 2 * t, 0, 2 * t if style == "bar" else 2 * z)
    if style in ("disc", "rod"):
        return lathe((x, x), (0, t), sides=24) if style == "disc" else lathe((t, t * b.real(0.6, 1)), (0, 2 * y))
    if style == "bent":
        return sweep(fillet(symmetric([(x, 0, 0), (x, 0, z)]), 0.05), tube(b, t / 2), UPRIGHT)
    if style == "soft":
        return padded(rectangle(x, z, 0.03), Y, 0, y / 2, 0.02)
    if style == "cut":
        return extrude(crested(b, x, 0, 2 * z), Y, 0, t)
    return tray(rectangle(x, z), 0, y / 2 + 0.01, 0.004) if style == "tray" else hoop(x + t, 0, tube(b, t / 2))


def composition(b: Build) -> None:
    """Any shapes, each set against an earlier one, singly or in mirrored pairs."""
    x, z, h = b.size(0.15, 0.5), b.size(0.15, 0.4), b.size(0.1, 0.7)
    placed = [box(-x, x, h, h + b.size(0.015, 0.2), -z, z)]
    b.add(placed[0], "other")
    if b.chance(0.5):
        bases.feet(b, x, z, h)
    for _ in range(b.count(2, 6)):
        part = _free_part(b, max(x, z)).moved(pose(axis=b.count(0, 2), angle=np.pi / 2 * b.count(0, 3)))
        host, axis, sign = placed[b.count(0, len(placed) - 1)], b.choose({X: 1, Y: 3, Z: 1}), b.choose({1: 3, -1: 1})
        # The part's nearest face goes against the host's farthest, centred on it or flush with one edge.
        near, far = _extreme(part, axis, -sign), _extreme(host, axis, sign)
        align = np.array([b.choose({0.5: 2, 0.0: 1, 1.0: 1}) for _ in range(3)])
        part = shifted(part, *(far[0] + align * (far[1] - far[0]) - near[0] - align * (near[1] - near[0])))
        low, high = bounds([part])[:, 0, X]
        b.pair(part, "other") if low * high > 0 else b.add(part, "other")
        placed.append(part)


def _extreme(mesh: Mesh, axis: int, sign: int) -> Array:
    """The bounds (2, 3) of the vertices that lie farthest along an axis."""
    reach = mesh.vertices[:, axis] * sign
    points = mesh.vertices[reach > reach.max() - 1e-6]
    return np.array([points.min(0), points.max(0)])
