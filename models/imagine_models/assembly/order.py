"""The order in which the pose network builds: large parts first, each touching what is already there."""

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array

TOUCH = 0.015  # boxes nearer than this, in the kit's unit, count as touching


def urgency(sizes: Array, group: Array, centres: Array) -> Array:
    """Larger groups first; within one, from the bottom, the back and the left, so that spacing can be continued."""
    return np.log((sizes * sizes[:, [1, 2, 0]]).sum(1))[group] - 1e-7 * (centres.astype(float) @ (1, 900, 30))


@njit(cache=True, nogil=True)
def build_order(centres: Array, half: Array, priority: Array, late: Array) -> Array:
    """Always the most urgent part that has something to be flush with; `late` parts only when no other is left."""
    count = len(priority)
    order, gaps, left = np.empty(count, np.int64), np.full(count, 1e9), np.ones(count, np.bool_)
    for step in range(count):
        best, most = 0, -np.inf
        for part in range(count):
            merit = (
                priority[part] - 1e6 * late[part] - (0 if step == 0 or gaps[part] < TOUCH else 100 + 1e3 * gaps[part])
            )
            if left[part] and merit > most:
                best, most = part, merit
        order[step], left[best] = best, False
        for part in range(count):
            gap = -np.inf
            for axis in range(3):
                gap = max(gap, abs(centres[part, axis] - centres[best, axis]) - half[part, axis] - half[best, axis])
            gaps[part] = min(gaps[part], gap)
    return order
