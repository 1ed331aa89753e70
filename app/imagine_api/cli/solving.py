"""Assembling from paths, here or on a server, for `assemble` and `batch`."""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from imagine_api.cli.common import connected
from imagine_models import Progress
from imagine_models.errors import InputError
from imagine_models.io.paths import upload_from, uploads_from
from imagine_models.io.upload import Upload
from imagine_models.options import Options

if TYPE_CHECKING:
    from imagine_models.export.answer import Answer
    from imagine_models.runtime import Models

Solve = Callable[["Task", Progress], "Answer"]

YOUNG_OBJECTS = 100_000  # between collections; at Python's 700, importing is a tenth slower


@dataclass(frozen=True)
class Task:
    parts: list[Upload]
    image: Upload
    options: Options
    mask: Upload | None
    reference: Upload | None

    @classmethod
    def read(
        cls, parts: list[Path], image: Path, options: Options, mask: Path | None, reference: Path | None
    ) -> "Task":
        if not (uploads := uploads_from(parts)):
            raise InputError("no_parts", f"There is no 3D file in {', '.join(map(str, parts))}.")
        mask_file, reference_file = (upload_from(path) if path else None for path in (mask, reference))
        return cls(uploads, upload_from(image), options, mask_file, reference_file)


def options_from(file: Path | None, **flags: object) -> Options:
    """A file's options, and over them the flags that were given."""
    options = Options.parse(upload_from(file).data) if file else Options()
    given = options.model_dump(exclude_unset=True)
    for name, value in flags.items():
        if value is not None:
            given[name] = given.get(name, {}) | value if isinstance(value, dict) else value
    return Options.checked(given)


@contextmanager
def solver(server: str | None, key: str | None) -> Iterator[Solve]:
    if server is None:
        yield _solve_here
        return
    with connected(server, key) as client:
        yield lambda task, progress: client.assemble(
            task.parts, task.image, task.options, mask=task.mask, reference=task.reference, progress=progress
        )


def _solve_here(task: Task, progress: Progress) -> "Answer":
    progress("loading", 0)
    assemble, models = _loaded()
    return assemble(task.parts, task.image, models, task.options, task.mask, task.reference, progress)


@cache
def _loaded() -> tuple[Callable[..., "Answer"], "Models"]:
    """The networks load on a second core while Python imports the rest."""
    gc.set_threshold(YOUNG_OBJECTS)
    from imagine_api.cli.networks import load_models

    with ThreadPoolExecutor(1) as loader:
        loading = loader.submit(load_models)
        from imagine_models.pipeline import assemble
    return assemble, loading.result()
