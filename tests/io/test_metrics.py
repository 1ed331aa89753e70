import numpy as np
import pytest
import trimesh
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from imagine_models.geometry.mesh import Mesh, rigid
from imagine_models.metrics.nearest import nearest_squared
from imagine_models.metrics.reference import accuracy
from imagine_models.metrics.surface import Surface
from imagine_models.metrics.truth import Truth

from .forms import box


def bare(mesh):
    return Mesh(np.array(mesh.vertices), np.array(mesh.faces))


def motion(shift=(0, 0, 0), **turn):
    """A shift after a turn such as `y=90`, in degrees."""
    rotation = Rotation.from_euler(*next(iter(turn.items()), ("y", 0)), degrees=True)
    return rigid(rotation.as_matrix(), np.array(shift, float))


FEET = np.array([(x, 0.35, z) for x in (-0.45, 0.45) for z in (-0.25, 0.25)])
LEG = trimesh.creation.cylinder(0.03, 0.7, sections=12).apply_transform(motion(x=90))
TABLE = [bare(box(1, 0.04, 0.6, at=(0, 0.72, 0))), *(bare(LEG).moved(motion(foot)) for foot in FEET)]
TRUTH, STILL = Truth(TABLE), [np.eye(4)] * 5


def placed(motions):
    return [mesh.moved(matrix) for mesh, matrix in zip(TABLE, motions, strict=True)]


def test_the_kernels_agree_with_the_obvious_ways():
    points = np.random.default_rng(0).normal(size=(50, 3)) / 3
    np.testing.assert_allclose(nearest_squared(points, FEET), cdist(points, FEET).min(1) ** 2, rtol=1e-5)
    surface = Surface(bare(LEG))
    np.testing.assert_allclose(surface.distances(points), trimesh.proximity.closest_point_naive(LEG, points)[1])
    dense = trimesh.sample.sample_surface(LEG, 50_000, seed=0)[0]
    np.testing.assert_allclose(surface.spread, np.linalg.eigvalsh(np.cov(dense.T)) ** 0.5, rtol=0.02)


def test_facing_another_way_elsewhere_with_legs_swapped_and_spun_is_exact():
    swapped = [motion(new) @ motion(y=50) @ motion(-old) for old, new in zip(FEET, FEET[[1, 2, 3, 0]], strict=True)]
    motions = motion((3, 1, -2), y=37) @ np.array([np.eye(4), *swapped])
    score = TRUTH.score(motions)
    assert (score.pa, score.sr, score.tight, score.exact) == (1, 1, 1, 1)
    assert score.scd < 0.001
    centres = [mesh.moved(score.alignment).vertices.mean(0) for mesh in placed(motions)]
    np.testing.assert_allclose(centres, [TABLE[slot].vertices.mean(0) for slot in score.slots], atol=0.005)
    found = accuracy(placed(motions), TABLE)
    assert (found.pa, found.ca) == (1, 1)


def test_a_part_is_tight_within_a_centimetre_and_right_within_five():
    score = TRUTH.score([*STILL[:2], motion((0.005, 0, 0)), motion((0, 0, 0.04)), motion((-0.3, 0, 0))])
    assert score.right.tolist() == [True, True, True, True, False]
    assert score.tight_parts.tolist() == [True, True, True, False, False]
    assert (score.pa, score.sr, score.tight, score.exact) == (0.8, 0, 0.6, 0)


def test_an_assembly_on_its_side_is_not_stood_up():
    assert TRUTH.score([motion(z=90)] * 5).pa == 0


def test_the_reference_may_be_in_another_unit_order_and_place():
    answer = placed([*STILL[:4], motion((-0.4, 0, -0.2))])
    reference = [mesh.moved(motion((50, 0, 9), y=120) @ np.diag([39.37] * 3 + [1])) for mesh in TABLE[::-1]]
    found = accuracy(answer, reference)
    moved_leg = cdist(*(Surface(mesh).points for mesh in (answer[4], TABLE[4]))) ** 2
    assert (found.pa, found.ca) == (0.8, 0.75)
    assert found.pcd == pytest.approx((moved_leg.min(0).mean() + moved_leg.min(1).mean()) / 5, rel=0.05)
    assert found.scd == pytest.approx(accuracy(answer, TABLE).scd, rel=0.05)


def test_parts_with_no_partner_count_as_wrong():
    assert accuracy(TABLE[:4], TABLE).pa == accuracy(TABLE, TABLE[:4]).pa == 0.8
    assert accuracy(TABLE[:4], TABLE).ca == 0.75
