"""What is worked out once for each piece, and stored."""

import io
from dataclasses import dataclass, fields
from zipfile import BadZipFile

import numpy as np
from scipy.spatial import KDTree

from imagine_models.errors import InputError
from imagine_models.fragments.cloud import MESH_SAMPLES, NEIGHBOURS, areas, cleaned, surface_samples, thinned, unit
from imagine_models.fragments.edges import found_edges
from imagine_models.fragments.relief import slack, smoothed, spread_order
from imagine_models.geometry.mesh import Array, Mesh, moved, rigid

FORMAT = 1
FEWEST_POINTS = 50
EDGE_NEIGHBOURS = 24  # enough to hold a plane on each side of an edge
LINKS = 6  # neighbours kept for walking to a nearest point
SPREAD = 1500  # points in an even order; no search uses more
SMOOTH_WEIGHT = 0.15  # smooth faces are sampled this sparsely against rough ones, since few of them are breaks
EDGE_WEIGHT = 0.7  # beside an edge, even a smooth face pins a pose
FEATURELESS = 0.02  # radians of relief that rounding alone can cause
FAR = 1000  # radii; points beyond are a scanner's marks for no reading
LINE = 1e-3  # a piece this much narrower than long is a line

# A surfel is a row of: the point, its normal, the normal's fine and coarse relief, the area that it stands for, its
# weight in sampling, its slack, and the nearest convex edge or -1. Sixteen floats fill one cache line.
NORMAL, FINE, COARSE, AREA, WEIGHT, SLACK, EDGE = 3, 6, 9, 12, 13, 14, 15


@dataclass(frozen=True, eq=False)
class PieceIndex:
    """A piece in its own frame (centred, along its main axes) and in its file's unit.

    `surfels` (n, 16) are ordered so that every prefix covers the piece, its rough faces most densely. `links` (n, 6)
    are each one's nearest. `ridges` and `valleys` are convex and concave edges.
    """

    file_from_piece: Array
    surfels: Array
    links: Array
    ridges: Array
    valleys: Array

    @property
    def area(self) -> float:
        return float(self.surfels[:, AREA].sum(dtype=float))

    @property
    def spacing(self) -> float:
        return float(np.sqrt(self.area / len(self.surfels)))

    @property
    def noise(self) -> float:
        """The typical slack where the piece is rough."""
        return float(np.median(self.surfels[: len(self.surfels) // 4, SLACK]))

    def cloud(self) -> tuple[Array, Array]:
        """Points and normals (n, 3) in the file's frame."""
        normals = self.surfels[:, NORMAL:FINE] @ self.file_from_piece[:3, :3].T
        return moved(self.surfels[:, :NORMAL], self.file_from_piece), normals

    def summary(self) -> dict[str, float]:
        return {"points": len(self.surfels), "area": self.area, "spacing": self.spacing, "noise": self.noise}

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(buffer, format=FORMAT, **vars(self))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "PieceIndex":
        try:
            stored = np.load(io.BytesIO(data))
            version = int(stored["format"])
            if version == FORMAT:
                return cls(*(stored[field.name] for field in fields(cls)))
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise InputError("index_damaged", "A stored index cannot be read. Add its piece again.") from error
        raise InputError("index_outdated", f"A stored index has format {version}, not {FORMAT}. Add its piece again.")


def _unusable(name: str, reason: str) -> InputError:
    return InputError("piece_unusable", f"{name} {reason}. Send a mesh or a scan of the piece's surface.")


def _oriented_points(name: str, mesh: Mesh, normals: Array | None) -> tuple[Array, Array | None]:
    finite = np.asarray(np.isfinite(mesh.vertices).all(1))
    if len(mesh.faces):
        faces = mesh.faces[finite[mesh.faces].all(1)]
        corners = mesh.vertices[faces]
        if not np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any():
            raise _unusable(name, "has no face with an area")
        return surface_samples(Mesh(mesh.vertices, faces), MESH_SAMPLES)[:2]
    if normals is not None:
        usable = finite & np.isfinite(normals).all(1) & normals.any(1)
        if usable.sum() > 0.9 * finite.sum():  # otherwise the exporter only filled the columns
            return mesh.vertices[usable], unit(normals[usable].astype(float))
    return mesh.vertices[finite], None


def _described(points: Array, normals: Array, file_from_piece: Array) -> PieceIndex:
    distances, around = KDTree(points).query(points, min(EDGE_NEIGHBOURS, len(points)))
    shares = areas(distances[:, :NEIGHBOURS])
    shares = np.minimum(shares, 4 * np.median(shares))
    spacing = float(np.sqrt(shares.mean()))
    near, links = around[:, :NEIGHBOURS].copy(), around[:, : LINKS + 1].copy()
    middle = smoothed(normals, near)
    broad = smoothed(smoothed(middle, around), around)
    relief = np.linalg.norm(normals - broad, axis=1)
    roughness = np.median(relief[near], axis=1)
    ridges, valleys = found_edges(points, normals, relief, around, spacing)
    distance, edge = KDTree(ridges[:, :3]).query(points, distance_upper_bound=3 * spacing)
    weights = np.clip(roughness / max(np.quantile(roughness, 0.8), FEATURELESS), 0, 1) ** 2
    weights = np.maximum(weights, np.where(distance < 2 * spacing, EDGE_WEIGHT, SMOOTH_WEIGHT))
    gaps = slack(points, normals, links)[links].mean(1)
    edge = np.where(np.isfinite(distance), edge, -1)
    surfels = np.column_stack([points, normals, normals - middle, middle - broad, shares, weights, gaps, edge])
    order = spread_order(points, weights, SPREAD)
    links = np.argsort(order)[links[order, 1:]].astype(np.int16)
    return PieceIndex(file_from_piece, surfels[order].astype(np.float32), links, ridges, valleys)


def index_piece(name: str, mesh: Mesh, normals: Array | None = None) -> PieceIndex:
    """Describe a mesh, or a point cloud (a mesh without faces) with or without `normals`. `name` is for messages."""
    points, normals = _oriented_points(name, mesh, normals)
    sample = np.unique(points[:: len(points) // MESH_SAMPLES + 1], axis=0)
    if len(sample) < FEWEST_POINTS:
        raise _unusable(name, f"has {len(sample)} distinct points, and at least {FEWEST_POINTS} are needed")
    middle = np.median(sample, axis=0)
    reach = np.linalg.norm(sample - middle, axis=1)
    radius = float(np.quantile(reach, 0.9))
    sample = sample[reach <= 3 * radius]  # stray points must not tilt the axes
    near = np.abs(points - middle).max(1) < FAR * radius
    spreads, axes = np.linalg.eigh(np.cov(sample.T))
    if (
        len(thinned(sample, np.zeros_like(sample), radius / 10)[0]) < FEWEST_POINTS
        or spreads[1] <= LINE**2 * spreads[2]
    ):
        raise _unusable(name, "is a line or a few clumps, not a surface")
    # Signs that follow the shape, not the file, give the same index for a piece in any pose.
    centre = sample.mean(0)
    axes *= np.where((((sample - centre) @ axes) ** 3).sum(0) < 0, -1, 1)
    axes[:, 0] = np.cross(axes[:, 1], axes[:, 2])
    points, normals = cleaned((points[near] - centre) @ axes, None if normals is None else normals[near] @ axes, radius)
    return _described(points, normals, rigid(axes, centre))
