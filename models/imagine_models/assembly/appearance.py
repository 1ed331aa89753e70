"""How well posed parts look like the picture: draw them, then compare outline, lines and relief."""

import numpy as np
from numba import njit

from imagine_models.assembly.evidence import Evidence, closeness
from imagine_models.assembly.painting import Canvas, new_canvas, new_layers, paint, paint_with, projections
from imagine_models.assembly.scene import Surfaces
from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import relief_at

SILHOUETTE, UNSUPPORTED, UNEXPLAINED, AREA, LENGTH, RELIEF = range(6)
FEW_LINES = 10.0
FEW_SPOTS, GRAIN = 100, 1024
TILT, USUAL = 0.7, 0.35  # how a wrong tilt counts against a wrong height, and the error of a right assembly's spots
# How far a picture's line is from being explained, for each pattern of drawn lines in the nine pixels around it.
MISSED = 1 - ((np.arange(512)[:, None] >> np.arange(9) & 1) * closeness(np.arange(-4, 5))).max(1)


@njit(cache=True, nogil=True, fastmath=EXACT)
def compare(evidence: Evidence, canvas: Canvas, count: int, out: Array) -> None:
    """Write the pixels and line lengths that disagree with the picture, then the drawing's own area and length."""
    face, marks, lines = canvas.face.ravel(), canvas.marks, canvas.lines
    gain, doubt, cells, seen = evidence.gain.ravel(), evidence.doubt, evidence.cells, evidence.lines
    wrong = area = np.int32(0)  # short whole numbers can be added eight at a time, in any order
    for index in range(len(face)):
        covered, worth = face[index] >= 0, np.int32(gain[index] * np.float32(GRAIN))
        wrong = np.int32(wrong + max(worth, np.int32(0)) - (worth if covered else np.int32(0)))
        area = np.int32(area + (covered & (worth != 0)))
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
    higher, covered = np.float32(0), 0.0
    for index in range(len(seen)):
        higher, covered = higher + drawn[index, 3] * (drawn[index, 2] - seen[index, 2]), covered + drawn[index, 3]
    offset, total = higher / max(covered, 1), 0.0
    for index in range(len(seen)):
        x, y = drawn[index, 0] - seen[index, 0], drawn[index, 1] - seen[index, 1]
        error = TILT * np.sqrt(x * x + y * y) + abs(drawn[index, 2] - seen[index, 2] - offset)
        total += drawn[index, 3] * (error - USUAL)
    return total / max(len(seen), FEW_SPOTS)


@njit(cache=True, nogil=True)
def appearances(surfaces: Surfaces, evidence: Evidence, poses: Array, lenses: Array) -> Array:
    """The six measures (B, 6) of assemblies (B, N, 4, 4), each through its own lens."""
    size, out = len(evidence.gain), np.empty((len(poses), 6))
    canvas, layers = new_canvas(surfaces, size), new_layers(surfaces, size)
    views = [projections(poses[index], lenses[index]) for index in range(len(poses))]
    views.append(np.zeros(poses.shape[1:]))
    for index in range(len(poses)):
        count = paint_with(surfaces, views[index], views[index + 1], lenses[index, 5], canvas, layers)
        compare(evidence, canvas, count, out[index])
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
