"""How far apart two assemblies of one kit are, and their mean, when alike parts may swap."""

import numpy as np
from numba import njit
from scipy.spatial.transform import Rotation

from imagine_models.assembly.physics import masses
from imagine_models.assembly.scene import Bodies
from imagine_models.geometry.mesh import Array, rigid

NEARBY = 0.1  # in the kit's unit: a part farther off than this is another idea, and no second opinion on this one
AGREEING = 0.07  # likewise: two places this near are much the same
QUARTERS = rigid(Rotation.from_rotvec(np.outer(np.arange(4), (0, np.pi / 2, 0))).as_matrix(), np.zeros(3))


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


def _squared_distances(group: Array, signature: Array, others: Array) -> Array:
    """From each part of one assembly to each alike part of each of B others, (B, N, N)."""
    squared = (signature**2).sum(1)[:, None] + (others**2).sum(2)[:, None] - 2 * signature @ others.transpose(0, 2, 1)
    return np.where(group[:, None] == group, squared, np.inf)


def part_errors(group: Array, signature: Array, others: Array) -> Array:
    """The distance (B, N) of each part of one assembly from the nearest alike part of each of B others."""
    return np.sqrt(_squared_distances(group, signature, others).min(2).clip(0))


def agreement(bodies: Bodies, poses: Array) -> Array:
    """The share (B, B) of their parts that each two assemblies put in much the same places."""
    signed = signatures(bodies, poses)
    shares = np.array([np.exp(-((part_errors(bodies.group, one, signed) / AGREEING) ** 2)).mean(1) for one in signed])
    return (shares + shares.T) / 2


def consensus(bodies: Bodies, poses: Array, weights: Array, pinned: Array) -> Array:
    """The shifts (N, 3) that take the first assembly's parts to the weighted mean of where all put them, if NEARBY.

    Assemblies are laid over each other by their `pinned` parts (N,), which stay, or else by all.
    """
    signed = signatures(bodies, poses)
    nearest = _squared_distances(bodies.group, signed[0], signed).argmin(2)
    offsets = np.take_along_axis(signed, nearest[..., None], 1) - signed[0]
    offsets[..., :3] -= np.median(offsets[:, pinned | ~pinned.any(), :3], 1, keepdims=True)
    votes = weights[:, None, None] * np.exp(-(offsets**2).sum(2, keepdims=True) / NEARBY**2)
    return (votes * offsets[..., :3]).sum(0) / votes.sum(0) * ~pinned[:, None]


@njit(cache=True, nogil=True)
def _strike(group: Array, signature: Array, others: Array, apart: float, fresh: Array) -> None:
    """Clear `fresh` (B,) for those of the others from which no part of one assembly is `apart`."""
    for index in np.flatnonzero(fresh):
        for part in range(len(group)):
            least = np.inf
            for other in range(len(group)):
                if group[part] == group[other]:
                    squared = 0.0
                    for k in range(signature.shape[1]):
                        squared += (signature[part, k] - others[index, other, k]) ** 2
                    least = min(least, squared)
            if least > apart**2:
                break
        else:
            fresh[index] = False


def distinct(bodies: Bodies, poses: Array, apart: float, most: int, turns: Array = QUARTERS[:1]) -> list[int]:
    """The first of the assemblies, and then each next in which some part is `apart` from all those chosen, in whichever
    of the `turns` (T, 4, 4) they stand.
    """
    signed, fresh, chosen = signatures(bodies, poses), np.ones(len(poses), bool), list[int]()
    while fresh.any() and len(chosen) < most:
        chosen.append(int(fresh.argmax()))
        for turned in signatures(bodies, turns[:, None] @ poses[chosen[-1]]):
            _strike(bodies.group, turned, signed, apart, fresh)
    return chosen
