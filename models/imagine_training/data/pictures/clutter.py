"""Rough furniture and junk to stand around an object, made once from a fixed seed."""

from functools import cache

import numpy as np
from numpy.random import Generator

from imagine_models.geometry.mesh import Array, Mesh, joined

PIECES = 60  # of each sort


def _turned(radii: Array, heights: Array, sides: int) -> Mesh:
    """A closed solid of revolution about +Y, with flats across the axes."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    radii, heights = np.r_[0, radii, 0][:, None], np.r_[heights[0], heights, heights[-1]][:, None]
    vertices = np.stack(np.broadcast_arrays(radii * np.sin(angles), heights, radii * np.cos(angles)), axis=-1)
    here = np.arange(vertices.size // 3).reshape(-1, sides)
    beside = np.roll(here, -1, axis=1)
    faces = [np.stack([here[1:-1], beside[1:-1], beside[2:]], -1)[:-1], np.stack([here[:-1], beside[1:], here[1:]], -1)]
    faces.append(np.stack([np.full(sides, here[-1, 0]), here[-2], beside[-2]], -1))
    faces[1] = faces[1][:-1]
    return Mesh(vertices.reshape(-1, 3), np.concatenate([group.reshape(-1, 3) for group in faces]))


_CUBE = _turned(np.full(2, np.sqrt(0.5)), np.array([0.0, 1.0]), 4)


def _box(x: float, y: float, z: float, width: float, height: float, depth: float) -> Mesh:
    """A box whose underside is centred on (x, y, z)."""
    return Mesh(_CUBE.vertices * (width, height, depth) + (x, y, z), _CUBE.faces)


def _table(rng: Generator) -> list[Mesh]:
    """A table or a bench; with a back, a chair."""
    width, height, depth, leg = rng.uniform((0.3, 0.3, 0.3, 0.02), (1, 0.6, 0.55, 0.05))
    boxes = [_box(0, height, 0, width + 0.08, leg, depth + 0.08)]
    boxes += [_box(x * width, 0, z * depth, leg, height, leg) for x in (-0.5, 0.5) for z in (-0.5, 0.5)]
    if rng.random() < 0.4:
        boxes += [_box(x * width, height, -depth / 2, leg, 0.4, leg) for x in (-0.5, 0.5)]
        return [*boxes, _box(0, height + 0.25, -depth / 2, width, 0.15, leg / 2)]
    return boxes + [_box(rng.uniform(-0.4, 0.4) * width, height, 0, *rng.uniform(0.03, 0.2, 3)) for _ in range(2)]


def _shelves(rng: Generator) -> list[Mesh]:
    width, height, depth = rng.uniform((0.4, 0.5, 0.15), (0.9, 1.4, 0.35))
    levels = np.linspace(0.03, height, rng.integers(3, 6))
    boxes = [_box(x * width, 0, 0, 0.02, height, depth) for x in (-0.5, 0.5)]
    boxes += [_box(0, y, 0, width, 0.02, depth) for y in levels]
    return boxes + [_box(rng.uniform(-0.3, 0.3) * width, y, 0, *rng.uniform(0.05, 0.18, 3)) for y in levels]


def _cabinet(rng: Generator) -> list[Mesh]:
    width, height, depth = rng.uniform((0.3, 0.3, 0.1), (1, 1.4, 0.45))
    doors = [_box(x * width, 0.05, depth / 2, 0.45 * width, height - 0.1, 0.03) for x in (-0.25, 0.25)]
    return [_box(0, 0, 0, width, height, depth), *doors]


def _vessel(rng: Generator) -> list[Mesh]:
    """A vase, a lamp, a barrel or a column."""
    radii = np.exp(rng.uniform(-4.2, -1.5, 3)).repeat(2)[:5]
    return [_turned(radii, np.r_[0, np.sort(rng.random(4))] * rng.uniform(0.3, 1.6), 10)]


def _heap(rng: Generator) -> list[Mesh]:
    """Sticks and slabs at all angles, like a plant or tools."""
    boxes = [_box(0, 0, 0, *np.exp(rng.uniform((-4.5, -2, -4.5), (-2, -0.3, -3)))) for _ in range(6)]
    tilts = [np.linalg.qr(np.eye(3) + rng.normal(0, 0.4, (3, 3)))[0] for _ in boxes]
    tilts = [tilt * np.sign(np.diag(tilt)) for tilt in tilts]
    return [
        Mesh(box.vertices @ tilt + (0, rng.uniform(0, 0.3), 0), box.faces)
        for box, tilt in zip(boxes, tilts, strict=True)
    ]


@cache
def _pieces() -> list[Mesh]:
    rng = np.random.default_rng(0)
    return [joined(make(rng)) for make in (_table, _shelves, _cabinet, _vessel, _heap) for _ in range(PIECES)]


def piece(rng: Generator) -> Mesh:
    """Something about a unit in size that stands on the origin."""
    return _pieces()[rng.integers(len(_pieces()))]
