"""Fit the verifier and its confidence on simulated fractures, and write them into the library. A few minutes."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from imagine_models.fragments import verifier
from imagine_models.fragments.collection import Collection, warm_up
from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.pairs import Effort, met
from imagine_models.fragments.results import Placement
from imagine_models.fragments.search import by_size
from imagine_models.geometry.mesh import Array
from imagine_training.data.fracture import excavated, random_pile

EFFORT = Effort(faces=100, edges=200, rough=70, closer=8, final=4, key_edges=3)
UNRELATED = 12  # pairs for each object that do not touch, within it and with other objects
BATCH = 10  # objects that one process mixes
WRONG = 2  # poses between right and this far off teach nothing
HIDDEN, DECAY, NETWORKS = 12, 3.0, 3
CALIBRATION_PILES = (1, 1, 1, 1, 1, 1, 2, 2, 4, 4, 12)  # objects in each


def examples(first: int) -> tuple[Array, Array]:
    """The features of the poses that the search proposes for a batch of objects, and whether each is right."""
    rng, sums, errors = np.random.default_rng(first), [], []
    earlier: list[Fragment] = []
    for seed in range(first, first + BATCH):
        pile = random_pile([seed])
        pieces = [Fragment(name, index) for name, index in pile.indices().items()]
        pairs = [(a, b) for a, b in combinations(pieces, 2) if b.name in pile.joins[a.name]]
        apart = [pair for pair in combinations(pieces, 2) if pair not in pairs]
        for choices in (apart, [(a, b) for a in pieces for b in earlier]):
            pairs += [choices[i] for i in rng.permutation(len(choices))[:UNRELATED]]
        for a, b in (by_size(*pair) for pair in pairs):
            poses, found = met(a, b, EFFORT)
            sums.append(found)
            errors += [pile.error(a.name, b.name, pose) for pose in a.in_files(b, poses)]
        earlier += pieces
    clear = (np.array(errors) < 1) | (np.array(errors) > WRONG)
    return verifier.features(np.concatenate(sums))[clear], np.array(errors)[clear] < 1


def fitted(seen: Array, right: Array, hidden: int, decay: float, seed: int = 0) -> dict[str, Array]:
    """Logistic regression with one hidden layer beside it."""
    mean, spread = seen.mean(0), seen.std(0)
    x = np.c_[(seen - mean) / spread, np.ones(len(seen))]
    width = x.shape[1]

    def parts(weights: Array) -> tuple[Array, Array, Array]:
        return weights[: width * hidden].reshape(width, hidden), weights[width * hidden : -width], weights[-width:]

    def loss(weights: Array) -> tuple[float, Array]:
        first, output, direct = parts(weights)
        layer, decayed = np.tanh(x @ first), np.r_[weights[:-1], 0]
        odds = layer @ output + x @ direct
        miss = expit(odds) - right
        slopes = np.r_[(x.T @ (miss[:, None] * output * (1 - layer**2))).ravel(), miss @ layer, miss @ x]
        return (np.logaddexp(0, odds) - right * odds).sum() + decay * decayed @ decayed / 2, slopes + decay * decayed

    start = np.random.default_rng(seed).normal(0, 0.2, width * hidden + hidden + width)
    first, output, direct = parts(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 250}).x)
    return {
        "hidden": first[:-1] / spread[:, None],
        "offsets": first[-1] - mean / spread @ first[:-1],
        "output": output,
        "direct": direct[:-1] / spread,
        "bias": direct[-1] - mean / spread @ direct[:-1],
    }


def averaged(networks: list[dict[str, Array]]) -> dict[str, Array]:
    """One wide network that gives the mean of several."""
    joined = {name: np.concatenate([n[name] for n in networks], -1) for name in ("hidden", "offsets", "output")}
    joined["output"] /= len(networks)
    return joined | {name: np.mean([n[name] for n in networks], 0) for name in ("direct", "bias")}


def answers(number: int) -> list[tuple[float, bool]]:
    """Each candidate's score, and whether it is right, for every query on a pile that the verifier has not seen."""
    first, objects = 10_000 + 100 * number, CALIBRATION_PILES[number]
    pile = excavated(range(first, first + objects), range(first + 50, first + 50 + objects))
    collection = Collection(pile.indices())
    return [
        (candidate.score, pile.error(name, candidate.piece, candidate.matrix) < 1)
        for name in pile.scans
        for candidate in collection.match([Placement(piece=name)]).candidates
    ]


def calibration() -> Array:
    """The slope and offset of `confidence`."""
    with ProcessPoolExecutor() as pool:
        scores, right = np.concatenate(list(pool.map(answers, range(len(CALIBRATION_PILES))))).T
    fit = fitted(scores[:, None], right, 0, 0.1)
    return np.r_[fit["direct"], fit["bias"]]


def write(weights: dict[str, Array]) -> None:
    verifier.WEIGHTS.write_text(json.dumps({name: np.round(value, 5).tolist() for name, value in weights.items()}))
    verifier.weights.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=220)
    args = parser.parse_args()

    warm_up()
    with ProcessPoolExecutor() as pool:
        batches = pool.map(examples, range(0, args.objects, BATCH))
        seen, right = (np.concatenate(column) for column in zip(*batches, strict=True))
    print(f"{len(right)} poses, {right.sum()} of them right", flush=True)
    network = averaged([fitted(seen, right, HIDDEN, DECAY, seed) for seed in range(NETWORKS)])
    write(network | {"calibration": np.array([1, 0])})
    write(network | {"calibration": calibration()})
    print("calibration", verifier.weights()["calibration"])


if __name__ == "__main__":
    main()
