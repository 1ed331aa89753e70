"""Files by URL: a folder on one machine, S3 for many."""

import os
import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

import obstore
from obstore.exceptions import BaseError
from obstore.store import LocalStore, ObjectStore, from_url

from imagine_models.errors import InputError
from imagine_workers.errors import Unavailable
from imagine_workers.settings import Settings

PARALLEL_TRANSFERS = 8  # hides S3's latency
CHUNK_BYTES = 2**20


@contextmanager
def storage_outages() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        detail = "The file store cannot be reached, or is full. Try again soon."
        raise Unavailable("storage_unavailable", detail) from error


def _open(url: str) -> ObjectStore:
    if "://" not in url:
        return LocalStore(Path(url).expanduser(), mkdir=True)
    if url.startswith("file://"):
        return LocalStore.from_url(url, mkdir=True)
    if not url.startswith("s3://"):
        raise InputError(
            "invalid_settings", "IMAGINE_STORAGE_URL must be a folder, file:///folder or s3://bucket/path."
        )
    # The library's own patience is minutes; a client is better served by a quick 503.
    return from_url(
        url,
        retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
        client_options={
            "allow_http": os.environ.get("AWS_ENDPOINT_URL", "").startswith("http://"),
            "read_timeout": timedelta(seconds=20),
            "timeout": timedelta(hours=1),  # a download lasts as long as its client takes to read it
        },
    )


class Storage:
    """A file is whole or absent. Keys are made of generated ids, never of a name that a user gave."""

    def __init__(self, settings: Settings) -> None:
        with storage_outages():
            if not settings.storage_url:
                settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._store = _open(settings.storage_url or str(settings.data_dir / "files"))
        self._root = self._store.prefix if isinstance(self._store, LocalStore) else None
        self.transfers = ThreadPoolExecutor(PARALLEL_TRANSFERS)

    def put(self, key: str, content: bytes | IO[bytes]) -> None:
        with storage_outages():
            obstore.put(self._store, key, content)
            self._flush(key)

    def put_all(self, files: Mapping[str, bytes]) -> None:
        list(self.transfers.map(self.put, files, files.values()))

    def copy(self, source: str, key: str) -> None:
        with self._reading():
            obstore.copy(self._store, source, key)
            self._flush(key)

    def get(self, key: str) -> bytes:
        with self._reading():
            return bytes(obstore.get(self._store, key).bytes())

    def stream(self, key: str) -> tuple[int, Iterator[bytes]]:
        """The size and the content."""
        with self._reading():
            found = obstore.get(self._store, key)
            return found.meta["size"], map(bytes, found.stream(CHUNK_BYTES))

    def listing(self, folder: str | None = None) -> list[str]:
        with storage_outages():
            return [found["path"] for found in obstore.list(self._store, folder).collect()]

    def remove(self, folder: str) -> None:
        with storage_outages(), suppress(FileNotFoundError):
            if self._root:
                shutil.rmtree(self._root / folder)  # with the half-written files that the library hides
            elif keys := self.listing(folder):
                obstore.delete(self._store, keys)

    def check(self) -> None:
        """Raise `Unavailable` unless a file can be written now."""
        with storage_outages():
            obstore.put(self._store, "probe", b"probe")
            with suppress(FileNotFoundError):  # another process checks at the same moment
                obstore.delete(self._store, "probe")

    def is_up(self) -> bool:
        with suppress(Unavailable):
            self.check()
            return True
        return False

    def _flush(self, key: str) -> None:
        """S3 answers once a file is durable; a folder has to be told, for the file and each name that leads to it."""
        if self._root and os.name == "posix":
            for path in (Path(key), *Path(key).parents):
                descriptor = os.open(self._root / path, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with storage_outages():
            try:
                yield
            except FileNotFoundError as error:
                detail = "A file that this needs is not in the store: it was deleted, or the API and the workers do "
                raise InputError("file_gone", detail + "not share one IMAGINE_STORAGE_URL.") from error
