"""What each kind of job is asked beyond its files. The API validates these, and they are stored with the job."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from imagine_models.export.formats import Export
from imagine_models.fragments.results import Placement
from imagine_models.io.limits import MAX_PIECES


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class QueryPiece(Placement):
    """A piece and where it lies. A candidate can be sent back as it came: what was said about it is ignored."""

    score: float | None = None
    confidence: float | None = None
    touches: list[str] | None = None


class MatchRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": [{"piece": "f001.ply"}], "limit": 10}]})

    query: list[QueryPiece] = Field(
        min_length=1, max_length=MAX_PIECES, description="One piece, or a partial assembly."
    )
    limit: int = Field(default=10, ge=1, le=MAX_PIECES, description="The most candidates to return.")


class ReassemblyRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"pieces": ["f001.ply", "f002.ply", "f003.ply"]}]})

    pieces: list[str] | None = Field(default=None, min_length=1, max_length=MAX_PIECES, description="Default: all.")


class ArrangementRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"objects": [[{"piece": "f001.ply"}]]}]})

    objects: list[Annotated[list[QueryPiece], Field(min_length=1)]] = Field(
        min_length=1, max_length=MAX_PIECES, description="Each is a partial assembly, as in a query."
    )


class ExportRequest(Request):
    file: Export
    alternative: int
