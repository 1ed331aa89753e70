"""Prometheus metrics. Those of requests are this process's own; the rest describe the whole deployment."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from imagine_workers.backend import Backend
from imagine_workers.errors import Unavailable
from imagine_workers.records import LANES
from imagine_workers.tallies import BUCKETS, series


class Metrics(Collector):
    def __init__(self, backend: Backend) -> None:
        self._backend, self._registry = backend, CollectorRegistry()
        self.requests = Histogram(
            "imagine_http_request_seconds",
            "Time to answer a request, any `Prefer: wait` included.",
            ["method", "route", "status"],
            registry=self._registry,
            buckets=BUCKETS,
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        try:
            families = [*self._queue(), self._workers(), *self._history()]
        except Unavailable:
            families = []
        yield GaugeMetricFamily("imagine_queue_up", "Whether the queue answered this scrape.", value=bool(families))
        yield from families

    def _queue(self) -> list[Metric]:
        depth = GaugeMetricFamily("imagine_queue_depth", "Jobs that wait for a worker.", labels=["lane"])
        age = GaugeMetricFamily("imagine_queue_age_seconds", "How long the oldest has waited.", labels=["lane"])
        running = GaugeMetricFamily("imagine_jobs_running", "Jobs that a worker holds.", labels=["lane"])
        with self._backend.queue.view() as view:
            for lane in LANES:
                depth.add_metric([lane], view.count(f"queued:{lane}"))
                age.add_metric([lane], sum(view.now() - since for _, since in view.scan(f"queued:{lane}", 1)))
                running.add_metric([lane], view.count(f"running:{lane}"))
        return [depth, age, running]

    def _workers(self) -> Metric:
        workers = GaugeMetricFamily("imagine_workers", "Workers with their models loaded.", labels=["device"])
        devices = Counter(worker.device for worker in self._backend.workers())
        for device in ("cpu", "cuda"):
            workers.add_metric([device], devices[device])
        return workers

    def _history(self) -> list[Metric]:
        with self._backend.queue.view() as view:
            counters = view.counters()
        jobs = CounterMetricFamily("imagine_jobs", "Jobs that have ended.", labels=["kind", "status"])
        again = CounterMetricFamily("imagine_job_interruptions", "Attempts that were cut short.", labels=["reason"])
        for family, name in ((jobs, "jobs"), (again, "interruptions")):
            for labels, value in series(counters, name):
                family.add_metric(labels, value)
        stages = HistogramMetricFamily(
            "imagine_job_stage_seconds", "Time by stage, with `queued` and `total`.", labels=["kind", "stage"]
        )
        counts = dict(series(counters, "stage_bucket"))
        for labels, total in series(counters, "stage_sum"):
            below = accumulate(counts.get((*labels, str(bound)), 0) for bound in BUCKETS)
            stages.add_metric(labels, list(zip(map(floatToGoString, BUCKETS), below, strict=True)), total)
        return [jobs, again, stages]
