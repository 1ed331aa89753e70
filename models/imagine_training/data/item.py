"""An assembled object."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh


@dataclass(frozen=True)
class Item:
    """Parts in their true poses: +Y up, facing +Z, standing on y = 0 and centred. `labels` index `LABELS`."""

    parts: tuple[Mesh, ...]
    labels: tuple[int, ...]
    family: str


def extent(parts: Sequence[Mesh]) -> tuple[Array, Array]:
    """The lowest and highest corners of the box round some parts."""
    vertices = np.concatenate([part.vertices for part in parts])
    return vertices.min(0), vertices.max(0)


def standing(parts: Sequence[Mesh]) -> tuple[Mesh, ...]:
    """The parts moved together to where an item has them: centred, on y = 0."""
    low, high = extent(parts)
    foot = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
    return tuple(Mesh(part.vertices - foot, part.faces) for part in parts)
