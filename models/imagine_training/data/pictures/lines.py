"""Anti-aliased strokes along the edges of a drawing."""

from typing import NamedTuple

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import CREASE

JUMP = 0.03  # a step in depth, in object diagonals, past which an edge is an outline


class Pen(NamedTuple):
    """Line widths in pixels: of outlines, of creases, and of seams between flush parts."""

    outline: float
    crease: float
    seam: float


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def strokes(edges: Array, face: Array, nearness: Array, normals: Array, pen: Pen, samples: int) -> Array:
    """The share of each pixel under ink (size, size), from a drawing `samples` times as large."""
    side = len(face)
    ink, cover = np.zeros((side, side), np.float32), np.zeros((side // samples, side // samples), np.float32)
    for axis in range(2):
        for row in range(side):
            for column in range(side):
                if not edges[axis, row, column]:
                    continue
                one, other = face[row, column], face[row + axis, column + 1 - axis]
                if min(one, other) < 0 or abs(nearness[row, column] - nearness[row + axis, column + 1 - axis]) > JUMP:
                    width = pen.outline * samples
                else:
                    cosine = normals[one, 0] * normals[other, 0] + normals[one, 1] * normals[other, 1]
                    flush = abs(cosine + normals[one, 2] * normals[other, 2]) > CREASE
                    width = (pen.seam if flush else pen.crease) * samples
                # A line narrower than the samples can show is drawn as a paler one.
                radius, strength = max(width, 1.5) / 2 + 0.5, min(width / 1.5, 1.0)
                x, y = column + (1 - axis) / 2, row + axis / 2
                for i in range(max(int(y - radius + 1), 0), min(int(y + radius + 1), side)):
                    for j in range(max(int(x - radius + 1), 0), min(int(x + radius + 1), side)):
                        value = strength * min(radius - np.sqrt((i - y) ** 2 + (j - x) ** 2), 1.0)
                        if value > ink[i, j]:
                            cover[i // samples, j // samples] += (value - ink[i, j]) / samples**2
                            ink[i, j] = value
    return cover
