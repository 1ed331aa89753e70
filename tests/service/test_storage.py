"""A folder and a real S3 server keep the same promises."""

from io import BytesIO

import pytest
from benchmarks.cluster import Cluster, needs

from imagine_models.errors import InputError
from imagine_workers.settings import Settings
from imagine_workers.storage import Storage
from imagine_workers.uploads import Incoming, pack, unpack


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    needs("weed")
    with Cluster(tmp_path_factory.mktemp("s3")) as cluster:
        yield cluster.s3()


@pytest.fixture(params=["default", "path", "file", "s3"])
def storage(request, tmp_path, monkeypatch):
    url = {"default": None, "path": str(tmp_path / "a b"), "file": (tmp_path / "a b").as_uri()}.get(request.param)
    if request.param == "s3":
        for name, value in request.getfixturevalue("s3").environment.items():
            monkeypatch.setenv(name, value)
        url = f"s3://imagine/{tmp_path.name}"
    return Storage(Settings(data_dir=tmp_path / "data", storage_url=url))


def test_files_are_stored_copied_streamed_and_removed_by_folder(storage):
    large = bytes(range(256)) * 50_000  # more than one part of an upload to S3
    storage.check()
    storage.put("jobs/a/large", BytesIO(large))
    storage.put_all({"jobs/a/1/small": b"small", "jobs/a/1/empty": b""})
    storage.copy("jobs/a/large", "jobs/ab/large")
    assert (storage.get("jobs/a/1/small"), storage.get("jobs/a/1/empty")) == (b"small", b"")
    for _ in range(2):
        storage.remove("jobs/a")
    assert storage.listing() == ["jobs/ab/large"]
    size, content = storage.stream("jobs/ab/large")
    assert (size, b"".join(content) == large) == (len(large), True)


def test_a_missing_file_is_not_an_outage(storage):
    for read in (storage.get, storage.stream):
        with pytest.raises(InputError, match="not in the store"):
            read("jobs/absent")


def test_an_unknown_scheme_is_refused_by_name():
    with pytest.raises(InputError, match="IMAGINE_STORAGE_URL"):
        Storage(Settings(storage_url="memory:///"))


def test_uploads_keep_their_order_and_their_names_whatever_those_are():
    names = ["leg.stl", "leg.stl", "../../etc/passwd", "", "椅子/脚\0.STL", "manifest.json"]
    packed = BytesIO()
    pack([Incoming("parts", name, BytesIO(bytes([number]))) for number, name in enumerate(names)], packed)
    assert [(upload.data[0], upload.name) for upload in unpack(packed.read())["parts"]] == list(enumerate(names))
