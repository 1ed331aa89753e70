"""How far apart two assemblies of one kit are, when alike parts may swap."""

import numpy as np
from numba import njit

from imagine_models.assembly.physics import masses
from imagine_models.assembly.scene import Bodies
from imagine_models.geometry.mesh import Array


@njit(cache=True, nogil=True)
def signatures(bodies: Bodies, poses: Array) -> Array:
    """Each part's centroid, from the whole's, and spread (B, N, 12): the same for any pose that looks the same."""
    out = np.empty((len(poses), poses.shape[1], 12))
    for index in range(len(poses)):
        centroids, spreads = masses(bodies, poses[index])
        for axis in range(3):
            out[index, :, axis] = centroids[:, axis] - (centroids[:, axis] * bodies.area).sum() / bodies.area.sum()
        out[index, :, 3:] = spreads.reshape(-1, 9)
    return out


def part_errors(group: Array, signature: Array, others: Array) -> Array:
    """The distance (B, N) of each part of one assembly from the nearest alike part of each of B others."""
    squared = (signature**2).sum(1)[:, None] + (others**2).sum(2)[:, None] - 2 * signature @ others.transpose(0, 2, 1)
    return np.sqrt(np.where(group[:, None] == group, squared, np.inf).min(2).clip(0))


def distinct(bodies: Bodies, poses: Array, apart: float, most: int) -> list[int]:
    """The first of the assemblies, and then each next in which some part is `apart` from all those chosen."""
    signed, fresh, chosen = signatures(bodies, poses), np.ones(len(poses), bool), list[int]()
    while fresh.any() and len(chosen) < most:
        chosen.append(int(fresh.argmax()))
        fresh[fresh] = part_errors(bodies.group, signed[chosen[-1]], signed[fresh]).max(1) > apart
    return chosen
