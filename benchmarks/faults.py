"""Send jobs while killing processes at random, then audit what is left. Everything runs on loopback.

    python -m benchmarks.faults redis     # two APIs, two workers, Redis and S3; needs redis-server and weed
    python -m benchmarks.faults sqlite    # one `imagine serve`

The jobs are the drill's, so that each result can be checked byte for byte. Exits with 1 if the audit finds anything.
"""

import argparse
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

import httpx
from benchmarks import drill
from benchmarks.cluster import DRILL, Api, Cluster, Process, until

from imagine_workers.backend import Backend
from imagine_workers.records import RESULT
from imagine_workers.settings import Settings
from imagine_workers.tallies import series

CLIENTS = 8
PATIENCE_SECONDS = 180
OWNER = "anonymous"
ENDED = ("succeeded", "failed", "cancelled")
MIX = {"assembly": 78, "collection": 8, "cancel": 6, "refuse": 6, "crash": 2}


@dataclass(frozen=True)
class Sent:
    """An accepted job: what it was told to do, its file, and how its client first saw it end."""

    role: str
    content: bytes
    job: dict[str, Any]


def call(apis: list[Api], rng: random.Random, method: str, url: str, **request: Any) -> httpx.Response:
    """As a careful client does: again, on any API process, until there is an answer that is not "later"."""

    def attempt() -> httpx.Response | None:
        reply = rng.choice(apis).client.request(method, url, **request)
        return None if reply.status_code in (429, 503) else reply

    return until(attempt, PATIENCE_SECONDS).raise_for_status()


def send(apis: list[Api], seed: int, number: int) -> Sent:
    rng = random.Random(f"{seed}-{number}")
    [role] = rng.choices(list(MIX), list(MIX.values()))
    steps = {"sleep": rng.uniform(0, 0.3), "refuse": role == "refuse", "crash": role == "crash"}
    content = drill.script(rng.randbytes(rng.choice([1_000, 100_000, 1_000_000])), **steps)
    url, files = "/v1/assemblies", [("parts", ("part.stl", content)), ("image", ("picture.png", b"picture"))]
    if role == "collection":
        url, files = "/v1/collections", [("pieces", (name, content)) for name in ("a.ply", "b.ply")]
    url = call(apis, rng, "POST", url, files=files, headers={"Idempotency-Key": str(number)}).headers["Location"]
    if role == "cancel":
        time.sleep(rng.uniform(0, 1))
        call(apis, rng, "POST", f"{url}/cancel")

    def ended() -> dict[str, Any] | None:
        job = call(apis, rng, "GET", url, headers={"Prefer": "wait=5"}).json()
        return job if job["status"] in ENDED else None

    return Sent(role, content, until(ended, PATIENCE_SECONDS))


def wreak_havoc(victims: list[tuple[str, Process]], pause: float, seed: int, stop: Event) -> Counter[str]:
    """Each round kills every victim once, in a random order and at random moments."""
    rng, kills = random.Random(seed), Counter[str]()
    while True:
        for name, process in rng.sample(victims, len(victims)):
            if stop.wait(rng.uniform(0.5, 1.5) * pause):
                return kills
            if name == "model process":
                for pid in process.children():
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                        kills[name] += 1
            else:
                process.kill()
                kills[name] += 1
                time.sleep(rng.uniform(0, 0.5) * pause)
                process.start()


def stored_files(backend: Backend) -> set[str]:
    """For a folder, whatever is on the disk: half-written files are orphans too."""
    root = backend.settings.data_dir / "files"
    on_disk = {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()}
    return (on_disk | set(backend.storage.listing())) - {"probe"}


def swept(backend: Backend) -> bool:
    with backend.queue.view() as view:
        return not view.count("litter")


def audit_job(api: Api, sent: Sent) -> list[str]:
    job = api.client.get(f"/v1/jobs/{sent.job['id']}").json()
    status, code = job["status"], (job.get("error") or {}).get("code")
    allowed = {"refuse": ["unreadable_file"], "crash": [], "cancel": ["cancelled", "succeeded"]}
    faults = []
    if job != sent.job:
        faults.append("changed after it had ended")
    if code != "worker_crashed" and (code or status) not in allowed.get(sent.role, ["succeeded"]):
        faults.append(f"ended as {status}, {code}")
    if status == "succeeded" and sent.role == "collection":
        pieces = api.client.get(f"/v1/collections/{job['result']['collection']}").json()["pieces"]
        if [api.client.get(piece["preview"]).content for piece in pieces] != [sent.content] * 2:
            faults.append("has a collection that is not whole")
    elif status == "succeeded":
        got = (job["result"]["digest"], api.client.get(job["files"]["model.glb"]).content)
        if got != (drill.digest(sent.content), drill.model_of(sent.content)):
            faults.append("has a result that is not whole")
    return [f"job {job.get('id')} ({sent.role}) {fault}" for fault in faults]


def audit(api: Api, backend: Backend, sent: list[Sent]) -> list[str]:
    faults = [fault for one in sent for fault in audit_job(api, one)]
    jobs, collections = (listing.page(OWNER, 2 * len(sent)) for listing in (backend.jobs, backend.collections))
    if sorted(job.id for job in jobs) != sorted(one.job["id"] for one in sent):
        faults.append(f"{len(sent)} jobs were accepted and {len(jobs)} exist")
    with backend.queue.view() as view:
        if (endings := sum(count for _, count in series(view.counters(), "jobs"))) != len(sent):
            faults.append(f"{len(sent)} jobs ended {endings:g} times")

    until(lambda: swept(backend), PATIENCE_SECONDS)
    wanted = {job.uploads for job in jobs}
    wanted |= {f"{job.outputs}/{name}" for job in jobs if job.status == "succeeded" for name in [RESULT, *job.files]}
    pieces = [piece for collection in collections for piece in collection.pieces]
    wanted |= {key for piece in pieces for key in (piece.index, piece.geometry, piece.preview)}
    found = stored_files(backend)
    faults += [f"{key} is {'orphaned' if key in found else 'missing'}" for key in sorted(found ^ wanted)]

    for url in [f"/v1/jobs/{job.id}" for job in jobs] + [f"/v1/collections/{one.id}" for one in collections]:
        api.client.delete(url).raise_for_status()
    return faults + [f"{key} is left after deleting everything" for key in stored_files(backend)]


def recovery_seconds(api: Api, backend: Backend, hosts: list[Process]) -> float:
    """From the death of a worker, which is started again at once, until its job is running again."""
    until(lambda: len(backend.workers()) == len(hosts))
    job_id = drill.job_when(api.client, drill.post(api.client, sleep=600).json()["id"], "running")["id"]
    [holder] = [host for host in hosts if f"-{host.pid}-" in str(backend.jobs.get(OWNER, job_id).worker)]
    holder.kill()
    killed = time.monotonic()
    holder.start()
    until(lambda: backend.jobs.get(OWNER, job_id).attempt > 1)
    return time.monotonic() - killed


def run(folder: Path, queue: str, jobs: int, pause: float, lease: float, seed: int) -> dict[str, Any]:
    with Cluster(folder, tasks=DRILL, lease_seconds=lease, sweep_delay_seconds=2 * lease) as cluster:
        victims: list[tuple[str, Process]] = []
        if queue == "redis":
            cluster.s3()
            victims.append(("Redis", cluster.redis()))
            apis, hosts = [cluster.api(), cluster.api()], [cluster.worker(), cluster.worker()]
            victims += [("API", apis[0]), *(("worker", worker) for worker in hosts)]
        else:
            apis = [cluster.api()]
            hosts = [*apis]
            victims.append(("server", apis[0]))
        victims.append(("model process", hosts[0]))
        for api in apis:
            api.wait_until_ready()

        started, stop = time.monotonic(), Event()
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            havoc = pool.submit(wreak_havoc, victims, pause, seed, stop)
            try:
                sent = list(pool.map(lambda number: send(apis, seed, number), range(jobs)))
            finally:
                stop.set()
        seconds, api, backend = time.monotonic() - started, apis[0].wait_until_ready(), cluster.backend()
        unlucky = [one for one in sent if one.role != "crash" and one.job["status"] == "failed"]
        return {
            "jobs": jobs,
            "seconds": round(seconds),
            "kills": havoc.result(),
            "ended": Counter((one.job["error"] or {}).get("code", one.job["status"]) for one in sent),
            "run_again": sum(one.job["attempts"] > 1 for one in sent if one.role != "crash"),
            "killed_at_every_attempt": sum(one.job["error"]["code"] == "worker_crashed" for one in unlucky),
            "faults": audit(api, backend, sent),
            "recovery_seconds": round(recovery_seconds(api, backend, hosts), 1),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("queue", choices=["redis", "sqlite"])
    parser.add_argument("--jobs", type=int, default=300)
    parser.add_argument("--pause", type=float, default=2.5, help="mean seconds between kills")
    parser.add_argument("--lease", type=float, default=Settings.model_fields["lease_seconds"].default)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as folder:
        report = run(Path(folder), **vars(parser.parse_args()))
    print(json.dumps(report, indent=2))
    sys.exit(bool(report["faults"]))


if __name__ == "__main__":
    main()
