"""The colour of points on surfaces, as display values from 0 to 1.

Points of one material are shaded a batch at a time, in short passes of single precision and without branches, which
the compiler turns into vector instructions.
"""

from typing import Any

import numpy as np
from numba import carray, njit
from numpy import float32 as f32

from imagine_models.geometry.mesh import Array
from imagine_training.data.pictures.materials import PLAIN, Colour
from imagine_training.data.pictures.scene import Lamp, Light
from imagine_training.data.pictures.shadows import Shadow, affine, hidden, row_of
from imagine_training.data.pictures.surfaces import ROWS
from imagine_training.data.pictures.textures import look_up
from imagine_training.data.pictures.vectors import inlined, stack

BATCH, FIELDS = 256, 26
# What is known of each point in a batch. The normal, the texture position and the face's limits follow `face_maps`.
X, Y, Z, NX, NY, NZ, U, V, LONG, WIDE, STUDS, FOOTPRINT, VX, VY, VZ, COSINE = range(16)
KEY, SIDE, SKY, DIFFUSE, BLEND, INKED, MIRRORED, RED = range(16, 24)
ZERO, HALF, ONE, TWO = f32(0), f32(0.5), f32(1), f32(2)
NARROW = f32(0.03)  # half the width of a face too narrow for grooves or a row of holes

_stack = stack(FIELDS * BATCH)


@njit(cache=True, nogil=True)
def by_part(seen: Array, owner: Array, parts: int) -> tuple[Array, Array]:
    """The order that sorts fragments by part, and where each part starts in it (parts + 1,)."""
    starts, order = np.zeros(parts + 2, np.int64), np.empty(len(seen), np.uint32)
    for index in range(len(seen)):
        starts[np.uint64(owner[seen[index, 1]] + 2)] += 1
    for part in range(parts):
        starts[part + 2] += starts[part + 1]
    for index in range(len(seen)):
        slot = np.uint64(owner[seen[index, 1]] + 1)
        order[starts[slot]] = index
        starts[slot] += 1
    return order, starts[:-1]


@inlined
def _towards(lamp: Lamp) -> tuple[f32, f32, f32]:
    level = np.cos(lamp.pitch)
    return f32(np.sin(lamp.yaw) * level), f32(np.sin(lamp.pitch)), f32(np.cos(lamp.yaw) * level)


@inlined
def _illuminate(w: Array, count: int, light: Light, eye: Array, scale: float) -> None:
    """Unit normals and lines of sight, the width of a pixel on the surface, and the light before shadows."""
    (lx, ly, lz), (sx, sy, sz), fill = _towards(light.key), _towards(light.side), f32(light.fill)
    ex, ey, ez = f32(eye[0]), f32(eye[1]), f32(eye[2])
    nearness = ONE / np.sqrt(ex * ex + ey * ey + ez * ez)
    for i in range(count):
        vx, vy, vz, nx, ny, nz = ex - w[X, i], ey - w[Y, i], ez - w[Z, i], w[NX, i], w[NY, i], w[NZ, i]
        unit = ONE / np.sqrt(vx * vx + vy * vy + vz * vz)
        vx, vy, vz = vx * unit, vy * unit, vz * unit
        unit = ONE / np.sqrt(nx * nx + ny * ny + nz * nz + f32(1e-12))
        nx, ny, nz = nx * unit, ny * unit, nz * unit
        w[VX, i], w[VY, i], w[VZ, i], w[NX, i], w[NY, i], w[NZ, i] = vx, vy, vz, nx, ny, nz
        w[COSINE, i] = nx * vx + ny * vy + nz * vz
        w[FOOTPRINT, i] = ONE / (f32(scale) * w[FOOTPRINT, i] * np.sqrt(abs(w[COSINE, i]) + f32(0.02)))
        w[KEY, i], w[SIDE, i] = max(nx * lx + ny * ly + nz * lz, ZERO), max(nx * sx + ny * sy + nz * sz, ZERO)
        w[DIFFUSE, i] = ONE + fill * (max((nx * ex + ny * ey + nz * ez) * nearness, ZERO) - ONE)
        w[SKY, i], w[BLEND, i], w[INKED, i], w[MIRRORED, i] = ONE, ZERO, ZERO, ZERO


@inlined
def _paint(w: Array, count: int, material: Any, sheets: Array) -> None:
    s, t, opacity = f32(7 * material.offset), f32(31 * material.offset), f32(material.opacity)
    pattern, repeat = material.pattern, f32(material.repeat)
    for i in range(count if pattern != PLAIN else 0):
        w[BLEND, i] = look_up(sheets, pattern, (w[U, i] + s) * repeat, (w[V, i] + t) * repeat, w[FOOTPRINT, i] * repeat)
    pattern, repeat = material.marks, f32(material.marks_repeat)
    for i in range(count if pattern != PLAIN else 0):
        mark = look_up(sheets, pattern, (w[U, i] + s) * repeat, (w[V, i] + t) * repeat, w[FOOTPRINT, i] * repeat)
        w[INKED, i] = mark * opacity * f32(w[WIDE, i] > NARROW)
    stud, inset, spacing, hollow = f32(material.stud), f32(material.inset), f32(material.spacing), material.hollow
    for i in range(count if stud > 0 else 0):
        along, across = abs(w[U, i]) - max(w[LONG, i] - inset, ZERO), abs(w[V, i]) - max(w[WIDE, i] - NARROW, ZERO)
        in_row = (along < ZERO) & (w[WIDE, i] > NARROW)
        along -= f32(in_row) * spacing * np.rint(along / (spacing + f32(1e-6)))
        off = (np.sqrt(along * along + across * across) - stud) / w[FOOTPRINT, i]
        off = abs(off) - f32(0.15) if hollow else off
        w[INKED, i] = max(w[INKED, i], w[STUDS, i] * opacity * min(HALF - off, ONE))


@inlined
def _darken(w: Array, count: int, field: int, shadow: Shadow, strength: float) -> None:
    """Shadows are looked up a little off the surface, so that it does not shade itself."""
    matrix, moments, cell = shadow
    across, up, towards, lift = row_of(matrix, 0), row_of(matrix, 1), row_of(matrix, 2), f32(1.5 * cell)
    for i in range(count if strength > 0 else 0):
        x, y, z = w[X, i] + w[NX, i] * lift, w[Y, i] + w[NY, i] * lift, w[Z, i] + w[NZ, i] * lift
        lost = hidden(moments, affine(across, x, y, z), affine(up, x, y, z), affine(towards, x, y, z))
        w[field, i] *= ONE - f32(strength) * lost


@inlined
def _dapple(w: Array, count: int, light: Light, sheets: Array) -> None:
    yaw, pitch, repeat, blur = light.key.yaw, light.key.pitch, light.gobo_repeat, f32(light.gobo_blur)
    east, north, rise = repeat * np.sin(yaw), repeat * np.cos(yaw), np.sin(pitch)
    across = f32(north), ZERO, f32(-east), f32(light.phase)
    up = f32(-east * rise), f32(repeat * np.cos(pitch)), f32(-north * rise), f32(3 * light.phase)
    for i in range(count if light.dapple > 0 else 0):
        u, v = affine(across, w[X, i], w[Y, i], w[Z, i]), affine(up, w[X, i], w[Y, i], w[Z, i])
        w[KEY, i] *= ONE - f32(light.dapple) * look_up(sheets, light.gobo, u, v, blur)


@inlined
def _mirror(w: Array, count: int, light: Light, sheen: float) -> None:
    """The surroundings that a surface mirrors are the key lamp and bright bands, stronger at grazing angles."""
    (lx, ly, lz), bands = _towards(light.key), (f32(0.9), HALF, f32(0.7), f32(light.phase))
    for i in range(count if sheen > 0 else 0):
        twice, grazing = TWO * w[COSINE, i], ONE - max(w[COSINE, i], ZERO)
        rx, ry, rz = twice * w[NX, i] - w[VX, i], twice * w[NY, i] - w[VY, i], twice * w[NZ, i] - w[VZ, i]
        band = affine(bands, rx + HALF * w[X, i], ry + HALF * w[Y, i], rz + HALF * w[Z, i])
        band, glare = TWO * abs(band - np.rint(band)), max(rx * lx + ry * ly + rz * lz, f32(0.1))
        for _ in range(4):
            glare *= glare
        bright = f32(0.6) * band * band * (f32(3) - TWO * band) + grazing * grazing + TWO * glare
        w[MIRRORED, i] = f32(sheen) * w[SKY, i] * bright


@inlined
def _colour(w: Array, count: int, channel: int, material: Any, light: Light, background: Colour) -> None:
    first, second, ink = f32(material.colour[channel]), f32(material.second[channel]), f32(material.ink[channel])
    ambient, key, side = f32(light.ambient[channel]), f32(light.key.colour[channel]), f32(light.side.colour[channel])
    falloff, behind = (
        (f32(light.falloff[0]), f32(light.falloff[1]), f32(light.falloff[2]), ONE),
        f32(background[channel]),
    )
    for i in range(count):
        colour = first + w[BLEND, i] * (second - first)
        colour += w[INKED, i] * (ink - colour)
        colour *= ambient * w[DIFFUSE, i] * w[SKY, i] + key * w[KEY, i] + side * w[SIDE, i]
        gain = min(max(affine(falloff, w[X, i], w[Y, i], w[Z, i]), f32(0.35)), f32(1.5))
        w[RED + channel, i] = min((colour + w[MIRRORED, i] * (ambient + HALF * key)) * gain, ONE) - behind


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def shade(
    pixels: Array, seen: Array, spots: Array, order: Array, starts: Array, maps: Array, materials: Array, sheets: Array,
    light: Light, shadows: tuple[Shadow, ...], eye: Array, scale: float, background: Colour,
) -> None:  # fmt: skip
    """Replace each fragment's share of the background in `pixels` (n, 3) with its colour."""
    w, strengths = carray(_stack(), (FIELDS, BATCH)), (light.key.shadow, light.side.shadow, light.sky.shadow)
    for part in range(len(materials)):
        for start in range(starts[part], starts[part + 1], BATCH):
            count, material = min(starts[part + 1] - start, BATCH), materials[part]
            for i in range(count):
                at = order[np.uint64(start + i)]
                row, x, y, z = ROWS * seen[at, 1], spots[at, 0], spots[at, 1], spots[at, 2]
                w[X, i], w[Y, i], w[Z, i], w[FOOTPRINT, i] = x, y, z, spots[at, 3]
                for k in range(5):
                    w[NX + k, i] = affine(row_of(maps, row + k), x, y, z)
                w[LONG, i], w[WIDE, i], w[STUDS, i], _ = row_of(maps, row + 5)
            _illuminate(w, count, light, eye, scale)
            _paint(w, count, material, sheets)
            _darken(w, count, KEY, shadows[0], strengths[0])
            _darken(w, count, SIDE, shadows[1], strengths[1])
            _darken(w, count, SKY, shadows[2], strengths[2])
            _dapple(w, count, light, sheets)
            _mirror(w, count, light, material.sheen)
            for channel in range(3):
                _colour(w, count, channel, material, light, background)
            for i in range(count):
                at = order[np.uint64(start + i)]
                for channel in range(3):
                    pixels[seen[at, 0], channel] += spots[at, 4] * w[RED + channel, i]
