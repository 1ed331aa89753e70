"""Writes binary glTF: named nodes, shared meshes, the users' materials as they came, and an animation."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.export.gltf import pack_glb
from imagine_models.export.palette import colour
from imagine_models.geometry.mesh import Array, Mesh, rigid
from imagine_models.io.model import Material, Patch, Texture, linear, plain_material
from imagine_models.io.names import printable

COMPONENTS = {"uint16": 5123, "uint32": 5125, "float32": 5126}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
POINTS = 0

Json = dict[str, Any]


class Glb:
    """A file under construction. It is given lengths in some unit, and writes metres."""

    def __init__(self, metres_per_unit: float) -> None:
        self._metres = metres_per_unit
        self._tree: Json = {"asset": {"version": "2.0", "generator": "imagine-assembly"}}
        self._buffer = bytearray()
        self._meshes: dict[tuple[Patch, ...], int] = {}
        self._images: dict[bytes, int] = {}

    def add_node(self, name: str, patches: tuple[Patch, ...], pose: Array, extras: Mapping[str, Any]) -> int:
        """Nodes that are given the same patches share one mesh."""
        if patches not in self._meshes:
            primitives = [self._primitive(patch) for patch in patches]
            self._meshes[patches] = self._add("meshes", {"name": printable(name), "primitives": primitives})
        node = {
            "name": printable(name),
            "mesh": self._meshes[patches],
            "translation": (pose[:3, 3] * self._metres).tolist(),
            "rotation": Rotation.from_matrix(pose[:3, :3], assume_valid=True).as_quat().tolist(),
        }
        return self._add("nodes", node | ({"extras": dict(extras)} if extras else {}))

    def add_animation(self, name: str, tracks: Mapping[int, tuple[Array, Array]]) -> None:
        """Each node's times (n,) in seconds and its positions (n, 3)."""
        samplers = [
            {"input": self._accessor(times[:, None]), "output": self._accessor(positions * self._metres)}
            for times, positions in tracks.values()
        ]
        channels = [{"sampler": i, "target": {"node": node, "path": "translation"}} for i, node in enumerate(tracks)]
        self._add("animations", {"name": name, "samplers": samplers, "channels": channels})

    def to_bytes(self) -> bytes:
        nodes = list(range(len(self._tree.get("nodes", ()))))
        buffer = self._buffer or bytes(4)
        whole = {"scene": 0, "scenes": [{"nodes": nodes} if nodes else {}], "buffers": [{"byteLength": len(buffer)}]}
        return pack_glb(self._tree | whole, buffer)

    def _add(self, kind: str, entry: Any) -> int:
        self._tree.setdefault(kind, []).append(entry)
        return len(self._tree[kind]) - 1

    def _add_once(self, kind: str, entry: Any) -> int:
        return self._tree[kind].index(entry) if entry in self._tree.get(kind, ()) else self._add(kind, entry)

    def _view(self, data: bytes, **more: int) -> int:
        view = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": len(data), **more}
        self._buffer += data
        self._buffer += bytes(-len(data) % 4)
        return self._add("bufferViews", view)

    def _accessor(self, rows: Array, dtype: str = "float32", **more: int) -> int:
        rows = rows.astype(dtype)
        accessor = {
            "bufferView": self._view(rows.tobytes(), **more),
            "componentType": COMPONENTS[dtype],
            "count": len(rows),
            "type": "SCALAR" if rows.shape[1] == 1 else f"VEC{rows.shape[1]}",
            "min": [column.min().item() for column in rows.T],
            "max": [column.max().item() for column in rows.T],
        }
        return self._add("accessors", accessor)

    def _primitive(self, patch: Patch) -> Json:
        vertices, faces = patch.mesh.vertices, patch.mesh.faces
        tint = [1, 1, 1] if "COLOR_0" in patch.attributes else linear(np.array(colour(len(self._meshes))))
        material = patch.material if patch.material is not None else plain_material("plain", [*tint, 1])
        attributes = {"POSITION": vertices * self._metres}
        # glTF wants coordinates for every texture, numbered with no gap; a file may have brought too few.
        sets = max(_uv_sets(material), 2 * ("TEXCOORD_1" in patch.attributes))
        attributes |= {f"TEXCOORD_{number}": np.zeros((len(vertices), 2)) for number in range(sets)}
        attributes |= {name: _legal(name, values) for name, values in patch.attributes.items()}
        primitive: Json = {
            "attributes": {name: self._accessor(rows, target=VERTEX_BUFFER) for name, rows in attributes.items()},
            "material": self._add_once("materials", self._linked(material)),
        }
        if not len(faces):
            return primitive | {"mode": POINTS}
        dtype = "uint16" if len(vertices) < 2**16 else "uint32"
        return primitive | {"indices": self._accessor(faces.reshape(-1, 1), dtype, target=INDEX_BUFFER)}

    def _linked(self, value: Any) -> Any:
        """A material's JSON with its textures stored in this file and its extensions declared."""
        if isinstance(value, Texture):
            if value.data not in self._images:
                image = {"bufferView": self._view(value.data), "mimeType": value.media_type}
                self._images[value.data] = self._add("images", image)
            sampler = {"sampler": self._add_once("samplers", dict(value.sampler))} if value.sampler else {}
            return self._add_once("textures", {"source": self._images[value.data], **sampler})
        if not isinstance(value, Mapping):
            return value
        for extension in value.get("extensions", ()):
            self._add_once("extensionsUsed", extension)
        return {key: self._linked(item) for key, item in value.items()}


def _uv_sets(material: Material) -> int:
    own = 1 + int(material.get("texCoord", 0)) if "index" in material or "texCoord" in material else 0
    return max([own, *(_uv_sets(item) for item in material.values() if isinstance(item, Mapping))])


def _legal(name: str, values: Array) -> Array:
    values = np.nan_to_num(values).clip(-1e30, 1e30)
    if name == "NORMAL":
        lengths = np.linalg.norm(values, axis=1, keepdims=True)
        return np.divide(values, lengths, out=np.tile([0.0, 1, 0], (len(values), 1)), where=lengths > 0)
    return values.clip(0, 1) if name == "COLOR_0" else values


def posed_glb(
    names: Sequence[str],
    meshes: Sequence[Mesh],
    matrices: Sequence[Array],
    metres_per_unit: float = 1.0,
    extras: Sequence[Mapping[str, Any]] | None = None,
    normals: Sequence[Array] | None = None,
) -> bytes:
    """Meshes or point clouds under rigid motions (4, 4), each in a colour of its own."""
    glb = Glb(metres_per_unit)
    for index, (name, mesh, matrix) in enumerate(zip(names, meshes, matrices, strict=True)):
        centre = mesh.vertices.mean(0)  # float32 would lose a scan that lies in survey coordinates
        patch = Patch(Mesh(mesh.vertices - centre, mesh.faces), {"NORMAL": normals[index]} if normals else {})
        glb.add_node(
            name, (patch,), np.asarray(matrix, float) @ rigid(np.eye(3), centre), extras[index] if extras else {}
        )
    return glb.to_bytes()
