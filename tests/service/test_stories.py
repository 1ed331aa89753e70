"""From upload to download, with the shipped models and the bundled examples."""

import csv
import json
from io import BytesIO
from zipfile import ZipFile

import httpx
import numpy as np
import pytest
import trimesh
from benchmarks.cluster import ROOT, Cluster, needs
from benchmarks.drill import job_when
from benchmarks.load import example
from PIL import Image

from imagine_api import schemas

FAST = {"options": json.dumps({"effort": "fast"})}
FRAGMENTS = sorted((ROOT / "examples/fragments").glob("*.ply"))


def connect(url):
    return httpx.Client(base_url=url, timeout=120, headers={"Prefer": "wait=50"})


@pytest.fixture(scope="module")
def client(server_url):
    return connect(server_url)


@pytest.fixture(scope="module")
def over_redis(tmp_path_factory, server_url):
    """It starts after the other server, which has compiled the kernels by then."""
    needs("redis-server")
    with Cluster(tmp_path_factory.mktemp("rq")) as cluster:
        cluster.redis()
        cluster.worker()
        yield connect(cluster.api().wait_until_ready().url)


@pytest.fixture(scope="module")
def chair(client):
    return run(client, "/v1/assemblies", files=example(), data=FAST)


def run(client, url, expect="succeeded", **request):
    job = job_when(client, client.post(url, **request).raise_for_status().json()["id"], "succeeded", "failed")
    assert job["status"] == expect, job["error"]
    schemas.Job.model_validate(job)
    return job


def answer(job):
    return {name: value for name, value in job["result"].items() if name != "timings"}


def scene(client, url, **query):
    return trimesh.load_scene(BytesIO(client.get(url, params=query).raise_for_status().content), "glb")


def bounds_of(scene, node):
    matrix, geometry = scene.graph[node]
    return scene.geometry[geometry].copy().apply_transform(matrix).bounds


def pieces(paths):
    return [("pieces", (path.name, path.read_bytes())) for path in paths]


def test_the_same_request_gives_the_same_answer_again_and_through_both_queues(client, over_redis, chair):
    glb = client.get(chair["files"]["model.glb"]).content
    for server in (client, over_redis):
        again = run(server, "/v1/assemblies", files=example(), data=FAST)
        assert answer(again) == answer(chair)
        assert server.get(again["files"]["model.glb"]).content == glb


def test_the_glb_is_the_uploaded_files_under_the_json_poses(client, chair):
    posed, result = scene(client, chair["files"]["model.glb"]), chair["result"]
    assert sorted(posed.graph.nodes_geometry) == sorted(part["name"] for part in result["parts"])
    for part in result["parts"]:
        mesh = trimesh.load_mesh(ROOT / "examples/chair/parts" / part["file"]).apply_scale(part["unit_scale"])
        expected = mesh.apply_transform(part["matrix"]).bounds * result["metres_per_unit"]
        assert bounds_of(posed, part["name"]) == pytest.approx(expected, abs=1e-4)


def test_every_export_downloads_and_opens(client, chair):
    files = {name: client.get(url).raise_for_status() for name, url in chair["files"].items()}
    camera, parts = chair["result"]["camera"], chair["result"]["parts"]
    assert {node["name"] for node in files["model.gltf"].json()["nodes"]} >= {part["name"] for part in parts}
    assert len(list(csv.reader(files["parts.csv"].text.splitlines()))) > 1
    assert any(name.endswith(".urdf") for name in ZipFile(BytesIO(files["urdf.zip"].content)).namelist())
    assert Image.open(BytesIO(files["overlay.png"].content)).size == (camera["width"], camera["height"])

    last = len(chair["result"]["alternatives"])
    assert len(scene(client, chair["files"]["model.glb"], alternative=last).graph.nodes_geometry) == len(parts)
    beyond = client.get(chair["files"]["model.glb"], params={"alternative": last + 1})
    assert (beyond.status_code, beyond.json()["code"]) == (404, "unknown_alternative")


def test_kept_parts_stay_when_the_rest_is_solved_again(client, chair):
    url, kept = f"/v1/assemblies/{chair['id']}/revisions", chair["result"]["parts"][0]
    revised = run(client, url, json={"keep": [kept["name"]], "options": {"seed": 1}})
    [same] = [part for part in revised["result"]["parts"] if part["pinned"]]
    assert same["name"] == kept["name"]
    assert np.array(same["matrix"]) == pytest.approx(np.array(kept["matrix"]), abs=1e-4)
    assert client.post(url, json={"keep": ["no such part"]}).json()["code"] == "unknown_part"


def test_parts_can_be_seen_before_solving(client, chair):
    preview = run(client, "/v1/previews", files=[file for file in example() if file[0] == "parts"])
    names = scene(client, preview["files"]["model.glb"]).graph.nodes_geometry
    assert sorted(names) == sorted(part["name"] for part in chair["result"]["parts"])


@pytest.mark.parametrize("content", [b"", b"junk" * 100, b"solid flat\nendsolid flat\n"])
def test_a_junk_part_fails_at_the_first_attempt_with_its_name(client, content):
    job = run(client, "/v1/assemblies", "failed", files=[*example(), ("parts", ("bad leg.stl", content))], data=FAST)
    assert (job["error"]["status"], job["attempts"]) == (422, 1)
    assert "bad leg.stl" in job["error"]["detail"]


@pytest.mark.parametrize("server", ["client", "over_redis"])
def test_a_vase_is_rebuilt_from_a_collection_that_grew_and_shrank(request, server):
    client = request.getfixturevalue(server)
    made = run(client, "/v1/collections", files=pieces(FRAGMENTS[:3]), data={"name": "Trench 4"})
    url = f"/v1/collections/{made['result']['collection']}"
    run(client, f"{url}/pieces", files=pieces(FRAGMENTS[3:]))
    listed = client.get(url).json()
    assert (listed["name"], [piece["piece"] for piece in listed["pieces"]]) == ("Trench 4", [f.name for f in FRAGMENTS])
    preview = scene(client, listed["pieces"][0]["preview"])
    assert preview.bounds == pytest.approx(trimesh.load_mesh(FRAGMENTS[0]).bounds, abs=1e-3 * preview.scale)

    rebuilt = run(client, f"{url}/reassemblies")
    [vase] = rebuilt["result"]["objects"]
    assert (len(vase["pieces"]), rebuilt["result"]["unplaced"]) == (len(FRAGMENTS) - 1, ["stray.ply"])
    posed = scene(client, rebuilt["files"]["model.glb"])
    for placed in vase["pieces"]:
        expected = trimesh.load_mesh(FRAGMENTS[0].with_name(placed["piece"])).apply_transform(placed["matrix"]).bounds
        assert bounds_of(posed, placed["piece"]) == pytest.approx(expected, abs=1e-4 * posed.scale)

    query = {"query": [{"piece": "vase-1.ply"}]}
    best = run(client, f"{url}/matches", json=query)["result"]["candidates"][0]
    assert best["piece"].startswith("vase")
    accepted = run(client, f"{url}/matches", json={"query": [*query["query"], best]})["result"]["candidates"]
    client.delete(f"{url}/pieces/{best['piece']}").raise_for_status()
    remaining = run(client, f"{url}/matches", json=query)["result"]["candidates"]
    assert best["piece"] not in {candidate["piece"] for candidate in accepted + remaining}


def test_pieces_in_different_declared_units_are_brought_into_one(client):
    in_metres = trimesh.load_mesh(FRAGMENTS[1]).apply_scale(0.001).export(file_type="glb")
    in_millimetres = trimesh.load_mesh(FRAGMENTS[2]).export(file_type="3mf")
    made = run(
        client, "/v1/collections", files=[("pieces", ("a.3mf", in_millimetres)), ("pieces", ("b.glb", in_metres))]
    )
    assert [piece["unit_scale"] for piece in made["result"]["pieces"]] == pytest.approx([1, 1000])
    rebuilt = run(client, f"/v1/collections/{made['result']['collection']}/reassemblies")["result"]
    assert (rebuilt["metres_per_unit"], rebuilt["unit_scales"]) == (0.001, {"b.glb": pytest.approx(1000)})
    preview = scene(client, f"/v1/collections/{made['result']['collection']}/pieces/b.glb")
    assert preview.bounds == pytest.approx(trimesh.load_mesh(FRAGMENTS[1]).bounds, abs=1e-3 * preview.scale)


def test_pieces_with_no_unit_are_not_taken_to_be_in_one_that_their_size_belies(client):
    [in_millimetres] = pieces(FRAGMENTS[1:2])
    small = trimesh.load_mesh(FRAGMENTS[2]).apply_scale(0.001)
    in_metres = ("pieces", ("b.glb", small.export(file_type="glb")))
    failures = [run(client, "/v1/collections", "failed", files=[in_millimetres, in_metres])]
    for first, second in ((in_millimetres, in_metres), (in_metres, in_millimetres)):
        url = f"/v1/collections/{run(client, '/v1/collections', files=[first])['result']['collection']}"
        failures.append(run(client, f"{url}/pieces", "failed", files=[second]))
        assert len(client.get(url).json()["pieces"]) == 1
    for job in failures:
        assert job["error"]["code"] == "size_mismatch"
        assert all(word in job["error"]["detail"] for word in (FRAGMENTS[1].name, "b.glb", "larger", "one unit"))
    run(client, f"{url}/pieces", files=[("pieces", ("c.ply", small.export(file_type="ply")))])


def test_cuda_that_is_not_really_there_is_a_loud_failure(tmp_path):
    with Cluster(tmp_path, device="cuda") as cluster:
        cluster.environment["CUDA_VISIBLE_DEVICES"] = ""
        worker = cluster.worker()
        assert worker.wait(120) == 1
        assert "CUDA" in worker.records()[-1]["message"]
