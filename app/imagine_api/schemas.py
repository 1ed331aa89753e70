"""What the API sends and takes, beyond the library's own options and results."""

from datetime import datetime
from typing import Annotated, Any, Self
from urllib.parse import quote

from fastapi import Query, UploadFile
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from imagine_api.problems import Problem
from imagine_models.export.formats import MEDIA_TYPES
from imagine_models.fragments.results import Matches, Reassembly
from imagine_models.options import Options
from imagine_models.result import AssemblyResult
from imagine_workers import records
from imagine_workers.requests import Request

MAX_PAGE = 200
MAX_NAME = 200

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Cursor = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,12}\.[0-9]{1,20}$", description="The `next_cursor` of the page before.")
]


def _chosen(file: Any) -> Any:
    """For a file input that was left empty, a form sends a file with no name and no bytes, or an empty text."""
    return None if file == "" or (getattr(file, "filename", None), getattr(file, "size", None)) == ("", 0) else file


OptionalFile = Annotated[UploadFile | None, BeforeValidator(_chosen)]
OptionsText = Annotated[
    UploadFile | str,
    WithJsonSchema({"type": "string", "examples": ['{"effort": "fast", "quantities": {"leg.stl": 4}}']}),
]


class PartsForm(Request):
    parts: list[UploadFile] = Field(min_length=1, description="Meshes, what they refer to, or ZIPs of them.")
    options: OptionsText = Field(default="", description="`Options` as JSON: text, or a file.")


class AssemblyForm(PartsForm):
    image: UploadFile = Field(description="A picture of the finished object, or a PDF manual.")
    mask: OptionalFile = Field(default=None, description="The outline of the object that is meant.")
    reference: OptionalFile = Field(default=None, description="A GLB of the true assembly; adds accuracy to `metrics`.")


class PiecesForm(Request):
    pieces: list[UploadFile] = Field(min_length=1, description="Meshes or point clouds, or ZIPs of them.")


class CollectionForm(PiecesForm):
    name: str = Field(default="", max_length=MAX_NAME, examples=["Trench 4"])


class Revision(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"keep": ["seat"], "options": {"effort": "thorough"}}]})

    keep: list[str] = Field(default=[], description="Parts that stay where the earlier job put them.")
    options: Options = Field(default=Options(), description="Only those that change; `pinned` holds parts elsewhere.")


class PieceSummary(BaseModel):
    """Lengths are in the collection's unit."""

    piece: str
    unit_scale: float = Field(description="The collection's units in one of the file's; 1 unless declared ones differ.")
    points: int
    area: float
    spacing: float
    noise: float


class IndexedPieces(BaseModel):
    collection: str
    pieces: list[PieceSummary] = Field(description="Those that this job added.")


class Nothing(BaseModel):
    """A preview's or an arrangement's answer is its file."""

    model_config = ConfigDict(extra="forbid")


class JobSummary(BaseModel):
    id: str
    kind: records.Kind
    status: records.Status
    progress: records.Progress
    error: Problem | None
    files: dict[str, str] = Field(description="What can be downloaded, by name, once it has succeeded.")
    attempts: int = Field(description="How often a worker has started it.")
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    expires_at: datetime | None = Field(description="When it will be removed, with its files.")

    @classmethod
    def of(cls, job: records.Job) -> Self:
        return cls.model_validate(
            job.model_dump()
            | {
                "error": job.error and Problem.of(job.error.code, job.error.detail),
                "files": {name: f"/v1/jobs/{job.id}/{name}" for name in downloads(job)},
                "attempts": job.attempt,
                "expires_at": job.due_at if job.ended else None,
            }
        )


class Job(JobSummary):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "id": "6f1c0e5a9b7d4c2e8a3f5d7b9c1e2a40",
                    "kind": "assembly",
                    "status": "running",
                    "progress": {"stage": "search", "fraction": 0.4},
                    "error": None,
                    "files": {},
                    "attempts": 1,
                    "created_at": "2027-01-04T09:30:00Z",
                    "started_at": "2027-01-04T09:30:01Z",
                    "ended_at": None,
                    "expires_at": None,
                    "result": None,
                }
            ]
        }
    )

    result: AssemblyResult | IndexedPieces | Matches | Reassembly | Nothing | None


def downloads(job: records.Job) -> list[str]:
    if job.status == "succeeded" and job.kind == "assembly":
        return list(MEDIA_TYPES)
    return [*job.files, "model.gltf"] if "model.glb" in job.files else job.files


class JobPage(BaseModel):
    jobs: list[JobSummary] = Field(description="Newest first.")
    next_cursor: str | None


class CollectionSummary(BaseModel):
    id: str
    name: str
    created_at: datetime
    metres_per_unit: float | None = Field(description="From the first file that declared a unit.")
    piece_count: int

    @classmethod
    def of(cls, collection: records.Collection) -> Self:
        url = f"/v1/collections/{collection.id}/pieces"
        pieces = [
            {"piece": piece.name, "preview": f"{url}/{quote(piece.name, safe='')}", **piece.summary}
            for piece in collection.pieces
        ]
        return cls.model_validate(dict(collection) | {"pieces": pieces, "piece_count": len(pieces)})


class ListedPiece(PieceSummary):
    preview: str = Field(description="Where to get a light GLB of it.")


class Collection(CollectionSummary):
    pieces: list[ListedPiece]


class CollectionPage(BaseModel):
    collections: list[CollectionSummary] = Field(description="Newest first.")
    next_cursor: str | None
