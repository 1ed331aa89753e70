"""An object under construction: its pieces so far, and the dice that choose the next."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.furniture.shapes import Z, mirrored, pose

T = TypeVar("T")
FLIP = np.diag([-1.0, 1, 1, 1])  # left for right
FLIP_Z = np.diag([1.0, 1, -1, 1])  # front for rear
SWAP = np.eye(4)[[2, 1, 0, 3]]  # x for z: one wing of a corner onto the other


@dataclass(frozen=True)
class Piece:
    """`joins` names the sub-assemblies that it could belong to; `kit` says what becomes of them."""

    mesh: Mesh
    label: str
    joins: tuple[str, ...]


class Build:
    """`kit` lists the sub-assemblies that come joined, the one with first claim on a piece first."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._random = random.Random(int(rng.integers(2**63)))  # far quicker than numpy for single numbers
        self.pieces: list[Piece] = []
        self.kit: list[str] = []
        # Modelled piece by piece, down to slats and glides, and not as a flat pack comes.
        self.loose = self.chance(0.36)
        # How far rails reach into legs: most are cut flush, some are tenoned.
        self.tenon = self.maybe(0.25, 0.002, 0.02)

    @property
    def meshes(self) -> list[Mesh]:
        return [piece.mesh for piece in self.pieces]

    def real(self, low: float, high: float) -> float:
        return self._random.uniform(low, high)

    def size(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return math.exp(self.real(math.log(low), math.log(high)))

    def count(self, low: int, high: int) -> int:
        """Both ends included."""
        return self._random.randint(low, high)

    def chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def maybe(self, probability: float, low: float, high: float) -> float:
        """A number in the range, or exactly zero."""
        return self.real(low, high) if self.chance(probability) else 0.0

    def choose(self, weights: Mapping[T, float]) -> T:
        return self._random.choices(list(weights), list(weights.values()))[0]

    def pick(self, **weights: float) -> str:
        return self.choose(weights)

    def join(self, kits: Mapping[str, float], loose: float = 0.7) -> None:
        """Choose among kits, each a list of sub-assemblies. A loose build skips this with probability `loose`."""
        if not (self.loose and self.chance(loose)):
            self.kit += self.choose(kits).split()

    def add(self, meshes: Mesh | Sequence[Mesh], label: str, joins: str = "") -> None:
        for mesh in [meshes] if isinstance(meshes, Mesh) else meshes:
            self.pieces.append(Piece(mesh, label, tuple(joins.split())))

    def pair(self, mesh: Mesh, label: str, joins: str = "") -> None:
        """Left and right."""
        self.add([mesh, mirrored(mesh)], label, joins)

    def ends(self, mesh: Mesh, label: str, joins: str = "") -> None:
        """Front and rear."""
        self.add(mesh, label, f"front {joins}")
        self.add(mirrored(mesh, Z), label, f"rear {joins}")

    @contextmanager
    def both_sides(self) -> Iterator[None]:
        """Whatever is added inside is added mirrored too."""
        with self.placed(np.eye(4), FLIP):
            yield

    def corners(self, mesh: Mesh, label: str, joins: str = "") -> None:
        self.ends(mesh, label, joins)
        self.ends(mirrored(mesh), label, joins)

    def around(self, mesh: Mesh, count: int, phase: float, label: str, joins: str = "") -> None:
        """Copies evenly round the upright axis."""
        self.add([mesh.moved(pose(angle=phase + 2 * np.pi * i / count)) for i in range(count)], label, joins)

    def slats(self, meshes: Sequence[Mesh], label: str, joins: str = "") -> None:
        """Pieces that come as one panel, except in some loose builds."""
        self.add(meshes if self.loose and len(meshes) < 14 and self.chance(0.6) else joined(meshes), label, joins)

    @contextmanager
    def placed(self, *matrices: Array) -> Iterator[None]:
        """Whatever is added inside is moved by each of these transforms, giving one copy for each."""
        start = len(self.pieces)
        yield
        self.pieces[start:] = [Piece(p.mesh.moved(m), p.label, p.joins) for m in matrices for p in self.pieces[start:]]
