"""A worker's handle on its model process."""

import logging
import os
import subprocess
import sys
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Self

from imagine_workers.errors import Unavailable
from imagine_workers.messages import REPLY, STOP, Command, Failed, Holding, Interrupted, Outcome, Ready, Reply, line
from imagine_workers.settings import Settings

log = logging.getLogger(__name__)

MAX_FAILED_STARTS = 5  # in a row: by then the process is not being killed by chance
STOP_SECONDS = 1  # a job that reaches a progress report by then stops without costing a reload of the models
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")


class Runner:
    """The process dies with the thread that started it.

    `loaded_on` is its device, once its models are loaded, and `collections` are those that it holds in memory.
    """

    @classmethod
    def warm(cls, settings: Settings, stop: Event) -> Self:
        """Start a process and wait for its models, or for `stop`. Raises `Unavailable` if they cannot be loaded."""
        log.info("Loading the models; the first start on a machine also compiles the kernels, in a minute or two")
        for _ in range(MAX_FAILED_STARTS):
            runner = cls(settings)
            while not (reply := runner.receive(STOP_SECONDS)):
                if stop.is_set():
                    return runner
            if isinstance(reply, Ready):
                runner.loaded_on = reply.device
                return runner
            runner.kill()
            if isinstance(reply, Failed):
                raise Unavailable(reply.error.code, f"The models cannot be loaded: {reply.error.detail}")
        raise Unavailable("models_unusable", "The model process dies as it starts. It may need more memory.")

    def __init__(self, settings: Settings) -> None:
        threads = dict.fromkeys(THREAD_VARIABLES, str(settings.threads)) if settings.threads else {}
        environment = os.environ | threads | {"ORT_DISABLE_TELEMETRY": "1"}
        environment.pop("IMAGINE_API_KEYS", None)  # the process that parses users' files has no use for secrets
        environment.pop("IMAGINE_REDIS_URL", None)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from imagine_workers.child import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )
        self.loaded_on = ""
        self.collections: list[str] = []
        self._replies: SimpleQueue[Reply] = SimpleQueue()
        Thread(target=self._listen, daemon=True).start()
        self._write(settings.model_dump_json(exclude={"api_keys", "redis_url"}).encode() + b"\n")

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, command: Command) -> None:
        self._write(line(command))

    def receive(self, timeout: float) -> Reply | None:
        """The next reply, if one comes in time. The death of the process is an `Interrupted` that `counts`."""
        with suppress(Empty):
            return self._replies.get(timeout=timeout)
        return None

    def stop_job(self) -> None:
        """Return once the job in hand runs no more, by killing the process if it does not stop by itself."""
        self._write(STOP)
        deadline = time.monotonic() + STOP_SECONDS
        while (left := deadline - time.monotonic()) > 0:
            if isinstance(self.receive(left), Outcome):
                return
        self.kill()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _write(self, message: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError):  # it has died, which `_listen` reports
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies, suppress(ValueError):  # a line that its death cut short
            for reply in map(REPLY.validate_json, replies):
                if isinstance(reply, Holding):
                    self.collections = reply.collections
                else:
                    self._replies.put(reply)
        self._process.kill()
        self._process.wait()
        self._replies.put(Interrupted(reason="process_died", counts=True))
