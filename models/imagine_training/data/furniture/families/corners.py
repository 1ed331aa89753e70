"""Cases on any plan: five- and six-sided corner cupboards, L-shaped units, angled ends, and boxes of lapped boards."""

import numpy as np

from imagine_models.geometry.mesh import Array
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.fronts import Fronts
from imagine_training.data.furniture.shapes import X, Y, Z, board, box, extrude, fillet, lathe, pose, shifted


def _plan(b: Build) -> tuple[Array, str]:
    """An outline, and what stands on the edge that leaves each point: a back, a side, the front or nothing."""
    s, cut, nook = b.size(0.3, 0.95), b.real(0.35, 0.7), b.real(0.15, 0.45)
    c, n, d = s * cut, s * nook, s * b.real(0.7, 1.6)
    points, edges = b.choose({
        (((0, 0), (0, s), (c, s), (s, c), (s, 0)), "bsfsb"): 4,
        (((n, 0), (0, n), (0, s), (c, s), (s, c), (s, 0)), "bbsfsb"): 3,
        (((0, 0), (0, s), (c, s), (c, c), (s, c), (s, 0)), "bsffsb"): 1.5,
        (((0, 0), (0, d), (c, d), (s, d * cut), (s, 0)), "s---b"): 2,
        (((0, 0), (0, d), (s, d * nook), (s, 0)), "sfsb"): 1,
        (((0, 0), (0, s), (s, 0)), "bfb"): 0.7,
    })  # fmt: skip
    return np.array(points, float), edges


def _inset(outline: Array, by: Array) -> Array:
    """The outline with each edge moved inwards by its own amount."""
    along = np.roll(outline, -1, 0) - outline
    normals = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    lines = (normals * outline).sum(1) + by
    pairs = np.stack([np.roll(normals, 1, 0), normals], 1)
    return np.linalg.solve(pairs, np.stack([np.roll(lines, 1), lines], 1)[..., None])[..., 0]


def angled_case(b: Build) -> None:
    outline, edges = _plan(b)
    h, t, low = b.choose({b.real(0.55, 0.95): 3, b.real(1, 2.1): 1}), b.real(0.014, 0.02), b.maybe(0.5, 0.05, 0.16)
    h = min(h, 4 * float(outline.max()))
    thin, capped, shut = b.choose({t: 1, b.size(0.003, 0.012): 1}), b.chance(0.4), b.chance(0.55)
    walls = np.array([{"b": thin, "s": t}.get(edge, 0.0) for edge in edges])
    inner, fronts = _inset(outline, walls), Fronts.chosen(b, t, 0.1)
    if "-" in edges and b.chance(0.5):
        inner = np.array([inner[0], *fillet([inner[1], inner.max(0), inner[-1]], 1.0)])
    y0, y1, mitred = low + t * capped, low + h - t * capped, b.chance(0.3) and "-" not in edges
    with b.placed(pose(angle=b.choose({0.0: 2, -np.pi / 4: 1.5}))):
        for i, edge in enumerate(edges):
            start, stop = outline[i], outline[(i + 1) % len(edges)]
            (u, v), label = stop - start, "back" if edge == "b" else "side"
            if mitred and walls[i]:
                b.add(extrude([start, stop, inner[(i + 1) % len(edges)], inner[i]], Y, y0, y1), label, "body")
                continue
            with b.placed(pose(start[0], 0, start[1], Y, -np.arctan2(v, u))):
                if walls[i]:
                    b.add(box(walls[i - 1], np.hypot(u, v), y0, y1, -walls[i], 0), label, "body")
                elif edge == "f" and shut:
                    fronts.doors(0, float(np.hypot(u, v)), low, low + h, 0)
        plate, worktop = outline if capped else inner, low and h < 1 and b.chance(0.7)
        b.add(extrude(plate, Y, low, low + t), "base", "body")
        if capped or not worktop or b.chance(0.4):
            b.add(extrude(plate, Y, low + h - t, low + h), "top", "body")
        count = round(h / b.real(0.22, 0.45)) if "-" in edges or b.chance(0.55) else 1
        b.add([extrude(inner, Y, y, y + t) for y in np.linspace(low, low + h - t, count + 1)[1:-1]], "shelf")
        exposed = np.array([edge in "f-" for edge in edges])
        if worktop:
            b.add(
                extrude(_inset(outline, -b.real(0.01, 0.04) * exposed), Y, low + h, low + h + b.real(0.02, 0.04)), "top"
            )
        if low and b.chance(0.7):
            b.add(extrude(_inset(outline, b.real(0.01, 0.05) * exposed), Y, 0, low), "base")
        elif low:
            foot = lathe((0.015, 0.02), (0, low))
            b.add([shifted(foot, u, 0, v) for u, v in _inset(outline, np.full(len(edges), 0.035))], "leg")
    b.join({"": 4, "body": 1 + 3 * b.loose}, loose=0)


def lapped_box(b: Build) -> None:
    """Up to six boards, of which either may cover the other at each edge, or the two interlock in fingers."""
    half = np.array([b.size(0.1, 0.45), b.size(0.08, 0.4), b.size(0.1, 0.3)])
    half = half if b.chance(0.65) else b.size(0.12, 0.25) * np.array([b.real(0.9, 1.1) for _ in half])
    t, rank, fingers = b.size(0.004, 0.02), [b.real(0, 1) for _ in half], b.count(2, 4) * b.chance(0.25)
    missing = b.choose({(Y, 1): 3, (Z, 1): 1.5, (X, 0): 3})
    for axis, (u, v), label in ((X, (Z, Y), "side"), (Y, (X, Z), "base"), (Z, (X, Y), "back")):
        a, c = (half[k] - t * (rank[k] > rank[axis]) for k in (u, v))
        one = board(axis, -a, a, -c, c, -t / 2, t / 2)
        if fingers and axis != Y:
            steps = np.linspace(-c, c, 2 * fingers + 2)
            edge = np.array(
                [(half[u] - t * ((i + axis // 2) % 2), steps[i + k]) for i in range(len(steps) - 1) for k in (0, 1)]
            )
            one = extrude([*edge, *edge[::-1] * (-1, 1)], axis, -t / 2, t / 2)
        for side in (-1, 1):
            if (axis, side) != missing:
                name = {(Y, 1): "top", (Z, 1): "side"}.get((axis, side), label)
                b.add(shifted(one, *np.eye(3)[axis] * side * (half[axis] - t / 2)), name)
