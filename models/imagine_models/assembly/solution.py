"""What the solver is asked and what it answers. Lengths are in the unit of the meshes that it was given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from imagine_models import Effort
from imagine_models.assembly.stages import Stage
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array


@dataclass(frozen=True)
class Picture:
    """Upright `pixels` (H, W, 3) uint8, on white where the file was transparent.

    `mask` (H, W), from 0 to 1, is the object's outline if the user or the file's alpha gave one. `box` (left, top,
    right, bottom, in pixels) holds the object that is meant.
    """

    pixels: Array
    mask: Array | None = None
    box: tuple[float, float, float, float] | None = None


@dataclass(frozen=True)
class Request:
    """`pinned` holds parts, by index, at poses (4, 4). With `allow_spare`, parts that do not belong stay unplaced."""

    effort: Effort = "balanced"
    seed: int = 0
    pinned: Mapping[int, Array] = field(default_factory=dict)
    allow_spare: bool = False
    without: frozenset[Stage] = frozenset()


@dataclass(frozen=True)
class Node:
    """A part, imagined or real: its upright box, and a coarse `shape` (n, 3) of points on it, in the assembly.

    `part` indexes the part that it stands for. `status` is `matched` in both graphs, `dropped` for an imagined part
    with no real one, and `added` for a real part that the picture did not suggest. A matched node keeps its `id`.
    """

    id: int
    label: str
    center: Array
    size: Array
    shape: Array
    part: int | None
    status: Literal["matched", "dropped", "added"]


@dataclass(frozen=True)
class Edge:
    source: int
    target: int
    kind: Literal["contact", "symmetry", "identical"]


@dataclass(frozen=True)
class StructureGraph:
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]


@dataclass(frozen=True)
class Checks:
    """What can be measured with no truth.

    `image_agreement` and `silhouette_iou` run from 0 to 1. `max_gap` is the widest gap that must be crossed to connect
    all parts and `max_overlap` the deepest that one part lies in another. `stands` says that the centre of mass is
    over the feet.
    """

    image_agreement: float
    silhouette_iou: float
    floating_parts: int
    max_gap: float
    overlapping_pairs: int
    max_overlap: float
    stands: bool


@dataclass(frozen=True)
class Alternative:
    poses: Array
    confidence: float
    camera: Camera


@dataclass(frozen=True)
class Notice:
    code: str
    detail: str


@dataclass(frozen=True)
class Solution:
    """`poses` (N, 4, 4) take each mesh into the assembly; those of `unplaced` parts mean nothing.

    `missing` lists the initial graph's nodes that the picture shows and no part explains. `camera` is in the pixels
    of the picture that was given. `timings` are seconds by stage.
    """

    poses: Array
    labels: tuple[str, ...]
    confidences: Array
    confidence: float
    unplaced: tuple[int, ...]
    missing: tuple[int, ...]
    alternatives: tuple[Alternative, ...]
    initial: StructureGraph
    refined: StructureGraph
    camera: Camera
    checks: Checks
    warnings: tuple[Notice, ...]
    timings: Mapping[str, float]
