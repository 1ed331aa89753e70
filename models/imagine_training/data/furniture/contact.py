"""Which pieces touch."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_models.geometry.surface import face_normals

TOUCH = 0.0025  # metres: enough to span the gap round a door, but not the gap between two


def bounds(meshes: Sequence[Mesh]) -> Array:
    """Lowest and highest corners (2, n, 3)."""
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    starts = [0, *accumulate(len(mesh.vertices) for mesh in meshes[:-1])]
    return np.array([np.minimum.reduceat(vertices, starts), np.maximum.reduceat(vertices, starts)])


@njit(cache=True)
def _fences(corners: Array, normals: Array) -> Array:
    """Planes (F, 8, 4) that stand TOUCH off the two faces, three edges and three corners of each triangle."""
    planes = np.empty((len(corners), 8, 4))
    for face in range(len(corners)):
        fence, points, normal = planes[face], corners[face], normals[face]
        for a in range(3):
            fence[0, a], fence[1, a] = normal[a], -normal[a]
            for k in range(3):
                u, v = points[k, a - 2] - points[k - 1, a - 2], points[k, a - 1] - points[k - 1, a - 1]
                fence[2 + k, a] = u * normal[a - 1] - v * normal[a - 2]
                fence[5 + k, a] = 2 * points[k, a] - points[k - 1, a] - points[k - 2, a]
        for k in range(8):
            x, y, z = fence[k, 0], fence[k, 1], fence[k, 2]
            fence[k, 3] = -np.inf
            for p in range(3):
                fence[k, 3] = max(fence[k, 3], x * points[p, 0] + y * points[p, 1] + z * points[p, 2])
            fence[k, 3] += TOUCH * np.sqrt(x * x + y * y + z * z)
    return planes


@njit(cache=True)
def _enters(points: Array, fence: Array) -> bool:
    """Whether something is left of a triangle's edges once they are clipped by every plane."""
    for p in range(3):
        low, high = 0.0, 1.0
        for k in range(len(fence)):
            one = other = -fence[k, 3]
            for a in range(3):
                one, other = one + fence[k, a] * points[p - 1, a], other + fence[k, a] * points[p, a]
            if one > 0:
                low = 2.0 if other > 0 else max(low, one / (one - other))
            elif other > 0:
                high = min(high, one / (one - other))
        if low <= high:
            return True
    return False


@njit(cache=True, inline="always")
def _meet(boxes: Array, i: int, others: Array, j: int) -> bool:
    apart = False
    for a in range(3):
        apart |= boxes[0, i, a] > others[1, j, a] + TOUCH or others[0, j, a] > boxes[1, i, a] + TOUCH
    return not apart


@njit(cache=True)
def _links(corners: Array, fences: Array, faces: Array, starts: Array, boxes: Array) -> Array:
    count = len(starts) - 1
    linked = np.zeros((count, count), np.bool_)
    for i in range(count):
        linked[i, i] = True
        for j in range(i):
            if _meet(boxes, i, boxes, j):
                near = [g for g in range(starts[j], starts[j + 1]) if _meet(faces, g, boxes, i)]
                for f in range(starts[i], starts[i + 1]):
                    if not linked[i, j] and _meet(faces, f, boxes, j):
                        for g in near:
                            if _meet(faces, f, faces, g) and (
                                _enters(corners[f], fences[g]) or _enters(corners[g], fences[f])
                            ):
                                linked[i, j] = linked[j, i] = True
                                break
    return linked


def touching(meshes: Sequence[Mesh]) -> Array:
    """Whose surfaces cross or come within about TOUCH of each other, (n, n)."""
    whole = joined(meshes)
    corners = whole.vertices[whole.faces]
    a, b, c = corners.transpose(1, 0, 2)
    faces = np.array([np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)])
    starts = np.cumsum([0] + [len(mesh.faces) for mesh in meshes])
    return _links(
        corners, _fences(corners, face_normals(whole.vertices, whole.faces)[0]), faces, starts, bounds(meshes)
    )


@njit(cache=True)
def _leaders(linked: Array) -> Array:
    first, changed = np.arange(len(linked)), True
    while changed:
        changed = False
        for i in range(len(linked)):
            for j in range(len(linked)):
                if linked[i, j] and first[j] < first[i]:
                    first[i], changed = first[j], True
    return first


def components(linked: Array) -> list[Array]:
    """The members of each connected group, given links (n, n) that include the diagonal."""
    first = _leaders(linked)
    return [(first == leader).nonzero()[0] for leader in sorted(set(first.tolist()))]
