"""Most tests here run on both queues, with the drill's scripted jobs in a real model process."""

import os
from contextlib import ExitStack

import pytest
from benchmarks.cluster import DRILL, ROOT, Cluster, needs, until
from fastapi.testclient import TestClient

from imagine_api.app import create_app
from imagine_api.service import Service
from imagine_workers.settings import Settings
from imagine_workers.worker import Pool


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """A developer's own settings must not lead a test to their Redis or their bucket."""
    for name in [name for name in os.environ if name.startswith(("IMAGINE_", "AWS_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    needs("redis-server")
    with Cluster(tmp_path_factory.mktemp("redis")) as cluster:
        yield cluster.redis()


@pytest.fixture(params=["sqlite", "rq"])
def queue_name(request):
    return request.param


@pytest.fixture
def settings(queue_name, request, tmp_path):
    redis_url = None
    if queue_name == "rq":
        redis = request.getfixturevalue("shared_redis")
        redis.client.flushall()
        redis_url = redis.url
    return Settings(data_dir=tmp_path / "data", redis_url=redis_url, tasks=DRILL)


@pytest.fixture
def serve(settings):
    """Start the API and `workers` in this process. The client also has `.service` and `.pool`."""
    with ExitStack() as stack:

        def start(workers=1, **changes):
            service = Service(settings.model_copy(update=changes))
            client = stack.enter_context(TestClient(create_app(service), base_url="http://localhost"))
            client.service, client.pool = service, Pool(service, workers)
            client.pool.start()
            for step in (client.pool.join, client.pool.drain, client.pool.drain):
                stack.callback(step)
            until(lambda: len(service.workers()) >= workers)
            return client

        yield start


@pytest.fixture
def cluster(tmp_path):
    """For tests that kill processes."""
    with Cluster(tmp_path, tasks=DRILL, lease_seconds=3, sweep_delay_seconds=2) as cluster:
        yield cluster
