"""Furniture and junk to stand around an object, made once from a fixed seed."""

from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from imagine_models.geometry.mesh import Mesh, joined, rigid
from imagine_training.data.furniture import generate
from imagine_training.data.furniture.shapes import box, lathe

PIECES = 300
MOST_FACES = 400  # a room holds a dozen pieces, and each is drawn three times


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


def piece(rng: Generator) -> Mesh:
    """Something about a unit in size that stands on the origin."""
    return _pieces()[rng.integers(len(_pieces()))]
