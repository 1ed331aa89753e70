"""Counts and times of jobs. They are kept in the queue, so any API process can report on all workers."""

from collections.abc import Iterator, Mapping
from math import inf

from imagine_workers.queues.base import Transaction

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0, 1800.0, inf)  # seconds


def count(transaction: Transaction, *name: str, amount: float = 1) -> None:
    transaction.increments["|".join(name)] += amount


def observe(transaction: Transaction, kind: str, stage: str, seconds: float) -> None:
    count(transaction, "stage_sum", kind, stage, amount=seconds)
    count(transaction, "stage_bucket", kind, stage, str(next(bound for bound in BUCKETS if seconds <= bound)))


def series(counters: Mapping[str, float], family: str) -> Iterator[tuple[tuple[str, ...], float]]:
    """The labels and the value of each counter of one family."""
    for name, value in sorted(counters.items()):
        first, *labels = name.split("|")
        if first == family:
            yield tuple(labels), value
