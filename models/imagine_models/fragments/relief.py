"""The fine shape of a surface, which a break leaves on both of its sides, and an even order for its points."""

import numpy as np

from imagine_models.fragments.vectors import dot, kernel, minus, normalised, plus, put, row
from imagine_models.geometry.mesh import Array

SAME_FACE = 0.6  # normals that agree less than this lie across an edge


@kernel
def smoothed(normals: Array, around: Array) -> Array:
    """Each normal averaged with those of its neighbours (n, k) on the same face."""
    result = np.empty_like(normals)
    for i in range(len(normals)):
        total = (0.0, 0.0, 0.0)
        for j in around[i]:
            total = plus(total, row(normals, j), max(dot(row(normals, i), row(normals, j)) - SAME_FACE, 0.0))
        put(result, i, 0, normalised(total))
    return result


@kernel
def slack(points: Array, normals: Array, around: Array) -> Array:
    """How far each point lies off its neighbours' surface: the gap to expect between two scans of one face."""
    result = np.zeros(len(points))
    for i in range(len(points)):
        total = 1e-9
        for j in around[i, 1:]:
            if dot(row(normals, i), row(normals, j)) > SAME_FACE:
                between = normalised(plus(row(normals, i), row(normals, j), 1.0))
                result[i] += dot(minus(row(points, i), row(points, j)), between) ** 2
                total += 1
        result[i] /= total
    return np.sqrt(result)


@kernel
def farthest_first(columns: Array, weights: Array, count: int) -> Array:
    """`count` of the points `columns` (3, n), so that every prefix is spread with a density that follows `weights`."""
    x, y, z = columns[0], columns[1], columns[2]
    order, room = np.empty(count, np.int64), np.full(len(weights), 1e30, np.float32)
    bits = room.view(np.int32)  # positive floats sort as their bits do, and an integer maximum vectorises
    chosen = int(weights.argmax())
    for rank in range(count):
        order[rank] = chosen
        a, b, c = x[chosen], y[chosen], z[chosen]
        for i in range(len(room)):
            distance = ((x[i] - a) * (x[i] - a) + (y[i] - b) * (y[i] - b) + (z[i] - c) * (z[i] - c)) * weights[i]
            room[i] = distance if distance < room[i] else room[i]
        room[chosen] = -1
        best = -1
        for i in range(len(bits)):
            best = max(best, bits[i] * (1 << 20) + i)
        chosen = best & 0xFFFFF
    return order


def spread_order(points: Array, weights: Array, count: int) -> Array:
    """All indices, of which the first `count` are spread by `farthest_first`."""
    if not len(points):
        return np.empty(0, np.int64)
    columns = np.ascontiguousarray(points.T / (np.abs(points).max() + 1e-300), np.float32)
    first = farthest_first(columns, weights.astype(np.float32), min(count, len(points)))
    return np.concatenate([first, np.random.default_rng(0).permutation(np.setdiff1d(np.arange(len(points)), first))])
