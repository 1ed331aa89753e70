"""From a mesh or a raw scan to a few thousand clean points with outward normals."""

import numpy as np
from scipy.spatial import KDTree

from imagine_models.fragments.normals import estimated, fitted_planes, outward, trusted
from imagine_models.geometry.mesh import Array, Mesh

POINTS = 5000  # about how many points describe a piece; verifying a pose visits every one
MESH_SAMPLES = 5 * POINTS
NEIGHBOURS = 12  # enough to fit a plane or to judge density, few enough to keep detail
PATCH = 16  # enough to fit a plane beside an edge
FINEST = 150  # voxels to a piece's radius, finer than any detail that is kept
PROBES = 1500  # points at which density is measured
OUTLIER = 4  # a point this many times lonelier than nine in ten is scanner dust
FLAT, FUZZY = 0.17, 0.45  # thickness over width, below which a patch is clean and above which it is noise
SMOOTHINGS = 6


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def surface_samples(mesh: Mesh, count: int) -> tuple[Array, Array, float]:
    """Points and normals (count, 3) spread over a mesh by area, always the same ones, and its area."""
    a, b, c = (mesh.vertices[mesh.faces[:, corner]] for corner in range(3))
    normals = np.cross(b - a, c - a)
    running = np.cumsum(np.linalg.norm(normals, axis=1)) / 2
    face = np.searchsorted(running, (np.arange(count) + 0.5) / count * running[-1])
    # A low-discrepancy sequence, folded into the triangle, covers large faces evenly.
    u, v = np.outer((0.7548776662, 0.5698402910), np.arange(count))[:, :, None] % 1
    u, v = np.where(u + v > 1, (1 - u, 1 - v), (u, v))
    return a[face] + u * (b[face] - a[face]) + v * (c[face] - a[face]), unit(normals[face]), float(running[-1])


def thinned(points: Array, normals: Array, cell: float, keep_edges: bool = True) -> tuple[Array, Array]:
    """The mean of each voxel. With `keep_edges`, points that face different ways stay apart. Normals may be zero."""
    x, y, z = ((points - points.min(0)) / cell).astype(np.int64).T
    keys = (x * (y.max() + 1) + y) * (z.max() + 1) + z
    voxel = np.unique(keys, return_inverse=True)[1]
    if keep_edges:
        leader = np.empty(voxel.max() + 1, np.int64)
        leader[voxel] = np.arange(len(voxel))
        voxel = np.unique(2 * voxel + (np.vecdot(normals, normals[leader[voxel]]) < 0.7), return_inverse=True)[1]
    sums = np.stack([np.bincount(voxel, column) for column in (*points.T, *normals.T)], 1)
    return sums[:, :3] / np.bincount(voxel)[:, None], unit(sums[:, 3:])


def areas(distances: Array) -> Array:
    """The area that each point stands for, from the distances (n, k) to its nearest points, itself first."""
    return np.pi * distances[:, -1] ** 2 / (distances.shape[1] - 1)


def _evened(points: Array, normals: Array, radius: float) -> tuple[Array, Array, float]:
    """No more than about `POINTS` points, and the voxel size that gave them."""
    rng = np.random.default_rng(0)
    # Voxels, unlike a random subset, keep the sparse parts of an uneven scan. They also merge repeated points.
    points, normals = thinned(points, normals, radius / FINEST)
    probes = points if len(points) <= PROBES else rng.choice(points, PROBES, replace=False)
    shares = areas(KDTree(points, balanced_tree=False).query(probes, NEIGHBOURS)[0])
    area = np.minimum(shares, OUTLIER**2 * np.quantile(shares, 0.9)).mean() * len(points)
    cell = float(np.sqrt(1.5 * area / POINTS))  # a surface crosses about 1.5 voxels per voxel face of area
    points, normals = thinned(points, normals, cell if len(points) > POINTS else cell / 3)
    while len(points) > 3 * POINTS:  # the points fill a volume
        cell *= 1.5
        points, normals = thinned(points, normals, cell)
    return points, normals, cell


def _noisy(points: Array, facing: Array, tree: KDTree, count: int) -> bool:
    """Noise makes small patches look thicker for their width than large ones; shape does the opposite."""
    around = tree.query(points[:: len(points) // 200 + 1], 3 * count)[1]
    planes = (fitted_planes(points, facing, patch) for patch in (around[:, :count].copy(), around))
    small, large = (np.quantile(plane.thickness / plane.width, 0.25) for plane in planes)
    return bool(small > FUZZY or (small > FLAT and large < 0.85 * small))


def cleaned(points: Array, normals: Array | None, radius: float) -> tuple[Array, Array]:
    """Even points without dust or heavy noise. Normals are estimated if absent and turned outward if they are not."""
    given = normals is not None
    points, facing, cell = _evened(points, np.zeros_like(points) if normals is None else normals, radius)
    for smoothing in range(SMOOTHINGS + 1):
        tree = KDTree(points)
        distances, around = tree.query(points, min(PATCH, len(points)))
        if smoothing == SMOOTHINGS or len(points) < POINTS / 20 or not _noisy(points, facing, tree, NEIGHBOURS):
            break
        planes = fitted_planes(points, facing, tree.query(points, NEIGHBOURS * (2 + smoothing))[1])
        points = points - planes.normals * np.vecdot(points - planes.centres, planes.normals)[:, None]
        cell = max(1.15 * cell, 0.8 * float(np.sqrt(np.median(areas(distances)))))
        points, facing = thinned(points, unit(facing[around[:, :5]].sum(1)), cell)
    kept = distances[:, 3] < OUTLIER * np.quantile(distances[:, 3], 0.9)
    spacing = float(np.sqrt(np.median(areas(distances))))
    if given:
        facing = trusted(points, facing, around, kept, spacing)
    else:
        facing = outward(points, estimated(points, distances, around), around, kept, spacing)
    return points[kept], facing[kept]
