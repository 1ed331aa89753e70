"""The `imagine` command. Each module imports what is heavy inside its commands, so that `--help` is instant."""

import gc
import sys

import typer

from imagine_api.cli.assemble import assemble
from imagine_api.cli.batch import batch
from imagine_api.cli.common import Exit
from imagine_api.cli.models import evaluate, export, train
from imagine_api.cli.reassemble import reassemble
from imagine_api.cli.serve import serve
from imagine_api.cli.worker import worker
from imagine_models.errors import InputError

app = typer.Typer(
    help="Put 3D parts together from one picture, and broken objects from their fragments.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(assemble)
app.command()(batch)
app.command()(reassemble)
app.command()(serve)
app.command()(worker)
app.command()(train)
app.command()(export)
app.command()(evaluate)


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]  # a pipe's encoding may lack a name's letters
    try:
        app()
    except InputError as error:
        typer.echo(f"error: {error.detail}", err=True)
        sys.exit(Exit.BAD_INPUT)
    finally:
        gc.freeze()  # or Python spends a third of a second on taking its modules apart
