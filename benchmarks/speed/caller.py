"""A program that uses the library, and measures its own calls."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.speed.measure import Sample, measured

from imagine_models import assemble
from imagine_models.export.formats import Export
from imagine_models.fragments.results import Placement
from imagine_models.io.paths import uploads_from
from imagine_models.options import Options


def picture(kit: Path) -> Path:
    return next(kit.glob("picture.*"))


class Caller:
    """It holds its last answer and its last collection."""

    def __init__(self) -> None:
        self.pids = [os.getpid()]
        self._assemble: Callable[..., Any] = assemble
        self._answer: Any = None
        self._collection: Any = None

    def assemble(self, kit: Path, options: Options, **files: Path) -> Sample:
        def work() -> object:
            self._answer = self._assemble(kit / "parts", picture(kit), options, **files)
            return self._answer.result.timings

        self._answer = None
        return measured(work, self.pids)

    def export(self, name: Export) -> Sample:
        return measured(lambda: self._answer.export(name), self.pids)

    def index(self, pile: Path) -> Sample:
        from imagine_models.cores import usable_cores
        from imagine_models.fragments.collection import Collection
        from imagine_models.fragments.intake import indexed

        def work() -> None:
            for piece in indexed(uploads_from([pile]), usable_cores()):
                self._collection.add(piece.name, piece.index)

        self._collection = Collection({}, usable_cores())
        return measured(work, self.pids)

    def match(self, piece: str) -> Sample:
        return measured(lambda: self._collection.match([Placement(piece=piece)]), self.pids)

    def reassemble(self) -> Sample:
        return measured(self._collection.reassemble, self.pids)


_caller = Caller()


def call(method: str, *arguments: object, **files: Path) -> Sample:
    """For another process to send its calls to this one's caller."""
    return getattr(_caller, method)(*arguments, **files)
