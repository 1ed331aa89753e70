"""Drawing posed parts through a lens, and listing the lines that show."""

from typing import NamedTuple

import numpy as np
from numba import njit

from imagine_models.assembly.scene import Surfaces
from imagine_models.geometry.camera import projection
from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import FAR, facing, find_lines, rasterise

MOST_LINES = 12000


class Layers(NamedTuple):
    """Parts drawn alone, for the assemblies that share them: each through its `matrix` (N, 4, 4), within its `box`
    (N, 4) of top, bottom, left and right.
    """

    matrix: Array
    box: Array
    nearness: Array
    face: Array
    slopes: Array


class Canvas(NamedTuple):
    """Buffers that one thread draws into. `lines` lists each drawn line's axis, row, column and side."""

    screen: Array
    slopes: Array
    nearness: Array
    face: Array
    marks: Array
    lines: Array


@njit(cache=True, nogil=True)
def stretched(lens: Array) -> Array:
    """The projection of a lens (11,): a camera's nine numbers, then how much taller and deeper it shows the object.

    Meshes often have slightly other proportions than the product in the picture, and parts must not move to make up
    for that.
    """
    matrix = projection(lens[:9])
    for row in range(4):
        matrix[row, 1], matrix[row, 2] = matrix[row, 1] * (1 + lens[9]), matrix[row, 2] * (1 + lens[10])
    return matrix


@njit(cache=True, nogil=True)
def new_canvas(surfaces: Surfaces, size: int) -> Canvas:
    return Canvas(
        np.empty((len(surfaces.vertices), 3)),
        np.empty((len(surfaces.faces), 2), np.float32),
        np.empty((size, size), np.float32),
        np.empty((size, size), np.int32),
        np.empty((2, size, size // 8 + 2), np.uint32),
        np.empty((MOST_LINES, 4), np.int32),
    )


@njit(cache=True, nogil=True)
def new_layers(surfaces: Surfaces, size: int) -> Layers:
    count = len(surfaces.first_face) - 1
    return Layers(
        np.zeros((count, 4, 4)),
        np.zeros((count, 4), np.uint64),
        np.empty((count, size, size), np.float32),
        np.empty((count, size, size), np.int32),
        np.empty((len(surfaces.faces), 2), np.float32),
    )


@njit(cache=True, nogil=True, fastmath=EXACT)
def projections(poses: Array, lens: Array) -> Array:
    """From each part's frame to the screen, (N, 4, 4). A pose of zeros, which leaves its part out, gives zeros."""
    view, matrices = stretched(lens), np.zeros((len(poses), 4, 4))
    for part in range(len(poses)):
        for i in range(4):
            for j in range(4):
                for k in range(4):
                    matrices[part, i, j] += view[i, k] * poses[part, k, j]
    return matrices


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def _project(surfaces: Surfaces, part: int, matrix: Array, screen: Array) -> Array:
    """Put a part's vertices on the screen; returns its faces that can show."""
    vertices = surfaces.vertices
    for index in range(np.uint64(surfaces.first_vertex[part]), np.uint64(surfaces.first_vertex[part + 1])):
        x, y, z = vertices[index, 0], vertices[index, 1], vertices[index, 2]
        shrink = 1 / max(matrix[3, 0] * x + matrix[3, 1] * y + matrix[3, 2] * z + matrix[3, 3], 0.05)
        for i in range(3):
            screen[index, i] = (matrix[i, 0] * x + matrix[i, 1] * y + matrix[i, 2] * z + matrix[i, 3]) * shrink
    return facing(screen, surfaces.faces, surfaces.closed, surfaces.first_face[part], surfaces.first_face[part + 1])


@njit(cache=True, nogil=True, fastmath=EXACT)
def _keep(surfaces: Surfaces, part: int, matrix: Array, screen: Array, layers: Layers) -> None:
    shown, size = _project(surfaces, part, matrix, screen), layers.face.shape[1]
    x, y, _ = screen[surfaces.first_vertex[part] : surfaces.first_vertex[part + 1]].T
    for side, reach in enumerate((y.min(), y.max() + 1, x.min(), x.max() + 1)):
        layers.box[part, side] = min(max(reach, 0), size)
    top, bottom, left, right = layers.box[part]
    layers.matrix[part], layers.nearness[part, top:bottom, left:right] = matrix, FAR
    rasterise(screen, surfaces.faces, layers.nearness[part], layers.face[part], layers.slopes, shown)


@njit(cache=True, nogil=True, fastmath=EXACT)
def _overlay(layers: Layers, part: int, first_face: Array, nearness: Array, face: Array, slopes: Array) -> None:
    (top, bottom, left, right), own, faces = layers.box[part], layers.nearness[part], layers.face[part]
    for row in range(top, bottom):
        for column in range(left, right):
            value, old, shown, hidden = own[row, column], nearness[row, column], faces[row, column], face[row, column]
            nearness[row, column], face[row, column] = max(value, old), shown if value > old else hidden
    for index in range(np.uint64(first_face[part]), np.uint64(first_face[part + 1])):
        slopes[index, 0], slopes[index, 1] = layers.slopes[index, 0], layers.slopes[index, 1]


@njit(cache=True, nogil=True, inline="always")
def _same(ones: Array, others: Array, part: int) -> bool:
    differences = 0
    for index in range(16):
        differences += ones[part, index >> 2, index & 3] != others[part, index >> 2, index & 3]
    return differences == 0


@njit(cache=True, nogil=True, fastmath=EXACT)
def paint_with(surfaces: Surfaces, now: Array, later: Array, scale: float, canvas: Canvas, layers: Layers) -> int:
    """As `paint`, from the `projections` of this assembly and the next. What the two share is kept in `layers`."""
    screen, slopes, nearness, face, _, lines = canvas
    nearness.fill(FAR)
    face.fill(-1)
    for part in range(len(now)):
        if not now[part, 3, 3]:
            continue
        if _same(now, later, part) and not _same(now, layers.matrix, part):
            _keep(surfaces, part, now[part], screen, layers)
        if _same(now, layers.matrix, part):
            _overlay(layers, part, surfaces.first_face, nearness, face, slopes)
        else:
            rasterise(screen, surfaces.faces, nearness, face, slopes, _project(surfaces, part, now[part], screen))
    return find_lines(nearness, face, slopes, surfaces.normals, surfaces.owner, scale, lines)


@njit(cache=True, nogil=True)
def paint(surfaces: Surfaces, poses: Array, lens: Array, canvas: Canvas) -> int:
    """Draw the posed parts and list their lines; returns how many there are."""
    now = projections(poses, lens)
    return paint_with(surfaces, now, np.zeros_like(now), lens[5], canvas, new_layers(surfaces, 0))  # keeps nothing
