"""A request's progress and timings."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from imagine_models import Progress


@dataclass
class Clock:
    """Reports each stage as it starts, and keeps its time."""

    report: Progress = lambda stage, fraction: None
    timings: dict[str, float] = field(default_factory=dict)
    done: float = 0.0

    def progress(self, name: str, fraction: float) -> None:
        self.done = max(self.done, fraction)
        self.report(name, self.done)

    @contextmanager
    def stage(self, name: str, fraction: float) -> Iterator[None]:
        self.progress(name, fraction)
        began = time.perf_counter()
        yield
        self.timings[name] = self.timings.get(name, 0) + time.perf_counter() - began
