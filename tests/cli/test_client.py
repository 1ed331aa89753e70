"""The HTTP client."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh
from benchmarks import drill
from benchmarks.cluster import DRILL, ROOT, Cluster, until
from PIL import Image

from imagine_api.client import Client, RemoteCollection, ServiceError
from imagine_models import assemble
from imagine_models.errors import InputError
from imagine_models.options import Options


@pytest.fixture
def client(server_url):
    with Client(server_url) as client:
        yield client


def test_trimesh_objects_give_the_answer_of_the_in_process_call(client, table):
    parts = {name: trimesh.load_mesh(table / f"{name}.stl") for name in ("top", "leg")}
    given = parts, Image.open(table / "photo.jpg"), Options(effort="fast", quantities={"leg": 4})
    here, there = assemble(*given), client.assemble(*given)
    assert type(there.result) is type(here.result)
    assert there.result.parts == here.result.parts
    np.testing.assert_equal(there.poses, here.poses)
    np.testing.assert_equal(there.scene.bounds, here.scene.bounds)

    again = there.revise(["leg#2"], Options(seed=1))
    assert [part.name for part in again.result.parts if part.pinned] == ["leg#2"]
    np.testing.assert_allclose(again.poses["leg#2"], there.poses["leg#2"], atol=1e-3)


def test_accepting_candidates_builds_the_vase_and_stops_at_the_stray(client):
    collection = RemoteCollection(client, client.create_collection(ROOT / "examples/fragments").id)
    query = ["vase-1.ply"]
    while (matches := collection.match(query)).fits:
        query.append(matches.candidates[0])
    assert sorted(one.piece for one in query[1:]) == [f"vase-{number}.ply" for number in range(2, 7)]

    with pytest.raises(InputError, match="absent"):
        collection.match(["absent"])
    collection.delete()
    with pytest.raises(ServiceError) as refusal:
        collection.reassemble()
    assert refusal.value.code == "collection_not_found"


def test_an_interrupt_cancels_the_job(locked_server_url):
    def interrupt(stage, fraction):
        if stage != "uploading":
            raise KeyboardInterrupt

    with Client(locked_server_url, "sesame") as client:
        with pytest.raises(KeyboardInterrupt):
            client.run("/v1/assemblies", interrupt, files=drill.form(sleep=60))
        assert until(lambda: client.request("GET", "/v1/jobs").json()["jobs"][0]["status"] == "cancelled")


def test_a_job_is_followed_through_a_restart_of_the_server(tmp_path):
    with Cluster(tmp_path, tasks=DRILL, lease_seconds=2) as cluster, ThreadPoolExecutor() as pool:
        api, gate, stages = cluster.api().wait_until_ready(), tmp_path / "gate", []
        with Client(api.url) as client:
            files = drill.form(wait_for=str(gate))
            job = pool.submit(client.run, "/v1/assemblies", lambda stage, _: stages.append(stage), files=files)
            until(lambda: len(stages) > 1)
            api.kill()
            gate.touch()
            api.start()
            assert job.result()["status"] == "succeeded"
            assert len(client.request("GET", "/v1/jobs").json()["jobs"]) == 1


def test_a_full_queue_is_waited_for_until_patience_ends(tmp_path):
    with Cluster(tmp_path, tasks=DRILL, max_jobs_per_key=1) as cluster, ThreadPoolExecutor() as pool:
        api, gate = cluster.api().wait_until_ready(), tmp_path / "gate"
        api.client.post("/v1/assemblies", files=drill.form(wait_for=str(gate)))
        with Client(api.url, patience=0) as hasty, pytest.raises(ServiceError) as refusal:
            hasty.run("/v1/assemblies", files=drill.form())
        assert refusal.value.code == "too_many_jobs"

        with Client(api.url) as patient:
            job = pool.submit(patient.run, "/v1/assemblies", files=drill.form())
            until(lambda: sum(record.get("status") == 429 for record in api.records()) > 1)
            gate.touch()
            assert job.result()["status"] == "succeeded"


def test_the_client_loads_nothing_that_only_solving_needs():
    program = "import sys, imagine_api.client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "numba", "trimesh", "onnxruntime"} & set(loaded)
