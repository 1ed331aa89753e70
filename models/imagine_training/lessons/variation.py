"""Making a stored example new each time that the pose network sees it."""

import numpy as np

from imagine_models.assembly.inputs import FEATURE_INPUTS, GRAPH_INPUTS, without
from imagine_models.assembly.order import TOUCH, build_order, urgency
from imagine_models.assembly.prior import CENTRE, SIZE
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.turns import CELLS
from imagine_training.data.examples import PER_PART, Example

ABLATION = 0.08  # how often the graph, the features, or both are withheld
SLIDE, TRIES = 0.12, 8  # about how far a group slides, in the kit's unit, and the tries at finding one that can
SLOPPINESS = 0.005  # at most, in that unit


def _gaps(centres: Array, half: Array, parts: Array) -> Array:
    """Between the boxes of `parts` (N,) and those of the rest; negative where they overlap."""
    return (np.abs(centres[parts, None] - centres[~parts]) - half[parts, None] - half[~parts]).max(-1)


def _slid(example: Example, rng: np.random.Generator) -> Example:
    """One group slid along its joints, and its imagined nodes with it.

    The generator's parts all but dictate their places. Here only the graph tells, so the network must heed it.
    """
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
            values, nodes, matches = (example[name].copy() for name in ("values", "nodes", "matches"))
            boxes = np.hstack([centres, half])[:, None]
            nearest = np.abs(boxes - np.hstack([nodes[:, CENTRE], nodes[:, SIZE] / 2])).sum(-1).argmin(0)
            values[:, 3:] += shifts
            nodes[:, CENTRE] += shifts[nearest]
            matches[:, 5:8] += shifts * matches[:, :1]
            matches[parts, 2:5] += shifts[parts].mean(0) * matches[parts, 0].max()
            return example | {"values": values, "nodes": nodes, "matches": matches}
    return example


def _sloppy(example: Example, rng: np.random.Generator) -> Example:
    """Sizes and poses a little off, as real meshes and the network's own samples are."""
    group, outlines, sloppiness = example["group"], example["outlines"].copy(), SLOPPINESS * rng.random() ** 3
    sizes = outlines[:, CELLS:]
    stretch = np.maximum(1 + rng.normal(0, sloppiness, (len(group), 1))[group] / sizes.max(1, keepdims=True), 0.8)
    sizes *= stretch
    values = example["values"] + rng.normal(0, sloppiness / 2, (len(group), 6))
    return example | {"outlines": outlines, "values": values, "support": example["support"] * stretch[..., None]}


def _order(example: Example, rng: np.random.Generator) -> Array:
    group, centres, count = example["group"], example["values"][:, 3:], len(example["group"])
    shuffle = rng.normal(0, 0.3, count)[group] + 1e-3 * rng.permutation(count)[example["kind"]]
    priority = urgency(example["outlines"][:, CELLS:], group, centres * (rng.choice((-1, 1)), 1, 1)) + shuffle
    late = rng.random(count) < 0.25 * (rng.random() < 0.3)  # the search re-places doubtful parts after the others
    return build_order(centres, example["half"], priority, late[group] if rng.random() < 0.7 else late)


def varied(example: Example, rng: np.random.Generator) -> Example:
    """The example changed at random, with its parts in an order in which they could be placed."""
    example = {name: array.astype(np.float32 if array.dtype.kind == "f" else int) for name, array in example.items()}
    order = _order(example := _slid(example, rng), rng)
    example = {name: array[order] if name in PER_PART else array for name, array in _sloppy(example, rng).items()}
    # The first part's place is only ever a guess, so the others must follow it and not the origin.
    centres = example["values"][:, 3:]
    centres += rng.normal(0, 0.03 * rng.random(), 3) * (abs(centres[0, 0]) > 0.02, 1, 1)
    withheld = (GRAPH_INPUTS, FEATURE_INPUTS, GRAPH_INPUTS + FEATURE_INPUTS, ())[min(int(rng.random() / ABLATION), 3)]
    return without(example | {"member": rng.permutation(len(order))}, withheld)
