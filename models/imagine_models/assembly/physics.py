"""Whether posed parts could be a real object: they touch, do not overlap, are symmetric and stand."""

from typing import NamedTuple

import numpy as np
from numba import njit

from imagine_models.assembly.feeling import SNUG, feel, press, relate
from imagine_models.assembly.scene import PADS, REACH, Bodies
from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.proximity import transformed

GAP, BURIED, SEATED, SKEW = range(4)
TOUCHING = 0.008  # parts nearer than this touch, in the kit's unit: meshes of real products are no more exact
ON_FLOOR = 0.02
END = 0.22  # a part has ends along the axes on which it measures this share of its length


class Contacts(NamedTuple):
    """How part i's feelers meet part j: their least signed `distance` (N, N), at `point`, pushed along `normal`.

    `buried` (N, N) is the share of i that lies inside j, and `rests` (N, N, 6) that of each of its ends which rests
    on j. `low` and `high` (N, 3) are the parts' upright boxes.
    """

    distance: Array
    point: Array
    normal: Array
    buried: Array
    rests: Array
    low: Array
    high: Array


@njit(cache=True, nogil=True)
def new_contacts(n: int) -> Contacts:
    return Contacts(np.zeros((n, n)), np.zeros((n, n, 3)), np.zeros((n, n, 3)), np.zeros((n, n)), np.zeros((n, n, 6)),
                    np.zeros((n, 3)), np.zeros((n, 3)))  # fmt: skip


@njit(cache=True, nogil=True, fastmath=EXACT)
def find_contacts(bodies: Bodies, poses: Array, moved: Array, contacts: Contacts) -> None:
    """Bring `contacts` up to date for the pairs in which a part has `moved`. A pose of zeros leaves its part out."""
    distance, point, normal, buried, rests, low, high = contacts
    for part in range(len(poses)):
        low[part], high[part] = np.inf, -np.inf
        for x, y, z in bodies.support[part] if poses[part, 3, 3] else bodies.support[part, :0]:
            for axis, value in enumerate(transformed(poses[part], x, y, z)):
                low[part, axis], high[part, axis] = min(low[part, axis], value), max(high[part, axis], value)
    matrix, found, pressed = np.zeros((3, 4)), np.zeros(5), np.zeros((6, PADS, 5))
    for i in range(len(poses)):
        for j in range(len(poses)):
            if i == j or not (moved[i] or moved[j]):
                continue
            apart = -np.inf
            for axis in range(3):
                apart = max(apart, low[i, axis] - high[j, axis], low[j, axis] - high[i, axis])
            distance[i, j], buried[i, j], rests[i, j] = max(apart, REACH), 0, 0
            if apart >= REACH:
                continue
            relate(poses[i], poses[j], matrix)
            if apart < SNUG:
                press(bodies, bodies.pads[i], j, matrix, rests[i, j], pressed)
            feel(bodies, bodies.feelers[i], j, matrix, REACH - 1e-6, found)
            distance[i, j] = found[0]
            if found[0] < REACH:
                x, y, z = bodies.feelers[i, int(found[1])]
                point[i, j, 0], point[i, j, 1], point[i, j, 2] = transformed(poses[i], x, y, z)
                for a in range(3):
                    normal[i, j, a] = poses[j, a, 0] * found[2] + poses[j, a, 1] * found[3] + poses[j, a, 2] * found[4]
            if apart < -1e-3:
                buried[i, j] = feel(bodies, bodies.cores[i], j, matrix, 0.0, found) / bodies.cores.shape[1]


def contacts_of(bodies: Bodies, poses: Array) -> Contacts:
    contacts = new_contacts(len(poses))
    find_contacts(bodies, poses, np.ones(len(poses), bool), contacts)
    return contacts


@njit(cache=True, nogil=True)
def spanning_tree(distance: Array) -> tuple[Array, Array]:
    """Each part's neighbour towards part 0 along the narrowest gaps that connect them all, and that gap."""
    count = len(distance)
    parent, gap, left, last = np.zeros(count, np.int64), np.full(count, np.inf), np.ones(count, np.bool_), 0
    gap[0], left[0] = 0, False
    for _ in range(count - 1):
        best = -1
        for part in range(count):
            if left[part]:
                width = max(min(distance[part, last], distance[last, part]), 0.0)
                if width < gap[part]:
                    gap[part], parent[part] = width, last
                if best < 0 or gap[part] < gap[best]:
                    best = part
        last, left[best] = best, False
    return parent, gap


@njit(cache=True, nogil=True, fastmath=EXACT)
def masses(bodies: Bodies, poses: Array) -> tuple[Array, Array]:
    """Each posed part's centroid (N, 3) and spread (N, 3, 3)."""
    centroids, spreads = np.empty((len(poses), 3)), np.zeros((len(poses), 3, 3))
    for part in range(len(poses)):
        x, y, z = bodies.centroid[part]
        centroids[part, 0], centroids[part, 1], centroids[part, 2] = transformed(poses[part], x, y, z)
        for a in range(3):
            for b in range(3):
                for c in range(3):
                    for d in range(3):
                        spreads[part, a, b] += poses[part, a, c] * bodies.spread[part, c, d] * poses[part, b, d]
    return centroids, spreads


@njit(cache=True, nogil=True, fastmath=EXACT)
def mirror_partners(group: Array, centroids: Array, spreads: Array, axis: int, plane: float) -> tuple[Array, Array]:
    """The alike part, perhaps itself, nearest to each part's mirror image in a plane, and how far off it is."""
    partner, error = np.arange(len(group)), np.full(len(group), np.inf)
    for i in range(len(group)):
        for j in range(len(group)):
            if group[i] == group[j]:
                squared = 0.0
                for a in range(3):
                    squared += ((2 * plane - centroids[i, a] if a == axis else centroids[i, a]) - centroids[j, a]) ** 2
                    for b in range(3):
                        squared += (
                            (-1 if (a == axis) != (b == axis) else 1) * spreads[i, a, b] - spreads[j, a, b]
                        ) ** 2
                if np.sqrt(squared) < error[i]:
                    partner[i], error[i] = j, np.sqrt(squared)
    return partner, error


@njit(cache=True, nogil=True, fastmath=EXACT)
def footing(bodies: Bodies, poses: Array, centroids: Array, floor: float) -> float:
    """How far the centre of mass lies within the feet; negative if the object would topple."""
    x0, z0 = (
        (centroids[:, 0] * bodies.area).sum() / bodies.area.sum(),
        (centroids[:, 2] * bodies.area).sum() / bodies.area.sum(),
    )
    reach, angles = np.full(12, -np.inf), np.arange(12) * np.pi / 6
    cosines, sines = np.cos(angles), np.sin(angles)
    for part in range(len(poses)):
        for index in range(bodies.support.shape[1]):
            x, y, z = transformed(
                poses[part],
                bodies.support[part, index, 0],
                bodies.support[part, index, 1],
                bodies.support[part, index, 2],
            )
            if y < floor + ON_FLOOR:
                for way in range(12):
                    reach[way] = max(reach[way], (x - x0) * cosines[way] + (z - z0) * sines[way])
    return reach.min()


@njit(cache=True, nogil=True, fastmath=EXACT)
def seatedness(half: Array, rests: Array) -> float:
    """How many of a part's ends rest on others (N, 6), up to the two that hold it.

    A board's faces and a rod's flanks do not count, or a search would earn most by stacking parts.
    """
    total = 0.0
    for end in range(6):
        if half[end >> 1] > END * half.max():
            share = min(rests[:, end].sum(), 1.0)
            total += 1.4 * share / (share + 0.4)
    return min(total, 2.0)


@njit(cache=True, nogil=True)
def faults(bodies: Bodies, poses: Array) -> tuple[Array, Array]:
    """Each part's gap, buried share, seated ends and skew (B, N, 4), and the footing (B,), of B assemblies.

    Only what differs from the assembly before is worked out again.
    """
    count = poses.shape[1]
    out, margins, contacts = np.empty((len(poses), count, 4)), np.empty(len(poses)), new_contacts(count)
    moved = np.ones(count, np.bool_)
    for index in range(len(poses)):
        for part in range(count if index else 0):
            moved[part] = (poses[index, part] != poses[index - 1, part]).any()
        find_contacts(bodies, poses[index], moved, contacts)
        centroids, spreads = masses(bodies, poses[index])
        middle = (contacts.low[:, 0].min() + contacts.high[:, 0].max()) / 2
        gaps, skews = (
            spanning_tree(contacts.distance)[1],
            mirror_partners(bodies.group, centroids, spreads, 0, middle)[1],
        )
        for part in range(count):
            out[index, part, GAP], out[index, part, SKEW] = gaps[part], skews[part]
            out[index, part, BURIED] = min(contacts.buried[part].sum(), 1.0)
            out[index, part, SEATED] = seatedness(bodies.half[part], contacts.rests[part])
        margins[index] = footing(bodies, poses[index], centroids, contacts.low[:, 1].min())
    return out, margins


@njit(cache=True, nogil=True)
def newcomer_faults(bodies: Bodies, poses: Array, parts: Array) -> Array:
    """The gap, the buried share and the seated ends (B, 3) that one part brings to each of B half-built assemblies."""
    out, contacts = np.zeros((len(poses), 3)), new_contacts(poses.shape[1])
    for index, part in enumerate(parts):
        find_contacts(bodies, poses[index], np.arange(poses.shape[1]) == part, contacts)
        gap = np.inf
        for other in range(poses.shape[1]):
            if other != part:
                gap = min(gap, contacts.distance[part, other], contacts.distance[other, part])
                out[index, BURIED] += contacts.buried[part, other] + contacts.buried[other, part]
                out[index, SEATED] += seatedness(bodies.half[other], contacts.rests[other, part : part + 1])
        out[index, SEATED] += seatedness(bodies.half[part], contacts.rests[part])
        out[index, GAP] = gap if gap < np.inf else 0
    return out
