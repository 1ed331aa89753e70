"""How the points of one part meet the surface of another."""

import numpy as np
from numba import njit

from imagine_models.assembly.scene import PADS, REACH, Bodies
from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.proximity import offset_from_triangle, transformed

SNUG = 0.016  # in the kit's unit: an end farther than this from a face does not rest on it
OPPOSED = 0.5  # the cosine by which a face must look at an end


@njit(cache=True, nogil=True, fastmath=EXACT, inline="always")
def relate(pose: Array, other: Array, matrix: Array) -> None:
    """Fill `matrix` (3, 4) with the motion from one posed part's frame to the other's."""
    for a in range(3):
        for b in range(4):
            matrix[a, b] = 0
            for c in range(3):
                matrix[a, b] += other[c, a] * (pose[c, b] - (other[c, 3] if b == 3 else 0))


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy", inline="always")
def _nearest(
    nearest: Array, corners: Array, node: int, ny: int, nz: int, tries: int, x: float, y: float, z: float
) -> tuple[int, float, float, float, float]:
    """The nearest of the faces that a grid cell's corners remember, how far off it is, and the vector from it."""
    best, face, ox, oy, oz, tried = 1e30, 0, 0.0, 0.0, 0.0, -1
    for corner in range(tries):
        candidate = nearest[node + ((corner >> 2) * ny + (corner >> 1 & 1)) * nz + (corner & 1)]
        if candidate != tried and (candidate != face or corner == 0):
            tried = candidate
            dx, dy, dz = offset_from_triangle(corners, candidate, x, y, z)
            if dx * dx + dy * dy + dz * dz < best:
                best, face, ox, oy, oz = dx * dx + dy * dy + dz * dz, candidate, dx, dy, dz
    return face, np.sqrt(best), ox, oy, oz


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def feel(bodies: Bodies, points: Array, part: int, matrix: Array, within: float, found: Array) -> int:
    """Count the points that `matrix` takes into a part, and leave the deepest or nearest one in `found`.

    `found` holds its signed distance, its index and the way out. Points farther than `within` are passed over.
    """
    nearest, distance, corners, normals = bodies.nearest, bodies.distance, bodies.corners, bodies.normals
    hx, hy, hz = bodies.half[part]
    cx, cy, cz = bodies.cell[part]
    ny, nz, first, solid = bodies.shape[part, 1], bodies.shape[part, 2], bodies.first_node[part], bodies.solid[part]
    slack, inside = 0.5 * np.sqrt(cx * cx + cy * cy + cz * cz), 0
    found[0] = REACH
    for index in range(len(points)):
        x, y, z = transformed(matrix, points[index, 0], points[index, 1], points[index, 2])
        beyond = max(abs(x) - hx, abs(y) - hy, abs(z) - hz)
        if beyond >= min(within, max(found[0] - 1e-4, -1e-4)):
            continue
        i, j, k = (x + hx + REACH) / cx, (y + hy + REACH) / cy, (z + hz + REACH) / cz
        node = first + (int(i + 0.5) * ny + int(j + 0.5)) * nz + int(k + 0.5)
        far = distance[node] - slack > max(min(within, found[0]), 0.0)
        node = first + (int(i) * ny + int(j)) * nz + int(k)
        face, length, ox, oy, oz = _nearest(nearest, corners, node, ny, nz, 1 if far else 8, x, y, z)
        # Inside means squarely behind a face: off to its side the face's normal says nothing.
        if (
            solid
            and beyond < 0
            and ox * normals[face, 0] + oy * normals[face, 1] + oz * normals[face, 2] < -0.7 * length
        ):
            length = -length
            inside += 1
        if length < found[0]:
            if abs(length) < 1e-5:
                ox, oy, oz = normals[face, 0], normals[face, 1], normals[face, 2]
            else:
                ox, oy, oz = ox / length, oy / length, oz / length
            found[0], found[1], found[2], found[3], found[4] = length, index, ox, oy, oz
    return inside


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def press(bodies: Bodies, pads: Array, part: int, matrix: Array, rests: Array, found: Array) -> None:
    """Leave in `rests` (6,) how much of each end of some part rests on `part`, into whose frame `matrix` takes it.

    `found` (6, PADS, 5) gets how well each pad rests, from 0 to 1, its signed gap and the normal that it rests on.
    """
    nearest, distance, corners, normals = bodies.nearest, bodies.distance, bodies.corners, bodies.normals
    hx, hy, hz = bodies.half[part]
    cx, cy, cz = bodies.cell[part]
    ny, nz, first, solid = bodies.shape[part, 1], bodies.shape[part, 2], bodies.first_node[part], bodies.solid[part]
    slack = 0.5 * np.sqrt(cx * cx + cy * cy + cz * cz)
    for end in range(6):
        rests[end], axis, sign = 0, end >> 1, 2.0 * (end & 1) - 1
        for pad in range(PADS):
            found[end, pad, 0] = 0
            x, y, z = transformed(matrix, pads[end, pad, 0], pads[end, pad, 1], pads[end, pad, 2])
            if max(abs(x) - hx, abs(y) - hy, abs(z) - hz) >= SNUG:
                continue
            i, j, k = (x + hx + REACH) / cx, (y + hy + REACH) / cy, (z + hz + REACH) / cz
            if distance[first + (int(i + 0.5) * ny + int(j + 0.5)) * nz + int(k + 0.5)] - slack > SNUG:
                continue
            node = first + (int(i) * ny + int(j)) * nz + int(k)
            face, length, ox, oy, oz = _nearest(nearest, corners, node, ny, nz, 8, x, y, z)
            a, b, c = normals[face, 0], normals[face, 1], normals[face, 2]
            against = -sign * (a * matrix[0, axis] + b * matrix[1, axis] + c * matrix[2, axis])
            if against < 0 and not solid:  # a sheet has two fronts
                a, b, c, against = -a, -b, -c, -against
            if length < SNUG and against > OPPOSED:
                rest = (1 - length / SNUG) ** 2
                rests[end] += rest / PADS
                found[end, pad, 0], found[end, pad, 1] = rest, a * ox + b * oy + c * oz
                found[end, pad, 2], found[end, pad, 3], found[end, pad, 4] = a, b, c
