"""How normals and textures run across each face."""

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import CREASE

ROWS = 6  # of a face's maps


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _dot(one: Array, i: int | np.int64, other: Array, j: int | np.int64) -> float:
    return one[i, 0] * other[j, 0] + one[i, 1] * other[j, 1] + one[i, 2] * other[j, 2]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def face_maps(
    vertices: Array, faces: Array, normals: Array, areas: Array, owner: Array, materials: Array, seen: Array,
    spots: Array, eye: Array, smooth: bool,
) -> Array:  # fmt: skip
    """Six rows (6 F, 4) for each face seen.

    Five are affine maps from a point on it to its normal, on the side of the `eye`, and to its place on the part. The
    last is half the part's length and width there, and whether it has studs.
    """
    low, high = np.full((len(materials), 3), 1e3), np.full((len(materials), 3), -1e3)
    latest, previous = np.full(len(vertices), -1), np.empty(faces.size, np.int64)  # the corners around each vertex
    for corner in range(faces.size):
        vertex, part = faces[corner // 3, corner % 3], owner[corner // 3]
        previous[corner], latest[vertex] = latest[vertex], corner
        for axis in range(3):
            low[part, axis] = min(low[part, axis], vertices[vertex, axis])
            high[part, axis] = max(high[part, axis], vertices[vertex, axis])

    maps, done = np.zeros((ROWS * len(normals), 4), np.float32), np.zeros(len(normals), np.bool_)
    bent, sides = np.empty((3, 3)), np.empty((2, 3))
    for fragment in range(len(seen)):
        index = np.int64(seen[fragment, 1])
        if done[index]:
            continue
        done[index], part, row = True, owner[index], ROWS * index
        # Textures are projected along the axis nearest the normal, with the grain along the part's longer side.
        x, y, z = abs(normals[index, 0]), abs(normals[index, 1]), abs(normals[index, 2])
        u, v = (2, 1) if x > max(y, z) else (0, 2) if y > z else (0, 1)
        if high[part, v] - low[part, v] > high[part, u] - low[part, u]:
            u, v = v, u
        cos, sin = np.cos(materials[part].turn), np.sin(materials[part].turn)
        maps[row + 3, u], maps[row + 3, v], maps[row + 4, u], maps[row + 4, v] = cos, sin, -sin, cos
        facing = normals[index, 0] * eye[0] + normals[index, 1] * eye[1] + normals[index, 2] * eye[2]
        sign = 1.0 if facing > _dot(normals, index, spots, fragment) else -1.0
        for axis in range(3):
            maps[row + axis, 3] = sign * normals[index, axis]
        if index >= len(faces):
            maps[row + 5, 0] = maps[row + 5, 1] = 1
            continue
        for k, axis in enumerate((u, v)):
            maps[row + 3 + k, 3] = -(high[part, axis] + low[part, axis]) / 2
            maps[row + 5, k] = (high[part, axis] - low[part, axis]) / 2
        maps[row + 5, 2] = x > 0.9 or (z > 0.9 and materials[part].offset < 0.35)
        if not smooth:
            continue
        for k in range(3):
            bent[k, 0] = bent[k, 1] = bent[k, 2] = 0
            corner = latest[faces[index, k]]
            while corner >= 0:
                if _dot(normals, index, normals, corner // 3) > CREASE:
                    for axis in range(3):  # by area, so that a bevel does not bend the board beside it
                        bent[k, axis] += normals[corner // 3, axis] * areas[corner // 3]
                corner = previous[corner]
            length = np.sqrt(_dot(bent, k, bent, k)) + 1e-30
            for axis in range(3):
                bent[k, axis] *= sign / length
                if k:
                    sides[k - 1, axis] = vertices[faces[index, k], axis] - vertices[faces[index, 0], axis]
        aa, ab, bb = _dot(sides, 0, sides, 0), _dot(sides, 0, sides, 1), _dot(sides, 1, sides, 1)
        for axis in range(3):
            one, other = bent[1, axis] - bent[0, axis], bent[2, axis] - bent[0, axis]
            for k in range(3):
                slope = (bb * one - ab * other) * sides[0, k] + (aa * other - ab * one) * sides[1, k]
                maps[row + axis, k] = slope / max(aa * bb - ab * ab, 1e-18)
            maps[row + axis, 3] = bent[0, axis] - _dot(maps, row + axis, vertices, faces[index, 0])
    return maps
