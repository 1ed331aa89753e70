"""A batch's items: what each folder holds, and whether its answer is still up to date."""

import hashlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from imagine_api.cli.common import prepare_outputs, write
from imagine_api.cli.display import as_json
from imagine_api.cli.solving import Solve, Task, options_from
from imagine_api.client import ServiceError
from imagine_models import Progress
from imagine_models.errors import InputError
from imagine_models.io.names import extension, printable
from imagine_models.io.paths import PICTURES, SHAPES, models_among
from imagine_models.io.upload import is_hidden
from imagine_models.result import AssemblyResult

MODEL, RESULT, STAMP = "model.glb", "result.json", "inputs.sha256"
ITEMS_OWN_FAULTS = ("timeout", "worker_crashed", "internal_error", "cancelled")  # any other would fail the next too


class Outcome(BaseModel):
    item: str
    status: Literal["solved", "kept", "failed"]
    parts: int | None = None
    confidence: float | None = None
    code: str | None = None
    detail: str | None = None


class Report(BaseModel):
    items: list[Outcome]


def item_folders(items: Path, output: Path) -> list[Path]:
    if not items.is_dir():
        raise InputError("no_items", f"{items} is not a folder.")
    if output.resolve() == items.resolve():
        raise InputError("invalid_output", f"--output {output}: the answers would be read as parts. Write elsewhere.")
    folders = [
        path for path in _listing(items) if path.is_dir() and not output.resolve().is_relative_to(path.resolve())
    ]
    if not folders:
        raise InputError("no_items", f"{items} holds no folders. Give each item one, with its parts and its picture.")
    return folders


def run_item(folder: Path, target: Path, solve: Solve, progress: Progress, again: bool, **flags: object) -> Outcome:
    name = printable(folder.name)
    try:
        task = _task(folder, flags)
        stamp = _fingerprint(task)
        if not again and (result := _finished(target, stamp)):
            return Outcome(item=name, status="kept", parts=len(result.parts), confidence=result.confidence)
        prepare_outputs([target / MODEL], [folder])
        assembly = solve(task, progress)
        result, glb = assembly.result, assembly.export("model.glb")
        # The stamp goes first and comes back last, so that a run that is killed in between leaves the item undone.
        (target / STAMP).unlink(missing_ok=True)
        for file, data in ((MODEL, glb), (RESULT, as_json(result)), (STAMP, stamp)):
            write(target / file, data)
        return Outcome(item=name, status="solved", parts=len(result.parts), confidence=result.confidence)
    except (InputError, ServiceError) as error:
        if error.code == "invalid_settings" or (isinstance(error, ServiceError) and error.code not in ITEMS_OWN_FAULTS):
            raise
        return Outcome(item=name, status="failed", code=error.code, detail=printable(error.detail))
    except Exception as error:  # a fault that one item sets off must not cost a night's run
        return Outcome(item=name, status="failed", code="internal_error", detail=printable(repr(error)))


def _listing(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if not path.name.startswith(".") and not is_hidden(f"{path.name}/x")
    )


def _task(folder: Path, flags: dict[str, object]) -> Task:
    """The parts are `parts/` or `parts.zip` if there is one, and otherwise all 3D files but the reference."""
    entries = [path for path in _listing(folder) if not is_hidden(path.name)]

    def named(stems: tuple[str, ...], endings: set[str]) -> Path | None:
        found = [path for path in entries if path.stem.lower() in stems and extension(path.name) in endings]
        if len(found) > 1:
            raise InputError("ambiguous_item", f"Both {found[0].name} and {found[1].name} are here. Keep one.")
        return found[0] if found else None

    mask, reference = named(("mask",), PICTURES), named(("reference",), SHAPES)
    pictures = [path for path in entries if extension(path.name) in PICTURES and path != mask]
    image = named(("picture", "image"), PICTURES) or (pictures[0] if len(pictures) == 1 else None)
    if image is None:
        raise InputError("no_picture", f"There are {len(pictures)} pictures. Name one `picture`, as in picture.jpg.")
    kit = named(("parts",), {"", "zip"})
    files = [] if kit else models_among(path for path in entries if path != reference and not path.is_dir())
    loose = [path for path in entries if path.is_dir() or path in files]
    if not kit and not loose:
        raise InputError("no_parts", "There is no 3D file here.")
    options = options_from(named(("options",), {"json"}), **flags)
    return Task.read([kit] if kit else loose, image, options, mask, reference)


def _fingerprint(task: Task) -> bytes:
    digest = hashlib.sha256(task.options.model_dump_json().encode())
    for upload in (*task.parts, task.image, task.mask, task.reference):
        digest.update(ascii(upload and (upload.name, hashlib.sha256(upload.data).hexdigest())).encode())
    return digest.hexdigest().encode() + b"\n"


def _finished(target: Path, stamp: bytes) -> AssemblyResult | None:
    try:
        if (target / STAMP).read_bytes() == stamp and (target / MODEL).is_file():
            return AssemblyResult.model_validate_json((target / RESULT).read_bytes())
    except (OSError, ValidationError):
        pass
    return None
