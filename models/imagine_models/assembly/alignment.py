"""Pulling a drawing's lines onto the picture's, by Gauss-Newton steps on the camera and the parts.

The unknowns are the eleven numbers of the lens, then a shift and a small turn for each part.
"""

import numpy as np
from numba import njit

from imagine_models.assembly.evidence import Evidence
from imagine_models.assembly.painting import Canvas, new_canvas, paint, stretched
from imagine_models.assembly.scene import Surfaces
from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.proximity import transformed
from imagine_models.geometry.raster import INNER

LENS_SIZE = 11
LINES_USED = 900  # a steady sample of a drawing's lines fits as well as all of them
LINE_WEIGHT = 0.07  # per squared pixel; small, since neighbouring line points err together
# How far each number of the lens is expected to stray from the extractor's guess, and the range that it may take.
LENS_DOUBT = np.array([0.3, 0.1, 0.004, 0.12, 0.25, 1e3, 1e3, 1e3, 0.05, 0.02, 0.02])
LENS_LEAST = np.array([-np.inf, -0.5, -0.3, 0.01, 0.0, 5.0, -np.inf, -np.inf, -0.6, -0.2, -0.2])
LENS_MOST = np.array([np.inf, 1.4, 0.3, 1.0, 2.0, np.inf, np.inf, np.inf, 0.6, 0.2, 0.2])


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def add_picture(
    surfaces: Surfaces, evidence: Evidence, poses: Array, lens: Array, reach: float, canvas: Canvas, system: Array
) -> None:
    """Add each drawn line's pull to `system` (n, n + 1), the normal equations with their right side.

    Lines farther than about `reach` pixels from the picture's count for little. If n is LENS_SIZE, the parts stay put.
    """
    count = paint(surfaces, poses, lens, canvas)
    nearness, face, lines, nearest, seen = canvas.nearness, canvas.face, canvas.lines, evidence.nearest, evidence.lines
    matrix = stretched(lens)
    inverse, slopes = np.linalg.inv(matrix), np.empty((4, 4, LENS_SIZE))
    for k in range(LENS_SIZE):
        nudged = lens.copy()
        nudged[k] += 1e-5
        slopes[:, :, k] = (stretched(nudged) - matrix) / 1e-5
    stride, row, places = 1 + count // LINES_USED, np.zeros(LENS_SIZE + 6), np.arange(LENS_SIZE + 6)
    used = LENS_SIZE if len(system) == LENS_SIZE else LENS_SIZE + 6
    for index in range(0, count, stride):
        axis, i, j, side = lines[index, 0], lines[index, 1], lines[index, 2], lines[index, 3]
        u, v, target = j + 1 - 0.5 * axis, i + 0.5 + 0.5 * axis, nearest[axis, side, i, j]
        du, dv, nx, ny = u - seen[target, 0], v - seen[target, 1], seen[target, 2], seen[target, 3]
        weight = LINE_WEIGHT * stride * seen[target, 4] / (1 + (du * du + dv * dv) / reach**2) ** 2
        weight *= 0.6 if side == INNER else 1.0
        if nearness[i + axis, j + 1 - axis] > nearness[i, j]:  # a line belongs to the nearer surface
            i, j = i + axis, j + 1 - axis
        near = nearness[i, j]
        shrink = inverse[3, 0] * u + inverse[3, 1] * v + inverse[3, 2] * near + inverse[3, 3]
        x, y, z = transformed(inverse, u, v, near)
        x, y, z = x / shrink, y / shrink, z / shrink
        a, b, c = nx * shrink, ny * shrink, -(nx * u + ny * v) * shrink
        for k in range(LENS_SIZE):
            su = slopes[0, 0, k] * x + slopes[0, 1, k] * y + slopes[0, 2, k] * z + slopes[0, 3, k]
            sv = slopes[1, 0, k] * x + slopes[1, 1, k] * y + slopes[1, 2, k] * z + slopes[1, 3, k]
            row[k] = a * su + b * sv + c * (slopes[3, 0, k] * x + slopes[3, 1, k] * y + slopes[3, 2, k] * z)
        part = surfaces.owner[face[i, j]]
        for k in range(3):
            row[LENS_SIZE + k] = a * matrix[0, k] + b * matrix[1, k] + c * matrix[3, k]
            places[LENS_SIZE + k], places[LENS_SIZE + 3 + k] = LENS_SIZE + 6 * part + k, LENS_SIZE + 6 * part + 3 + k
        x, y, z = x - poses[part, 0, 3], y - poses[part, 1, 3], z - poses[part, 2, 3]
        a, b, c = row[LENS_SIZE], row[LENS_SIZE + 1], row[LENS_SIZE + 2]
        row[LENS_SIZE + 3], row[LENS_SIZE + 4], row[LENS_SIZE + 5] = y * c - z * b, z * a - x * c, x * b - y * a
        add_row(system, places, row, used, nx * du + ny * dv, weight)


@njit(cache=True, nogil=True, fastmath=EXACT, inline="always")
def add_row(system: Array, places: Array, row: Array, used: int, residual: float, weight: float) -> None:
    """Ask, with `weight`, that the unknowns at `places`, times `row`, cancel a residual."""
    for i in range(used):
        at, factor = np.uint64(places[i]), weight * row[i]
        system[at, len(system)] -= factor * residual
        for j in range(used):
            system[at, np.uint64(places[j])] += factor * row[j]


@njit(cache=True, nogil=True)
def solve_step(system: Array, lens: Array, expected: Array, doubt: Array) -> Array:
    """Move `lens`, which is held within about `doubt` of the `expected` one, and return the steps of all unknowns."""
    for k in range(LENS_SIZE):
        system[k, k] += doubt[k] ** -2
        system[k, len(system)] += (expected[k] - lens[k]) / doubt[k] ** 2
    step = np.linalg.solve(system[:, :-1], system[:, -1].copy())
    for k in range(LENS_SIZE):
        lens[k] = min(max(lens[k] + step[k], LENS_LEAST[k]), LENS_MOST[k])
    return step


@njit(cache=True, nogil=True)
def fit_lenses(
    surfaces: Surfaces, evidence: Evidence, poses: Array, lenses: Array, guess: Array, doubt: Array, reaches: Array
) -> Array:
    """Better lenses (B, 11) for assemblies (B, N, 4, 4), after one step for each of `reaches`."""
    canvas, lenses, expected = new_canvas(surfaces, len(evidence.gain)), lenses.copy(), guess.copy()
    for index in range(len(poses)):
        for reach in reaches:
            system = np.zeros((LENS_SIZE, LENS_SIZE + 1))
            add_picture(surfaces, evidence, poses[index], lenses[index], reach, canvas, system)
            expected[0] = lenses[index, 0]
            solve_step(system, lenses[index], expected, doubt)
    return lenses
