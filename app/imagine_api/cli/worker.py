"""`imagine worker`."""

from pathlib import Path
from typing import Annotated

import typer


def worker(
    pulse_file: Annotated[
        Path | None, typer.Option(help="Touched every second while the models are loaded, for health probes.")
    ] = None,
) -> None:
    """Run jobs from the queue at IMAGINE_REDIS_URL, on the CPU or a GPU. IMAGINE_WORKERS says how many at once."""
    from imagine_workers.process import run_workers, running

    with running() as settings:
        run_workers(settings, pulse_file)
