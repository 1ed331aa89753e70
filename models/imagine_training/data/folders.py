"""Assembled items from a user's folder: GLB files, or shapes in PartNet's layout, with their pictures."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imagine_models.assembly.labels import LABELS, UNLABELLED
from imagine_models.errors import InputError
from imagine_models.geometry.mesh import Mesh, joined
from imagine_models.io.names import extension, printable, spelling
from imagine_models.io.parts import read_parts
from imagine_models.io.paths import PICTURES, files_under, upload_from
from imagine_models.io.upload import MODELS, is_hidden
from imagine_models.options import Options
from imagine_training.data.item import Item, standing

log = logging.getLogger(__name__)

HIERARCHY = "result.json"
SYNONYMS = {"shelve": "shelf", "backrest": "back", "armrest": "arm", "tabletop": "top", "stretcher": "rail",
            "runner": "rail", "knob": "handle"}  # fmt: skip
PLACES = ("back", "side", "top")  # labels that may also say where another kind of part goes


@dataclass(frozen=True)
class Product:
    """A GLB with a node for each part, or a folder with `result.json` and `objs/`; +Y up, facing +Z.

    `pictures` holds each one's kind and path. A `stray` is a picture beside it that belongs to no product.
    """

    path: Path
    pictures: Sequence[tuple[str, Path]] = ()
    stray: Path | None = None

    @property
    def name(self) -> str:
        return self.path.absolute().name if self.path.is_dir() else self.path.stem

    def read(self) -> Item:
        named = list(_partnet_parts(self.path) if self.path.is_dir() else _parts(self.path))
        if len(named) < 2:
            raise InputError("no_parts", f"{self.path} is all one part: save it with a node for each part.")
        return Item(standing([mesh for _, mesh in named]), tuple(_label(name) for name, _ in named), "own")


def _with_pictures(paths: list[Path], pictures: list[Path]) -> list[Product]:
    """A product has the pictures in its folder, and `NAME.png` or `NAME.KIND.png` unless a longer name fits too."""
    owners = {(path.parent, spelling(Product(path).name)): path for path in paths}
    owned, strays = {path: list[tuple[str, Path]]() for path in paths}, {}
    for picture in pictures:
        folder, words = picture.parent, spelling(picture.stem).split(".")
        readings = ((".".join(words[:cut]), ".".join(words[cut:])) for cut in range(len(words), 0, -1))
        named = ((owners[folder, name], kind) for name, kind in readings if (folder, name) in owners)
        owner, kind = next(named, (folder, ""))
        if owner in owned:
            owned[owner].append((kind or "picture", picture))
        else:
            strays[folder] = picture
    return [Product(path, owned[path], strays.get(path.parent)) for path in paths]


def find_products(folder: Path) -> list[Product]:
    """Models in any other format are logged."""
    files = [path for path in files_under(folder) if not is_hidden(path.relative_to(folder).as_posix())]
    shapes = {path.parent for path in files if path.name == HIERARCHY and (path.parent / "objs").is_dir()}
    models = [path for path in files if extension(path.name) in MODELS and path.parent.parent not in shapes]
    if others := [path.name for path in models if extension(path.name) != "glb"]:
        log.warning("%d of the models are left out, not being GLB: %s.", len(others), printable(", ".join(others[:5])))
    if not (paths := [*shapes, *(path for path in models if extension(path.name) == "glb")]):
        detail = f"{folder} holds no assembled GLB, and no folder with PartNet's {HIERARCHY} and objs."
        raise InputError("no_parts", detail)
    return _with_pictures(sorted(paths), [path for path in files if extension(path.name) in PICTURES])


def _label(name: str) -> int:
    """The last word of a part's name that is a label, as `leg` is in `chair_base/Legs02` and none is in `Armchair`."""
    for level in reversed(name.split("/")):
        words = [word.lower().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", level)]
        if labels := [label for word in words if (label := SYNONYMS.get(word, word)) in LABELS]:
            # `Leg_Back` is a leg and `Seat_Back` a back, which no rule can tell.
            return UNLABELLED if labels[-1] in PLACES and labels[0] != labels[-1] else LABELS.index(labels[-1])
    return UNLABELLED


def _parts(path: Path, split: Any = "auto") -> Iterator[tuple[str, Mesh]]:
    try:
        kit = read_parts([upload_from(path)], Options(unit="m", split=split))
    except InputError as error:
        raise InputError(error.code, f"In {path.parent}: {error}") from error
    for part, surface in zip(kit.parts, kit.surfaces(), strict=True):
        yield part.name, surface.moved(part.file_from_shape)


def _leaves(nodes: list[dict[str, Any]], above: str = "") -> Iterator[tuple[str, list[str]]]:
    for node in nodes:
        name = f"{above}/{node['name']}"
        yield from _leaves(node["children"], name) if node.get("children") else [(name, node["objs"])]


def _partnet_parts(folder: Path) -> Iterator[tuple[str, Mesh]]:
    try:
        leaves = list(_leaves(json.loads((folder / HIERARCHY).read_bytes())))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError("unreadable_file", f"{folder / HIERARCHY} is not a PartNet hierarchy: {error!r}.") from error
    if not leaves or not all(objs for _, objs in leaves):
        raise InputError("no_parts", f"{folder / HIERARCHY} lists no parts, or one with no meshes.")
    for name, objs in leaves:
        yield name, joined([mesh for obj in objs for _, mesh in _parts(folder / "objs" / f"{obj}.obj", "files")])
