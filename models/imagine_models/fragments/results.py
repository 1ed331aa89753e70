"""What a collection is asked and what it answers. Importing this does not load numba."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FiniteFloat

from imagine_models.geometry.mesh import Array

RIGID_TOLERANCE = 1e-3  # lets through a matrix that was printed with four decimals

Row = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
Rows = tuple[Row, Row, Row, Row]


def rows(matrix: Array) -> Rows:
    first, second, third, fourth = (tuple(row) for row in matrix.tolist())
    return first, second, third, fourth


def _rigid(matrix: Rows) -> Rows:
    array = np.array(matrix)
    turn = array[:3, :3]
    if np.abs(array[3] - (0, 0, 0, 1)).max() > RIGID_TOLERANCE:
        raise ValueError("the last row must be 0, 0, 0, 1: give the matrix as a list of rows")
    if np.abs(turn).max() > 2 or np.abs(turn @ turn.T - np.eye(3)).max() > RIGID_TOLERANCE or np.linalg.det(turn) < 0:
        raise ValueError("must be a rotation and a shift, which neither scales nor mirrors")
    return matrix


Matrix = Annotated[Rows, AfterValidator(_rigid)]


class Placement(BaseModel):
    """A piece and where it lies."""

    model_config = ConfigDict(frozen=True)

    piece: str
    matrix: Matrix = Field(rows(np.eye(4)), description="Takes the piece from its file to its place, as rows.")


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
    """Pieces that go together, in the frame of the first one's file."""

    pieces: list[Placement]
    joins: list[Join]
    confidence: float = Field(description="The confidence of the least certain step that built it.")


class Reassembly(BaseModel):
    objects: list[RebuiltObject] = Field(description="Largest first; each has two pieces or more.")
    unplaced: list[str]
