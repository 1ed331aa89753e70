"""OFF, with its colour (COFF) and normal (NOFF) forms."""

import re

import numpy as np

from imagine_models.geometry.mesh import Mesh
from imagine_models.io.model import Model, Patch, linear
from imagine_models.io.source import Source
from imagine_models.io.text import lines_of, numbers, word_counts
from imagine_models.io.topology import runs, triangulate

HEADER = re.compile(r"\s*(C?)(N?)OFF\s*(\d+)[ \t]+(\d+).*\n", re.IGNORECASE)


def read(data: bytes, source: Source) -> Model:
    text = re.sub("#.*", "", lines_of(data))
    if not (header := HEADER.match(text)):
        raise ValueError("it does not start with OFF and its counts of vertices and faces")
    vertex_count, face_count = int(header[3]), int(header[4])
    source.expect(face_count, vertex_count)
    values, counts = numbers(text[header.end() :]), word_counts(text[header.end() :])
    if len(counts) < vertex_count + face_count:
        raise ValueError(f"it states {vertex_count:,} vertices and {face_count:,} faces, but is cut short")
    starts = np.cumsum(counts) - counts
    sizes = values[starts[vertex_count:][:face_count]].astype(int)
    width = counts[:vertex_count].min() if vertex_count else 3
    if width < 3 or (sizes >= counts[vertex_count:][:face_count]).any():
        raise ValueError("a line holds too few numbers for its vertex or face")
    source.expect_polygons(sizes)
    table = values[starts[:vertex_count, None] + np.arange(width)]
    face, place = runs(sizes)
    corners = values[starts[vertex_count + face] + 1 + place].astype(int)
    attributes, rest = {}, table[:, 3:]
    if header[2] and rest.shape[1] >= 3:
        attributes["NORMAL"], rest = rest[:, :3], rest[:, 3:]
    if header[1] and rest.shape[1] >= 3:
        attributes["COLOR_0"] = linear(rest)
    vertices = table[:, :3].copy()
    return Model.of(Patch(Mesh(vertices, corners[triangulate(vertices, corners, sizes)[0]]), attributes))
