"""The kernels against slow and obvious versions, and each source of poses by itself."""

from dataclasses import replace

import numpy as np
import pytest
from manifold3d import Manifold
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from imagine_models.fragments import spectral, voting
from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.index import index_piece
from imagine_models.fragments.pairs import Effort, fits
from imagine_models.fragments.relief import spread_order
from imagine_models.fragments.search import by_size
from imagine_models.fragments.surface import INSIDE, OUTSIDE, reached, room_for_hits, surface_of, voxel, walked
from imagine_models.fragments.vectors import motion
from imagine_models.geometry.mesh import moved, rigid
from imagine_training.data.fracture import Material, Pile, Scanner, as_mesh, broken, joins, whole

CORNER = np.array([100.0, 70, 50])


@pytest.fixture(scope="module")
def box():
    return Fragment("box", index_piece("box", as_mesh(Manifold.cube(2 * CORNER, True))))


def errors(pile, fixed, moving, poses):
    return [pile.error(fixed.name, moving.name, pose) for pose in fixed.in_files(moving, poses)]


def test_the_voxels_find_the_nearest_surfel_and_tell_inside_from_outside(box):
    surface, points = box.surface, box.index.surfels[:, :3]
    probes = np.random.default_rng(0).uniform(-130, 130, (3000, 3))
    distances = KDTree(points).query(probes)[0]
    cells = np.array([surface.voxels[voxel(surface.grid, tuple(probe))] for probe in probes])
    near, far = distances < 2 * surface.spacing, distances > 5 * surface.spacing
    found = [
        walked(surface.surfels, surface.links, int(c), tuple(p)) for c, p in zip(cells[near], probes[near], strict=True)
    ]
    assert np.mean(np.isclose(np.linalg.norm(points[found] - probes[near], axis=1), distances[near])) > 0.9
    within = (np.abs(probes[far]) < np.abs(points).max(0)).all(1)
    assert np.array_equal(cells[far], np.where(within, INSIDE, OUTSIDE))


def test_points_are_looked_up_together_as_they_are_one_by_one(box):
    surface, pose = box.surface, rigid(Rotation.from_euler("xy", (1, 2)).as_matrix(), np.array([20, 10, 0]))
    points = moved(surface.surfels[:999, :3].astype(float), pose)
    cells = np.array([surface.voxels[voxel(surface.grid, tuple(point))] for point in points])
    hits = room_for_hits(surface)
    found, deep = reached(surface, motion(pose), surface.surfel_points, len(points), hits)
    assert np.array_equal(hits[:, :found], [np.flatnonzero(cells >= 0), cells[cells >= 0]])
    assert 0 < deep == np.sum(cells == INSIDE) < len(points) - found


def test_each_point_in_the_spread_order_is_the_farthest_from_those_before():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(200, 3)), rng.uniform(0.2, 1, 200)
    order = spread_order(points, weights, 30)
    assert sorted(order) == list(range(200))
    for rank in range(1, 30):
        assert order[rank] == (KDTree(points[order[:rank]]).query(points)[0] ** 2 * weights).argmax()


def test_a_box_has_twelve_key_edges_each_a_quarter_full(box):
    edges = box.key_edges
    assert box.angular
    assert np.sort(edges.lengths) == pytest.approx(np.repeat(np.sort(2 * CORNER), 4), rel=0.3)
    assert edges.occupancy == pytest.approx(np.full(12, 0.25), abs=0.04)


def test_spectral_scoring_keeps_the_largest_set_that_agrees():
    matrix = np.eye(6) / 2
    matrix[np.ix_([0, 2, 5], [0, 2, 5])] = 1
    matrix[1, 3] = matrix[3, 1] = 1
    (first, score), (second, _) = spectral.consistent_sets(matrix, 2)
    assert (sorted(first), score, sorted(second)) == ([0, 2, 5], 9, [1, 3])


@pytest.mark.parametrize(("item", "voter"), [("block", "faces"), ("vase", "edges")])
def test_each_voter_proposes_the_true_pose(pile, indices, item, voter):
    name = f"{item}-0"
    a, b = by_size(*(Fragment(n, indices[n]) for n in (name, max(pile.joins[name], key=pile.joins[name].get))))
    assert min(errors(pile, a, b, voting.proposals(getattr(a, voter), getattr(b, voter), 100, 20))) < 2


def test_key_edges_alone_join_sawn_pieces():
    pile, rng = Pile(), np.random.default_rng(1)
    pile.add("cube", broken(whole("cube", rng), 2, Material(roughness=0, facet=50), rng), [Scanner(3)] * 2, rng)
    a, b = by_size(*(Fragment(name, index) for name, index in pile.indices().items()))
    found = fits(a, b, Effort(faces=0, edges=0, rough=1, closer=1, final=1, key_edges=8))
    assert min(errors(pile, a, b, found.poses[found.scores > found.best - 2])) < 0.3  # a cube's section is symmetric


@pytest.mark.parametrize("shattered", [False, True])
def test_simulated_pieces_fill_their_object_and_touch(shattered):
    rng = np.random.default_rng(0)
    solid = whole("cube", rng)
    pieces = broken(solid, 4, Material(0.3, 8, shattered), rng)
    volumes = [np.linalg.det(piece.vertices[piece.faces]).sum() / 6 for piece in pieces]
    assert len(pieces) == 4 and sum(volumes) == pytest.approx(solid.volume(), rel=0.01)
    assert {index for pair in joins(pieces) for index in pair} == {0, 1, 2, 3}


def test_a_few_wrong_normals_make_no_empty_space_solid(indices):
    index = indices["vase-0"]
    surfels = index.surfels.copy()
    surfels[::30, 3:6] *= -1
    right, wrong = (surface_of(own).voxels == INSIDE for own in (index, replace(index, surfels=surfels)))
    assert np.sum(wrong & ~right) < 0.001 * len(right)
