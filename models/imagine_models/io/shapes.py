"""A part's geometry and looks, kept once however many parts have them and wherever those lie."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, moved, nearest_rotation, rigid
from imagine_models.geometry.surface import face_normals
from imagine_models.geometry.welding import distinct_faces, welded
from imagine_models.io.clouds import surface_of
from imagine_models.io.coarse import coarsened
from imagine_models.io.model import Body, Patch, geometry

SAME = 1e-4  # of a part's radius: more than float32 or six decimals lose, less than any difference that was meant
HEAVY = 50_000  # faces, past which a part is coarsened for computing; exports keep them all
SLIVER = 1e-12  # of its size squared: a face this small has no direction


@dataclass(frozen=True, eq=False)
class Shape:
    """Centred, so that float32 holds it however far from the origin it was."""

    patches: tuple[Patch, ...]

    @cached_property
    def mesh(self) -> Mesh:
        """As the user gave it: triangles, or only points."""
        return geometry(self.patches)

    @cached_property
    def surface(self) -> Mesh:
        """For computing on: light, welded, each face once, its outside out. No faces if the shape has no area."""
        if len(self.mesh.faces) > HEAVY:
            mesh = coarsened(self.mesh)
        else:
            mesh = welded(self.mesh) if len(self.mesh.faces) else surface_of(self.mesh.vertices)
        faces = distinct_faces(mesh.faces)
        normals, areas = face_normals(mesh.vertices, faces)
        volume = np.einsum("ij,ij,i->", normals, mesh.vertices[faces[:, 0]], areas)
        faces = faces[areas > SLIVER * np.abs(mesh.vertices).max() ** 2]
        if volume >= 0 and len(faces) == len(mesh.faces):
            return mesh
        kept = Mesh(mesh.vertices, faces if volume >= 0 else faces[:, ::-1])
        return welded(kept) if len(faces) else kept


class Shapes:
    """Recognises a part as a moved copy of an earlier one: an instance, or the same export from another place."""

    def __init__(self) -> None:
        self._by_counts: dict[tuple[int, ...], list[Shape]] = defaultdict(list)

    def place(self, body: Body, scale: float) -> tuple[Shape, Array]:
        """The shape of a body that is scaled by `scale`, and the rigid motion that takes the shape to that body."""
        vertices = geometry(body.patches).vertices
        centre = scale * vertices.mean(0)
        shape = Shape(tuple(patch.moved(rigid(scale * np.eye(3), -centre)).baked() for patch in body.patches))
        similar = self._by_counts[len(body.patches), len(vertices), len(shape.mesh.faces)]
        for earlier in similar:
            if (rotation := _turn_between(earlier, shape)) is not None:
                return earlier, rigid(rotation, centre)
        similar.append(shape)
        return shape, rigid(np.eye(3), centre)


def _turn_between(one: Shape, other: Shape) -> Array | None:
    if not np.array_equal(one.mesh.faces, other.mesh.faces) or not all(map(_same_looks, one.patches, other.patches)):
        return None
    rotation = nearest_rotation(other.mesh.vertices.T @ one.mesh.vertices)
    error = np.abs(moved(one.mesh.vertices, rigid(rotation, np.zeros(3))) - other.mesh.vertices).max()
    return rotation if error <= SAME * np.abs(one.mesh.vertices).max() else None


def _same_looks(one: Patch, other: Patch) -> bool:
    names = one.attributes.keys() - {"NORMAL"}  # normals turn with the part
    return (
        one.material == other.material
        and one.attributes.keys() == other.attributes.keys()
        and all(np.array_equal(one.attributes[name], other.attributes[name]) for name in names)
    )
