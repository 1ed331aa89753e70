"""The chance that each part, and the whole, is right: a logistic model of what the search saw."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, softmax

from imagine_models.assembly.checks import agreements
from imagine_models.assembly.comparison import part_errors, signatures
from imagine_models.assembly.energy import Candidates, Judge
from imagine_models.geometry.mesh import Array

RIVALS = 200
HEATS = (3.0, 12.0)  # in nats: the rivals that nearly won, and those that were merely plausible
AGREEING = 0.06  # in the kit's unit, about the threshold of part accuracy


def part_signs(judge: Judge, pool: Candidates) -> Array:
    """Signs (N, k) that each part of the first of the ranked candidates is right or wrong."""
    rivals, bodies = pool[:RIVALS], judge.scene.bodies
    signed = signatures(bodies, rivals.poses)
    agree = part_errors(bodies.group, signed[0], signed) < AGREEING
    votes = [softmax(-rivals.energy / heat) @ agree for heat in HEATS]
    outline, lines = agreements(judge.evidence, pool.looks[0])
    own = [*votes, np.log1p(pool.strain[0]), pool.surprise[0] / 10]
    whole = [1, *(sign.mean() for sign in own), np.log(1.02 - outline), np.log(1.02 - lines), np.log(len(bodies.area))]
    return np.column_stack([*own, np.tile(whole, (len(bodies.area), 1))])


def assembly_signs(parts: Array) -> Array:
    """Signs that the whole is right: those that its parts share, and the worst of their own."""
    return np.concatenate([parts[:, :2].min(0), parts[:, 2:4].max(0), parts[0, 4:]])


def confidences(signs: Array, calibration: Mapping[str, Sequence[float]]) -> tuple[Array, float]:
    parts = expit(signs @ calibration["part"])
    return parts, float(min(expit(assembly_signs(signs) @ calibration["assembly"]), parts.min()))
