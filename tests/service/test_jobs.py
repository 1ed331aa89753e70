"""The job API, as a client sees it, on both queues."""

import json
import os
from pathlib import Path

import pytest
from benchmarks import drill
from benchmarks.cluster import until
from benchmarks.drill import job_when, post
from prometheus_client.parser import text_string_to_metric_families

WAIT = {"Prefer": "wait=30"}


def running_process(client, tmp_path, **steps):
    """A job that has reached its script, and the process that runs it."""
    pid_file = tmp_path / "pid"
    job = post(client, pid_file=str(pid_file), **steps).json()
    return job["id"], int(until(lambda: pid_file.exists() and pid_file.read_text()))


def is_gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_a_job_is_accepted_followed_downloaded_and_deleted(serve, tmp_path):
    client, gate = serve(), tmp_path / "gate"
    accepted = post(client, wait_for=str(gate))
    url = accepted.headers["Location"]
    assert (accepted.status_code, url) == (202, f"/v1/jobs/{accepted.json()['id']}")
    assert (accepted.json()["status"], accepted.json()["result"]) == ("queued", None)
    until(lambda: client.get(url).json()["progress"] == {"stage": "working", "fraction": 0.5})
    assert client.get(url, headers={"Prefer": "wait=0.1"}).json()["status"] == "running"
    assert client.get(f"{url}/model.glb").json()["code"] == "job_not_succeeded"

    gate.touch()
    job, sent = client.get(url, headers=WAIT).json(), drill.script(wait_for=str(gate))
    assert (job["status"], job["error"], job["result"]["digest"]) == ("succeeded", None, drill.digest(sent))
    glb = client.get(job["files"]["model.glb"])
    assert (glb.headers["Content-Type"], glb.content) == ("model/gltf-binary", drill.model_of(sent))
    assert client.get(job["files"]["model.gltf"]).json()["buffers"][0]["uri"].startswith("data:")

    assert client.delete(url).status_code == 204
    assert (client.get(url).status_code, client.service.storage.listing()) == (404, [])


def test_waiting_answers_200_if_the_job_has_ended_and_202_if_not(serve):
    client = serve()
    assert post(client, wait=30).status_code == 200
    assert post(client, wait=0.1, sleep=30).status_code == 202


def test_bad_input_and_faults_fail_their_job_alone_and_cost_no_reload(serve):
    client = serve()
    before, refused, faulty, after = (
        post(client, wait=30, **steps).json() for steps in ({}, {"refuse": True}, {"fail": True}, {})
    )
    assert (refused["status"], refused["error"]["status"], refused["error"]["code"]) == (
        "failed",
        422,
        "unreadable_file",
    )
    assert "part.stl" in refused["error"]["detail"]
    assert (faulty["error"]["code"], faulty["attempts"]) == ("internal_error", 1)
    assert "secret" not in json.dumps(faulty)
    assert before["result"]["pid"] == after["result"]["pid"] != os.getpid()


def test_a_poisonous_input_is_tried_a_bounded_number_of_times_and_fails_alone(serve):
    client = serve(max_attempts=2)
    poison, innocent = post(client, crash=True).json(), post(client).json()
    poison = job_when(client, poison["id"], "failed")
    assert (poison["error"]["code"], poison["attempts"]) == ("worker_crashed", 2)
    assert job_when(client, innocent["id"], "succeeded")["attempts"] == 1


def test_a_timeout_stops_native_code(serve, tmp_path):
    client = serve(timeout_seconds=1)
    job_id, pid = running_process(client, tmp_path, hang=True)
    assert job_when(client, job_id, "failed")["error"]["code"] == "timeout"
    assert is_gone(pid)
    assert post(client, wait=30).json()["status"] == "succeeded"


@pytest.mark.parametrize("how", ["cancel", "delete"])
def test_cancelling_or_deleting_stops_native_code(serve, tmp_path, how):
    client = serve()
    job_id, pid = running_process(client, tmp_path, hang=True)
    client.post(f"/v1/jobs/{job_id}/cancel") if how == "cancel" else client.delete(f"/v1/jobs/{job_id}")
    until(lambda: is_gone(pid))
    assert post(client, wait=30).json()["status"] == "succeeded"
    assert client.get(f"/v1/jobs/{job_id}").json()["status"] == {"cancel": "cancelled", "delete": 404}[how]


def test_cancelling_a_job_that_reports_progress_keeps_the_models_loaded(serve, tmp_path):
    client = serve()
    job_id, pid = running_process(client, tmp_path, wait_for=str(tmp_path / "never"))
    assert client.post(f"/v1/jobs/{job_id}/cancel").json()["status"] == "cancelled"
    assert post(client, wait=30).json()["result"]["pid"] == pid


def test_an_idempotency_key_is_bound_to_its_payload_and_its_owner(serve):
    client = serve(workers=0, api_keys=["ann", "bob"], max_jobs_per_key=1)
    ann, bob = ({"Idempotency-Key": "order-7", "Authorization": f"Bearer {key}"} for key in ("ann", "bob"))
    first = post(client, headers=ann).json()
    assert post(client, headers=ann).json()["id"] == first["id"]
    assert post(client, headers=bob).json()["id"] != first["id"]
    other_file = post(client, headers=ann, filler=b"more")
    other_options = client.post("/v1/assemblies", files=drill.form(), data={"options": '{"seed": 1}'}, headers=ann)
    for refused in (other_file, other_options):
        assert (refused.status_code, refused.json()["code"]) == (422, "idempotency_key_reused")


@pytest.mark.parametrize(("limit", "status"), [("max_queued", 503), ("max_jobs_per_key", 429)])
def test_past_a_limit_clients_are_told_when_to_come_back(serve, limit, status):
    client = serve(workers=0, **{limit: 1})
    job = post(client).json()
    refused = post(client)
    assert (refused.status_code, refused.headers["Content-Type"]) == (status, "application/problem+json")
    assert int(refused.headers["Retry-After"]) > 0
    assert len(client.service.storage.listing()) == 1
    client.post(f"/v1/jobs/{job['id']}/cancel")
    assert post(client).status_code == 202


def test_the_list_pages_newest_first_whatever_is_added_meanwhile(serve):
    client = serve(workers=0)
    sent = [post(client).json()["id"] for _ in range(5)]
    listed, query = [], {"limit": 2}
    while query.get("cursor", "first"):
        page = client.get("/v1/jobs", params=query).json()
        listed += [job["id"] for job in page["jobs"]]
        query["cursor"] = page["next_cursor"]
        post(client)
    assert listed == sent[::-1]


def test_results_are_kept_until_the_stated_time_and_then_swept(serve):
    client = serve(retention_seconds=1)
    job = post(client, wait=30).json()
    assert job["expires_at"] > job["ended_at"]
    until(lambda: client.get(f"/v1/jobs/{job['id']}").status_code == 404 and not client.service.storage.listing())
    assert not list(Path(client.service.settings.data_dir, "files/jobs").iterdir())


def test_an_export_is_made_once_on_demand_and_goes_with_its_job(serve):
    client = serve()
    job = post(client, wait=30).json()
    for _ in range(2):
        export = client.get(job["files"]["urdf.zip"], params={"alternative": 1})
        assert export.json() == {"file": "urdf.zip", "alternative": 1}
    assert sum(key.endswith("urdf.zip") for key in client.service.storage.listing()) == 1
    assert [listed["id"] for listed in client.get("/v1/jobs").json()["jobs"]] == [job["id"]]
    client.delete(f"/v1/jobs/{job['id']}")
    assert client.service.storage.listing() == []


def test_a_revision_reuses_the_upload_and_outlives_the_first_job(serve):
    client = serve()
    first = client.post(
        "/v1/assemblies", files=drill.form(b"mesh"), data={"options": '{"seed": 5}'}, headers=WAIT
    ).json()
    second = client.post(f"/v1/assemblies/{first['id']}/revisions", json={"options": {"effort": "fast"}}).json()
    client.delete(f"/v1/jobs/{first['id']}")
    result = job_when(client, second["id"], "succeeded")["result"]
    assert result["digest"] == first["result"]["digest"]
    assert (result["request"]["seed"], result["request"]["effort"]) == (5, "fast")


def test_readiness_needs_a_worker_and_metrics_tell_the_story(serve):
    client = serve(workers=0)

    def metrics():
        families = text_string_to_metric_families(client.get("/metrics").text)
        return {(one.name, *sorted(one.labels.values())): one.value for each in families for one in each.samples}

    job = post(client).json()
    assert (client.get("/healthz").status_code, client.get("/readyz").json()["code"]) == (200, "no_worker")
    waiting = metrics()
    assert (waiting["imagine_queue_depth", "standard"], waiting["imagine_workers", "cpu"]) == (1, 0)
    assert waiting["imagine_queue_age_seconds", "standard"] > 0

    with_worker = serve()
    job_when(client, job["id"], "succeeded")
    assert client.get("/readyz").status_code == 200
    done = metrics()
    assert (done["imagine_queue_depth", "standard"], done["imagine_workers", "cpu"]) == (0, 1)
    assert done["imagine_jobs_total", "assembly", "succeeded"] == 1
    assert done["imagine_job_stage_seconds_bucket", "+Inf", "assembly", "working"] == 1
    assert done["imagine_http_request_seconds_count", "/v1/assemblies", "202", "POST"] == 1

    with_worker.pool.drain()
    with_worker.pool.join()
    assert client.get("/readyz").status_code == 503
