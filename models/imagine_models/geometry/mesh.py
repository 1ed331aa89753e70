"""Bare triangle meshes and rigid motions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def moved(points: Array, matrix: Array) -> Array:
    """Points (..., 3) under a 4x4 transform."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def rigid(rotation: Array, translation: Array) -> Array:
    """4x4 transforms (..., 4, 4) from rotations (..., 3, 3) and translations (..., 3)."""
    matrix = np.zeros((*rotation.shape[:-2], 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = rotation, translation, 1
    return matrix


def nearest_rotation(matrix: Array) -> Array:
    """The rotation nearest to a 3x3 matrix. For the covariance of targets with points, it turns them onto those."""
    left, _, right = np.linalg.svd(matrix)
    return left * [1, 1, np.sign(np.linalg.det(left @ right))] @ right


def exactly_rigid(matrix: Array) -> Array:
    """The rigid motion that a 4x4 transform of few digits stands for."""
    return rigid(nearest_rotation(matrix[:3, :3]), matrix[:3, 3])


@dataclass(frozen=True, eq=False)
class Mesh:
    """`vertices` (V, 3) float64 and `faces` (F, 3) int64. With no faces it is a point cloud."""

    vertices: Array
    faces: Array

    def moved(self, matrix: Array) -> "Mesh":
        """The mesh under a 4x4 transform; a mirrored one keeps its outside out."""
        mirrors = np.linalg.det(matrix[:3, :3]) < 0
        return Mesh(moved(self.vertices, matrix), self.faces[:, ::-1].copy() if mirrors else self.faces)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    """Several meshes as one, their faces in order."""
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]
    return Mesh(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(faces))
