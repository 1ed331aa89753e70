"""Sort a pile into objects: join the surest pairs first, and judge every later join against all that it touches."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from imagine_models import Progress
from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.groups import Attachment, Group, carried, refined
from imagine_models.fragments.search import Search, Seed
from imagine_models.fragments.verifier import confidence

HOPELESS = -9.0  # a pair that scores less is not worth trying against whole groups
BARS = (0.99, 0.9, 0.7)  # sure joins go first, so that doubtful ones meet larger groups, which expose or confirm them
SEARCH_SHARE = 0.85  # of the time


@dataclass(frozen=True, eq=False)
class Cluster:
    group: Group
    confidence: float = 1.0


class _Pile:
    def __init__(self, pieces: Sequence[Fragment], seeds: list[Seed], search: Search, progress: Progress) -> None:
        self.cluster_of = {piece: Cluster({piece: np.eye(4)}) for piece in pieces}
        self.seeds, self.search, self.progress = seeds, search, progress
        self.verdicts: dict[Seed, tuple[tuple[Cluster, Cluster], Attachment | None]] = {}
        self.merges = 0

    def _ends(self, seed: Seed) -> tuple[Cluster, Cluster]:
        return self.cluster_of[seed.touch.fixed], self.cluster_of[seed.touch.moving]

    def _verdict(self, seed: Seed) -> Attachment | None:
        """Kept until either cluster grows. A clash is taken as final, since growing seldom clears one."""
        ends = fixed, moving = self._ends(seed)
        if fixed is moving:
            return None
        judged, verdict = self.verdicts.get(seed, (None, None))
        if judged is None or (judged != ends and verdict is not None):
            verdict = seed.tried(fixed.group, moving.group)
            self.verdicts[seed] = ends, verdict
        return verdict

    def _report(self) -> None:
        self.progress("joining", SEARCH_SHARE + (1 - SEARCH_SHARE) * self.merges / (len(self.cluster_of) + 1))

    def join(self, bar: float) -> bool:
        """Make every join above the bar, best first. Returns whether there was one."""
        self._report()
        before, count = self.merges, len(self.cluster_of)
        verdicts = self.search.map(self._verdict, self.seeds)
        queue = [(-verdict.score, index) for index, verdict in enumerate(verdicts) if verdict]
        heapq.heapify(queue)
        while queue and confidence(-queue[0][0], count) > bar:
            expected, index = heapq.heappop(queue)
            verdict = self._verdict(self.seeds[index])
            if verdict and verdict.score < -expected:
                heapq.heappush(queue, (-verdict.score, index))
            elif verdict:
                fixed, moving = self._ends(self.seeds[index])
                group = refined({**fixed.group, **carried(moving.group, verdict.pose)})
                sureness = min(fixed.confidence, moving.confidence, confidence(verdict.score, count))
                self.cluster_of.update(dict.fromkeys(group, Cluster(group, sureness)))
                self.merges += 1
                self._report()
        return self.merges > before


def clusters(pieces: Sequence[Fragment], search: Search, progress: Progress) -> list[Cluster]:
    """Every piece in exactly one cluster, the largest first. A stray is a cluster of one."""
    seeds: dict[tuple[Fragment, Fragment, bytes], Seed] = {}
    for done, piece in enumerate(pieces):
        # Each piece has fewer new pairs to try than the one before.
        progress("matching", SEARCH_SHARE * (1 - (1 - done / len(pieces)) ** 2))
        for seed in search.seeds(piece, [other for other in pieces if other is not piece]):
            if seed.touch.score > HOPELESS:
                seeds[seed.touch.fixed, seed.touch.moving, seed.pose.tobytes()] = seed
    pile = _Pile(pieces, list(seeds.values()), search, progress)
    for bar in BARS:
        while pile.join(bar):
            pass
    return sorted(dict.fromkeys(pile.cluster_of.values()), key=lambda cluster: -len(cluster.group))
