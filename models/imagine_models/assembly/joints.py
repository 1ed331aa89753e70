"""Springs that make an assembly exact: gaps close, near faces go flush, near mirror images and spacings become true.

Each spring lets go when it is stretched well past its range, so a real offset survives.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from imagine_models.assembly.alignment import LENS_SIZE, add_row
from imagine_models.assembly.feeling import SNUG, press, relate
from imagine_models.assembly.physics import ON_FLOOR, Contacts, masses, mirror_partners, spanning_tree
from imagine_models.assembly.scene import PADS, REACH, Bodies
from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.proximity import transformed

STIFF = 1e6  # a spring good to a thousandth of the kit's unit
# The ranges of the springs, in that unit or in radians.
FLUSH, CONTACT, OVERLAP, MIRROR, SPACING, SQUARE = 0.002, 0.004, 0.003, 0.025, 0.008, 0.003
STRIDE = 0.12  # in the kit's unit: two points nearer than this belong to one foot
MIRRORED = 0.07  # a part farther than this from its partner's mirror image is not meant to be one


class Ties(NamedTuple):
    """Pairs of `parts` (T, 2), and on each a point (T, 2, 3), in its own frame, that must meet the other's."""

    parts: Array
    points: Array


UNTIED = Ties(np.empty((0, 2), np.int64), np.empty((0, 2, 3)))


@njit(cache=True, nogil=True, fastmath=EXACT)
def _spring(
    system: Array, parts: tuple[Any, Any, Any], rows: Array, residual: float, span: float, stiffness: float
) -> None:
    """`rows` (18,) says how the residual follows each of three parts' six unknowns; it is cleared for the next."""
    if abs(residual) < 4 * span:
        places, values, used = np.empty(18, np.int64), np.empty(18), 0
        for k in range(18):
            if rows[k] != 0:
                places[used], values[used] = LENS_SIZE + 6 * parts[k // 6] + k % 6, rows[k]
                used += 1
        add_row(system, places, values, used, residual, stiffness / (1 + (residual / span) ** 2) ** 2)
    rows[:] = 0


@njit(cache=True, nogil=True, fastmath=EXACT)
def _lever(rows: Array, slot: int, pose: Array, point: Array, direction: Array, sign: float) -> None:
    """How a part's point moves along a direction as the part shifts and turns."""
    for a in range(3):
        b, c = (a + 1) % 3, (a + 2) % 3
        rows[6 * slot + a] = sign * direction[a]
        rows[6 * slot + 3 + a] = sign * (
            (point[b] - pose[b, 3]) * direction[c] - (point[c] - pose[c, 3]) * direction[b]
        )


@njit(cache=True, nogil=True, fastmath=EXACT)
def add_contacts(poses: Array, contacts: Contacts, system: Array) -> None:
    distance, rows = contacts.distance, np.zeros(18)
    parent, gaps = spanning_tree(distance)
    for i in range(len(poses)):
        for j in range(len(poses)):
            gap = distance[i, j]
            if i != j and gap < REACH and gap <= distance[j, i] + 1e-3:
                needed = (parent[i] == j and gaps[i] > 0) or (parent[j] == i and gaps[j] > 0)
                _lever(rows, 0, poses[i], contacts.point[i, j], contacts.normal[i, j], 1.0)
                _lever(rows, 1, poses[j], contacts.point[i, j], contacts.normal[i, j], -1.0)
                _spring(system, (i, j, j), rows, gap, OVERLAP if gap < 0 else REACH if needed else CONTACT, 0.3 * STIFF)


@njit(cache=True, nogil=True, fastmath=EXACT)
def add_ends(bodies: Bodies, poses: Array, contacts: Contacts, system: Array) -> None:
    """An end that nearly rests on a face comes to lie flat on it."""
    rows, matrix, rests, found = np.zeros(18), np.zeros((3, 4)), np.zeros(6), np.zeros((6, PADS, 5))
    point, normal = np.zeros(3), np.zeros(3)
    for i, j in zip(*np.nonzero(contacts.rests.sum(2))):  # noqa: B905
        relate(poses[i], poses[j], matrix)
        press(bodies, bodies.pads[i], j, matrix, rests, found)
        for end, pad in zip(*np.nonzero(found[..., 0])):  # noqa: B905
            x, y, z = bodies.pads[i, end, pad]
            point[0], point[1], point[2] = transformed(poses[i], x, y, z)
            for a in range(3):
                normal[a] = (poses[j, a, :3] * found[end, pad, 2:]).sum()
            _lever(rows, 0, poses[i], point, normal, 1.0)
            _lever(rows, 1, poses[j], point, normal, -1.0)
            _spring(system, (i, j, j), rows, found[end, pad, 1], SNUG / 2, 0.3 * STIFF / PADS)


@njit(cache=True, nogil=True, fastmath=EXACT)
def add_flush(bodies: Bodies, poses: Array, tilts: Array, contacts: Contacts, system: Array) -> None:
    """Parts stand square, and neighbours' boxes share a side or a centre line."""
    low, high, rows = contacts.low, contacts.high, np.zeros(18)
    for i in range(len(poses)):
        for a in range(3):
            rows[3 + a] = 1
            _spring(system, (i, i, i), rows, tilts[i, a], SQUARE, STIFF)
        for j in range(i):
            if bodies.group[i] == bodies.group[j] or min(contacts.distance[i, j], contacts.distance[j, i]) < REACH:
                for a in range(3):
                    below, above = low[i, a] - low[j, a], high[i, a] - high[j, a]
                    for residual in (below, above, (below + above) / 2):
                        rows[a], rows[6 + a] = 1, -1
                        _spring(system, (i, j, j), rows, residual, FLUSH, 0.3 * STIFF)


@njit(cache=True, nogil=True, fastmath=EXACT)
def add_feet(bodies: Bodies, poses: Array, system: Array) -> None:
    """Feet share the floor. A foot is an outermost point with none lower near it, so a frame has several."""
    points, rows, up = np.empty(bodies.support.shape), np.zeros(18), np.array([0.0, 1, 0])
    for part in range(len(poses)):
        for k, (x, y, z) in enumerate(bodies.support[part]):
            points[part, k, 0], points[part, k, 1], points[part, k, 2] = transformed(poses[part], x, y, z)
    lowest, first = divmod(np.argmin(points[..., 1]), len(points[0]))
    sole = points[lowest, first]
    for part, own in enumerate(points):
        for k, (x, y, z) in enumerate(own):
            alone = True
            for other, (a, b, c) in enumerate(own):
                alone &= (a - x) ** 2 + (c - z) ** 2 > STRIDE**2 or (b, other) >= (y, k)
            if alone:
                _lever(rows, 0, poses[part], own[k], up, 1.0)
                _lever(rows, 1, poses[lowest], sole, up, -1.0)
                _spring(system, (part, lowest, part), rows, y - sole[1], ON_FLOOR / 3, STIFF)


@njit(cache=True, nogil=True, fastmath=EXACT)
def add_symmetry(bodies: Bodies, poses: Array, contacts: Contacts, system: Array) -> None:
    """Mirror images about a common plane, and even steps between alike parts in a row."""
    centroids, spreads = masses(bodies, poses)
    rows, axes, group, count = np.zeros(18), np.eye(3), bodies.group, len(poses)
    for axis in (0, 2):
        plane = (contacts.low[:, axis].min() + contacts.high[:, axis].max()) / 2
        partner, error = mirror_partners(group, centroids, spreads, axis, plane)
        # Front and back mirror each other less often than left and right do.
        span = MIRROR if axis == 0 or np.median(error) < MIRROR else MIRROR / 4
        paired = error < MIRRORED * span / MIRROR
        if paired.any():
            plane = np.median((centroids[:, axis] + centroids[:, axis][partner])[paired]) / 2
        for i, j in enumerate(partner):
            if not paired[i]:
                continue
            for a in range(3):
                sign = 1.0 if a == axis else -1.0
                _lever(rows, 0, poses[i], centroids[i], axes[a], 1.0)
                _lever(rows, 1, poses[j], centroids[j], axes[a], sign)
                _spring(
                    system, (i, j, j), rows, centroids[i, a] + sign * centroids[j, a] - (1 + sign) * plane, span, STIFF
                )
                # The spreads must mirror too, which holds however askew a part's own frame is.
                b, c = (a + 1) % 3, (a + 2) % 3
                for slot, (part, factor) in enumerate(((i, 1.0), (j, -sign))):
                    rows[6 * slot + 3 + a] = factor * (spreads[part, b, b] - spreads[part, c, c])
                    rows[6 * slot + 3 + b] = -factor * spreads[part, a, b]
                    rows[6 * slot + 3 + c] = factor * spreads[part, a, c]
                _spring(system, (i, j, j), rows, spreads[i, b, c] - sign * spreads[j, b, c], span / 2, STIFF)
    for i in range(count):
        apart = ((centroids - centroids[i]) ** 2).sum(1) + 1e9 * (group != group[i])
        near = np.argsort(apart)
        if count > 2 and apart[near[2]] < 1e9 and near[0] == i:
            bend = centroids[near[1]] + centroids[near[2]] - 2 * centroids[i]
            if np.abs(bend).max() < 3 * SPACING:
                for a in range(3):
                    rows[a], rows[6 + a], rows[12 + a] = -2, 1, 1
                    _spring(system, (i, near[1], near[2]), rows, bend[a], SPACING, 0.1 * STIFF)


@njit(cache=True, nogil=True, fastmath=EXACT)
def add_ties(poses: Array, ties: Ties, system: Array) -> None:
    """These overrule every other spring, and never let go."""
    rows, axes, ends = np.zeros(18), np.eye(3), np.zeros((2, 3))
    for tie in range(len(ties.parts)):
        i, j = ties.parts[tie]
        for slot, part in enumerate((i, j)):
            x, y, z = ties.points[tie, slot]
            ends[slot, 0], ends[slot, 1], ends[slot, 2] = transformed(poses[part], x, y, z)
        for a in range(3):
            _lever(rows, 0, poses[i], ends[0], axes[a], 1.0)
            _lever(rows, 1, poses[j], ends[1], axes[a], -1.0)
            _spring(system, (i, j, j), rows, ends[0, a] - ends[1, a], 1.0, 100 * STIFF)
