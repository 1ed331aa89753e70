"""What a worker and its model process say to each other, one line of JSON at a time."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from imagine_workers.records import Collection, Failure, Frozen, Job, Piece, Progress


class Order(Frozen):
    """A job to run, with the records that it refers to as they were when it was claimed."""

    type: Literal["order"] = "order"
    job: Job
    collection: Collection | None = None
    parent: Job | None = None


class Forget(Frozen):
    """Collections that no longer exist, and so need not stay in memory."""

    type: Literal["forget"] = "forget"
    collections: list[str]


class Holding(Frozen):
    """The collections that are in the model process's memory."""

    type: Literal["holding"] = "holding"
    collections: list[str]


class Ready(Frozen):
    type: Literal["ready"] = "ready"
    device: str


class Step(Frozen):
    type: Literal["step"] = "step"
    progress: Progress


class Done(Frozen):
    """`files` are whole in the store. `pieces` are to join the job's collection. `stages` are seconds by name."""

    type: Literal["done"] = "done"
    files: list[str]
    stages: dict[str, float] = Field(default_factory=dict)
    pieces: list[Piece] = Field(default_factory=list)
    metres_per_unit: float | None = None


class Failed(Frozen):
    """Another attempt would end the same way."""

    type: Literal["failed"] = "failed"
    error: Failure


class Interrupted(Frozen):
    """Worth another attempt. It `counts` against the job if the job may be the cause."""

    type: Literal["interrupted"] = "interrupted"
    reason: str
    counts: bool = False


Command = Order | Forget
COMMAND: TypeAdapter[Command] = TypeAdapter(Annotated[Command, Field(discriminator="type")])

Outcome = Done | Failed | Interrupted
Reply = Ready | Step | Holding | Outcome
REPLY: TypeAdapter[Reply] = TypeAdapter(Annotated[Reply, Field(discriminator="type")])

STOP = b"stop\n"


def line(message: Frozen) -> bytes:
    return message.model_dump_json().encode() + b"\n"
