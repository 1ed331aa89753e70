"""Keeping the latest cards on the training device, while other processes make new ones.

A GPU learns faster than any processor draws, so it sees each card several times. The extractor reads a card once on its
way in, so the graph that the pose network is given is an honest sample of its work.
"""

from collections import deque
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context

import torch
from torch import Tensor

from imagine_models.cores import usable_cores
from imagine_training.data.source import Source
from imagine_training.lessons.cards import PER_PART, PICTURES, WHOLE, Card, matched, stacked
from imagine_training.lessons.makers import adopt, make_cards
from imagine_training.networks.extractor import Extractor

Batch = dict[str, Tensor]
SHARES = dict(zip((WHOLE, *PICTURES), (1, 3, 3, 1), strict=True))  # of each deck in a batch
KEPT = 256  # deliveries of cards that a deck holds


class Deck:
    """A ring of cards of one size, from which batches of `size` are drawn. They arrive twice as many at a time."""

    def __init__(self, size: int, device: torch.device) -> None:
        self.size, self.delivery, self.deliveries = size, 2 * size, 0
        self.waiting: list[Card] = []
        self.fields: Batch = {}
        self.filled = torch.zeros((), device=device)

    def add(self, cards: Batch) -> None:
        self.fields = self.fields or {name: new.new_empty(KEPT, *new.shape) for name, new in cards.items()}
        for name, new in cards.items():
            self.fields[name][self.deliveries % KEPT] = new
        self.deliveries += 1
        self.filled.fill_(min(self.deliveries, KEPT) * self.delivery)

    def draw(self) -> Batch:
        rows = (torch.rand(self.size, device=self.filled.device) * (self.filled - 0.5)).long()
        return {name: field.flatten(0, 1).index_select(0, rows) for name, field in self.fields.items()}


class Supply:
    """A deck for each size of kit. A batch has `scale` times their shares."""

    def __init__(self, source: Source, extractor: Extractor, scale: int) -> None:
        self.extractor, self.device = extractor, extractor.queries.device
        self.decks = {count: Deck(share * scale, self.device) for count, share in SHARES.items()}
        self.workers, self.wanted = max(usable_cores() - 1, 1), 0
        self.pool = ProcessPoolExecutor(self.workers, get_context("spawn"), adopt, (source,))
        self.making: deque[Future[list[tuple[int, Card]]]] = deque()
        self.matching: deque[tuple[Deck, Batch, Future[Card]]] = deque()

    def refresh(self) -> None:
        """Take in what is ready, and order up to a batch more. Waits only while some deck is empty."""
        self.wanted += sum(deck.size for deck in self.decks.values())
        while True:
            empty = not all(deck.fields for deck in self.decks.values())
            while self.making and (self.making[0].done() or (empty and len(self.making) > self.workers)):
                for count, card in self.making.popleft().result():
                    self.decks[count].waiting.append(card)
                    self.wanted -= 1
            while (empty or self.wanted > 0) and len(self.making) < 4 * self.workers:
                self.making.append(self.pool.submit(make_cards))
            for deck in self.decks.values():
                while len(deck.waiting) >= deck.delivery:
                    self._read(deck, stacked([deck.waiting.pop() for _ in range(deck.delivery)]))
            while self.matching and self.matching[0][2].done():
                deck, cards, matches = self.matching.popleft()
                deck.add(cards | self._moved(matches.result()))
            if not empty:
                return

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)

    def _moved(self, cards: Card) -> Batch:
        return {name: torch.from_numpy(array).to(self.device) for name, array in cards.items()}

    @torch.no_grad()
    def _read(self, deck: Deck, cards: Card) -> None:
        moved = self._moved(cards)
        if deck is self.decks[WHOLE]:
            return deck.add(moved)
        seen = self.extractor(moved["pixels"])
        readings = [output.cpu().numpy() for output in (seen.nodes, seen.grids, seen.features, seen.view)]
        kits = {name: cards[name] for name in PER_PART}
        self.matching.append((deck, moved, self.pool.submit(matched, kits, readings)))
