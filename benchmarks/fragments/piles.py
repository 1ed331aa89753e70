"""Simulated piles with a fifth of the pieces missing and strays added: what is rebuilt, and is confidence honest?"""

import argparse

import numpy as np
from scipy.sparse.csgraph import connected_components

from imagine_models.fragments.collection import Collection
from imagine_models.fragments.results import Placement, Reassembly
from imagine_models.geometry.mesh import Array
from imagine_training.data.fracture import Pile, excavated, random_pile

SOLID_JOIN = 0.05  # of the smaller piece's surface


def judged(pile: Pile, result: Reassembly, seed: int) -> tuple[int, int, int]:
    """For one object: the joins that would rebuild all that hangs together solidly, those made, and pieces misplaced.

    A piece is misplaced if it is outside the largest right cluster of the group that it was put in.
    """
    names = [name for name in pile.scans if name.startswith(f"{seed}-")]
    cluster_of, misplaced = {name: name for name in names}, 0
    for built in result.objects:
        clusters = [
            [b.piece for b in built.pieces if pile.error(a.piece, b.piece, np.linalg.solve(a.matrix, b.matrix)) < 1]
            for a in built.pieces
        ]
        right = max(clusters, key=len)
        cluster_of.update(dict.fromkeys(right, right[0]))
        misplaced += sum(placed.piece in names and placed.piece not in right for placed in built.pieces)
    shares = np.array([[pile.joins[a].get(b, 0) for b in names] for a in names])
    count, solid = connected_components(shares >= SOLID_JOIN)
    rebuilt = {(body, cluster_of[name]) for body, name in zip(solid, names, strict=True)}
    return len(names) - count, len(names) - len(rebuilt), misplaced


def whole_and_alone(seed: int, threads: int) -> tuple[int, int, int]:
    """The control: what the scans allow with no piece missing and none added."""
    pile = random_pile([seed])
    return judged(pile, Collection(pile.indices(), threads).reassemble(), seed)


def report(title: str, counts: Array) -> None:
    print("{}, {} objects: of {} joins {} made; {} pieces misplaced".format(title, len(counts), *counts.sum(0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--piles", type=int, default=4)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    counts, controls, told, candidates = [], [], [], []
    for number in range(args.piles):
        first = 20_000 + 100 * number
        objects, strays = range(first, first + 5), range(first + 50, first + 60)
        pile = excavated(objects, strays)
        collection = Collection(pile.indices(), args.threads)
        result = collection.reassemble()
        counts += [judged(pile, result, seed) for seed in objects]
        controls += [whole_and_alone(seed, args.threads) for seed in objects]
        for name in pile.scans:
            matches = collection.match([Placement(piece=name)])
            candidates += [(c.confidence, pile.error(name, c.piece, c.matrix) < 1) for c in matches.candidates]
            if int(name.split("-")[0]) in strays:
                told.append((not matches.fits, name in result.unplaced))
    piled, alone = np.array(counts), np.array(controls)
    report("whole and alone", alone)
    report("in the piles", piled)
    report("in the piles, those rebuilt in full when whole and alone", piled[alone[:, 0] == alone[:, 1]])
    print("of {} strays, {} told that nothing fits and {} left unplaced".format(len(told), *np.sum(told, 0)))
    confidence, right = np.array(candidates).T
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)):
        chosen = (confidence > low) & (confidence <= high)
        print(f"confidence {low} to {high}: {chosen.sum()} candidates, ", end="")
        print(f"{confidence[chosen].mean():.1%} promised, {right[chosen].mean():.1%} right")


if __name__ == "__main__":
    main()
