"""The same work through each way in: the Python call, the command, and HTTP on either queue."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cluster import Cluster
from benchmarks.speed.caller import Caller, call, picture
from benchmarks.speed.measure import Sample, measured, measured_program

from imagine_api.client import Client
from imagine_models.io.paths import uploads_from
from imagine_models.options import Options

QUEUES = ("SQLite", "Redis")


class Python:
    """A `Caller` in a process of its own, so that the memory is the library's alone."""

    name = "Python"

    def __init__(self, process: Executor) -> None:
        self._process = process

    def __getattr__(self, method: str) -> Callable[..., Sample]:
        return lambda *arguments, **files: self._process.submit(call, method, *arguments, **files).result()


class Command:
    """A new process each time, with its outputs in `folder`."""

    name = "command"

    def __init__(self, launcher: Executor, folder: Path) -> None:
        self._launcher, self.folder = launcher, folder

    def python(self, *words: object, **environment: str) -> Sample:
        command = [sys.executable, *map(str, words)]
        return self._launcher.submit(measured_program, command, os.environ | environment).result()

    def imagine(self, *words: object, **environment: str) -> Sample:
        return self.python("-m", "imagine_api", *words, **environment)

    def assemble(self, kit: Path, options: Options, output: str = "model.glb", **files: Path) -> Sample:
        (asked := self.folder / "options.json").write_text(options.model_dump_json())
        paths = files | {"image": picture(kit), "options": asked, "output": self.folder / output}
        flags = [f"--{name}={path}" for name, path in paths.items()]
        sample = self.imagine("assemble", kit / "parts", *flags, "--json", result := self.folder / "result.json")
        return replace(sample, stages=json.loads(result.read_bytes())["timings"])


class Http(Caller):
    """The Python client and `imagine serve`, with `imagine worker` on Redis. Files are stored in a folder."""

    def __init__(self, cluster: Cluster, queue: str) -> None:
        super().__init__()
        self.name, self.pids, self._cluster = f"HTTP, {queue}", [], cluster
        if queue == "Redis":
            cluster.redis()
        self.started = measured(lambda: self._start(own_worker=queue == "Redis"), self.pids)
        self._assemble = self._client.assemble

    def _start(self, own_worker: bool) -> None:
        api = self._cluster.api()
        host = self._cluster.worker() if own_worker else api
        self._client = self._cluster.enter_context(Client(api.wait_until_ready().url))
        self.pids += {api.pid, host.pid, *host.children()}

    def preview(self, kit: Path) -> Sample:
        files = [("parts", (upload.name, upload.data)) for upload in uploads_from([kit / "parts"])]
        return measured(lambda: self._client.run("/v1/previews", files=files)["id"], self.pids)

    def revise(self) -> Sample:
        """Keep half of the last answer's parts."""
        return measured(lambda: self._answer.revise(self._answer.result.order[::2]).result.timings, self.pids)

    def index(self, pile: Path) -> Sample:
        def work() -> None:
            self._collection = self._client.create_collection(pile)

        return measured(work, self.pids)


def _fresh_process() -> Executor:
    return ProcessPoolExecutor(1, get_context("spawn"))


@contextmanager
def python() -> Iterator[Python]:
    with _fresh_process() as process:
        yield Python(process)


@contextmanager
def command() -> Iterator[Command]:
    with _fresh_process() as launcher, TemporaryDirectory() as folder:
        yield Command(launcher, Path(folder))


@contextmanager
def http(queue: str) -> Iterator[Http]:
    with TemporaryDirectory() as folder, Cluster(Path(folder)) as cluster:
        yield Http(cluster, queue)
