"""The start and the end of a long-running command."""

import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from imagine_workers import logs
from imagine_workers.backend import Backend
from imagine_workers.errors import Unavailable
from imagine_workers.runner import Runner
from imagine_workers.settings import Settings
from imagine_workers.worker import Pool

log = logging.getLogger(__name__)


@contextmanager
def running() -> Iterator[Settings]:
    """The settings, with logging set up. What the operator must fix ends the process with one line and code 1."""
    settings = Settings.load()
    logs.configure(settings.log_level)
    try:
        yield settings
    except Unavailable as error:
        log.critical("%s", error)
        raise SystemExit(1) from None


def check_models(settings: Settings) -> str:
    """The device that a worker would use."""
    runner = Runner.warm(settings, Event())
    runner.kill()
    return runner.loaded_on


def run_workers(settings: Settings, pulse_file: Path | None) -> None:
    backend = Backend(settings)
    pool = Pool(backend, settings.workers or 1, pulse_file)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: pool.drain())
    if not settings.redis_url:
        log.warning("IMAGINE_REDIS_URL is not set: taking jobs from the queue in %s", settings.data_dir)
    backend.start_chores(pool.stopping)
    pool.start()
    pool.join()
