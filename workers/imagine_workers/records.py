"""What a queue remembers, as JSON. Each record says in which sorted indexes it stands, and a queue keeps them true."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

Kind = Literal["assembly", "preview", "export", "collection", "match", "reassembly", "arrangement"]
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
Lane = Literal["interactive", "standard", "bulk"]

LANES: tuple[Lane, ...] = ("interactive", "standard", "bulk")
# A bulk job's time grows with the number of pieces.
LANE_OF: dict[Kind, Lane] = {
    "match": "interactive",
    "preview": "interactive",
    "export": "interactive",
    "arrangement": "interactive",
    "assembly": "standard",
    "collection": "bulk",
    "reassembly": "bulk",
}
RESULT = "result.json"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Record(Frozen):
    format: Literal[1] = 1
    id: str

    @classmethod
    def key(cls, id: str) -> str:
        return f"{cls.__name__.lower()}:{id}"

    def indexes(self) -> dict[str, float]:
        return {}


class Progress(Frozen):
    stage: str
    fraction: float


class Failure(Frozen):
    code: str
    detail: str


class Job(Record):
    """`attempt` counts claims and fences off a worker that lost the job; `strikes` counts those that it may have ended.

    `due_at` is the end of the lease while it runs, and of its retention once it has ended. An export is a job of its
    own, hidden from lists, that lives and goes with its `parent`.
    """

    kind: Kind
    owner: str
    request: dict[str, Any] = {}
    request_id: str = ""
    receipt: str | None = None
    collection: str | None = None
    parent: str | None = None
    timeout: float = 0
    status: Status = "queued"
    progress: Progress = Progress(stage="queued", fraction=0)
    error: Failure | None = None
    files: list[str] = []
    worker: str | None = None
    attempt: int = 0
    strikes: int = 0
    created_at: float = 0
    started_at: float | None = None
    ended_at: float | None = None
    due_at: float = 0

    @property
    def lane(self) -> Lane:
        return LANE_OF[self.kind]

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def folder(self) -> str:
        return f"jobs/{self.id}"

    @property
    def uploads(self) -> str:
        return f"{self.folder}/uploads.zip"

    @property
    def outputs(self) -> str:
        """Each attempt writes to a folder of its own, so that a result is never a mix of two."""
        return f"{self.folder}/{self.attempt}"

    @property
    def new_pieces(self) -> str:
        return f"collections/{self.collection}/{self.id}-{self.attempt}"

    def indexes(self) -> dict[str, float]:
        listed = {f"exports:{self.parent}" if self.parent else f"jobs:{self.owner}": self.created_at}
        if self.ended:
            return listed | {"ended": self.due_at}
        place = self.due_at if self.status == "running" else self.created_at
        return listed | {f"active:{self.owner}": self.created_at, f"{self.status}:{self.lane}": place}


class Receipt(Record):
    """An idempotency key that has been used, and for what."""

    job: str
    fingerprint: str


class Piece(Frozen):
    """`folder` holds its index, geometry and preview, and never changes. `summary` is shown to users as it is."""

    name: str
    folder: str
    summary: dict[str, int | float]

    @property
    def index(self) -> str:
        return f"{self.folder}/index.npz"

    @property
    def geometry(self) -> str:
        return f"{self.folder}/geometry.npz"

    @property
    def preview(self) -> str:
        return f"{self.folder}/preview.glb"


class Collection(Record):
    """`metres_per_unit` comes from the first file that declared a unit."""

    owner: str
    name: str
    created_at: float
    metres_per_unit: float | None = None
    pieces: list[Piece] = []

    @property
    def folder(self) -> str:
        return f"collections/{self.id}"

    def indexes(self) -> dict[str, float]:
        return {f"collections:{self.owner}": self.created_at}


class Litter(Record):
    """A folder of the store, named by `id`, that nothing refers to and that goes at `due_at`.

    It is noted before files are written and in the transaction that drops the last reference to them, so no crash
    leaves an orphan and the store never has to be searched. Once a sweeper has `taken` it, it cannot be kept.
    """

    due_at: float
    taken: bool = False

    def indexes(self) -> dict[str, float]:
        return {"litter": self.due_at}


class Presence(Record):
    """A worker with its models loaded, until `due_at` unless it says so again."""

    device: str
    due_at: float

    def indexes(self) -> dict[str, float]:
        return {"workers": self.due_at}
