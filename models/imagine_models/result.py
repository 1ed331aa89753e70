"""The answer to an assembly request, as it is stored and sent. Lengths are in the result's `unit`."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Vector = tuple[float, float, float]
Row = tuple[float, float, float, float]
Matrix = tuple[Row, Row, Row, Row]
Unit = Literal["um", "mm", "cm", "m", "in", "ft"]

METRES: dict[Unit, float] = {"um": 1e-6, "mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254, "ft": 0.3048}


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Pose(Record):
    """A point `p` of the part, as it lies in its file, goes to `matrix · (unit_scale · p)`."""

    name: str = Field(description="Unique; names the part's node in the GLB.")
    matrix: Matrix = Field(description="Rows of a rigid motion: it never scales or mirrors.")
    translation: Vector
    rotation_xyzw: Row


class PartSource(Record):
    name: str
    file: str = Field(description="The uploaded name, or the path inside a ZIP.")
    unit_scale: float = Field(description="The result's units in one unit of the part's file.")


class PlacedPart(PartSource, Pose):
    label: str
    confidence: float = Field(description="The estimated chance that the part is where it belongs.")
    size: Vector = Field(description="Of its upright box in the assembly.")
    pinned: bool


class GraphNode(Record):
    id: int = Field(description="A matched node has the same id in both graphs.")
    label: str
    center: Vector
    size: Vector
    shape: list[Vector] = Field(description="A few points on it, in the assembly.")
    part: str | None
    status: Literal["matched", "dropped", "added"] = Field(
        description="`dropped`: imagined from the picture, with no real part. `added`: a part that was not imagined."
    )


class GraphEdge(Record):
    source: int
    target: int
    kind: Literal["contact", "symmetry", "identical"]


class Graph(Record):
    nodes: list[GraphNode]
    edges: list[GraphEdge]

    def pairs(self, kind: str) -> list[tuple[str, str]]:
        """The names of the parts that edges of one kind join."""
        names = {node.id: node.part for node in self.nodes if node.part is not None}
        edges = [edge for edge in self.edges if edge.kind == kind and {edge.source, edge.target} <= names.keys()]
        return [(names[edge.source], names[edge.target]) for edge in edges]


class Graphs(Record):
    initial: Graph = Field(description="What the picture alone gave.")
    refined: Graph = Field(description="A node for each placed part.")


class MissingPart(Record):
    """Something in the picture with no part for it."""

    node: int = Field(description="Its id in the initial graph.")
    label: str
    center: Vector
    size: Vector


class Accuracy(Record):
    """Against the reference, after an upright alignment; the longest edge of any part's box is 1."""

    scd: float = Field(description="Chamfer distance of the whole shape.")
    pcd: float = Field(description="Mean Chamfer distance of a part.")
    pa: float = Field(description="Share of the parts with a Chamfer distance under 0.01.")
    ca: float = Field(description="Share of the true contacts that hold.")


class Metrics(Record):
    image_agreement: float = Field(description="How well outline and edges fit the picture, from 0 to 1.")
    silhouette_iou: float
    floating_parts: int
    max_gap: float = Field(description="The widest gap that must be crossed to connect all parts.")
    overlapping_pairs: int
    max_overlap: float = Field(description="The deepest that one part lies in another.")
    stands: bool = Field(description="Whether the centre of mass is over the feet.")
    reference: Accuracy | None = None


class FittedCamera(Record):
    """The view of the assembly that the picture shows, in the pixels of the user's picture, turned upright."""

    width: int
    height: int
    projection: Matrix = Field(
        description="Takes (x, y, z, 1) to w · (column, row, nearness, 1), counted from the top left corner."
    )
    position: Vector | None = Field(description="None for a parallel projection.")
    target: Vector
    yaw: float = Field(description="Radians about +Y; 0 looks from +Z, positive from towards +X.")
    pitch: float = Field(description="Radians above the target.")
    roll: float
    perspective: float = Field(description="One over the distance to the target.")
    keystone: float = Field(description="Near 1 for an ordinary lens, 0 for a shift lens that keeps uprights parallel.")
    scale: float = Field(description="Pixels that one unit spans at the target.")
    x: float = Field(description="The column on which the target falls.")
    y: float = Field(description="The row on which the target falls.")
    aside: float = Field(description="Radians about +Y by which the lens points past a target that is off-centre.")


class AlternativeAssembly(Record):
    confidence: float
    parts: list[Pose]
    camera: FittedCamera


class Notice(Record):
    code: str
    detail: str


class AssemblyResult(Record):
    """The assembly has +Y up, faces +Z and stands on y = 0, centred, unless pinned parts say otherwise."""

    format_version: Literal[1] = 1
    parts: list[PlacedPart]
    confidence: float = Field(description="The estimated chance that the whole is right.")
    unplaced: list[PartSource] = Field(description="Parts that do not belong; only with `allow_spare`.")
    missing: list[MissingPart]
    order: list[str] = Field(description="The parts' names in a plausible order of assembly.")
    alternatives: list[AlternativeAssembly]
    graph: Graphs
    metrics: Metrics
    unit: Unit
    unit_source: Literal["declared", "option", "inferred"]
    metres_per_unit: float
    camera: FittedCamera
    warnings: list[Notice]
    timings: dict[str, float] = Field(description="Seconds by stage.")
    model: dict[str, Any]
