"""Workers: each takes one job at a time from the queue and supervises the model process that runs it."""

import logging
import os
import socket
import time
from contextlib import suppress
from math import inf
from pathlib import Path
from threading import Event, Thread

from imagine_models.cores import usable_cores
from imagine_workers import logs
from imagine_workers.backend import Backend, in_background, repeat
from imagine_workers.errors import Unavailable
from imagine_workers.jobs import bulk_has_room, new_id
from imagine_workers.messages import Failed, Forget, Interrupted, Order, Outcome, Step
from imagine_workers.queues.base import IDLE_SECONDS
from imagine_workers.records import LANES, Collection, Failure, Job, Lane
from imagine_workers.runner import Runner

log = logging.getLogger(__name__)

CHECK_SECONDS = 0.25  # how often progress is published, and a cancellation looked for
FORGET_SECONDS = 5  # how often, between jobs, the records of the collections in memory are looked for


class Pool:
    """Several workers in one process, each with a model process of its own. They share the cores, or one GPU.

    `stopping` is set when it takes no more jobs and `stopped` when it holds none.
    """

    def __init__(self, backend: Backend, size: int, pulse_file: Path | None = None) -> None:
        settings = backend.settings
        if size > 1 and not settings.threads:
            settings = settings.model_copy(update={"threads": max(1, usable_cores() // size)})
        self.backend, self.settings, self._pulse_file = backend, settings, pulse_file
        self.stopping, self.stopped = Event(), Event()
        self.give_up_at = inf
        self._failure: Unavailable | None = None
        self._workers = [Worker(self) for _ in range(size)]

    def start(self) -> None:
        Thread(target=self._run, daemon=True).start()

    def drain(self) -> None:
        """Finish the jobs in hand, and hand back those that take too long. Asked twice, hand them back now."""
        self.give_up_at = 0 if self.stopping.is_set() else time.monotonic() + self.settings.drain_seconds
        self.stopping.set()

    def give_up(self, failure: Unavailable) -> None:
        self._failure = failure
        if not self.stopping.is_set():
            self.drain()

    def join(self) -> None:
        """Wait until it has drained, and raise `Unavailable` if it gave up by itself."""
        self.stopped.wait()
        if self._failure:
            raise self._failure

    def _run(self) -> None:
        threads = [Thread(target=worker.run, daemon=True) for worker in self._workers]
        for thread in threads:
            thread.start()
        pulse = in_background(self._pulse, self.stopping)
        pulse.join()
        with suppress(Unavailable):
            self._pulse()
        for thread in threads:
            thread.join()
        self.stopped.set()

    def _pulse(self) -> None:
        devices = {worker.id: None if self.stopping.is_set() else worker.device for worker in self._workers}
        if self._pulse_file and any(devices.values()):
            self._pulse_file.touch()
        for worker, device in devices.items():
            self.backend.announce(worker, device)


class Worker:
    def __init__(self, pool: Pool) -> None:
        self.id = f"{socket.gethostname()}-{os.getpid()}-{new_id()[:6]}"
        self._pool, self._jobs, self._queue = pool, pool.backend.jobs, pool.backend.queue
        self._runner: Runner | None = None
        self._lanes = list(LANES)
        self._forget_at = 0.0

    @property
    def device(self) -> str:
        """Where its models are loaded, if they are."""
        return self._runner.loaded_on if self._runner and self._runner.alive else ""

    def run(self) -> None:
        repeat(lambda: self._queue.consume(self), self._pool.stopping)
        if self._runner:
            self._runner.kill()

    def lanes(self) -> list[Lane]:
        if not self.device and not self._pool.stopping.is_set():
            self._load()
        if self._pool.stopping.is_set():
            return []
        self._forget_deleted()
        with self._queue.view() as view:
            return [lane for lane in self._lanes if lane != "bulk" or bulk_has_room(view)]

    def work(self, job_id: str) -> None:
        if self._pool.stopping.is_set() or not self.device or not (order := self._jobs.claim(job_id, self.id)):
            return
        job = order.job
        if job.lane != "interactive":  # the other lanes take turns, so that neither starves
            self._lanes.sort(key=lambda lane: lane == job.lane)
        with logs.tagged(job_id=job.id, request_id=job.request_id, worker=self.id):
            log.info("Job %s (%s) started", job.id, job.kind, extra={"attempt": job.attempt})
            started = time.monotonic()
            outcome = self._supervise(order)
            self._settle(job, outcome, time.monotonic() - started)
        if isinstance(outcome, Interrupted) and outcome.reason == "storage_unavailable":
            # The next job would be computed for nothing too.
            while not self._pool.stopping.wait(IDLE_SECONDS) and not self._pool.backend.storage.is_up():
                pass

    def _load(self) -> None:
        """Models that cannot be loaded stop the whole pool, and the process ends with the reason."""
        pool = self._pool
        if self._runner:
            self._runner.kill()
        try:
            self._runner = Runner.warm(pool.settings, pool.stopping)
        except Unavailable as error:
            pool.give_up(error)
        if device := self.device:
            log.info("Worker %s is ready on %s", self.id, device, extra={"device": device})
            pool.backend.announce(self.id, device)

    def _forget_deleted(self) -> None:
        """Free the collections that were deleted, and those whose first job failed and so never came to be."""
        runner = self._runner
        if not runner or not runner.collections or time.monotonic() < self._forget_at:
            return
        self._forget_at = time.monotonic() + FORGET_SECONDS
        with self._queue.view() as view:
            gone = [id for id in runner.collections if view.body(Collection.key(id)) is None]
        if gone:
            runner.send(Forget(collections=gone))

    def _supervise(self, order: Order) -> Outcome:
        runner, job = self._runner, order.job
        assert runner
        runner.send(order)
        progress, started = job.progress, time.monotonic()
        next_check = started + CHECK_SECONDS
        while True:
            reply = runner.receive(max(0, next_check - time.monotonic()))
            if isinstance(reply, Outcome):
                if isinstance(reply, Failed) and reply.error.code == "internal_error" and self.device == "cuda":
                    runner.kill()  # after a CUDA error, every later call in that process fails too
                return reply
            if isinstance(reply, Step):
                progress = reply.progress
            if (now := time.monotonic()) < next_check:
                continue
            next_check = now + CHECK_SECONDS
            if now - started > job.timeout:
                runner.stop_job()
                detail = f"The job was stopped after {job.timeout:g} seconds. Send fewer or lighter files."
                return Failed(error=Failure(code="timeout", detail=detail))
            if now > self._pool.give_up_at:
                runner.kill()
                return Interrupted(reason="shutdown")
            with suppress(Unavailable):  # keep working: the queue may well be back before the job ends
                if not self._jobs.renew(job, progress):
                    runner.stop_job()
                    return Interrupted(reason="stopped")

    def _settle(self, claimed: Job, outcome: Outcome, seconds: float) -> None:
        """Hold on to the outcome through an outage. If the process must end first, the lease brings the job back."""
        while True:
            try:
                job = self._jobs.settle(claimed, outcome)
                break
            except Unavailable:
                if time.monotonic() > self._pool.give_up_at:
                    raise
                time.sleep(CHECK_SECONDS)
        status = job.status if job else "deleted"
        cause = outcome.reason if isinstance(outcome, Interrupted) else job and job.error and job.error.code
        facts = {"status": status, "cause": cause, "seconds": round(seconds, 3)}
        log.info("Job %s is %s after %.2f s", claimed.id, status, seconds, extra=facts)
