"""What a picture shows: things, their surroundings and the light. Lengths are in object diagonals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.pictures.lines import Pen
from imagine_training.data.pictures.materials import BLACK, WHITE, Colour, Material, records

ENDLESS = 1e4


class Things(NamedTuple):
    """Parts as one mesh. `owner` gives each face's part, and `materials` holds a record for each part."""

    mesh: Mesh
    owner: Array
    materials: Array

    def placed(self, vertices: Array) -> "Things":
        return self._replace(mesh=Mesh(vertices, self.mesh.faces))

    def only(self, faces: Array) -> "Things":
        return Things(Mesh(self.mesh.vertices, self.mesh.faces[faces]), self.owner[faces], self.materials)


def things(parts: Sequence[Mesh], materials: Sequence[Material]) -> Things:
    owner = np.repeat(np.arange(len(parts)), [len(part.faces) for part in parts])
    return Things(joined(parts), owner, records(materials))


def together(groups: Sequence[Things]) -> Things:
    starts = np.cumsum([0] + [len(group.materials) for group in groups[:-1]])
    owner = np.concatenate([group.owner + start for group, start in zip(groups, starts, strict=True)])
    materials = np.frombuffer(bytearray().join(group.materials.data for group in groups), groups[0].materials.dtype)
    return Things(joined([group.mesh for group in groups]), owner, materials)


class Plane(NamedTuple):
    """A wall, a floor or a rug: a unit normal and an offset, kept within `extent` of the origin along x and z."""

    equation: tuple[float, float, float, float]
    material: Material
    extent: tuple[float, float] = (ENDLESS, ENDLESS)


class Lamp(NamedTuple):
    colour: Colour = BLACK
    yaw: float = 0.0
    pitch: float = 1.0
    shadow: float = 0.0  # how much of its light a shadow takes away
    softness: float = 0.0


class Light(NamedTuple):
    """Ambient light, of which the share `fill` comes from the camera, and two distant lamps."""

    ambient: Colour = WHITE
    key: Lamp = Lamp()
    side: Lamp = Lamp()
    fill: float = 0.0
    falloff: Colour = (0.0, 0.0, 0.0)  # the change in brightness along x, y and z, as near a real lamp
    sky: Lamp = Lamp()  # its shadow is how much ambient light is lost under and behind things
    dapple: float = 0.0  # how much of the key lamp things outside the picture take away, in the texture `gobo`
    gobo: int = 0
    gobo_repeat: float = 0.2
    gobo_blur: float = 0.0
    phase: float = 0.0  # shifts the gobo and the mirrored surroundings
    reach: float = 0.55  # how far from the object things cast shadows


@dataclass(frozen=True)
class Scene:
    """With no `light`, things are as white as paper. The `pen` multiplies what it draws on by `ink`."""

    things: Things
    light: Light | None
    planes: Sequence[Plane] = field(default_factory=tuple)
    background: Colour = WHITE
    pen: Pen | None = None
    ink: float = 0.0
    smooth: bool = True
