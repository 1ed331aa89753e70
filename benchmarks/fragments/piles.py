"""Simulated piles with a fifth of the pieces missing and strays added: what is rebuilt, and is confidence honest?"""

import argparse

import numpy as np
from scipy.sparse.csgraph import connected_components

from imagine_models.fragments.collection import Collection
from imagine_models.fragments.results import Placement, Reassembly
from imagine_training.data.fracture import Pile, excavated

SOLID_JOIN = 0.05  # of the smaller piece's surface


def possible_joins(pile: Pile) -> int:
    """The steps that would rebuild all that still hangs together by solid joins."""
    linked = np.array([[pile.joins[a].get(b, 0) >= SOLID_JOIN for b in pile.scans] for a in pile.scans])
    return len(pile.scans) - connected_components(linked)[0]


def judged(pile: Pile, result: Reassembly) -> tuple[int, int]:
    """Right steps, and pieces outside their object's largest right cluster."""
    steps = misplaced = 0
    for built in result.objects:
        right = max(
            sum(pile.error(a.piece, b.piece, np.linalg.solve(a.matrix, b.matrix)) < 1 for b in built.pieces)
            for a in built.pieces
        )
        steps, misplaced = steps + right - 1, misplaced + len(built.pieces) - right
    return steps, misplaced


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--piles", type=int, default=4)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    counts, told, candidates = [], [], []
    for number in range(args.piles):
        first = 20_000 + 100 * number
        strays = range(first + 50, first + 60)
        pile = excavated(range(first, first + 5), strays)
        collection = Collection(pile.indices(), args.threads)
        result = collection.reassemble()
        counts.append((len(pile.scans), possible_joins(pile), *judged(pile, result)))
        for name in pile.scans:
            matches = collection.match([Placement(piece=name)])
            candidates += [(c.confidence, pile.error(name, c.piece, c.matrix) < 1) for c in matches.candidates]
            if int(name.split("-")[0]) in strays:
                told.append((not matches.fits, name in result.unplaced))
    pieces, possible, steps, misplaced = np.sum(counts, 0)
    print(f"{pieces} pieces: {steps} right steps where solid joins allow {possible}; {misplaced} pieces misplaced")
    print("of {} strays, {} told that nothing fits and {} left unplaced".format(len(told), *np.sum(told, 0)))
    confidence, right = np.array(candidates).T
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)):
        chosen = (confidence > low) & (confidence <= high)
        print(f"confidence {low} to {high}: {chosen.sum()} candidates, ", end="")
        print(f"{confidence[chosen].mean():.1%} promised, {right[chosen].mean():.1%} right")


if __name__ == "__main__":
    main()
