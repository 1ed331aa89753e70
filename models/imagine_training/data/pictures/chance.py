"""Random draws that numpy lacks, or is slow at for a single value."""

import math
from collections.abc import Mapping
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(math.log(low) + rng.random() * math.log(high / low))


def pick(rng: Generator, weights: Mapping[T, float]) -> T:
    """A key, as likely as its weight."""
    left = rng.random() * sum(weights.values())
    for key, weight in weights.items():  # noqa: B007
        left -= weight
        if left <= 0:
            break
    return key


def sometimes(rng: Generator, chance: float, low: float, high: float) -> float:
    """A value from `low` to `high` with the given chance, or else 0."""
    return rng.uniform(low, high) if rng.random() < chance else 0.0
