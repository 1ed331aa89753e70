"""Turns a scene into pixels. Visibility is supersampled, but a face is shaded only once in each pixel."""

import numpy as np
from numba import njit

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import FAR, rasterise
from imagine_models.geometry.surface import face_normals
from imagine_training.data.pictures.lines import apply_ink, strokes
from imagine_training.data.pictures.materials import records
from imagine_training.data.pictures.scene import Scene, Things, together
from imagine_training.data.pictures.shading import by_part, shade
from imagine_training.data.pictures.shadows import NO_SHADOW, affine, cast, row_of
from imagine_training.data.pictures.surfaces import face_maps
from imagine_training.data.pictures.textures import atlas
from imagine_training.data.pictures.views import projected

HORIZON = 0.02  # a plane ends where things look this much smaller than at the object
MIXED = -2


def fine_samples(size: int) -> int:
    """Samples along a pixel's side for a picture that was shrunk from a larger one, and so shows no jaggies."""
    return 3 if size <= 256 else 2


def render(scene: Scene, camera: Camera, size: int, samples: int = 2) -> Array:
    """The picture (size, size, 3) float32 of a camera that looks at the origin and sees the unit square."""
    (mesh, owner, materials), light, side = scene.things, scene.light, size * samples
    matrix = camera.screen_from_world
    matrix[:2] *= side
    nearness, face = np.full((side, side), FAR, np.float32), np.full((side, side), -1, np.int32)
    slopes, (normals, areas) = np.zeros((len(owner), 2), np.float32), face_normals(mesh.vertices, mesh.faces)
    rasterise(projected(matrix, mesh.vertices), mesh.faces, nearness, face, slopes)
    if scene.pen is not None:
        cover = strokes(face, nearness, slopes, normals, owner, camera.scale * side, scene.pen, samples)
    pixels = np.empty((size, size, 3), np.float32)
    pixels[0] = scene.background
    pixels[1:] = pixels[0]

    if light is not None:
        world_from_screen = np.linalg.inv(matrix)
        if scene.planes:
            equations, finishes, extents = zip(*scene.planes, strict=True)
            planes = np.array(equations, float)
            _enclose(face, nearness, planes @ world_from_screen, np.array(extents), world_from_screen, len(owner))
            _, owner, materials = together([scene.things, Things(mesh, np.arange(len(planes)), records(finishes))])
            normals = np.concatenate([normals, planes[:, :3]])
        seen, spots = _fragments(face, nearness, world_from_screen, samples)
        eye = camera.eye
        maps = face_maps(mesh.vertices, mesh.faces, normals, areas, owner, materials, seen, spots, eye, scene.smooth)
        shadows = tuple(
            cast(mesh, lamp.yaw, lamp.pitch, light.reach, size, lamp.softness) if lamp.shadow else NO_SHADOW
            for lamp in (light.key, light.side, light.sky)
        )
        fragments = seen, spots, *by_part(seen, owner, len(materials))
        sight = eye, camera.scale * size, scene.background
        shade(pixels.reshape(-1, 3), *fragments, maps, materials, atlas(), light, shadows, *sight)
    if scene.pen is not None:
        apply_ink(pixels, cover, float(scene.ink))
    return pixels


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _enclose(face: Array, nearness: Array, planes: Array, extents: Array, world: Array, first: int) -> None:
    """Draw planes, given in screen coordinates, as faces numbered from `first`. `world` is world from screen."""
    side, limits = len(face), np.empty((5, 4))
    for index in range(len(planes)):
        a, b, c, d = planes[index]
        if abs(c) < 1e-9:
            continue
        for k in range(4):  # each limit is positive where the plane shows
            limits[4, k] = world[3, k] - HORIZON * (k == 3)
            for limit in range(4):
                limits[limit, k] = extents[index, limit // 2] * world[3, k] + (-1) ** limit * world[limit // 2 * 2, k]
        for row in range(side):
            start, rise, left, right = -(a * 0.5 + b * (row + 0.5) + d) / c, -a / c, 0.0, float(side)
            for limit in range(5):
                value = (
                    limits[limit, 0] / 2 + limits[limit, 1] * (row + 0.5) + limits[limit, 2] * start + limits[limit, 3]
                )
                slope = limits[limit, 0] + limits[limit, 2] * rise
                if abs(slope) < 1e-12:
                    right = right if value > 0 else 0.0
                elif slope > 0:
                    left = min(max(left, np.ceil(-value / slope)), side)
                else:
                    right = max(min(right, np.ceil(-value / slope)), 0.0)
            for column in range(np.uint32(left), np.uint32(right)):
                near, old = np.float32(start) + np.float32(rise) * np.float32(column), nearness[row, column]
                nearness[row, column] = max(near, old)
                face[row, column] = np.int32(first + index) if near > old else face[row, column]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fragments(face: Array, nearness: Array, world_from_screen: Array, samples: int) -> tuple[Array, Array]:
    """What each face shows of itself in each pixel.

    Returns the pixel and the face (n, 2), and the place in the world, apparent size and share of the pixel (n, 5).
    """
    seen, spots = np.empty((face.size, 2), np.uint32), np.empty((face.size, 5), np.float32)
    side, size, step = len(face), np.uint64(len(face) // samples), np.uint64(samples)
    count, one, alike = np.uint64(0), np.uint64(1), np.empty(side, np.int32)
    for row in range(size):
        top, bottom = row * step, row * step + step - one
        for j in range(side):
            same = (face[top, j] == face[bottom, j]) & (face[top, j] == face[top + (step >> one), j])
            alike[j] = face[top, j] if same else np.int32(MIXED)
        for column in range(size):
            left, right = column * step, column * step + step - one
            shown = alike[left]
            if (shown == alike[right]) & (shown == alike[left + (step >> one)]) & (shown != MIXED):
                if shown >= 0:
                    seen[count, 0], seen[count, 1] = row * size + column, shown
                    spots[count, 0], spots[count, 1] = left + samples / 2, top + samples / 2
                    spots[count, 2] = (nearness[top, left] + nearness[bottom, right]) / 2
                    spots[count, 3], spots[count, 4] = 1, samples**2
                    count += one
                continue
            first = count
            for i in range(top, bottom + one):
                for j in range(left, right + one):
                    if face[i, j] < 0:
                        continue
                    at = first
                    while at < count and seen[at, 1] != face[i, j]:
                        at += one
                    if at == count:
                        seen[at, 0], seen[at, 1] = row * size + column, face[i, j]
                        spots[at, 0] = spots[at, 1] = spots[at, 2] = spots[at, 3] = spots[at, 4] = 0
                        count += one
                    spots[at, 0] += j + 0.5
                    spots[at, 1] += i + 0.5
                    spots[at, 2] += nearness[i, j]
                    spots[at, 3] += 1
                    spots[at, 4] += 1
    across, up, forth = row_of(world_from_screen, 0), row_of(world_from_screen, 1), row_of(world_from_screen, 2)
    last, sample = row_of(world_from_screen, 3), np.float32(1 / samples**2)
    for index in range(count):
        mean = np.float32(1) / spots[index, 3]
        x, y, near = spots[index, 0] * mean, spots[index, 1] * mean, spots[index, 2] * mean
        apparent = affine(last, x, y, near)
        spots[index, 0], spots[index, 1] = affine(across, x, y, near) / apparent, affine(up, x, y, near) / apparent
        spots[index, 2], spots[index, 3] = affine(forth, x, y, near) / apparent, apparent
        spots[index, 4] *= sample
    return seen[:count], spots[:count]
