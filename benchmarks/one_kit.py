"""One set of parts that builds two things: does the answer follow the picture?

The second thing is a generated item with the parts at one level, such as a shelf or stretchers, moved up or down.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

import numpy as np

from imagine_models.assembly.solution import Request
from imagine_models.geometry.mesh import Mesh, rigid
from imagine_models.metrics.reference import accuracy
from imagine_models.metrics.truth import Truth
from imagine_models.runtime import Models
from imagine_training.data.furniture import generate
from imagine_training.data.furniture.contact import touching
from imagine_training.data.item import Item, extent
from imagine_training.data.pictures import KINDS
from imagine_training.evaluation.cases import Case, drawn
from imagine_training.evaluation.trial import run_trial

SEED, MOST_PARTS = 50_000, 20
SLIDES = (0.2, 0.35)  # of the item's height


def other_build(item: Item, rng: np.random.Generator) -> Item | None:
    """The item with some parts at another height, where they touch the same parts as before."""
    lows, highs = np.array([extent([part]) for part in item.parts])[..., 1].T
    height, levels, touches = highs.max(), (lows + highs) / 2, touching(item.parts)
    for part in rng.permutation(len(levels)):
        slide = rng.choice((-1, 1)) * rng.uniform(*SLIDES) * height
        slid = (np.abs(levels - levels[part]) < 0.03 * height) & (highs - lows < 0.15 * height)
        if slid.any() and lows[slid].min() > max(-slide, 0.01) and highs[slid].max() < height - max(slide, 0.01):
            motions = rigid(np.tile(np.eye(3), (len(slid), 1, 1)), np.outer(slid, (0, slide, 0)))
            other = replace(item, parts=tuple(map(Mesh.moved, item.parts, motions)))
            if np.array_equal(touching(other.parts), touches) and Truth(item.parts).score(motions).sr == 0:
                return other
    return None


def pairs(rng: np.random.Generator) -> Iterator[tuple[Item, Item]]:
    for item in (generate(rng) for _ in count()):
        if len(item.parts) <= MOST_PARTS and (other := other_build(item, rng)):
            yield item, other


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kits", type=int, default=24)
    args = parser.parse_args()

    models, rng, rows = Models.load(), np.random.default_rng(SEED), []
    for number, builds in enumerate(islice(pairs(rng), args.kits)):
        kind = KINDS[number % len(KINDS)]
        for shown, other in (builds, builds[::-1]):
            trial = run_trial(Case(str(number), kind, shown, drawn(shown, kind, rng)), models, Request())
            answer = [part.moved(motion) for part, motion in zip(trial.parts, trial.motions, strict=True)]
            rows.append([accuracy(answer, build.parts).pa for build in (shown, other)])
    own, rival = np.transpose(rows)
    print(f"{len(rows)} answers: {(own > rival).sum()} nearer to the build shown, {(own < rival).sum()} to the other")
    print(f"PA {own.mean():.1%} against the build shown, {rival.mean():.1%} against the other")


if __name__ == "__main__":
    main()
