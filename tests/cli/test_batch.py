"""`imagine batch`."""

import json
import shutil
from pathlib import Path

import pytest
import trimesh


@pytest.fixture(autouse=True)
def items(table):
    """`a` has loose parts, `b` a part that is junk, and `c` a ZIP of parts beside a model that is none of them."""
    for name in "abc":
        shutil.copytree(table, f"items/{name}")
    Path("items/a/options.json").write_text('{"quantities": {"leg.stl": 3}}')
    Path("items/b/leg.stl").write_text("not a mesh")
    shutil.make_archive("items/c/parts", "zip", table)
    Path("items/c/top.stl").rename("items/c/assembled.stl")
    Path("items/__MACOSX").mkdir()


@pytest.fixture
def batch(imagine):
    def run(*more):
        ran = imagine("batch", "items", "-o", "items/out", "--effort", "fast", "--json", "report.json", *more)
        ran.items = json.loads(Path("report.json").read_text())["items"]
        ran.statuses = [item["status"] for item in ran.items]
        return ran

    return run


def test_it_goes_on_past_a_failure_and_resumes_with_only_what_is_undone(batch):
    first = batch()
    assert (first.code, first.statuses) == (4, ["solved", "failed", "solved"])
    assert [item["parts"] for item in first.items] == [4, None, 2]
    assert "b: " in first.err
    assert "leg.stl" in first.err
    assert "2 solved, 0 kept from an earlier run, 1 failed" in first.out
    assert len(trimesh.load_scene("items/out/a/model.glb").graph.nodes_geometry) == 4

    shutil.copy("items/a/leg.stl", "items/b/leg.stl")
    mended = batch()
    assert (mended.code, mended.statuses) == (0, ["kept", "solved", "kept"])

    Path("items/a/options.json").unlink()
    Path("items/out/c/result.json").write_text('{"parts": [')
    assert batch().statuses == ["solved", "kept", "solved"]
    assert batch("--again").statuses == ["solved"] * 3


def test_an_item_with_no_clear_picture_fails_alone_on_a_server(batch, server_url):
    shutil.copy("items/a/photo.jpg", "items/a/other.jpg")
    run = batch("--server", server_url)
    assert [item["code"] for item in run.items] == ["no_picture", "unreadable_file", None]


def test_a_refused_key_ends_the_run_at_once(imagine, locked_server_url):
    run = imagine("batch", "items", "-o", "out", "--server", locked_server_url)
    assert (run.code, run.err.count("error:")) == (3, 1)


@pytest.mark.parametrize(("items_folder", "output"), [("absent", "out"), ("items/a", "out"), ("items", "items")])
def test_a_folder_that_cannot_be_a_batch_is_refused(imagine, items_folder, output):
    run = imagine("batch", items_folder, "-o", output)
    assert run.code == 2
    assert items_folder in run.err
