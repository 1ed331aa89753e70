"""Real processes that are killed, stopped, or lose what they depend on."""

import json
import os
import resource
import signal
import sys
import time
import zlib
from pathlib import Path

import pytest
import rq
from benchmarks import drill, faults
from benchmarks.cluster import needs, until
from benchmarks.drill import job_when, post

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="looks at processes through /proc")


@pytest.fixture
def redis(cluster):
    needs("redis-server")
    return cluster.redis()


@pytest.fixture
def deployment(queue_name, cluster, request):
    """The API, and the process that runs the jobs: with SQLite they are the same."""
    if queue_name == "sqlite":
        return (cluster.api().wait_until_ready(),) * 2
    request.getfixturevalue("redis")
    worker = cluster.worker()
    return cluster.api().wait_until_ready(), worker


def start_job(api, **steps):
    job_id = post(api.client, **steps).json()["id"]
    until(lambda: api.client.get(f"/v1/jobs/{job_id}").json()["progress"]["stage"] == "working")
    return job_id


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_killed_worker_takes_its_native_code_along_and_its_job_runs_again(deployment):
    api, worker = deployment
    job_id = start_job(api, hang=True)
    [model_process] = worker.children()
    worker.kill()
    until(lambda: not is_running(model_process))
    worker.start()
    until(lambda: api.client.get(f"/v1/jobs/{job_id}").json()["attempts"] == 2)


def test_sigterm_finishes_the_job_in_hand_and_leaves_the_rest_queued(deployment, cluster, tmp_path):
    api, worker = deployment
    in_hand, waiting = start_job(api, wait_for=str(tmp_path / "gate")), post(api.client).json()["id"]
    for pid in (worker.pid, *worker.children()):  # as systemd sends it
        os.kill(pid, signal.SIGTERM)
    until(lambda: api.client.get("/readyz").status_code == 503)
    (tmp_path / "gate").touch()
    assert worker.wait() == 0
    jobs = [cluster.backend().jobs.get(faults.OWNER, job_id) for job_id in (in_hand, waiting)]
    assert [(job.status, job.attempt) for job in jobs] == [("succeeded", 1), ("queued", 0)]


def test_a_job_that_outlasts_the_drain_is_handed_back_unpunished(cluster):
    cluster.set(drain_seconds=0.2)
    api = cluster.api().wait_until_ready()
    job_id = start_job(api, hang=True)
    api.signal(signal.SIGTERM)
    assert api.wait() == 0
    job = cluster.backend().jobs.get(faults.OWNER, job_id)
    assert (job.status, job.strikes) == ("queued", 0)


def test_a_redis_outage_longer_than_a_lease_is_a_503_and_loses_no_work(cluster, redis, tmp_path):
    cluster.set(workers=2)
    worker = cluster.worker()
    cluster.set(workers=0)
    api = cluster.api().wait_until_ready()
    job_id = start_job(api, wait_for=str(tmp_path / "gate"))
    redis.kill()
    for refused in (post(api.client), api.client.get(f"/v1/jobs/{job_id}"), api.client.get("/readyz")):
        assert (refused.status_code, refused.json()["code"]) == (503, "queue_unavailable")
        assert "Retry-After" in refused.headers
    assert api.client.get("/healthz").status_code == 200
    assert "imagine_queue_up 0" in api.client.get("/metrics").text
    time.sleep(cluster.backend().settings.lease_seconds + 1)
    redis.start()
    assert post(api.client, wait=30).json()["status"] == "succeeded"  # by the worker that was idle
    (tmp_path / "gate").touch()
    assert job_when(api.client, job_id, "succeeded")["attempts"] == 1
    assert len(api.client.get("/v1/jobs").json()["jobs"]) == 2
    assert {line["level"] for line in worker.records()} >= {"INFO", "WARNING"}


def test_a_full_redis_is_a_503_and_not_ready(cluster, redis):
    api, _ = cluster.api(), cluster.worker()
    api.wait_until_ready()
    redis.client.config_set("maxmemory", 1)
    assert (post(api.client).status_code, api.client.get("/readyz").status_code) == (503, 503)
    redis.client.config_set("maxmemory", 0)
    assert post(api.client, wait=30).json()["status"] == "succeeded"
    assert len(api.client.get("/v1/jobs").json()["jobs"]) == 1


def test_a_store_that_is_down_is_a_503_and_accepted_jobs_wait_for_it(cluster, tmp_path):
    needs("weed")
    cluster.set(max_attempts=1)
    s3, api = cluster.s3(), cluster.api().wait_until_ready()
    job_id = start_job(api, wait_for=str(tmp_path / "gate"))
    s3.signal(signal.SIGKILL)
    (tmp_path / "gate").touch()
    for refused in (post(api.client), api.client.get("/readyz")):
        assert (refused.status_code, refused.json()["code"]) == (503, "storage_unavailable")
    job_when(api.client, job_id, "queued")
    s3.wait()
    s3.start()
    assert job_when(api.client, job_id, "succeeded", "failed")["error"] is None
    assert len(api.client.get("/v1/jobs").json()["jobs"]) == 1


@pytest.mark.parametrize(
    ("room", "size", "code"),
    [(2**19, 2**21, "storage_unavailable"), (2**19, 900_000, "storage_unavailable"), (2**14, 1, "queue_unavailable")],
    ids=["buffering the upload", "storing it", "writing the queue"],
)
def test_a_full_disk_is_a_503_and_never_half_a_job(cluster, room, size, code):
    cluster.set(workers=0)
    api = cluster.api()
    until(lambda: api.client.get("/healthz"))
    unlimited = resource.prlimit(api.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    refused = post(api.client, filler=bytes(size))
    assert (refused.status_code, refused.json()["code"]) == (503, code)
    resource.prlimit(api.pid, resource.RLIMIT_FSIZE, unlimited)
    backend = cluster.backend()
    until(lambda: faults.swept(backend))
    assert (api.client.get("/v1/jobs").json()["jobs"], faults.stored_files(backend)) == ([], set())
    assert post(api.client, filler=bytes(size)).status_code == 202


def test_a_result_that_the_disk_has_no_room_for_fails_alone(cluster):
    cluster.set(max_attempts=2)
    api = cluster.api().wait_until_ready()
    resource.prlimit(api.children()[0], resource.RLIMIT_FSIZE, (2**16, resource.RLIM_INFINITY))
    large, small = post(api.client, filler=bytes(2**17)).json(), post(api.client).json()
    assert job_when(api.client, large["id"], "failed")["error"]["code"] == "result_unstorable"
    assert job_when(api.client, small["id"], "succeeded")["attempts"] == 1


def test_workers_are_rq_workers_and_nothing_in_redis_is_pickled(cluster, redis, tmp_path):
    pulse = tmp_path / "pulse"
    api, _ = cluster.api(), cluster.worker("--pulse-file", pulse)
    start_job(api.wait_until_ready(), wait_for=str(tmp_path / "never"))
    waiting = drill.post(api.client).json()["id"]
    assert [worker.get_state() for worker in rq.Worker.all(redis.client)] == ["busy"]
    assert rq.Queue("imagine-standard", connection=redis.client).job_ids == [waiting]
    assert json.loads(zlib.decompress(redis.client.hget(f"rq:job:{waiting}", "data")))[0] == "assembly"
    records = [json.loads(redis.client.get(key)) for key in redis.client.scan_iter("imagine:*", _type="string")]
    assert [record["format"] for record in records] == [1] * 3
    until(pulse.exists)


@pytest.mark.parametrize("command", ["api", "worker"])
def test_models_that_cannot_be_loaded_end_the_process_with_the_reason(cluster, command):
    cluster.set(tasks="benchmarks.drill:Absent")
    process = getattr(cluster, command)()
    assert process.wait() == 1
    assert "Absent" in process.records()[-1]["message"]


@pytest.mark.parametrize("queue", ["redis", "sqlite"])
def test_the_short_fault_run_loses_nothing(tmp_path, queue):
    if queue == "redis":
        needs("redis-server"), needs("weed")
    report = faults.run(tmp_path, queue, jobs=50, pause=1 if queue == "redis" else 3, lease=3, seed=0)
    assert report["faults"] == []
    assert report["kills"].total() >= 2
    assert report["ended"]["succeeded"] > 25
