"""The life of a job, on either queue.

    queued ─ claim ─ running ─ settle ─ succeeded | failed          cancel: queued | running ─ cancelled
       └──── interrupted, or its lease ran out ────┘

Each step is one transaction, and an ended job never changes again.
"""

import hashlib
import json
import logging
import posixpath
from collections.abc import Sequence
from functools import partial
from math import inf
from tempfile import SpooledTemporaryFile
from typing import Any
from uuid import uuid4

from imagine_models.errors import InputError
from imagine_workers import tallies
from imagine_workers.collections import add_pieces
from imagine_workers.errors import Unavailable
from imagine_workers.litter import BATCH, Sweeper, Swept
from imagine_workers.messages import Done, Failed, Interrupted, Order, Outcome
from imagine_workers.queues.base import Queue, Transaction, View
from imagine_workers.records import LANES, Collection, Failure, Job, Progress, Receipt, Status
from imagine_workers.settings import Settings
from imagine_workers.storage import Storage, storage_outages
from imagine_workers.uploads import Incoming, pack

log = logging.getLogger(__name__)

SPOOL_BYTES = 8 * 2**20  # a larger upload is packed on disk
RENEW_AFTER = 0.25  # of a lease, so that several renewals in a row may fail

CRASHED = Failure(
    code="worker_crashed",
    detail="The worker died at each attempt at this job. Its files may need more memory than a worker has, or crash a "
    "reader: try lighter files or another format.",
)
UNSTORABLE = Failure(
    code="result_unstorable",
    detail="The file store refused this job's files at each attempt, and may be nearly full. Send the job again later.",
)


def new_id() -> str:
    return uuid4().hex


def bulk_has_room(view: View) -> bool:
    """Long jobs may occupy every worker but one, which stays free for those that a person is waiting for."""
    running = view.count("running:bulk")
    return running == 0 or running + 1 < view.count("workers", above=view.now())


def _owned(view: View, owner: str, id: str) -> Job:
    job = view.get(Job, id)
    if job is None or job.owner != owner:
        raise InputError("job_not_found", "There is no such job. It may have been deleted, or have expired.")
    return job


def _held(view: View, claimed: Job) -> Job | None:
    """The job as it is now, if this attempt is still the one that runs it."""
    job = view.get(Job, claimed.id)
    return job if job and job.status == "running" and job.attempt == claimed.attempt else None


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


class Jobs:
    def __init__(self, queue: Queue, storage: Storage, sweeper: Sweeper, settings: Settings) -> None:
        self._queue, self._storage, self._sweeper, self._settings = queue, storage, sweeper, settings

    # What clients do.

    def submit(self, job: Job, uploads: Sequence[Incoming] | Job = (), idempotency_key: str | None = None) -> Job:
        """Store `job` with its files, or with those of an earlier job. A key seen before gives the job that it made."""
        with storage_outages(), SpooledTemporaryFile(SPOOL_BYTES) as packed:
            if uploads and not isinstance(uploads, Job):
                pack(uploads, packed)
            receipt = None
            if idempotency_key:
                source = uploads.id if isinstance(uploads, Job) else hashlib.file_digest(packed, "sha256").hexdigest()
                packed.seek(0)
                fingerprint = _digest(job.kind, job.collection, job.request, source)
                receipt = Receipt(id=_digest(job.owner, idempotency_key), job=job.id, fingerprint=fingerprint)
            if not uploads:
                return self._queue.transact(partial(self._accept, job, receipt, False))
            if earlier := self._queue.transact(partial(self._reserve, job, receipt)):
                return earlier
            if isinstance(uploads, Job):
                self._storage.copy(uploads.uploads, job.uploads)
            else:
                self._storage.put(job.uploads, packed)
        # If the queue fails now, nobody can say whether it committed; the files stay, and their note decides.
        try:
            return self._queue.transact(partial(self._accept, job, receipt, True))
        except Swept:
            self._queue.transact(partial(self._sweeper.note, folder=job.folder, in_use=False))
            raise

    def _admit(self, view: View, job: Job, receipt: Receipt | None) -> Job | None:
        """The job that this one repeats, if any. Otherwise refuse unless there is room for it."""
        if receipt and (earlier := view.get(Receipt, receipt.id)):
            if earlier.fingerprint != receipt.fingerprint:
                detail = "Idempotency-Key: this key was used for a different request. Send a new key with each request."
                raise InputError("idempotency_key_reused", detail)
            return view.get(Job, earlier.job)
        if view.count(f"active:{job.owner}") >= (limit := self._settings.max_jobs_per_key):
            raise InputError("too_many_jobs", f"You have {limit} unfinished jobs. Wait for one to end, or cancel one.")
        if view.count(f"queued:{job.lane}") >= self._settings.max_queued:
            raise Unavailable("queue_full", "The queue is full. Try again soon.")
        return None

    def _reserve(self, job: Job, receipt: Receipt | None, transaction: Transaction) -> Job | None:
        earlier = self._admit(transaction.view, job, receipt)
        if not earlier:
            self._sweeper.note(transaction, job.folder)
        return earlier

    def _accept(self, job: Job, receipt: Receipt | None, has_files: bool, transaction: Transaction) -> Job:
        view, settings = transaction.view, self._settings
        if earlier := view.get(Job, job.id) or self._admit(view, job, receipt):
            return earlier
        if job.parent:
            _owned(view, job.owner, job.parent)
        if has_files:
            self._sweeper.keep(transaction, job.folder)
        if receipt:
            transaction.put(receipt)
        job = job.but(
            receipt=receipt and receipt.id,
            created_at=view.now(),
            timeout=settings.fragments_timeout_seconds if job.lane == "bulk" else settings.timeout_seconds,
            # Chosen only now, so that a repeated request for a new collection has the same fingerprint.
            collection=job.collection or (new_id() if job.kind == "collection" else None),
        )
        transaction.put(job)
        return job

    def get(self, owner: str, id: str) -> Job:
        with self._queue.view() as view:
            return _owned(view, owner, id)

    def page(self, owner: str, limit: int, before: float = inf) -> list[Job]:
        with self._queue.view() as view:
            return view.records(Job, f"jobs:{owner}", limit, before, descending=True)

    def cancel(self, owner: str, id: str) -> Job:
        def change(transaction: Transaction) -> Job:
            job = _owned(transaction.view, owner, id)
            return job if job.ended else self._end(transaction, job, "cancelled")

        return self._queue.transact(change)

    def delete(self, owner: str, id: str) -> None:
        def change(transaction: Transaction) -> list[Job]:
            return self._forget(transaction, _owned(transaction.view, owner, id), in_use=True)

        for job in self._queue.transact(change):
            self._sweeper.hasten(job.folder)

    # What workers do.

    def claim(self, id: str, worker: str) -> Order | None:
        def change(transaction: Transaction) -> Order | None:
            view = transaction.view
            job = view.get(Job, id)
            if job and job.status == "queued" and (job.lane != "bulk" or bulk_has_room(view)):
                queued, now = job, view.now()
                job = job.but(
                    status="running",
                    progress=Progress(stage="starting", fraction=0),
                    worker=worker,
                    attempt=job.attempt + 1,
                    started_at=now,
                    due_at=now + self._settings.lease_seconds,
                )
                transaction.put(job, replacing=queued)
                tallies.observe(transaction, job.kind, "queued", now - job.created_at)
            if not job or job.status != "running" or job.worker != worker:
                return None
            collection = view.get(Collection, job.collection) if job.collection else None
            return Order(job=job, collection=collection, parent=view.get(Job, job.parent) if job.parent else None)

        return self._queue.transact(change)

    def renew(self, claimed: Job, progress: Progress) -> bool:
        """Extend the lease and publish progress. False if the job was cancelled, deleted or given to another worker."""

        def change(transaction: Transaction) -> bool:
            job, lease = _held(transaction.view, claimed), self._settings.lease_seconds
            due_at = transaction.view.now() + lease
            if job and (job.progress != progress or due_at - job.due_at > RENEW_AFTER * lease):
                transaction.put(job.but(progress=progress, due_at=due_at), replacing=job)
            return job is not None

        return self._queue.transact(change)

    def settle(self, claimed: Job, outcome: Outcome) -> Job | None:
        """Record how an attempt ended, unless the job has moved on without it. Returns the job as it is now."""

        def change(transaction: Transaction) -> Job | None:
            if job := _held(transaction.view, claimed):
                return self._conclude(transaction, job, outcome)
            job = transaction.view.get(Job, claimed.id)
            if not _kept(transaction.view, claimed, job):
                self._discard_attempt(transaction, claimed, in_use=False)
            return job

        return self._queue.transact(change)

    # What any process does, now and then.

    def reclaim(self) -> None:
        """Take running jobs from workers that have stopped renewing their leases."""

        def change(id: str, transaction: Transaction) -> Job | None:
            job = transaction.view.get(Job, id)
            if job and job.status == "running" and job.due_at < transaction.view.now():
                return self._conclude(transaction, job, Interrupted(reason="worker_lost", counts=True))
            return None

        with self._queue.view() as view:
            lapsed = [id for lane in LANES for id, _ in view.scan(f"running:{lane}", BATCH, below=view.now())]
        for id in lapsed:
            if job := self._queue.transact(partial(change, id)):
                ids = {"job_id": id, "request_id": job.request_id}
                log.warning("Job %s lost its worker and is now %s", id, job.status, extra=ids)

    def expire(self) -> int:
        """Forget some jobs that are past their retention, and say how many."""

        def change(id: str, transaction: Transaction) -> None:
            if job := transaction.view.get(Job, id):
                self._forget(transaction, job, in_use=False)

        with self._queue.view() as view:
            expired = view.scan("ended", BATCH, below=view.now())
        for id, _ in expired:
            self._queue.transact(partial(change, id))
        return len(expired)

    # The transitions themselves.

    def _conclude(self, transaction: Transaction, job: Job, outcome: Outcome) -> Job:
        match outcome:
            case Done():
                try:
                    if job.kind == "collection":
                        add_pieces(transaction, job, outcome)
                except InputError as error:
                    return self._end(transaction, job, "failed", error=Failure(code=error.code, detail=error.detail))
                for stage, seconds in outcome.stages.items():
                    tallies.observe(transaction, job.kind, stage, seconds)
                progress = Progress(stage="done", fraction=1)
                return self._end(transaction, job, "succeeded", files=outcome.files, progress=progress)
            case Failed():
                return self._end(transaction, job, "failed", error=outcome.error)
            case Interrupted():
                tallies.count(transaction, "interruptions", outcome.reason)
                strikes = job.strikes + outcome.counts
                if strikes >= self._settings.max_attempts:
                    failure = UNSTORABLE if outcome.reason == "storage_unavailable" else CRASHED
                    return self._end(transaction, job, "failed", error=failure)
                self._discard_attempt(transaction, job)
                again = job.but(status="queued", progress=Progress(stage="queued", fraction=0), strikes=strikes)
                transaction.put(again, replacing=job)
                return again

    def _end(self, transaction: Transaction, job: Job, status: Status, **changes: Any) -> Job:
        if job.status == "running" and status != "succeeded":
            self._discard_attempt(transaction, job)
        if status != "succeeded":
            self._discard_uncreated(transaction, job)
        now = transaction.view.now()
        ended = job.but(status=status, ended_at=now, due_at=now + self._settings.retention_seconds, **changes)
        transaction.put(ended, replacing=job)
        tallies.count(transaction, "jobs", job.kind, status)
        tallies.observe(transaction, job.kind, "total", now - job.created_at)
        return ended

    def _discard_attempt(self, transaction: Transaction, job: Job, in_use: bool = True) -> None:
        self._sweeper.note(transaction, job.outputs, in_use)
        if job.kind == "collection":
            self._sweeper.note(transaction, job.new_pieces, in_use)

    def _discard_uncreated(self, transaction: Transaction, job: Job) -> None:
        """The folder of a collection that a job began to create, and now never will."""
        if job.kind == "collection" and "name" in job.request and job.attempt and job.status in ("queued", "running"):
            self._sweeper.note(transaction, posixpath.dirname(job.new_pieces))

    def _forget(self, transaction: Transaction, job: Job, in_use: bool) -> list[Job]:
        """Drop a job and its exports, which are returned with it."""
        gone = [job, *transaction.view.records(Job, f"exports:{job.id}", BATCH)]
        for each in gone:
            if each.status == "running":
                self._discard_attempt(transaction, each)
            self._discard_uncreated(transaction, each)
            if each.receipt and (receipt := transaction.view.get(Receipt, each.receipt)):
                transaction.delete(receipt)
            transaction.delete(each)
            self._sweeper.note(transaction, each.folder, in_use)
        return gone


def _kept(view: View, claimed: Job, job: Job | None) -> bool:
    """Whether anything refers to the files of an attempt, as it does when `settle` repeats after a lost reply."""
    if job:
        return job.status == "succeeded" and job.attempt == claimed.attempt
    collection = view.get(Collection, claimed.collection) if claimed.collection else None
    return collection is not None and any(
        piece.folder.startswith(claimed.new_pieces + "/") for piece in collection.pieces
    )
