"""What a user may say about an assembly request."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from imagine_models import Effort
from imagine_models.errors import InputError
from imagine_models.io.limits import FURTHEST, MAX_PARTS
from imagine_models.io.upload import decoded
from imagine_models.result import AssemblyResult, Matrix, Unit

Split = Literal["auto", "files", "objects", "solids"]
Box = tuple[float, float, float, float]

RIGID_TOLERANCE = 2e-3  # lets through a rotation typed to three decimals


def _rigid(matrix: Matrix) -> Matrix:
    x, y, z, last = matrix
    determinant = sum(x[i] * (y[(i + 1) % 3] * z[(i + 2) % 3] - y[(i + 2) % 3] * z[(i + 1) % 3]) for i in range(3))
    products = [sum(a[i] * b[i] for i in range(3)) - (a is b) for a in (x, y, z) for b in (x, y, z)]
    if last != (0, 0, 0, 1) or not all(abs(error) < RIGID_TOLERANCE for error in [*products, determinant - 1]):
        raise ValueError("must be four rows that only turn and shift, the last being 0, 0, 0, 1")
    if max(abs(row[3]) for row in matrix) > FURTHEST:
        raise ValueError("shifts too far")
    return matrix


def _ordered(box: Box) -> Box:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError("must be left, top, right, bottom, with left < right and top < bottom")
    return box


RigidMatrix = Annotated[Matrix, AfterValidator(_rigid)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    effort: Effort = "balanced"
    seed: int = Field(default=0, ge=0, lt=2**32)
    quantities: dict[str, Annotated[int, Field(ge=0, le=MAX_PARTS)]] = Field(
        default={}, description="Copies of a file's parts, or of one part, by name. 0 leaves it out."
    )
    split: Split = Field(
        default="auto",
        description="What a part is: each of the `files`, their `objects`, or their separate `solids`. `auto` takes "
        "files if there are several; else the objects of the one file; else its solids.",
    )
    unit: Unit | None = Field(default=None, description="The unit of files that declare none. Default: inferred.")
    units: dict[str, Unit] = Field(default={}, description="A file's unit, by name, whatever the file declares.")
    page: int = Field(default=1, ge=1, description="The page of a PDF or TIFF that shows the object.")
    box: Annotated[Box, AfterValidator(_ordered)] | None = Field(
        default=None, description="Left, top, right and bottom of the object that is meant, in the picture's pixels."
    )
    allow_spare: bool = Field(default=False, description="Leave parts that do not belong unplaced.")
    pinned: dict[str, RigidMatrix] = Field(
        default={}, description="Parts held at a pose, by name; each matrix means what a result's does."
    )

    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        """Options from JSON, or an `InputError` that names the field at fault."""
        data = decoded(text.encode(errors="replace") if isinstance(text, str) else text)
        try:
            given = json.loads(data) if data.strip() else {}
        except (ValueError, RecursionError) as error:
            raise InputError("invalid_options", f"options is not JSON: {error}.") from error
        return cls.checked(given)

    @classmethod
    def checked(cls, given: object) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            faults = [f"{'.'.join(['options', *map(str, fault['loc'])])}: {fault['msg']}" for fault in error.errors()]
            raise InputError("invalid_options", "; ".join(faults[:5]) + ".") from error

    def revised(self, result: AssemblyResult, keep: Sequence[str] = (), **changes: Any) -> Self:
        """The options that solve `result` again, with the parts in `keep` where they are and `changes` applied.

        Earlier pins are released unless they are kept; a part both kept and newly `pinned` takes its new pose.
        """
        poses = {part.name: part.matrix for part in result.parts}
        if unknown := [name for name in keep if name not in poses]:
            raise InputError(
                "unknown_part", f"keep: {unknown[0]!r} is not one of the placed parts: {', '.join(poses)}."
            )
        pinned = {name: poses[name] for name in keep} | (changes.get("pinned") or {})
        return self.model_validate(self.model_dump() | changes | {"pinned": pinned})
