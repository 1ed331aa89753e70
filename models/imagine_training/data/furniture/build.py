"""An object under construction, and the kit stage that decides which of its pieces come already joined.

A piece names the sub-assemblies that it could belong to. A kit is an ordered choice of these: each piece goes to the
first that it names, and the pieces of one sub-assembly that touch become one part. So "side" gives two side frames,
and whatever is symmetric is joined symmetrically.
"""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from imagine_models.assembly.labels import LABELS, UNLABELLED
from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.furniture.shapes import Z, mirrored, pose
from imagine_training.data.item import Item

T = TypeVar("T")

TOUCH = 4e-4  # metres: less than the gap between two doors
# What each sub-assembly is called. One that is not listed takes the name of its first piece.
NAMES = {"side": "side", "front": "frame", "rear": "frame", "ring": "frame", "under": "base", "body": "frame"}
SURFACES = ("seat", "top")  # these give their name to whatever is joined to them


@dataclass(frozen=True)
class Piece:
    mesh: Mesh
    label: str
    joins: tuple[str, ...]


class Build:
    """The pieces so far, and the dice that choose the next."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._random = random.Random(int(rng.integers(2**63)))  # far quicker than numpy for single numbers
        self.pieces: list[Piece] = []
        self.kit: list[str] = []
        # Modelled piece by piece, down to slats and glides, and not as a flat pack comes.
        self.loose = self.chance(0.3)
        # How far rails reach into legs: most are cut flush, some are tenoned.
        self.tenon = self.maybe(0.2, 0.002, 0.014)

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
        self.pieces[start:] = [replace(p, mesh=p.mesh.moved(m)) for m in matrices for p in self.pieces[start:]]

    def item(self, family: str) -> Item:
        groups: dict[str, list[Piece]] = {}
        for piece in self.pieces:
            groups.setdefault(next((join for join in self.kit if join in piece.joins), ""), []).append(piece)
        parts = [(piece.mesh, piece.label) for piece in groups.pop("", [])]
        for join, pieces in groups.items():
            for members in components(touching(bounds([piece.mesh for piece in pieces]), TOUCH)):
                labels = [pieces[i].label for i in members]
                parts.append((joined([pieces[i].mesh for i in members]), _name(join, labels)))
        indices = [LABELS.index(label) if label else UNLABELLED for _, label in parts]
        return standing([mesh for mesh, _ in parts], indices, family)


def _name(join: str, labels: Sequence[str]) -> str:
    if len(labels) == 1:
        return labels[0]
    leading = (*SURFACES, "back") if join == "rear" else SURFACES
    return next((label for label in leading if label in labels), NAMES.get(join, labels[0]))


def bounds(meshes: Sequence[Mesh]) -> Array:
    """Lowest and highest corners (2, n, 3)."""
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    return np.array([np.minimum.reduceat(vertices, starts), np.maximum.reduceat(vertices, starts)])


def touching(boxes: Array, tolerance: float) -> Array:
    """Which of the boxes (2, n, 3) meet, (n, n)."""
    reaches = (boxes[0, :, None] <= boxes[1] + tolerance).all(2)
    return reaches & reaches.T


def components(linked: Array) -> list[Array]:
    """The members of each connected group, given links (n, n) that include the diagonal."""
    for _ in range(len(linked).bit_length()):
        linked = linked @ linked
    first = linked.argmax(1)
    return [np.flatnonzero(first == leader) for leader in sorted(set(first.tolist()))]


def standing(meshes: Sequence[Mesh], labels: Sequence[int], family: str) -> Item:
    """The parts moved together to stand, centred, on the floor."""
    boxes = bounds(meshes)
    low, high = boxes[0].min(0), boxes[1].max(0)
    origin = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
    return Item(tuple(Mesh(mesh.vertices - origin, mesh.faces) for mesh in meshes), tuple(labels), family)
