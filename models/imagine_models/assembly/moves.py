"""Changes worth trying on an assembly: parts to re-place, and flips, swaps and slides that need no network."""

from collections.abc import Iterator

import numpy as np

from imagine_models.assembly.describe import SAME_GRID, outline_distances
from imagine_models.assembly.physics import masses, mirror_partners
from imagine_models.assembly.placement import from_poses, to_poses
from imagine_models.assembly.scene import Scene
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.turns import CELLS, TURNED, TURNS, nearest_turn

AFTER = nearest_turn(TURNS[:, None] @ TURNS)  # AFTER[a, b]: turn b, then turn a
SLIDES = np.array([0.025, 0.05, 0.08, 0.12, 0.17, 0.23, 0.3, 0.4])
LEANS = np.array([0.06, 0.13, 0.22])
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
        alike = ((turned[:, None] - turned) ** 2).sum(-1) < SAME_GRID / 8
        for flip in np.flatnonzero(_similar(turned[:, CELLS:], outline[CELLS:]) & (alike.argmax(1) == np.arange(24)))[
            1:
        ]:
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


def _nudges(values: Array, sets: list[Array], middle: float, count: int, rng: np.random.Generator) -> Array:
    """Values (count, N, 6) in which one set slides along an axis or leans, mirrored parts in mirrored ways."""
    nudged = np.tile(values, (count, 1, 1))
    side = np.where(values[:, 3] < middle - 0.01, -1, 1)
    columns = rng.choice(6, count, p=(0.1, 0.0, 0.05, 0.13, 0.45, 0.27))
    amounts = np.where(columns < 3, rng.choice(LEANS, count), rng.choice(SLIDES, count)) * rng.choice((-1, 1), count)
    for row, column, amount, index in zip(nudged, columns, amounts, rng.integers(len(sets), size=count), strict=True):
        row[sets[index], column] += amount * (side[sets[index]] if column in (2, 3) else 1)
    return nudged


def geometric_moves(scene: Scene, poses: Array, pinned: Array, count: int, rng: np.random.Generator) -> Array:
    """About `count` variations (B, N, 4, 4) of an assembly, each changing one set of parts that belong together."""
    group = scene.kit.group
    turns, values = from_poses(scene.kit, poses)
    centroids, spreads = masses(scene.bodies, poses)
    middle = (centroids[:, 0].min() + centroids[:, 0].max()) / 2
    partner = mirror_partners(group, centroids, spreads, 0, middle)[0]
    groups = [np.flatnonzero((group == first) & ~pinned) for first in np.unique(group[~pinned])]
    pairs = {tuple(sorted({part, partner[part]})) for part in np.flatnonzero(~pinned & ~pinned[partner])}
    sets = [np.array(parts) for parts in sorted(pairs | {tuple(parts) for parts in groups})]
    singles = [np.array([part]) for parts in groups if len(parts) > 1 for part in parts]
    # What is at one height, or above it, often belongs together: a seat with its rails, or a whole back.
    heights = values[:, 4]
    layers = [np.flatnonzero(~pinned & chosen) for height in heights[[parts[0] for parts in groups]]
              for chosen in (np.abs(heights - height) < 0.06, heights > height - 0.02)]  # fmt: skip

    listed = [*_flips(scene, turns, values, sets + singles), *_swaps(scene, turns, values, groups)]
    listed = [listed[index] for index in rng.permutation(len(listed))[: count // 2]]
    listed += [(turns, nudged) for nudged in _nudges(values, 3 * sets + layers, middle, count - len(listed), rng)]
    new_turns, new_values = (np.array(column) for column in zip(*listed, strict=True))
    changed = (new_turns != turns) | (new_values != values).any(-1)
    return np.where(changed[..., None, None], to_poses(scene.kit, new_turns, new_values), poses)
