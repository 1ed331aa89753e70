"""Open shelving: on ladder-like ends, in a corner, or on wall brackets."""

import numpy as np

from imagine_models.geometry.mesh import Mesh, joined
from imagine_training.data.furniture.bases import UPRIGHT
from imagine_training.data.furniture.build import SWAP, Build
from imagine_training.data.furniture.ends import ladder_end, rail_section, spanning, tie_across
from imagine_training.data.furniture.panels import castor, shelf, slatted, top
from imagine_training.data.furniture.posts import post, rail, stock
from imagine_training.data.furniture.shapes import X, Y, Z, box, extrude, fillet, oval, pose, rectangle, shifted, sweep


def ladder_rack(b: Build) -> None:
    """Shelves between ladder-like ends, in one or more bays: shelving, a shoe rack, a trolley or a kitchen island."""
    x, z, h = b.size(0.17, 0.62), b.size(0.11, 0.33), b.choose({b.real(0.35, 1.0): 3, b.real(1.0, 2.0): 2})
    section, lean = stock(b, b.size(0.008, 0.028), 0.25), b.maybe(0.15, 0.3, 1.3) * z
    front = post([(x, 0, z), (x, h, z - lean)], section)
    rear, (hx, hz) = post([(x, 0, -z), (x, h, -z + lean * 0.55 * b.count(0, 1))], section), front.half
    count, lid = min(max(round(h / b.size(0.17, 0.5)), 1), 6), b.chance(0.6 if h < 1 else 0.25)
    levels = np.linspace(b.size(0.05, 0.25), h - b.real(0.05, 0.15) * (not lid), count + 1)[: count + 1 - lid].tolist()
    bays, start = b.choose({1: 8, 2: 1.2 * (x < 0.45)}), len(b.pieces)
    ladder_end(b, front, rear, levels[:: b.choose({1: 4, 2: 1, 9: 1})])
    end, bar = [p for p in b.pieces[start:] if p.mesh.vertices[0, X] > 0], rail_section(b, front, 0.025)
    one = shelf(b, x + hx * b.choose({-0.9: 3, 0: 1, 1: 1}), z + hz * b.count(-1, 1) * 0.9, b.size(0.008, 0.03), 2.5)
    ties, wheels = b.pick(none=5, top=2, all=1.2, rear=1.5, cross=1.5, panel=1.2), b.maybe(0.3 * (h < 1), 0.04, 0.09)
    for bay in range(bays):
        with b.placed(pose(2 * x * bay)):
            for y in levels[:: 1 + bay * b.count(0, 1)]:
                b.add(spanning(one, z, front, rear, y), "shelf", "body")
            deep = bar[:, 1].max()
            for y in {"top": [h], "all": levels, "rear": [levels[0], h * 0.9]}.get(ties, []):
                for upright, join in ((rear, "rear"), (front, "front"))[: 1 + (ties != "rear")]:
                    tie_across(b, upright, y - deep, bar, f"{join} ring")
            if ties == "cross":
                b.pair(
                    sweep([rear.at(h * 0.2), rear.flipped().at(h * 0.8)], oval(0.004, sides=6), (0, 0, 1)),
                    "rail",
                    "brace",
                )
            elif ties == "panel":
                spine = post(rear.path + np.array([0, 0, b.maybe(0.35 * (not lean), 0.5, 1) * z]), section)
                tie_across(b, spine, (h + levels[0]) / 2, rectangle(0.006, (h - levels[0]) * b.real(0.3, 0.5)), "rear")
            for piece in end * bay:
                b.add(piece.mesh, piece.label, " ".join(piece.joins))
            if lid:
                over = b.maybe(0.5, 0.005, 0.04) * (bays == 1)
                near, far = front.at(h)[Z], rear.at(h)[Z]
                with b.placed(pose(z=(near + far) / 2)):
                    top(
                        b,
                        x + (hx + over) * (bays == 1),
                        (near - far) / 2 + hz + over,
                        h,
                        h + b.size(0.012, 0.05),
                        "top",
                    )
    if bays == 1 and wheels:
        b.corners(shifted(castor(b, wheels), x, 0.002 - wheels, z), "hardware", b.pick(side=1, none=1))
        if b.chance(0.4):
            grip = [(x, h - 0.04, front.at(h)[Z]), (x + 0.08, h - 0.04, front.at(h)[Z])]
            grip += [(u, y, rear.at(h)[Z]) for u, y, _ in grip[::-1]]
            b.add(sweep(fillet(grip, 0.03), oval(0.008, sides=8), UPRIGHT), "handle")
    b.join({"side": 6, "side brace": 2, "side deck": 1, "front rear": 0.7, "under": 0.7, "": 0.7}, loose=0.5)


def corner_stand(b: Build) -> None:
    """Two ladders at a right angle, narrowing upwards, with quarter-round shelves between."""
    s, h, half = b.real(0.25, 0.5), b.size(0.6, 1.7), b.size(0.008, 0.02)
    section, narrow, apart = stock(b, half, 0.2, 0), b.choose({1.0: 1, b.real(0.35, 0.8): 2}), b.maybe(0.5, 0.04, 0.08)
    outer, inner = post([(s, 0, 0), (s * narrow, h, 0)], section), post([(apart, 0, 0), (apart, h, 0)], section)
    levels, arc = np.linspace(h * b.real(0.08, 0.25), h * b.real(0.85, 0.97), b.count(2, 5)), b.maybe(0.7, 0.5, 1)
    rungs = [
        rail(inner, outer, y, rectangle(half * 0.7, half)) for y in (*(levels - half), *[h - half] * b.chance(0.4))
    ]
    with b.placed(pose(angle=b.choose({0.0: 1, -np.pi / 4: 2}))):
        for turn, join in ((np.eye(4), "rear"), (SWAP, "wing")):
            b.add([p.mesh.moved(turn) for p in (outer, inner)[: 1 + bool(apart or join == "rear")]], "leg", join)
            b.add([rung.moved(turn) for rung in rungs], "rail", join)
        for y in levels:
            r = outer.at(y)[X]
            edge = fillet([(r, 0), (r, r), (0, r)], r * arc) if arc else [(r, 0), (0, r)]
            b.add(extrude([(0, 0), *edge], Y, y, y + 0.015), "shelf")
    b.join({"rear wing": 1})


def wall_shelf(b: Build) -> None:
    """Shelves on brackets, which stand out from uprights, a board or nothing at all."""
    x, z, h, t = b.size(0.2, 0.7), b.real(0.14, 0.4), b.size(0.3, 1.8), b.size(0.012, 0.04)
    mount, at, w = b.pick(uprights=5, board=1.5, none=1), x * b.real(0.6, 0.97), b.size(0.005, 0.02)
    levels = np.linspace(
        b.real(0.08, 0.2), h - b.real(0.04, 0.12), 1 if mount == "none" else b.count(2, 2 + int(h / 0.45))
    )
    places = (-at, 0.0, at) if x > 0.45 and b.chance(0.4) else (-at, at)
    drop, reach, taper = b.size(0.025, 0.16), b.real(0.7, 1), b.maybe(0.3, 0.05, 0.15)
    style = b.pick(wedge=3, angle=2, strut=1.5, none=1.5 * (mount != "none"))
    if mount == "uprights":
        one = post([(0, 0, -0.012), (0, h, -0.012)], stock(b, 0.0125, 0.25, 0)).mesh
        b.add([shifted(one, u) for u in places], "leg", "side")
        if b.chance(0.2):
            b.add([box(u - 0.015, u + 0.015, -0.025, 0, -0.04, z) for u in places], "base", "side")
        if b.chance(0.25):
            b.add(box(-x, x, h - 0.05, h, -0.034, -0.024), "rail")
    elif mount == "board":
        b.add(joined(slatted(b, Z, -x, x, 0, h, -0.02, 0)) if b.chance(0.35) else box(-x, x, 0, h, -0.016, 0), "back")
    one = shelf(b, x, z / 2, t, 0.7)
    for i, y in enumerate(levels):
        scale = 1 - taper * i
        d = z * scale * reach
        b.add(Mesh(one.vertices * (1, 1, scale) + (0, y, z * scale / 2), one.faces), "shelf", "deck")
        outline = [
            (0, y),
            (d, y),
            (d, y - 0.012),
            *[(0.012, y - 0.012), (0.012, y - drop)] * (style != "wedge"),
            (0, y - drop),
        ]
        solids = [extrude(outline, X, -w, w)]
        if style == "strut":
            solids.append(sweep([(0, y - drop * 0.9, 0.008), (0, y - 0.008, d * 0.8)], rectangle(w * 0.7, 0.004)))
        b.add([shifted(joined(solids), u) for u in places * (style != "none")], "hardware", "side deck")
    b.join({"": 4, "side": 1, "deck": 1})
