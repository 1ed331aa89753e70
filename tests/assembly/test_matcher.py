import numpy as np

from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.matcher import match
from imagine_models.assembly.prior import NODE_COUNT, NODE_WIDTH, Prior
from imagine_models.geometry.turns import CELLS

GRID = np.full(CELLS, CELLS**-0.5, np.float32)
TOP, LEG, BLOCK = (1, 0.05, 0.6), (0.06, 0.7, 0.06), (0.3, 0.3, 0.3)


def imagined(*nodes):
    """A prior whose nodes are given in a kit's unit, for an object whose diagonal is 1.4 of it."""
    rows = np.zeros((NODE_COUNT, NODE_WIDTH), np.float32)
    for row, (label, centre, size) in zip(rows, nodes, strict=False):
        row[:7], row[7 + LABELS.index(label)] = [1, *np.divide([*centre, *size], 1.4)], 1
    return Prior(rows, np.tile(GRID, (NODE_COUNT, 1)), None, None, None)


def outlines(*sizes):
    return np.array([[*GRID, *sorted(size)] for size in sizes], np.float32)


def test_parts_find_their_nodes_and_groups_start_at_their_mean():
    prior = imagined(("leg", (-0.4, -0.1, 0.2), LEG), ("top", (0, 0.3, 0), TOP), ("leg", (0.4, -0.1, 0.2), LEG))
    found = match(outlines(TOP, LEG, LEG), np.array([0, 1, 1]), prior)
    assert (found.node[0], sorted(found.node[1:])) == (1, [0, 2])
    assert abs(found.diagonal - 1.4) < 0.1
    assert np.allclose(found.rows[1:, 2:5], (0, -0.1, 0.2), atol=0.02)


def test_a_part_unlike_any_node_stays_unmatched():
    prior = imagined(("top", (0, 0.3, 0), TOP), ("leg", (0, 0, 0), LEG))
    assert match(outlines(TOP, BLOCK), np.arange(2), prior).node.tolist() == [0, -1]


def test_alike_parts_may_not_take_different_labels():
    prior = imagined(("top", (0, 0.3, 0), TOP), *((label, (0, 0, 0), LEG) for label in ("leg", "leg", "rail")))
    found = match(outlines(TOP, LEG, LEG, LEG), np.array([0, 1, 1, 1]), prior)
    assert sorted(found.node[1:]) == [-1, 1, 2]
