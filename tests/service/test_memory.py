"""What a model process keeps of collections between jobs, with the real fragment library."""

import json
from pathlib import Path
from unittest.mock import patch

import pytest
from benchmarks import drill
from benchmarks.cluster import ROOT, until

from imagine_workers import worker
from imagine_workers.child import Output
from imagine_workers.fragment_tasks import FragmentTasks

PIECE = ("pieces", ("a.ply", (ROOT / "examples/fragments/stray.ply").read_bytes()))


class RevealingTasks(FragmentTasks):
    """Indexes pieces, and answers any other job with the collections that are in memory."""

    device = "cpu"

    def __init__(self, settings, storage):
        with patch("imagine_models.fragments.collection.warm_up"):  # no job here needs the kernels that match
            super().__init__(storage, 1)

    def run(self, order, report):
        return self.index(order, report) if order.job.kind == "collection" else Output(json.dumps(self.cached()))


@pytest.fixture
def client(serve, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=":")
    monkeypatch.setattr(worker, "FORGET_SECONDS", 0)
    return serve(tasks=f"{Path(__file__).stem}:RevealingTasks")


def test_only_collections_that_exist_stay_in_a_workers_memory(client):
    def create(*files):
        return client.post("/v1/collections", files=list(files), headers={"Prefer": "wait=50"}).json()

    def in_memory():
        return drill.post(client, wait=30).json()["result"]

    kept, deleted = (create(PIECE)["result"]["collection"] for _ in range(2))
    assert in_memory() == [kept, deleted]
    assert create(PIECE, ("pieces", ("b.ply", b"junk")))["status"] == "failed"
    client.delete(f"/v1/collections/{deleted}")
    until(lambda: in_memory() == [kept], seconds=10)
