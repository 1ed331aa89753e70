"""Anti-aliased strokes along the edges of a drawing."""

from typing import NamedTuple

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import CREASE, STEP

TAPS = 4  # pixels that a stroke touches along each axis


class Pen(NamedTuple):
    """Line widths in pixels. A negative width lightens, as a rounded edge does where it catches the light."""

    outline: float  # against the background
    step: float  # where one surface passes before another
    ridge: float
    valley: float
    seam: float  # between flush parts
    seamless: float = 0.0  # the share of pairs of parts whose seam does not show
    rounded: float = 0.0  # the share of parts whose ridges do not show
    luck: float = 0.0  # decides which those are


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _nib(width: float, samples: int) -> Array:
    """How a stroke's ink spreads over the pixels nearby (2 * samples, TAPS), for each half sample of its place."""
    nib = np.empty((2 * samples, TAPS), np.float32)
    for phase in range(2 * samples):
        for tap in range(TAPS):
            distance = abs(tap - 1 - phase / (2 * samples))
            nib[phase, tap] = min(max(max(abs(width), 1.0) / 2 + 0.53 - distance, 0.0), 1.0)
        nib[phase] /= nib[phase].sum()
    return nib


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def strokes(
    face: Array, nearness: Array, slopes: Array, normals: Array, owner: Array, scale: float, pen: Pen, samples: int
) -> Array:
    """The share of each pixel under ink (size, size), from a drawing `samples` times as large."""
    side, size = len(face), len(face) // samples
    cover = np.zeros((size + TAPS, size + TAPS), np.float32)
    widths = np.array([pen.outline, pen.step, pen.ridge, pen.valley, pen.seam])
    nibs = np.empty((len(widths), 2 * samples, TAPS), np.float32)
    for sort in range(len(widths)):
        nibs[sort] = _nib(widths[sort], samples)
    halves = np.arange(2 * side + samples + 2)
    pixel, phase = (halves // (2 * samples)).astype(np.uint32), (halves % (2 * samples)).astype(np.uint32)
    changed, columns = np.zeros(side // 8 * 8 + 8, np.uint8), np.empty(side + 8, np.uint64)
    eights = changed.view(np.uint64)  # most samples lie within a face, and are passed over eight at a time
    unit, jump = np.uint64(1), STEP * samples / scale
    for axis in range(2):
        down, right = np.uint64(axis), np.uint64(1 - axis)
        for row in range(unit, np.uint64(side - 1)):
            for column in range(unit, np.uint64(side - 1)):
                changed[column] = face[row, column] != face[row + down, column + right]
            found = np.uint64(0)
            for eight in range(len(eights)):
                if eights[eight]:
                    for k in range(8):
                        columns[found] = 8 * eight + k
                        found += np.uint64(changed[np.uint64(8 * eight + k)])
            for index in range(found):
                column = columns[index]
                first, second, sort = face[row, column], face[row + down, column + right], 0
                if min(first, second) >= 0:
                    one, other = np.uint64(first), np.uint64(second)
                    cosine = normals[one, 0] * normals[other, 0] + normals[one, 1] * normals[other, 1]
                    rise = nearness[row + down, column + right] - nearness[row, column]
                    before, after = slopes[one, down], slopes[other, down]
                    low, high = min(owner[one], owner[other]), max(owner[one], owner[other])
                    draw = pen.luck + 0.618 * low + 0.777 * high
                    if max(min(before, after) - rise, rise - max(before, after)) > jump:
                        sort = 1
                    elif abs(cosine + normals[one, 2] * normals[other, 2]) < CREASE:
                        sort = 2 if after < before else 3
                        if sort == 2 and low == high and draw - np.floor(draw) < pen.rounded:
                            continue
                    elif low != high and draw - np.floor(draw) >= pen.seamless:
                        sort = 4
                    else:
                        continue
                # A staircase is longer than the slanted line that it stands for.
                straight = np.int64(face[row - right, column - down] != face[row - right + down, column - down + right])
                straight += face[row + right, column + down] != face[row + unit, column + unit]
                ink = np.float32(widths[sort] * (0.72 + 0.14 * straight) * (1 / samples))
                y, x = row + row + down + np.uint64(1 + samples), column + column + right + np.uint64(1 + samples)
                kind, top, left, lower, further = np.uint64(sort), pixel[y], pixel[x], phase[y], phase[x]
                nib = nibs[kind, further, 0], nibs[kind, further, 1], nibs[kind, further, 2], nibs[kind, further, 3]
                for i in range(TAPS):
                    share = ink * nibs[kind, lower, i]
                    for j in range(TAPS):
                        cover[np.uint64(top + i), np.uint64(left + j)] += share * nib[j]
    return cover[2 : size + 2, 2 : size + 2]


@njit(cache=True, nogil=True, fastmath=True)
def apply_ink(pixels: Array, cover: Array, ink: float) -> None:
    """Multiply what is covered by `ink`, and lighten what has a negative cover."""
    for row in range(len(pixels)):
        for column in range(len(pixels)):
            share = min(cover[row, column], 1.0)
            if share != 0:
                for channel in range(3):
                    old = pixels[row, column, channel]
                    change = old * (1 - ink) if share > 0 else min(0.25 + old, 1 - old)
                    pixels[row, column, channel] = old - share * change
