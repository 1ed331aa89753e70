"""A part in its place, as every writer is given it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, moved
from imagine_models.io.parts import Part


@dataclass(frozen=True)
class Placed:
    """`pose` (4, 4) takes the part's shape into the assembly, in the result's unit."""

    part: Part
    pose: Array
    label: str
    confidence: float

    @cached_property
    def bounds(self) -> Array:
        """The lowest and the highest corner (2, 3) of its upright box."""
        columns = moved(self.part.shape.mesh.vertices, self.pose).T
        return np.array([(column.min(), column.max()) for column in columns]).T

    @property
    def size(self) -> Array:
        return self.bounds[1] - self.bounds[0]

    @property
    def surface(self) -> Mesh:
        return self.part.shape.surface.moved(self.pose)
