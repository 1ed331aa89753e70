"""From uploads and options to the parts of an assembly: split, named, counted and in one unit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from imagine_models.errors import InputError
from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.io.bundle import Bundle, File
from imagine_models.io.limits import MAX_PARTS
from imagine_models.io.model import Body, geometry
from imagine_models.io.names import UniqueNames, base_name, extension, spelling, stem
from imagine_models.io.reader import model_files, read_model, split_model
from imagine_models.io.shapes import Shape, Shapes
from imagine_models.io.source import Budget
from imagine_models.io.units import Measured, Units, resolve_units
from imagine_models.io.upload import Upload
from imagine_models.options import Options
from imagine_models.result import Notice, Unit

EVERY_FILE = "*"
T = TypeVar("T")


@dataclass(frozen=True)
class Part:
    """`file_from_shape` (4, 4) is rigid, and takes the shape to where the part lies in its file, times `unit_scale`."""

    name: str
    file: str
    shape: Shape
    file_from_shape: Array
    unit_scale: float


@dataclass(frozen=True)
class Kit:
    parts: tuple[Part, ...]
    units: Units
    notices: tuple[Notice, ...]

    def surfaces(self) -> list[Mesh]:
        """What the solver is given. Parts with one shape get the same object."""
        for part in self.parts:
            if not len(part.shape.surface.faces):
                detail = f"{part.name!r} in {part.file!r} has no surface: it is only a line, or too few points."
                raise InputError("degenerate_part", detail)
        return [part.shape.surface for part in self.parts]


@dataclass(frozen=True)
class _Entry:
    name: str
    file: File
    body: Body
    declared: Unit | None


def read_parts(uploads: Sequence[Upload], options: Options, field: str = "parts") -> Kit:
    bundle, unique = Bundle(uploads), UniqueNames()
    entries = _entries(bundle, options, unique, field)
    quantities = _by_entry(options.quantities, entries, "quantities")
    counts = [quantities.get(entry.name, 1) for entry in entries]
    _check_count(sum(counts), "With `quantities`, there are")
    if not any(counts):
        raise InputError("no_parts", "options.quantities leaves no part to assemble.")

    named_units = {name: unit for name, unit in options.units.items() if name != EVERY_FILE}
    chosen = _by_entry(named_units, entries, "units")
    wanted = [(entry, count) for entry, count in zip(entries, counts, strict=True) if count]
    measured = [
        Measured(
            entry.file.title,
            _length(entry),
            chosen.get(entry.name) or options.units.get(EVERY_FILE) or (None if entry.declared else options.unit),
            entry.declared,
        )
        for entry, _ in wanted
    ]
    units, shapes, parts = resolve_units(measured, bundle.warn), Shapes(), []
    for (entry, count), scale in zip(wanted, units.scales, strict=True):
        part = Part(entry.name, entry.file.name, *shapes.place(entry.body, scale), scale)
        parts += [part, *(replace(part, name=unique(entry.name)) for _ in range(count - 1))]
    return Kit(tuple(parts), units, tuple(bundle.notices))


def _entries(bundle: Bundle, options: Options, unique: UniqueNames, field: str) -> list[_Entry]:
    files, budget, entries = model_files(bundle, field), Budget(), []
    _check_count(len(files), f"`{field}` holds")
    _note_repeats(files, bundle)
    for file in files:
        model = read_model(file, bundle, budget)
        bodies = split_model(file, model, "files" if options.split == "auto" and len(files) > 1 else options.split)
        # A scene's helpers, such as a point that marks an origin, have no size and are no parts.
        sized = [body for body in bodies if np.ptp(geometry(body.patches).vertices, axis=0).any()]
        if not sized:
            raise InputError("degenerate_part", f"{file.title} has no size: all its points are in one place.")
        entries += [_Entry(unique(body.name), file, body, model.unit) for body in sized]
        _check_count(len(entries), f"With {file.title}, there are")
    return entries


def _check_count(count: int, lead: str) -> None:
    if count > MAX_PARTS:
        detail = f"{lead} {count:,} parts; the limit is {MAX_PARTS}. Join some, leave out the screws, or set `split`."
        raise InputError("too_many_parts", detail)


def _note_repeats(files: Sequence[File], bundle: Bundle) -> None:
    """Downloads often hold each part twice, to print and to edit."""
    first: dict[str, File] = {}
    for file in files:
        other = first.setdefault(spelling(stem(file.name)), file)
        if extension(other.name) != extension(file.name):
            detail = f"{other.title} and {file.title} count as two parts. If they are one, give either a quantity of 0."
            return bundle.warn("repeated_part", detail)


def _length(entry: _Entry) -> float:
    """About the part's longest extent, whichever way it lies."""
    vertices = geometry(entry.body.patches).vertices
    centred = vertices - vertices.mean(0)
    return float(np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1], axis=0).max())


def _by_entry(values: Mapping[str, T], entries: Sequence[_Entry], field: str) -> dict[str, T]:
    """An option's values by part name. A key is a file as it was uploaded, a part, or a file with no folder."""
    found: dict[str, T] = {}
    for key, value in values.items():
        ways = (
            [entry for entry in entries if entry.file.name == key],
            [entry for entry in entries if entry.name == key],
            [entry for entry in entries if spelling(key) in (spelling(entry.file.name), spelling(entry.name))],
            [entry for entry in entries if spelling(key) == spelling(base_name(entry.file.name))],
        )
        matches = next(filter(None, ways), None)
        if not matches:
            raise unknown_part(field, key, [entry.name for entry in entries])
        if len({entry.file for entry in matches}) > 1:
            names = ", ".join(repr(entry.name) for entry in matches)
            raise InputError("ambiguous_part", f"options.{field}: several files are {key!r}. Name a part: {names}.")
        found |= {entry.name: value for entry in matches}
    return found


def unknown_part(field: str, name: str, names: Collection[str]) -> InputError:
    return InputError(
        "unknown_part", f"options.{field} names {name!r}, but the parts are {', '.join(map(repr, names))}."
    )
