"""Assembled items from a user's folder: GLB files, or shapes in PartNet's layout, with their pictures."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imagine_models.assembly.labels import LABELS, UNLABELLED
from imagine_models.errors import InputError
from imagine_models.geometry.mesh import Mesh, joined
from imagine_models.io.names import extension
from imagine_models.io.parts import read_parts
from imagine_models.io.paths import PICTURES, upload_from
from imagine_models.options import Options
from imagine_training.data.item import Item, standing

HIERARCHY = "result.json"


@dataclass(frozen=True)
class Product:
    """A GLB with a node for each part, or a folder with `result.json` and `objs/`; +Y up, facing +Z."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.name if self.path.is_dir() else self.path.stem

    @property
    def pictures(self) -> list[tuple[str, Path]]:
        """Each picture's kind and path: `NAME.png` or `NAME.KIND.png` beside the product, or any within its folder."""
        inside = [("picture", path) for path in sorted(self.path.glob("*"))] if self.path.is_dir() else []
        siblings = sorted(path for path in self.path.parent.iterdir() if path.name.startswith(f"{self.name}."))
        # `chair.v2.png` is not the chair's if there is a `chair.v2.glb`.
        others = tuple(f"{path.stem}." for path in siblings if path.suffix.lower() == ".glb" and path.stem != self.name)
        beside = [(p.stem[len(self.name) + 1 :] or "picture", p) for p in siblings if not p.name.startswith(others)]
        return [(kind, path) for kind, path in beside + inside if extension(path.name) in PICTURES]

    def read(self) -> Item:
        named = list(_partnet_parts(self.path) if self.path.is_dir() else _parts(self.path))
        return Item(standing([mesh for _, mesh in named]), tuple(_label(name) for name, _ in named), "own")


def find_products(folder: Path) -> list[Product]:
    visible = [path for path in folder.rglob("*") if not path.name.startswith(".")]
    paths = [path.parent if path.name == HIERARCHY else path for path in visible
             if path.name == HIERARCHY or path.suffix.lower() == ".glb"]  # fmt: skip
    if not paths:
        raise InputError("no_parts", f"{folder} holds no assembled GLB, and no folder with PartNet's {HIERARCHY}.")
    return [Product(path) for path in sorted(paths)]


def _label(name: str) -> int:
    """The last word of a part's name that is a label, as `leg` is in `chair_base/Legs02` and none is in `Armchair`."""
    found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    words = [word.lower().replace("shelves", "shelf").removesuffix("s") for word in found]
    return next((LABELS.index(word) for word in reversed(words) if word in LABELS), UNLABELLED)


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
