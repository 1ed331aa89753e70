"""Measure how two posed pieces meet. Every figure is a sum, so the contacts of several pieces add up."""

from enum import IntEnum

import numpy as np

from imagine_models.fragments.edges import SIDE_ROUGHNESS, SIDES
from imagine_models.fragments.icp import tolerance
from imagine_models.fragments.index import AREA, COARSE, EDGE, FINE, NORMAL, SLACK, WEIGHT
from imagine_models.fragments.surface import BEHIND, FACING, INSIDE, Surface, seam, voxel, walked
from imagine_models.fragments.vectors import (
    Motion,
    Vector,
    carried,
    dot,
    inverse,
    kernel,
    minus,
    motion,
    normalised,
    plus,
    row,
    turned,
)
from imagine_models.geometry.mesh import Array


class Sum(IntEnum):
    """Areas are in squared spacings of the coarser piece, counted on both pieces; lengths are in ridge points."""

    CONTACT = 0  # area that faces the other piece within the tolerance; the next ones are weighted by it
    GAP = 1  # the gap, in spacings
    SLACK = 2  # the gap that the two scans' own noise would leave
    SNUG = 3  # area where the gap is less than that
    TILT = 4  # the angle between the normals
    WEIGHT = 5  # how rough the contact is for its piece
    FINE_SHARED = 6  # products of the two pieces' relief, and its power
    FINE_POWER = 7
    COARSE_SHARED = 8
    COARSE_POWER = 9
    BEND = 10  # how much the normals vary over the contact
    AJAR = 11  # area that faces the other across up to twice the tolerance
    OPEN = 12  # and across more
    SUNK = 13  # area inside the other piece
    DEEP = 14  # and far inside it
    DOUBLED = 15  # area that lies on the other's surface facing the same way
    RIM = 16  # length of ridge that bounds the contact
    OVERHANG = 17  # of that, where the other piece's face runs on past the ridge
    SEAM = 18  # and where its outer surface continues this one; the next ones are sums over the seam
    STEP = 19  # the step between the outer surfaces, in spacings
    KINK = 20  # the angle between them
    UNLIKE = 21  # how much their roughness differs
    ROUGHER = 22  # how much rougher the break is than they are
    SHARE = 23  # the contact's share of the smaller piece


SUMS = len(Sum)


@kernel
def _faces(fixed: Surface, moving: Surface, by: Motion, tight: float, sums: Array) -> None:
    own, other, links, voxels, grid = moving.surfels, fixed.surfels, fixed.links, fixed.voxels, fixed.grid
    spacing, mean, contact = max(fixed.spacing, moving.spacing), (0.0, 0.0, 0.0), 0.0
    for i in range(len(own)):
        point, area = carried(by, row(own, i)), own[i, AREA] / spacing**2
        near = int(voxels[voxel(grid, point)])
        if near < 0:
            sums[Sum.DEEP.value] += area * (near == INSIDE)
            continue
        near = walked(other, links, near, point)
        normal, theirs, offset = (
            turned(by, row(own, i, NORMAL)),
            row(other, near, NORMAL),
            minus(point, row(other, near)),
        )
        facing, height = dot(normal, theirs), dot(offset, theirs)
        aside = (dot(offset, offset) - height**2) / fixed.spacing**2
        gap = dot(offset, normalised(minus(theirs, normal)))
        if facing < FACING and aside < 1.3**2 and gap > -1.5 * tight:
            if abs(gap) > tight:
                sums[Sum.AJAR.value] += area * (gap <= 2 * tight)
                sums[Sum.OPEN.value] += area * (2 * tight < gap < 5 * tight)
                continue
            slack = (own[i, SLACK] + other[near, SLACK]) / 2 + 0.01 * spacing
            contact, mean = contact + area, plus(mean, normal, area)
            sums[Sum.GAP.value] += area * abs(gap) / spacing
            sums[Sum.SLACK.value] += area * slack / spacing
            sums[Sum.SNUG.value] += area * (abs(gap) < slack)
            sums[Sum.TILT.value] += area * max(2 + 2 * facing, 0.0) ** 0.5
            sums[Sum.WEIGHT.value] += area * own[i, WEIGHT]
            for column, shared in ((FINE, Sum.FINE_SHARED.value), (COARSE, Sum.COARSE_SHARED.value)):
                a, b = turned(by, row(own, i, column)), row(other, near, column)
                power = (dot(a, a) + dot(b, b)) / 2
                calmed = area / (power**0.5 + 0.02)  # or a few points at an edge would outweigh the rest
                sums[shared] -= calmed * dot(a, b)
                sums[shared + 1] += calmed * power
        elif height < -1.5 * tight and height**2 > BEHIND**2 * dot(offset, offset):
            sums[Sum.SUNK.value] += area
        elif facing > 0.8 and aside < 0.8**2 and height < tight and own[i, EDGE] < 0:
            sums[Sum.DOUBLED.value] += area
    sums[Sum.CONTACT.value] += contact
    sums[Sum.BEND.value] += contact - dot(mean, mean) ** 0.5


@kernel
def _rests(fixed: Surface, point: Vector, normal: Vector, within: float) -> bool:
    """Whether a face with this normal would lie against the fixed piece at this point."""
    near = int(fixed.voxels[voxel(fixed.grid, point)])
    if near < 0:
        return False
    offset, theirs = minus(point, row(fixed.surfels, near)), row(fixed.surfels, near, NORMAL)
    close = abs(dot(offset, theirs)) < within and dot(offset, offset) < (1.3 * fixed.spacing) ** 2 + within**2
    return close and dot(normal, theirs) < FACING


@kernel
def _rims(fixed: Surface, moving: Surface, by: Motion, tight: float, sums: Array) -> None:
    own, theirs, spacing = moving.ridges, fixed.ridges, max(fixed.spacing, moving.spacing)
    length = moving.spacing / spacing
    for i in range(len(own)):
        point = carried(by, row(own, i))
        near = int(fixed.voxels[voxel(fixed.grid, point)])
        for side in range(2 if near >= 0 else 0):
            outer, broken = turned(by, row(own, i, SIDES[side])), turned(by, row(own, i, SIDES[1 - side]))
            outward = normalised(plus(outer, broken, -dot(outer, broken)))
            if not _rests(fixed, plus(point, outward, -1.2 * spacing), broken, 2 * tight):
                continue
            sums[Sum.RIM.value] += length
            ridge, other = seam(fixed.surfels, theirs, near, outer, broken)
            if ridge >= 0:
                level = row(theirs, ridge, SIDES[other])
                step = abs(dot(minus(point, row(theirs, ridge)), normalised(plus(outer, level, 1.0))))
                if step < 2 * tight:
                    rough = own[i, SIDE_ROUGHNESS[side]] + 0.02
                    sums[Sum.SEAM.value] += length
                    sums[Sum.STEP.value] += length * step / spacing
                    sums[Sum.KINK.value] += length * max(2 - 2 * dot(outer, level), 0.0) ** 0.5
                    sums[Sum.UNLIKE.value] += length * abs(
                        np.log(rough / (theirs[ridge, SIDE_ROUGHNESS[other]] + 0.02))
                    )
                    sums[Sum.ROUGHER.value] += length * np.log((own[i, SIDE_ROUGHNESS[1 - side]] + 0.02) / rough)
                    continue
            sums[Sum.OVERHANG.value] += length * _rests(fixed, plus(point, outward, 2 * spacing), broken, 3 * tight)


@kernel
def measured(fixed: Surface, moving: Surface, poses: Array) -> Array:
    """The sums (n, `SUMS`) for each pose (n, 4, 4) of the moving piece in the fixed one's frame."""
    sums, tight = np.zeros((len(poses), SUMS)), tolerance(fixed, moving)
    smaller = min(fixed.spacing**2 * len(fixed.surfels), moving.spacing**2 * len(moving.surfels))
    for index in range(len(poses)):
        by = motion(poses[index])
        for first, second, between in ((fixed, moving, by), (moving, fixed, inverse(by))):
            _faces(first, second, between, tight, sums[index])
            _rims(first, second, between, tight, sums[index])
        sums[index, Sum.SHARE.value] = (
            sums[index, Sum.CONTACT.value] / 2 * max(fixed.spacing, moving.spacing) ** 2 / smaller
        )
    return sums
