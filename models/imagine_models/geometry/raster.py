"""A z-buffer rasteriser and the edges of what it draws, shared by the picture maker and the search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array, Mesh, joined

FAR = -1e9
CREASE = 0.77  # cosine of the angle (40 degrees) past which two faces show a line between them
STEP = 1.5  # a jump in depth of this many pixels' width shows as a line


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def rasterise(screen: Array, faces: Array, nearness: Array, face: Array, slopes: Array) -> None:
    """Draw the faces of projected vertices (V, 3) into `nearness` and `face` (H, W), both sides alike.

    `slopes` (F, 2) receives each drawn face's change in nearness per pixel along x and y.
    """
    height, width = face.shape
    for index in range(len(faces)):
        a, b, c = faces[index, 0], faces[index, 1], faces[index, 2]
        if screen[a, 1] > screen[b, 1]:
            a, b = b, a
        if screen[b, 1] > screen[c, 1]:
            b, c = c, b
        if screen[a, 1] > screen[b, 1]:
            a, b = b, a
        ax, ay, bx, by, cx, cy = screen[a, 0], screen[a, 1], screen[b, 0], screen[b, 1], screen[c, 0], screen[c, 1]
        top, bottom = max(int(np.ceil(ay - 0.5)), 0), min(int(np.ceil(cy - 0.5)), height)
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if top >= bottom or abs(area) < 1e-6:
            continue
        bz, cz = screen[b, 2] - screen[a, 2], screen[c, 2] - screen[a, 2]
        along_x, along_y = (bz * (cy - ay) - cz * (by - ay)) / area, (cz * (bx - ax) - bz * (cx - ax)) / area
        slopes[index, 0], slopes[index, 1] = along_x, along_y
        long, upper, lower = (cx - ax) / (cy - ay), (bx - ax) / max(by - ay, 1e-9), (cx - bx) / max(cy - by, 1e-9)
        for row in range(top, bottom):
            y = row + 0.5
            one = ax + long * (y - ay)
            other = ax + upper * (y - ay) if y < by else bx + lower * (y - by)
            left, right = max(int(np.ceil(min(one, other) - 0.5)), 0), min(int(np.ceil(max(one, other) - 0.5)), width)
            start = np.float32(screen[a, 2] + along_y * (y - ay) + along_x * (left + 0.5 - ax))
            near, seen = nearness[row, left:], face[row, left:]
            for step in range(right - left):
                value = start + np.float32(along_x) * np.float32(step)
                if value > near[step]:
                    near[step], seen[step] = value, index


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def is_edge(
    one: int, other: int, rise: float, axis: int, slopes: Array, normals: Array, owner: Array, scale: float
) -> bool:
    """Whether a line shows between neighbouring pixels of two different faces, `rise` apart in nearness."""
    if one < 0 or other < 0 or owner[one] != owner[other]:
        return True
    cosine = normals[one, 0] * normals[other, 0] + normals[one, 1] * normals[other, 1]
    if abs(cosine + normals[one, 2] * normals[other, 2]) < CREASE:
        return True
    low, high = min(slopes[one, axis], slopes[other, axis]), max(slopes[one, axis], slopes[other, axis])
    return max(low - rise, rise - high) * scale > STEP


@njit(cache=True, nogil=True)
def _edges(nearness: Array, face: Array, slopes: Array, normals: Array, owner: Array, scale: float) -> Array:
    height, width = face.shape
    edges = np.zeros((2, height, width), np.bool_)
    for axis in range(2):
        for row in range(height - axis):
            for column in range(width - 1 + axis):
                one, other = face[row, column], face[row + axis, column + 1 - axis]
                if one != other:
                    rise = nearness[row + axis, column + 1 - axis] - nearness[row, column]
                    edges[axis, row, column] = is_edge(one, other, rise, axis, slopes, normals, owner, scale)
    return edges


@njit(cache=True, nogil=True)
def face_normals(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Unit normals (F, 3) and areas (F,)."""
    normals, areas = np.zeros((len(faces), 3)), np.zeros(len(faces))
    for index in range(len(faces)):
        a, b, c = vertices[faces[index, 0]], vertices[faces[index, 1]], vertices[faces[index, 2]]
        for axis in range(3):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            normals[index, axis] = (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])
        length = np.sqrt(normals[index, 0] ** 2 + normals[index, 1] ** 2 + normals[index, 2] ** 2)
        areas[index] = length / 2
        for axis in range(3):
            normals[index, axis] /= max(length, 1e-300)
    return normals, areas


@dataclass(frozen=True)
class Drawing:
    """What a camera sees of some parts.

    `face` (H, W) is the face on each pixel, or -1; `normals` (F, 3) and `owner` (F,) give each face's direction and
    part. `edges` (2, H, W) says whether a line runs between a pixel and the next to its right, and the next below.
    """

    face: Array
    nearness: Array
    edges: Array
    normals: Array
    owner: Array

    @property
    def part(self) -> Array:
        """The part on each pixel, or -1."""
        return np.append(self.owner, -1)[self.face]


def draw(parts: Sequence[Mesh], camera: Camera, height: int, width: int) -> Drawing:
    whole = joined(parts)
    owner = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part.faces) for part in parts])
    nearness, face = np.full((height, width), FAR, np.float32), np.full((height, width), -1, np.int32)
    slopes, normals = np.zeros((len(owner), 2), np.float32), face_normals(whole.vertices, whole.faces)[0]
    rasterise(camera.project(whole.vertices), whole.faces, nearness, face, slopes)
    return Drawing(face, nearness, _edges(nearness, face, slopes, normals, owner, camera.scale), normals, owner)
