"""3-vectors as tuples, which kernels keep in registers."""

import numpy as np
from numba import njit

from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array

Vector = tuple[float, float, float]

kernel = njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy", forceinline=True)


@kernel
def row(table: Array, index: int, column: int = 0) -> Vector:
    """Three numbers of a row, from `column` on."""
    at = np.uint64(index)  # a signed index would be checked for counting from the end
    return float(table[at, column]), float(table[at, column + 1]), float(table[at, column + 2])


@kernel
def put(table: Array, index: int, column: int, a: Vector) -> None:
    table[index, column], table[index, column + 1], table[index, column + 2] = a


@kernel
def plus(a: Vector, b: Vector, times: float = 1.0) -> Vector:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@kernel
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def scaled(a: Vector, times: float) -> Vector:
    return a[0] * times, a[1] * times, a[2] * times


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def normalised(a: Vector) -> Vector:
    return scaled(a, 1 / (dot(a, a) ** 0.5 + 1e-30))


@kernel
def apart(a: Vector, b: Vector) -> float:
    """The squared distance."""
    return dot(minus(a, b), minus(a, b))


@kernel
def perpendicular(a: Vector) -> Vector:
    return normalised(cross(a, (1.0, 0.0, 0.0) if abs(a[0]) < 0.7 else (0.0, 1.0, 0.0)))


Motion = tuple[Vector, Vector, Vector, Vector]  # a rotation's rows, then a shift


@kernel
def motion(pose: Array) -> Motion:
    return row(pose, 0), row(pose, 1), row(pose, 2), (pose[0, 3], pose[1, 3], pose[2, 3])


@kernel
def turned(by: Motion, a: Vector) -> Vector:
    return dot(by[0], a), dot(by[1], a), dot(by[2], a)


@kernel
def carried(by: Motion, a: Vector) -> Vector:
    return plus(turned(by, a), by[3], 1.0)


@kernel
def inverse(by: Motion) -> Motion:
    x, y, z, shift = by
    columns = (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])
    return *columns, (-dot(columns[0], shift), -dot(columns[1], shift), -dot(columns[2], shift))
