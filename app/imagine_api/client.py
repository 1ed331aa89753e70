"""The Python client of a running service. It takes what `imagine_models.assemble` takes, and answers alike."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self
from uuid import uuid4

import httpx

from imagine_models import Progress
from imagine_models.errors import InputError
from imagine_models.export.answer import Answer
from imagine_models.export.formats import Export
from imagine_models.fragments.results import Matches, Placement, Reassembly
from imagine_models.io.objects import ImageLike, PartLike, Parts, image_upload, model_upload, part_uploads
from imagine_models.io.upload import Upload
from imagine_models.options import Options
from imagine_models.result import AssemblyResult

Json = dict[str, Any]

INPUT_STATUSES = (409, 413, 422)  # the request's own fault: the same as the library's InputError
BUSY_STATUSES = (429, 502, 503, 504)  # the service's, or a proxy's while the service restarts
RETRY_SECONDS = 2  # what the service asks for in Retry-After
TIMEOUT = httpx.Timeout(90, connect=10)  # the service holds an answer back for 55 s at most
QUIET_WAIT, WATCHED_WAIT = 30, 0.3  # seconds between looks at a job, without and with a progress callback


class ServiceError(RuntimeError):
    """The service could not be reached, refused the key, or failed. `code` is the API's, or `unreachable`."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code, self.detail = code, detail

    def __str__(self) -> str:
        return self.detail


class Client:
    """A busy or restarting service is asked again for `patience` seconds; a request is never run twice."""

    def __init__(self, url: str = "http://127.0.0.1:8000", key: str | None = None, patience: float = 60) -> None:
        try:
            headers = {"Authorization": f"Bearer {key.strip()}".encode()} if key else {}
            self._http = httpx.Client(base_url=url, headers=headers, timeout=TIMEOUT)  # type: ignore[arg-type]
        except httpx.InvalidURL as error:
            raise InputError("invalid_url", f"{url!r} is not a URL: {error}.") from None
        self._url, self._patience, self._reached = url, patience, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def assemble(
        self,
        parts: Parts,
        image: ImageLike,
        options: Options | None = None,
        *,
        mask: ImageLike | None = None,
        reference: PartLike | None = None,
        progress: Progress | None = None,
    ) -> "RemoteAssembly":
        """Upload, wait for the answer and return it. Unusable input raises `InputError`."""
        files = _files(
            parts=part_uploads(parts),
            image=[image_upload(image)],
            mask=[] if mask is None else [image_upload(mask)],
            reference=[] if reference is None else [model_upload(reference)],
        )
        text = (options or Options()).model_dump_json(exclude_unset=True)
        return RemoteAssembly.of(self, self.run("/v1/assemblies", progress, files=files, data={"options": text}))

    def create_collection(self, pieces: Parts, name: str = "", progress: Progress | None = None) -> "RemoteCollection":
        """Index fragments. The collection stays on the server until it is deleted."""
        job = self.run("/v1/collections", progress, files=_files(pieces=part_uploads(pieces)), data={"name": name})
        return RemoteCollection(self, job["result"]["collection"])

    def run(self, path: str, progress: Progress | None = None, **body: Any) -> Json:
        """Post a job and follow it until it has succeeded. Ctrl-C, or an error in `progress`, cancels it."""
        wait = {"Prefer": f"wait={WATCHED_WAIT if progress else QUIET_WAIT}"}
        tell = progress or (lambda stage, fraction: None)
        tell("uploading", 0)
        job = self.request("POST", path, headers={"Idempotency-Key": uuid4().hex}, **body).json()
        try:
            while job["status"] in ("queued", "running"):
                tell(job["progress"]["stage"], job["progress"]["fraction"])
                job = self.request("GET", f"/v1/jobs/{job['id']}", headers=wait).json()
        except BaseException:
            with suppress(httpx.HTTPError):
                self._http.post(f"/v1/jobs/{job['id']}/cancel", timeout=RETRY_SECONDS)
            raise
        if job["status"] == "cancelled":
            raise ServiceError("cancelled", f"Job {job['id']} was cancelled on the server.")
        if job["status"] == "failed":
            raise _error(job["error"])
        return job

    def request(self, method: str, path: str, **more: Any) -> httpx.Response:
        """Any route of the API. A refusal is raised in the service's words."""
        deadline = time.monotonic() + self._patience
        while True:
            try:
                response = self._http.request(method, path, **more)
            except httpx.TransportError as error:
                # A server that has never answered is more likely a mistyped address than one that restarts.
                if not self._reached or time.monotonic() >= deadline:
                    raise ServiceError("unreachable", f"No answer from {self._url}: {error}") from error
            else:
                self._reached = True
                if response.status_code not in BUSY_STATUSES or time.monotonic() >= deadline:
                    return self._checked(response)
            time.sleep(RETRY_SECONDS)

    def _checked(self, response: httpx.Response) -> httpx.Response:
        if response.is_success:
            return response
        if response.headers.get("content-type") == "application/problem+json":
            raise _error(response.json())
        detail = f"{self._url} answered {response.status_code} {response.reason_phrase}. Is it this service's address?"
        raise ServiceError("unexpected_answer", detail)


@dataclass(frozen=True)
class RemoteAssembly(Answer):
    """Its files stay on the server until the job expires."""

    client: Client = field(repr=False)
    job: str

    @classmethod
    def of(cls, client: Client, job: Json) -> Self:
        return cls(AssemblyResult.model_validate(job["result"]), client, job["id"])

    def export(self, name: Export, alternative: int = 0) -> bytes:
        return self.client.request("GET", f"/v1/jobs/{self.job}/{name}", params={"alternative": alternative}).content

    def revise(self, keep: Sequence[str] = (), changes: Options | None = None) -> Self:
        """Solve again with no upload. The parts in `keep` stay, and the options that are set in `changes` change."""
        body = {"keep": list(keep), "options": (changes or Options()).model_dump(mode="json", exclude_unset=True)}
        return self.of(self.client, self.client.run(f"/v1/assemblies/{self.job}/revisions", json=body))


@dataclass(frozen=True)
class RemoteCollection:
    """Fragments on the server. `RemoteCollection(client, id)` reopens one."""

    client: Client = field(repr=False)
    id: str

    def match(self, query: Iterable[str | Placement], limit: int = 10) -> Matches:
        """What fits a piece or a partial assembly. To accept a candidate, append it to the next query."""
        placed = [{"piece": one} if isinstance(one, str) else one.model_dump(mode="json") for one in query]
        job = self.client.run(f"/v1/collections/{self.id}/matches", json={"query": placed, "limit": limit})
        return Matches.model_validate(job["result"])

    def reassemble(
        self, pieces: Sequence[str] | None = None, progress: Progress | None = None
    ) -> tuple[Reassembly, bytes]:
        """The objects that these pieces, by default all, make up, and their GLB."""
        job = self.client.run(f"/v1/collections/{self.id}/reassemblies", progress, json={"pieces": pieces})
        return Reassembly.model_validate(job["result"]), self.client.request("GET", job["files"]["model.glb"]).content

    def delete(self) -> None:
        self.client.request("DELETE", f"/v1/collections/{self.id}")


def _files(**fields: Sequence[Upload]) -> list[tuple[str, tuple[str, bytes]]]:
    for name in ("parts", "pieces"):
        if name in fields and not fields[name]:
            raise InputError(f"no_{name}", f"`{name}` holds no 3D file.")
    # A name from a disk may hold bytes that are not UTF-8.
    return [
        (name, (upload.name.encode(errors="replace").decode(), upload.data))
        for name, uploads in fields.items()
        for upload in uploads
    ]


def _error(problem: Json) -> Exception:
    kind = InputError if problem["status"] in INPUT_STATUSES else ServiceError
    return kind(problem["code"], problem["detail"])
