"""Coarse relations: which real part is which imagined one, and so where each group of parts starts."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from imagine_models.assembly.labels import UNLABELLED
from imagine_models.assembly.prior import CENTRE, EXISTS, SIZE, Prior
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.turns import CELLS, TURNED

DIAGONALS = np.geomspace(1.0, 3.4, 14)  # an object's diagonal, in lengths of its longest part
THICKNESS = 0.06  # added to sizes before they are compared: a picture says little about how thin a board is
WORST_MATCH = 0.55  # past this distance a match is wrong more often than right
FAINTEST = 0.15  # a node less likely than this is not offered
MATCH_WIDTH = 11


@dataclass(frozen=True)
class Matching:
    """Each part's `node` and `label` (-1 if unmatched), and the object's `diagonal` in the kit's unit.

    `rows` (N, MATCH_WIDTH) is the super-structure as the networks take it: whether the part matched, how well, its
    group's mean centre, and its own node's centre and size.
    """

    node: Array
    label: Array
    diagonal: float
    rows: Array


def match(outlines: Array, group: Array, prior: Prior) -> Matching:
    """Assign parts to nodes by shape. A picture has no scale, so the scale that matches best is found with them."""
    turned, diagonals = outlines[:, TURNED], np.array([prior.diagonal]) if prior.diagonal else DIAGONALS
    shape_error = 1 - turned[..., :CELLS] @ prior.grids.T
    sizes = np.log(turned[..., CELLS:] + THICKNESS)
    node_sizes = np.log(diagonals[:, None, None] * prior.nodes[:, SIZE] + THICKNESS).astype(np.float32)
    size_error = (sizes**2).sum(-1)[..., None] - 2 * sizes @ node_sizes.reshape(-1, 3).T
    size_error = size_error.reshape(*sizes.shape[:2], *node_sizes.shape[:2]) + (node_sizes**2).sum(-1)
    chances = prior.nodes[:, EXISTS]
    costs = (size_error + 2 * shape_error[:, :, None]).min(1) + 0.3 * (1 - chances) + (chances < FAINTEST)
    costs = np.minimum(costs, WORST_MATCH).transpose(1, 0, 2)

    weight = outlines[:, CELLS:].max(1, keepdims=True)
    assignments = [linear_sum_assignment(weight * (cost - WORST_MATCH)) for cost in costs]
    best = np.argmin([(weight * cost)[pairs].sum() - WORST_MATCH * weight[pairs[0]].sum()
                      for cost, pairs in zip(costs, assignments, strict=True)])  # fmt: skip
    parts, nodes = assignments[best]
    node, distance = np.full(len(outlines), -1), np.full(len(outlines), WORST_MATCH)
    node[parts], distance[parts] = nodes, costs[best][parts, nodes]

    # The two consistency rules: a match must be close, and alike parts must agree on their label.
    node[distance >= WORST_MATCH - 1e-6] = -1
    label = np.where(node >= 0, prior.labels[node], UNLABELLED)
    rows = np.zeros((len(outlines), MATCH_WIDTH), np.float32)
    for first in np.unique(group[node >= 0]):
        members = (group == first) & (node >= 0)
        agreed = np.bincount(label[members], 1 - distance[members]).argmax()
        node[members & (label != agreed)] = -1
        rows[group == first, 2:5] = prior.nodes[node[members & (label == agreed)], CENTRE].mean(0)
    matched = node >= 0
    rows[:, 0], rows[:, 1] = matched, matched * (1 - distance / WORST_MATCH)
    rows[matched, 5:] = prior.nodes[node[matched], CENTRE.start : SIZE.stop]
    rows[:, 2:] *= diagonals[best]
    return Matching(node, np.where(matched, label, UNLABELLED), float(diagonals[best]), rows)
