import pytest
import trimesh
from benchmarks.cluster import DRILL, Cluster
from PIL import Image, ImageDraw


@pytest.fixture(scope="session")
def server_url(tmp_path_factory):
    """`imagine serve` as users start it, with the shipped models loaded."""
    with Cluster(tmp_path_factory.mktemp("server")) as cluster:
        yield cluster.api().wait_until_ready().url


@pytest.fixture(scope="session")
def locked_server_url(tmp_path_factory):
    """A server whose key is `sesame`, and whose jobs do what `benchmarks.drill.script` says."""
    with Cluster(tmp_path_factory.mktemp("locked"), api_keys="sesame", tasks=DRILL) as cluster:
        yield cluster.api().wait_until_ready().url


@pytest.fixture
def table(tmp_path):
    """A folder with top.stl, leg.stl and a photo.jpg of the table that they make with four legs."""
    (folder := tmp_path / "table").mkdir()
    trimesh.creation.box([800, 30, 500]).export(folder / "top.stl")
    trimesh.creation.box([40, 500, 40]).export(folder / "leg.stl")
    photo = Image.new("RGB", (300, 280), "white")
    for box in ([30, 60, 270, 69], [34, 69, 46, 219], [254, 69, 266, 219]):
        ImageDraw.Draw(photo).rectangle(box, "peru")
    photo.save(folder / "photo.jpg")
    return folder
