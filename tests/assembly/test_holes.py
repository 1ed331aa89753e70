"""Which rims count as drilled holes."""

import numpy as np
import pytest
from manifold3d import Manifold
from tests.assembly.solids import block, mesh, scattered

from imagine_models.geometry.curves import find_curves
from imagine_models.geometry.holes import find_holes

BOARD = block((1, 1, 0.2), (0, 0, -0.1))


def pin(sides):
    return Manifold.cylinder(0.2, 0.05, -1, sides, True).translate((0.2, 0.1, 0))


@pytest.mark.parametrize("sides", [6, 8, 32])
def test_a_blind_hole_is_found_at_its_mouth_in_any_pose(sides):
    board = mesh(BOARD - pin(sides))
    (pose,) = scattered([board])[1]
    (hole,) = find_holes(find_curves(board)[1], pose)
    assert hole.mouth == pytest.approx((pose @ (0.2, 0.1, 0, 1))[:3], abs=1e-6)
    assert hole.inward == pytest.approx(-pose[:3, 2], abs=1e-6)
    assert hole.radius == pytest.approx(0.05, rel=0.1)


@pytest.mark.parametrize("solid", [BOARD + pin(32), BOARD - pin(4), BOARD - pin(32).scale((1.5, 1, 1)), pin(32)])
def test_a_peg_a_mortise_a_slot_and_a_dowel_have_no_hole(solid):
    assert find_holes(find_curves(mesh(solid))[1], np.eye(4)) == []
