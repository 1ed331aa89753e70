"""What the commands that solve share: their options, exit codes and output files."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from imagine_models import Effort
from imagine_models.errors import InputError
from imagine_models.io.names import extension
from imagine_models.io.paths import SHAPES, files_read
from imagine_models.io.upload import COMPANIONS

if TYPE_CHECKING:
    from imagine_api.client import Client

STDOUT = Path("-")


class Exit(IntEnum):
    BAD_INPUT = 2
    SERVER = 3
    ITEMS_FAILED = 4
    DOUBTFUL = 5


Server = Annotated[str | None, typer.Option(metavar="URL", help="Run on this server, not in this process.")]
Key = Annotated[str | None, typer.Option(envvar="IMAGINE_API_KEY", help="The server's API key.")]
JsonPath = Annotated[
    Path | None, typer.Option("--json", metavar="FILE", help="Write the result as JSON too; - for standard output.")
]
EffortOption = Annotated[
    Effort | None,
    typer.Option(metavar="LEVEL", help="fast, balanced (the default) or thorough."),
]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same answer.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings and errors.")]


@contextmanager
def connected(server: str, key: str | None) -> Iterator["Client"]:
    from imagine_api.cli.display import complain
    from imagine_api.client import Client, ServiceError

    try:
        with Client(server, key) as client:
            yield client
    except ServiceError as error:
        complain("error", error.detail + (" Set IMAGINE_API_KEY or --key." if error.code == "unauthorized" else ""))
        raise typer.Exit(Exit.SERVER) from None


def prepare_outputs(outputs: Iterable[Path | None], inputs: Sequence[Path | None]) -> None:
    """Refuse before any work what could not be written, or would replace an input."""
    given = [path.resolve() for path in inputs if path]
    taken: set[Path] = set()
    for output in (path for path in outputs if path not in (None, STDOUT) and path):
        target = output.resolve()
        read_as_part = extension(output.name) in SHAPES and any(map(target.is_relative_to, given))
        if target.is_dir():
            raise InputError("invalid_output", f"{output} is a folder. Give a file's name.")
        if target.exists() and (target in given or read_as_part or _named_by_a_model(target, inputs)):
            raise InputError("invalid_output", f"{output} is among the inputs. Write elsewhere, or remove it first.")
        if target in taken:
            raise InputError("invalid_output", f"{output} is given for two outputs.")
        taken.add(target)
        with _writing(output):
            output.parent.mkdir(parents=True, exist_ok=True)


def _named_by_a_model(target: Path, inputs: Sequence[Path | None]) -> bool:
    return extension(target.name) in COMPANIONS and target in files_read(filter(None, inputs))


def write(path: Path, data: bytes) -> None:
    """A file appears whole or not at all."""
    if path == STDOUT:
        sys.stdout.buffer.write(data)
        return
    with _writing(path):
        if path.exists() and not path.is_file():  # /dev/null or a pipe, which must not be replaced
            path.write_bytes(data)
            return
        target = path.resolve()
        partial = target.with_name(f".{target.name}.partial")
        try:
            partial.write_bytes(data)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError("unwritable_file", f"{path} cannot be written: {error.strerror}.") from error
