"""The model process: it loads the models once, then runs the orders that arrive on stdin and answers on stdout.

Users' files are parsed and native code runs only here, so whatever they do, killing this process ends it.
"""

import ctypes
import gc
import logging
import os
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pkgutil import resolve_name
from queue import SimpleQueue
from threading import Event, Thread
from typing import Protocol

import imagine_models
from imagine_models.errors import InputError
from imagine_workers import logs
from imagine_workers.errors import Unavailable
from imagine_workers.messages import (
    COMMAND,
    STOP,
    Done,
    Failed,
    Forget,
    Holding,
    Interrupted,
    Order,
    Outcome,
    Ready,
    Reply,
    Step,
    line,
)
from imagine_workers.records import RESULT, Failure, Piece, Progress
from imagine_workers.settings import Settings
from imagine_workers.storage import Storage

log = logging.getLogger(__name__)

PR_SET_PDEATHSIG = 1
STEP = 0.01  # finer progress within a stage is not worth a message


@dataclass(frozen=True)
class Output:
    """`result` is the job's JSON and `files` its downloads. `pieces` are in the store already."""

    result: str
    files: dict[str, bytes] = field(default_factory=dict)
    pieces: list[Piece] = field(default_factory=list)
    metres_per_unit: float | None = None


class Tasks(Protocol):
    """What `IMAGINE_TASKS` names: it is built from the settings and the storage, and is warm by then."""

    device: str

    def run(self, order: Order, report: imagine_models.Progress) -> Output: ...

    def cached(self) -> list[str]:
        """The collections that are in memory. Tasks cannot see the queue, so they are told which to `forget`."""

    def forget(self, collections: Iterable[str]) -> None: ...


class Stopped(BaseException):
    """Not an `Exception`, so that no handler on the way up mistakes it for a fault of the input."""


class _Stages:
    """Passes progress on, times each stage, and is where a job stops when asked to."""

    def __init__(self, send: Callable[[Reply], None], stop: Event) -> None:
        self._send, self._stop = send, stop
        self._last, self._since = Progress(stage="starting", fraction=0), time.perf_counter()
        self.seconds: defaultdict[str, float] = defaultdict(float)

    def __call__(self, stage: str, fraction: float) -> None:
        if self._stop.is_set():
            raise Stopped
        now = time.perf_counter()
        self.seconds[self._last.stage] += now - self._since
        self._since = now
        if stage != self._last.stage or fraction - self._last.fraction >= STEP:
            self._last = Progress(stage=stage, fraction=min(max(round(fraction, 3), self._last.fraction), 1))
            self._send(Step(progress=self._last))


def _run(order: Order, tasks: Tasks, storage: Storage, stages: _Stages) -> Outcome:
    try:
        output = tasks.run(order, stages)
        stages("storing", 1)
        files = {RESULT: output.result.encode(), **output.files}
        storage.put_all({f"{order.job.outputs}/{name}": content for name, content in files.items()})
        stages("storing", 1)
        return Done(
            files=list(output.files),
            stages=stages.seconds,
            pieces=output.pieces,
            metres_per_unit=output.metres_per_unit,
        )
    except Stopped:
        return Interrupted(reason="stopped")
    except InputError as error:
        return Failed(error=Failure(code=error.code, detail=error.detail))
    except Unavailable as error:
        log.warning("%s", error)
        # If the store takes other files, the fault is this job's, and it must not hold up the queue for ever.
        return Interrupted(reason=error.code, counts=storage.is_up())
    except Exception:
        log.exception("Job %s raised an error", order.job.id)
        detail = f"The job failed because of a fault in the service. Its logs have the cause under job {order.job.id}."
        return Failed(error=Failure(code="internal_error", detail=detail))


def _listen(commands: SimpleQueue[bytes], stop: Event) -> None:
    for message in sys.stdin.buffer:
        if message == STOP:
            stop.set()
        else:
            stop.clear()
            commands.put(message)
    os._exit(0)  # the worker is gone


def main() -> None:
    # The worker alone decides when this process ends, also when a signal goes to the whole group.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform == "linux":  # native code that holds the interpreter would keep `_listen` from noticing
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not pass for a reply

    def send(reply: Reply) -> None:
        replies.write(line(reply))
        replies.flush()

    settings = Settings.model_validate_json(sys.stdin.buffer.readline())
    logs.configure(settings.log_level)
    commands: SimpleQueue[bytes] = SimpleQueue()
    stop = Event()
    Thread(target=_listen, args=(commands, stop), daemon=True).start()
    try:
        storage = Storage(settings)
        tasks: Tasks = resolve_name(settings.tasks)(settings, storage)
        gc.collect()
        gc.freeze()  # what is loaded stays, and no job should pause for the collector to walk through it
    except Exception as error:
        log.exception("The models could not be loaded")
        send(Failed(error=Failure(code="models_unusable", detail=str(error))))
        Event().wait()
    send(Ready(device=tasks.device))
    while True:
        match COMMAND.validate_json(commands.get()):
            case Order() as order:
                with logs.tagged(job_id=order.job.id, request_id=order.job.request_id):
                    send(_run(order, tasks, storage, _Stages(send, stop)))
            case Forget(collections=gone):
                tasks.forget(gone)
                gc.collect()  # an idle process allocates nothing, so the collector would not come by itself
        send(Holding(collections=tasks.cached()))
