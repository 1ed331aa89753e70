"""A perspective camera, in the terms that a picture of one object determines well."""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array


@dataclass(frozen=True)
class Camera:
    """Looks at `target` from `yaw` about +Y (0 is from +Z, positive towards +X) and `pitch` above it, in radians.

    `perspective` is one over the distance to the target, so 0 is orthographic. `keystone` is 1 for an ordinary lens
    and 0 for a shift lens, which keeps uprights parallel as most product photos do. The target falls on pixel
    (`x`, `y`), counted right and down from the picture's top left corner, where a unit spans `scale` pixels.
    The lens points `aside` from the target, by so many radians about +Y, when that is off the picture's middle.
    """

    yaw: float
    pitch: float
    roll: float
    perspective: float
    keystone: float
    scale: float
    x: float
    y: float
    target: tuple[float, float, float] = (0.0, 0.0, 0.0)
    aside: float = 0.0

    @property
    def lens(self) -> Array:
        """Every field but the target, (9,)."""
        stance = self.yaw, self.pitch, self.roll, self.perspective, self.keystone
        return np.array([*stance, self.scale, self.x, self.y, self.aside])

    @property
    def screen_from_world(self) -> Array:
        matrix = projection(self.lens)
        matrix[:, 3] -= matrix[:, :3] @ self.target
        return matrix

    @property
    def eye(self) -> Array:
        """Where the camera stands; `perspective` must not be 0."""
        rows = self.screen_from_world[[0, 1, 3]]
        return np.linalg.solve(rows[:, :3], -rows[:, 3])

    def reframed(self, zoom: float, left: float = 0.0, top: float = 0.0) -> "Camera":
        """For the picture enlarged by `zoom`, with its corner then put at (`left`, `top`)."""
        return replace(self, scale=self.scale * zoom, x=left + self.x * zoom, y=top + self.y * zoom)

    def project(self, points: Array) -> Array:
        """Pixel x, pixel y and nearness (n, 3) of points (n, 3). Nearness is linear across a projected plane."""
        matrix = self.screen_from_world
        homogeneous = points @ matrix[:, :3].T + matrix[:, 3]
        return homogeneous[:, :3] / homogeneous[:, 3:]


@njit(cache=True, nogil=True)
def projection(lens: Array) -> Array:
    """The 4x4 matrix to homogeneous (pixel x, pixel y, nearness) of a camera that looks at the origin."""
    yaw, pitch, roll, perspective, keystone, scale, x, y, aside = lens
    right = (np.cos(yaw) / np.cos(aside), keystone * np.tan(aside) * np.tan(pitch), -np.sin(yaw) / np.cos(aside))
    level = (np.sin(yaw + aside), 0.0, np.cos(yaw + aside))
    matrix = np.zeros((4, 4))
    for axis in range(3):
        rise = 1.0 if axis == 1 else 0.0
        up = rise * np.cos(pitch) - level[axis] * np.sin(pitch)
        divisor = -perspective * (level[axis] * np.cos(pitch) + keystone * rise * np.sin(pitch))
        matrix[0, axis] = scale * (right[axis] * np.cos(roll) + up * np.sin(roll)) + x * divisor
        matrix[1, axis] = scale * (right[axis] * np.sin(roll) - up * np.cos(roll)) + y * divisor
        matrix[2, axis] = level[axis] * np.cos(pitch) + rise * np.sin(pitch)
        matrix[3, axis] = divisor
    matrix[0, 3], matrix[1, 3], matrix[3, 3] = x, y, 1.0
    return matrix
