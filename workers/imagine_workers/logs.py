"""One JSON object a line, with the ids of the request and the job that it belongs to."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pythonjsonlogger.json import JsonFormatter

_ids: ContextVar[dict[str, str]] = ContextVar("ids")


@contextmanager
def tagged(**ids: str) -> Iterator[None]:
    """Add `ids` to whatever is logged inside."""
    token = _ids.set(ids)
    try:
        yield
    finally:
        _ids.reset(token)


def _tag(record: logging.LogRecord) -> bool:
    vars(record).update(_ids.get({}))
    return True


def configure(level: str) -> None:
    """Log to stderr: JSON for collectors, and plain lines for a person at a terminal."""
    handler = logging.StreamHandler()
    handler.addFilter(_tag)
    handler.setFormatter(
        logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S")
        if sys.stderr.isatty()
        else JsonFormatter(
            ["levelname", "name", "message"], rename_fields={"levelname": "level", "name": "logger"}, timestamp=True
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("imagine_api", "imagine_workers"):
        logging.getLogger(package).setLevel(level.upper())
