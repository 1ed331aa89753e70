"""Iterative closest points, for faces that meet and for outer surfaces that run on across the seam."""

import numpy as np

from imagine_models.fragments.edges import SIDES
from imagine_models.fragments.index import COARSE, FINE, NORMAL
from imagine_models.fragments.surface import BEHIND, FACING, Surface, reached, room_for_hits, seam, voxel, walked
from imagine_models.fragments.vectors import (
    Motion,
    Vector,
    apart,
    carried,
    cross,
    dot,
    kernel,
    minus,
    motion,
    normalised,
    plus,
    put,
    row,
    scaled,
    turned,
)
from imagine_models.geometry.mesh import Array

LEVER = 10  # spacings; turns are solved for as the shift that they cause this far out
DAMPING = 0.02  # keeps a flat contact from sliding on noise
SEAM_WEIGHT = 0.3  # an edge is located less exactly than a face
JOINT_AMONG, JOINT_MOST = 1500, 500  # surfels looked at, and used, for each pair within a group
SURFELS_PER_RIDGE = 3  # a sample of the surfels comes with a third as many ridge points
REJECTED = -1e9
FEWEST = 5  # contacts that can hold a pose


@kernel
def tolerance(fixed: Surface, moving: Surface) -> float:
    """The widest gap that still counts as contact."""
    return max(0.3 * max(fixed.spacing, moving.spacing), 2.5 * (fixed.noise**2 / 2 + moving.noise**2 / 2) ** 0.5)


@kernel
def _add(system: Array, arm: Vector, normal: Vector, gap: float, weight: float) -> None:
    terms = (*cross(arm, normal), *normal, -gap)
    for i in range(6):
        for j in range(i, 7):
            system[i, j] += weight * terms[i] * terms[j]


@kernel
def nearby(
    fixed: Surface, moving: Surface, by: Motion, among: int, hits: Array, surfels: Array, sides: Array
) -> tuple[int, int, int]:
    """Fill `surfels` and `sides` with the moving piece's surfels and ridge sides that could meet the fixed piece.

    Looks at the first `among` surfels. Returns how many of each it found, and how many surfels lie deep inside.
    """
    own, other, ridges, theirs = moving.surfels, fixed.surfels, moving.ridges, fixed.ridges
    found = seams = 0
    count, deep = reached(fixed, by, moving.surfel_points, among, hits)
    for k in range(count):
        if found < len(surfels):
            surfels[found] = i = hits[0, k]
            found += dot(turned(by, row(own, i, NORMAL)), row(other, hits[1, k], NORMAL)) < -0.5
    for k in range(reached(fixed, by, moving.ridge_points, among // SURFELS_PER_RIDGE, hits)[0]):
        i, near = hits[0, k], hits[1, k]
        normals = turned(by, row(ridges, i, SIDES[0])), turned(by, row(ridges, i, SIDES[1]))
        for side in range(2):
            if seams < len(sides):
                sides[seams] = 2 * i + side
                seams += seam(other, theirs, near, normals[side], normals[1 - side])[0] >= 0
    return found, seams, deep


@kernel
def equations(
    fixed: Surface,
    moving: Surface,
    by: Motion,
    surfels: Array,
    sides: Array,
    reach: float,
    pivot: Vector,
    system: Array,
) -> None:
    """Fill `system` (6, 7) with the normal equations for a small turn about `pivot` and a shift, in the fixed frame.

    Gaps wider than `reach` have no say.
    """
    own, other, ridges, voxels, grid = moving.surfels, fixed.surfels, moving.ridges, fixed.voxels, fixed.grid
    links, theirs = fixed.links, fixed.ridges
    per_lever, aside = 1 / (LEVER * fixed.spacing), (1.5 * fixed.spacing + reach) ** 2
    system[:] = 0
    for i in surfels:
        point = carried(by, row(own, i))
        near = int(voxels[voxel(grid, point)])
        if near < 0:
            continue
        if reach < fixed.spacing:
            near = walked(other, links, near, point)
        normal, offset = turned(by, row(own, i, NORMAL)), minus(point, row(other, near))
        facing = dot(normal, row(other, near, NORMAL))
        # Along the mean of both normals, the gap between two samples of one curved surface vanishes.
        between = scaled(minus(row(other, near, NORMAL), normal), 0.5)
        gap = dot(offset, between)
        if facing < FACING and abs(gap) < reach and dot(offset, offset) < aside:
            weight = ((1 - (gap / reach) ** 2) * (facing - FACING) / (1 + FACING)) ** 2
            _add(system, scaled(minus(point, pivot), per_lever), between, gap, weight)
    for code in sides:
        i, side = code >> 1, code & 1
        point, outer = carried(by, row(ridges, i)), turned(by, row(ridges, i, SIDES[side]))
        near = int(voxels[voxel(grid, point)])
        if near < 0:
            continue
        ridge, side = seam(other, theirs, near, outer, turned(by, row(ridges, i, SIDES[1 - side])))
        if ridge >= 0:
            offset, between = (
                minus(point, row(theirs, ridge)),
                normalised(plus(outer, row(theirs, ridge, SIDES[side]), 1.0)),
            )
            gap = dot(offset, between)
            if abs(gap) < reach and dot(offset, offset) < aside:
                weight = (1 - (gap / reach) ** 2) ** 2
                _add(system, scaled(minus(point, pivot), per_lever), between, gap, SEAM_WEIGHT * weight)
    for i in range(6):
        for j in range(i):
            system[i, j] = system[j, i]


@kernel
def _stepped(by: Motion, system: Array, pivot: Vector, lever: float) -> Motion:
    """Solve the equations by elimination, in place, and take the step."""
    for i in range(6):
        system[i, i] += DAMPING
    for i in range(6):
        scale = 1 / system[i, i]
        for k in range(6):
            if k != i:
                factor = system[k, i] * scale
                for j in range(7):
                    system[k, j] -= factor * system[i, j]
    half = scaled((system[0, 6] / system[0, 0], system[1, 6] / system[1, 1], system[2, 6] / system[2, 2]), 0.5 / lever)
    shift = system[3, 6] / system[3, 3], system[4, 6] / system[4, 4], system[5, 6] / system[5, 5]
    x, y, z = half
    c = 2 / (1 + dot(half, half))  # Cayley's form of a rotation
    step = (
        (1 - c * (y * y + z * z), c * (x * y - z), c * (x * z + y)),
        (c * (x * y + z), 1 - c * (x * x + z * z), c * (y * z - x)),
        (c * (x * z - y), c * (y * z + x), 1 - c * (x * x + y * y)),
        plus(pivot, shift, 1.0),
    )
    return _mixed(by, step[0]), _mixed(by, step[1]), _mixed(by, step[2]), carried(step, minus(by[3], pivot))


@kernel
def _mixed(by: Motion, shares: Vector) -> Vector:
    return plus(plus(scaled(by[0], shares[0]), by[1], shares[1]), by[2], shares[2])


@kernel
def _promise(fixed: Surface, moving: Surface, by: Motion, among: int, hits: Array, tight: float) -> float:
    """A quick verdict that chooses what the verifier sees. The weights are a softmax fit on simulated joins.

    Contact counts for as much as it has relief, since any two planes fit. Each sum is over the root of its count.
    """
    own, other, ridges, theirs = moving.surfels, fixed.surfels, moving.ridges, fixed.ridges
    count, deep = reached(fixed, by, moving.surfel_points, among, hits)
    faces, contacts, closed, seams = -1.0 * deep, 5, 0.0, 3
    for k in range(count):
        i, near = hits[0, k], hits[1, k]
        normal, offset = turned(by, row(own, i, NORMAL)), minus(carried(by, row(own, i)), row(other, near))
        facing, height = dot(normal, row(other, near, NORMAL)), dot(offset, row(other, near, NORMAL))
        sunk = (height < -2 * tight) & (height**2 > BEHIND**2 * dot(offset, offset))
        against = ~sunk & (facing < FACING) & (dot(offset, offset) - height**2 < (1.5 * fixed.spacing) ** 2)
        gap = abs(height - dot(offset, normal)) * (0.5 / tight)
        here = plus(row(own, i, FINE), row(own, i, COARSE), 1.0)
        there = plus(row(other, near, FINE), row(other, near, COARSE), 1.0)
        relief = min(5 * min(dot(here, here), dot(there, there)) ** 0.5, 1.0)
        contact, ajar = against & (gap < 1), against & (gap >= 1) & (gap < 4)
        faces += contact * (0.4 + 3.8 * relief - 2.8 * gap - 2.5 * abs(1 + facing) ** 0.5) - 2.5 * ajar - 1.9 * sunk
        contacts += contact
    for k in range(reached(fixed, by, moving.ridge_points, among // SURFELS_PER_RIDGE, hits)[0]):
        i, near = hits[0, k], hits[1, k]
        point = carried(by, row(ridges, i))
        for side in range(2):
            outer, broken = turned(by, row(ridges, i, SIDES[side])), turned(by, row(ridges, i, SIDES[1 - side]))
            ridge, level = seam(other, theirs, near, outer, broken)
            if ridge >= 0 and apart(point, row(theirs, ridge)) < (2 * fixed.spacing) ** 2:
                step = abs(dot(minus(point, row(theirs, ridge)), row(theirs, ridge, SIDES[level])))
                closed, seams = closed + 2.35 - 1.55 * min(step / tight, 2.0), seams + 1
    return faces / contacts**0.5 + closed / seams**0.5


@kernel
def settled(fixed: Surface, moving: Surface, poses: Array, among: int, most: int, reaches: Array) -> Array:
    """Refine `poses` (n, 4, 4) in place, with a step for each of `reaches` (in tolerances), and return their promise.

    Uses at most `most` of the moving piece's first `among` surfels.
    """
    promises, system = np.full(len(poses), REJECTED), np.empty((6, 7))
    surfels, sides = np.empty(most, np.int64), np.empty(most // 2, np.int64)
    tight, own, hits = tolerance(fixed, moving), moving.surfels, room_for_hits(moving)
    for index in range(len(poses)):
        by = motion(poses[index])
        found, seams, deep = nearby(fixed, moving, by, among, hits, surfels, sides)
        if found < FEWEST or deep > found:
            continue
        pivot = (0.0, 0.0, 0.0)
        for i in surfels[:found]:
            pivot = plus(pivot, carried(by, row(own, i)), 1 / found)
        for reach in reaches:
            equations(fixed, moving, by, surfels[:found], sides[:seams], reach * tight, pivot, system)
            by = _stepped(by, system, pivot, LEVER * fixed.spacing)
        for k in range(3):
            put(poses[index], k, 0, (by[0], by[1], by[2])[k])
            poses[index, k, 3] = by[3][k]
        promises[index] = _promise(fixed, moving, by, among, hits, tight)
    return promises


@kernel
def closeness(fixed: Surface, moving: Surface, pose: Array) -> tuple[int, float]:
    """How many of a sample of the moving piece's surfels are near or in the fixed piece, and the share deep in it."""
    close, deep = reached(fixed, motion(pose), moving.surfel_points, JOINT_AMONG, room_for_hits(moving))
    return close + deep, deep / min(JOINT_AMONG, len(moving.surfels))


@kernel
def pair_equations(fixed: Surface, moving: Surface, pose: Array, reach: float, pivot: Array) -> Array:
    """One pair's part (6, 7) of the equations for a whole group, with `reach` in tolerances."""
    surfels, sides, system = np.empty(JOINT_MOST, np.int64), np.empty(JOINT_MOST, np.int64), np.empty((6, 7))
    by, centre = motion(pose), (pivot[0], pivot[1], pivot[2])
    found, seams, _ = nearby(fixed, moving, by, JOINT_AMONG, room_for_hits(moving), surfels, sides)
    equations(fixed, moving, by, surfels[:found], sides[:seams], reach * tolerance(fixed, moving), centre, system)
    return system


@kernel
def distinct(poses: Array, order: Array, radius: float, within: float, most: int) -> Array:
    """The first `most` of `order` that each move a piece of this `radius` by more than `within` from all before."""
    kept, count = np.empty(most, np.int64), 0
    for index in order:
        new, by = count < most, motion(poses[index])
        for k in range(count if new else 0):
            other = motion(poses[kept[k]])
            turn = apart(by[0], other[0]) + apart(by[1], other[1]) + apart(by[2], other[2])
            new = new and apart(by[3], other[3]) + turn * radius**2 / 3 > within**2
        if new:
            kept[count], count = index, count + 1
    return kept[:count]
