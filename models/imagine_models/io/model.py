"""What every reader gives: a file's objects, each made of patches of one material."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_models.result import Unit

# A glTF material, in which the "index" of each texture holds a `Texture`.
Material = Mapping[str, Any]

NO_FACES = np.zeros((0, 3), np.int64)


@dataclass(frozen=True)
class Texture:
    """A PNG or JPEG file, and the pairs of its glTF sampler."""

    data: bytes = field(repr=False)
    media_type: str
    sampler: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True, eq=False)
class Patch:
    """Triangles or points with one material. `attributes` are per vertex, under glTF's names and conventions.

    `placement` takes the mesh into its file, and may scale or mirror. It is applied late, so that instances are free
    until they have been counted.
    """

    mesh: Mesh
    attributes: Mapping[str, Array] = field(default_factory=dict)
    material: Material | None = None
    placement: Array = field(default_factory=lambda: np.eye(4))

    def moved(self, matrix: Array) -> "Patch":
        return replace(self, placement=matrix @ self.placement)

    def baked(self) -> "Patch":
        """The same patch with its placement applied to the vertices."""
        if np.array_equal(self.placement, np.eye(4)):
            return self
        attributes = dict(self.attributes)
        if "NORMAL" in attributes:
            attributes["NORMAL"] = attributes["NORMAL"] @ np.linalg.pinv(self.placement[:3, :3])
        return Patch(self.mesh.moved(self.placement), attributes, self.material)

    def with_faces(self, faces: Array) -> "Patch":
        """The patch with other faces, less the vertices that they do not use."""
        used = np.zeros(len(self.mesh.vertices), bool)
        used[faces] = True
        return replace(self, mesh=Mesh(self.mesh.vertices, faces)) if used.all() else self.with_vertices(used, faces)

    def with_vertices(self, used: Array, faces: Array) -> "Patch":
        mesh = Mesh(self.mesh.vertices[used], (np.cumsum(used) - 1)[faces])
        return replace(self, mesh=mesh, attributes={name: values[used] for name, values in self.attributes.items()})


@dataclass(frozen=True)
class Body:
    """An object of a file; `name` is empty if the file gives it none."""

    name: str
    patches: tuple[Patch, ...]


@dataclass(frozen=True)
class Model:
    bodies: tuple[Body, ...]
    unit: Unit | None = None

    @classmethod
    def of(cls, patch: Patch) -> "Model":
        return cls((Body("", (patch,)),))


def geometry(patches: Sequence[Patch]) -> Mesh:
    return patches[0].mesh if len(patches) == 1 else joined([patch.mesh for patch in patches])


def linear(colours: Array) -> Array:
    """glTF's linear RGB (..., 3) of sRGB colours that run from 0 to 1 or, if any is greater, to 255."""
    colours = np.nan_to_num(np.asarray(colours, np.float32)[..., :3])
    colours = np.clip(colours / (255 if colours.max(initial=0) > 1 else 1), 0, 1)
    return np.where(colours < 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)


def plain_material(name: str, rgba: Any, texture: Texture | None = None, roughness: float = 0.7) -> Material:
    """For formats that give only a colour or an image. Both sides show, as they do in the tools that write those."""
    colour = np.clip(np.nan_to_num(np.asarray(rgba, float)), 0, 1).tolist()
    surface: dict[str, Any] = {"baseColorFactor": colour, "metallicFactor": 0.0, "roughnessFactor": roughness}
    if texture:
        surface["baseColorTexture"] = {"index": texture}
    mode = "BLEND" if colour[3] < 1 else "OPAQUE"
    return {"name": name, "pbrMetallicRoughness": surface, "alphaMode": mode, "doubleSided": True}


def unit_normals(normals: Array) -> Array | None:
    """Normals of length one, or None if the file only filled them with zeros. The odd bad one points along +Y."""
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    good = np.isfinite(lengths) & (lengths > 0)
    return np.where(good, normals / np.where(good, lengths, 1), [0, 1, 0]) if good.sum() > 0.9 * len(good) else None
