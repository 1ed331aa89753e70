"""Jobs that do what their input says and need no models, to exercise the service around them.

Select them with IMAGINE_TASKS=benchmarks.drill:DrillTasks. The first line of a job's first file is its script, in JSON.
"""

import ctypes
import hashlib
import json
import os
import signal
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.cluster import until

from imagine_models import Progress
from imagine_models.errors import InputError
from imagine_models.export.gltf import pack_glb
from imagine_workers.child import Output
from imagine_workers.messages import Order
from imagine_workers.records import Piece
from imagine_workers.settings import Settings
from imagine_workers.storage import Storage
from imagine_workers.uploads import unpack

SUMMARY = {"unit_scale": 1, "points": 1, "area": 1, "spacing": 1, "noise": 0}


def script(filler: bytes = b"", **steps: Any) -> bytes:
    """`sleep` or `spin` for seconds, `wait_for` a path, `hang` in native code, `crash`, `refuse` or `fail`."""
    return json.dumps(steps).encode() + b"\n" + filler


def form(filler: bytes = b"", **steps: Any) -> list[tuple[str, tuple[str, bytes]]]:
    """The files of a request to POST /v1/assemblies."""
    return [("parts", ("part.stl", script(filler, **steps))), ("image", ("picture.png", b"picture"))]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def model_of(content: bytes) -> bytes:
    """The GLB that a job makes of its first file, by which a whole result can be told."""
    return pack_glb({"buffers": [{}]}, content + bytes(-len(content) % 4))


def _play(content: bytes, report: Progress) -> None:
    try:
        steps = dict(json.loads(content.partition(b"\n")[0]))
    except (ValueError, TypeError) as error:
        raise InputError("unreadable_file", "The first file holds no script.") from error
    report("working", 0.5)
    if "pid_file" in steps:
        Path(steps["pid_file"]).write_text(str(os.getpid()))
    time.sleep(steps.get("sleep", 0))
    spun = time.process_time() + steps.get("spin", 0)
    while time.process_time() < spun:
        pass
    while "wait_for" in steps and not Path(steps["wait_for"]).exists():
        report("working", 0.5)
        time.sleep(0.02)
    if steps.get("hang"):
        ctypes.PyDLL(None).sleep(3600)  # holds the interpreter's lock, as a compiled kernel can
    if steps.get("crash"):
        os.kill(os.getpid(), signal.SIGKILL)
    if steps.get("refuse"):
        raise InputError("unreadable_file", "'part.stl' is junk.")
    if steps.get("fail"):
        raise RuntimeError("a secret of the server")


class DrillTasks:
    device = "cpu"

    def __init__(self, settings: Settings, storage: Storage) -> None:
        self._storage = storage

    def run(self, order: Order, report: Progress) -> Output:
        job, started = order.job, time.perf_counter()
        if job.kind == "export":
            return Output("{}", {job.request["file"]: json.dumps(job.request).encode()})
        if job.kind == "collection":
            return self._index(order, report)
        if order.collection:
            content = self._storage.get(order.collection.pieces[0].index) if job.kind == "reassembly" else script()
        else:
            content = unpack(self._storage.get(job.uploads))["parts"][0].data
        _play(content, report)
        result = {"digest": digest(content), "request": job.request, "pid": os.getpid()}
        result["seconds"] = time.perf_counter() - started
        return Output(json.dumps(result), {"model.glb": model_of(content)})

    def cached(self) -> list[str]:
        return []

    def forget(self, collections: Iterable[str]) -> None:
        """Nothing is kept between jobs."""

    def _index(self, order: Order, report: Progress) -> Output:
        pieces = []
        for number, upload in enumerate(unpack(self._storage.get(order.job.uploads))["pieces"]):
            pieces.append(piece := Piece(name=upload.name, folder=f"{order.job.new_pieces}/{number}", summary=SUMMARY))
            self._storage.put_all(dict.fromkeys([piece.index, piece.geometry, piece.preview], upload.data))
            if number:  # the first piece's script is the reassembly's
                _play(upload.data, report)
        listed = [{"piece": piece.name, **SUMMARY} for piece in pieces]
        return Output(json.dumps({"collection": order.job.collection, "pieces": listed}), pieces=pieces)


def post(client: Any, wait: float = 0, headers: dict[str, str] | None = None, **steps: Any) -> Any:
    """Send an assembly with this script, and return the response."""
    prefer = {"Prefer": f"wait={wait}"} if wait else {}
    return client.post("/v1/assemblies", files=form(**steps), headers=prefer | (headers or {}))


def job_when(client: Any, job_id: str, *statuses: str) -> dict[str, Any]:
    """The job, as soon as it has one of these statuses."""

    def reached() -> dict[str, Any] | None:
        reply = client.get(f"/v1/jobs/{job_id}")
        return reply.json() if reply.is_success and reply.json()["status"] in statuses else None

    return until(reached)
