"""The queue for many machines: records in Redis, and an RQ job as the ticket for each one that is queued.

The record is the truth and the ticket only delivers it. RQ's own states, leases and retries are not used, because a
dead worker's job would wait minutes for them and a cancelled one could still finish.
"""

import logging
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from math import ceil, inf
from threading import Event
from typing import Any

import rq
from redis import Redis, RedisError, ResponseError, WatchError
from redis.backoff import NoBackoff
from redis.client import Pipeline
from redis.retry import Retry
from rq.exceptions import DequeueTimeout, StopRequested
from rq.serializers import JSONSerializer
from rq.worker import WorkerStatus

from imagine_workers.errors import Unavailable
from imagine_workers.queues.base import IDLE_SECONDS, Consumer, Queue, T, Transaction, View, outages
from imagine_workers.records import LANES, Job, Lane, Record

log = logging.getLogger(__name__)

PREFIX = "imagine:"
TIMEOUT_SECONDS = 3  # a Redis that takes longer is down; more than a blocking wait for a ticket
CONFLICT_PAUSE_SECONDS = 0.005  # about one transaction, so that those which collided fall out of step
TICKETS_CHECKED = 8  # lost tickets were at the head of their queue, so only the oldest jobs can lack one


class _View(View):
    def __init__(self, redis: Redis) -> None:
        self.redis: Any = redis  # redis-py types each reply as perhaps awaitable

    def name(self, key: str) -> str:
        """The key in Redis. In a transaction, to read it is to watch it."""
        if isinstance(self.redis, Pipeline):
            self.redis.watch(PREFIX + key)
        return PREFIX + key

    def now(self) -> float:
        seconds, microseconds = self.redis.time()
        return seconds + microseconds / 1e6

    def body(self, key: str) -> str | None:
        body = self.redis.get(self.name(key))
        return None if body is None else body.decode()

    def count(self, index: str, above: float = -inf) -> int:
        return self.redis.zcount(self.name(index), f"({above}", inf)

    def scan(self, index: str, limit: int, below: float = inf, descending: bool = False) -> list[tuple[str, float]]:
        ends = (f"({below}", "-inf") if descending else ("-inf", f"({below}")
        entries = self.redis.zrange(
            self.name(index), *ends, desc=descending, byscore=True, offset=0, num=limit, withscores=True
        )
        return [(id.decode(), score) for id, score in entries]

    def counters(self) -> dict[str, float]:
        return {name.decode(): float(value) for name, value in self.redis.hgetall(self.name("counters")).items()}


class RqQueue(Queue):
    def __init__(self, url: str) -> None:
        self.redis = Redis.from_url(
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1),  # once, for a pooled connection that a restart closed
        )
        self.tickets = {
            lane: rq.Queue(f"imagine-{lane}", connection=self.redis, serializer=JSONSerializer) for lane in LANES
        }

    @contextmanager
    def view(self) -> Iterator[View]:
        with outages(RedisError):
            yield _View(self.redis)

    def transact(self, change: Callable[[Transaction], T]) -> T:
        with outages(RedisError):
            while True:
                with suppress(WatchError), self.redis.pipeline() as pipeline:
                    pipeline.watch(PREFIX)  # a pipeline only answers reads once it watches something
                    transaction = Transaction(_View(pipeline))
                    answer = change(transaction)
                    pipeline.multi()
                    self._write(transaction, pipeline)
                    pipeline.execute()
                    return answer
                time.sleep(random.uniform(0, CONFLICT_PAUSE_SECONDS))

    def _write(self, transaction: Transaction, pipeline: Pipeline) -> None:
        for old, new in transaction.changes:
            entries = new.indexes() if new else {}
            if old:
                for index in old.indexes().keys() - entries.keys():
                    pipeline.zrem(PREFIX + index, old.id)
            if new:
                pipeline.set(PREFIX + new.key(new.id), new.model_dump_json())
                for index, score in entries.items():
                    pipeline.zadd(PREFIX + index, {new.id: score})
            elif old:
                pipeline.delete(PREFIX + old.key(old.id))
            if job := _if_queued(old):
                self.tickets[job.lane].remove(job.id, pipeline=pipeline)
                pipeline.delete(rq.job.Job.key_for(job.id))
            if job := _if_queued(new):
                # A job that comes back has waited its turn already.
                self.tickets[job.lane].enqueue_call(
                    job.kind, job_id=job.id, timeout=ceil(job.timeout), at_front=old is not None, pipeline=pipeline
                )
        for name, amount in transaction.increments.items():
            pipeline.hincrbyfloat(PREFIX + "counters", name, amount)
        for job_id in transaction.ended_jobs():
            pipeline.publish(PREFIX + "ended", job_id)

    def reissue_lost_tickets(self, lane: Lane) -> None:
        """A ticket is lost when its worker dies, or declines the job, between taking it and claiming the job."""
        with self.view() as view:
            oldest = view.scan(f"queued:{lane}", TICKETS_CHECKED)
        for job_id, _ in reversed(oldest):
            if self.tickets[lane].get_job_position(job_id) is None:
                # Writing a queued job again withdraws its ticket, if one has come meanwhile, and issues a new one.
                self.transact(partial(_rewrite_if_queued, job_id))

    def consume(self, consumer: Consumer) -> None:
        with outages(RedisError):
            _TicketWorker(self, consumer).work(logging_level="WARNING")

    def listen(self, on_end: Callable[[str], None], stop: Event) -> None:
        with outages(RedisError), self.redis.pubsub(ignore_subscribe_messages=True) as news:
            news.subscribe(PREFIX + "ended")
            self._warn_if_forgetful()
            while not stop.is_set():
                if message := news.get_message(timeout=IDLE_SECONDS):
                    on_end(message["data"].decode())

    def _warn_if_forgetful(self) -> None:
        with suppress(ResponseError):  # an account may not be allowed to ask
            info: Any = self.redis.info()
            if not info.get("aof_enabled") or info.get("maxmemory_policy", "").startswith("allkeys"):
                log.warning("This Redis can lose jobs: set `appendonly yes` and `maxmemory-policy noeviction`")


def _if_queued(record: Record | None) -> Job | None:
    return record if isinstance(record, Job) and record.status == "queued" else None


def _rewrite_if_queued(job_id: str, transaction: Transaction) -> None:
    if job := _if_queued(transaction.view.get(Job, job_id)):
        transaction.put(job, replacing=job)


@contextmanager
def _stopping_at_an_outage() -> Iterator[None]:
    """Or RQ would log a traceback and say that it quits, when a new worker is about to take over."""
    try:
        yield
    except (RedisError, Unavailable) as error:
        raise StopRequested from error


class _TicketWorker(rq.SimpleWorker):
    """An RQ worker that hands tickets to a consumer. It never imports or calls a function that Redis names."""

    def __init__(self, queue: RqQueue, consumer: Consumer) -> None:
        super().__init__(list(queue.tickets.values()), connection=queue.redis, serializer=JSONSerializer)
        self._queue, self._consumer = queue, consumer
        self._next_check = 0.0

    @property
    def connection_timeout(self) -> int:
        return TIMEOUT_SECONDS

    def _install_signal_handlers(self) -> None:
        """The process has several workers, and stops them through their consumers."""

    def subscribe(self) -> None:
        """RQ's stop commands are not needed: a worker sees in the record that its job was cancelled."""

    def check_for_suspension(self, burst: bool) -> None:
        """A suspended RQ worker would neither drain nor stop counting as ready."""

    @_stopping_at_an_outage()
    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[rq.job.Job, rq.Queue] | None:
        self.set_state(WorkerStatus.IDLE)
        while lanes := self._consumer.lanes():
            if time.monotonic() > self._next_check:
                self._next_check = time.monotonic() + IDLE_SECONDS
                self.heartbeat()
                for lane in lanes:
                    self._queue.reissue_lost_tickets(lane)
            with suppress(DequeueTimeout):
                queues = [self._queue.tickets[lane] for lane in lanes]
                return rq.Queue.dequeue_any(queues, IDLE_SECONDS, self.connection, serializer=JSONSerializer)
        return None

    @_stopping_at_an_outage()
    def execute_job(self, job: rq.job.Job, queue: rq.Queue) -> None:
        with self.connection.pipeline() as pipeline:
            self.set_state(WorkerStatus.BUSY, pipeline)
            self.heartbeat(self.get_heartbeat_ttl(job), pipeline)
            pipeline.execute()
        self._consumer.work(job.id)
