"""Connected things that no catalogue holds. Their layout cannot be guessed, so it must be read from the picture."""

from collections.abc import Iterator

import numpy as np

from imagine_models.geometry.mesh import Array
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import slab
from imagine_training.data.furniture.posts import post, stock
from imagine_training.data.furniture.shapes import ACROSS, X, Y, Z, board, box, oval, pose, rectangle, shifted, sweep

LABELS = (("side", "shelf", "back"), ("rail", "leg", "rail"))  # of boards across each axis, and of bars along it


def _members(b: Build, cells: list[int], wanted: int, boards: float) -> Iterator[tuple[bool, int, Array]]:
    """Whether each is a board, its axis, and its bounds (2, 3) on the lattice. None lies in another's place."""
    taken: list[tuple[tuple[bool, int], list[tuple[int, int]]]] = []
    for _ in range(4 * wanted):
        kind = flat, axis = b.chance(boards), b.choose({X: 2, Y: 3, Z: 1.2})
        spans = []
        for a, n in enumerate(cells):
            if (a != axis) == flat:
                low = b.count(0, n - 1) * b.chance(0.7)
                spans.append((low, n if b.chance(0.3) else b.count(low + 1, n)))
            else:
                at = b.count(0, n) * (not (flat and a == Z and b.chance(0.85)))  # a board in front would hide the rest
                spans.append((at, at))
        met = []
        for other, extents in taken:
            shared = [min(p[1], q[1]) - max(p[0], q[0]) for p, q in zip(spans, extents, strict=True)]
            if min(shared) >= 0:
                met.append(other == kind and 3 - shared.count(0) > flat)
        if not taken or (met and not any(met)):
            taken.append((kind, spans))
            yield flat, axis, np.array(spans).T
            if len(taken) == wanted:
                return


def scaffold(b: Build) -> None:
    """Boards and bars on a lattice, each meeting an earlier one."""
    cells = np.array([b.count(1, 3), b.count(2, 4), b.count(1, 2)])
    pitch = b.size(0.18, 0.45)
    steps = [
        [pitch * b.size(0.6, 1.5)] * n if b.chance(0.6) else [pitch * b.size(0.5, 1.6) for _ in range(n)] for n in cells
    ]
    lines = [np.cumsum([0, *step]) for step in steps]
    t, half, boards = b.size(0.005, 0.018), b.size(0.008, 0.025), b.choose({0.0: 1, 0.4: 2, 0.7: 2, 1.0: 2})
    section, butted, twinned = stock(b, half, 0.3, 0.2), b.chance(0.7), b.chance(0.35)
    wanted = b.count(5, 16) // (1 + twinned) + 1
    for flat, axis, (low, high) in _members(b, cells.tolist(), wanted, boards):
        start, stop = (np.array([line[i] for line, i in zip(lines, at, strict=True)]) for at in (low, high))
        trim = (min(t, half * 0.6) if butted and b.chance(0.6) else -t) * (high > low)
        start, stop, (u, v) = start + trim, stop - trim, ACROSS[axis]
        mesh = (
            board(axis, start[u], stop[u], start[v], stop[v], start[axis] - t, start[axis] + t)
            if flat
            else sweep([start, stop], section, np.eye(3)[u])
        )
        mesh, label = shifted(mesh, -lines[X][-1] * twinned), LABELS[not flat][axis]
        (b.pair if twinned and low[X] < cells[X] else b.add)(mesh, label)


def tiers(b: Build) -> None:
    """Plates of any shape, each held off the last by posts or fins that stand anywhere."""
    x, z, t = b.size(0.15, 0.5), b.size(0.13, 0.35), b.size(0.012, 0.04)
    section, rounded, alike = stock(b, b.size(0.01, 0.03), 0.5), b.chance(0.3), b.chance(0.5)
    y, pitch, below = 0.0, b.size(0.12, 0.45), np.array([[-x, -z], [x, z]])
    if b.chance(0.5):
        b.add(box(-x, x, -t, 0, -z, z), "base")
    for _ in range(b.count(2, 4)):
        half = np.array([x, z]) * (1 if alike else np.array([b.real(0.55, 1.1), b.real(0.7, 1.1)]))
        centre = below.mean(0) + half * (b.maybe(0.6, -0.7, 0.7), b.maybe(0.2, -0.5, 0.5))
        low, high = np.maximum(below[0], centre - half), np.minimum(below[1], centre + half)
        middle, (u, v) = (low + high) / 2, np.maximum((high - low) / 2 - 0.025, 0.02) * (0.68 if rounded else 1)
        rise = pitch * (1 if alike or b.chance(0.4) else b.size(0.5, 1.6))
        corners = [(i * u, k * v) for i in (1, -1) for k in (1, -1)]
        with b.placed(pose(middle[0], y, middle[1])):
            style = b.pick(posts=3, fins=2, one=1)
            if style == "fins":
                fins = [box(s * u - t / 2, s * u + t / 2, 0, rise, -v, v) for s in (1, b.real(-0.6, 0.6), -1)]
                fins.append(box(t / 2 - u, u - t / 2, 0, rise, -v, t - v))
                b.add([fin for fin in fins if b.chance(0.5)] or fins[:1], "side")
            else:
                spots = [(0, 0)] if style == "one" else [spot for spot in corners if b.chance(0.85)] or corners
                b.add([post([(i, 0, k), (i, rise, k)], section).mesh for i, k in spots], "leg")
        y += rise + t
        outline = oval(half[0], half[1], 20) if rounded else rectangle(*half)
        b.add(slab(b, outline + centre, y - t, y), "shelf")
        below = np.array([centre - half, centre + half])
