"""`imagine worker`."""

from pathlib import Path
from typing import Annotated

import typer


def worker(
    pulse_file: Annotated[
        Path | None, typer.Option(help="Touched every second while the models are loaded, for health probes.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only load the models and compile the kernels, and say on which device.")
    ] = False,
) -> None:
    """Run jobs from the queue at IMAGINE_REDIS_URL, on the CPU or a GPU. IMAGINE_WORKERS says how many at once."""
    from imagine_workers.process import check_models, run_workers, running

    with running() as settings:
        if check:
            typer.echo(f"The models run on {check_models(settings)}.")
        else:
            run_workers(settings, pulse_file)
