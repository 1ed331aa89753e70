"""The structure knowledge graph: as the picture suggested it, and updated from the parts as they were placed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from imagine_models.assembly.describe import SAME_GRID
from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.physics import TOUCHING, Contacts, masses, mirror_partners
from imagine_models.assembly.prior import CENTRE, EXISTS, SIZE, Prior
from imagine_models.assembly.scene import CORNERS, Scene
from imagine_models.assembly.solution import Edge, Node, StructureGraph
from imagine_models.geometry.mesh import Array, moved
from imagine_models.geometry.turns import CELLS, NODES

SHAPE_POINTS = 32
NEAR_NODE = 0.3  # a part whose box is farther from a node's than this, in diagonals, is not that node
IMAGINED_SLACK = 0.04  # in diagonals: how exact imagined boxes are, for touching and mirroring
MIRRORED = 0.02  # in the kit's unit


def _edges(ids: Sequence[int], relations: dict[str, Array]) -> tuple[Edge, ...]:
    return tuple(
        Edge(int(ids[i]), int(ids[j]), kind)
        for kind in ("contact", "symmetry", "identical")
        for i, j in np.argwhere(np.triu(relations[kind] | relations[kind].T, 1))
    )


def _imagined_edges(prior: Prior) -> tuple[Edge, ...]:
    ids = prior.present
    centres, sizes, grids = prior.nodes[ids, CENTRE], prior.nodes[ids, SIZE], prior.grids[ids]
    gaps = (np.abs(centres[:, None] - centres) - (sizes[:, None] + sizes) / 2).max(-1)
    alike = (np.abs(sizes[:, None] - sizes).max(-1) < IMAGINED_SLACK) & (prior.labels[ids, None] == prior.labels[ids])
    mirrored = np.abs(centres[:, None] * (-1, 1, 1) - centres).max(-1) < IMAGINED_SLACK
    identical = alike & (2 - 2 * grids @ grids.T < 4 * SAME_GRID)
    return _edges(
        list(ids), {"contact": gaps < IMAGINED_SLACK / 2, "symmetry": alike & mirrored, "identical": identical}
    )


def _real_edges(scene: Scene, poses: Array, contacts: Contacts, ids: Sequence[int]) -> tuple[Edge, ...]:
    centroids, spreads = masses(scene.bodies, poses)
    mirrored = np.zeros(contacts.distance.shape, bool)
    for axis in (0, 2):
        plane = (contacts.low[:, axis].min() + contacts.high[:, axis].max()) / 2
        partner, error = mirror_partners(scene.kit.group, centroids, spreads, axis, plane)
        mirrored[np.arange(len(poses)), partner] |= error < MIRRORED
    identical = scene.kit.kind[:, None] == scene.kit.kind
    return _edges(ids, {"contact": contacts.distance < TOUCHING, "symmetry": mirrored, "identical": identical})


def _box_costs(centres: Array, sizes: Array, nodes: Array) -> Array:
    """How far (N, n) parts' boxes are from nodes', in diagonals, up to where they have nothing in common."""
    apart = np.abs(centres[:, None] - nodes[:, CENTRE]) + 0.5 * np.abs(sizes[:, None] - nodes[:, SIZE])
    return np.minimum(apart.sum(-1), NEAR_NODE)


def _in_diagonals(low: Array, high: Array) -> tuple[Array, Array, Array, float]:
    """Boxes (N, 3) as the extractor states them, by centre and size; then the whole's middle and diagonal."""
    middle, diagonal = (low.min(0) + high.max(0)) / 2, float(np.linalg.norm(high.max(0) - low.min(0)))
    return ((low + high) / 2 - middle) / diagonal, (high - low) / diagonal, middle, diagonal


def updated_prior(prior: Prior, outlines: Array, places: Array, half: Array, labels: Array, trusted: Array) -> Prior:
    """The graph with each `trusted` part in place of the node that it fills, or else of an unlikely one.

    The parts' `outlines` are turned as they were placed, and their upright boxes lie at `places`. The other parts can
    then be matched only to what the picture shows and nothing explains yet.
    """
    centres, _, _, diagonal = _in_diagonals(places - half, places + half)
    sizes = outlines[:, CELLS:] / diagonal  # a node's size is that of the part before its tilt
    costs = _box_costs(centres, sizes, prior.nodes)[trusted]
    rows, filled = linear_sum_assignment(costs + 0.1 * np.abs((costs < NEAR_NODE) - prior.nodes[:, EXISTS]))
    parts, nodes, grids = np.flatnonzero(trusted)[rows], prior.nodes.copy(), prior.grids.copy()
    nodes[filled] = np.column_stack([np.ones(len(places)), centres, sizes, np.eye(len(LABELS))[labels]])[parts]
    grids[filled] = outlines[parts, :CELLS]
    return replace(prior, nodes=nodes, grids=grids, diagonal=diagonal)


def structure_graphs(
    scene: Scene, poses: Array, contacts: Contacts, labels: Sequence[str], prior: Prior, origin: Array
) -> tuple[StructureGraph, StructureGraph]:
    """The graph before and after the knowledge update, about `origin` and in the meshes' own unit.

    Imagined nodes that no placed part fills are dropped, and parts that fill none are added.
    """
    low, high, unit = contacts.low, contacts.high, scene.kit.unit
    places, extents, middle, diagonal = _in_diagonals(low, high)
    ids = prior.present
    centres, sizes = middle + diagonal * prior.nodes[ids, CENTRE], diagonal * prior.nodes[ids, SIZE]
    costs = _box_costs(places, extents, prior.nodes[ids])
    part_of = {int(ids[node]): int(part) for part, node in zip(*linear_sum_assignment(costs), strict=True)
               if costs[part, node] < NEAR_NODE}  # fmt: skip

    imagined = []
    for node, centre, size in zip(map(int, ids), centres, sizes, strict=True):
        filled = np.cumsum(prior.grids[node] ** 2)
        cells = np.unique(np.searchsorted(filled, (np.arange(SHAPE_POINTS) + 0.5) / SHAPE_POINTS * filled[-1]))
        centre, size = (centre - origin) * unit, size * unit
        imagined.append(Node(node, LABELS[prior.labels[node]], centre, size, centre + NODES[cells] * size,
                             part_of.get(node), "matched" if node in part_of else "dropped"))  # fmt: skip
    node_of, real = {part: node for node, part in part_of.items()}, []
    for part, pose in enumerate(poses):
        shape = (moved(scene.bodies.feelers[part, CORNERS : CORNERS + SHAPE_POINTS], pose) - origin) * unit
        centre, size = ((low[part] + high[part]) / 2 - origin) * unit, (high[part] - low[part]) * unit
        real.append(Node(node_of.get(part, len(prior.nodes) + part), labels[part], centre, size, shape, part,
                         "matched" if part in node_of else "added"))  # fmt: skip
    refined = StructureGraph(tuple(real), _real_edges(scene, poses, contacts, [node.id for node in real]))
    return StructureGraph(tuple(imagined), _imagined_edges(prior)), refined
