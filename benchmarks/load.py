"""What the service costs around a job, and how it scales. Needs Linux, two quiet cores, redis-server and weed.

    python -m benchmarks.load                    # all four parts, on Redis and S3
    python -m benchmarks.load overhead polls --queue sqlite

scaling    jobs a second with one and with two workers, each on one core, assembling the bundled example
overhead   a job's time as its client sees it, less the time of the work itself
polls      the time of a status poll while others upload and wait
memory     resident memory early and late in a long run of jobs

The last three use the drill's empty jobs with the example's bytes, unless `--models` gives `memory` real ones.
"""

import argparse
import json
import multiprocessing
import socket
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import httpx
from benchmarks import drill
from benchmarks.cluster import DRILL, LOOPBACK, ROOT, Api, Cluster, Process, until
from benchmarks.speed.measure import megabytes

EXAMPLE = ROOT / "examples/chair"
WAITERS, UPLOADERS, UPLOAD_BYTES = 200, 2, 20 * 2**20
WARM_UP_JOBS = 3

Files = list[tuple[str, tuple[str, bytes]]]


def example(scripted: bool = False) -> Files:
    files = [("parts", (path.name, path.read_bytes())) for path in sorted((EXAMPLE / "parts").iterdir())]
    files.append(("image", ("picture.png", (EXAMPLE / "picture.png").read_bytes())))
    return [("parts", ("script", drill.script())), *files] if scripted else files


def assemble(api: Api, files: Files, effort: str = "fast") -> dict[str, Any]:
    options, wait = {"options": json.dumps({"effort": effort})}, {"Prefer": "wait=50"}
    job = api.client.post("/v1/assemblies", files=files, data=options, headers=wait).raise_for_status().json()
    while job["status"] in ("queued", "running"):
        job = api.client.get(f"/v1/jobs/{job['id']}", headers=wait).json()
    assert job["status"] == "succeeded", job["error"]
    return job["result"]


def milliseconds(samples: list[float]) -> dict[str, float]:
    percentiles = statistics.quantiles(samples, n=100, method="inclusive")
    return {
        "samples": len(samples),
        "median_ms": round(1e3 * percentiles[49], 1),
        "p99_ms": round(1e3 * percentiles[98], 1),
    }


@contextmanager
def deployment(arguments: argparse.Namespace, **settings: object) -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), **settings) as cluster:
        if arguments.queue == "redis":
            cluster.redis()
            cluster.s3()
        yield cluster


def start(cluster: Cluster) -> tuple[Api, Process]:
    """The API and the process with the worker, which without Redis are the same."""
    api = cluster.api()
    host = cluster.worker() if "IMAGINE_REDIS_URL" in cluster.environment else api
    return api.wait_until_ready(), host


def scaling(arguments: argparse.Namespace) -> dict[str, Any]:
    """The API, Redis, S3 and the client share the same two cores, so they count against the second worker."""
    with deployment(arguments, threads=1, workers=0) as cluster:
        api, backend, files, rates = cluster.api(), cluster.backend(), example(), []

        def run(jobs: int, clients: int) -> float:
            started = time.perf_counter()
            with ThreadPoolExecutor(clients) as pool:
                list(pool.map(lambda _: assemble(api, files, arguments.effort), range(jobs)))
            return jobs / (time.perf_counter() - started)

        for workers in (1, 2):
            cluster.worker(core=workers - 1)
            until(lambda wanted=workers: len(backend.workers()) == wanted, 900)
            run(workers, workers)
            rates.append(run(workers * 10, 2 * workers))
        stored = sum(backend.storage.stream(key)[0] for key in backend.storage.listing())
        return {
            "effort": arguments.effort,
            "jobs_per_second": [round(rate, 3) for rate in rates],
            "ratio": round(rates[1] / rates[0], 2),
            "stored_kilobytes_per_job": round(stored / len(backend.jobs.page("anonymous", 1000)) / 1e3),
        }


def overhead(arguments: argparse.Namespace) -> dict[str, Any]:
    with deployment(arguments, tasks=DRILL) as cluster:
        (api, _), files, added = start(cluster), example(scripted=True), []
        for _ in range(WARM_UP_JOBS + 200):
            started = time.perf_counter()
            work = assemble(api, files)["seconds"]
            added.append(time.perf_counter() - started - work)
        return milliseconds(added[WARM_UP_JOBS:])


def upload_forever(url: str) -> None:
    client = httpx.Client(base_url=url, timeout=60)
    while True:
        client.delete(drill.post(client, filler=bytes(UPLOAD_BYTES)).headers["Location"])


def polls(arguments: argparse.Namespace) -> dict[str, Any]:
    """Each waiter waits for a job of its own, and the uploaders send one request after another, flat out."""
    with deployment(arguments, tasks=DRILL, drain_seconds=1) as cluster, ExitStack() as others:
        api, _ = start(cluster)
        address = (LOOPBACK, api.client.base_url.port or 80)
        watched = drill.post(api.client, sleep=600).headers["Location"]
        for url in [drill.post(api.client).headers["Location"] for _ in range(WAITERS)]:
            waiter = others.enter_context(socket.create_connection(address))
            waiter.sendall(f"GET {url} HTTP/1.1\r\nHost: localhost\r\nPrefer: wait=55\r\n\r\n".encode())
        uploaders = [
            multiprocessing.get_context("spawn").Process(target=upload_forever, args=(api.url,))
            for _ in range(UPLOADERS)
        ]
        for uploader in uploaders:
            uploader.start()
            others.callback(uploader.kill)

        def uploads() -> int:
            return sum(line.get("method") == "DELETE" for line in api.records())

        before = until(uploads)
        poller, times = HTTPConnection(*address), []
        deadline = time.monotonic() + 20
        while (started := time.monotonic()) < deadline:
            poller.request("GET", watched)
            assert json.load(poller.getresponse())["status"] == "running"
            times.append(time.monotonic() - started)
            time.sleep(0.01)
        assert all(uploader.is_alive() for uploader in uploaders)
        return milliseconds(times) | {
            "waiters": WAITERS,
            "uploaded_megabytes": (uploads() - before) * UPLOAD_BYTES // 2**20,
        }


def memory(arguments: argparse.Namespace) -> dict[str, Any]:
    with deployment(arguments, **({} if arguments.models else {"tasks": DRILL})) as cluster:
        (api, host), files = start(cluster), example(scripted=not arguments.models)
        pids = {"api": api.pid, "model_process": host.children()[0]} | ({} if host is api else {"worker": host.pid})
        jobs, resident = 1000, {}
        for number in range(1, jobs + 1):
            assemble(api, files)
            if number in (jobs // 10, jobs // 2, jobs):
                resident[f"after_{number}_jobs"] = {
                    name: round(megabytes(pid, "VmRSS"), 1) for name, pid in pids.items()
                }
        if arguments.queue == "redis":
            with cluster.backend().queue.view() as view:
                redis = view.redis  # type: ignore[attr-defined]
                used = sum(redis.memory_usage(key, samples=0) or 0 for key in redis.scan_iter("imagine:*"))
            return resident | {"redis_bytes_per_job": used // jobs}
        return resident


def main() -> None:
    parts: dict[str, Callable[[argparse.Namespace], dict[str, Any]]] = {
        part.__name__: part for part in (scaling, overhead, polls, memory)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--queue", choices=["redis", "sqlite"], default="redis")
    parser.add_argument("--effort", choices=["fast", "balanced", "thorough"], default="balanced")
    parser.add_argument("--models", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.parts:
        print(name, json.dumps(parts[name](arguments)), flush=True)


if __name__ == "__main__":
    main()
