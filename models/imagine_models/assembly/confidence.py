"""The chance that each part, and the whole, is right: a logistic model of what the search saw."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, softmax

from imagine_models.assembly.appearance import RELIEF
from imagine_models.assembly.attempt import Attempt
from imagine_models.assembly.checks import agreements
from imagine_models.assembly.comparison import part_errors, signatures
from imagine_models.geometry.mesh import Array

RIVALS = 200
HEATS = (1.5, 6.0)  # in nats: the rivals that nearly won, and those that were merely plausible
WITHIN = (0.06, 0.025)  # in the kit's unit: about the threshold of part accuracy, and well within it
MISMATCH = 0.66  # image agreement below which the picture more likely shows something else
MOST_MISSING = 2  # things shown that no part fills; with more, the picture is at best on that line
FADING = 0.1  # over so much on each side of it, all confidence goes: the model was fitted on true pictures alone
# Not fitted: a fastener in a hole of its size, as a share of the whole's chance; and one in none.
SEATED, GUESSED = 0.6, 0.05


def signs(found: Attempt) -> tuple[Array, Array]:
    """Signs that each part (N, k) of the answer is right, and that the whole (k,) is. More is always better."""
    judge, rivals, searched = found.search.judge, found.pool[:RIVALS], found.searched
    signed = signatures(judge.scene.bodies, rivals.poses)
    errors = part_errors(judge.scene.kit.group, signed[0], signed)
    votes = [softmax(-rivals.energy / heat) @ (errors < within) for heat in HEATS for within in WITHIN]
    own = np.column_stack([*votes, -np.arcsinh(rivals.strain[0]), -rivals.surprise[0] / 10, -judge.doubts(rivals)])
    misfits = np.log(1.02 - np.array(agreements(judge.evidence, rivals.looks[0])))
    shared = np.array([1, *own[searched].mean(0), *-misfits, -rivals.looks[0, RELIEF], -np.log(searched.sum())])
    return np.column_stack([own, np.tile(shared, (len(own), 1))]), np.concatenate([own[searched].min(0), shared])


def confidences(found: Attempt, calibration: Mapping[str, Sequence[float]], agreement: float) -> tuple[Array, float]:
    """Each part's chance, and the chance that all are right but for the fasteners."""
    of_parts, of_whole = signs(found)
    shown = float(np.interp(agreement, (MISMATCH - FADING, MISMATCH + FADING), (GUESSED, 1)))
    parts = np.where(found.search.pinned, 1.0, shown * expit(of_parts @ calibration["part"]))
    whole = min(shown * float(expit(of_whole @ calibration["assembly"])), float(parts[found.searched].min()))
    return np.select([found.seated, found.guessed], [SEATED * whole, GUESSED], parts), whole


def rival_chances(chance: float, excess: Array) -> list[float]:
    """Rivals with so much more energy share what the answer leaves, with one more share for all that were not found."""
    odds = np.exp(-excess / HEATS[-1])
    return np.minimum(chance * odds, (1 - chance) * odds / (1 + odds.sum())).tolist()
