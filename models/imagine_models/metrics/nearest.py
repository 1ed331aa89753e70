"""Nearest points, for sets so small and so often moved that a tree would cost more than it saves."""

import numpy as np
from numba import njit

from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.proximity import offset_from_triangle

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
                    x, y, z = offset_from_triangle(triangles, face, point[0], point[1], point[2])
                    distance = x * x + y * y + z * z
                    if distance < squared[i]:
                        squared[i], nearest[i] = distance, face
    return np.sqrt(squared), nearest
