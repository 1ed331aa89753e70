"""The networks propose, geometry verifies: sample many assemblies, then improve the best few, round after round."""

import itertools
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import softmax

from imagine_models import Effort
from imagine_models.assembly.comparison import agreement, consensus, distinct
from imagine_models.assembly.energy import LIKELIHOOD, Candidates, Judge, unrepeated
from imagine_models.assembly.joints import UNTIED, Ties
from imagine_models.assembly.marks import kit_marks
from imagine_models.assembly.mating import mate
from imagine_models.assembly.moves import geometric_moves, loose_sets
from imagine_models.assembly.proposer import Proposer
from imagine_models.assembly.refine import FINISH, POLISH, TIGHTEN, Schedule, refine
from imagine_models.assembly.stages import Stage
from imagine_models.geometry.mesh import Array

SAME, DIFFERENT = 0.012, 0.06  # how far some part must move, in the kit's unit, for a new candidate, or a new idea
COARSE, FINE = (8.0, 5.0, 3.0), (3.0, 2.0)  # reaches in pixels, for the steps that fit a camera
VOTERS, HEAT = 80, 8.0  # assemblies averaged into the answer, and the nats over which one's vote fades
MATED = 10.0  # nats of energy that a unit of the marks' evidence outweighs: meshes know more than a picture
DELEGATES, AGREED = 12, 150.0  # assemblies that speak for a search, and the nats that full agreement outweighs
WHIM = 0.5  # how far the order of building departs from the usual, for a second opinion
SHORTLIST = 14  # moves that the network is asked about, in each try at improving an assembly
COPIES = 12
FEWEST = 8  # samples of a batch that are kept; else it is the better half
ORDINARY = 12  # parts; budgets are stated for kits up to this size


@dataclass(frozen=True)
class Budget:
    """Each of the `searches` draws `batches` of `samples` assemblies, of which the best are `settled`; then come
    `rounds`, each improving so many of the best with `sets` and `moves`. A lone search ends by choosing among its
    `finalists`. Last, so many `matings` are tried.
    """

    batches: int
    samples: int
    settled: int
    rounds: tuple[int, ...]
    sets: int
    moves: int
    finalists: int
    matings: int
    searches: int = 1

    def for_parts(self, count: int) -> "Budget":
        """Every step costs more with more parts, so large kits take fewer of them at once."""
        share = min((ORDINARY / count) ** 0.7, 1.0)
        settled, *rounds = (max(2 * round(width * share / 2), 2) for width in (self.settled, *self.rounds))
        return replace(self, samples=max(round(self.samples * share), 8), settled=settled, rounds=tuple(rounds))


BALANCED = Budget(4, 64, 14, (8, 6, 4, 2, 2), 5, 110, 20, 24)
BUDGETS: dict[Effort, Budget] = {
    "fast": Budget(2, 16, 2, (2,), 1, 28, 1, 0),
    "balanced": BALANCED,
    # One longer search finds less energy but no more truth.
    "thorough": replace(BALANCED, matings=48, searches=5),
}


@dataclass(frozen=True)
class Search:
    """`given` (N, 4, 4) holds the poses of the `pinned` parts (N,)."""

    judge: Judge
    proposer: Proposer
    given: Array
    pinned: Array
    budget: Budget
    without: frozenset[Stage]

    def run(self, rng: np.random.Generator, threads: Executor, progress: Callable[[float], None]) -> Candidates:
        """The answer, the assembly that it was made from, then the others that were weighed in full, by energy."""
        if self.pinned.all():
            return self._sample(rng)
        count, steps = self.budget.searches, itertools.count(1)

        def step() -> None:
            progress(next(steps) / (count * len(self.budget.rounds) + 1))

        pools = [self._explored(each, threads, step) for each in rng.spawn(count)]
        pool = Candidates.together(*pools).ranked()
        pool = pool.led_by(self._agreed(pools) if count > 1 else self._reconsidered(pool, *rng.spawn(1)))
        if Stage.refinement in self.without:
            return pool
        if Stage.mating in self.without or not self.budget.matings:
            return Candidates.together(self._finished(pool), pool)
        marks = threads.submit(kit_marks, self.judge.scene)
        return Candidates.together(self._mated(self._finished(pool), marks.result(), rng), pool)

    def _explored(self, rng: np.random.Generator, threads: Executor, step: Callable[[], None]) -> Candidates:
        pool = Candidates.together(*threads.map(self._sample, rng.spawn(self.budget.batches))).ranked()
        leaders = self._leaders(pool, self.budget.settled, DIFFERENT / 2)
        pool = Candidates.together(pool, *threads.map(self._settle, leaders)).ranked()
        for index, width in enumerate(self.budget.rounds):
            step()
            informed = index > 0 and Stage.update not in self.without
            improve = partial(self._improve, self._informed(pool) if informed else self.proposer)
            leaders = self._leaders(pool, width, DIFFERENT)
            pool = Candidates.together(pool, *threads.map(improve, leaders, rng.spawn(width))).ranked()
        return pool

    def _reconsidered(self, pool: Candidates, rng: np.random.Generator) -> Candidates:
        """The best once the network has built each again in a shaken order, whose errors no search has fitted."""
        scene = self.judge.scene
        finalists = pool[distinct(scene.bodies, pool.poses, SAME, self.budget.finalists)]
        surprise = self.proposer.surprise(finalists.poses, rng.normal(0, WHIM, len(scene.meshes))[scene.kit.group])
        return finalists[[int(np.argmin(finalists.energy + LIKELIHOOD * surprise.sum(1)))]]

    def _agreed(self, pools: list[Candidates]) -> Candidates:
        """Of several searches' best assemblies, the one that the others bear out most: each errs in its own way."""
        bodies = self.judge.scene.bodies
        delegates = [pool[distinct(bodies, pool.poses, SAME, DELEGATES)] for pool in pools]
        everyone = Candidates.together(*delegates)
        votes = np.concatenate([softmax(-each.energy / HEAT) for each in delegates]) / (len(pools) - 1)
        search = np.repeat(np.arange(len(pools)), [len(each) for each in delegates])
        support = (agreement(bodies, everyone.poses) * (search[:, None] != search)) @ votes
        return everyone[[int(np.argmin(everyone.energy - AGREED * support))]]

    def _finished(self, pool: Candidates) -> Candidates:
        """The best of many fits the energy's own errors too. The mean of its near rivals lies closer to the truth, as
        does its refinement, though both have more energy.
        """
        bodies, poses = self.judge.scene.bodies, pool.poses[:1].copy()
        voters = pool[distinct(bodies, pool.poses, SAME, VOTERS)]
        poses[0, :, :3, 3] += consensus(bodies, voters.poses, softmax(-voters.energy / HEAT), self.pinned)
        mean = self.judge.judge(poses, pool.lenses[:1], pool.surprise[:1])
        return self._polished(self._polished(mean, FINISH), TIGHTEN)

    def _mated(self, answer: Candidates, marks: list[Array], rng: np.random.Generator) -> Candidates:
        """The answer with its parts' matching marks brought together, unless that spoils it."""
        judge = self.judge
        if not (mating := mate(judge.scene, marks, answer.poses[0], self.pinned, self.budget.matings, rng)):
            return answer
        mated = judge.refocused(judge.judge(mating.poses[None], answer.lenses, answer.surprise), COARSE)
        mated = self._polished(self._polished(mated, POLISH, mating.ties), TIGHTEN, mating.ties)
        before, after = judge.refocused(Candidates.together(answer, mated), FINE).energy
        return mated if after - before < MATED * mating.evidence else answer

    def _informed(self, pool: Candidates) -> Proposer:
        """The knowledge update, from the better half of the best assembly.

        It only proposes: were it to judge as well, that assembly would confirm itself.
        """
        blame = self.judge.blame(pool)
        return self.proposer.informed(pool.poses[0], self.pinned | (blame <= np.median(blame)))

    def _leaders(self, pool: Candidates, count: int, apart: float) -> list[Candidates]:
        return [pool[[row]] for row in distinct(self.judge.scene.bodies, pool.poses, apart, count)]

    def _sample(self, rng: np.random.Generator) -> Candidates:
        poses, surprise = self.proposer.complete(self.given[None], ~self.pinned[None], self.budget.samples, rng)
        likeliest = np.argsort(surprise.sum(1), kind="stable")
        rows = likeliest[distinct(self.judge.scene.bodies, poses[likeliest], SAME, len(poses))]
        lenses = self.judge.aim(poses[rows], self.judge.likely_yaws())
        found = self.judge.judge(poses[rows], lenses, surprise[rows]).ranked()
        return self.judge.refocused(found[: max(len(found) // 2, FEWEST)], COARSE)

    def _settle(self, candidate: Candidates) -> Candidates:
        """The candidate from whichever side suits it, in case the extractor took its back for its front; polished."""
        yaw = candidate.lenses[0, 0]
        lenses = [
            self.judge.aim(candidate.poses, np.array([turned]))
            for turned in (-yaw, *(yaw + np.pi / 2 * np.arange(1, 4)))
        ]
        around = candidate[[0] * len(lenses)]
        around = self.judge.judge(around.poses, np.concatenate(lenses), around.surprise).ranked()[:2]
        around = Candidates.together(candidate, self.judge.refocused(around, COARSE))
        best = self.judge.refocused(around, FINE).ranked()[:1]
        return Candidates.together(best, self._polished(best, POLISH))

    def _polished(self, candidates: Candidates, schedule: Schedule, ties: Ties = UNTIED) -> Candidates:
        judge = self.judge
        if Stage.refinement in self.without:
            return candidates
        refined = [refine(judge, candidates[[row]], self.pinned, schedule, ties) for row in range(len(candidates))]
        poses, lenses = (np.array(column) for column in zip(*refined, strict=True))
        return judge.judge(poses, lenses, self.proposer.surprise(poses))

    def _variations(self, proposer: Proposer, parent: Candidates, rng: np.random.Generator) -> list[Array]:
        """The parent with doubtful parts placed again by the network, and with plain geometric changes."""
        poses, scene = parent.poses[0], self.judge.scene
        blame = self.judge.blame(parent)
        order = proposer.order(parent.poses, ~self.pinned[None])[0]
        loose = loose_sets(scene.kit.group, order, poses[:, 1, 3], blame, self.budget.sets, rng) & ~self.pinned
        guide = partial(self.judge.guide, parent)
        placed = proposer.complete(parent.poses[[0] * len(loose)], loose, COPIES, rng, guide)[0]
        placed = placed[unrepeated(placed)[0]]
        return [placed, geometric_moves(scene, poses, self.pinned, blame, self.budget.moves, rng)]

    def _improve(self, proposer: Proposer, parent: Candidates, rng: np.random.Generator) -> Candidates:
        judge, shortlists = self.judge, []
        for poses in self._variations(proposer, parent, rng):
            like = parent[[0] * len(poses)]
            tried = Candidates.together(parent, judge.judge(poses, like.lenses, like.surprise).ranked())
            rows = distinct(judge.scene.bodies, tried.poses, SAME, SHORTLIST // 2 + 1)[1:]
            # A flip can show in the picture and yet move no mass, so the best is taken even if it seems the same.
            shortlists.append(tried[sorted({1, *rows})])
        tried = judge.refocused(Candidates.together(parent, *shortlists), (4.0, 2.5))
        tried = replace(tried, surprise=self.proposer.surprise(tried.poses))
        parent, tried = tried[:1], tried[1:].ranked()

        # Changes to different parts add up, so each one that helped alone is offered to the best so far.
        best = tried[:1]
        for row in np.flatnonzero(tried.energy < parent.energy)[1:]:
            changed, taken = ((c.poses[0] != parent.poses[0]).any((1, 2)) for c in (tried[[row]], best))
            if not (changed & taken).any():
                poses = np.where(changed[:, None, None], tried.poses[row], best.poses)
                both = judge.judge(poses, best.lenses, best.surprise + tried.surprise[row] - parent.surprise)
                best = both if both.energy < best.energy else best
        return Candidates.together(tried, self._polished(Candidates.together(best, tried[1:2]), POLISH))
