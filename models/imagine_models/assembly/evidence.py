"""A picture's mask, edges and relief, laid out so that a drawing can be compared with them in one pass."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from imagine_models.assembly.reading import Reading
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import ENTERS, INNER, LEAVES

ENCLOSED = 0.25  # how far to believe that white between lines is a surface: in a drawing it may as well be a hole
FAINT = 0.2  # a ridge of edge chances must hold this much to count as a line


class Evidence(NamedTuple):
    """Lines lie between neighbouring pixels, along each of the two axes.

    `lines` (n, 5) holds each line point's x, y, unit normal and weight, and `cells` (n, 3) its axis, row and column.
    `nearest` (2, 3, H, W) indexes the nearest such point for each axis and side, and `doubt` (2, 3, H, W) says, from
    0 to 1, how little the picture supports a line there. `gain` (H, W) is what covering a pixel earns.
    `relief` (m, 3) is the object's surface at the flat pixels `spots` (m,).
    """

    lines: Array
    cells: Array
    nearest: Array
    doubt: Array
    gain: Array
    mask: Array
    spots: Array
    relief: Array


def closeness(pixels: Array) -> Array:
    """How much two lines so many pixels apart count as one."""
    return 1 / (1 + (pixels / 1.6) ** 2)


def gather_evidence(reading: Reading) -> Evidence:
    mask, size = reading.mask, len(reading.mask)
    # The direction across the lines, from the structure tensor of all edges together.
    strength = ndimage.gaussian_filter(np.hypot(*reading.edges) + mask, 0.7)
    down, across = np.gradient(strength)
    xx, xy, yy = (ndimage.gaussian_filter(product, 1.3) for product in (across**2, across * down, down**2))
    angle = 0.5 * np.arctan2(2 * xy, xx - yy)

    lines, cells = [np.array([[-size, -size, 1, 0, 0]])], [np.zeros((1, 3), int)]
    nearest, doubt = np.zeros((2, 3, size, size), np.int32), np.ones((2, 3, size, size), np.float32)
    for axis, chance in enumerate(reading.edges):
        along = 1 - axis
        step = np.roll(mask, -1, along) - mask
        chance = np.maximum(chance, np.abs(step)) * reading.shown * np.roll(reading.shown, -2, along)
        chance *= np.roll(reading.shown, 1, along)
        before, after = np.roll(chance, 1, along), np.roll(chance, -1, along)
        mass = before + chance + after
        # Two lines one pixel apart are both kept: that is what a thin rod looks like.
        ridge = ((chance >= before) & (chance > after) & (mass > FAINT)) | (chance > 0.6)
        rows, columns = np.nonzero(ridge)
        offset = np.where(np.roll(ridge, 1, along) | np.roll(ridge, -1, along), 0, (after - before) / (mass + 1e-6))
        place = np.stack([columns + 0.5, rows + 0.5], 1)
        place[:, axis] += 0.5 + offset[ridge]
        weight = np.minimum(mass[ridge], 1)
        first = sum(map(len, lines))
        lines.append(np.column_stack([place, np.cos(angle[ridge]), np.sin(angle[ridge]), weight]))
        cells.append(np.column_stack([np.full(len(rows), axis), rows, columns]))
        index, support = np.zeros((size, size), np.int32), np.zeros((size, size))
        index[ridge], support[ridge] = first + np.arange(len(rows)), np.minimum(1.5 * weight, 1)
        swing = step + 0.5 * (np.roll(step, 1, along) + np.roll(step, -1, along))
        for side, points in ((INNER, ridge), (ENTERS, ridge & (swing > 0.08)), (LEAVES, ridge & (swing < -0.08))):
            if points.any():
                distance, (row, column) = ndimage.distance_transform_edt(~points, return_indices=True)
                nearest[axis, side] = index[row, column]
                doubt[axis, side] = 1 - support[row, column] * closeness(distance)
        doubt[axis] = np.minimum(doubt[axis], (1 + doubt[axis, INNER]) / 2)  # an inner line may really be an outline
    gain = (2 * mask - 1) * reading.shown * np.where(reading.blank & (mask > 0.5), ENCLOSED, 1)
    mask = (mask * reading.shown).astype(np.float32)
    return Evidence(np.concatenate(lines), np.concatenate(cells), nearest, doubt * reading.shown,
                    gain.astype(np.float32), mask, *_relief(reading.relief, mask))  # fmt: skip


def _relief(relief: Array, mask: Array) -> tuple[Array, Array]:
    """One pixel in eight is enough, on a slanted lattice so that no upright leg or level rail slips through it."""
    steps = np.arange(len(mask))
    rows, columns = np.nonzero((mask > 0.5) & ((steps + 3 * steps[:, None]) % 8 == 0))
    return rows * len(mask) + columns, np.ascontiguousarray(relief[:, rows // 2, columns // 2].T, np.float32)
