"""A z-buffer rasteriser and the edges of what it draws, shared by the picture maker and the search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_models.geometry.surface import face_normals

FAR = -1e9
INNER, ENTERS, LEAVES = range(3)  # a line within the object, or where a scan along an axis enters or leaves it
CREASE = 0.77  # cosine of the angle (40 degrees) past which two faces show a line between them
STEP = 1.5  # a jump in depth of this many pixels' width shows as a line
DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)  # times each power of two, its top six bits differ
POWERS = np.argsort(DE_BRUIJN << np.arange(64, dtype=np.uint64) >> np.uint64(58)).astype(np.uint64)


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def rasterise(
    screen: Array, faces: Array, nearness: Array, face: Array, slopes: Array, chosen: Array | None = None
) -> None:
    """Draw the faces of projected vertices (V, 3), or those `chosen`, into `nearness` and `face` (H, W).

    `slopes` (F, 2) receives each drawn face's change in nearness per pixel along x and y. Indices are unsigned, here
    and in other hot loops, because checking for negative ones costs as much as the work.
    """
    height, width = face.shape
    for turn in range(len(faces) if chosen is None else len(chosen)):
        index = np.uint32(turn) if chosen is None else chosen[turn]
        a, b, c = np.uint64(faces[index, 0]), np.uint64(faces[index, 1]), np.uint64(faces[index, 2])
        ax, ay, bx, by, cx, cy = screen[a, 0], screen[a, 1], screen[b, 0], screen[b, 1], screen[c, 0], screen[c, 1]
        top = max(int(np.ceil(min(ay, by, cy) - 0.5)), 0)
        bottom = min(int(np.ceil(max(ay, by, cy) - 0.5)), height)
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if top >= bottom or abs(area) < 1e-6 or np.ceil(min(ax, bx, cx) - 0.5) == np.ceil(max(ax, bx, cx) - 0.5):
            continue
        bz, cz = screen[b, 2] - screen[a, 2], screen[c, 2] - screen[a, 2]
        along_x, along_y = (bz * (cy - ay) - cz * (by - ay)) / area, (cz * (bx - ax) - bz * (cx - ax)) / area
        slopes[index, 0], slopes[index, 1] = along_x, along_y
        origin = screen[a, 2] + along_x * (0.5 - ax) + along_y * (0.5 - ay)
        ax, ay, bx, by = (bx, by, ax, ay) if ay > by else (ax, ay, bx, by)
        bx, by, cx, cy = (cx, cy, bx, by) if by > cy else (bx, by, cx, cy)
        ax, ay, bx, by = (bx, by, ax, ay) if ay > by else (ax, ay, bx, by)
        long, upper, lower = (cx - ax) / (cy - ay), (bx - ax) / max(by - ay, 1e-9), (cx - bx) / max(cy - by, 1e-9)
        for row in range(np.uint64(top), np.uint64(bottom)):
            y = row + 0.5
            one = ax + long * (y - ay)
            other = ax + upper * (y - ay) if y < by else bx + lower * (y - by)
            left, right = max(np.ceil(min(one, other) - 0.5), 0.0), min(np.ceil(max(one, other) - 0.5), width)
            start, rise = np.float32(origin + along_y * row), np.float32(along_x)
            for column in range(np.uint32(left), np.uint32(max(right, 0.0))):  # a signed one converts to float faster
                value, old = start + rise * np.float32(np.int32(column)), nearness[row, column]
                nearness[row, column] = max(value, old)
                face[row, column] = np.int32(index) if value > old else face[row, column]


@njit(cache=True, nogil=True, fastmath=EXACT)
def facing(screen: Array, faces: Array, closed: Array, start: int, stop: int) -> Array:
    """The faces from `start` to `stop` that can show: all but those of `closed` (F,) shells that look away."""
    chosen, count = np.empty(stop - start, np.uint32), np.uint64(0)
    for index in range(np.uint64(start), np.uint64(stop)):
        a, b, c = np.uint64(faces[index, 0]), np.uint64(faces[index, 1]), np.uint64(faces[index, 2])
        x, y = screen[a, 0], screen[a, 1]
        area = (screen[b, 0] - x) * (screen[c, 1] - y) - (screen[c, 0] - x) * (screen[b, 1] - y)
        chosen[count] = index
        count += np.uint64((area < 0) | ((area > 0) & ~closed[index]))
    return chosen[:count]


@njit(cache=True, nogil=True, fastmath=EXACT)
def _changes(faces: Array, ahead: np.uint64) -> Array:
    """The flat pixels whose face differs from the one so far `ahead`. Few do, so 64 are compared at once, as bits."""
    pixels, count, stop = np.empty(len(faces), np.uint32), 0, np.uint64(len(faces)) - ahead
    for start in range(np.uint64(0), stop, np.uint64(64)):
        bits = np.uint64(0)
        for bit in range(min(np.uint64(64), stop - start)):
            bits |= np.uint64(faces[start + bit] != faces[start + bit + ahead]) << bit
        while bits:
            rest = bits & (bits - np.uint64(1))
            pixels[np.uint64(count)] = start + POWERS[(bits ^ rest) * DE_BRUIJN >> np.uint64(58)]
            count, bits = count + 1, rest
    return pixels[:count]


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def find_lines(
    nearness: Array, face: Array, slopes: Array, normals: Array, owner: Array, scale: float, lines: Array
) -> int:
    """List the lines that show between neighbouring pixels: at outlines, seams, creases and steps in depth.

    Each row of `lines` gets an axis, a row, a column and a side. Returns how many there are, or fit.
    """
    count, width, faces, heights = 0, np.uint32(face.shape[1]), face.ravel(), nearness.ravel()
    for axis in range(2):
        down, ahead = np.uint64(axis), np.uint64(width if axis else 1)
        for pixel in _changes(faces, ahead):
            first, second = faces[pixel], faces[pixel + ahead]
            side = ENTERS if first < 0 else LEAVES if second < 0 else INNER
            one, other = np.uint64(first), np.uint64(second)
            if side == INNER and owner[one] == owner[other]:
                cosine = normals[one, 0] * normals[other, 0] + normals[one, 1] * normals[other, 1]
                rise = heights[pixel + ahead] - heights[pixel]
                one_slope, other_slope = slopes[one, down], slopes[other, down]
                step = max(min(one_slope, other_slope) - rise, rise - max(one_slope, other_slope))
                if abs(cosine + normals[one, 2] * normals[other, 2]) >= CREASE and step * scale <= STEP:
                    continue
            row, column = pixel // width, pixel % width
            if count < len(lines) and (axis or column + 1 < width):
                lines[count, 0], lines[count, 1], lines[count, 2], lines[count, 3] = axis, row, column, side
                count += 1
    return count


@njit(cache=True, nogil=True, fastmath=EXACT, error_model="numpy")
def relief_at(pixels: Array, nearness: Array, face: Array, slopes: Array, scale: float) -> Array:
    """The surface (n, 4) on some flat `pixels`: its unit normal's tilt along x and y, its height towards the eye in
    quarters of the picture's side, and 1. Where nothing is drawn, all are 0.
    """
    out, heights, faces = np.zeros((len(pixels), 4), np.float32), nearness.ravel(), face.ravel()
    last, x, y = -1, 0.0, 0.0  # neighbours mostly show the same face
    for index in range(np.uint64(len(pixels))):
        pixel = np.uint64(pixels[index])
        if faces[pixel] >= 0:
            if faces[pixel] != last:
                last = faces[pixel]
                x, y = slopes[last, 0] * scale, slopes[last, 1] * scale
                shrink = 1 / np.sqrt(1 + x * x + y * y)
                x, y = x * shrink, y * shrink
            out[index, 0], out[index, 1] = x, y
            out[index, 2], out[index, 3] = heights[pixel] * scale * 4 / len(face), 1
    return out


@dataclass(frozen=True)
class Drawing:
    """What a camera sees of some parts.

    `face` (H, W) is the face on each pixel, or -1; `normals` (F, 3), `slopes` (F, 2) and `owner` (F,) give each face's
    direction, its slopes as `rasterise` finds them, and its part. `edges` (2, H, W) says whether a line runs between a
    pixel and the next to its right, and the next below.
    """

    face: Array
    nearness: Array
    edges: Array
    normals: Array
    slopes: Array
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
    lines, edges = np.empty((2 * face.size, 4), np.int32), np.zeros((2, height, width), bool)
    count = find_lines(nearness, face, slopes, normals, owner, float(camera.scale), lines)
    edges[*lines[:count, :3].T] = True
    return Drawing(face, nearness, edges, normals, slopes, owner)
