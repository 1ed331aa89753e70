"""Point clouds as tables: XYZ text and NumPy arrays. Three columns after x, y and z are normals or colours."""

import io
import math
import re

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.io.clouds import FEWEST
from imagine_models.io.model import NO_FACES, Model, Patch, linear
from imagine_models.io.source import Source
from imagine_models.io.text import lines_of

NUMBER = re.compile(r"[-+]?(?:[.,]?\d[\d.,]*(?:e[-+]?\d+)?|nan)", re.IGNORECASE)
HEADING_LINES = 200  # scanners write a few dozen at most


def read_xyz(data: bytes, source: Source) -> Model:
    text = lines_of(data).replace("\u2212", "-")
    source.expect(points=text.rstrip().count("\n"))
    lines = text.split("\n", HEADING_LINES)
    start = next((number for number, line in enumerate(lines[:HEADING_LINES]) if _is_point(line)), None)
    if start is None:
        raise ValueError("no line holds three numbers")
    body, delimiter = re.sub("(?:#|//).*", "", "\n".join(lines[start:])), _delimiter(lines[start])
    if delimiter != "," and "," in body:
        if "." in body:
            raise ValueError("its numbers hold both commas and points; write them with a decimal point alone")
        body = body.replace(",", ".")
    rows = [row for line in body.split("\n") if (row := line.rstrip(" \t,;|"))]
    cells = [cell.strip(' "') for cell in rows[0].split(delimiter)]
    wanted = _axes(lines[:start], len(cells))
    wanted += [column for column in range(max(wanted) + 1, len(cells)) if NUMBER.fullmatch(cells[column])]
    every = wanted == list(range(len(cells)))  # then numpy also checks that all rows are as long
    table = np.loadtxt(rows, delimiter=delimiter, quotechar='"', usecols=None if every else wanted, ndmin=2)
    numbered = table.shape[1] > 3 and len(table) >= FEWEST and (np.diff(table[:, 0]) == 1).all()
    return _cloud(table[:, 1:] if numbered else table)


def _delimiter(line: str) -> str | None:
    """None for blanks. Commas are decimal marks if blanks alone separate three numbers."""
    words = line.split()
    blanks = len(words) >= 3 and not any(word.endswith(",") or word.count(",") > 1 for word in words)
    return next((mark for mark in ";|" if mark in line), None if blanks else ",")


def _is_point(line: str) -> bool:
    """Mostly numbers, so that a first row with a fault is reported and not taken for a heading."""
    cells = line.split(_delimiter(line))
    count = sum(bool(NUMBER.fullmatch(cell.strip(' \t"'))) for cell in cells)
    return len(cells) >= 3 and 2 * count > len(list(filter(None, cells))) and not line.lstrip().startswith(("#", "//"))


def _axes(headings: list[str], width: int) -> list[int]:
    """The columns of x, y and z: the first three, unless a heading names them."""
    for line in reversed(headings):
        line = re.sub(r" *[(\[].*?[)\]]", "", line.lower()).lstrip("#/ ")
        names = [name.strip(' "') for name in line.split(_delimiter(line))]
        if {"x", "y", "z"} <= set(names) and len(names) == width:
            return [names.index(axis) for axis in "xyz"]
    return [0, 1, 2]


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
