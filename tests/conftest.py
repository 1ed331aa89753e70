import pytest
from benchmarks.cluster import Cluster


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    """`imagine serve` as users start it, with the shipped models loaded."""
    with Cluster(tmp_path_factory.mktemp("server")) as cluster:
        yield cluster.api().wait_until_ready().url
