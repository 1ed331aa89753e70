"""Which circles count as drilled holes, and their rims in a file with few decimals."""

import numpy as np
import pytest
from manifold3d import Manifold
from tests.assembly.solids import block, mesh, scattered

from imagine_models.geometry.curves import find_curves
from imagine_models.geometry.holes import find_holes
from imagine_models.geometry.mesh import Mesh

RADIUS = 0.0025


def board():
    return block((1, 0.5, 0.02), (0.1, 0.05, -0.01))


def leg():
    return Manifold.cylinder(0.8, 0.03, -1, 64, True).rotate((90, 0, 0)).translate((0, 0, -0.03))


def countersink():
    return Manifold.cylinder(0.003, RADIUS, RADIUS + 0.003, 48).translate((0, 0, -0.002))


def pin(sides=48):
    return Manifold.cylinder(0.02, RADIUS, -1, sides, True)


def saved(solid):
    """In a random pose with six decimals, and that pose."""
    (part,), (pose,) = scattered([solid])
    return Mesh(part.vertices.round(6), part.faces), pose


DRILLED = {
    "hexagon": (mesh(board() - pin(6)), 0),
    "octagon": (mesh(board() - pin(8)), 0),
    "circle": (mesh(board() - pin()), 0),
    "in a round leg": (mesh(leg() - pin()), 0),
    "countersunk": (mesh(board() - pin() - countersink()), 0.002),
}
UNDRILLED = [mesh(solid) for solid in (board() + pin(), board() - pin(4), board() - pin().scale((1.5, 1, 1)), pin())]


@pytest.mark.parametrize(("solid", "depth"), DRILLED.values(), ids=DRILLED)
def test_a_blind_hole_is_found_where_its_shank_begins(solid, depth):
    part, pose = saved(solid)
    (hole,) = (hole.moved(np.linalg.inv(pose)) for hole in find_holes(part))
    assert hole.mouth == pytest.approx((0, 0, -depth), abs=2e-4)
    assert hole.inward == pytest.approx((0, 0, -1), abs=0.01)
    assert hole.radius == pytest.approx(RADIUS, rel=0.05)


@pytest.mark.parametrize("solid", UNDRILLED)
def test_a_peg_a_mortise_a_slot_and_a_dowel_have_no_hole(solid):
    assert find_holes(saved(solid)[0]) == []


def test_rounding_leaves_a_drilled_boards_rims_whole():
    drilled = mesh(board() - pin() - pin().translate((0.4, 0.2, 0)) - pin().translate((-0.3, -0.1, 0)))
    exact, rounded = (np.sort(find_curves(part)[1].length) for part in (drilled, saved(drilled)[0]))
    assert rounded == pytest.approx(exact, abs=1e-4)
