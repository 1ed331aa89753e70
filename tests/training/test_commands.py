"""Training, exporting and scoring from the command line, on a user's own folder."""

import json

import numpy as np
import pytest
import trimesh
from PIL import Image
from typer.testing import CliRunner

from imagine_api.cli import app
from imagine_models.assembly.labels import LABELS
from imagine_models.errors import InputError
from imagine_models.export.glb import posed_glb
from imagine_models.runtime import SHIPPED, Models
from imagine_training.data.folders import find_products
from imagine_training.data.furniture import generate
from imagine_training.data.pictures import make_picture
from imagine_training.evaluation.calibration import calibrate_folder


def imagine(*words):
    result = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def refusal(*words):
    with pytest.raises(InputError) as raised:
        imagine(*words)
    return str(raised.value)


@pytest.fixture
def own(tmp_path):
    """A stool as a GLB with a photo, and a table in PartNet's layout with no picture."""
    folder, rng = tmp_path / "own", np.random.default_rng(5)
    (folder / "1234" / "objs").mkdir(parents=True)
    stool, table = generate(rng, "stool"), generate(rng, "table")
    names = [f"{LABELS[label]} {index}" for index, label in enumerate(stool.labels)]
    (folder / "stool.glb").write_bytes(posed_glb(names, stool.parts, [np.eye(4)] * len(names)))
    Image.fromarray(make_picture(stool, rng, "photo", 256).pixels).save(folder / "stool.photo.JPG")
    for index, part in enumerate(table.parts):
        trimesh.Trimesh(part.vertices, part.faces, process=False).export(folder / "1234" / "objs" / f"new-{index}.obj")
    leaves = [{"name": LABELS[label], "objs": [f"new-{index}"]} for index, label in enumerate(table.labels)]
    (folder / "1234" / "result.json").write_text(json.dumps([{"name": "table", "children": leaves}]))
    return folder, [table, stool]


def test_both_layouts_are_read_as_they_were_written(own):
    for product, item in zip(find_products(own[0]), own[1], strict=True):
        read = product.read()
        assert read.labels == item.labels
        for got, made in zip(read.parts, item.parts, strict=True):
            assert np.allclose(
                [got.vertices.min(0), got.vertices.max(0)], [made.vertices.min(0), made.vertices.max(0)], atol=1e-5
            )


def test_a_label_is_a_whole_word_of_a_parts_name(tmp_path):
    names = {"Armchair_01": None, "Sideboard 3": None, "Shelves": "shelf", "base/FrontLegs02": "leg", "LEFT_ARM": "arm"}
    parts = generate(np.random.default_rng(5), "table").parts[:1] * 5
    (tmp_path / "a.glb").write_bytes(posed_glb(list(names), parts, [np.eye(4)] * 5))
    labels = find_products(tmp_path)[0].read().labels
    assert [LABELS[label] if label >= 0 else None for label in labels] == list(names.values())


def test_a_picture_belongs_to_the_product_with_the_longest_name_that_fits(tmp_path):
    for name in ("chair.glb", "chair.v2.glb", "chair.photo.png", "chair.v2.png", "chair.v2.manual.png"):
        (tmp_path / name).touch()
    kinds = {product.name: [kind for kind, _ in product.pictures] for product in find_products(tmp_path)}
    assert kinds == {"chair": ["photo"], "chair.v2": ["manual", "picture"]}


def test_a_broken_hierarchy_is_named(own):
    (own[0] / "1234" / "result.json").write_text('[{"name": "table"}]')
    with pytest.raises(InputError, match=r"result\.json"):
        find_products(own[0])[0].read()


def test_evaluate_scores_a_folder_and_draws_the_worst(own, tmp_path):
    imagine("evaluate", own[0], "--effort", "fast", "-o", tmp_path / "out")
    scores = json.loads((tmp_path / "out" / "scores.json").read_text())
    assert [(case["name"], case["kind"]) for case in scores["cases"]] == [("1234", "drawn"), ("stool", "photo")]
    assert scores["summary"]["all"]["PA"] > 30
    assert Image.open(tmp_path / "out" / "worst.png").width > 1000


def test_evaluate_refuses_before_it_scores(own, tmp_path, monkeypatch):
    monkeypatch.setenv("IMAGINE_MODEL_DIR", str(tmp_path))  # which would fail, were the models loaded
    assert "only one of" in refusal("evaluate", own[0], "--family", "stool")
    (own[0] / "zebra.glb").write_bytes(b"glTF")
    assert f"In {own[0]}: 'zebra.glb'" in refusal("evaluate", own[0], "-o", tmp_path / "out")


def test_train_and_export_name_a_bad_setting(tmp_path, monkeypatch):
    (damaged := tmp_path / "networks.pt").write_bytes(b"PK\x03\x04")
    assert "cannot be written" in refusal("train", "--run", damaged)
    assert "cannot be written" in refusal("export", "--run", tmp_path, "-o", damaged)
    assert "networks.pt is damaged" in refusal("export", "--run", tmp_path, "-o", tmp_path / "model")
    monkeypatch.setenv("IMAGINE_MODEL_DIR", str(tmp_path))
    assert "has no manifest.json" in refusal("train", "--run", tmp_path / "run")


def test_training_resumes_and_its_export_serves(own, tmp_path, monkeypatch):
    run, folder = tmp_path / "run", tmp_path / "model"
    imagine("train", "--run", run, "--data", own[0], "--minutes", 0.01)
    first = json.loads((run / "networks.jsonl").read_text().splitlines()[-1])
    assert first["position"] < -3, "it did not start from the shipped weights"
    imagine("train", "--run", run, "--minutes", first["minutes"] + 0.11)
    assert json.loads((run / "networks.jsonl").read_text().splitlines()[-1])["step"] > first["step"]
    assert "nothing was trained" in refusal("train", "--run", run, "--minutes", 0.01)
    assert "begun without --scratch" in refusal("train", "--run", run, "--scratch")

    imagine("export", "--run", run, "-o", folder, "--calibration", 2)
    fitted = (folder / "calibration.json").read_bytes()
    calibrate_folder(folder, 0)
    assert (folder / "calibration.json").read_bytes() == fitted != (SHIPPED / "calibration.json").read_bytes()
    assert Models.load(folder).info["version"] != Models.load(SHIPPED).info["version"]
    assert b"site-packages" not in (folder / "poser.onnx").read_bytes()
    monkeypatch.setenv("IMAGINE_MODEL_DIR", str(folder))
    imagine("evaluate", own[0], "--effort", "fast", "-o", tmp_path / "out")
    assert json.loads((tmp_path / "out" / "scores.json").read_text())["summary"]["all"]["PA"] > 30
