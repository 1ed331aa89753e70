"""The ways in which two pieces might fit: poses from every source, narrowed down by ICP, then verified."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imagine_models.fragments import spectral, voting
from imagine_models.fragments.contact import measured
from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.icp import REJECTED, distinct, settled
from imagine_models.fragments.verifier import scores
from imagine_models.geometry.mesh import Array

# For each round of ICP: among how many surfels it looks, how many it uses, and each step's reach in tolerances.
ROUGH = (200, 40, np.array([7, 4, 2.5]))
CLOSER = (1000, 160, np.array([4.0, 3, 2, 2]))
FINAL = (6000, 600, np.array([2.5, 2, 1.5, 1.2, 1.2]))
SAME_POSE = 2  # spacings


@dataclass(frozen=True)
class Effort:
    """How many marks vote in each source, how many poses go into each round of ICP, and the last one's bar."""

    faces: int
    edges: int
    rough: int
    closer: int
    final: int
    both_ways: bool = False
    key_edges: int = 0
    promise: float = REJECTED


# Over half of unrelated pairs promise less than this, and one in a hundred of the joins that a glance finds.
GLANCE = Effort(faces=24, edges=40, rough=14, closer=2, final=1, promise=2.0)
LOOK = Effort(faces=64, edges=128, rough=50, closer=3, final=1, key_edges=2)
STUDY = Effort(faces=240, edges=400, rough=180, closer=6, final=4, both_ways=True, key_edges=8)


class Fits(NamedTuple):
    """`poses` (n, 4, 4) of the second piece in the frame of the first, and the `sums` of how the two meet in each."""

    poses: Array
    sums: Array
    scores: Array

    @property
    def best(self) -> float:
        return max(self.scores.tolist(), default=-np.inf)


def _narrowed(
    fixed: Fragment, moving: Fragment, poses: Array, icp: tuple[int, int, Array], most: int, least: float = REJECTED
) -> Array:
    """The most promising distinct poses after a round of ICP."""
    promises = settled(fixed.surface, moving.surface, poses, *icp)
    order = np.argsort(-promises, kind="stable")[: np.count_nonzero(promises > least)]
    return poses[distinct(poses, order, moving.radius, SAME_POSE * fixed.surface.spacing, most)]


def _proposed(fixed: Fragment, moving: Fragment, effort: Effort) -> Array:
    sources = [
        voting.proposals(fixed.faces, moving.faces, effort.faces, effort.rough),
        voting.proposals(fixed.edges, moving.edges, effort.edges, effort.rough),
    ]
    return _narrowed(fixed, moving, np.concatenate(sources), ROUGH, effort.closer)


def met(larger: Fragment, smaller: Fragment, effort: Effort) -> tuple[Array, Array]:
    """Poses and their sums. The smaller piece moves: the join is more of it, so fewer of its marks need to vote."""
    poses = _proposed(larger, smaller, effort)
    if effort.both_ways:
        poses = np.concatenate([poses, np.linalg.inv(_proposed(smaller, larger, effort))])
    poses = _narrowed(larger, smaller, poses, CLOSER, effort.final, effort.promise)
    if effort.key_edges and larger.angular and smaller.angular:
        # On flat faces any overlap looks promising, so these poses have places of their own in the final.
        sets = spectral.proposals(larger.key_edges, smaller.key_edges, 2 * effort.key_edges)
        poses = np.concatenate([poses, _narrowed(larger, smaller, sets, CLOSER, effort.key_edges)])
    settled(larger.surface, smaller.surface, poses, *FINAL)
    return poses, measured(larger.surface, smaller.surface, poses)


def fits(larger: Fragment, smaller: Fragment, effort: Effort) -> Fits:
    poses, sums = met(larger, smaller, effort)
    return Fits(poses, sums, scores(sums) if len(sums) else np.empty(0))
