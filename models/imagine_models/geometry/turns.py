"""The 24 turns that take a box onto itself, and a coarse grid of a shape that they merely permute."""

from itertools import permutations, product

import numpy as np
from numba import njit

from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array

SIDE = 6
CELLS = SIDE**3
NODES = np.array(list(product(np.linspace(-0.5, 0.5, SIDE), repeat=3)))

_SIGNED = [np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
TURNS = np.array([matrix for matrix in _SIGNED if np.linalg.det(matrix) > 0])
MIRROR_X, MIRROR_Z = np.diag([-1.0, 1, 1]), np.diag([1.0, 1, -1])


def reorder(matrix: Array) -> Array:
    """Indices that take an outline (a grid, then the three sizes of its box) to that of the shape under `matrix`."""
    cells = np.rint((NODES @ matrix + 0.5) * (SIDE - 1)).astype(int) @ [SIDE * SIDE, SIDE, 1]
    return np.concatenate([cells, CELLS + np.abs(matrix).argmax(1)])


TURNED = np.array([reorder(turn) for turn in TURNS])


def nearest_turn(rotations: Array) -> Array:
    """The index of the turn nearest to each rotation (..., 3, 3)."""
    return (rotations.reshape(*rotations.shape[:-2], 9) @ TURNS.reshape(-1, 9).T).argmax(-1)


@njit(cache=True, nogil=True, fastmath=EXACT)
def occupancy(points: Array, size: Array) -> Array:
    """How the points (n, 3) of a centred box share out over the grid's nodes, as a vector (CELLS,) of length 1."""
    grid = np.zeros((SIDE, SIDE, SIDE), np.float32)
    for point in points:
        x = min(max(point[0] / size[0] + 0.5, 0.0), 0.999999) * (SIDE - 1)
        y = min(max(point[1] / size[1] + 0.5, 0.0), 0.999999) * (SIDE - 1)
        z = min(max(point[2] / size[2] + 0.5, 0.0), 0.999999) * (SIDE - 1)
        i, j, k = int(x), int(y), int(z)
        for a in range(2):
            for b in range(2):
                share = abs(1 - a - (x - i)) * abs(1 - b - (y - j))
                grid[i + a, j + b, k] += share * (1 - (z - k))
                grid[i + a, j + b, k + 1] += share * (z - k)
    return np.sqrt(grid.ravel() / np.float32(len(points)))
