"""Normals, samples and moments of a mesh's surface. The samples do not depend on the pose that the mesh is in."""

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array

GOLDEN = 0.6180339887498949


@njit(cache=True, nogil=True)
def face_normals(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Unit normals (F, 3) and areas (F,)."""
    normals, areas = np.zeros((len(faces), 3)), np.zeros(len(faces))
    for index in range(len(faces)):
        a, b, c = vertices[faces[index, 0]], vertices[faces[index, 1]], vertices[faces[index, 2]]
        for axis in range(3):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            normals[index, axis] = (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])
        length = np.sqrt(normals[index, 0] ** 2 + normals[index, 1] ** 2 + normals[index, 2] ** 2)
        areas[index] = length / 2
        for axis in range(3):
            normals[index, axis] /= max(length, 1e-300)
    return normals, areas


@njit(cache=True, nogil=True)
def sample_surface(vertices: Array, faces: Array, areas: Array, count: int) -> tuple[Array, Array]:
    """Evenly spread points (count, 3) and the faces that they lie on."""
    points, chosen = np.empty((count, 3)), np.empty(count, np.int64)
    step, face, passed = areas.sum() / count, 0, 0.0
    for index in range(count):
        target = (index + 0.5) * step
        while face < len(faces) - 1 and passed + areas[face] < target:
            passed += areas[face]
            face += 1
        # A Fibonacci lattice in each triangle: the area swept so far, and a golden step across.
        out, across = np.sqrt(min((target - passed) / max(areas[face], 1e-300), 1.0)), (index * GOLDEN) % 1
        a, b, c = faces[face]
        for axis in range(3):
            far = vertices[b, axis] * (1 - across) + vertices[c, axis] * across
            points[index, axis] = vertices[a, axis] * (1 - out) + far * out
        chosen[index] = face
    return points, chosen


@njit(cache=True, nogil=True)
def moments(vertices: Array, faces: Array, areas: Array) -> tuple[Array, Array]:
    """The surface's exact centroid (3,) and covariance (3, 3)."""
    origin = vertices[faces[0, 0]]
    first, second, corners = np.zeros(3), np.zeros((3, 3)), np.empty((4, 3))
    for face in range(len(faces)):
        for i in range(3):
            for corner in range(3):
                corners[corner, i] = vertices[faces[face, corner], i] - origin[i]
            corners[3, i] = corners[0, i] + corners[1, i] + corners[2, i]
            first[i] += areas[face] * corners[3, i] / 3
            for j in range(i + 1):
                for corner in range(4):
                    second[i, j] += areas[face] * corners[corner, i] * corners[corner, j] / 12
                second[j, i] = second[i, j]
    first /= areas.sum()
    return first + origin, second / areas.sum() - np.outer(first, first)
