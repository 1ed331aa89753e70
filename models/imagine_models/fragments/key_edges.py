"""The first two stages of Parikh et al. 2007: straight key edges, each described by how full a ball on it is."""

from typing import NamedTuple

import numpy as np

from imagine_models.fragments.cloud import unit
from imagine_models.fragments.edges import SIDES
from imagine_models.fragments.index import NORMAL, PieceIndex
from imagine_models.fragments.surface import INSIDE, Surface, voxel, walked
from imagine_models.fragments.vectors import dot, kernel, minus, normalised, plus, row
from imagine_models.geometry.mesh import Array

BALL = 3.0  # its radius in spacings, which stays within the band that the voxels know
KEY = 0.1  # a point is key if its ball is this far from half full
BESIDE = 0.15  # a point this near its surfel's plane (a sine) is past the fold: outside a ridge, inside a valley
TRIALS = 300
ON_LINE, BREAK = 1.0, 5.0  # in spacings: how near a line its points lie, and the gap that ends it
SHORTEST = 5  # points
MOST = 24

_lattice = np.stack(np.meshgrid(*[np.linspace(-5 / 6, 5 / 6, 6)] * 3), -1).reshape(-1, 3)
_BALL_POINTS = _lattice[np.linalg.norm(_lattice, axis=1) <= 1]


class KeyEdges(NamedTuple):
    """`middles` (n, 3), the normals of both `sides` (n, 2, 3), `lengths` (n,) and the descriptor, `occupancy` (n,)."""

    middles: Array
    sides: Array
    lengths: Array
    occupancy: Array

    @property
    def directions(self) -> Array:
        return unit(np.cross(self.sides[:, 0], self.sides[:, 1]))


@kernel
def _occupancy(surface: Surface, centres: Array, ball: Array, beside: float) -> Array:
    surfels, links, voxels, shares = surface.surfels, surface.links, surface.voxels, np.zeros(len(centres))
    for i in range(len(centres)):
        for k in range(len(ball)):
            point = plus(row(centres, i), row(ball, k), BALL * surface.spacing)
            near = int(voxels[voxel(surface.grid, point)])
            if near >= 0:
                near = walked(surfels, links, near, point)
                inside = dot(normalised(minus(point, row(surfels, near))), row(surfels, near, NORMAL)) < beside
            else:
                inside = near == INSIDE
            shares[i] += inside / len(ball)
    return shares


def _lines(points: Array, bisectors: Array, spacing: float) -> list[tuple[Array, Array]]:
    """RANSAC: the members and direction of each line, longest first. Members fold the same way and leave no gap."""
    first, second = np.random.default_rng(0).integers(len(points), size=(2, 20 * TRIALS))
    alike = (np.vecdot(bisectors[first], bisectors[second]) > 0.9) & (first != second)
    first, second = first[alike][:TRIALS], second[alike][:TRIALS]
    offsets, directions = points - points[first, None], unit(points[second] - points[first])
    along = np.vecdot(offsets, directions[:, None])
    inliers = np.vecdot(offsets, offsets) - along**2 < (ON_LINE * spacing) ** 2
    inliers &= bisectors[first] @ bisectors.T > 0.85
    lines: list[tuple[Array, Array]] = []
    while len(lines) < MOST and inliers.sum(1).max(initial=0) >= SHORTEST:
        best = inliers.sum(1).argmax()
        members = np.flatnonzero(inliers[best])
        members = members[np.argsort(along[best, members])]
        run = max(np.split(members, np.flatnonzero(np.diff(along[best, members]) > BREAK * spacing) + 1), key=len)
        inliers[best] = False
        if len(run) >= SHORTEST:
            inliers[:, run] = False
            lines.append((run, np.linalg.svd(points[run] - points[run].mean(0), full_matrices=False)[2][0]))
    return lines


def key_edges(index: PieceIndex, surface: Surface) -> KeyEdges:
    """Balls are only put where the surface folds, since everywhere else they are half full."""
    folds = np.concatenate([index.ridges, index.valleys]).astype(float)
    occupancy = np.r_[
        _occupancy(surface, index.ridges, _BALL_POINTS, -BESIDE),
        _occupancy(surface, index.valleys, _BALL_POINTS, BESIDE),
    ]
    key = np.abs(occupancy - 0.5) > KEY
    points, occupancy = folds[key, :3], occupancy[key]
    sides = np.stack([folds[key, side : side + 3] for side in SIDES], 1)
    bisectors = unit(sides.sum(1)) * np.sign(0.5 - occupancy)[:, None]
    lines = _lines(points, bisectors, surface.spacing) if len(points) else []
    edges = KeyEdges(np.empty((len(lines), 3)), np.empty((len(lines), 2, 3)), *np.empty((2, len(lines))))
    for number, (members, direction) in enumerate(lines):
        own, centre = sides[members], points[members].mean(0)
        swapped = np.cross(own[:, 0], own[:, 1]) @ direction < 0
        normals = np.where(swapped[:, None, None], own[:, ::-1], own).sum(0)
        along = (points[members] - centre) @ direction
        edges.middles[number] = centre + direction * (along.min() + along.max()) / 2
        edges.sides[number] = unit(normals - np.outer(normals @ direction, direction))
        edges.lengths[number], edges.occupancy[number] = np.ptp(along), np.median(occupancy[members])
    return edges
