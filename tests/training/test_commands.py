"""Training, exporting and scoring from the command line, on a user's own folder."""

import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from imagine_api.cli import app
from imagine_models.errors import InputError
from imagine_models.runtime import SHIPPED, Models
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


def test_evaluate_scores_a_folder_and_draws_the_worst(own, tmp_path):
    imagine("evaluate", own[0], "--effort", "fast", "-o", tmp_path / "out")
    scores = json.loads((tmp_path / "out" / "scores.json").read_text())
    assert [(case["name"], case["kind"]) for case in scores["cases"]] == [("1234", "drawn"), ("stool", "photo")]
    assert scores["summary"]["all"]["PA"] > 30
    assert Image.open(tmp_path / "out" / "worst.png").width > 1000


def test_evaluate_passes_on_the_warning_that_a_picture_shows_something_else(own, tmp_path):
    rng = np.random.default_rng(2)
    Image.fromarray(make_picture(generate(rng, "bed"), rng, "photo", 256).pixels).save(own[0] / "stool.other.png")
    imagine("evaluate", own[0], "--effort", "fast", "-o", tmp_path)
    warnings = {case["kind"]: case["warnings"] for case in json.loads((tmp_path / "scores.json").read_text())["cases"]}
    assert (warnings["other"], warnings["photo"]) == (["picture_mismatch"], [])


def test_evaluate_refuses_before_it_scores(own, tmp_path, monkeypatch):
    monkeypatch.setenv("IMAGINE_MODEL_DIR", str(tmp_path))  # which would fail, were the models loaded
    assert "only one of" in refusal("evaluate", own[0], "--family", "stool")
    (own[0] / "zebra.glb").write_bytes(b"glTF")
    assert f"In {own[0]}: 'zebra.glb'" in refusal("evaluate", own[0], "-o", tmp_path / "out")


def test_train_and_export_name_a_bad_setting(tmp_path, monkeypatch):
    (damaged := tmp_path / "networks.pt").write_bytes(b"PK\x03\x04")
    assert "cannot be written" in refusal("train", "--run", damaged)
    assert "cannot be written" in refusal("export", "--run", tmp_path, "-o", damaged)
    assert "50 cases or more" in refusal("export", "-o", tmp_path / "model", "--calibration", 2)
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

    imagine("export", "--run", run, "-o", folder, "--calibration", 0)
    assert (folder / "calibration.json").read_bytes() == (SHIPPED / "calibration.json").read_bytes()
    calibrate_folder(folder, 2)
    fitted = (folder / "calibration.json").read_bytes()
    calibrate_folder(folder, 0)
    assert (folder / "calibration.json").read_bytes() == fitted != (SHIPPED / "calibration.json").read_bytes()
    assert Models.load(folder).info["version"] != Models.load(SHIPPED).info["version"]
    assert b"site-packages" not in (folder / "poser.onnx").read_bytes()
    monkeypatch.setenv("IMAGINE_MODEL_DIR", str(folder))
    imagine("evaluate", own[0], "--effort", "fast", "-o", tmp_path / "out")
    assert json.loads((tmp_path / "out" / "scores.json").read_text())["summary"]["all"]["PA"] > 30
