"""Fitting the confidence model to how often answers were really right."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from rich.progress import track
from scipy.optimize import minimize
from scipy.special import expit

from imagine_models.assembly.solution import Request
from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.runtime import CALIBRATION, SHIPPED, Models
from imagine_training.data.furniture import generate
from imagine_training.evaluation.cases import Case, generated_cases
from imagine_training.evaluation.trial import Trial, run_trial

SEED = 1  # not that of `imagine evaluate`, whose cases then test the fit
RIDGE = 0.3  # a hundred trials cannot pin down a dozen weights by themselves


def _logistic(signs: Array, right: Array, weights: Array) -> list[float]:
    mean, spread = signs.mean(0), signs.std(0)
    constant = spread < 1e-9
    standard = np.where(constant, signs, (signs - mean) / np.where(constant, 1, spread))

    def loss(slopes: Array) -> tuple[float, Array]:
        logits, pull = standard @ slopes, RIDGE * np.where(constant, 0.01, 8) * slopes
        value = weights @ (np.logaddexp(0, logits) - right * logits) + pull @ slopes / 2
        return value, standard.T @ (weights * (expit(logits) - right)) + pull

    # No good sign may count against an answer, whatever a small sample happens to suggest.
    bounds = [(None if flat else 0, None) for flat in constant]
    slopes = minimize(loss, np.zeros(signs.shape[1]), jac=True, bounds=bounds).x / np.where(constant, 1, spread)
    slopes[np.argmax(constant & (mean == 1))] -= (slopes * mean)[~constant].sum()
    return slopes.round(4).tolist()


def calibrate(trials: Sequence[Trial]) -> dict[str, list[float]]:
    """The contents of a model folder's calibration file. One case's parts err together, so they share its weight."""
    parts, wholes = zip(*((trial.signs[0][trial.searched], trial.signs[1]) for trial in trials), strict=True)
    rights = [trial.score.right[trial.searched] for trial in trials]
    shares = np.concatenate([np.full(len(right), 3 / len(right)) for right in rights])
    return {
        "part": _logistic(np.concatenate(parts), np.concatenate(rights), shares),
        "assembly": _logistic(np.array(wholes), np.array([right.all() for right in rights]), np.ones(len(trials))),
    }


def _harder(case: Case, rng: np.random.Generator) -> Case:
    """The case with its meshes a little out of proportion with the picture, as real ones often are."""
    stretch = np.exp(rng.normal(0, rng.choice((0, 0.03, 0.07)), 3))
    parts = tuple(Mesh(part.vertices * stretch, part.faces) for part in case.item.parts)
    return replace(case, item=replace(case.item, parts=parts))


def calibrate_folder(folder: Path, count: int) -> None:
    """Fit a model folder's confidence on `count` generated cases. With none, it keeps its own or the shipped one."""
    if not (folder / CALIBRATION).exists():
        (folder / CALIBRATION).write_bytes((SHIPPED / CALIBRATION).read_bytes())
    if count:
        models, rng = Models.load(folder), np.random.default_rng(SEED)
        cases = track(generated_cases(generate, count, SEED), "Calibrating", total=count)
        trials = [run_trial(_harder(case, rng), models, Request()) for case in cases]
        (folder / CALIBRATION).write_text(json.dumps(calibrate(trials)) + "\n")
