"""3MF from slicers and CAD. The objects are the items on the bed or, if there is only one, its components."""

import re
from array import array
from dataclasses import dataclass, field
from xml.parsers import expat

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.io.model import Body, Material, Model, Patch, linear, plain_material
from imagine_models.io.names import spelling
from imagine_models.io.source import Source
from imagine_models.result import Unit

UNITS: dict[str, Unit] = {
    "micron": "um", "millimeter": "mm", "centimeter": "cm", "meter": "m", "inch": "in", "foot": "ft",
}  # fmt: skip
RELATIONSHIPS, USUAL_ROOT = "_rels/.rels", "3d/3dmodel.model"
SLICER_SETTINGS = ("metadata/model_settings.config", "metadata/slic3r_pe_model.config")  # these hold the real names
DEEPEST = 32  # components within components; deeper is a cycle

Key = tuple[str, str]  # a file in the package, and an id in that file
Link = tuple[Key, Array]  # an object and its transform


@dataclass
class Object:
    name: str = ""
    paint: tuple[str, str] = ("", "")
    vertices: array = field(default_factory=lambda: array("d"))
    triangles: dict[tuple[str, str], array] = field(default_factory=dict)  # by paint
    components: list[Link] = field(default_factory=list)


def read(data: bytes, source: Source) -> Model:
    package = Package(source)
    links = package.build
    while len(links) == 1 and (whole := package.object(links[0][0])).components and not whole.triangles:
        source.expect(objects=1)  # which ends a cycle
        links = [(inner, links[0][1] @ transform) for inner, transform in whole.components]
    bodies = [Body(package.name(key), tuple(package.patches(key, matrix, 0))) for key, matrix in links]
    return Model(tuple(bodies), package.unit)


class Package:
    """Streams the XML, since a tree of a million triangles would take a gigabyte."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.files = {spelling(file.name).lstrip("/"): file for file in source.bundle.unpack(source.file)}
        self.unit: Unit = "mm"
        self.build: list[Link] = []
        self._root = USUAL_ROOT
        self._objects: dict[Key, Object] = {}
        self._paints: dict[Key, list[Material]] = {}
        self._patches: dict[Key, list[Patch]] = {}
        self._names: dict[Key, str] = {}
        self._parsed: set[str] = set()
        self._parse(RELATIONSHIPS)
        if self._root not in self.files:
            raise ValueError("it holds no 3D model")
        for path in (self._root, *SLICER_SETTINGS):
            self._parse(path)

    def object(self, key: Key) -> Object:
        self._parse(key[0])
        if key not in self._objects:
            raise ValueError(f"it uses object {key[1]} of {key[0]}, which it does not hold")
        return self._objects[key]

    def name(self, key: Key) -> str:
        found = self.object(key)
        inner = self.object(found.components[0][0]).name if found.components else ""
        return re.sub(r"(?i)\.(stl|obj|ste?p)$", "", self._names.get(key) or found.name or inner)

    def patches(self, key: Key, matrix: Array, depth: int) -> list[Patch]:
        found = self.object(key)
        self.source.expect(objects=1 + len(found.triangles))
        if depth > DEEPEST:
            raise ValueError("an object is a component of itself")
        if key not in self._patches:
            vertices = np.reshape(found.vertices, (-1, 3))
            self._patches[key] = [
                Patch(Mesh(vertices, np.reshape(faces, (-1, 3))), material=self._paint(key[0], *paint))
                for paint, faces in found.triangles.items()
            ]
        own = [patch.moved(matrix) for patch in self._patches[key]]
        return own + [patch for inner, to in found.components for patch in self.patches(inner, matrix @ to, depth + 1)]

    def _paint(self, path: str, group: str, index: str) -> Material | None:
        paints = self._paints.get((path, group))
        return paints[int(index or 0)] if paints else None

    def _parse(self, path: str) -> None:
        if path in self._parsed or path not in self.files:
            return
        self._parsed.add(path)
        data = self.files[path].read()
        self.source.expect(data.count(b"<triangle "), data.count(b"<vertex "))
        current, identity, paints = Object(), "", []

        def start(tag: str, values: dict[str, str]) -> None:
            nonlocal current, identity, paints
            match tag.rpartition(":")[2]:
                case "triangle" if "v1" in values:
                    paint = (values.get("pid", current.paint[0]), values.get("p1", current.paint[1]))
                    if paint not in current.triangles:
                        current.triangles[paint] = array("q")
                    current.triangles[paint].extend((int(values["v1"]), int(values["v2"]), int(values["v3"])))
                case "vertex":
                    current.vertices.extend((float(values["x"]), float(values["y"]), float(values["z"])))
                case "object" if path in SLICER_SETTINGS:
                    identity = values["id"]
                case "metadata" if path in SLICER_SETTINGS and values.get("key") == "name":
                    self._names.setdefault((self._root, identity), values.get("value", ""))
                case "object":
                    self.source.expect(objects=1)
                    current = Object(values.get("name", ""), (values.get("pid", ""), values.get("pindex", "")))
                    self._objects[path, values["id"]] = current
                case "component":
                    self.source.expect(objects=1)
                    current.components.append(_link(path, values))
                case "item" if path == self._root:
                    self.source.expect(objects=1)
                    self.build.append(_link(path, values))
                case "basematerials" | "colorgroup":
                    paints = self._paints[path, values["id"]] = []
                case "base" | "color":
                    rgba = bytes.fromhex((values.get("displaycolor") or values["color"]).lstrip("#").ljust(8, "F"))
                    colour = [*linear(np.array(list(rgba)) / 255), rgba[3] / 255]
                    paints.append(plain_material(values.get("name", f"#{rgba.hex()}"), colour))
                case "model" if path == self._root:
                    self.unit = UNITS[values.get("unit", "millimeter")]
                case "Relationship" if values.get("Type", "").endswith("/3dmodel"):
                    self._root = spelling(values["Target"]).lstrip("/")

        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.StartDoctypeDeclHandler = start, _refuse_doctype
        parser.Parse(data, True)


def _refuse_doctype(*_: object) -> None:
    raise ValueError("it has a DOCTYPE, which 3MF forbids")


def _link(path: str, values: dict[str, str]) -> Link:
    elsewhere = next((value for name, value in values.items() if name.endswith(":path")), path)
    matrix = np.eye(4)
    if "transform" in values:
        matrix[:3] = np.array(values["transform"].split(), float).reshape(4, 3).T
    return (spelling(elsewhere).lstrip("/"), values["objectid"]), matrix
