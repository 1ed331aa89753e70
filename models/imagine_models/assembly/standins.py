"""What a picture leaves open: each place in an assembly could hold any alike part, turned any way that looks alike."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components

from imagine_models.assembly.describe import KitDescription, outline_distances
from imagine_models.assembly.marks import AXIS, STRAY, coinciding, posed
from imagine_models.assembly.placement import upright_boxes
from imagine_models.geometry.mesh import Array, rigid
from imagine_models.geometry.turns import CELLS, TURNED, TURNS

FLIPPED, SWAPPED = 0.3, 0.1  # squared distances between outlines that a picture may confuse: one part's, and two's
SAME_SIZE, NEIGHBOURS = (
    0.03,
    0.05,
)  # in the kit's unit: between the sides of such boxes, and between boxes that may join
UNLIKE, CHANGE, NEVER = 2.0, 0.01, 1e6  # costs, in units of evidence: of that distance, and of any change at all
MOST, MARKS_IN_ALL, COMPARISONS = 600, 60_000, 8000  # stand-ins, the marks on them all, and pairs of them compared


@dataclass(frozen=True)
class StandIns:
    """Each puts a `part` (L,) in the `place` (L,) of one, at `poses` (L, 4, 4), where it has its `marks` and `support`.

    `costs` (N, N, 24) is for each place, part and turn, and `cost` (L,) for each stand-in. `promise` (L, L) is the
    evidence that two of them join. Those that are `pinned` (L,) may not move.
    """

    place: Array
    part: Array
    poses: Array
    marks: list[Array]
    support: Array
    costs: Array
    cost: Array
    promise: Array
    pinned: Array

    def beside(self, taken: int) -> Array:
        """Those (L,) that need neither the part nor the place of one."""
        return (self.place != self.place[taken]) & (self.part != self.part[taken])

    def others(self, taken: list[int], poses: Array) -> tuple[Array, float]:
        """The assembly `poses` with the parts that were not `taken` in the places that are left, and that cost."""
        places, parts = (np.delete(np.arange(len(poses)), column[taken]) for column in (self.place, self.part))
        costs, filled = self.costs[np.ix_(places, parts)], poses.copy()
        rows, columns = linear_sum_assignment(costs.min(2))
        filled[parts[columns]] = _turned(poses[places[rows]], costs[rows, columns].argmin(1))
        return filled, costs[rows, columns].min(1).sum()


def _turned(poses: Array, turns: Array) -> Array:
    return poses @ rigid(TURNS[turns], np.zeros(3))


def _costs(kit: KitDescription, pinned: Array) -> Array:
    outlines = kit.outlines
    distances = np.stack([outline_distances(outline, outlines) for outline in outlines], 1).clip(0)
    fits = np.abs(outlines[:, TURNED[:, CELLS:]] - outlines[:, None, None, CELLS:]).max(3) < SAME_SIZE
    family = connected_components((fits & (distances < SWAPPED)).any(2) | (kit.group[:, None] == kit.group))[1]
    allowed = (fits & (distances < FLIPPED)) | (distances == distances.min(2, keepdims=True))
    allowed &= ((family[:, None] == family) & ~pinned[:, None] & ~pinned)[..., None]
    own = np.eye(len(outlines))
    costs = np.where(allowed, UNLIKE * distances + CHANGE * (2 - own[..., None]), NEVER)
    costs[own > 0, 0] = 0
    return costs


def _promise(place: Array, marks: list[Array], centres: Array, half: Array, near: Array) -> Array:
    def towards(here: int, there: int) -> list[tuple[int, Array]]:
        within = (
            (index, marks[index][(np.abs(marks[index][:, :AXIS] - centres[there]) < half[there] + STRAY).all(1)])
            for index in np.flatnonzero(place == here).tolist()
        )
        return [pair for pair in within if len(pair[1])]

    promise = np.full((len(place), len(place)), -np.inf)
    for here, there in near:
        for (i, one), (j, other) in product(towards(here, there), towards(there, here)):
            promise[i, j] = promise[j, i] = coinciding(one, other)[0]
    return promise


def _quota(available: Array, near: Array, marks: int) -> int:
    """How many stand-ins a place may have, of those `available` (N,), when pairs of places (P, 2) are `near`."""
    quotas = np.arange(2, min(MOST // len(available), MARKS_IN_ALL // max(marks, 1)) + 1)
    return 1 + int((np.minimum(available[near], quotas[:, None, None]).prod(2).sum(1) <= COMPARISONS).sum())


def stand_ins(kit: KitDescription, marks: list[Array], poses: Array, pinned: Array) -> StandIns:
    """The likeliest for each place of an assembly, of the parts that have marks. A `pinned` part has only its own."""
    costs, counts = _costs(kit, pinned), np.array([len(each) for each in marks])
    usable = np.where(counts[:, None] > 0, costs, NEVER).reshape(len(poses), -1)
    shifts, half = upright_boxes(kit, poses[:, :3, :3])
    centres = poses[:, :3, 3] + shifts
    gaps = (np.abs(centres[:, None] - centres) - half[:, None] - half).max(2)
    near = np.argwhere(np.tril((gaps < NEIGHBOURS) & (kit.group[:, None] != kit.group) & ~(pinned[:, None] & pinned)))
    likeliest = np.argsort(usable, 1, kind="stable")[:, : _quota((usable < NEVER).sum(1), near, counts.sum())]
    place, rank = np.nonzero(np.take_along_axis(usable, likeliest, 1) < NEVER)
    part, turn = np.divmod(likeliest[place, rank], len(TURNS))
    turned = _turned(poses[place], turn)
    placed = [posed(marks[index], pose) for index, pose in zip(part, turned, strict=True)]
    support = kit.support[part] @ turned[:, :3, :3].transpose(0, 2, 1) + turned[:, None, :3, 3]
    promise = _promise(place, placed, centres, half, near)
    return StandIns(place, part, turned, placed, support, costs, costs[place, part, turn], promise, pinned[part])
