"""Nearest points on a mesh, through a grid that remembers the nearest triangle to each of its nodes."""

import numpy as np
from numba import njit

from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array

Point = tuple[float, float, float]


@njit(cache=True, nogil=True, fastmath=EXACT, inline="always")
def transformed(matrix: Array, x: float, y: float, z: float) -> Point:
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3],
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3],
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3],
    )


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def offset_from_triangle(corners: Array, face: int, x: float, y: float, z: float) -> Point:
    """The vector to a point from the nearest point of triangle `face` of `corners` (F, 3, 3)."""
    ux, uy, uz = (corners[face, 1, 0] - corners[face, 0, 0], corners[face, 1, 1] - corners[face, 0, 1],
                  corners[face, 1, 2] - corners[face, 0, 2])  # fmt: skip
    vx, vy, vz = (corners[face, 2, 0] - corners[face, 0, 0], corners[face, 2, 1] - corners[face, 0, 1],
                  corners[face, 2, 2] - corners[face, 0, 2])  # fmt: skip
    x, y, z = x - corners[face, 0, 0], y - corners[face, 0, 1], z - corners[face, 0, 2]
    uu, uv, vv = ux * ux + uy * uy + uz * uz, ux * vx + uy * vy + uz * vz, vx * vx + vy * vy + vz * vz
    pu, pv, whole = x * ux + y * uy + z * uz, x * vx + y * vy + z * vz, uu * vv - uv * uv
    s, t = vv * pu - uv * pv, uu * pv - uv * pu
    if s >= 0 and t >= 0 and s + t < whole:
        s, t = s / whole, t / whole
    else:  # the nearest of the three sides, compared by squared distance less the point's own
        a, b = min(max(pu / (uu + 1e-30), 0.0), 1.0), min(max(pv / (vv + 1e-30), 0.0), 1.0)
        c = min(max((pv - pu + uu - uv) / (uu + vv - 2 * uv + 1e-30), 0.0), 1.0)
        on_u, on_v = a * (a * uu - 2 * pu), b * (b * vv - 2 * pv)
        across = (1 - c) * ((1 - c) * uu + 2 * c * uv - 2 * pu) + c * (c * vv - 2 * pv)
        s, t = (1 - c, c) if across < min(on_u, on_v) else (a, 0.0) if on_u < on_v else (0.0, b)
    return x - s * ux - t * vx, y - s * uy - t * vy, z - s * uz - t * vz


@njit(cache=True, nogil=True, fastmath=EXACT)
def nearest_faces(
    corners: Array, points: Array, faces: Array, low: Array, cell: Array, shape: Array
) -> tuple[Array, Array]:
    """The nearest face to each node of a grid, and its distance; seeded by `points` on `faces`, then swept outwards."""
    nx, ny, nz = shape
    nearest, squared = np.full((nx, ny, nz), -1, np.int32), np.full((nx, ny, nz), 1e30, np.float32)

    def offer(i: int, j: int, k: int, face: int) -> None:
        if face >= 0 and face != nearest[i, j, k]:
            x, y, z = offset_from_triangle(
                corners, face, low[0] + i * cell[0], low[1] + j * cell[1], low[2] + k * cell[2]
            )
            if x * x + y * y + z * z < squared[i, j, k]:
                nearest[i, j, k], squared[i, j, k] = face, x * x + y * y + z * z

    for index in range(len(points)):
        offer(int((points[index, 0] - low[0]) / cell[0] + 0.5), int((points[index, 1] - low[1]) / cell[1] + 0.5),
              int((points[index, 2] - low[2]) / cell[2] + 0.5), faces[index])  # fmt: skip
    for step in (1, -1, 1):
        for a in range(nx):
            for b in range(ny):
                for c in range(nz):
                    i, j, k = (a, b, c) if step > 0 else (nx - 1 - a, ny - 1 - b, nz - 1 - c)
                    if a:
                        offer(i, j, k, nearest[i - step, j, k])
                    if b:
                        offer(i, j, k, nearest[i, j - step, k])
                    if c:
                        offer(i, j, k, nearest[i, j, k - step])
    return nearest.ravel(), np.sqrt(squared.ravel())


@njit(cache=True, nogil=True)
def spread_out(points: Array, count: int) -> Array:
    """`count` of the points, each the farthest from those before it."""
    chosen, squared, last = np.empty((count, 3)), np.full(len(points), np.inf), 0
    for step in range(count + 1):
        x, y, z = points[last]
        for index in range(len(points)):
            distance = (points[index, 0] - x) ** 2 + (points[index, 1] - y) ** 2 + (points[index, 2] - z) ** 2
            squared[index] = distance if step == 1 else min(squared[index], distance)
        last = int(np.argmax(squared))
        if step < count:
            chosen[step] = points[last]
    return chosen
