"""Turns meshes, materials and light into pixels.

Lengths are in object diagonals and colours are display values from 0 to 1. Visibility is supersampled, but a face is
shaded only once in each pixel that it touches.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numba import njit

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_models.geometry.raster import CREASE, draw, face_normals
from imagine_training.data.pictures.lines import Pen, strokes
from imagine_training.data.pictures.materials import PLAIN, WHITE, Colour, Material, records
from imagine_training.data.pictures.shadows import Shadow, affine, cast, hidden
from imagine_training.data.pictures.textures import atlas, look_up
from imagine_training.data.pictures.views import enlarged

HORIZON = 0.02  # a plane ends where things look this much smaller than at the object
_NO_SHADOW = Shadow(np.zeros((3, 4)), np.zeros((1, 1, 3), np.float32), 0.0)


class Light(NamedTuple):
    """A key lamp from `yaw` and `pitch`, a fill lamp at the camera, and ambient light."""

    ambient: Colour = WHITE
    key: Colour = (0.0, 0.0, 0.0)
    fill: float = 0.0
    yaw: float = 0.0
    pitch: float = 1.0
    shadow: float = 0.0  # how much of the key lamp a shadow takes away
    softness: float = 0.0
    occlusion: float = 0.0  # how much ambient light is lost under things
    dapple: float = 0.0  # how much of the key lamp things outside the picture take away, in the texture `gobo`
    gobo: int = 0
    gobo_repeat: float = 0.2
    gobo_blur: float = 0.0
    phase: float = 0.0  # shifts the gobo and the mirrored surroundings
    reach: float = 0.55  # how far from the object things cast shadows


@dataclass(frozen=True)
class Scene:
    """`planes` (n, 4) are floor and walls, as unit normals and offsets. `materials` are the meshes', then theirs."""

    meshes: Sequence[Mesh]
    materials: Sequence[Material]
    light: Light
    planes: Array = field(default_factory=lambda: np.zeros((0, 4)))
    background: Colour = WHITE
    pen: Pen | None = None
    ink: float = 0.0  # what the pen multiplies the picture by
    smooth: bool = True


def fine_samples(size: int) -> int:
    """Samples along a pixel's side for a picture that was shrunk from a larger one, and so shows no jaggies."""
    return 3 if size <= 256 else 2


def render(scene: Scene, camera: Camera, size: int, samples: int = 2) -> Array:
    """The picture (size, size, 3) float32 of a camera that looks at the origin and sees the unit square."""
    fine, light, whole = enlarged(camera, size * samples), scene.light, joined(scene.meshes)
    drawing = draw(scene.meshes, fine, size * samples, size * samples)
    world_from_screen = np.linalg.inv(fine.screen_from_world)
    if scene.pen is not None:
        cover = strokes(drawing.edges, drawing.face, drawing.nearness, drawing.normals, scene.pen, samples)
    _enclose(drawing.face, drawing.nearness, scene.planes @ world_from_screen, world_from_screen, len(drawing.owner))

    materials = records(scene.materials)
    normals = np.concatenate([drawing.normals, scene.planes[:, :3]])
    owner = np.concatenate([drawing.owner, len(scene.meshes) + np.arange(len(scene.planes))])
    seen, spots = _fragments(drawing.face, drawing.nearness, world_from_screen, samples)
    maps = _face_maps(whole.vertices, whole.faces, normals, owner, materials, seen[:, 2].copy(), scene.smooth)
    detail = int(np.sqrt(size * light.reach) * 12)
    key = cast(whole, light.yaw, light.pitch, light.reach, detail, light.softness) if light.shadow else _NO_SHADOW
    sky = cast(whole, camera.yaw, 1.25, light.reach, detail // 2, 0.045) if light.occlusion else _NO_SHADOW

    pixels = np.tile(np.array(scene.background, np.float32), (size, 1))[None].repeat(size, axis=0)
    sight = camera.eye, camera.scale * size, np.array(scene.background)
    _shade(pixels, seen, spots, normals, owner, maps, materials, atlas(), light, key, sky, *sight)
    if scene.pen is not None:
        pixels *= (1 + np.float32(scene.ink - 1) * cover).repeat(3).reshape(pixels.shape)
    return pixels


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _enclose(face: Array, nearness: Array, planes: Array, world_from_screen: Array, first: int) -> None:
    """Draw endless planes, given in screen coordinates, as faces numbered from `first`."""
    for index in range(len(planes)):
        a, b, c, d = planes[index]
        e, f, g, h = world_from_screen[3]
        for row in range(len(face)):
            start, size = -(b * (row + 0.5) + d) / c, f * (row + 0.5) + h
            for column in range(len(face)):
                near = start - a / c * (column + 0.5)
                if (near > nearness[row, column]) & (size + e * (column + 0.5) + g * near > HORIZON):
                    nearness[row, column], face[row, column] = near, first + index


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fragments(face: Array, nearness: Array, world_from_screen: Array, samples: int) -> tuple[Array, Array]:
    """Each run of samples that show one face in one pixel.

    Returns its row, column and face (n, 3), and its place in the world, apparent size and share of the pixel (n, 5).
    """
    seen, spots = np.empty((face.size, 3), np.int32), np.empty((face.size, 5), np.float32)
    count = 0
    for row in range(len(face) // samples):
        for column in range(len(face) // samples):
            last = -1
            for i in range(row * samples, (row + 1) * samples):
                for j in range(column * samples, (column + 1) * samples):
                    if face[i, j] < 0:
                        continue
                    if face[i, j] != last:
                        last = face[i, j]
                        seen[count, 0], seen[count, 1], seen[count, 2] = row, column, last
                        spots[count, 0] = spots[count, 1] = spots[count, 2] = spots[count, 4] = 0
                        count += 1
                    spots[count - 1, 0] += j + 0.5
                    spots[count - 1, 1] += i + 0.5
                    spots[count - 1, 2] += nearness[i, j]
                    spots[count - 1, 4] += 1
    for index in range(count):
        share = spots[index, 4]
        x, y, near = spots[index, 0] / share, spots[index, 1] / share, spots[index, 2] / share
        size = affine(world_from_screen, 3, x, y, near)
        for axis in range(3):
            spots[index, axis] = affine(world_from_screen, axis, x, y, near) / size
        spots[index, 3], spots[index, 4] = size, share / samples**2
    return seen[:count], spots[:count]


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _dot(one: Array, i: int, other: Array, j: int) -> float:
    return one[i, 0] * other[j, 0] + one[i, 1] * other[j, 1] + one[i, 2] * other[j, 2]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _face_maps(
    vertices: Array, faces: Array, normals: Array, owner: Array, materials: Array, shown: Array, smooth: bool
) -> Array:
    """For each face shown, five rows of affine maps (5 F, 4) from a point on it to its normal and texture position."""
    low, high = np.full((len(materials), 3), 1e3), np.full((len(materials), 3), -1e3)
    latest, previous = np.full(len(vertices), -1), np.empty(faces.size, np.int64)  # the corners around each vertex
    for corner in range(faces.size):
        vertex, part = faces[corner // 3, corner % 3], owner[corner // 3]
        previous[corner], latest[vertex] = latest[vertex], corner
        for axis in range(3):
            low[part, axis] = min(low[part, axis], vertices[vertex, axis])
            high[part, axis] = max(high[part, axis], vertices[vertex, axis])

    maps, done = np.zeros((5 * len(normals), 4)), np.zeros(len(normals), np.bool_)
    bent, sides = np.empty((3, 3)), np.empty((2, 3))
    areas = face_normals(vertices, faces)[1]  # weights, so that a bevel does not bend the board beside it
    for index in shown:
        if done[index]:
            continue
        done[index], part, row = True, owner[index], 5 * index
        # Textures are projected along the axis nearest the normal, with the grain along the part's longer side.
        x, y, z = abs(normals[index, 0]), abs(normals[index, 1]), abs(normals[index, 2])
        u, v = (2, 1) if x > max(y, z) else (0, 2) if y > z else (0, 1)
        if high[part, v] - low[part, v] > high[part, u] - low[part, u]:
            u, v = v, u
        cos, sin = np.cos(materials[part].turn), np.sin(materials[part].turn)
        maps[row + 3, u], maps[row + 3, v], maps[row + 4, u], maps[row + 4, v] = cos, sin, -sin, cos
        maps[row + 3, 3], maps[row + 4, 3] = materials[part].offset * 7, materials[part].offset * 31
        for axis in range(3):
            maps[row + axis, 3] = normals[index, axis]
        if not smooth or index >= len(faces):
            continue
        for k in range(3):
            bent[k, 0] = bent[k, 1] = bent[k, 2] = 0
            corner = latest[faces[index, k]]
            while corner >= 0:
                if _dot(normals, index, normals, corner // 3) > CREASE:
                    for axis in range(3):
                        bent[k, axis] += normals[corner // 3, axis] * areas[corner // 3]
                corner = previous[corner]
            length = np.sqrt(_dot(bent, k, bent, k)) + 1e-30
            for axis in range(3):
                bent[k, axis] /= length
                if k:
                    sides[k - 1, axis] = vertices[faces[index, k], axis] - vertices[faces[index, 0], axis]
        aa, ab, bb = _dot(sides, 0, sides, 0), _dot(sides, 0, sides, 1), _dot(sides, 1, sides, 1)
        for axis in range(3):
            one, other = bent[1, axis] - bent[0, axis], bent[2, axis] - bent[0, axis]
            for k in range(3):
                slope = (bb * one - ab * other) * sides[0, k] + (aa * other - ab * one) * sides[1, k]
                maps[row + axis, k] = slope / (aa * bb - ab * ab + 1e-24)
            maps[row + axis, 3] = bent[0, axis] - _dot(maps, row + axis, vertices, faces[index, 0])
    return maps


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _shade(
    pixels: Array, seen: Array, spots: Array, normals: Array, owner: Array, maps: Array, materials: Array,
    sheets: Array, light: Light, key: Shadow, sky: Shadow, eye: Array, scale: float, background: Array,
) -> None:  # fmt: skip
    """Replace each fragment's share of the background in `pixels` with its colour."""
    key_matrix, key_moments, key_cell = key
    sky_matrix, sky_moments, sky_cell = sky
    east, north = np.sin(light.yaw), np.cos(light.yaw)
    lx, ly, lz = east * np.cos(light.pitch), np.sin(light.pitch), north * np.cos(light.pitch)
    fx, fy, fz = eye / np.sqrt((eye**2).sum())
    for index in range(len(seen)):
        face, x, y, z = seen[index, 2], spots[index, 0], spots[index, 1], spots[index, 2]
        material, row = materials[owner[face]], 5 * face
        vx, vy, vz = eye[0] - x, eye[1] - y, eye[2] - z
        unit = 1 / np.sqrt(vx * vx + vy * vy + vz * vz)
        vx, vy, vz = vx * unit, vy * unit, vz * unit
        facing = normals[face, 0] * vx + normals[face, 1] * vy + normals[face, 2] * vz
        nx, ny, nz = affine(maps, row, x, y, z), affine(maps, row + 1, x, y, z), affine(maps, row + 2, x, y, z)
        unit = np.copysign(1 / np.sqrt(nx * nx + ny * ny + nz * nz + 1e-12), facing)
        nx, ny, nz = nx * unit, ny * unit, nz * unit

        u, v = affine(maps, row + 3, x, y, z), affine(maps, row + 4, x, y, z)
        footprint = 1 / (scale * spots[index, 3] * np.sqrt(abs(facing) + 0.02))
        blend = inked = 0.0
        if material.pattern != PLAIN:
            repeat = material.repeat
            blend = look_up(sheets, material.pattern, u * repeat, v * repeat, footprint * repeat)
        if material.marks != PLAIN:
            repeat = material.marks_repeat
            inked = material.opacity * look_up(sheets, material.marks, u * repeat, v * repeat, footprint * repeat)

        # Shadows are looked up a little off the surface, so that it does not shade itself.
        lit, open_sky = max(nx * lx + ny * ly + nz * lz, 0.0), 1.0
        if lit > 0 and light.shadow > 0:
            lift = 1.5 * key_cell
            lit *= 1 - light.shadow * hidden(key_matrix, key_moments, x + nx * lift, y + ny * lift, z + nz * lift)
        if lit > 0 and light.dapple > 0:
            across, up = x * north - z * east, y * np.sqrt(1 - ly * ly) - (x * east + z * north) * ly
            across, up = across * light.gobo_repeat + light.phase, up * light.gobo_repeat + 3 * light.phase
            lit *= 1 - light.dapple * look_up(sheets, light.gobo, across, up, light.gobo_blur)
        if light.occlusion > 0:
            lift = sky_cell
            open_sky -= light.occlusion * hidden(sky_matrix, sky_moments, x + nx * lift, y + ny * lift, z + nz * lift)
        diffuse = open_sky * (1 + light.fill * (max(nx * fx + ny * fy + nz * fz, 0.0) - 1))

        # The surroundings that a surface mirrors are the key lamp and bright bands, stronger at grazing angles.
        mirrored = 0.0
        if material.sheen > 0:
            cosine = nx * vx + ny * vy + nz * vz
            rx, ry, rz = 2 * cosine * nx - vx, 2 * cosine * ny - vy, 2 * cosine * nz - vz
            band = abs(2 * ((0.9 * rx + 0.5 * ry + 0.7 * rz + light.phase) % 1) - 1)
            glare = max(rx * lx + ry * ly + rz * lz, 0.0) ** 12
            mirrored = material.sheen * open_sky * (0.6 * band * band * (3 - 2 * band) + (1 - cosine) ** 2 + glare)

        for channel in range(3):
            colour = material.colour[channel] + blend * (material.second[channel] - material.colour[channel])
            colour += inked * (material.ink[channel] - colour)
            ambient, lamp = light.ambient[channel], light.key[channel]
            colour = min(colour * (ambient * diffuse + lamp * lit) + mirrored * (ambient + lamp / 2), 1.0)
            pixels[seen[index, 0], seen[index, 1], channel] += spots[index, 4] * (colour - background[channel])
