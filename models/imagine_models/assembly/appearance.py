"""How well posed parts look like the picture: draw them, then compare outline, lines and relief."""

from typing import NamedTuple

import numpy as np
from numba import njit

from imagine_models.assembly.evidence import Evidence, closeness
from imagine_models.assembly.scene import Surfaces
from imagine_models.geometry.camera import projection
from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import FAR, facing, find_lines, rasterise, relief_at

SILHOUETTE, UNSUPPORTED, UNEXPLAINED, AREA, LENGTH, RELIEF = range(6)
FEW_LINES, MOST_LINES = 10.0, 12000
FEW_SPOTS, GRAIN = 100, 1024
TILT, USUAL = 0.7, 0.35  # how a wrong tilt counts against a wrong height, and the error of a right assembly's spots
# How far a picture's line is from being explained, for each pattern of drawn lines in the nine pixels around it.
MISSED = 1 - ((np.arange(512)[:, None] >> np.arange(9) & 1) * closeness(np.arange(-4, 5))).max(1)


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


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def paint(surfaces: Surfaces, poses: Array, lens: Array, canvas: Canvas) -> int:
    """Draw the posed parts and list their lines; returns how many there are. A pose of zeros leaves its part out."""
    screen, slopes, nearness, face, _, lines = canvas
    vertices, view, matrix = surfaces.vertices, stretched(lens), np.empty((4, 4))
    for part in range(len(poses)):
        for i in range(4):
            for j in range(4):
                matrix[i, j] = 0
                for k in range(4):
                    matrix[i, j] += view[i, k] * poses[part, k, j]
        for index in range(np.uint64(surfaces.first_vertex[part]), np.uint64(surfaces.first_vertex[part + 1])):
            x, y, z = vertices[index, 0], vertices[index, 1], vertices[index, 2]
            shrink = 1 / max(matrix[3, 0] * x + matrix[3, 1] * y + matrix[3, 2] * z + matrix[3, 3], 0.05)
            for i in range(3):
                screen[index, i] = (matrix[i, 0] * x + matrix[i, 1] * y + matrix[i, 2] * z + matrix[i, 3]) * shrink
    nearness.fill(FAR)
    face.fill(-1)
    rasterise(screen, surfaces.faces, nearness, face, slopes, facing(screen, surfaces.faces, surfaces.closed))
    return find_lines(nearness, face, slopes, surfaces.normals, surfaces.owner, lens[5], lines)


@njit(cache=True, nogil=True, fastmath=EXACT)
def compare(evidence: Evidence, canvas: Canvas, count: int, out: Array) -> None:
    """Write the pixels and line lengths that disagree with the picture, then the drawing's own area and length."""
    face, marks, lines = canvas.face.ravel(), canvas.marks, canvas.lines
    gain, doubt, cells, seen = evidence.gain.ravel(), evidence.doubt, evidence.cells, evidence.lines
    wrong = area = 0  # in whole numbers, which can be added in any order
    for index in range(len(face)):
        covered, worth = int(face[index] >= 0), int(gain[index] * np.float32(GRAIN))
        wrong += max(worth, 0) - worth * covered
        area += covered * int(worth != 0)
    # Each drawn line sets its bit in a row of marks that runs along its axis, so one read finds those near a point.
    marks.fill(0)
    unsupported = unexplained = 0.0
    for index in range(count):
        axis, row, column = np.uint64(lines[index, 0]), np.uint64(lines[index, 1]), np.uint64(lines[index, 2])
        unsupported += doubt[axis, np.uint64(lines[index, 3]), row, column]
        across, along = (column, row) if axis else (row, column)
        word, bit = along >> np.uint64(3), along & np.uint64(7)
        marks[axis, across, word] |= np.uint32(1) << (bit + np.uint64(8))
        marks[axis, across, word + np.uint64(1)] |= np.uint32(1) << bit
    for index in range(len(cells)):
        axis, row, column = np.uint64(cells[index, 0]), np.uint64(cells[index, 1]), np.uint64(cells[index, 2])
        across, along = (column, row) if axis else (row, column)
        word, bit = (along + np.uint64(4)) >> np.uint64(3), (along + np.uint64(4)) & np.uint64(7)
        unexplained += seen[index, 4] * MISSED[(marks[axis, across, word] >> bit) & np.uint64(511)]
    out[SILHOUETTE], out[UNSUPPORTED], out[UNEXPLAINED] = wrong / GRAIN, unsupported, unexplained
    out[AREA], out[LENGTH] = area, count


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def relief_error(evidence: Evidence, canvas: Canvas, scale: float) -> float:
    """How much worse than USUAL the drawing fits the picture's relief, on average. A bare spot counts as usual."""
    drawn, seen = relief_at(evidence.spots, canvas.nearness, canvas.face, canvas.slopes, scale), evidence.relief
    offset, total = (drawn[:, 3] * (drawn[:, 2] - seen[:, 2])).sum() / max(drawn[:, 3].sum(), 1), 0.0
    for index in range(len(seen)):
        x, y = drawn[index, 0] - seen[index, 0], drawn[index, 1] - seen[index, 1]
        error = TILT * np.sqrt(x * x + y * y) + abs(drawn[index, 2] - seen[index, 2] - offset)
        total += drawn[index, 3] * (error - USUAL)
    return total / max(len(seen), FEW_SPOTS)


@njit(cache=True, nogil=True)
def appearances(surfaces: Surfaces, evidence: Evidence, poses: Array, lenses: Array) -> Array:
    """The six measures (B, 6) of assemblies (B, N, 4, 4), each through its own lens."""
    canvas, out = new_canvas(surfaces, len(evidence.gain)), np.empty((len(poses), 6))
    for index in range(len(poses)):
        compare(evidence, canvas, paint(surfaces, poses[index], lenses[index], canvas), out[index])
        out[index, RELIEF] = relief_error(evidence, canvas, lenses[index, 5])
    return out


@njit(cache=True, nogil=True)
def part_doubts(surfaces: Surfaces, evidence: Evidence, poses: Array, lens: Array) -> Array:
    """The share (N,) of each part's lines that the picture does not show. For a hidden part, that is a half."""
    canvas = new_canvas(surfaces, len(evidence.gain))
    doubts, lengths = np.full(len(poses), FEW_LINES / 2), np.full(len(poses), FEW_LINES)
    for axis, row, column, side in canvas.lines[: paint(surfaces, poses, lens, canvas)]:
        doubt = evidence.doubt[axis, side, row, column]
        if canvas.nearness[row + axis, column + 1 - axis] > canvas.nearness[row, column]:
            row, column = row + axis, column + 1 - axis
        part = surfaces.owner[canvas.face[row, column]]
        doubts[part] += doubt
        lengths[part] += 1
    return doubts / lengths
