"""Slides of just the length that lines a face of some parts up with a face of a neighbour."""

from collections.abc import Iterator

import numpy as np

from imagine_models.assembly.describe import KitDescription
from imagine_models.geometry.levels import AT, MIDDLE
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.turns import TURNS, nearest_turn

USUAL, LEAST = 0.05, 0.006  # lengths of a slide, in the kit's unit; refinement makes shorter ones


def _planes(kit: KitDescription, poses: Array, centres: Array, half: Array) -> list[tuple[Array, Array]]:
    """The parts' faces along each axis, then their centre lines: where they lie (N, 3, k), and how much they count."""
    inner = np.einsum("nab,nblk->knal", TURNS[nearest_turn(poses[:, :3, :3])], kit.levels)
    outer = half[..., None] * (-1, 1)
    weights = np.concatenate([np.ones_like(outer), 0.5 * (inner[AT] != 0)], 2)
    faces, middles = np.concatenate([outer, inner[AT]], 2), np.pad(inner[MIDDLE], ((0, 0), (0, 0), (1, 0)))
    return [(centres[..., None] + faces, weights), (centres[..., None] + middles, weights[..., 1:])]


def snaps(
    kit: KitDescription,
    poses: Array,
    centres: Array,
    half: Array,
    sets: list[Array],
    tries: int,
    rng: np.random.Generator,
) -> Iterator[Array]:
    """Assemblies in each of which one of the `sets` has slid, left and right mirroring each other."""
    planes, made = _planes(kit, poses, centres, half), set()
    neighbours = (np.abs(centres[:, None] - centres) - half[:, None] - half).max(2) < USUAL
    middle = ((centres - half).min(0) + (centres + half).max(0)) / 2
    for index, axis in rng.integers((len(sets), 3), size=(tries, 2)):
        parts = sets[index]
        part, near = parts[-1], neighbours[parts[-1]].copy()
        near[parts] = False
        if not near.any():
            continue
        slides = np.append(*(places[near, axis, :, None] - places[part, axis] for places, _ in planes))
        odds = np.append(*(weights[near, axis, :, None] * weights[part, axis] for _, weights in planes))
        odds = np.cumsum(odds * (np.abs(slides) > LEAST) / (1 + (slides / USUAL) ** 2) ** 1.5)
        slide = slides[np.searchsorted(odds, rng.random() * odds[-1])]
        ways = np.sign(centres[parts, axis] - middle[axis])
        ways = ways * ways[-1] if axis == 0 or (axis == 2 and rng.random() < 0.5) else np.ones(len(parts))
        if (key := (*parts, axis, round(slide / LEAST), ways.sum())) not in made:
            made.add(key)
            slid = poses.copy()
            slid[parts, axis, 3] += slide * ways
            yield slid
