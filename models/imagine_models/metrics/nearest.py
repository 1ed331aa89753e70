"""Nearest points, for sets so small and so often moved that a tree would cost more than it saves."""

import numpy as np
from numba import njit

from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array

BLOCK = 8  # neighbouring triangles that share one bounding box


@njit(cache=True, nogil=True, fastmath=EXACT)
def nearest_squared(points: Array, targets: Array) -> Array:
    """The squared distance (n,) from each of `points` (n, 3) to the nearest of `targets`, both near the origin."""
    x, y, z = points[:, 0].astype(np.float32), points[:, 1].astype(np.float32), points[:, 2].astype(np.float32)
    best = np.full(len(points), 1e30, np.float32)
    for target in targets:
        a, b, c = np.float32(target[0]), np.float32(target[1]), np.float32(target[2])
        for i in range(len(best)):  # the inner loop has no dependency between steps, so it vectorises
            best[i] = min(best[i], (x[i] - a) ** 2 + (y[i] - b) ** 2 + (z[i] - c) ** 2)
    return best


@njit(cache=True, nogil=True, fastmath=EXACT, inline="always")
def _dot(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(cache=True, nogil=True, fastmath=EXACT, inline="always")
def _between(start: Array, end: Array) -> tuple[float, float, float]:
    return end[0] - start[0], end[1] - start[1], end[2] - start[2]


@njit(cache=True, nogil=True, fastmath=EXACT)
def _to_triangle(point: Array, triangle: Array) -> float:
    """Squared distance: to the plane if the point lies over the triangle, else to the nearest side."""
    u, v, w = _between(triangle[0], triangle[1]), _between(triangle[0], triangle[2]), _between(triangle[0], point)
    uu, uv, vv, wu, wv = _dot(u, u), _dot(u, v), _dot(v, v), _dot(w, u), _dot(w, v)
    area, s, t = uu * vv - uv * uv, vv * wu - uv * wv, uu * wv - uv * wu
    if s >= 0 and t >= 0 and s + t < area:
        return max(_dot(w, w) - (s * wu + t * wv) / area, 0.0)
    best = 1e30
    for corner in range(3):
        side, arm = _between(triangle[corner], triangle[corner - 1]), _between(triangle[corner], point)
        along = min(max(_dot(arm, side) / max(_dot(side, side), 1e-30), 0.0), 1.0)
        best = min(best, _dot(arm, arm) - 2 * along * _dot(arm, side) + along**2 * _dot(side, side))
    return max(best, 0.0)


@njit(cache=True, nogil=True, fastmath=EXACT)
def nearest_triangles(points: Array, triangles: Array, boxes: Array) -> tuple[Array, Array]:
    """The distance (n,) from each point to `triangles` (F, 3, 3), and the nearest one's index (n,).

    `boxes` (F / BLOCK, 2, 3) bound each run of triangles. The nearest box is searched first, which rules out most.
    """
    squared, nearest, gaps = np.full(len(points), 1e30), np.zeros(len(points), np.int64), np.empty(len(boxes))
    for i, point in enumerate(points):
        for block in range(len(boxes)):
            gap = 0.0
            for axis in range(3):
                gap += max(boxes[block, 0, axis] - point[axis], point[axis] - boxes[block, 1, axis], 0.0) ** 2
            gaps[block] = gap
        first = int(gaps.argmin())
        for step in range(-1, len(boxes)):
            block = first if step < 0 else step
            if gaps[block] < squared[i] and step != first:
                for face in range(block * BLOCK, min((block + 1) * BLOCK, len(triangles))):
                    distance = _to_triangle(point, triangles[face])
                    if distance < squared[i]:
                        squared[i], nearest[i] = distance, face
    return np.sqrt(squared), nearest
