"""Parts that carry the same marks are brought exactly together."""

import numpy as np
import pytest
from manifold3d import Manifold
from scipy.spatial.transform import Rotation
from tests.assembly.solids import block, mesh, pictured, posed, scattered

from imagine_models.assembly.marks import kit_marks
from imagine_models.assembly.mating import mate
from imagine_models.assembly.solution import Request
from imagine_models.assembly.solver import solve
from imagine_models.assembly.stages import Stage
from imagine_models.geometry.curves import find_curves
from imagine_models.geometry.mesh import Mesh, moved, rigid

TOP, LEFT, RIGHT, RAIL = range(4)
# Where dowels cross each joint. The rail's are unevenly spaced, so it has a right way up that no picture shows.
DOWELS = [(side, RAIL, (x, y, -0.05)) for side, x in ((LEFT, -0.38), (RIGHT, 0.38)) for y in (0.34, 0.355, 0.39)]
DOWELS += [(side, TOP, (x, 0.45, z)) for side, x in ((LEFT, -0.4), (RIGHT, 0.4)) for z in (-0.12, 0.09)]


def bench(drilled=True):
    solids = [block((0.95, 0.04, 0.4), (0, 0.47, 0)), *(block((0.04, 0.45, 0.35), (x, 0.225, 0)) for x in (-0.4, 0.4))]
    solids.append(block((0.76, 0.08, 0.025), (0, 0.365, -0.05)))
    for side, other, point in DOWELS if drilled else ():
        hole = Manifold.cylinder(0.04, 0.004, 0.004, 16, True).rotate((0, 90, 0) if other == RAIL else (90, 0, 0))
        solids[side], solids[other] = (solids[part] - hole.translate(point) for part in (side, other))
    return [mesh(solid) for solid in solids]


def worst_dowel(motions):
    """How far any hole lies from the nearest other, when the parts move from their true poses by `motions`."""
    mouths = np.array([moved(np.array(at), motions[part]) for *parts, at in DOWELS for part in parts])
    return np.sort(np.linalg.norm(mouths[:, None] - mouths, axis=2))[:, 1].max()


def mated(parts, disturb, pinned=()):
    scene, true = posed(parts)
    poses, held = true.copy(), np.isin(range(len(parts)), pinned)
    disturb(poses)
    mating = mate(scene, kit_marks(scene), poses, held, 12, np.random.default_rng(0))
    if mating is None:
        return None
    motions = mating.poses @ np.linalg.inv(true)
    motions[:, :3, 3] *= scene.kit.unit
    return motions


def slip(poses):
    poses[RAIL, :3, 3] += (0, -0.04, 0.03)
    poses[TOP, :3, 3] += (0.01, 0, -0.02)


def muddle(poses):
    slip(poses)
    poses[RAIL, :3, :3] = Rotation.from_rotvec((np.pi + 0.1, 0, 0)).as_matrix() @ poses[RAIL, :3, :3]
    poses[[LEFT, RIGHT], :3, 3] = poses[[RIGHT, LEFT], :3, 3]


def test_a_blind_hole_has_a_mouth_and_a_floor():
    hole = Manifold.cylinder(0.4, 0.1, 0.1, 40).translate((0.2, 0, 0.2))
    edges, rims = find_curves(mesh(block((1, 1, 1), (0, 0, 0)) - hole))
    assert len(edges.length) == 12 + 2 * 40
    circles = np.flatnonzero(np.abs(rims.length - 0.2 * np.pi) < 0.01)
    floor, mouth = circles[np.argsort(rims.centre[circles, 2])]
    assert rims.centre[[floor, mouth]] == pytest.approx(np.array([(0.2, 0, 0.2), (0.2, 0, 0.5)]), abs=1e-6)
    assert rims.concave[[floor, mouth]].tolist() == [True, False]
    assert (rims.sense[[floor, mouth]].tolist(), len(rims.length)) == ([1, -1], 8)


@pytest.mark.parametrize("disturb", [slip, muddle])
def test_dowel_holes_are_brought_in_line(disturb):
    assert worst_dowel(mated(bench(), disturb)) < 5e-4


def test_plain_boards_are_left_where_they_are():
    assert mated(bench(drilled=False), slip) is None


def test_a_pinned_part_is_neither_moved_nor_swapped():
    assert mated(bench(), slip, pinned=[LEFT])[LEFT] == pytest.approx(np.eye(4))


def test_parts_pinned_out_of_line_do_not_wrench_those_between_them():
    scene, poses = posed(bench())
    poses[LEFT, 2, 3] += 0.03
    pinned = np.isin(range(4), (LEFT, RIGHT))
    mating = mate(scene, kit_marks(scene), poses, pinned, 12, np.random.default_rng(0))
    ends = mating.poses[mating.ties.parts] @ np.insert(mating.ties.points, 3, 1, 2)[..., None]
    assert np.array_equal(mating.poses[pinned], poses[pinned])
    assert ends[:, 0] == pytest.approx(ends[:, 1], abs=1e-3)


def test_the_halves_of_a_cut_go_together_along_its_edges():
    whole = block((0.6, 0.2, 0.3), (0, 0.1, 0)) - block((0.17, 0.13, 1), (0.02, 0.2, 0))
    halves = [mesh(half) for half in whole.split_by_plane((1, 0.2, 0.1), 0.05)]

    def part(poses):
        poses[1] = rigid(Rotation.from_rotvec((0.05, 0.1, 0)).as_matrix(), np.array([0.03, 0.02, 0])) @ poses[1]

    one, other = mated(halves, part)
    assert one == pytest.approx(other, abs=1e-4)


def test_a_solved_bench_has_its_holes_in_line_only_with_mating(models):
    parts = bench()
    meshes, motions = scattered(parts)
    meshes = [Mesh(part.vertices.astype(np.float32).astype(float), part.faces) for part in meshes]  # as in an STL
    gaps = [
        worst_dowel(solve(meshes, pictured(parts), models, Request(without=frozenset(without))).poses @ motions)
        for without in ((), [Stage.mating])
    ]
    assert gaps[0] < 5e-4
    assert gaps[1] > 5e-3
