"""What the API and the workers share, and the chores that each of their processes helps with."""

import logging
import time
from collections.abc import Callable
from threading import Event, Thread

from imagine_workers.collections import Collections
from imagine_workers.errors import Unavailable
from imagine_workers.jobs import Jobs
from imagine_workers.litter import BATCH, Sweeper
from imagine_workers.queues import open_queue
from imagine_workers.queues.base import IDLE_SECONDS, Transaction
from imagine_workers.records import Presence
from imagine_workers.settings import Settings
from imagine_workers.storage import Storage

log = logging.getLogger(__name__)

MAX_WORKERS = 10_000


def repeat(chore: Callable[[], object], stop: Event) -> None:
    """Do `chore` about once a second, and at once again if it returns true, through outages, until `stop`."""
    down = False
    while not stop.is_set():
        more = None
        try:
            more = chore()
            down = False
        except Unavailable as error:
            log.log(logging.DEBUG if down else logging.WARNING, "%s", error)
            down = True
        except Exception:
            log.exception("A background task failed and will be tried again")
        if not more:
            stop.wait(IDLE_SECONDS)


def in_background(chore: Callable[[], object], stop: Event) -> Thread:
    thread = Thread(target=repeat, args=(chore, stop), daemon=True)
    thread.start()
    return thread


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.queue = open_queue(settings)
        self.storage = Storage(settings)
        self.sweeper = Sweeper(self.queue, self.storage, settings.sweep_delay_seconds)
        self.jobs = Jobs(self.queue, self.storage, self.sweeper, settings)
        self.collections = Collections(self.queue, self.sweeper)
        self._trust_leases_at = 0.0

    def start_chores(self, stop: Event) -> list[Thread]:
        """Two threads, so that a slow store never delays the rescue of a job."""
        return [in_background(self._reclaim, stop), in_background(self._tidy, stop)]

    def workers(self) -> list[Presence]:
        """Those that could take a job, now or after the one in hand."""
        with self.queue.view() as view:
            now = view.now()
            return [worker for worker in view.records(Presence, "workers", MAX_WORKERS) if worker.due_at > now]

    def announce(self, worker: str, device: str | None) -> None:
        """Say that a worker has its models loaded on `device`, or with None that it has not."""

        def change(transaction: Transaction) -> None:
            old = transaction.view.get(Presence, worker)
            if device:
                due_at = transaction.view.now() + self.settings.lease_seconds
                transaction.put(Presence(id=worker, device=device, due_at=due_at), replacing=old)
            elif old:
                transaction.delete(old)

        self.queue.transact(change)

    def check(self) -> None:
        """Raise `Unavailable` unless a job could be accepted and run now."""
        # A write, because a full disk or a Redis out of memory still answers reads.
        self.queue.transact(lambda transaction: transaction.increments.update(checks=1))
        self.storage.check()
        with self.queue.view() as view:
            if not view.count("workers", above=view.now()):
                raise Unavailable("no_worker", "No worker has its models loaded yet. Jobs that are sent will wait.")

    def _reclaim(self) -> None:
        try:
            with self.queue.view() as view:
                gone = view.scan("workers", BATCH, below=view.now())
            for worker, _ in gone:
                self.announce(worker, None)
            if time.monotonic() > self._trust_leases_at:
                self.jobs.reclaim()
        except Unavailable:
            # No worker could renew its lease either: give each the time to, before taking its job away.
            self._trust_leases_at = time.monotonic() + IDLE_SECONDS + self.settings.lease_seconds / 2
            raise

    def _tidy(self) -> bool:
        return BATCH in (self.jobs.expire(), self.sweeper.sweep())
