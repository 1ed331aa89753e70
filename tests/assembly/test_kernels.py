"""Each compiled kernel against a slow, obvious version."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation
from tests.assembly.solids import posed

from imagine_models.assembly.alignment import LENS_SIZE
from imagine_models.assembly.appearance import RELIEF, SILHOUETTE, UNEXPLAINED, UNSUPPORTED, appearances
from imagine_models.assembly.comparison import agreement, consensus
from imagine_models.assembly.describe import describe, describe_kit
from imagine_models.assembly.evidence import gather_evidence
from imagine_models.assembly.joints import add_feet
from imagine_models.assembly.physics import BURIED, GAP, SEATED, SKEW, contacts_of, faults
from imagine_models.assembly.placement import from_poses, to_poses, upright_boxes
from imagine_models.assembly.reading import Reading
from imagine_models.assembly.snaps import snaps
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.levels import AT, FACING, MIDDLE, SHARE
from imagine_models.geometry.mesh import Mesh, joined, rigid
from imagine_models.geometry.proximity import offset_from_triangle
from imagine_models.geometry.raster import draw, relief_at
from imagine_models.geometry.surface import face_normals, moments, sample_surface
from imagine_models.geometry.winding import wound_outwards

CAMERA = Camera(0.6, 0.3, 0.02, 0.25, 1.0, 90.0, 80.0, 80.0)


def box(size, centre=(0, 0, 0)):
    made = trimesh.creation.box(size)
    return Mesh(made.vertices + centre, np.array(made.faces))


def motion(seed):
    rng = np.random.default_rng(seed)
    return rigid(Rotation.random(rng=rng).as_matrix(), rng.normal(size=3))


def bench(rail_height=0.0):
    sides = [box((0.05, 0.6, 0.4), (x, 0, 0)) for x in (-0.475, 0.475)]
    return [box((1, 0.05, 0.4), (0, 0.325, 0)), *sides, box((0.9, 0.08, 0.04), (0, rail_height, 0))]


def test_a_camera_that_points_aside_is_a_pinhole_with_the_target_off_its_axis():
    eye, points = np.array([0.0, 0, 4]), np.random.default_rng(0).uniform(-1, 1, (20, 3))
    seen = Rotation.from_rotvec((0, 0.3, 0)).inv().apply(np.vstack([points, np.zeros(3)]) - eye)
    pixels = 360 * seen[:, :2] / -seen[:, 2:] * (1, -1)
    depth = 4 * np.cos(0.3)
    camera = Camera(0.0, 0.0, 0.0, 1 / depth, 1.0, 360 / depth, *pixels[-1], aside=0.3)
    assert camera.project(points)[:, :2] == pytest.approx(pixels[:-1])
    assert camera.eye == pytest.approx(eye)


def test_the_rasteriser_shows_the_nearest_triangle_at_each_pixel():
    rng = np.random.default_rng(0)
    soup = Mesh(rng.uniform(-1, 1, (60, 3)), np.arange(60).reshape(-1, 3))
    corners = CAMERA.project(soup.vertices)[soup.faces]
    pixels = np.stack([*np.meshgrid(np.arange(160) + 0.5, np.arange(160) + 0.5), np.ones((160, 160))], -1)
    shares = np.einsum("hwi,fij->fhwj", pixels, np.linalg.inv(np.dstack([corners[..., :2], np.ones((20, 3))])))
    nearness = np.where((shares >= 0).all(-1), np.einsum("fhwj,fj->fhw", shares, corners[..., 2]), -np.inf)
    expected = np.where(np.isfinite(nearness.max(0)), nearness.argmax(0), -1)
    assert (draw([soup], CAMERA, 160, 160).face != expected).sum() <= 2


def test_lines_show_at_creases_and_seams_but_not_across_a_flat_face():
    front = Camera(0, 0, 0, 0, 1, 100, 80, 80)
    assert not draw([box((1, 1, 1))], front, 160, 160).edges[:, 35:125, 35:125].any()
    halves = [box((0.5, 1, 1), (x, 0, 0)) for x in (-0.25, 0.25)]
    assert draw(halves, front, 160, 160).edges[0, 35:125, 79].all()
    assert draw([box((1, 1, 1))], Camera(np.pi / 4, 0, 0, 0, 1, 100, 80.2, 80), 160, 160).edges[0, 35:125, 79].all()


def test_nearest_points_on_triangles_match_trimesh():
    rng = np.random.default_rng(1)
    corners, points = rng.normal(size=(300, 3, 3)), rng.normal(size=(300, 3))
    found = [offset_from_triangle(corners, face, *point) for face, point in enumerate(points)]
    assert np.allclose(found, points - trimesh.triangles.closest_point(corners, points), atol=1e-7)


def test_exact_moments_match_those_of_dense_samples():
    mesh = joined(bench()).moved(motion(2))
    areas = face_normals(mesh.vertices, mesh.faces)[1]
    points = sample_surface(mesh.vertices, mesh.faces, areas, 50_000)[0]
    centroid, covariance = moments(mesh.vertices, mesh.faces, areas)
    assert np.allclose(centroid, points.mean(0), atol=1e-3)
    assert np.allclose(covariance, np.cov(points.T), atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_square_and_bent_parts_get_the_frame_that_they_were_drawn_in(seed):
    bent = joined([box((1, 0.1, 0.1)), box((0.1, 0.9, 0.1), (0.45, 0.5, 0))])
    assert np.allclose(np.sort(describe(bent.moved(motion(seed))).size), (0.1, 1, 1))
    assert np.allclose(np.sort(describe(box((0.1, 1, 0.1)).moved(motion(seed))).size), (0.1, 0.1, 1))


def test_identical_and_mirrored_parts_are_told_apart():
    hand = joined([box((1, 0.1, 0.1)), box((0.1, 0.6, 0.1), (0.45, 0.35, 0)), box((0.1, 0.1, 0.4), (-0.45, 0, 0.25))])
    kit = describe_kit([hand, hand.moved(motion(0)), hand.moved(np.diag([-1.0, 1, 1, 1])), box((1, 1, 0.1))])
    assert (kit.group.tolist(), kit.kind.tolist()) == ([0, 0, 0, 3], [0, 0, 2, 3])


def test_poses_survive_the_trip_through_the_networks_terms():
    kit, poses = describe_kit(bench()), np.array([motion(seed) for seed in range(4)])
    assert np.allclose(to_poses(kit, *from_poses(kit, poses)), poses, atol=1e-6)


def test_gaps_overlaps_and_asymmetry_are_measured():
    scene, poses = posed(bench())
    lifted, sunk, shifted = (poses.copy() for _ in range(3))
    lifted[0, 1, 3] += 0.03
    sunk[3, 1, 3] = 0.325
    shifted[1, 2, 3] += 0.1
    found, margins = faults(scene.bodies, np.array([poses, lifted, sunk, shifted]))
    assert np.allclose(found[0][:, [GAP, BURIED, SKEW]], 0, atol=1e-6)
    assert found[1, :, GAP].max() == pytest.approx(0.03, abs=1e-6)
    assert 0.3 < found[2, 3, BURIED] < 0.8
    assert found[3, 1, SKEW] == pytest.approx(0.1)
    assert margins[0] == pytest.approx(0.2, abs=1e-6)
    assert contacts_of(scene.bodies, poses).distance[3, 0] >= 0.05


def test_a_rail_is_seated_between_its_sides_and_not_along_another_part():
    scene, poses = posed(bench())
    off, stacked = poses.copy(), poses.copy()
    off[3, 0, 3] += 0.03
    stacked[3, 1:3, 3] = (0.39, 0)
    seated = faults(scene.bodies, np.array([poses, off, stacked]))[0][:, 3, SEATED]
    assert seated[0] == pytest.approx(2, abs=1e-3)
    assert seated[1:] == pytest.approx(0, abs=1e-3)


def frame():
    """Two posts with a bar between them, whose faces lie at heights 0.1 and 0.18."""
    return joined([*(box((0.04, 1, 0.05), (0, 0, z)) for z in (-0.275, 0.275)), box((0.04, 0.08, 0.5), (0, 0.14, 0))])


@pytest.mark.parametrize("seed", range(3))
def test_the_faces_of_a_frames_bar_are_found_in_any_pose(seed):
    shape = describe(frame().moved(motion(seed)))
    levels = shape.levels[shape.size.argmax()]
    levels = levels[levels[:, SHARE] > 0] * np.sign(levels[0, AT])
    assert np.allclose(np.sort(levels[:, AT]), (0.1, 0.18), atol=1e-4)
    assert np.allclose(levels[:, MIDDLE], 0.14, atol=1e-4)
    assert np.array_equal(levels[:, FACING] > 0, levels[:, AT] > 0.14)


def test_a_snap_lays_a_board_on_a_frames_bar():
    scene, poses = posed([frame(), box((0.5, 0.02, 0.4), (0.2, 0.23, 0))])
    half = upright_boxes(scene.kit, poses[:, :3, :3])[1]
    slid = snaps(scene.kit, poses, poses[:, :3, 3], half, [np.array([1])], 200, np.random.default_rng(0))
    assert any(each[1, 1, 3] == pytest.approx(0.19, abs=1e-4) for each in slid)


def test_faces_wound_any_way_come_out_facing_outwards():
    clean = joined(bench())
    turned = np.random.default_rng(0).random((len(clean.faces), 1)) < 0.6
    mended = wound_outwards(Mesh(clean.vertices, np.where(turned, clean.faces[:, ::-1], clean.faces)))
    assert np.array_equal(mended.faces, clean.faces)


def test_a_rod_is_round_and_a_cross_is_not():
    rod = trimesh.creation.cylinder(0.1, 1, 12)
    assert describe(Mesh(np.array(rod.vertices), np.array(rod.faces))).round_axis >= 0
    assert describe(joined([box((1, 0.05, 0.05)), box((0.05, 0.05, 1))])).round_axis == -1


def surface(drawing, camera):
    return relief_at(np.arange(160 * 160), drawing.nearness, drawing.face, drawing.slopes, camera.scale)


def looks_of(shown_parts, other_parts, camera=CAMERA):
    """How two builds of one kit look beside a perfect reading of the first."""
    drawing, shown = draw(shown_parts, camera, 160, 160), np.ones((160, 160), bool)
    relief = surface(drawing, camera).T.reshape(4, 160, 160)[:3, ::2, ::2]
    reading = Reading(None, (drawing.face >= 0) * 1.0, drawing.edges * 1.0, relief, shown, ~shown, None, None)
    (scene, right), wrong = posed(shown_parts), posed(other_parts)[1]
    lenses = np.tile(np.append(camera.lens, (0, 0)), (2, 1))
    return appearances(scene.surfaces, gather_evidence(reading), np.array([right, wrong]), lenses)


def test_the_relief_holds_each_faces_normal_as_the_camera_sees_it():
    camera = replace(CAMERA, roll=0.0, perspective=0.0)
    drawing = draw(bench(), camera, 160, 160)
    covered, axes = drawing.face.ravel() >= 0, camera.screen_from_world[:2, :3] / camera.scale
    relief = surface(drawing, camera)
    assert np.array_equal(relief[:, 3], covered)
    assert relief[covered, :2] == pytest.approx(-drawing.normals[drawing.face.ravel()[covered]] @ axes.T, abs=1e-4)


def test_the_relief_tells_a_door_from_a_back_where_the_lines_do_not():
    walls = [box((0.1, 1, 0.6), (x, 0, 0)) for x in (-0.45, 0.45)]
    door, back = ([*walls, box((0.8, 1, 0.02), (0, 0, z))] for z in (0.29, -0.29))
    looks = looks_of(door, back, Camera(0.0, 0.0, 0.0, 0.0, 1.0, 100.0, 80.0, 80.0))
    assert looks[0, :RELIEF] == pytest.approx(looks[1, :RELIEF])
    assert looks[1, RELIEF] > looks[0, RELIEF] + 0.3


def test_the_consensus_is_the_mean_of_near_places_however_alike_parts_are_numbered():
    def table(shelf, legs=(-0.4, 0.4)):
        sides = [box((0.04, 0.8, 0.3), (x, 0, 0)) for x in legs]
        return [*sides, box((1, 0.04, 0.4), (0, 0.42, 0)), box((0.76, 0.02, 0.25), (0, shelf, 0))]

    scene, first = posed(table(0.0))
    near, far = posed(table(0.02, (0.4, -0.4)))[1], posed(table(-0.35))[1]
    near[:, :3, 3] += 0.3
    shifts = consensus(scene.bodies, np.array([first, near, far]), np.ones(3), np.zeros(4, bool))
    assert shifts == pytest.approx(np.outer([0, 0, 0, 0.01], [0, 1, 0]), abs=5e-4)


def test_agreement_is_the_share_of_parts_in_the_same_place():
    scene, first = posed(bench())
    shares = agreement(scene.bodies, np.array([first, first[[0, 2, 1, 3]], posed(bench(-0.2))[1]]))
    assert shares[0] == pytest.approx([1, 1, 0.75], abs=0.1)


def test_the_true_assembly_looks_most_like_its_own_drawing():
    drawing, looks = draw(bench(), CAMERA, 160, 160), looks_of(bench(), bench(-0.15))
    differing = (drawing.face >= 0) != (draw(bench(-0.15), CAMERA, 160, 160).face >= 0)
    assert looks[:, SILHOUETTE] == pytest.approx([0, differing.sum()], abs=2)
    assert (looks[0, [UNSUPPORTED, UNEXPLAINED]] < 5).all()
    assert (looks[1, [UNSUPPORTED, UNEXPLAINED]] > 80).all()


def test_a_frame_that_leans_on_one_leg_is_turned_onto_both():
    frame = joined([box((0.04, 1, 0.04), (0, 0, z)) for z in (-0.25, 0.25)] + [box((0.04, 0.04, 0.46))])
    scene, poses = posed([frame.moved(rigid(Rotation.from_rotvec((0.02, 0, 0)).as_matrix(), np.zeros(3)))])
    system = np.zeros((LENS_SIZE + 6, LENS_SIZE + 7))
    add_feet(scene.bodies, poses, system)
    step = np.linalg.solve(system[LENS_SIZE:, LENS_SIZE:-1] + np.eye(6), system[LENS_SIZE:, -1])
    assert step == pytest.approx([0, 0, 0, -0.02, 0, 0], abs=0.002)
