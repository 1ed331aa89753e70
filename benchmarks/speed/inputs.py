"""Generated inputs as the files that a user would send. Each is written once, and found again by its folder's name."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from itertools import count
from pathlib import Path
from shutil import copytree, ignore_patterns, rmtree

import numpy as np
import trimesh
from benchmarks.cluster import ROOT
from benchmarks.fragments.speed import FIRST_SEED
from PIL import Image
from scipy.spatial.transform import Rotation

from imagine_models.export.glb import posed_glb
from imagine_models.geometry.mesh import Array, Mesh, rigid
from imagine_models.geometry.raster import draw
from imagine_training.data.fracture import random_pile
from imagine_training.data.furniture import generate
from imagine_training.data.item import Item
from imagine_training.data.pictures import KINDS, make_picture

INPUTS = ROOT / "out/speed"
SEED = 40_000
PICTURE_SIDE = 800  # pixels, as on a shop's page
BROKEN = 125  # pieces that come from the simulator, which takes longer to make one than the product to index it
STRETCH = 1.3  # the most that a further piece differs, along any axis, from the one that it is made of


def _kept(write: Callable[..., None]) -> Callable[..., Path]:
    @wraps(write)
    def folder(*arguments: object) -> Path:
        path = INPUTS / "-".join([write.__name__, *map(str, arguments)])
        if not path.exists():
            rmtree(partial := path.with_name(f"{path.name}.partial"), ignore_errors=True)
            partial.mkdir(parents=True)
            write(partial, *arguments)
            partial.rename(path)
        return path

    return folder


@_kept
def ordinary(folder: Path, number: int) -> None:
    """The generator's usual mix, with each kind of picture in turn."""
    rng = np.random.default_rng([SEED, number])
    _write_kit(folder, generate(rng), rng, KINDS[number % len(KINDS)])


@_kept
def of_parts(folder: Path, parts: int) -> None:
    rng = np.random.default_rng([SEED, 0, parts])
    _write_kit(folder, _item(parts, rng), rng)


@_kept
def batch(folder: Path, kits: int) -> None:
    for number in range(kits):
        copytree(ordinary(number), folder / str(number), ignore=ignore_patterns("reference.glb", "mask.png"))


@_kept
def of_triangles(folder: Path, triangles: int, extension: str) -> None:
    """Always the same ten parts, their faces split until there are this many."""
    rng = np.random.default_rng(SEED)
    item = next(item for _ in count() if _triangles(item := _item(10, rng)) <= 1000)
    share = triangles / _triangles(item)
    _write_kit(folder, item, rng, parts=[_split(part, share) for part in item.parts], extension=extension)


@_kept
def of_pixels(folder: Path, megapixels: float, extension: str) -> None:
    """Always the same kit and photo, with the grain of a camera, which is what makes a large file slow to decode."""
    rng, side = np.random.default_rng(SEED), round(1000 * megapixels**0.5)
    _write_kit(folder, _item(10, rng), rng)
    pixels = np.array(Image.open(folder / "picture.jpg").resize((side, side)))
    pixels -= np.minimum(rng.integers(0, 6, pixels.shape, np.uint8), pixels)
    (folder / "picture.jpg").unlink()
    Image.fromarray(pixels).save(folder / f"picture.{extension}", quality=90, compress_level=1)


@_kept
def pile(folder: Path, pieces: int) -> None:
    """Scans of broken objects. Beyond the first 125 they are stretched copies of those, which fit nothing."""
    rng, seeds = np.random.default_rng(SEED), count(FIRST_SEED)
    scans: list[tuple[Array, Array | None]] = []
    while len(scans) < min(pieces, BROKEN):
        scans += [(scan.mesh.vertices, scan.normals) for scan in random_pile([next(seeds)]).scans.values()]
    for number in range(pieces):
        points, normals = scans[number % BROKEN]
        if number >= BROKEN:
            stretch = STRETCH ** rng.uniform(-1, 1, 3)
            points, normals = points * stretch, None if normals is None else normals / stretch
        _write_cloud(folder / f"{number:04}.ply", points, normals)


def _item(parts: int, rng: np.random.Generator) -> Item:
    """The generator stops at 60 parts, so more are items of 20 that stand in a row."""
    if parts <= 20:
        return next(item for _ in count() if len((item := generate(rng)).parts) == parts)
    items, meshes, edge = [_item(20, rng) for _ in range(parts // 20)], [], 0.0
    for item in items:
        across = np.concatenate([part.vertices[:, 0] for part in item.parts])
        meshes += [part.moved(rigid(np.eye(3), np.array([edge - across.min(), 0, 0]))) for part in item.parts]
        edge += np.ptp(across)
    return replace(items[0], parts=tuple(meshes), labels=sum((item.labels for item in items), ()))


def _triangles(item: Item) -> int:
    return sum(len(part.faces) for part in item.parts)


def _split(mesh: Mesh, share: float) -> Mesh:
    vertices, faces, wanted = mesh.vertices, mesh.faces, round(share * len(mesh.faces))
    while (quartered := min((wanted - len(faces)) // 3, len(faces))) > 0:
        vertices, faces = trimesh.remesh.subdivide(vertices, faces, np.arange(quartered))
    return Mesh(vertices, faces)


def _write_kit(
    folder: Path,
    item: Item,
    rng: np.random.Generator,
    kind: str = "photo",
    parts: Sequence[Mesh] = (),
    extension: str = "stl",
) -> None:
    """A picture and its mask, `parts/` in random poses and millimetres, and the true assembly."""
    shot = make_picture(item, rng, kind, PICTURE_SIDE, "whole")
    Image.fromarray(shot.pixels).save(folder / "picture.jpg")
    Image.fromarray(draw(item.parts, shot.camera, PICTURE_SIDE, PICTURE_SIDE).face >= 0).save(folder / "mask.png")
    (folder / "parts").mkdir()
    names = [f"part-{number}" for number in range(len(item.parts))]
    for name, part in zip(names, parts or item.parts, strict=True):
        scattered = Rotation.random(rng=rng).apply(part.vertices - part.vertices.mean(0)) * 1000
        trimesh.Trimesh(scattered, part.faces, process=False).export(folder / "parts" / f"{name}.{extension}")
    (folder / "reference.glb").write_bytes(posed_glb(names, item.parts, [np.eye(4)] * len(names)))


def _write_cloud(path: Path, points: Array, normals: Array | None) -> None:
    rows = points if normals is None else np.hstack([points, normals])
    columns = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz")[: rows.shape[1]])
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(rows)}\n{columns}end_header\n"
    path.write_bytes(header.encode() + rows.astype("<f4").tobytes())
