"""A piece as the kernels see it: its surfels, and a voxel grid that finds the nearest one in a single step."""

from typing import NamedTuple

import numpy as np

from imagine_models.fragments.edges import SIDES
from imagine_models.fragments.index import EDGE, NORMAL, PieceIndex
from imagine_models.fragments.vectors import Motion, Vector, apart, carried, dot, kernel, minus, row
from imagine_models.geometry.mesh import Array

OUTSIDE, INSIDE = -1, -2  # voxels farther than `BAND` from the surface
BAND = 3.5  # in spacings
WALL = 1.3  # voxels within this many spacings of a surfel close the gaps of a random sample
MOST_VOXELS = 250_000
BEHIND = 0.7  # a point is behind a surfel if it lies within 45 degrees of straight behind: an open rim has no inside
LEVEL = 0.8  # the cosine within which an outer surface counts as running on across a seam
FACING = -0.6  # the cosine past which two surfels face each other


class Grid(NamedTuple):
    """Voxel (0, 0, 0) starts at `corner`; `per_length` is voxels per unit of length."""

    corner: Vector
    per_length: float
    shape: tuple[int, int, int]


class Surface(NamedTuple):
    """`surfel_points` and `ridge_points` (3, n) repeat the positions as columns, over which a loop vectorises."""

    surfels: Array
    links: Array
    ridges: Array
    surfel_points: Array
    ridge_points: Array
    voxels: Array
    grid: Grid
    spacing: float
    noise: float


@kernel
def voxel(grid: Grid, point: Vector) -> np.int32:
    """The index of a point's voxel. Beyond the grid it is 0, a corner, which is outside."""
    x, y, z = minus(point, grid.corner)
    x, y, z = x * grid.per_length, y * grid.per_length, z * grid.per_length
    within = (x >= 0) & (y >= 0) & (z >= 0) & (x < grid.shape[0]) & (y < grid.shape[1]) & (z < grid.shape[2])
    index = (np.floor(x) * grid.shape[1] + np.floor(y)) * grid.shape[2] + np.floor(z)
    return np.int32(index if within else 0.0)


@kernel
def reached(fixed: Surface, by: Motion, points: Array, count: int, hits: Array) -> tuple[int, int]:
    """Fill `hits` (2, n) with those of the first `count` moved `points` (3, n) that come near, and the surfel by each.

    Returns how many do, and how many lie deep inside. It has no branch, which would be a coin toss at every point.
    """
    voxels, grid, found, deep, count = fixed.voxels, fixed.grid, 0, 0, min(count, points.shape[1])
    for i in range(count):
        hits[1, i] = voxel(grid, carried(by, (points[0, i], points[1, i], points[2, i])))
    for i in range(count):
        near = voxels[np.uint32(hits[1, i])]
        hits[0, np.uint64(found)], hits[1, np.uint64(found)] = i, near
        found, deep = found + (near >= 0), deep + (near == INSIDE)
    return found, deep


@kernel
def room_for_hits(moving: Surface) -> Array:
    return np.empty((2, max(len(moving.surfels), len(moving.ridges))), np.int32)


@kernel
def walked(surfels: Array, links: Array, start: int, point: Vector) -> int:
    """Whichever is nearest to a point of a surfel and its neighbours: a voxel only knows its centre's nearest."""
    best, least = start, apart(point, row(surfels, start))
    for rank in range(links.shape[1]):
        distance = apart(point, row(surfels, links[start, rank]))
        if distance < least:
            best, least = links[start, rank], distance
    return best


@kernel
def seam(surfels: Array, ridges: Array, near: int, outer: Vector, broken: Vector) -> tuple[int, int]:
    """The ridge by surfel `near`, and its side, that continues an `outer` face across a `broken` one; or -1."""
    ridge = int(surfels[near, EDGE])
    if ridge < 0:
        return -1, 0
    first, second = row(ridges, ridge, SIDES[0]), row(ridges, ridge, SIDES[1])
    on_first = (dot(outer, first) > LEVEL) & (dot(broken, second) < FACING)
    on_second = (dot(outer, second) > LEVEL) & (dot(broken, first) < FACING)
    return ridge if on_first | on_second else -1, 1 - on_first


@kernel
def _nearest_surfels(surfels: Array, grid: Grid, band: float) -> tuple[Array, Array]:
    """Seed each surfel's voxel, then sweep the grid forth and back, offering each voxel its neighbours' surfels.

    Returns each voxel's surfel, and the squared distance to it.
    """
    (nx, ny, nz), size = grid.shape, 1 / grid.per_length
    voxels, least = np.full(nx * ny * nz, OUTSIDE, np.int16), np.full(nx * ny * nz, np.inf, np.float32)
    for i in range(len(surfels) - 1, -1, -1):
        voxels[voxel(grid, row(surfels, i))] = i
    for sweep in range(4):
        step = 1 if sweep % 2 == 0 else -1
        for x in range(1, nx - 1):
            x = x if step == 1 else nx - 1 - x
            for y in range(1, ny - 1):
                y = y if sweep in (0, 3) else ny - 1 - y
                for z in range(1, nz - 1):
                    z = z if step == 1 else nz - 1 - z
                    at = (x * ny + y) * nz + z
                    centre = minus(
                        ((x + 0.5) * size, (y + 0.5) * size, (z + 0.5) * size), minus((0.0, 0.0, 0.0), grid.corner)
                    )
                    own = voxels[at]
                    if own >= 0 and sweep == 0:
                        least[at] = apart(centre, row(surfels, own))
                    for other in (
                        voxels[at - step],
                        voxels[at - nz if sweep in (0, 3) else at + nz],
                        voxels[at - step * ny * nz],
                    ):
                        if other >= 0 and other != own:
                            distance = apart(centre, row(surfels, other))
                            if voxels[at] < 0 or distance < least[at]:
                                voxels[at], least[at] = other, distance
    for at in range(len(voxels)):
        if voxels[at] >= 0 and least[at] > band**2:
            x, y, z = at // (ny * nz), at // nz % ny, at % nz
            offset = minus(
                ((x + 0.5) * size, (y + 0.5) * size, (z + 0.5) * size), minus(row(surfels, voxels[at]), grid.corner)
            )
            behind = dot(offset, row(surfels, voxels[at], NORMAL)) < -BEHIND * least[at] ** 0.5
            voxels[at] = INSIDE if behind else OUTSIDE
    return voxels, least


def _enclosed(walls: Array) -> Array:
    """Voxels with a wall in at least five of the six directions; the sixth may be a hole in the scan."""
    count = np.zeros(walls.shape, np.uint8)
    for axis in range(3):
        count += np.logical_or.accumulate(walls, axis)
        count += np.flip(np.logical_or.accumulate(np.flip(walls, axis), axis), axis)
    return count >= 5


def surface_of(index: PieceIndex) -> Surface:
    spacing, points = index.spacing, index.surfels[:, :NORMAL].astype(float)
    extent = np.ptp(points, axis=0) + 2 * BAND * spacing
    size = max(0.8 * spacing, float(extent.prod() / MOST_VOXELS) ** (1 / 3))
    nx, ny, nz = (int(length / size) + 3 for length in extent)
    x, y, z = (points.min(0) - BAND * spacing - size).tolist()
    grid = Grid((x, y, z), 1 / size, (nx, ny, nz))
    voxels, squares = _nearest_surfels(index.surfels, grid, BAND * spacing)
    # One wrong normal would otherwise make a whole cone of empty space solid.
    voxels[(voxels == INSIDE) & ~_enclosed(squares.reshape(grid.shape) < (WALL * spacing) ** 2).ravel()] = OUTSIDE
    surfel_points, ridge_points = index.surfels[:, :3].T.copy(), index.ridges[:, :3].T.copy()
    return Surface(
        index.surfels, index.links, index.ridges, surfel_points, ridge_points, voxels, grid, spacing, index.noise
    )
