"""The interface of a queue: records in transactions, and a way to hand queued jobs to workers.

What the states of a job mean is written once, in `imagine_workers.jobs`, on top of this.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from math import inf
from threading import Event
from typing import Protocol, TypeVar

from pydantic import ValidationError

from imagine_workers.errors import Unavailable
from imagine_workers.records import Job, Lane, Record

R = TypeVar("R", bound=Record)
T = TypeVar("T")

IDLE_SECONDS = 1  # how long a wait for news may last before the waiter looks at whether it should stop


class View(ABC):
    """Reads. Ranges of scores exclude their ends."""

    @abstractmethod
    def now(self) -> float:
        """The queue's own clock: leases never depend on the clocks of several machines."""

    @abstractmethod
    def body(self, key: str) -> str | None: ...

    @abstractmethod
    def count(self, index: str, above: float = -inf) -> int: ...

    @abstractmethod
    def scan(self, index: str, limit: int, below: float = inf, descending: bool = False) -> list[tuple[str, float]]:
        """Ids and their scores."""

    @abstractmethod
    def counters(self) -> dict[str, float]: ...

    def get(self, kind: type[R], id: str) -> R | None:
        body = self.body(kind.key(id))
        try:
            return None if body is None else kind.model_validate_json(body)
        except ValidationError as error:
            detail = f"This {kind.__name__.lower()} was stored in a format that this version cannot read."
            raise Unavailable("format_unknown", detail) from error

    def records(self, kind: type[R], index: str, limit: int, below: float = inf, descending: bool = False) -> list[R]:
        return [record for id, _ in self.scan(index, limit, below, descending) if (record := self.get(kind, id))]


class Transaction:
    """Reads through `view`, and writes that land together or not at all, provided that nothing read has changed."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.changes: list[tuple[Record | None, Record | None]] = []
        self.increments: defaultdict[str, float] = defaultdict(float)

    def put(self, record: Record, replacing: Record | None = None) -> None:
        self.changes.append((replacing, record))

    def delete(self, record: Record) -> None:
        self.changes.append((record, None))

    def ended_jobs(self) -> list[str]:
        """The jobs that nobody need wait for any longer."""
        return [
            old.id
            for old, new in self.changes
            if isinstance(old, Job) and not old.ended and not (isinstance(new, Job) and not new.ended)
        ]


class Consumer(Protocol):
    def lanes(self) -> Sequence[Lane]:
        """The lanes to take a job from, most urgent first; none to stop. Called before each job and when idle."""

    def work(self, job_id: str) -> None:
        """Claim the job and run it. A job may be offered twice, or after it was cancelled."""


class Queue(ABC):
    """Every method raises `Unavailable` while the queue is down."""

    @abstractmethod
    def view(self) -> AbstractContextManager[View]: ...

    @abstractmethod
    def transact(self, change: Callable[[Transaction], T]) -> T:
        """Run `change` and commit it durably. After a conflict or a lost reply it runs again: make it idempotent."""

    @abstractmethod
    def consume(self, consumer: Consumer) -> None:
        """Offer it queued jobs, the oldest of a lane first, until it wants no more."""

    @abstractmethod
    def listen(self, on_end: Callable[[str], None], stop: Event) -> None:
        """Report jobs as they end, until `stop`. It is only a shortcut: some may be missed."""


@contextmanager
def outages(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise Unavailable("queue_unavailable", "The job queue cannot be reached or written. Try again soon.") from error
