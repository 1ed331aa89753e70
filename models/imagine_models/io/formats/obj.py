"""Wavefront OBJ with its MTL libraries. The objects are the `o` sections or, with fewer than two, the `g` groups."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.welding import distinct_rows
from imagine_models.io.model import NO_FACES, Body, Material, Model, Patch, linear, plain_material
from imagine_models.io.source import Source
from imagine_models.io.text import columns, lines_of, numbers, word_counts
from imagine_models.io.topology import triangulate

KINDS = ("v", "vt", "vn")
# A whole run of like lines is one match, so that Python sees a large file as a few strings.
STATEMENT = re.compile(
    r"^[ \t]*(v|vt|vn|f)[ \t].*\n(?:[ \t]*\1[ \t].*\n)*+|^[ \t]*(o|g|usemtl|mtllib)(?:[ \t](.*))?$", re.MULTILINE
)
CURVES = re.compile(r"^[ \t]*(?:surf|curv|l)[ \t]", re.MULTILINE)
COMMENT = re.compile("#.*")
MAP_OPTIONS = re.compile(r"^(?:-(?:imfchan|type)\s+\w+\s+|-\w+(?:\s+(?:[-+.\d]+|on|off)(?=\s))+\s+)*")


@dataclass(frozen=True)
class Run:
    """Face lines that follow each other. `known` counts each of KINDS before them, for indices that count back.

    `section` counts the `o` lines before them, since several objects may have one name.
    """

    text: str
    section: int
    object: str
    group: str
    material: str
    known: tuple[int, ...]


def read(data: bytes, source: Source) -> Model:
    text = lines_of(data).replace("\\\n", " ")
    blocks: dict[str, list[str]] = {kind: [] for kind in KINDS}
    known, state, section = dict.fromkeys(KINDS, 0), {"o": "", "g": "", "usemtl": ""}, 0
    runs: list[Run] = []
    materials: dict[str, Material] = {}
    for match in STATEMENT.finditer(text):
        kind, keyword, argument = match[1], match[2], (match[3] or "").strip()
        if keyword == "mtllib":
            materials |= _libraries(argument, source)
        elif keyword:
            state[keyword] = argument
            section += keyword == "o"
        elif kind == "f":
            source.expect(match[0].count("\n"))
            counts = tuple(known.values())
            runs.append(Run(_bare(match[0], kind), section, state["o"], state["g"], state["usemtl"], counts))
        else:
            source.expect(points=match[0].count("\n") if kind == "v" else 0)
            blocks[kind].append(_bare(match[0], kind))
            known[kind] += match[0].count("\n")
    tables = [columns("".join(blocks[kind]), least) for kind, least in zip(KINDS, (3, 1, 3), strict=True)]
    if not runs:
        if CURVES.search(text):  # their control points are no scan of a surface
            raise ValueError("it holds only lines or NURBS, and must be exported as polygons")
        every = np.arange(len(tables[0]))
        return Model.of(_patch(tables, np.column_stack([every, 0 * every - 1, every]), NO_FACES, None))

    by_object = len({run.section for run in runs}) > 1 or len({run.group for run in runs}) == 1
    bodies: dict[tuple[int, str], dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        bodies[run.section, (run.object or run.group) if by_object else run.group][run.material].append(run)
    source.expect(objects=sum(map(len, bodies.values())))
    return Model(
        tuple(
            Body(name, tuple(_faces(runs, tables, materials.get(material), source) for material, runs in body.items()))
            for (_, name), body in bodies.items()
        )
    )


def _bare(lines: str, keyword: str) -> str:
    """Without comments and keywords."""
    return COMMENT.sub("", lines).replace(f"{keyword} ", " ").replace(f"{keyword}\t", " ")


def _corners(run: Run) -> Array:
    """Each corner's place (n, 3) in each of KINDS, or -1."""
    text, count = run.text.replace("//", "/0/"), word_counts(run.text).sum()
    fields = text.split(None, 1)[0].count("/") + 1 if count else 1
    values = numbers(text.replace("/", " "), int)
    if fields > 3 or len(values) != fields * count or text.count("/") != (fields - 1) * count:
        padded = [[field or "0" for field in [*word.split("/"), "", ""][:3]] for word in text.split()]
        values, fields = np.array(padded).astype(int), 3
    corners = np.pad(values.reshape(-1, fields), ((0, 0), (0, 3 - fields)))
    return np.where(corners < 0, corners + run.known, corners - 1)


def _faces(runs: list[Run], tables: list[Array], material: Material | None, source: Source) -> Patch:
    text = "".join(run.text for run in runs)
    source.expect_polygons(counts := word_counts(text))
    if "-" not in text:  # nothing counts back, so all can be parsed at once
        runs = [Run(text, 0, "", "", "", (0, 0, 0))]
    corners = np.concatenate([_corners(run) for run in runs])
    triangles = triangulate(tables[0][:, :3], corners[:, 0], counts)[0]
    firsts, kinds = distinct_rows(corners[triangles.ravel()])
    return _patch(tables, corners[triangles.ravel()[firsts]], kinds.reshape(-1, 3), material)


def _patch(tables: list[Array], corners: Array, faces: Array, material: Material | None) -> Patch:
    vertices, uv, normals = (
        table[places] if (places >= 0).all() and (places < len(table)).all() else None
        for table, places in zip(tables, corners.T, strict=True)
    )
    assert vertices is not None
    attributes = {}
    if uv is not None and uv.shape[1] > 1:
        attributes["TEXCOORD_0"] = uv[:, :2] * [1, -1] + [0, 1]
    if normals is not None:
        attributes["NORMAL"] = normals[:, :3]
    if vertices.shape[1] >= 6:
        attributes["COLOR_0"] = linear(vertices[:, 3:6])
    return Patch(Mesh(vertices[:, :3].copy(), faces), attributes, material)


def _libraries(argument: str, source: Source) -> dict[str, Material]:
    """The materials of an `mtllib` line, whose names may hold spaces or be separated by them."""
    materials: dict[str, Material] = {}
    for reference in re.findall(r'[^\s"].*?(?:\.mtl\b|$)', argument, re.IGNORECASE):
        if library := source.companion(reference):
            _, *sections = re.split(r"^[ \t]*newmtl[ \t]+(.*)", lines_of(library.read()), flags=re.MULTILINE)
            for name, section in zip(map(str.strip, sections[::2]), sections[1::2], strict=True):
                lines = re.findall(r"^[ \t]*(\w+)[ \t]+(.*)", section, re.MULTILINE)
                values = {key.lower(): value.strip() for key, value in lines}
                colour, normal = (
                    source.texture_file(MAP_OPTIONS.sub("", values[key]).strip('"'), library) if key in values else None
                    for key in ("map_kd", "norm")
                )
                rgb = [1, 1, 1] if colour else _floats(values, "kd", 0.8, 3)
                (opacity,), (shine,) = _floats(values, "d", 1), _floats(values, "ns", 90)
                roughness = 1 - float(np.clip(shine / 1000, 0, 1)) ** 0.5  # undoes what Blender writes
                material = dict(plain_material(name, [*rgb, opacity], colour, roughness))
                materials[name] = material | ({"normalTexture": {"index": normal}} if normal else {})
    return materials


def _floats(values: dict[str, str], key: str, default: float, count: int = 1) -> Array:
    found = re.findall(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", values.get(key, "").replace(",", "."))
    return np.resize(np.array(found or [default], float), count)
