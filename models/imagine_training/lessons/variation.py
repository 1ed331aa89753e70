"""Making more of one item: other proportions, other places for its parts, and other orders to build it in."""

from dataclasses import replace

import numpy as np

from imagine_models.assembly.order import TOUCH, build_order, urgency
from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.turns import CELLS
from imagine_training.data.examples import Example, bounds
from imagine_training.data.item import Item

SLIDE, TRIES = 0.12, 8  # about how far a group slides, in the kit's unit, and the tries at finding one that can


def stretched(item: Item, factors: Array) -> Item:
    return replace(item, parts=tuple(Mesh(part.vertices * factors, part.faces) for part in item.parts))


def reproportioned(item: Item, rng: np.random.Generator) -> Item:
    """Taller or squatter, and now and then deeper or shallower, so that no family is known by its proportions."""
    return stretched(item, np.exp(rng.normal(0, (0, 0.16, 0.12 * (rng.random() < 0.4)))))


def _gaps(centres: Array, half: Array, parts: Array) -> Array:
    """Between the boxes of `parts` (N,) and those of the rest; negative where they overlap."""
    return (np.abs(centres[parts, None] - centres[~parts]) - half[parts, None] - half[~parts]).max(-1)


def _slides(example: Example, rng: np.random.Generator) -> Array:
    group, half, centres = example["group"], example["half"], example["values"][:, 3:]
    for _ in range(TRIES if np.ptp(group) else 0):
        parts, axis = group == rng.choice(group), rng.choice(3, p=(0.15, 0.55, 0.3))
        outwards = axis == 0 or (axis == 2 and rng.random() < 0.5)
        shifts = np.zeros_like(centres)
        shifts[parts, axis] = rng.normal(0, SLIDE) * (np.sign(centres[parts, axis].round(2)) if outwards else 1)
        before, after = _gaps(centres, half, parts), _gaps(centres + shifts, half, parts)
        held = ((after < TOUCH).sum(1) >= np.minimum((before < TOUCH).sum(1), 2)).all()
        inside = (np.abs(centres + shifts) + half < example["size"] / 2 + TOUCH).all()
        if held and inside and (after > np.minimum(before, 0) - TOUCH / 3).all():
            return shifts
    return np.zeros_like(centres)


def slid(item: Item, example: Example, rng: np.random.Generator) -> tuple[Item, Example]:
    """One group slid along its joints, if any can.

    The generator's parts all but dictate their places. Here only the picture tells, so the networks must heed it.
    """
    (middle, size), shifts, values = bounds(item), _slides(example, rng), example["values"].copy()
    unit = size.max() / example["size"].max()
    moves = zip(item.parts, shifts * unit, strict=True)
    item = replace(item, parts=tuple(Mesh(part.vertices + shift, part.faces) for part, shift in moves))
    centre, size = bounds(item)
    values[:, 3:] += shifts + (middle - centre) / unit
    return item, example | {"values": values, "size": size / unit}


def random_order(example: Example, rng: np.random.Generator) -> Array:
    """An order in which the parts could be placed."""
    group, centres, count = example["group"], example["values"][:, 3:], len(example["group"])
    shuffle = rng.normal(0, 0.3, count)[group] + 1e-3 * rng.permutation(count)[example["kind"]]
    priority = urgency(example["outlines"][:, CELLS:], group, centres * (1 - 2 * rng.integers(2), 1, 1)) + shuffle
    late = rng.random(count) < 0.25 * (rng.random() < 0.3)  # the search re-places doubtful parts after the others
    return build_order(centres, example["half"], priority, late[group] if rng.random() < 0.7 else late)
