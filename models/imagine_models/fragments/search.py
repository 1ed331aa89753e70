"""Which pairs of pieces get how much effort, and a cache of what was found."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.groups import Attachment, Group, Touch, attached
from imagine_models.fragments.icp import distinct
from imagine_models.fragments.pairs import GLANCE, LOOK, SAME_POSE, STUDY, Effort, Fits, fits
from imagine_models.geometry.mesh import Array

T = TypeVar("T")
R = TypeVar("R")

LOOKED, STUDIED = 128, 20  # how many of the best pieces so far get each further effort
CONVINCING = 4.0  # if no piece scores this, all get a look and the next best are studied too
PERSISTENCE = 3  # times as many at most
CACHED_PAIRS = 400_000  # about 400 MB


@dataclass(frozen=True, eq=False)
class Seed:
    """One way for two pieces to meet: `pose` takes `touch.moving` into the frame of `touch.fixed`."""

    pose: Array
    touch: Touch

    def tried(self, fixed: Group, moving: Group) -> Attachment | None:
        """What comes of joining two groups this way; each holds one of the two pieces."""
        a, b, pose = self.touch.fixed, self.touch.moving, self.pose
        if a not in fixed:
            a, b, pose = b, a, np.linalg.inv(pose)
        return attached(fixed, moving, fixed[a] @ pose @ np.linalg.inv(moving[b]), self.touch)


def by_size(a: Fragment, b: Fragment) -> tuple[Fragment, Fragment]:
    return (a, b) if (a.area, a.name) > (b.area, b.name) else (b, a)


class Search:
    """What it returns depends only on the pieces, never on the threads or on what happens to be cached."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._cache: dict[tuple[Fragment, Fragment, Effort], Fits] = {}

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        if self.threads == 1 or len(items) < 2:
            return [function(item) for item in items]
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(function, items))

    def forget(self, piece: Fragment) -> None:
        self._cache = {key: found for key, found in self._cache.items() if piece not in key}

    def _fits(self, piece: Fragment, others: Sequence[Fragment], effort: Effort) -> list[Fits]:
        if len(self._cache) > CACHED_PAIRS:
            self._cache = dict(islice(self._cache.items(), CACHED_PAIRS // 2, None))
        keys = [(*by_size(piece, other), effort) for other in others]
        missing = [key for key in keys if key not in self._cache]
        self._cache.update(zip(missing, self.map(lambda key: fits(*key), missing), strict=True))
        return [self._cache[key] for key in keys]

    def seeds(self, piece: Fragment, others: Sequence[Fragment], limit: int = 0) -> list[Seed]:
        """Distinct ways in which the most promising of `others` meet a piece; at least `limit` of them are listed."""
        found: dict[Fragment, list[Fits]] = {other: [] for other in others}
        best = dict.fromkeys(others, -np.inf)
        ranked = list(others)

        def spend(effort: Effort, first: int, last: int) -> None:
            for other, result in zip(ranked[first:last], self._fits(piece, ranked[first:last], effort), strict=True):
                found[other].append(result)
                best[other] = max(best[other], result.best)
            ranked.sort(key=lambda other: -best[other])

        # An effort that could drop no piece for the next is skipped.
        looked = max(LOOKED, limit)
        if len(others) > looked:
            spend(GLANCE, 0, len(others))
        if len(others) > STUDIED:
            spend(LOOK, 0, looked)
        spend(STUDY, 0, STUDIED)
        if len(others) > STUDIED and best[ranked[0]] < CONVINCING:
            spend(LOOK, looked, len(others))
            spend(STUDY, 0, PERSISTENCE * STUDIED)
        listed = ranked[: max(limit, STUDIED)]
        return [seed for other in listed for seed in _merged(*by_size(piece, other), found[other])]


def _merged(larger: Fragment, smaller: Fragment, found: list[Fits]) -> list[Seed]:
    poses, sums, scores = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(-scores, kind="stable")
    kept = distinct(poses, order, smaller.radius, SAME_POSE * larger.surface.spacing, len(poses))
    return [Seed(poses[i], Touch(larger, smaller, sums[i], float(scores[i]))) for i in kept]
