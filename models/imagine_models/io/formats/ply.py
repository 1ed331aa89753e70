"""PLY meshes and point clouds, ASCII or binary, with polygons of any size, colours, normals and a texture."""

import re
from dataclasses import dataclass

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.welding import distinct_rows
from imagine_models.io.model import NO_FACES, Model, Patch, linear, plain_material
from imagine_models.io.source import Source
from imagine_models.io.text import lines_of, numbers
from imagine_models.io.topology import runs, triangulate

TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
TYPES |= {"double": "f8"}
BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))
CUT_SHORT = "it holds less than its header states, so it was cut short"

Table = dict[str, Array]  # a list property holds its values end to end, and their counts under "NAME count"


@dataclass(frozen=True)
class Property:
    name: str
    type: np.dtype
    count_type: np.dtype | None


def read(data: bytes, source: Source) -> Model:
    end = re.search(rb"end_header[ \t]*(?:\r\n|\n|\r)", data) if re.search(rb"format\s+binary", data[:4096]) else None
    text = lines_of(data[: end.end()] if end else data)
    header, found, body = text.partition("end_header")
    form = re.search(r"^[ \t]*format\s+(\w+)", header, re.MULTILINE)
    if not found or not form or form[1] not in BYTE_ORDERS or not header.lstrip().lower().startswith("ply"):
        raise ValueError("it has no PLY header")
    elements = _elements(header, BYTE_ORDERS[form[1]])
    source.expect(*(elements[name][0] if name in elements else 0 for name in ("face", "vertex")))

    stream, position = (np.frombuffer(data, np.uint8), end.end()) if end else (numbers(body), 0)
    tables: dict[str, Table] = {}
    for name, (count, properties) in elements.items():
        if not {"vertex", "face"} & elements.keys() <= tables.keys():  # what follows those is never read
            source.expect(points=0 if name in ("vertex", "face") else count)
            tables[name], position = _table(stream, position, count, properties, source)
    image = re.search(r"^[ \t]*comment\s+texturefile\s+(.+)", header, re.MULTILINE | re.IGNORECASE)
    texture = source.texture_file(image[1].strip()) if image else None
    mesh, attributes = _geometry(tables.get("vertex", {}), tables.get("face", {}))
    return Model.of(Patch(mesh, attributes, plain_material("texture", [1, 1, 1, 1], texture) if texture else None))


def _elements(header: str, order: str) -> dict[str, tuple[int, list[Property]]]:
    def dtype(name: str) -> np.dtype:
        if name not in TYPES and not re.fullmatch(r"u?int(8|16|32|64)|float(32|64)", name):
            raise ValueError(f"its header names an unknown type, {name!r}")
        return np.dtype(TYPES.get(name, name)).newbyteorder(order)  # type: ignore[arg-type]

    elements: dict[str, tuple[int, list[Property]]] = {}
    properties: list[Property] = []
    for line in header.lower().split("\n"):
        match line.split():
            case ["element", name, count]:
                properties = []
                elements[name] = int(count), properties
            case ["property", "list", count_type, item_type, name]:
                properties.append(Property(name, dtype(item_type), dtype(count_type)))
            case ["property", item_type, name]:
                properties.append(Property(name, dtype(item_type), None))
    return elements


def _table(stream: Array, start: int, count: int, properties: list[Property], source: Source) -> tuple[Table, int]:
    """One element's columns and where it ends. `stream` holds a binary file's bytes, or a text file's numbers."""
    binary = stream.dtype == np.uint8
    sizes = np.array([item.type.itemsize if binary else 1 for item in properties], np.int64)
    heads = np.array(
        [0 if item.count_type is None else item.count_type.itemsize if binary else 1 for item in properties]
    )
    if count < 0 or start + count * int(np.where(heads, heads, sizes).sum()) > len(stream):
        raise ValueError(CUT_SHORT)
    if not count or not properties:
        return {}, start

    def typed(rows: Array, item: Property) -> Array:
        return (rows.view(item.type) if binary else rows)[:, 0]

    if not heads.any():
        rows = stream[start:][: count * sizes.sum()].reshape(count, -1)
        columns = np.split(rows, np.cumsum(sizes)[:-1], axis=1)
        return {item.name: typed(one, item) for item, one in zip(properties, columns, strict=True)}, start + rows.size

    big_endian = binary and any(item.count_type is not None and item.count_type.str[0] == ">" for item in properties)
    starts, lengths, end = _walk(stream, start, count, sizes, heads, big_endian)
    if end < 0:
        raise ValueError(CUT_SHORT)
    source.expect_polygons(lengths.max(0) // (2 if any(item.name == "texcoord" for item in properties) else 1))
    table = {}
    for item, size, first, length in zip(properties, sizes, starts, lengths, strict=True):
        row, place = runs(length)
        table[item.name] = typed(
            np.lib.stride_tricks.sliding_window_view(stream, size)[first[row] + place * size], item
        )
        table[f"{item.name} count"] = length
    return table, end


@njit(cache=True, nogil=True)
def _walk(
    stream: Array, position: int, count: int, sizes: Array, heads: Array, big_endian: bool
) -> tuple[Array, Array, int]:
    """Where each property (p, count) starts and how many values it has; the end is -1 if the stream is too short.

    A row with a list has no fixed length, so each can only be found from the one before.
    """
    starts, lengths = np.empty((len(sizes), count), np.int64), np.empty((len(sizes), count), np.int64)
    for row in range(count):
        for column in range(len(sizes)):
            head = heads[column]
            if position + head > len(stream):
                return starts, lengths, -1
            length = 0.0 if head else 1.0
            for digit in range(head):
                length = 256 * length + stream[position + (digit if big_endian else head - 1 - digit)]
            if not 0 <= length * sizes[column] <= len(stream) - position - head:
                return starts, lengths, -1
            starts[column, row], lengths[column, row] = position + head, int(length)
            position += head + int(length) * sizes[column]
    return starts, lengths, position


def _stacked(table: Table, *choices: tuple[str, ...]) -> Array | None:
    names = next((names for names in choices if set(names) <= table.keys()), None)
    return np.stack([table[name] for name in names], axis=1, dtype=float) if names else None


def _attributes(table: Table, uv: Array | None) -> dict[str, Array]:
    attributes = {}
    if (normals := _stacked(table, ("nx", "ny", "nz"), ("normal_x", "normal_y", "normal_z"))) is not None:
        attributes["NORMAL"] = normals
    if (colours := _stacked(table, ("red", "green", "blue"))) is not None:
        attributes["COLOR_0"] = linear(colours)
    if uv is not None:
        attributes["TEXCOORD_0"] = uv * [1, -1] + [0, 1]
    return attributes


def _geometry(vertex: Table, face: Table) -> tuple[Mesh, dict[str, Array]]:
    vertices = _stacked(vertex, ("x", "y", "z"))
    if vertices is None:
        raise ValueError("it has no vertices with x, y and z")
    attributes = _attributes(vertex, _stacked(vertex, *UV_NAMES))
    key = next((key for key in ("vertex_indices", "vertex_index") if key in face), None)
    if key is None:
        return Mesh(vertices, NO_FACES), attributes
    corners = face[key].astype(np.int64)
    triangles, polygon = triangulate(vertices, corners, face[f"{key} count"])
    corner_uv = face["texcoord"].reshape(-1, 2) if len(face.get("texcoord", ())) == 2 * len(corners) else None
    on_corners = {
        name: values[triangles.ravel() if name == "TEXCOORD_0" else np.repeat(polygon, 3)]
        for name, values in _attributes(face, corner_uv).items()
        if name not in attributes
    }
    if not on_corners:
        return Mesh(vertices, corners[triangles]), attributes
    # A vertex is split wherever the faces around it differ in colour or texture.
    corners = corners[triangles.ravel()]
    firsts, kinds = distinct_rows(np.column_stack([corners, *on_corners.values()]).view(np.int64))
    attributes = {name: values[corners[firsts]] for name, values in attributes.items()}
    attributes |= {name: values[firsts] for name, values in on_corners.items()}
    return Mesh(vertices[corners[firsts]], kinds.reshape(-1, 3)), attributes
