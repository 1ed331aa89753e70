"""`imagine assemble` and `imagine reassemble`."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import httpx
import pytest
import trimesh
from benchmarks import drill
from benchmarks.cluster import ROOT, free_port, until
from PIL import Image

from imagine_api.cli.common import prepare_outputs

FRAGMENTS = ROOT / "examples/fragments"
TABLE = ("assemble", "table", "--image", "table/photo.jpg", "--effort", "fast", "-n", "leg.stl=4")
NAMES = {"top", "leg", "leg#2", "leg#3", "leg#4"}

pytestmark = pytest.mark.usefixtures("table")


def nodes(path):
    return set(trimesh.load_scene(path).graph.nodes_geometry)


def test_a_folder_becomes_a_table_on_the_screen_and_every_export(imagine):
    outputs = [f"-onew/table.{ending}" for ending in ("glb", "gltf", "csv", "zip", "PNG")]
    run = imagine(*TABLE, *outputs, "--json", "new/table.json")
    assert run.code == 0
    assert all(name in run.out for name in [*NAMES, "5 parts placed", "is a guess", "Wrote new/table.glb"])
    assert nodes("new/table.glb") == nodes("new/table.gltf") == NAMES
    assert {part["name"] for part in json.loads(Path("new/table.json").read_text())["parts"]} == NAMES
    assert "leg#4" in Path("new/table.csv").read_text(encoding="utf-8-sig")
    assert any(name.endswith(".urdf") for name in ZipFile("new/table.zip").namelist())
    assert Image.open("new/table.PNG").format == "PNG"
    assert len(list(Path("new").iterdir())) == 6


def test_a_zip_on_a_server_gives_the_answer_that_the_folder_gives_here(imagine, server_url):
    shutil.make_archive("kit", "zip", "table")
    here = imagine(*TABLE, "--json", "-", "-o", "here.glb")
    there = imagine("assemble", "kit.zip", *TABLE[2:], "--json", "-", "-o", "there.glb", "--server", server_url)
    assert json.loads(here.out)["parts"] == json.loads(there.out)["parts"]
    assert Path("here.glb").read_bytes() == Path("there.glb").read_bytes()


def test_flags_add_to_an_options_file_as_windows_saves_it(imagine):
    Path("options.json").write_text('{"quantities": {"top.stl": 2, "leg.stl": 9}, "unit": "cm"}', encoding="utf-16")
    result = json.loads(imagine(*TABLE, "--options", "options.json", "--json", "-").out)
    assert (len(result["parts"]), result["unit"]) == (6, "cm")


def test_a_doubtful_answer_is_written_and_has_its_own_exit_code(imagine):
    run = imagine(*TABLE, "-o", "out.glb", "--min-confidence", "1", "--quiet")
    assert (run.code, run.out) == (5, "")
    assert nodes("out.glb") == NAMES


def test_names_are_neither_markup_nor_escape_sequences(imagine):
    Path("table/top.stl").rename("table/[red]:dog:\x1b[2J.stl")
    run = imagine(*TABLE)
    assert "[red]:dog:" in run.out
    assert "\x1b" not in run.out


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["absent.stl"], "absent.stl"),
        (["--image", "absent.png"], "absent.png"),
        (["-n", "leg.stl"], "leg.stl=4"),
        (["-n", "arm.stl=2"], "arm.stl"),
        (["--unit", "furlong"], "options.unit"),
        (["-o", "out.fbx"], ".glb"),
        (["-o", "same.glb", "--json", "same.glb"], "two outputs"),
        (["--json", "table"], "is a folder"),
        (["-o", "table/top.stl/out.glb"], "cannot be written"),
    ],
)
def test_bad_input_is_named_and_exits_with_2(imagine, more, said):
    run = imagine(*TABLE, *more)
    assert (run.code, run.out) == (2, "")
    assert run.err.startswith("error: ")
    assert said in run.err


def test_evaluate_names_an_unusable_model_folder_or_output_before_it_scores(imagine, monkeypatch):
    monkeypatch.setenv("IMAGINE_MODEL_DIR", "table")
    for output, said in (("out", "manifest.json"), ("table/top.stl", "cannot be written")):
        run = imagine("evaluate", "--count", 1, "-o", output)
        assert (run.code, said in run.err) == (2, True)


def test_no_input_is_ever_replaced(imagine):
    trimesh.creation.box([30, 30, 400]).export("table/rail.glb")
    Image.open("table/photo.jpg").save("photo.png")
    for path in (Path("table/rail.glb"), Path("photo.png")):
        before = path.read_bytes()
        run = imagine(*TABLE, "--image", "photo.png", "-o", path)
        assert (run.code, path.read_bytes()) == (2, before)
        assert "among the inputs" in run.err


@pytest.mark.parametrize("parts", ["table", "table/rail.obj"])
def test_a_texture_is_an_input_and_an_earlier_overlay_beside_it_is_not(imagine, parts):
    Path("table/rail.obj").write_text("mtllib rail.mtl\n")
    Path("table/rail.mtl").write_text("newmtl oak\nmap_Kd oak.png\n")
    for name in ("oak.png", "overlay.png"):
        Path("table", name).write_bytes(b"pixels")
    run = imagine("assemble", parts, "--image", "table/photo.jpg", "-o", "table/oak.png")
    assert (run.code, Path("table/oak.png").read_bytes()) == (2, b"pixels")
    assert "among the inputs" in run.err
    prepare_outputs([Path("table/overlay.png")], [Path(parts)])


def test_fragments_in_millimetres_beside_a_glb_in_metres_are_refused(imagine):
    trimesh.load_mesh(FRAGMENTS / "vase-2.ply").apply_scale(0.001).export("vase-2.glb")
    run = imagine("reassemble", FRAGMENTS / "vase-1.ply", "vase-2.glb", "-o", "model.glb")
    assert (run.code, Path("model.glb").exists()) == (2, False)
    assert "vase-2.glb" in run.err


def test_a_junk_file_is_refused_in_the_same_words_here_and_on_a_server(imagine, server_url):
    Path("table/junk.stl").write_text("not a mesh")
    here, there = imagine(*TABLE), imagine(*TABLE, "--server", server_url)
    assert here == there
    assert here.code == 2
    assert "junk.stl" in here.err


def test_a_server_that_is_absent_or_wants_a_key_exits_with_3(imagine, locked_server_url):
    absent = imagine(*TABLE, "--server", f"http://127.0.0.1:{free_port()}")
    locked = imagine(*TABLE, "--server", locked_server_url, "--key", "wrong")
    assert (absent.code, locked.code) == (3, 3)
    assert "No answer from" in absent.err
    assert "IMAGINE_API_KEY" in locked.err


def test_a_terminal_gets_a_progress_bar(server_url):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "imagine_api", *TABLE, "--server", server_url]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # Linux ends a terminal's output with an error
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0
    assert b"100%" in shown


def test_ctrl_c_cancels_the_job_on_the_server_and_exits_with_130(locked_server_url):
    Path("endless.stl").write_bytes(drill.script(sleep=600))
    server = httpx.Client(base_url=locked_server_url, headers={"Authorization": "Bearer sesame"})
    command = [
        sys.executable,
        "-m",
        "imagine_api",
        "assemble",
        "endless.stl",
        *TABLE[2:4],
        "--server",
        locked_server_url,
    ]
    # A shell starts background jobs with interrupts ignored, and the command would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = subprocess.Popen(command, env=os.environ | {"IMAGINE_API_KEY": "sesame"}, preexec_fn=heed)

    def newest_is(status):
        return [job["status"] for job in server.get("/v1/jobs?limit=1").json()["jobs"]] == [status]

    until(lambda: newest_is("running"))
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert until(lambda: newest_is("cancelled"))


def test_the_vase_is_rebuilt_alike_here_and_on_a_server_that_keeps_nothing(imagine, server_url):
    before = httpx.get(f"{server_url}/v1/collections").json()
    here = imagine("reassemble", FRAGMENTS, "-o", "here.glb", "--json", "here.json")
    there = imagine("reassemble", FRAGMENTS, "-o", "there.gltf", "--json", "-", "--server", server_url)
    assert (here.code, there.code) == (0, 0)
    assert "1 object rebuilt from 6 pieces" in here.out
    assert "Unplaced: stray.ply" in here.out
    assert nodes("here.glb") == nodes("there.gltf") == {path.name for path in FRAGMENTS.glob("vase-*")}
    assert json.loads(Path("here.json").read_text()) == json.loads(there.out)
    assert httpx.get(f"{server_url}/v1/collections").json() == before


def test_pieces_that_do_not_fit_exit_with_5(imagine):
    run = imagine("reassemble", FRAGMENTS / "stray.ply", FRAGMENTS / "vase-1.ply", "-o", "out.glb", "--json", "-")
    assert run.code == 5
    result = json.loads(run.out)
    assert (result["objects"], result["unplaced"]) == ([], ["stray.ply", "vase-1.ply"])


@pytest.mark.parametrize("command", [[], ["assemble"]])
def test_help_imports_nothing_heavy(command):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "imagine_api", *command, "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.returncode == 0
    assert "typer" in imported
    assert not imported & {"numpy", "httpx", "fastapi", "trimesh", "numba", "onnxruntime"}
