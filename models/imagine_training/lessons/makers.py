"""The life of a process that makes cards."""

import os
from multiprocessing import parent_process
from threading import Thread

import numpy as np

from imagine_training.data.source import Source
from imagine_training.lessons.cards import Card, item_cards

ITEMS = 6  # in one task
_source = Source()


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(0)


def adopt(source: Source) -> None:
    """Keep the source, which may be too large to send with every task."""
    global _source
    _source = source
    Thread(target=_end_with_parent, daemon=True).start()


def make_cards() -> list[tuple[int, Card]]:
    rng = np.random.default_rng()
    return [card for _ in range(ITEMS) for card in item_cards(_source, rng)]
