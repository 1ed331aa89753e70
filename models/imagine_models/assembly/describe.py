"""What the networks are told about parts, the same for a generated one as for an uploaded one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from imagine_models.geometry.frame import best_axes
from imagine_models.geometry.levels import FACING, find_levels
from imagine_models.geometry.mesh import Array, Mesh, rigid
from imagine_models.geometry.surface import face_normals, moments, sample_surface
from imagine_models.geometry.turns import CELLS, TURNED, occupancy

SAMPLES = 32768  # so many that the grid hardly depends on how the part was meshed
BOUNDING_POINTS = 400  # enough vertices to compare candidate boxes; the chosen box is measured on all of them
THINNEST = 0.004  # of a part's length: a sheet is described as if it were this thick
ALIKE = 0.012  # spreads that differ by less than this share are the same part meshed another way
SAME_GRID = 0.02  # squared distance between two grids of one shape, from sampling alone
ROUND, HEXAGONAL = 1.12, 1.17  # the most bulge of each
COMPASS = np.array([step for step in product((-1, 0, 1), repeat=3) if any(step)], float)


@dataclass(frozen=True)
class PartDescription:
    """A part in its own frame, which is centred on its box.

    `support` (26, 3) are its outermost vertices, from which any turned bounding box follows. `spread` (3,) holds the
    surface's principal standard deviations. It is round or a regular polygon about `axis`, unless that is -1, and its
    corners lie `bulge` times as far out as its box's nearest side.
    """

    frame_from_mesh: Array
    size: Array
    grid: Array
    levels: Array
    support: Array
    spread: Array
    area: float
    axis: int
    bulge: float

    @property
    def round_axis(self) -> int:
        return self.axis if self.bulge < ROUND else -1


@dataclass(frozen=True)
class KitDescription:
    """Parts described together, with lengths in `unit`: the longest edge of any part's box.

    `outlines` (N, CELLS + 3) holds each part's grid and size. `kind` is the first part that is identical to each, and
    `group` the first that is identical or its mirror image. `round_axes` (N, 3) is zero for a part that is not round.
    """

    shapes: tuple[PartDescription, ...]
    unit: float
    outlines: Array
    support: Array
    levels: Array
    kind: Array
    group: Array
    round_axes: Array


def describe(mesh: Mesh, samples: int = SAMPLES) -> PartDescription:
    vertices, faces = np.ascontiguousarray(mesh.vertices, float), np.ascontiguousarray(mesh.faces, np.int64)
    normals, areas = face_normals(vertices, faces)
    points, on_face = sample_surface(vertices, faces, areas, samples)
    variances, principal = np.linalg.eigh(moments(vertices, faces, areas)[1])
    spread = np.sqrt(np.abs(variances))
    bounding = vertices if len(vertices) <= BOUNDING_POINTS else points[:: samples // BOUNDING_POINTS].copy()
    axes = best_axes(bounding, normals[on_face[:: samples // 256]], principal.T.copy(), 0.02 * spread[-1])

    local = axes @ vertices.T
    low, high = local.min(1), local.max(1)
    centre, size = (low + high) / 2, np.maximum(high - low, THINNEST * (high - low).max())
    local -= centre[:, None]
    support = local[:, ((COMPASS / size) @ local).argmax(1)].T
    points = points @ axes.T - centre
    grid, turned_on = occupancy(points, size), _axis(local, size, spread)
    levels = find_levels(points, (normals @ axes.T)[on_face], size)
    return PartDescription(rigid(axes, -centre), size, grid, levels, support, spread, areas.sum(), *turned_on)


def _axis(local: Array, size: Array, spread: Array) -> tuple[int, float]:
    """The axis about which vertices (3, V) fill a circle or a hexagon, not a square or an oval; and their bulge."""
    if min(spread[1] / max(spread[0], 1e-300), spread[2] / max(spread[1], 1e-300)) > 1.03:
        return -1, np.inf
    squares = local**2
    radii = np.sqrt((squares.sum(0) - squares).max(1))
    excess = 2 * radii / np.minimum(np.roll(size, 1), np.roll(size, 2))
    axis = int(excess.argmin())
    one, other = np.delete(local, axis, 0)
    # A cross fits in a circle too, but falls short of it along the diagonals.
    fills = min(np.ptp(one + other), np.ptp(one - other)) > 0.86 * 2 * np.sqrt(2) * radii[axis]
    return axis if excess[axis] < HEXAGONAL and fills else -1, excess[axis]


def describe_kit(meshes: Sequence[Mesh], samples: int = SAMPLES) -> KitDescription:
    described = {mesh: describe(mesh, samples) for mesh in dict.fromkeys(meshes)}
    shapes = tuple(described[mesh] for mesh in meshes)
    unit = float(max(shape.size.max() for shape in shapes))
    outlines = np.array([np.concatenate([shape.grid, shape.size / unit]) for shape in shapes], np.float32)
    support = np.array([shape.support for shape in shapes], np.float32) / np.float32(unit)
    levels = np.array([shape.levels for shape in shapes])
    levels[..., :FACING] /= unit

    measures = np.array([[*shape.spread, np.sqrt(shape.area) / 3] for shape in shapes])
    slack = ALIKE * measures + 0.001 * measures[:, 2:3]
    group = (np.abs(measures[:, None] - measures) <= slack).all(-1).argmax(1)
    while (group[group] != group).any():
        group = group[group]
    kind = np.arange(len(shapes))
    for part in np.flatnonzero(group != kind):
        firsts = np.flatnonzero((group == group[part]) & (kind == np.arange(len(shapes))))
        errors = outline_distances(outlines[part], outlines[firsts[firsts < part]]).min(1)
        if errors.min() < SAME_GRID:
            kind[part] = firsts[errors.argmin()]
    round_axes = np.eye(4, 3)[[shape.round_axis for shape in shapes]]
    return KitDescription(shapes, unit, outlines, support, levels, kind, group, round_axes)


def outline_distances(outline: Array, others: Array) -> Array:
    """Squared distances (M, 24) of each turn of an outline from others (M, CELLS + 3)."""
    turned = outline[TURNED]
    grids = 2 - 2 * others[:, :CELLS] @ turned[:, :CELLS].T
    return grids + (np.log(others[:, None, CELLS:] / turned[:, CELLS:]) ** 2).sum(-1)
