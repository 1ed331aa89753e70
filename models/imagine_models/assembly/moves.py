"""Changes worth trying on an assembly: parts to re-place, and flips, swaps and slides that need no network."""

from bisect import bisect
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from imagine_models.assembly.describe import SAME_GRID, outline_distances
from imagine_models.assembly.physics import masses, mirror_partners
from imagine_models.assembly.placement import from_poses, to_poses, upright_boxes
from imagine_models.assembly.scene import Scene
from imagine_models.assembly.snaps import snaps
from imagine_models.geometry.mesh import Array, rigid
from imagine_models.geometry.turns import CELLS, MIRROR_X, MIRROR_Z, TURNED, TURNS, nearest_turn, reorder

AFTER = nearest_turn(TURNS[:, None] @ TURNS)  # AFTER[a, b]: turn b, then turn a
SLIDES = np.array([0.018, 0.035, 0.055, 0.08, 0.12, 0.17, 0.24, 0.34])
LEANS, SPINS = np.array([0.05, 0.1, 0.17, 0.27, 0.45]), np.pi / np.array([16, 8, 6, 4, 3, 2, 1])
WAYS = (0.33, 0.58, 0.71, 0.85, 0.9)  # the running total of the chances of a nudge's directions
UP, SAME = np.array([0.0, 1, 0]), np.eye(3)
SIMILAR = 0.35  # boxes whose sides differ by less than this share could be mistaken for each other


def loose_sets(group: Array, order: Array, heights: Array, blame: Array, count: int, rng: np.random.Generator) -> Array:
    """Sets of parts (count, N) for the network to place again, those with more `blame` the more often."""
    sets = np.zeros((count, len(group)), bool)
    for loose in sets:
        suspects = rng.choice(len(group), 4, p=blame / blame.sum())
        way = rng.random()
        if way < 0.55:
            loose[:] = np.isin(group, group[suspects[: rng.integers(1, 5)]])
        elif way < 0.65:
            loose[suspects[: rng.integers(1, 3)]] = True
        elif way < 0.85:
            loose[order[np.argmax(group[order] == group[suspects[0]]) :]] = True
        else:
            loose[:] = rng.choice((-1, 1)) * (heights - heights[suspects[0]]) > -0.02
    return sets


def _similar(sizes: Array, others: Array) -> Array:
    return np.abs(np.log((sizes + 0.05) / (others + 0.05))).max(-1) < SIMILAR


def _flips(scene: Scene, turns: Array, values: Array, sets: list[Array]) -> Iterator[tuple[Array, Array]]:
    """Parts turned within their own boxes, where that makes a difference."""
    for parts in sets:
        outline = scene.kit.outlines[parts[0], TURNED[turns[parts[0]]]]
        turned = outline[TURNED]
        alike = cdist(turned, turned, "sqeuclidean") < SAME_GRID / 8
        fitting = _similar(turned[:, CELLS:], outline[CELLS:]) & (alike.argmax(1) == np.arange(len(TURNS)))
        for flip in np.flatnonzero(fitting)[1:]:
            flipped = turns.copy()
            flipped[parts] = AFTER[flip, turns[parts]]
            yield flipped, values


def _swaps(scene: Scene, turns: Array, values: Array, groups: list[Array]) -> Iterator[tuple[Array, Array]]:
    """Two groups of about the same size in each other's places."""
    outlines = scene.kit.outlines
    sizes, placed = np.sort(outlines[:, CELLS:]), np.take_along_axis(outlines, TURNED[turns], 1)
    for index, ones in enumerate(groups):
        for others in groups[:index]:
            if _similar(sizes[ones[0]], sizes[others[0]]):
                count = min(len(ones), len(others))
                for here, there in ((ones[:count], others[:count]), (ones[-count:], others[-count:])):
                    swapped, moved = turns.copy(), values.copy()
                    for part, slot in zip([*here, *there], [*there, *here], strict=True):
                        swapped[part], moved[part] = (
                            outline_distances(outlines[part], placed[[slot]]).argmin(),
                            values[slot],
                        )
                    yield swapped, moved


def _one_of(values: Sequence[float] | Array, rng: np.random.Generator) -> float:
    return values[int(rng.random() * len(values))]  # `rng.choice` takes ten times as long


def _turn_about(vector: Array) -> Array:
    return Rotation.from_rotvec(vector).as_matrix()


def _copies(scene: Scene, poses: Array, parts: Array, middle: Array, rng: np.random.Generator) -> Iterator[Array]:
    """A group rebuilt from one of its parts: mirrored across the middle, or spaced evenly around it."""
    count, source = len(parts), rng.choice(parts)
    patterns = [[_turn_about(UP * 2 * np.pi * step / count) for step in range(count)]] if count <= 8 else []
    patterns += {2: [[SAME, MIRROR_X], [SAME, MIRROR_Z]], 4: [[SAME, MIRROR_X, MIRROR_Z, MIRROR_X @ MIRROR_Z]]}.get(
        count, []
    )
    outlines, others = scene.kit.outlines, [source, *parts[parts != source]]
    for pattern in patterns:
        copied, left = poses.copy(), list(others)
        for motion in pattern:
            # A mirror image is reached by a turn of whichever part is shaped like the mirrored source.
            flip = MIRROR_X if np.linalg.det(motion) < 0 else SAME
            wanted = outlines[source, reorder(flip)][None]
            errors = np.array([outline_distances(outlines[part], wanted)[0] for part in left])
            choice, turn = np.unravel_index(errors.argmin(), errors.shape)
            rotation = motion @ poses[source, :3, :3] @ flip @ TURNS[turn]
            copied[left.pop(choice)] = rigid(rotation, middle + motion @ (poses[source, :3, 3] - middle))
        yield copied


def _nudge(poses: Array, heights: Array, parts: Array, middle: Array, rng: np.random.Generator) -> Array:
    """One set slid, leaned or spun: all together, mirrored about the middle, or each along its own radius."""
    offsets = (poses[parts, :3, 3] - middle) * (1, 0, 1)
    sides = np.where(offsets < -0.01, -1, 1)
    outward = offsets / (np.linalg.norm(offsets, axis=1, keepdims=True) + 1e-9)
    ways: list[ArrayLike] = [UP, (0, 0, 1), sides * (0, 0, 1), sides * (1, 0, 0), (1, 0, 0), outward]
    way = np.full(offsets.shape, _one_of((-1, 1), rng)) * ways[bisect(WAYS, rng.random())]
    nudged, kind = poses.copy(), rng.random()
    if kind < 0.72:
        nudged[parts, :3, 3] += way * _one_of(SLIDES, rng)
        return nudged
    if way[0, 1]:  # upright, so spin instead: each part on the spot, or the whole set about the middle
        turns = _turn_about(way * _one_of(SPINS, rng) * (sides[:, :1] * sides[:, 2:] if kind < 0.8 else 1))
        pivots = poses[parts, :3, 3] if kind < 0.9 else middle
    else:  # lean about the top, the centre or the foot
        turns = _turn_about(np.cross(UP, way) * _one_of(LEANS, rng))
        pivots = poses[parts, :3, 3] + UP * _one_of((-1, 0, 1), rng) * heights[parts, None]
    arms = (poses[parts, :3, 3] - pivots)[..., None]
    nudged[parts] = rigid(turns @ poses[parts, :3, :3], pivots + (turns @ arms)[..., 0])
    return nudged


def _sweep(poses: Array, levels: Array, half: Array, parts: Array, count: int, rng: np.random.Generator) -> Array:
    """One set at each of `count` heights from the floor to the top: only the picture says where a shelf goes."""
    low, high = (levels - half).min() + half[parts[0]], (levels + half).max() - half[parts[0]]
    count = min(count, int((high - low) / SLIDES[0]))
    swept = np.tile(poses, (count, 1, 1, 1))
    swept[:, parts, 1, 3] += (
        low + (np.arange(count) + rng.random()) / max(count, 1) * (high - low) - levels[parts[0]]
    )[:, None]
    return swept


def geometric_moves(
    scene: Scene, poses: Array, pinned: Array, blame: Array, count: int, rng: np.random.Generator
) -> Array:
    """About `count` variations (B, N, 4, 4) of an assembly, each changing one set of parts that belong together."""
    group = scene.kit.group
    turns, values = from_poses(scene.kit, poses)
    half = upright_boxes(scene.kit, poses[:, :3, :3])[1]
    middle = ((values[:, 3:] - half).min(0) + (values[:, 3:] + half).max(0)) / 2
    partner = mirror_partners(group, *masses(scene.bodies, poses), 0, middle[0])[0]
    groups = [np.flatnonzero((group == first) & ~pinned) for first in np.unique(group[~pinned])]
    pairs = {tuple(sorted({part, partner[part]})) for part in np.flatnonzero(~pinned & ~pinned[partner])}
    sets = [np.array(parts) for parts in sorted(pairs | {tuple(parts) for parts in groups})]
    singles = [np.array([part]) for parts in groups if len(parts) > 1 for part in parts]
    # What is at one height, or above it, often belongs together: a seat with its rails, or a whole back.
    levels = values[:, 4]
    layers = [
        np.flatnonzero(~pinned & chosen)
        for level in levels[[parts[0] for parts in groups]]
        for chosen in (np.abs(levels - level) < 0.06, levels > level - 0.02)
    ]

    listed = [*_flips(scene, turns, values, sets + singles), *_swaps(scene, turns, values, groups)]
    listed = [(turns, values)] + [listed[index] for index in rng.permutation(len(listed))[: count // 3]]
    new_turns, new_values = (np.array(column) for column in zip(*listed, strict=True))
    changed = (new_turns != turns) | (new_values != values).any(-1)
    moves = list(np.where(changed[..., None, None], to_poses(scene.kit, new_turns, new_values), poses)[1:])
    # Legs stand about the middle of what they carry, which a back or an arm may put off the middle of the whole.
    hubs = [middle, values[np.argmax(half[:, 0] * half[:, 2]), 3:]]
    for parts in groups:
        moves += _copies(scene, poses, parts, hubs[rng.integers(2)], rng) if len(parts) > 1 else []
    movable = 3 * sets + layers + singles[::3]
    odds = np.array([blame[parts].mean() for parts in movable])
    movable = [movable[index] for index in rng.choice(len(movable), count, p=odds / odds.sum())]
    moves += snaps(scene.kit, poses, values[:, 3:], half, movable, count // 2, rng)
    for index in rng.integers(len(movable), size=max(count - len(moves), count // 4)):
        moves.append(_nudge(poses, half[:, 1], movable[index], hubs[index % 2], rng))
    suspects = sets + singles
    odds = np.array([blame[parts].mean() ** 3 * (np.ptp(levels[parts]) < 0.02) for parts in suspects]) + 1e-9
    swept = _sweep(poses, levels, half[:, 1], suspects[rng.choice(len(odds), p=odds / odds.sum())], count // 4, rng)
    every = np.array([*moves, *swept])
    return every[np.lexsort((every != poses).any((2, 3)).T)]  # neighbours that change the same parts are cheap to judge
