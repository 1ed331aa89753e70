"""The shipped models on whole problems."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from tests.assembly.solids import block, mesh, pictured, scattered

from imagine_models.assembly.reading import extract
from imagine_models.assembly.solution import Picture, Request
from imagine_models.assembly.solver import solve
from imagine_models.geometry.mesh import joined
from imagine_models.geometry.raster import draw, relief_at
from imagine_models.metrics.truth import Truth
from imagine_models.runtime import SHIPPED, Models
from imagine_training.data.furniture import generate
from imagine_training.data.pictures import make_picture

FAST = Request("fast")


@pytest.fixture(scope="module")
def solved(chair, photo, models):
    meshes, motions = scattered(chair)
    solution = solve(meshes, photo, models)
    return solution, [part.moved(pose) for part, pose in zip(meshes, solution.poses, strict=True)], motions


def test_the_example_is_assembled_and_stands_centred_on_the_floor(chair, solved):
    solution, placed, motions = solved
    assert Truth(chair).score(solution.poses @ motions).sr == 1
    low, high = joined(placed).vertices.min(0), joined(placed).vertices.max(0)
    assert np.allclose([low[1], low[0] + high[0], low[2] + high[2]], 0, atol=1e-9)
    assert (solution.checks.stands, solution.checks.floating_parts, solution.warnings) == (True, 0, ())


def test_its_own_camera_lays_the_answer_and_each_alternative_over_the_picture(chair, photo, solved):
    answers, shown = (solved[0], *solved[0].alternatives), photo.pixels.min(2) < 235
    assert len({answer.camera for answer in answers}) == len(answers) > 1
    for answer in answers:
        placed = [part.moved(pose) for part, pose in zip(scattered(chair)[0], answer.poses, strict=True)]
        drawn = draw(placed, answer.camera, 512, 512).face >= 0
        assert (drawn & shown).sum() / (drawn | shown).sum() > (0.75 if answer is solved[0] else 0.6)


def test_the_refined_graph_has_every_part_and_the_assemblys_contacts(solved):
    solution, placed, _ = solved
    part_of = {node.id: node.part for node in solution.refined.nodes}
    assert sorted(part_of.values()) == list(range(len(placed)))
    edges = [edge for edge in solution.refined.edges if edge.kind == "contact"]
    contacts = {frozenset((part_of[edge.source], part_of[edge.target])) for edge in edges}
    solids = [trimesh.Trimesh(part.vertices, part.faces) for part in placed]
    points = [np.vstack([trimesh.sample.sample_surface(solid, 500, seed=0)[0], solid.vertices]) for solid in solids]
    for i, j in zip(*np.triu_indices(len(placed), 1), strict=True):
        gap = min(trimesh.proximity.closest_point_naive(solids[a], points[b])[1].min() for a, b in ((i, j), (j, i)))
        assert gap < 0.012 if frozenset((i, j)) in contacts else gap > 0.001
    matched = {node.id: node.part for node in solution.initial.nodes if node.status == "matched"}
    assert matched == {node.id: node.part for node in solution.refined.nodes if node.status == "matched"}


def test_the_extractor_reads_which_way_each_surface_faces(models):
    rng, errors = np.random.default_rng(0), []
    for kind in 3 * ("photo", "manual", "cutout"):
        item = generate(rng)
        shot = make_picture(item, rng, kind, 320)
        reading = extract(Picture(shot.pixels), models.extractor)
        crop, side = reading.crop, reading.relief.shape[1]
        camera = shot.camera.reframed(1, -crop.left, -crop.top).reframed(side / crop.side)
        drawing = draw(item.parts, camera, side, side)
        truth = relief_at(np.arange(side**2), drawing.nearness, drawing.face, drawing.slopes, camera.scale)
        tilts, read = truth[truth[:, 3] > 0, :2], reading.relief[:2].reshape(2, -1).T[truth[:, 3] > 0]
        errors.append(np.abs(tilts - read).sum() / np.abs(tilts).sum())
    assert np.mean(errors) < 0.5  # a flat guess has 1


def test_the_answer_does_not_depend_on_the_number_of_threads(chair, photo, models):
    one, three = (solve(chair, photo, replace(models, threads=count), FAST) for count in (1, 3))
    assert np.array_equal(one.poses, three.poses)


def test_a_thorough_search_assembles_the_example_and_reports_steady_progress(chair, photo, models):
    (meshes, motions), reported = scattered(chair), []
    solution = solve(meshes, photo, models, Request("thorough"), lambda _, done: reported.append(done))
    assert Truth(chair).score(solution.poses @ motions).sr == 1
    assert reported == sorted(reported)
    assert np.diff(reported).max() < 0.11


def test_a_picture_of_something_else_is_reported(chair, models, solved):
    wrong = solve(chair, pictured(generate(np.random.default_rng(0), "wardrobe").parts), models, FAST)
    assert "picture_mismatch" in [warning.code for warning in wrong.warnings]
    assert wrong.confidence < solved[0].confidence


def test_a_picture_with_much_that_the_kit_lacks_is_reported_though_the_rest_agrees(models):
    body = [block((0.9, 0.5, 0.4), (0, 0.55, 0)), block((1, 0.04, 0.5), (0, 0.82, 0))]
    legs = [block((0.05, 0.3, 0.05), (x, 0.15, z)) for x in (-0.4, 0.4) for z in (-0.15, 0.15)]
    parts = [mesh(solid) for solid in body + legs]
    solution = solve(scattered(parts[:2])[0], pictured(parts), models, FAST)
    assert solution.checks.image_agreement > 0.66
    assert "picture_mismatch" in [warning.code for warning in solution.warnings]


def test_no_alternative_is_the_answer_turned(models):
    legs = [block((0.04, 0.45, 0.04), (x, 0.225, z)) for x in (-0.15, 0.15) for z in (-0.15, 0.15)]
    rails = [block((0.26, 0.04, 0.02), (0, 0.15, z)) for z in (-0.15, 0.15)]
    parts = [mesh(solid) for solid in (block((0.36, 0.03, 0.36), (0, 0.465, 0)), *legs, *rails)]
    meshes = scattered(parts)[0]
    solution = solve(meshes, pictured(parts), models)
    answer = Truth([part.moved(pose) for part, pose in zip(meshes, solution.poses, strict=True)])
    assert solution.alternatives
    assert not any(answer.score(other.poses @ np.linalg.inv(solution.poses)).exact for other in solution.alternatives)


def test_one_board_is_not_confidently_a_chair(photo, models):
    board = solve([mesh(block((0.4, 0.02, 0.4), (0, 0, 0)))], photo, models, FAST)
    assert "picture_mismatch" in [warning.code for warning in board.warnings]
    assert max(board.confidence, *board.confidences) < 0.5


@pytest.mark.parametrize("heights", [(0.3, 0.6), (0.85, 1.15)])
def test_one_kit_builds_whichever_thing_the_picture_shows(models, heights):
    sides = [block((0.02, 1.5, 0.3), (x, 0.75, 0)) for x in (-0.36, 0.36)]
    parts = [mesh(solid) for solid in sides + [block((0.7, 0.02, 0.3), (0, y, 0)) for y in (0.01, *heights, 1.49)]]
    meshes, motions = scattered(parts)
    assert Truth(parts).score(solve(meshes, pictured(parts), models).poses @ motions).sr == 1


def test_a_damaged_model_file_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "weights")
    (folder / "poser.onnx").write_bytes((folder / "poser.onnx").read_bytes()[:-1])
    with pytest.raises(RuntimeError, match="checksum"):
        Models.load(folder)


def test_cuda_is_refused_where_it_is_not_really_in_use():
    with pytest.raises(RuntimeError, match="CUDA"):
        Models.load(device="cuda")
