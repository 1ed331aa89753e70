"""Whole requests, through the shipped models."""

import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

import imagine_models
from imagine_models import pipeline
from imagine_models.errors import InputError
from imagine_models.geometry.mesh import Mesh, moved, rigid
from imagine_models.io.upload import Upload
from imagine_models.metrics.truth import Truth
from imagine_models.options import Options
from imagine_models.runtime import Models
from imagine_training.data.pictures import make_picture

from . import forms
from .test_pictures import turned

FAST = Options(effort="fast")
# The readers give the solver the very same triangles for all of forms.EXACT, so a few of those stand for the rest.
SOLVED = {
    **{
        form: forms.EXACT[form]
        for form in ("OBJ with MTL and a texture", "one GLB scene", "different units", "doubled")
    },
    **forms.CLOSE,
    "NPY": forms.CLOUDS["NPY"],
}


@pytest.fixture(scope="module")
def models():
    return Models.load(threads=1)


@pytest.fixture(scope="module")
def photo(item):
    return Image.fromarray(make_picture(item, np.random.default_rng(1), "photo", 400, "whole").pixels)


@pytest.fixture(scope="module")
def solve(parts, photo, models):
    def run(uploads=None, options=FAST, image=None, **more):
        uploads = uploads or forms.EXACT["binary STL"](parts)
        return pipeline.assemble(uploads, Upload("photo", image or forms.saved(photo, "PNG")), models, options, **more)

    return run


@pytest.fixture(scope="module")
def clean(solve):
    return solve()


def in_millimetres(assembly):
    """Each part's pose (N, 4, 4), for its file's geometry in millimetres."""
    poses = np.array(list(assembly.poses.values()))
    return rigid(poses[:, :3, :3], poses[:, :3, 3] * assembly.result.metres_per_unit * 1000)


@pytest.fixture(scope="module")
def compare(parts, clean):
    """Scores an answer with the clean form's as the truth, so that alike parts may swap.

    Rounding sends the search down other paths, so the same assembly means every part right, not equal numbers.
    """
    poses = in_millimetres(clean)
    meshes = [Mesh(np.array(mesh.vertices), np.array(mesh.faces)) for mesh in parts.values()]
    truth = Truth([mesh.moved(pose) for mesh, pose in zip(meshes, poses, strict=True)])
    return lambda assembly: truth.score(in_millimetres(assembly)[: len(poses)] @ np.linalg.inv(poses))


@pytest.mark.parametrize("form", SOLVED)
def test_every_form_of_the_parts_gives_the_same_assembly(parts, solve, compare, validate, form):
    assembly = solve(SOLVED[form](parts))
    assert compare(assembly).sr == 1
    validate(assembly.export("model.glb"))


def test_a_large_sideways_jpeg_gives_the_same_assembly_and_view(photo, solve, compare, clean):
    assembly = solve(image=turned("JPEG", 6, photo.resize((3 * photo.width, 3 * photo.height))))
    assert compare(assembly).sr == 1
    assert assembly.result.camera.x == pytest.approx(3 * clean.result.camera.x, rel=0.05)


def test_the_glb_is_the_json_poses_applied_to_the_files(parts, clean):
    scene = clean.scene
    for name, pose in zip(parts, in_millimetres(clean), strict=True):
        matrix, geometry = scene.graph[name]
        found = moved(scene.geometry[geometry].triangles, matrix)
        np.testing.assert_allclose(found, moved(parts[name].triangles, pose) / 1000, atol=2e-5)


def test_a_reference_adds_the_accuracy_that_the_true_motions_give(item, scatter, solve):
    true = {f"n{i}": forms.like(part.vertices, part.faces) for i, part in enumerate(item.parts[::-1])}
    assembly = solve(reference=Upload("truth.glb", forms.glb(true)))
    truth = Truth([part.moved(np.diag([1000, 1000, 1000, 1])) for part in item.parts])
    assert assembly.result.metrics.reference.pa == truth.score(in_millimetres(assembly) @ scatter).pa > 0.5


def test_kept_parts_stay_while_the_rest_is_solved(solve, clean, compare):
    first, second = clean.result.order[:2]
    again = solve(options=FAST.revised(clean.result, keep=[first, second], seed=5))
    assert {part.name for part in again.result.parts if part.pinned} == {first, second}
    for name in (first, second):
        np.testing.assert_allclose(again.poses[name], clean.poses[name], atol=1e-3)
    assert compare(again).sr == 1


def test_the_rest_is_built_around_a_part_that_is_pinned_far_away(solve, clean, compare):
    first = clean.result.order[0]
    elsewhere = rigid(np.eye(3), np.array([5000, 0, 0])) @ clean.poses[first]
    shifted = solve(options=FAST.revised(clean.result, pinned={first: elsewhere.tolist()}))
    np.testing.assert_allclose(shifted.poses[first], elsewhere, atol=1e-3)
    assert compare(shifted).sr == 1


def test_a_pin_must_name_a_part(solve):
    with pytest.raises(InputError, match=r"options\.pinned names 'seat'"):
        solve(options=Options(pinned={"seat": np.eye(4).tolist()}))


def test_a_part_that_does_not_belong_is_left_unplaced(parts, solve):
    uploads = forms.EXACT["binary STL"](parts | {"tyre": trimesh.creation.torus(450, 160)})  # too fat to hide
    result = solve(uploads, Options(effort="fast", allow_spare=True)).result
    assert [part.name for part in result.unplaced] == ["tyre"]


def test_what_the_picture_shows_and_no_part_fills_is_missing(parts, solve, clean):
    leg = min(parts, key=lambda name: parts[name].area)
    assert clean.result.missing == []
    assert solve(options=Options(effort="fast", quantities={leg: 0})).result.missing


@pytest.mark.parametrize("odd", ["sheet", "speck", "alone"])
def test_odd_parts_are_given_a_pose(parts, solve, validate, odd):
    sheet = forms.like([[0, 0, 0], [500, 0, 0], [500, 300, 0], [0, 300, 0]], [[0, 1, 2], [0, 2, 3]])
    given = {
        "sheet": parts | {"odd": sheet},
        "speck": parts | {"odd": forms.box(0.5, 0.04, 0.04)},
        "alone": {"odd": sheet},
    }
    assembly = solve(forms.EXACT["binary STL"](given[odd]))
    assert sorted(assembly.result.order) == sorted(given[odd])
    validate(assembly.export("model.glb"))


def test_the_python_call_takes_trimesh_objects_and_reports_progress(parts, photo, models, compare):
    fractions = []
    assembly = imagine_models.assemble(
        parts, photo, FAST, models=models, progress=lambda _, done: fractions.append(done)
    )
    assert (assembly.result.unit, list(assembly.poses)) == ("mm", list(parts))
    assert compare(assembly).sr == 1
    assert fractions == sorted(fractions)
    assert fractions[0] < fractions[-1] <= 1


def test_the_types_are_imported_without_the_heavy_libraries():
    program = (
        "import sys, imagine_models.options, imagine_models.io.paths, imagine_models.export.gltf; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "numba", "trimesh", "onnxruntime"} & set(loaded)
