"""Solving one case from scrambled parts, scoring the answer, and telling which stage is to blame for a failure."""

import time
import zlib
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.assembly.attempt import Attempt, attempt
from imagine_models.assembly.clock import Clock
from imagine_models.assembly.comparison import QUARTERS, part_errors, signatures
from imagine_models.assembly.confidence import signs
from imagine_models.assembly.reading import extract
from imagine_models.assembly.solution import Request, Solution
from imagine_models.assembly.solver import conclude
from imagine_models.geometry.mesh import Array, Mesh, rigid
from imagine_models.metrics.truth import Score, Truth
from imagine_models.runtime import Models
from imagine_training.data.examples import reshuffled
from imagine_training.evaluation.cases import Case

Outcome = Literal["exact", "chosen but loose", "proposed but not chosen", "never proposed"]
NEAREST = 3  # candidates, of those that look nearest to the truth, that are scored in full


@dataclass(frozen=True)
class Trial:
    """`motions` (N, 4, 4) take the true `parts` to where the answer put them.

    `signs` are the confidence's inputs, which hold for the parts that were `searched` (N,) and not for fasteners.
    """

    case: Case
    parts: list[Mesh]
    motions: Array
    solution: Solution
    score: Score
    outcome: Outcome
    signs: tuple[Array, Array]
    searched: Array
    seconds: float


def _was_proposed(found: Attempt, scatter: Array, truth: Truth) -> bool:
    scene = found.search.judge.scene
    true = np.linalg.inv(np.array([shape.frame_from_mesh for shape in scene.kit.shapes]) @ scatter)
    true[:, :3, 3] /= scene.kit.unit
    signed = signatures(scene.bodies, found.pool.poses)
    errors = [
        part_errors(scene.kit.group, one, signed).max(1) for one in signatures(scene.bodies, QUARTERS[:, None] @ true)
    ]
    return any(truth.score(found.world_poses(row)[0] @ scatter).sr for row in np.argsort(np.min(errors, 0))[:NEAREST])


def scrambled(case: Case, seed: int) -> tuple[list[Mesh], Array, list[Mesh]]:
    """The true parts in a random order and unit, a random motion (N, 4, 4) for each, and the parts so moved."""
    rng = np.random.default_rng([seed, zlib.crc32(f"{case.name}.{case.kind}".encode())])
    unit, count = rng.choice((1, 100, 1000)), len(case.item.parts)
    parts = [
        Mesh(case.item.parts[index].vertices * unit, case.item.parts[index].faces) for index in rng.permutation(count)
    ]
    scatter = rigid(Rotation.random(count, rng=rng).as_matrix(), rng.normal(0, unit, (count, 3)))
    meshes = [reshuffled(part, rng).moved(motion) for part, motion in zip(parts, scatter, strict=True)]
    return parts, scatter, meshes


def run_trial(case: Case, models: Models, request: Request) -> Trial:
    """The request's seed also sets the parts' order, poses and unit."""
    parts, scatter, meshes = scrambled(case, request.seed)
    began = time.perf_counter()
    found = attempt(meshes, extract(case.picture, models.extractor), models, request, Clock())
    solution = conclude(found, models)
    seconds = time.perf_counter() - began

    truth, motions = Truth(parts), solution.poses @ scatter
    score = truth.score(motions)
    outcome: Outcome = "exact" if score.exact else "chosen but loose"
    if not score.sr:
        outcome = "proposed but not chosen" if _was_proposed(found, scatter, truth) else "never proposed"
    return Trial(case, parts, motions, solution, score, outcome, signs(found), found.searched, seconds)
