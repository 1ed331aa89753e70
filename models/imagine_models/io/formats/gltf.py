"""glTF 2.0, binary or JSON, Draco included. Each node with a mesh is an object, with its own materials."""

import base64
import json
import struct
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import unquote

import DracoPy
import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.errors import InputError
from imagine_models.geometry.mesh import Array, Mesh, rigid
from imagine_models.io.formats.gltf_material import valid_material, valid_sampler
from imagine_models.io.model import NO_FACES, Body, Material, Model, Patch, Texture
from imagine_models.io.source import Source
from imagine_models.io.upload import decoded

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
KEPT_ATTRIBUTES = {"NORMAL": (3,), "COLOR_0": (3, 4), "TEXCOORD_0": (2,), "TEXCOORD_1": (2,)}
POINTS, TRIANGLES, STRIP, FAN = 0, 4, 5, 6
DRACO, INSTANCING = "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing"
VALUES_PER_OBJECT = 500  # far more than a mesh needs; JSON takes twenty times its length once it is parsed
UNITLESS = {"unit": None}  # as `asset.extras`, marks a file that only carries an object from the Python call

Json = dict[str, Any]


def read(data: bytes, source: Source) -> Model:
    document = Document(data, source)
    return Model(tuple(document.bodies()), None if document.tree["asset"].get("extras") == UNITLESS else "m")


class Document:
    def __init__(self, data: bytes, source: Source) -> None:
        self.source, self.chunk = source, memoryview(b"")
        if data.startswith(b"glTF"):
            _, version, length, json_length = struct.unpack_from("<4I", data)
            if version != 2 or length > len(data):
                raise ValueError("it was cut short" if version == 2 else f"it is version {version}, not 2")
            data, self.chunk = data[20 : 20 + json_length], memoryview(data)[28 + json_length :]
        source.expect(objects=data.count(b",") // VALUES_PER_OBJECT)
        try:
            self.tree: Json = json.loads(decoded(data))
        except json.JSONDecodeError as error:
            raise ValueError(f"it is neither binary glTF nor JSON ({error})") from None
        if not str(self.tree["asset"]["version"]).startswith("2"):
            raise ValueError("it is not glTF 2")
        if any("meshopt" in name for name in self.tree.get("extensionsRequired", ())):
            raise ValueError("meshopt compression is not supported; Draco is")
        # Whatever is used twice is read once.
        self.buffer, self.patches = cache(self._buffer), cache(self._patches)
        self.material, self.image = cache(self._material), cache(self._image)
        self.contents = cache(lambda file: file.read())

    def bodies(self) -> list[Body]:
        nodes = self.tree.get("nodes", [])
        if scenes := self.tree.get("scenes"):
            roots = scenes[self.tree.get("scene", 0)].get("nodes", [])
        else:
            roots = sorted(set(range(len(nodes))) - {child for node in nodes for child in node.get("children", ())})
        pending = [(index, np.eye(4), "") for index in reversed(roots)]
        bodies = []
        while pending:
            index, above, inherited = pending.pop()
            node = nodes[index]
            matrix, name = above @ _matrix(node), str(node.get("name") or "")
            children = node.get("children", [])
            self.source.expect(objects=len(children))  # which also ends a cycle
            pending += [(child, matrix, name if len(children) == 1 else "") for child in reversed(children)]
            if "mesh" in node:
                name = name or inherited or str(self.tree["meshes"][node["mesh"]].get("name") or "")
                for instance in self._instances(node):
                    bodies.append(
                        Body(name, tuple(patch.moved(matrix @ instance) for patch in self.patches(node["mesh"])))
                    )
                    self.source.expect(objects=len(bodies[-1].patches))
        return bodies

    def _instances(self, node: Json) -> list[Array]:
        attributes = node.get("extensions", {}).get(INSTANCING, {}).get("attributes")
        if not attributes:
            return [np.eye(4)]
        self.source.expect(objects=max(self.tree["accessors"][index]["count"] for index in attributes.values()))
        values = [self._accessor(index) for index in attributes.values()]
        return [_matrix(dict(zip(map(str.lower, attributes), row, strict=True))) for row in zip(*values, strict=True)]

    def _buffer(self, index: int) -> memoryview:
        uri = self.tree["buffers"][index].get("uri")
        if uri is None:
            return self.chunk
        if uri.startswith("data:"):
            return memoryview(base64.b64decode(uri.partition(",")[2]))
        if found := self.source.bundle.find(unquote(uri), self.source.file):
            return memoryview(self.contents(found))
        detail = f"{self.source.file.title} keeps its geometry in {uri[-200:]!r}. Upload that with it, or save as GLB."
        raise InputError("missing_file", detail)

    def _view(self, index: int) -> memoryview:
        view = self.tree["bufferViews"][index]
        return self.buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _array(self, place: Json, component: int, count: int, width: int) -> Array:
        dtype = np.dtype(COMPONENTS[component])
        if "bufferView" not in place:
            return np.zeros((count, width), dtype)
        stride = self.tree["bufferViews"][place["bufferView"]].get("byteStride") or width * dtype.itemsize
        data = self._view(place["bufferView"])[place.get("byteOffset", 0) :]
        if stride < 0 or len(data) < stride * (count - 1) + width * dtype.itemsize:
            raise ValueError("a buffer is shorter than its accessor states")
        return np.ndarray((count, width), dtype, data, strides=(stride, dtype.itemsize))

    def _accessor(self, index: int, values: Array | None = None) -> Array:
        """An accessor's rows, or the `values` that Draco decoded for it, as floats."""
        accessor = self.tree["accessors"][index]
        component, width = accessor["componentType"], WIDTHS[accessor["type"]]
        if values is None:
            values = self._array(accessor, component, accessor["count"], width)
        divisor = np.iinfo(values.dtype).max if accessor.get("normalized") and values.dtype.kind != "f" else 1
        values = np.divide(values, divisor, dtype=float)
        if sparse := accessor.get("sparse"):
            count = min(sparse["count"], len(values))
            rows = self._array(sparse["indices"], sparse["indices"]["componentType"], count, 1)[:, 0]
            values[rows] = self._array(sparse["values"], component, count, width) / divisor
        return values

    def _patches(self, index: int) -> tuple[Patch, ...]:
        primitives = self.tree["meshes"][index]["primitives"]
        self.source.expect(objects=len(primitives))
        return tuple(
            self._patch(primitive, primitive.get("mode", TRIANGLES))
            for primitive in primitives
            if primitive.get("mode", TRIANGLES) in (POINTS, TRIANGLES, STRIP, FAN)
            and "POSITION" in primitive["attributes"]
        )

    def _patch(self, primitive: Json, mode: int) -> Patch:
        accessors, places = self.tree["accessors"], primitive["attributes"]
        count = accessors[places["POSITION"]]["count"]
        corner_count = accessors[primitive["indices"]]["count"] if "indices" in primitive else count
        self.source.expect(0 if mode == POINTS else corner_count // (3 if mode == TRIANGLES else 1), count)

        packed: dict[str, Array] = {}
        if draco := primitive.get("extensions", {}).get(DRACO):
            unpacked = DracoPy.decode(bytes(self._view(draco["bufferView"])))
            by_id = {attribute["unique_id"]: attribute["data"] for attribute in unpacked.attributes}
            packed = {name: by_id[identity] for name, identity in draco["attributes"].items()}
            corners = np.ravel(getattr(unpacked, "faces", ()))
        elif "indices" in primitive and mode != POINTS:
            corners = self._accessor(primitive["indices"]).ravel()
        else:
            corners = np.arange(count)
        vertices = self._accessor(places["POSITION"], packed.get("POSITION")).reshape(-1, 3)
        attributes = {
            name: self._accessor(places[name], packed.get(name))
            for name, widths in KEPT_ATTRIBUTES.items()
            if name in places
            and accessors[places[name]]["count"] == count
            and WIDTHS[accessors[places[name]]["type"]] in widths
        }
        material = self.material(primitive["material"]) if "material" in primitive else None
        return Patch(Mesh(vertices, _faces(corners.astype(np.int64), mode)), attributes, material)

    def _material(self, index: int) -> Material:
        return valid_material(self.tree["materials"][index], self._texture)

    def _texture(self, index: int) -> Texture | None:
        texture = self.tree["textures"][index]
        sources = [entry["source"] for entry in (texture, *texture.get("extensions", {}).values()) if "source" in entry]
        image = self.image(sources[0]) if sources else None
        sampler = self.tree["samplers"][texture["sampler"]] if "sampler" in texture else {}
        return image and replace(image, sampler=valid_sampler(sampler))

    def _image(self, index: int) -> Texture | None:
        image, title = self.tree["images"][index], f"Texture {index} of {self.source.file.title}"
        if "bufferView" in image:
            return self.source.texture(bytes(self._view(image["bufferView"])), title)
        if image["uri"].startswith("data:"):
            return self.source.texture(base64.b64decode(image["uri"].partition(",")[2]), title)
        return self.source.texture_file(unquote(image["uri"]))


def _matrix(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    rotation = Rotation.from_quat(node["rotation"]).as_matrix() if "rotation" in node else np.eye(3)
    return rigid(rotation * node.get("scale", 1), np.array(node.get("translation", 0), float))


def _faces(corners: Array, mode: int) -> Array:
    if mode == POINTS:
        return NO_FACES
    if mode == TRIANGLES:
        return corners.reshape(-1, 3)
    step = np.arange(max(len(corners) - 2, 0))
    places = (step + 1, step + 2, 0 * step) if mode == FAN else (step, step + 1 + step % 2, step + 2 - step % 2)
    return corners[np.column_stack(places)]
