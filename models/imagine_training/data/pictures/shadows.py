"""Soft shadows, from the mean and variance of the depths that a distant lamp sees (a variance shadow map)."""

from typing import NamedTuple

import numpy as np
from numba import njit

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.raster import FAR, rasterise


class Shadow(NamedTuple):
    """`moments` (n, n, 3) holds each cell's cover, and cover times nearness and its square."""

    cell_from_world: Array
    moments: Array
    cell: float  # a cell's width in the world


def cast(mesh: Mesh, yaw: float, pitch: float, reach: float, side: int, softness: float) -> Shadow:
    """The shadow of what lies within `reach` of the origin, drawn `side` pixels wide, blurred over `softness`."""
    camera = Camera(yaw, pitch, 0.0, 0.0, 0.0, side / (2 * reach), side / 2, side / 2)
    nearness, face = np.full((side, side), FAR, np.float32), np.empty((side, side), np.int32)
    slopes = np.empty((len(mesh.faces), 2), np.float32)
    rasterise(camera.project(mesh.vertices), mesh.faces, nearness, face, slopes)
    pixels = max(softness * camera.scale, 1.0)
    matrix = camera.screen_from_world[:3]
    matrix[:2] /= pixels
    matrix[:2, 3] += 1
    return Shadow(matrix, _moments(nearness, pixels), pixels / camera.scale)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _moments(nearness: Array, pixels: float) -> Array:
    """Spread each covered pixel over the four nearest cells, which are `pixels` wide, inside an empty border."""
    side = int(len(nearness) / pixels) + 4
    moments = np.zeros((side, side, 3), np.float32)
    for row in range(len(nearness)):
        for column in range(len(nearness)):
            near = nearness[row, column]
            if near > FAR:
                x, y = (column + 0.5) / pixels + 1, (row + 0.5) / pixels + 1
                for i in range(int(y), int(y) + 2):
                    for j in range(int(x), int(x) + 2):
                        weight = (1 - abs(y - i)) * (1 - abs(x - j)) / pixels**2
                        moments[i, j, 0] += weight
                        moments[i, j, 1] += weight * near
                        moments[i, j, 2] += weight * near * near
    return moments


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def affine(matrix: Array, row: int, x: float, y: float, z: float) -> float:
    return matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 2] * z + matrix[row, 3]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def hidden(matrix: Array, moments: Array, x: float, y: float, z: float) -> float:
    """How much of the lamp a point cannot see, from 0 to 1."""
    u, v = affine(matrix, 0, x, y, z), affine(matrix, 1, x, y, z)
    cover = mean = square = 0.0
    if 0 <= u < len(moments) - 1 and 0 <= v < len(moments) - 1:
        for down in range(2):
            for along in range(2):
                i, j = int(v) + down, int(u) + along
                weight = (1 - abs(v - i)) * (1 - abs(u - j))
                cover += weight * moments[i, j, 0]
                mean += weight * moments[i, j, 1]
                square += weight * moments[i, j, 2]
    behind = max(mean - cover * affine(matrix, 2, x, y, z), 0.0) ** 2
    return min(cover, 1.0) * behind / (behind + abs(square * cover - mean * mean) + 1e-4 * cover * cover + 1e-12)
