"""Soft shadows, from the mean and variance of the depths that a distant lamp sees (a variance shadow map)."""

import numpy as np
from numba import njit
from numpy import float32 as f32

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.raster import FAR, rasterise
from imagine_training.data.pictures.vectors import inlined
from imagine_training.data.pictures.views import projected

Row = tuple[f32, f32, f32, f32]


# The map from the world to a cell and a nearness (3, 4); each cell's cover, and cover times nearness and its square
# (n, n, 3); and a cell's width in the world.
Shadow = tuple[Array, Array, float]
NO_SHADOW = np.zeros((3, 4)), np.zeros((2, 2, 3), np.float32), 0.0


def cast(mesh: Mesh, yaw: float, pitch: float, reach: float, size: int, softness: float) -> Shadow:
    """The shadow of what lies within `reach` of the origin, blurred over `softness`, for a picture `size` wide."""
    side = int(min(14 * np.sqrt(size * reach), 5 * reach / max(softness, 1e-3)))
    camera = Camera(yaw, pitch, 0.0, 0.0, 0.0, side / (2 * reach), side / 2, side / 2)
    nearness, face = np.full((side, side), FAR, np.float32), np.empty((side, side), np.int32)
    slopes, matrix = np.empty((len(mesh.faces), 2), np.float32), camera.screen_from_world
    rasterise(projected(matrix, mesh.vertices), mesh.faces, nearness, face, slopes)
    pixels = max(softness * camera.scale, 1.0)
    matrix[:2] /= pixels
    matrix[:2, 3] += 1
    return matrix[:3], _moments(nearness, pixels), pixels / camera.scale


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


@inlined
def row_of(matrix: Array, row: int) -> Row:
    at = np.uint64(row)
    return f32(matrix[at, 0]), f32(matrix[at, 1]), f32(matrix[at, 2]), f32(matrix[at, 3])


@inlined
def affine(row: Row, x: f32, y: f32, z: f32) -> f32:
    return row[0] * x + row[1] * y + row[2] * z + row[3]


@inlined
def hidden(moments: Array, u: f32, v: f32, near: f32) -> f32:
    """How much of the lamp a point cannot see, from 0 to 1, given its cell and its nearness to the lamp."""
    zero, one, last = f32(0), f32(1), f32(len(moments) - 1.01)
    u, v = min(max(u, zero), last), min(max(v, zero), last)
    left, top = np.uint32(min(np.uint32(u), np.uint32(last))), np.uint32(min(np.uint32(v), np.uint32(last)))
    u, v, right, bottom = u - f32(left), v - f32(top), np.uint32(left + 1), np.uint32(top + 1)
    a, b, c, d = (one - u) * (one - v), u * (one - v), (one - u) * v, u * v

    def blended(k: int) -> f32:
        above = a * moments[top, left, k] + b * moments[top, right, k]
        return above + c * moments[bottom, left, k] + d * moments[bottom, right, k]

    cover, mean, square = blended(0), blended(1), blended(2)
    behind = max(mean - cover * near, zero)
    spread = abs(square * cover - mean * mean) + f32(1e-4) * cover * cover + f32(1e-12)
    return min(cover, one) * behind * behind / (behind * behind + spread)
