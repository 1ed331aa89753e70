"""The ways in which two pieces might fit: poses from every source, narrowed down by ICP, then verified."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imagine_models.fragments import voting
from imagine_models.fragments.contact import measured
from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.icp import distinct, settled
from imagine_models.fragments.verifier import scores
from imagine_models.geometry.mesh import Array

# For each round of ICP: among how many surfels it looks, how many it uses, and each step's reach in tolerances.
ROUGH = (200, 40, np.array([7, 4, 2.5]))
CLOSER = (1000, 160, np.array([4.0, 3, 2, 2]))
FINAL = (6000, 600, np.array([2.5, 2, 1.5, 1.2, 1.2]))
SAME_POSE = 2  # spacings


@dataclass(frozen=True)
class Effort:
    """How many marks vote in each source, and how many poses go into each round of ICP."""

    faces: int
    edges: int
    rough: int
    closer: int
    final: int
    both_ways: bool = False


GLANCE = Effort(faces=32, edges=64, rough=10, closer=3, final=1)
LOOK = Effort(faces=80, edges=200, rough=36, closer=6, final=1)
STUDY = Effort(faces=240, edges=400, rough=130, closer=12, final=5, both_ways=True)


class Fits(NamedTuple):
    """`poses` (n, 4, 4) of the second piece in the frame of the first, and the `sums` of how the two meet in each."""

    poses: Array
    sums: Array
    scores: Array

    @property
    def best(self) -> float:
        return max(self.scores.tolist(), default=-np.inf)


def _best(fixed: Fragment, moving: Fragment, poses: Array, promises: Array, most: int) -> Array:
    order = np.argsort(-promises, kind="stable")[: np.count_nonzero(promises > 0)]
    return distinct(poses, order, moving.radius, SAME_POSE * fixed.surface.spacing, most)


def _proposed(fixed: Fragment, moving: Fragment, effort: Effort) -> Array:
    sources = [
        voting.proposals(fixed.faces, moving.faces, effort.faces, 3, effort.rough),
        voting.proposals(fixed.edges, moving.edges, effort.edges, 3, effort.rough),
    ]
    poses = np.concatenate(sources)
    return poses[_best(fixed, moving, poses, settled(fixed.surface, moving.surface, poses, *ROUGH), effort.closer)]


def fits(larger: Fragment, smaller: Fragment, effort: Effort) -> Fits:
    """The smaller piece moves, because the join is a larger share of it and fewer of its marks need to vote."""
    poses = _proposed(larger, smaller, effort)
    if effort.both_ways:
        poses = np.concatenate([poses, np.linalg.inv(_proposed(smaller, larger, effort))])
    poses = poses[_best(larger, smaller, poses, settled(larger.surface, smaller.surface, poses, *CLOSER), effort.final)]
    settled(larger.surface, smaller.surface, poses, *FINAL)
    sums = measured(larger.surface, smaller.surface, poses)
    return Fits(poses, sums, scores(sums))
