"""Uploads from the caller's own disk, for the command line and the Python call. A server never uses this."""

import logging
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from imagine_models.errors import InputError
from imagine_models.io.limits import MAX_REQUEST_BYTES
from imagine_models.io.names import extension, printable, spelling
from imagine_models.io.upload import COMPANIONS, MODELS, Upload, decoded, is_hidden

log = logging.getLogger(__name__)

SHAPES = {*MODELS, "zip"}
PICTURES = {"png", "jpg", "jpeg", "jfif", "webp", "avif", "heic", "tif", "tiff", "gif", "bmp", "pdf"}
HEAD = 2**16
# How many of a file's bytes can hold references; in most formats they come before the geometry.
REFERRERS = {"obj": HEAD, "ply": HEAD, "glb": HEAD, "gltf": None, "mtl": None}
REFERENCE = re.compile(r'(?im)^[ \t]*(?:mtllib|map_kd|norm|comment texturefile)\s(.+)|"uri"\s*:\s*"(?!data:)(.*?)"')


def upload_from(path: Path, name: str | None = None) -> Upload:
    try:
        if path.stat().st_size > MAX_REQUEST_BYTES:
            raise InputError("request_too_large", f"{path} is larger than {MAX_REQUEST_BYTES >> 20} MiB.")
        return Upload(name or path.name, path.read_bytes())
    except OSError as error:
        raise InputError("unreadable_file", f"{path}: {error.strerror}.") from error


def uploads_from(paths: Iterable[Path]) -> list[Upload]:
    """Files, and the models within folders, followed by the materials, buffers and textures that they name.

    Those are taken only from within the folder that was given, or the one that a given file is in.
    """
    found, uploads = _gathered(paths, models_among)
    companions = [spelling(path.name) for path, _ in found if extension(path.name) in COMPANIONS]
    if len(set(companions)) == len(companions):
        return uploads
    # Exporters give every model's buffer or library one name, so only their folders say which is whose.
    common = os.path.commonpath([root for _, root in found])
    return [
        Upload(path.relative_to(common).as_posix(), one.data) for (path, _), one in zip(found, uploads, strict=True)
    ]


def files_read(paths: Iterable[Path]) -> set[Path]:
    """Where `uploads_from` takes its bytes from, with links followed."""
    return {path.resolve() for path, _ in _gathered(paths, _shapes)[0]}


def _gathered(
    paths: Iterable[Path], choose: Callable[[Iterable[Path]], list[Path]]
) -> tuple[list[tuple[Path, Path]], list[Upload]]:
    """Each file with the folder that it was found under, and its upload."""
    found: list[tuple[Path, Path]] = []
    for path in map(_absolute, paths):
        found += [(file, path) for file in choose(files_under(path))] if path.is_dir() else [(path, path.parent)]
    uploads, taken = [], {path for path, _ in found}
    for path, root in found:  # which grows, since a material library names textures in its turn
        uploads.append(upload_from(path, path.relative_to(root).as_posix()))
        for companion in _companions(path, uploads[-1].data, root):
            if companion not in taken:
                taken.add(companion)
                found.append((companion, root))
    return found, uploads


def models_among(paths: Iterable[Path]) -> list[Path]:
    """Of what a folder holds, the files that are read. Any other that may have been a part is logged."""
    shown = [path for path in paths if not is_hidden(path.as_posix())]
    known = {*SHAPES, *COMPANIONS, ""}
    if strangers := [path for path in shown if extension(path.name.lstrip(".")) not in known]:
        named = printable(", ".join(path.name for path in strangers[:5]))
        log.warning("%d of the files are left out, being in no format that is read: %s.", len(strangers), named)
    return _shapes(shown)


def _shapes(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if extension(path.name) in SHAPES and not is_hidden(path.as_posix())]


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def files_under(folder: Path) -> Iterator[Path]:
    """At any depth, but not in hidden or linked folders."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names))


def _companions(path: Path, data: bytes, root: Path) -> Iterator[Path]:
    if extension(path.name) not in REFERRERS:
        return
    for line, uri in REFERENCE.findall(decoded(data[: REFERRERS[extension(path.name)]])):
        # A line may hold options, several names or names with spaces, so the folder's files are looked for in it.
        reference = (line.strip().strip('"') or unquote(uri)).replace("\\", "/").replace("\0", "")
        named = posixpath.dirname(reference)
        for folder in dict.fromkeys([named, named.rpartition(" ")[2], "", "textures"]):
            for file in _listing(_absolute(path.parent / folder), root):
                if f" {spelling(file.name)} " in f" {spelling(posixpath.basename(reference))} ":
                    yield file


def _listing(folder: Path, root: Path) -> list[Path]:
    try:
        files = sorted(folder.iterdir()) if folder.is_relative_to(root) else []
    except OSError:
        return []
    wanted = (file for file in files if extension(file.name) in COMPANIONS and file.is_file())
    return [file for file in wanted if file.resolve().is_relative_to(root.resolve())]
