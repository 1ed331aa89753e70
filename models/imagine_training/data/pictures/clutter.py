"""Furniture and junk to stand around an object, made once from a fixed seed."""

import colorsys
import math
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from imagine_models.geometry.mesh import Array, Mesh, joined, rigid
from imagine_models.geometry.surface import face_normals
from imagine_training.data.furniture import generate
from imagine_training.data.furniture.shapes import box, lathe
from imagine_training.data.pictures.chance import log_uniform, sometimes
from imagine_training.data.pictures.materials import Material, finish
from imagine_training.data.pictures.scene import Things, things

PIECES, CORNERS = 300, 400
MOST_FACES = 500  # a room holds a dozen pieces, and each is drawn three times
_CUBE = box(-1, 1, -1, 1, -1, 1)


def _furniture(rng: Generator) -> Mesh:
    mesh = joined(generate(rng).parts)
    return Mesh(mesh.vertices * 1.1 / np.linalg.norm(np.ptp(mesh.vertices, axis=0)), mesh.faces)


def _vessel(rng: Generator) -> Mesh:
    """A vase, a lamp, a barrel or a column."""
    radii = np.exp(rng.uniform(-4.2, -1.5, 3)).repeat(2)[:5]
    return lathe(radii, np.r_[0, np.sort(rng.random(4))] * rng.uniform(0.3, 1.6), sides=10)


def _heap(rng: Generator) -> Mesh:
    """Sticks and slabs at all angles, like a plant or tools."""
    sticks = [box(-x, x, 0, y, -z, z) for x, y, z in np.exp(rng.uniform((-5, -2, -5), (-2.7, -0.3, -3.7), (6, 3)))]
    tilts = Rotation.from_rotvec(rng.normal(0, 0.5, (6, 3))).as_matrix()
    poses = rigid(tilts, rng.uniform(0, (0.1, 0.3, 0.1), (6, 3)))
    return joined([stick.moved(pose) for stick, pose in zip(sticks, poses, strict=True)])


@cache
def _pieces() -> list[Mesh]:
    rng, makers = np.random.default_rng(0), [_furniture] * 8 + [_vessel, _heap]
    meshes = [makers[index % len(makers)](rng) for index in range(PIECES)]
    return [mesh for mesh in meshes if len(mesh.faces) <= MOST_FACES]


def turned(angle: float, size: float) -> Array:
    """The matrix that scales rows of points and turns them about the upright."""
    cos, sin = size * math.cos(angle), size * math.sin(angle)
    return np.array([[cos, 0, -sin], [0, size, 0], [sin, 0, cos]])


def _piece(rng: Generator, size: float, place: Array | tuple[float, float, float]) -> Mesh:
    mesh = _pieces()[rng.integers(len(_pieces()))]
    angle = rng.integers(4) * math.pi / 2 + sometimes(rng, 0.4, 0, math.pi)
    return Mesh(mesh.vertices @ turned(angle, size) + place, mesh.faces)


@cache
def _corners() -> list[Things]:
    rng, corners = np.random.default_rng(1), []
    for _ in range(CORNERS):
        places = rng.uniform((-1.8, 0, -1.7), (1.8, 0, -0.5), (rng.integers(3, 12), 3))
        meshes = [_piece(rng, rng.uniform(0.4, 1.1), place) for place in places]
        corners.append(things(meshes, [finish(rng) for _ in meshes]))
    return corners


def corner(rng: Generator) -> Things:
    """Some furniture, each piece about a unit in size, that stands on y = 0 and behind z = 0."""
    return _corners()[rng.integers(CORNERS)]


def props(body: Things, rng: Generator) -> Things:
    """A few small things that stand on the level faces of a body, or lie on the floor around it."""
    points = body.mesh.vertices[body.mesh.faces]
    normals, areas = face_normals(body.mesh.vertices, body.mesh.faces)
    level = np.cumsum(areas * (normals[:, 1] > 0.99))
    meshes = []
    for _ in range(rng.integers(1, 4)):
        place = rng.uniform(-0.6, 0.6), points[..., 1].min(), rng.uniform(-0.6, 0.3)
        if level[-1] > 0 and rng.random() < 0.5:
            place = rng.dirichlet((3, 3, 3)) @ points[np.searchsorted(level, rng.random() * level[-1])]
        meshes.append(_piece(rng, log_uniform(rng, 0.04, 0.17), place))
    return things(meshes, [finish(rng) for _ in meshes])


def markers(body: Things, rng: Generator) -> Things:
    """Bright specks on and about a body, like stickers, caps, and the handles that a 3D program draws."""
    vertices, half, count = body.mesh.vertices, log_uniform(rng, 0.006, 0.02), rng.integers(2, 7)
    places = vertices[rng.integers(len(vertices), size=count)]
    places[:2] = rng.uniform(-0.4, 0.4, (2, 3)) * (1, 0, 1) + (0, vertices[:, 1].min() + half, 0)
    meshes = [Mesh(_CUBE.vertices * half + place, _CUBE.faces) for place in places]
    return things(meshes, [Material(colorsys.hsv_to_rgb(rng.random(), 0.9, 1)) for _ in meshes])
