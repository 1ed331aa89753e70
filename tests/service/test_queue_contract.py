"""What both queues promise, with no HTTP and no model process."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from threading import Event

import pytest
from benchmarks.cluster import until

from imagine_models.errors import InputError
from imagine_workers.backend import Backend, in_background
from imagine_workers.errors import Unavailable
from imagine_workers.jobs import new_id
from imagine_workers.messages import Done, Interrupted
from imagine_workers.records import LANES, Job, Litter, Progress
from imagine_workers.uploads import Incoming

DONE = Done(files=[])
HALF = Progress(stage="working", fraction=0.5)


@pytest.fixture
def open_backend(settings):
    return lambda **changes: Backend(settings.model_copy(update=changes))


def submit(backend, kind="assembly", owner="ann", content=b"mesh", key=None):
    uploads = [Incoming("parts", "leg.stl", BytesIO(content))]
    return backend.jobs.submit(Job(id=new_id(), kind=kind, owner=owner), uploads, key)


def attempts(work, count=16):
    """The results or errors of `count` calls made at once."""
    with ThreadPoolExecutor(count) as pool:
        return [future.exception() or future.result() for future in [pool.submit(work, i) for i in range(count)]]


class Collector:
    def __init__(self, backend, wanted):
        self.backend, self.wanted, self.seen = backend, wanted, []

    def lanes(self):
        return LANES if len(self.seen) < self.wanted else []

    def work(self, job_id):
        if order := self.backend.jobs.claim(job_id, "collector"):
            self.seen.append(job_id)
            self.backend.jobs.settle(order.job, DONE)


def test_an_accepted_job_and_its_files_are_there_for_another_process(open_backend):
    job = submit(open_backend())
    other = open_backend()
    assert other.jobs.get("ann", job.id) == job
    assert other.storage.listing() == [job.uploads]


def test_jobs_are_delivered_interactive_first_then_oldest_first(open_backend):
    backend = open_backend()
    first, cancelled, second, query = (submit(backend, kind) for kind in ("assembly",) * 3 + ("match",))
    backend.jobs.cancel("ann", cancelled.id)
    backend.queue.consume(collector := Collector(backend, 3))
    assert collector.seen == [query.id, first.id, second.id]


def test_a_job_that_was_offered_and_never_claimed_is_offered_again(open_backend):
    backend, offers = open_backend(), []
    job = submit(backend)

    class Forgetful(Collector):
        def work(self, job_id):
            offers.append(job_id)
            if len(offers) > 1:
                super().work(job_id)

    backend.queue.consume(Forgetful(backend, 1))
    assert offers == [job.id, job.id]


def test_only_one_of_many_workers_gets_a_job(open_backend):
    backend = open_backend()
    job = submit(backend)
    assert sum(order is not None for order in attempts(lambda i: backend.jobs.claim(job.id, f"worker-{i}"))) == 1


def test_a_worker_that_lost_its_lease_can_neither_renew_nor_finish(open_backend):
    backend = open_backend(lease_seconds=1e-6)
    job = submit(backend)
    slow = backend.jobs.claim(job.id, "slow").job
    backend.jobs.reclaim()
    quick = backend.jobs.claim(job.id, "quick").job
    assert not backend.jobs.renew(slow, HALF)
    assert backend.jobs.settle(slow, Done(files=["stale"])).status == "running"
    assert backend.jobs.settle(quick, Done(files=["fresh"])).files == ["fresh"]


def test_a_live_lease_is_left_alone_and_shows_progress(open_backend):
    backend = open_backend()
    claimed = backend.jobs.claim(submit(backend).id, "worker").job
    assert backend.jobs.renew(claimed, HALF)
    backend.jobs.reclaim()
    job = backend.jobs.get("ann", claimed.id)
    assert (job.status, job.progress) == ("running", HALF)


def test_only_crashes_use_up_attempts(open_backend):
    backend = open_backend(max_attempts=2)
    job, statuses = submit(backend), []
    for crashed in (False, True, False, False, True):
        claimed = backend.jobs.claim(job.id, "worker").job
        statuses.append(backend.jobs.settle(claimed, Interrupted(reason="test", counts=crashed)).status)
    assert statuses == ["queued"] * 4 + ["failed"]
    assert backend.jobs.get("ann", job.id).error.code == "worker_crashed"


def test_an_ended_job_never_changes(open_backend):
    backend = open_backend()
    cancelled, finished = (backend.jobs.claim(submit(backend).id, "worker").job for _ in range(2))
    backend.jobs.cancel("ann", cancelled.id)
    backend.jobs.settle(finished, DONE)
    assert backend.jobs.settle(cancelled, DONE).status == "cancelled"
    assert backend.jobs.cancel("ann", finished.id).status == "succeeded"
    assert backend.jobs.claim(cancelled.id, "worker") is None


def test_settling_twice_after_a_lost_reply_keeps_the_result(open_backend):
    backend = open_backend(sweep_delay_seconds=1e-6)
    job = submit(open_backend())
    claimed = backend.jobs.claim(job.id, "worker").job
    backend.storage.put(f"{claimed.outputs}/result.json", b"{}")
    assert backend.jobs.settle(claimed, DONE) == backend.jobs.settle(claimed, DONE)
    backend.sweeper.sweep()
    assert backend.storage.get(f"{claimed.outputs}/result.json") == b"{}"


def test_one_idempotency_key_sent_many_times_at_once_makes_one_job(open_backend):
    backend = open_backend()
    assert len({job.id for job in attempts(lambda _: submit(backend, key="once"))}) == 1
    assert len(backend.jobs.page("ann", 100)) == 1


@pytest.mark.parametrize(("limit", "code"), [("max_queued", "queue_full"), ("max_jobs_per_key", "too_many_jobs")])
def test_limits_hold_exactly_under_a_rush(open_backend, limit, code):
    backend = open_backend(**{limit: 3})
    outcomes = [getattr(outcome, "code", "accepted") for outcome in attempts(lambda _: submit(backend))]
    assert sorted(outcomes) == ["accepted"] * 3 + [code] * 13


def test_long_jobs_leave_one_worker_free(open_backend):
    backend = open_backend()
    first, second = submit(backend, "reassembly"), submit(backend, "reassembly")
    for worker in "ab":
        backend.announce(worker, "cpu")
    assert backend.jobs.claim(first.id, "a")
    assert not backend.jobs.claim(second.id, "b")
    backend.announce("c", "cpu")
    assert backend.jobs.claim(second.id, "b")


def test_expired_jobs_go_with_their_files_and_their_keys(open_backend):
    backend = open_backend(retention_seconds=1e-6)
    ended, waiting = submit(backend, key="reused"), submit(backend)
    backend.jobs.cancel("ann", ended.id)
    assert (backend.jobs.expire(), backend.sweeper.sweep()) == (1, 1)
    assert backend.storage.listing() == [waiting.uploads]
    with pytest.raises(InputError, match="no such job"):
        backend.jobs.get("ann", ended.id)
    assert submit(backend, content=b"another mesh", key="reused").id != ended.id


def test_the_upload_of_a_process_that_died_before_accepting_is_swept(open_backend, monkeypatch):
    backend = open_backend(sweep_delay_seconds=1e-6)
    put = backend.storage.put

    def put_and_die(key, content):
        put(key, content)
        raise SystemExit

    monkeypatch.setattr(backend.storage, "put", put_and_die)
    with pytest.raises(SystemExit):
        submit(backend)
    assert len(backend.storage.listing()) == 1
    backend.sweeper.sweep()
    assert (backend.storage.listing(), backend.jobs.page("ann", 10)) == ([], [])


def test_an_upload_that_outlasts_its_sweep_is_refused_and_leaves_nothing(open_backend, monkeypatch):
    backend = open_backend(sweep_delay_seconds=1e-6)
    put = backend.storage.put
    monkeypatch.setattr(backend.storage, "put", lambda key, content: (backend.sweeper.sweep(), put(key, content)))
    with pytest.raises(Unavailable, match="too long"):
        submit(backend)
    backend.sweeper.sweep()
    assert (backend.storage.listing(), backend.jobs.page("ann", 10)) == ([], [])


def test_a_failed_transaction_writes_nothing(open_backend):
    queue = open_backend().queue

    def change(transaction):
        transaction.put(Litter(id="folder", due_at=1))
        raise InputError("no", "No.")

    with pytest.raises(InputError):
        queue.transact(change)
    with queue.view() as view:
        assert (view.get(Litter, "folder"), view.count("litter")) == (None, 0)


def test_a_record_of_another_format_is_refused_by_name(open_backend):
    backend = open_backend()
    job = Job(id="future", kind="assembly", owner="ann", status="failed").but(format=2)
    backend.queue.transact(lambda transaction: transaction.put(job))
    with pytest.raises(Unavailable, match="format that this version cannot read"):
        backend.jobs.get("ann", "future")


def test_listeners_hear_of_jobs_that_end(open_backend):
    backend, heard, stop = open_backend(), [], Event()
    listener = in_background(lambda: backend.queue.listen(heard.append, stop), stop)
    ended = []
    until(lambda: ended.append(backend.jobs.cancel("ann", submit(backend).id).id) or heard)
    stop.set()
    listener.join()
    assert set(heard) <= set(ended)
