"""How well posed parts look like the picture: draw them, then compare outline and lines."""

from typing import NamedTuple

import numpy as np
from numba import njit

from imagine_models.assembly.evidence import ENTERS, INNER, LEAVES, Evidence
from imagine_models.assembly.scene import Surfaces
from imagine_models.geometry.camera import projection
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.proximity import transformed
from imagine_models.geometry.raster import FAR, is_edge, rasterise

SILHOUETTE, UNSUPPORTED, UNEXPLAINED, AREA, LENGTH = range(5)
MOST_LINES = 12000


class Canvas(NamedTuple):
    """Buffers that one thread draws into. `lines` lists each drawn line's axis, row, column and side."""

    screen: Array
    slopes: Array
    nearness: Array
    face: Array
    marks: Array
    lines: Array


@njit(cache=True, nogil=True)
def new_canvas(surfaces: Surfaces, size: int) -> Canvas:
    return Canvas(
        np.empty((len(surfaces.vertices), 3)),
        np.empty((len(surfaces.faces), 2), np.float32),
        np.empty((size, size), np.float32),
        np.empty((size, size), np.int32),
        np.empty((2, size + 8, size + 8), np.float32),
        np.empty((MOST_LINES, 4), np.int32),
    )


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def paint(surfaces: Surfaces, poses: Array, lens: Array, canvas: Canvas) -> int:
    """Draw the posed parts and list their lines; returns how many there are."""
    screen, slopes, nearness, face, _, lines = canvas
    vertices, normals, owner = surfaces.vertices, surfaces.normals, surfaces.owner
    matrix = projection(lens)
    for part in range(len(poses)):
        pose = poses[part]
        for index in range(surfaces.first_vertex[part], surfaces.first_vertex[part + 1]):
            x, y, z = transformed(pose, vertices[index, 0], vertices[index, 1], vertices[index, 2])
            shrink = 1 / max(matrix[3, 0] * x + matrix[3, 1] * y + matrix[3, 2] * z + 1, 0.05)
            x, y, z = transformed(matrix, x, y, z)
            screen[index, 0], screen[index, 1], screen[index, 2] = x * shrink, y * shrink, z * shrink
    nearness[:] = FAR
    face[:] = -1
    rasterise(screen, surfaces.faces, nearness, face, slopes)

    count, size = 0, len(face)
    for axis in range(2):
        for row in range(size - axis):
            here, there = face[row], face[row + axis, 1 - axis :]
            for column in range(size - 1 + axis):
                one, other = here[column], there[column]
                if one != other and count < MOST_LINES:
                    rise = nearness[row + axis, column + 1 - axis] - nearness[row, column]
                    if is_edge(one, other, rise, axis, slopes, normals, owner, lens[5]):
                        lines[count, 0], lines[count, 1], lines[count, 2] = axis, row, column
                        lines[count, 3] = ENTERS if one < 0 else LEAVES if other < 0 else INNER
                        count += 1
    return count


@njit(cache=True, nogil=True, fastmath=True)
def compare(evidence: Evidence, canvas: Canvas, count: int, out: Array) -> None:
    """Write the pixels and line lengths that disagree with the picture, then the drawing's own area and length."""
    face, marks, lines = canvas.face.ravel(), canvas.marks, canvas.lines
    gain, doubt, cells, seen = evidence.gain.ravel(), evidence.doubt, evidence.cells, evidence.lines
    wrong, area = np.float32(0), 0
    for index in range(len(face)):
        wrong += max(gain[index], np.float32(0)) - (gain[index] if face[index] >= 0 else np.float32(0))
        area += face[index] >= 0
    marks[:] = 0
    unsupported = unexplained = 0.0
    for index in range(count):
        axis, row, column = lines[index, 0], lines[index, 1], lines[index, 2]
        unsupported += doubt[axis, lines[index, 3], row, column]
        for step in range(-4, 5):
            i, j = row + 4 + step * axis, column + 4 + step * (1 - axis)
            marks[axis, i, j] = max(marks[axis, i, j], np.float32(1 / (1 + step * step / 2.56)))
    for index in range(len(cells)):
        unexplained += seen[index, 4] * (1 - marks[cells[index, 0], cells[index, 1] + 4, cells[index, 2] + 4])
    out[SILHOUETTE], out[UNSUPPORTED], out[UNEXPLAINED], out[AREA], out[LENGTH] = (
        wrong,
        unsupported,
        unexplained,
        area,
        count,
    )


@njit(cache=True, nogil=True)
def appearances(surfaces: Surfaces, evidence: Evidence, poses: Array, lenses: Array) -> Array:
    """The five measures (B, 5) of assemblies (B, N, 4, 4), each through its own lens."""
    canvas, out = new_canvas(surfaces, len(evidence.gain)), np.empty((len(poses), 5))
    for index in range(len(poses)):
        compare(evidence, canvas, paint(surfaces, poses[index], lenses[index], canvas), out[index])
    return out
