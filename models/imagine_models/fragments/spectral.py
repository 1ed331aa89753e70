"""The last three stages of Parikh et al. 2007: complementary key edges, their agreement, and spectral scoring."""

from typing import NamedTuple

import numpy as np

from imagine_models.fragments.cloud import unit
from imagine_models.fragments.key_edges import KeyEdges
from imagine_models.geometry.mesh import Array, nearest_rotation, rigid

COMPLEMENT = 0.06  # how far the sum of two occupancies may miss
AGREEMENT = 0.1  # agreement falls to zero when two distances differ by this share, as in the paper
TURNS_AGREE = 0.25  # and when the rotations that two correspondences imply differ by this many radians
PARALLEL = 0.2  # the sine under which two edges count as parallel
MOST = 300  # correspondences
POWER_STEPS = 10
SLIDING = 0.01  # how hard middles pull together along an edge, against 1 across it: a crack may end halfway along


class Correspondences(NamedTuple):
    """Key edge `first[i]` of one piece may be `second[i]` of the other, which `turns[i]` (3, 3) would lay along it."""

    first: Array
    second: Array
    turns: Array
    quality: Array


def _frames(sides: Array) -> Array:
    """Rows (n, 3, 3) fixed by two normals (n, 2, 3), which treat both alike."""
    mean, difference = unit(sides[:, 0] + sides[:, 1]), unit(sides[:, 0] - sides[:, 1])
    return np.stack([mean, difference, np.cross(mean, difference)], 1)


def correspondences(a: KeyEdges, b: KeyEdges) -> Correspondences:
    """Within a break, two pieces fill a ball together. At a seam, on the outer surface, they fill half of it."""
    total = a.occupancy[:, None] + b.occupancy
    seam = total < 0.75
    quality = np.maximum(1 - np.abs(total - np.where(seam, 0.5, 1)) / COMPLEMENT, 0)
    quality *= np.sqrt(np.minimum.outer(a.lengths, b.lengths) / a.lengths.max(initial=1e-300))
    # Either side of each edge may come first. At a seam the first normals agree; all others are opposite.
    ways = quality[:, :, None, None] * np.where(seam[:, :, None, None], 1, [[1, 1], [0, 0]])
    best = np.argsort(-ways, axis=None, kind="stable")[: min(MOST, np.count_nonzero(ways))]
    i, j, swap_a, swap_b = np.unravel_index(best, ways.shape)
    here = a.sides[i[:, None], swap_a[:, None] ^ (0, 1)]
    there = b.sides[j[:, None], swap_b[:, None] ^ (0, 1)] * np.where(seam[i, j, None, None], [[1], [-1]], -1)
    return Correspondences(i, j, _frames(here).mT @ _frames(there), quality[i, j])


def agreement(a: KeyEdges, b: KeyEdges, found: Correspondences) -> Array:
    """The matrix M: each correspondence's quality on the diagonal, and off it how well two hold together.

    Two agree if they share no edge, imply one rotation, and their lines are as far apart on both pieces.
    """
    flat = found.turns.reshape(-1, 9)
    angles = np.sqrt(np.maximum(3 - flat @ flat.T, 0))
    share_none = (found.first[:, None] != found.first) & (found.second[:, None] != found.second)
    i, j = np.nonzero(share_none & (angles < TURNS_AGREE))
    here = a.middles[found.first[i]] - a.middles[found.first[j]]
    there = np.vecdot(
        found.turns[i] + found.turns[j], (b.middles[found.second[i]] - b.middles[found.second[j]])[:, None]
    )
    directions = a.directions[found.first]
    miss, across = here - there / 2, np.cross(directions[i], directions[j])
    skew = np.linalg.norm(across, axis=1) > PARALLEL
    miss = np.where(skew, np.abs(np.vecdot(miss, unit(across))), np.linalg.norm(np.cross(miss, directions[i]), axis=1))
    matrix = np.diag(found.quality)
    matrix[i, j] = np.maximum(1 - miss / (AGREEMENT * np.linalg.norm(here, axis=1)), 0) * (
        1 - angles[i, j] / TURNS_AGREE
    )
    matrix[i, j] *= np.sqrt(found.quality[i] * found.quality[j])
    return np.minimum(matrix, matrix.T)


def consistent_sets(matrix: Array, count: int) -> list[tuple[Array, float]]:
    """Binarise M's main eigenvector greedily, to x. Returns up to `count` sets with their scores, xᵀMx.

    The first set is the paper's. Each later one starts from the strongest correspondence that no set has yet.
    """
    vector = np.ones(len(matrix))
    for _ in range(POWER_STEPS):
        vector = unit(matrix @ vector)
    sets: list[tuple[Array, float]] = []
    unused = np.ones(len(matrix), bool)
    while len(sets) < count and unused.any():
        members, allowed, choices = [], np.ones(len(matrix), bool), unused
        while choices.any():
            chosen = int(np.where(choices, vector, -1).argmax())
            members.append(chosen)
            allowed &= matrix[chosen] > 0
            allowed[chosen], choices = False, allowed
        unused[members] = False
        sets.append((np.array(members), float(matrix[members][:, members].sum())))
    return sets


def proposals(a: KeyEdges, b: KeyEdges, count: int) -> Array:
    """Poses (n, 4, 4) of piece `b` in the frame of `a`, one for each consistent set."""
    found, poses = correspondences(a, b), []
    pulls = np.eye(3) - (1 - SLIDING) * a.directions[:, :, None] * a.directions[:, None]
    for members, _ in consistent_sets(agreement(a, b, found), count):
        turn, i, j = nearest_rotation(found.turns[members].sum(0)), found.first[members], found.second[members]
        shifts = a.middles[i] - b.middles[j] @ turn.T
        poses.append(rigid(turn, np.linalg.solve(pulls[i].sum(0), np.vecdot(pulls[i], shifts[:, None]).sum(0))))
    return np.reshape(poses, (-1, 4, 4))
