"""Real servers and real `imagine` processes on loopback, for the service's benchmarks and tests."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self, TypeVar

import httpx
from redis import Redis, RedisError

from imagine_workers.backend import Backend
from imagine_workers.settings import Settings

T = TypeVar("T")

ROOT = Path(__file__).parent.parent
LOOPBACK = "127.0.0.1"
DRILL = "benchmarks.drill:DrillTasks"
S3_KEYS = {"AWS_ACCESS_KEY_ID": "imagine", "AWS_SECRET_ACCESS_KEY": "only-for-tests", "AWS_REGION": "us-east-1"}

_used_ports: set[int] = set()


def free_port() -> int:
    """Below the range that outgoing connections draw from, so that it is still free when a killed server returns."""
    for port in range(15_000 + os.getpid() % 150 * 100, 32_000):
        with socket.socket() as probe, suppress(OSError):
            if port not in _used_ports:
                probe.bind((LOOPBACK, port))
                _used_ports.add(port)
                return port
    raise RuntimeError("no free port")


def until(condition: Callable[[], T], seconds: float = 60) -> T:
    """The first true value of `condition`. A server that is not listening yet counts as false."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(httpx.TransportError, RedisError):
            if value := condition():
                return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not true after {seconds} s: {condition}")
        time.sleep(0.05)


class Process:
    """A program that can be killed and started again, with its output in `log`."""

    def __init__(self, command: Sequence[object], log: Path, environment: Mapping[str, str] | None = None) -> None:
        self._command, self.log = [str(word) for word in command], log
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("IMAGINE_", "AWS_"))}
        self._environment = inherited | dict(environment or {})
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._popen = subprocess.Popen(
                self._command, env=self._environment, cwd=self.log.parent, stdout=log, stderr=log
            )
        self.pid = self._popen.pid

    def signal(self, number: signal.Signals) -> None:
        self._popen.send_signal(number)

    def wait(self, seconds: float = 60) -> int:
        return self._popen.wait(seconds)

    @property
    def alive(self) -> bool:
        return self._popen.poll() is None

    def kill(self) -> None:
        self._popen.kill()
        self._popen.wait()

    def children(self) -> list[int]:
        """Its model processes. Needs Linux."""
        pids: list[int] = []
        for listing in Path(f"/proc/{self.pid}/task").glob("*/children"):
            with suppress(OSError):  # a thread that has just ended
                pids += map(int, listing.read_text().split())
        return pids

    def records(self) -> list[dict]:
        """The log, each line of which must be JSON."""
        return [json.loads(line) for line in self.log.read_text().splitlines()]


class RedisServer(Process):
    """Persistent as in docker/compose.yaml: a write is on disk before it is acknowledged."""

    def __init__(self, folder: Path) -> None:
        port = free_port()
        self.url = f"redis://{LOOPBACK}:{port}"
        self.client = Redis.from_url(self.url)
        persistence = ["--dir", folder, "--appendonly", "yes", "--appendfsync", "always", "--save", ""]
        super().__init__(["redis-server", "--bind", LOOPBACK, "--port", port, *persistence], folder / "redis.log")

    def start(self) -> None:
        super().start()
        until(self.client.ping)


class S3Server(Process):
    """SeaweedFS. `environment` points the service at a bucket in it."""

    def __init__(self, folder: Path) -> None:
        kinds = [f"{role}.port{rpc}" for role in ("master", "volume", "filer", "s3") for rpc in ("", ".grpc")]
        ports = {kind: free_port() for kind in kinds}
        self._filer, self._endpoint = (f"http://{LOOPBACK}:{ports[kind]}" for kind in ("filer.port", "s3.port"))
        self.environment = S3_KEYS | {"AWS_ENDPOINT_URL": self._endpoint, "IMAGINE_STORAGE_URL": "s3://imagine/service"}
        options = [f"-dir={folder}", f"-ip={LOOPBACK}", "-s3", "-s3.port.iceberg=0", "-master.telemetry=false"]
        options += [f"-{role}.localSocket={folder / role}.sock" for role in ("filer", "s3")]
        options += ["-master.peers=none", "-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=0"]
        options += [f"-{kind}={port}" for kind, port in ports.items()]
        super().__init__(["weed", "server", *options], folder / "s3.log", S3_KEYS)

    def start(self) -> None:
        super().start()
        # This makes the bucket, and returns once there is a volume to write to.
        until(lambda: httpx.put(f"{self._filer}/buckets/imagine/started", content=bytes(2**20), timeout=60).is_success)
        until(lambda: httpx.get(f"{self._endpoint}/healthz").is_success)


class Api(Process):
    def __init__(self, command: Sequence[object], log: Path, environment: Mapping[str, str]) -> None:
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}"
        self.client = httpx.Client(base_url=self.url, timeout=60)
        super().__init__([*command, "serve", "--port", port], log, environment)

    def wait_until_ready(self, seconds: float = 900) -> Self:
        """The first start on a machine compiles the kernels."""
        until(lambda: not self.alive or self.client.get("/readyz").is_success, seconds)
        if not self.alive:
            raise RuntimeError(f"imagine serve ended:\n{self.log.read_text()}")
        return self


class Cluster(ExitStack):
    """Processes that share a folder and `settings`, and are killed on leaving."""

    def __init__(self, folder: Path, **settings: object) -> None:
        super().__init__()
        self.folder, self._count = folder, 0
        self.environment = {"PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))}
        self.set(data_dir=folder / "data", **settings)

    def set(self, **settings: object) -> None:
        """For the processes started from now on."""
        self.environment |= {f"IMAGINE_{name.upper()}": str(value) for name, value in settings.items()}

    def redis(self) -> RedisServer:
        server = RedisServer(self._new("redis"))
        self.callback(server.kill)
        self.set(redis_url=server.url)
        return server

    def s3(self) -> S3Server:
        server = S3Server(self._new("s3"))
        self.callback(server.kill)
        self.environment |= server.environment
        return server

    def api(self) -> Api:
        api = Api(_imagine(), self._new("api") / "log", self.environment)
        self.callback(api.kill)
        return api

    def worker(self, *arguments: object, core: int | None = None) -> Process:
        pinned = [] if core is None else ["taskset", "-c", str(core)]
        worker = Process([*pinned, *_imagine(), "worker", *arguments], self._new("worker") / "log", self.environment)
        self.callback(worker.kill)
        return worker

    def backend(self) -> Backend:
        """The queue and the store as the processes see them, to look behind the API."""
        os.environ |= {name: value for name, value in self.environment.items() if name.startswith("AWS_")}
        given = {name.removeprefix("IMAGINE_").lower(): value for name, value in self.environment.items()}
        return Backend(Settings.model_validate({name: given[name] for name in Settings.model_fields if name in given}))

    def _new(self, name: str) -> Path:
        self._count += 1
        (folder := self.folder / f"{name}-{self._count}").mkdir()
        return folder


def _imagine() -> list[str]:
    return [sys.executable, "-m", "imagine_api"]


def needs(program: str) -> str:
    """For tests: the program's path, or skip. CI fails on any skip."""
    import pytest

    return shutil.which(program) or pytest.skip(f"{program} is not installed")
