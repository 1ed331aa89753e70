"""The flat faces within a part's box: the top of a frame's rail, the inner side of its post, the floor of a groove.

Other parts rest on these or lie flush with them, just as they do with the sides of the box.
"""

import numpy as np
from numba import njit

from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array

LEVELS = 4  # along each axis, the largest first
# A level's row: where it lies, the middle of the bar that it bounds, the way that it faces, and its share of the area.
AT, MIDDLE, FACING, SHARE = range(4)
SLICES = 96
SQUARE, LEAST = 0.97, 0.002  # the cosine by which a face is square to an axis, and the least share of a level
BESIDE = 3  # slices either side whose walls tell which side the material is on, however the faces are wound


@njit(cache=True, nogil=True, fastmath=EXACT)
def find_levels(points: Array, normals: Array, size: Array) -> Array:
    """Rows (3, LEVELS, 4) from samples of a surface in its centred box. Rows left over are zeros."""
    levels = np.zeros((3, LEVELS, 4), np.float32)
    for axis in range(3):
        flat, moment, walls = np.zeros(SLICES), np.zeros(SLICES), np.zeros(SLICES)
        for index in range(len(points)):
            place = points[index, axis]
            cell = min(max(int((place / size[axis] + 0.5) * SLICES), 0), SLICES - 1)
            if abs(normals[index, axis]) > SQUARE:
                flat[cell] += 1
                moment[cell] += place
            else:
                walls[cell] += 1
        flat[:2] = flat[-2:] = 0
        count = 0
        while count < LEVELS:
            peak = np.argmax(flat)
            total = flat[max(peak - 1, 0) : peak + 2].sum()
            if total < LEAST * len(points):
                break
            near = slice(max(peak - 1, 2), min(peak + 2, SLICES - 2))
            below, above = walls[max(peak - BESIDE, 0) : peak].mean(), walls[peak + 1 : peak + 1 + BESIDE].mean()
            at, facing = (moment[near] * (flat[near] > 0)).sum() / total, (below - above) / (below + above + 2)
            levels[axis, count] = at, at, facing, total / len(points)
            flat[near] = 0
            count += 1
        for level in levels[axis, :count]:
            inward = -1.0 if level[FACING] > 0 else 1.0
            thickness = size[axis] / 2 - inward * level[AT]
            for other in levels[axis, :count, AT]:
                if 0 < inward * (other - level[AT]) < thickness:
                    thickness = inward * (other - level[AT])
            level[MIDDLE] += inward * thickness / 2
    return levels
