"""One judge for poses from every source: a small network on how two pieces meet, fitted on simulated fractures."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from imagine_models.fragments.contact import Sum
from imagine_models.geometry.mesh import Array

WEIGHTS = Path(__file__).with_name("verifier.json")
CALIBRATED_PIECES = 128  # in a larger collection, wrong poses grow with its size and right ones do not


def clash(sums: Array) -> Array:
    """The area that takes up another piece's room, from sums (`SUMS`, ...)."""
    return sums[Sum.SUNK] + 3 * sums[Sum.DEEP] + sums[Sum.DOUBLED]


def features(sums: Array) -> Array:
    """What the network sees (n, k) of sums (n, `SUMS`). None depends on the unit. Constants stand in for no data."""
    s = sums.T
    contact, rim, seam = s[Sum.CONTACT] + 2, s[Sum.RIM] + 3, s[Sum.SEAM] + 2
    fine = s[Sum.FINE_SHARED] / (s[Sum.FINE_POWER] + 0.01 * contact)
    coarse = s[Sum.COARSE_SHARED] / (s[Sum.COARSE_POWER] + 0.01 * contact)
    gap, slack = (s[Sum.GAP] + 0.3) / contact, (s[Sum.SLACK] + 0.2) / contact
    columns = [
        np.log(contact),
        np.log(s[Sum.SHARE] + 0.003),
        np.log(gap),
        np.log(gap / slack),
        s[Sum.SNUG] / contact,
        np.log((s[Sum.TILT] + 0.6) / contact),
        s[Sum.WEIGHT] / contact,
        fine,
        coarse,
        np.arcsinh((fine + coarse) * np.sqrt(contact) / 5),
        np.log(s[Sum.FINE_POWER] / contact + 0.005),
        np.log(s[Sum.COARSE_POWER] / contact + 0.005),
        np.log(s[Sum.BEND] / contact + 0.003),
        np.log((s[Sum.AJAR] + 1) / contact + 0.01),
        np.log((s[Sum.OPEN] + 1) / contact + 0.01),
        np.log((clash(s) + 1) / contact + 0.02),
        rim / np.sqrt(contact + 20),
        s[Sum.OVERHANG] / rim,
        s[Sum.SEAM] / rim,
        np.log(seam),
        np.log((s[Sum.STEP] + 0.5) / seam),
        np.log((s[Sum.KINK] + 0.5) / seam),
        (s[Sum.UNLIKE] + 0.8) / seam,
        s[Sum.ROUGHER] / seam,
    ]
    return np.stack(columns, 1)


@cache
def weights() -> dict[str, Array]:
    return {name: np.array(value) for name, value in json.loads(WEIGHTS.read_text()).items()}


def scores(sums: Array) -> Array:
    """The log-odds (n,) that each pose is right, among the poses that the search proposes."""
    net, seen = weights(), features(sums)
    return np.tanh(seen @ net["hidden"] + net["offsets"]) @ net["output"] + seen @ net["direct"] + net["bias"]


def confidence(score: float, pieces: int) -> float:
    """The chance that a pose is right, given that it was sought among this many pieces."""
    slope, offset = weights()["calibration"]
    return float(expit(slope * score + offset - np.log(max(pieces / CALIBRATED_PIECES, 1))))
