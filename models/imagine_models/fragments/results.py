"""What a collection is asked and what it answers. Importing this does not load numba."""

from pydantic import BaseModel, ConfigDict, Field

from imagine_models.options import RigidMatrix

IDENTITY = ((1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0), (0.0, 0.0, 0.0, 1.0))


class Placement(BaseModel):
    """A piece and where it lies."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    piece: str
    matrix: RigidMatrix = Field(default=IDENTITY, description="Takes the piece, in the pile's unit, to its place.")


class Candidate(Placement):
    """A piece placed against a query. Append it to the query to accept it."""

    score: float = Field(description="The verifier's log-odds; candidates are ranked by it.")
    confidence: float = Field(description="The chance, from 0 to 1, that the piece belongs here in this pose.")
    touches: list[str] = Field(description="The pieces of the query that it lies against.")


class Matches(BaseModel):
    candidates: list[Candidate] = Field(description="Best first, one per piece.")
    fits: bool = Field(description="False when nothing here fits: no candidate is more likely right than wrong.")


class Join(BaseModel):
    """An edge of the join graph: two pieces that lie against each other."""

    source: str
    target: str
    confidence: float = Field(description="The chance that the join is right, judged on these two pieces alone.")
    area: float = Field(description="The area of contact, in the files' unit squared.")


class RebuiltObject(BaseModel):
    """Pieces that go together, in the frame of the first one's file, or shifted to lie beside other objects."""

    pieces: list[Placement]
    joins: list[Join]
    confidence: float = Field(description="The confidence of the least certain step that built it.")


class Reassembly(BaseModel):
    objects: list[RebuiltObject] = Field(description="Largest first; each has two pieces or more.")
    unplaced: list[str]
    metres_per_unit: float | None = Field(default=None, description="Of the pile's unit, if any piece declares one.")
    unit_scales: dict[str, float] = Field(
        default={}, description="For each piece whose file is in another unit, the factor that comes before its matrix."
    )
