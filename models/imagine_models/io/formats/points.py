"""Point clouds as tables: XYZ text and NumPy arrays. Three columns after x, y and z are normals or colours."""

import io
import math
import re

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.io.model import NO_FACES, Model, Patch, linear
from imagine_models.io.source import Source
from imagine_models.io.text import columns, lines_of

FIRST_ROW = re.compile(r'^(?:[-+.\d, \t;|"e]|nan)*+$', re.MULTILINE | re.IGNORECASE)
SEPARATORS = str.maketrans(',;|"\u2212\xa0', "    - ")


def read_xyz(data: bytes, source: Source) -> Model:
    text = lines_of(data)
    source.expect(points=text.rstrip().count("\n"))
    rows = (row for row in FIRST_ROW.finditer(text) if len(row[0].translate(SEPARATORS).split()) >= 3)
    if not (first := next(rows, None)):
        raise ValueError("no line holds three numbers")
    headings, body = text[: first.start()], re.sub("(?:#|//).*", "", text[first.start() :])
    # Commas are decimal marks where something else separates three numbers that they do not begin or end.
    words = re.split(r'[ \t;|"]+', first[0].strip(' \t;|"'))
    decimal_commas = len(words) >= 3 and all(word == word.strip(",") for word in words)
    if decimal_commas and "," in body and "." in body:
        raise ValueError("its numbers hold both commas and points; write them with a decimal point alone")
    table = columns((body.replace(",", ".") if decimal_commas else body).translate(SEPARATORS), 3)
    return _cloud(_by_headings(table, headings))


def _by_headings(table: Array, headings: str) -> Array:
    """With x, y and z first, if the last line above the numbers names them."""
    lines = [re.findall(r"[^\W\d]\w*", re.sub(r"[(\[].*?[)\]]", "", line)) for line in headings.lower().split("\n")]
    names = next((names for names in reversed(lines) if {"x", "y", "z"} <= set(names)), [])
    if len(names) != table.shape[1]:
        return table
    first = [names.index(axis) for axis in "xyz"]
    return table[:, [*first, *range(max(first) + 1, len(names))]]


def read_npy(data: bytes, source: Source) -> Model:
    stream = io.BytesIO(data)
    first_version = np.lib.format.read_magic(stream) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
    shape, fortran_order, dtype = read_header(stream)
    if dtype.kind not in "fiu" or len(shape) != 2 or min(shape) < 3:
        raise ValueError(f"it holds {dtype} in the shape {shape}, not numbers in the shape (points, 3) or (points, 6)")
    source.expect(points=max(shape))
    table = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
    table = table.reshape(shape, order="F" if fortran_order else "C")
    return _cloud(table if shape[0] >= shape[1] else table.T)


def _cloud(table: Array) -> Model:
    attributes = {}
    for start in range(3, min(table.shape[1], 9) - 2, 3):
        triple = table[:, start : start + 3].astype(float)
        if (np.abs(np.linalg.norm(triple, axis=1) - 1) < 0.01).mean() > 0.9:
            attributes["NORMAL"] = triple
        elif table.shape[1] % 3 == 0 and triple.min() >= 0 and triple.max() <= 255:
            attributes["COLOR_0"] = linear(triple)
    return Model.of(Patch(Mesh(np.array(table[:, :3], float, order="C"), NO_FACES), attributes))
