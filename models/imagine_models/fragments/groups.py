"""Several pieces at once: whether two groups go together, and refining all their poses jointly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import expit

from imagine_models.fragments.contact import Sum, measured
from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.icp import DAMPING, FEWEST, LEVER, closeness, pair_equations
from imagine_models.fragments.verifier import clash, scores
from imagine_models.geometry.mesh import Array, rigid

Group = Mapping[Fragment, Array]  # each piece's pose, `group_from_piece`

LOOSE = (10, 7, 5, 3.5, 2.5, 2, 1.5)  # each step's reach in tolerances, for poses that are a few degrees off
TIGHT = (5, 3, 2, 1.5)
BURIED = 0.04  # with this share of its surfels deep in another, a piece is past what ICP can mend
CLASH = 0.2  # the area that may lie within other pieces, as a share of the contact
TOUCHING = 16  # the least contact, in squared spacings on both pieces, that makes a join
# Two whole objects offer each other many chance fits, and accepting one misplaces every piece of the smaller.
STAKE = 3.0  # log-odds against a join, times the logarithm of that count
LOOP_BONUS = 2.0  # log-odds for each further piece that a pose also fits: wrong poses close no loops


@dataclass(frozen=True)
class Touch:
    fixed: Fragment
    moving: Fragment
    sums: Array
    score: float

    def other(self, piece: Fragment) -> Fragment:
        return self.moving if piece is self.fixed else self.fixed

    @property
    def area(self) -> float:
        return float(self.sums[Sum.SHARE] * min(self.fixed.area, self.moving.area))


@dataclass(frozen=True)
class Attachment:
    """`pose` takes the moving group into the fixed one's frame. `touches` are its contacts, the largest first."""

    pose: Array
    score: float
    touches: list[Touch]


def carried(group: Group, pose: Array) -> dict[Fragment, Array]:
    return {piece: pose @ own for piece, own in group.items()}


def _between(poses: Group, fixed: Fragment, moving: Fragment) -> Array:
    return np.linalg.solve(poses[fixed], poses[moving])


def _meeting(bodies: Sequence[Group]) -> tuple[list[tuple[Fragment, Fragment]], float]:
    """The pieces of different bodies that come close, the larger first, and the most that one is buried in another."""
    poses = {piece: pose for body in bodies for piece, pose in body.items()}
    pairs, buried = [], 0.0
    for first, second in combinations(bodies, 2):
        for a, b in product(first, second):
            if np.linalg.norm(poses[a][:3, 3] - poses[b][:3, 3]) < a.reach + b.reach:
                fixed, moving = (a, b) if a.area >= b.area else (b, a)
                near, deep = closeness(fixed.surface, moving.surface, _between(poses, fixed, moving))
                buried = max(buried, deep)
                if near >= FEWEST:
                    pairs.append((fixed, moving))
    return pairs, buried


def _relaxed(bodies: Sequence[Group], pairs: list[tuple[Fragment, Fragment]], reaches: Sequence[float]) -> Array:
    """Gauss-Newton on all contacts at once. Returns each rigid body's motion (n, 4, 4); the first stays put."""
    motions = np.tile(np.eye(4), (len(bodies), 1, 1))
    if not pairs:
        return motions
    body_of = {piece: index for index, body in enumerate(bodies) for piece in body}
    pivot = np.mean([bodies[body_of[moving]][moving][:3, 3] for _, moving in pairs], 0)
    lever = LEVER * pairs[0][0].surface.spacing
    for reach in reaches:
        poses = {piece: motions[index] @ bodies[index][piece] for piece, index in body_of.items()}
        matrix, vector = np.zeros((len(bodies), 6, len(bodies), 6)), np.zeros((len(bodies), 6))
        for fixed, moving in pairs:
            turn, i, j = poses[fixed][:3, :3], body_of[fixed], body_of[moving]
            own_pivot = (pivot - poses[fixed][:3, 3]) @ turn
            system = pair_equations(
                fixed.surface, moving.surface, _between(poses, fixed, moving), float(reach), own_pivot
            )
            to_group = np.zeros((6, 6))
            to_group[:3, :3], to_group[3:, 3:] = turn * LEVER * fixed.surface.spacing / lever, turn
            block, pull = to_group @ system[:, :6] @ to_group.T, to_group @ system[:, 6]
            matrix[[i, j], :, [i, j]] += block
            matrix[[i, j], :, [j, i]] -= block
            vector[[i, j]] += -pull, pull
        free = 6 * (len(bodies) - 1)
        steps = np.linalg.solve(matrix[1:, :, 1:].reshape(free, free) + DAMPING * np.eye(free), vector[1:].ravel())
        steps = steps.reshape(-1, 6)
        turns = Rotation.from_rotvec(steps[:, :3] / lever).as_matrix()
        motions[1:] = rigid(turns, pivot + steps[:, 3:] - turns @ pivot) @ motions[1:]
    return motions


def refined(group: Group, reaches: Sequence[float] = TIGHT) -> dict[Fragment, Array]:
    """Every piece moved to suit all its neighbours, which spreads the error around each loop."""
    bodies = [{piece: pose} for piece, pose in group.items()]
    motions = _relaxed(bodies, _meeting(bodies)[0], reaches)
    return {piece: motion @ pose for (piece, pose), motion in zip(group.items(), motions, strict=True)}


def _touches(poses: Group, pairs: list[tuple[Fragment, Fragment]]) -> list[Touch]:
    sums = [measured(a.surface, b.surface, _between(poses, a, b)[None]) for a, b in pairs]
    touches = [Touch(a, b, own[0], float(scores(own)[0])) for (a, b), own in zip(pairs, sums, strict=True)]
    return sorted(touches, key=lambda touch: -touch.area)


def joins(group: Group) -> list[Touch]:
    pairs = _meeting([{piece: pose} for piece, pose in group.items()])[0]
    return [touch for touch in _touches(group, pairs) if touch.sums[Sum.CONTACT] >= TOUCHING]


def attached(fixed: Group, moving: Group, pose: Array, seed: Touch) -> Attachment | None:
    """Judge a pose that one pair of pieces suggests against all the others. None if it runs through any.

    A face that is already joined is out for that reason: whatever lies against it runs through its neighbour.
    """
    if len(fixed) == len(moving) == 1:
        return Attachment(pose, seed.score, [seed])
    bodies = [fixed, carried(moving, pose)]
    pairs, buried = _meeting(bodies)
    if buried > BURIED or not pairs:
        return None
    if len(pairs) > 1:
        pose = _relaxed(bodies, pairs, LOOSE[1:])[1] @ pose
    touches = _touches({**fixed, **carried(moving, pose)}, pairs)
    total = np.sum([touch.sums for touch in touches], 0)
    if clash(total) > CLASH * total[Sum.CONTACT]:
        return None
    touches = touches[:1] + [touch for touch in touches[1:] if touch.sums[Sum.CONTACT] >= TOUCHING]
    together, alone = float(scores(total[None])[0]), sorted(touch.score for touch in touches)
    # The groups are rigid here, so their own small errors count against the sum: the best pair makes up for half.
    score = max(together, (together + alone[-1]) / 2) + LOOP_BONUS * float(expit(np.array(alone[:-1]) + 2).sum())
    return Attachment(pose, score - STAKE * float(np.log(min(len(fixed), len(moving)))), touches)
