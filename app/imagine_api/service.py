"""The backend as routes use it: without blocking the event loop, and with a way to wait for a job."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from threading import Event, Thread
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from imagine_workers.backend import Backend, in_background
from imagine_workers.errors import Unavailable
from imagine_workers.records import Job
from imagine_workers.settings import Settings

T = TypeVar("T")

WRITERS = 8  # threads that pack and store uploads; a status poll never waits for one of them


class Service(Backend):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.closing = Event()
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._writers, self._checker = CapacityLimiter(WRITERS), CapacityLimiter(1)

    @asynccontextmanager
    async def lifespan(self, app: object) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()

        def on_end(job_id: str) -> None:
            if job_id in self._waiting:
                loop.call_soon_threadsafe(self._wake, job_id)

        def release_waiters() -> None:
            self.closing.wait()
            for job_id in list(self._waiting):
                on_end(job_id)

        in_background(lambda: self.queue.listen(on_end, self.closing), self.closing)
        in_background(lambda: self._look_for_endings(on_end), self.closing)
        self.start_chores(self.closing)
        Thread(target=release_waiters, daemon=True).start()
        yield
        self.closing.set()

    async def write(self, work: Callable[[], T]) -> T:
        return await to_thread.run_sync(work, limiter=self._writers)

    async def check_ready(self) -> None:
        """One at a time: it writes to the queue and the store, and anyone may ask for it."""
        await to_thread.run_sync(self.check, limiter=self._checker)

    async def wait(self, owner: str, job_id: str, seconds: float, known: Job | None = None) -> Job:
        """The job once it has ended, or as it is after `seconds`. If the queue goes down, as it was last `known`."""
        deadline, woken = time.monotonic() + seconds, asyncio.Event()
        self._waiting[job_id].add(woken)
        try:
            while True:
                woken.clear()
                try:
                    known = await to_thread.run_sync(self.jobs.get, owner, job_id)
                except Unavailable:
                    if known is None:
                        raise
                if known.ended or self.closing.is_set() or (left := deadline - time.monotonic()) <= 0:
                    return known
                with suppress(TimeoutError):
                    await asyncio.wait_for(woken.wait(), left)
        finally:
            self._waiting[job_id].remove(woken)
            if not self._waiting[job_id]:
                del self._waiting[job_id]

    def _look_for_endings(self, on_end: Callable[[str], None]) -> None:
        """The queue's news can be missed. One thread that looks for all is far cheaper than each waiter looking."""
        for job_id in list(self._waiting):
            with self.queue.view() as view:
                job = view.get(Job, job_id)
            if job is None or job.ended:
                on_end(job_id)

    def _wake(self, job_id: str) -> None:
        for woken in self._waiting.get(job_id, ()):
            woken.set()


async def _service(request: Request) -> Service:
    return request.app.state.service


async def _owner(request: Request) -> str:
    return request.state.owner


TheService = Annotated[Service, Depends(_service)]
Owner = Annotated[str, Depends(_owner)]
