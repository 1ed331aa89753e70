"""A part as the metrics see it: points spread over it, and moments that no pose changes."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.surface import face_normals, moments, sample_surface
from imagine_models.metrics.nearest import BLOCK, nearest_triangles

SAMPLES = 1000  # a part, as in the literature
ALIKE = 0.04  # parts whose spreads differ by less than this share may swap places
ALIKE_FLOOR = 0.001  # of the assembly's diagonal, so that sheets are not told apart by their thickness


class Surface:
    """`points` and `normals` (SAMPLES, 3) in random order; `spread` (3,), rising, is the deviation along `axes`."""

    def __init__(self, mesh: Mesh) -> None:
        self._triangles = mesh.vertices[mesh.faces]
        self._normals, areas = face_normals(mesh.vertices, mesh.faces)
        self.area = float(areas.sum())
        points, faces = sample_surface(mesh.vertices, mesh.faces, areas, SAMPLES)
        shuffled = np.random.default_rng(0).permutation(SAMPLES)
        self.points, self.normals = points[shuffled], self._normals[faces[shuffled]]
        self.centre, covariance = moments(mesh.vertices, mesh.faces, areas)
        variances, self.axes = np.linalg.eigh(covariance)
        self.spread = np.sqrt(np.abs(variances))

    @cached_property
    def _blocks(self) -> tuple[Array, Array, Array]:
        order = KDTree(self._triangles.mean(1), leafsize=BLOCK).indices
        triangles, starts = self._triangles[order], np.arange(0, len(order), BLOCK)
        low, high = np.minimum.reduceat(triangles.min(1), starts), np.maximum.reduceat(triangles.max(1), starts)
        return order, triangles, np.stack([low, high], axis=1)

    def distances(self, points: Array) -> Array:
        """From each point to the surface itself, not to its samples."""
        return nearest_triangles(points, *self._blocks[1:])[0]

    def planes(self, points: Array) -> tuple[Array, Array, Array]:
        """For each point, the nearest face's distance, its normal, and the way to its plane along that normal."""
        distances, nearest = nearest_triangles(points, *self._blocks[1:])
        faces = self._blocks[0][nearest]
        normals = self._normals[faces]
        return distances, normals, ((self._triangles[faces, 0] - points) * normals).sum(1)


def are_alike(one: Array, other: Array, diagonal: float) -> Array:
    """Which parts (n, m) have the same shape, judged by their spreads (n, 3) and (m, 3)."""
    slack = ALIKE * np.maximum(one[:, None], other) + ALIKE_FLOOR * diagonal
    return (np.abs(one[:, None] - other) <= slack).all(-1)
