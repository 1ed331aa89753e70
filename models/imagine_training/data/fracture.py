"""Simulated broken objects and scans of their pieces, for fitting the verifier, for tests and for benchmarks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
from manifold3d import CrossSection, Manifold
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from imagine_models.fragments.cloud import surface_samples, thinned, unit
from imagine_models.fragments.index import PieceIndex, index_piece
from imagine_models.geometry.mesh import Array, Mesh, moved, rigid

SIZE = 300.0  # every object's diagonal; all lengths in this file are on that scale
WAVES = 40  # enough sinusoids for a field to look like noise
CRUMB = 0.002  # a piece under this share of the object's volume is swept away
SHAPES = ("cube", "sphere", "block", "column", "figure", "vessel", "bowl", "tile")


@dataclass(frozen=True)
class Material:
    """How a crack runs. `roughness` is about its mean slope (0 is a saw cut) and `facet` the size of its triangles.

    A `shattered` object has cracks that meet in a Y; otherwise each crack ends on an earlier one.
    """

    roughness: float = 0.3
    facet: float = 3.0
    shattered: bool = False


@dataclass(frozen=True)
class Scanner:
    """`spacing` between points, Gaussian `noise`, the radius of `wear` on edges, and the size of a smooth `warp`.

    A `gridded` scan averages its points in voxels; the others are random samples.
    """

    spacing: float = 2.0
    noise: float = 0.1
    wear: float = 0.0
    warp: float = 0.0
    gridded: bool = False
    normals: bool = True


@dataclass(frozen=True)
class Scan:
    """A piece as it would be uploaded. `home` (4, 4) takes it back into its object."""

    mesh: Mesh
    normals: Array | None
    home: Array


def random_field(rng: Generator, shortest: float, longest: float, slope: float) -> Callable[[Array], Array]:
    """A smooth random displacement of points (n, 3), whose every octave of wavelengths is about equally steep."""
    lengths = np.geomspace(shortest, longest, WAVES)
    frequencies = unit(rng.normal(size=(WAVES, 3))) * (2 * np.pi / lengths)[:, None]
    tilt = (lengths / lengths.mean()) ** rng.uniform(0, 0.7)
    slopes = slope * tilt / np.linalg.norm(tilt) * 3
    amplitudes = unit(rng.normal(size=(WAVES, 3))) * (slopes * lengths / (2 * np.pi))[:, None]
    phases = rng.uniform(0, 2 * np.pi, WAVES)
    return lambda points: np.sin((points @ frequencies.T + phases).astype(np.float32)) @ amplitudes


def _warped(solid: Manifold, facet: float, bend: Callable[[Array], Array]) -> Manifold:
    return solid.refine_to_length(facet).warp_batch(lambda points: points + bend(points))


def _vessel(rng: Generator, height: float) -> Manifold:
    along = np.linspace(0, 1, 24)
    radius = 1 + rng.uniform(0, 0.35) * np.sin(along * rng.uniform(2, 7) + rng.uniform(-1, 1))
    radius += rng.uniform(-0.2, 0.5) * along
    wall = rng.uniform(0.08, 0.32)
    outside = np.c_[radius, along * height]
    inside = np.c_[radius - wall, wall + along * (height - wall)][::-1]
    profile = np.vstack([[0, 0], outside, inside, [0, wall]])
    return Manifold.revolve(CrossSection([profile]), int(rng.choice([8, 24, 64, 64])))


def _figure(rng: Generator) -> Manifold:
    body = Manifold.sphere(1, 48).scale(rng.uniform(0.6, 1.4, 3))
    for _ in range(rng.integers(2, 6)):
        body += Manifold.sphere(1, 32).scale(rng.uniform(0.3, 0.9, 3)).translate(rng.normal(0, 0.45, 3))
    return body - body.scale((0.7, 0.7, 0.7)) if rng.random() < 0.4 else body


def whole(shape: str, rng: Generator) -> Manifold:
    """An unbroken object, one of `SHAPES`, centred. Figures, and some of the rest, have a modelled surface."""
    solid = {
        "cube": lambda: Manifold.cube((1, 1, 1)),
        "sphere": lambda: Manifold.sphere(1, 96),
        "block": lambda: Manifold.cube(rng.uniform(0.25, 1, 3)),
        "column": lambda: Manifold.cylinder(rng.uniform(0.4, 5), 1, rng.uniform(0.6, 1), 48),
        "figure": lambda: _figure(rng),
        "vessel": lambda: _vessel(rng, rng.uniform(1.6, 3)),
        "bowl": lambda: _vessel(rng, rng.uniform(0.7, 1.4)),
        "tile": lambda: Manifold.cube((1, rng.uniform(0.5, 1), rng.uniform(0.05, 0.15))),
    }[shape]()
    low, high = np.reshape(solid.bounding_box(), (2, 3))
    solid = solid.translate(-(low + high) / 2).scale([SIZE / np.linalg.norm(high - low)] * 3)
    if shape == "figure" or (shape not in ("cube", "sphere") and rng.random() < 0.3):
        solid = _warped(solid, 5, random_field(rng, rng.uniform(12, 40), 120, rng.uniform(0.03, 0.2)))
    return solid


def as_mesh(solid: Manifold) -> Mesh:
    mesh = solid.to_mesh64()
    return Mesh(np.array(mesh.vert_properties[:, :3]), np.array(mesh.tri_verts, np.int64))


def _cracked(solid: Manifold, material: Material, rng: Generator) -> list[Manifold]:
    """Two sides of one crack, which tends to cross the solid's long direction."""
    points = surface_samples(as_mesh(solid), 500)[0]
    centre = points.mean(0)
    across = unit(np.cov(points.T) @ rng.normal(size=3))
    turn = Rotation.align_vectors([across], [(0, 0, 1)])[0] * Rotation.from_euler("z", rng.uniform(0, 7))
    frame = rigid(turn.as_matrix(), centre + across * rng.normal(0, 0.3) * (points @ across).std())
    width = 2.4 * np.linalg.norm(points - centre, axis=1).max()
    bend = random_field(rng, 2.5 * material.facet, max(150, 4 * material.facet), material.roughness)

    def raised(corners: Array) -> Array:
        return corners + np.where(corners[:, 2:] > -width / 2, bend(corners) * (0, 0, 1), 0)

    # Only the top of this box needs fine triangles, so it is refined while it is thin.
    slab = Manifold.cube((width, width, 1e-3), True).refine_to_length(material.facet)
    box = slab.warp_batch(lambda corners: np.c_[corners[:, :2], np.where(corners[:, 2] > 0, 0, -width)])
    return list(solid.split(box.warp_batch(raised).transform(frame[:3])))


def _shattered(solid: Manifold, count: int, material: Material, rng: Generator) -> list[Manifold]:
    """Voronoi cells, all bent by one field."""
    seeds = rng.permutation(surface_samples(as_mesh(solid), 500)[0])[:count] * rng.uniform(0.7, 1, (count, 1))
    bend = random_field(rng, 4 * material.facet, 150, material.roughness)
    room = solid.hull().scale((1.25, 1.25, 1.25))
    pieces = []
    for index, seed in enumerate(seeds):
        cell = room
        for other in np.delete(seeds, index, 0):
            inward = unit(seed - other)
            cell = cell.trim_by_plane(inward, inward @ (seed + other) / 2)
        pieces.append(solid ^ _warped(cell, material.facet, bend))
    return pieces


def broken(solid: Manifold, count: int, material: Material, rng: Generator) -> list[Mesh]:
    """About `count` pieces of a solid, where they lay in it."""
    least = CRUMB * solid.volume()

    def loose(parts: list[Manifold]) -> list[Manifold]:
        return [piece for part in parts for piece in part.decompose() if piece.volume() > least]

    if material.shattered:
        return [as_mesh(piece) for piece in loose(_shattered(solid, count, material, rng))]
    pieces = [solid]
    while len(pieces) < count:
        chosen = int(np.argmax([piece.volume() * rng.uniform(0.3, 1) for piece in pieces]))
        pieces += loose(_cracked(pieces.pop(chosen), material, rng))
    return [as_mesh(piece) for piece in pieces]


def joins(pieces: Sequence[Mesh]) -> dict[tuple[int, int], float]:
    """For pieces that touch, the share of the smaller one's surface that the other covers."""
    samples = [surface_samples(piece, 3000) for piece in pieces]
    trees = [KDTree(points) for points, _, _ in samples]
    shares = {}
    for pair in combinations(range(len(pieces)), 2):
        small, large = sorted(pair, key=lambda index: samples[index][2])
        (points, normals, _), (_, facing, area) = samples[small], samples[large]
        distances, nearest = trees[large].query(points, distance_upper_bound=np.sqrt(area / len(facing)))
        near = np.isfinite(distances)
        share = np.sum(np.vecdot(normals[near], facing[nearest[near]]) < -0.7) / len(points)
        if share > 0.005:
            shares[pair] = float(share)
    return shares


def scanned(piece: Mesh, scanner: Scanner, rng: Generator) -> Scan:
    """A point cloud of the piece in a random pose. It shares no point with a neighbour's."""
    count = max(int(surface_samples(piece, 1)[2] / scanner.spacing**2), 300)
    points, normals, _ = surface_samples(piece, 4 * count)
    away = rigid(Rotation.random(rng=rng).as_matrix(), rng.uniform(-SIZE, SIZE, 3))
    points, normals = moved(points, away), normals @ away[:3, :3].T
    if scanner.gridded:
        points, normals = thinned(points, normals, 1.15 * scanner.spacing, keep_edges=False)
    else:
        kept = rng.permutation(len(points))[:count]
        points, normals = points[kept], normals[kept]
    if scanner.wear:
        # Averaging rounds the edges most; its strength varies along them, as chipping does.
        around = KDTree(points).query(points, int(np.clip(np.pi * (scanner.wear / scanner.spacing) ** 2, 4, 40)))[1]
        mean = normals[around].mean(1)
        chipped = np.abs(random_field(rng, 15, 60, 0.3)(points)[:, :1]) + 0.5
        exposed = np.clip(4 * (0.95 - np.linalg.norm(mean, axis=1, keepdims=True)), 0, 1)
        points = points + exposed * chipped * (points[around].mean(1) - points)
        normals = unit(normals + exposed * (mean - normals))
    bend = random_field(rng, 20, 200, 1)(points)
    points = points + scanner.warp * bend / bend.std() + rng.normal(0, scanner.noise, points.shape)
    return Scan(Mesh(points, np.empty((0, 3), np.int64)), normals if scanner.normals else None, np.linalg.inv(away))


@dataclass
class Pile:
    """Scans of pieces from any number of objects, with the truth about them. Piece 3 of object `a` is `a-3`."""

    scans: dict[str, Scan] = field(default_factory=dict)
    joins: dict[str, dict[str, float]] = field(default_factory=dict)

    def add(self, item: str, pieces: Sequence[Mesh], scanners: Sequence[Scanner], rng: Generator) -> list[str]:
        """Scan the pieces of one object, each with its scanner. Returns their names."""
        names = [f"{item}-{number}" for number in range(len(pieces))]
        for name, piece, scanner in zip(names, pieces, scanners, strict=True):
            self.scans[name], self.joins[name] = scanned(piece, scanner, rng), {}
        for (a, b), share in joins(pieces).items():
            self.joins[names[a]][names[b]] = self.joins[names[b]][names[a]] = share
        return names

    def remove(self, name: str) -> None:
        del self.scans[name]
        for other in self.joins.pop(name):
            del self.joins[other][name]

    def indices(self) -> dict[str, PieceIndex]:
        return {name: index_piece(name, scan.mesh, scan.normals) for name, scan in self.scans.items()}

    def between(self, anchor: str, piece: str) -> Array:
        """The true pose of a piece's scan in the frame of the anchor's."""
        return np.linalg.solve(self.scans[anchor].home, self.scans[piece].home)

    def error(self, anchor: str, piece: str, matrix: ArrayLike) -> float:
        """How far a pose is from `between`. Under 1 is right: within 5 degrees, and 2% of the object."""
        if anchor.rpartition("-")[0] != piece.rpartition("-")[0]:
            return np.inf
        slip, centre = (
            np.linalg.solve(self.between(anchor, piece), np.asarray(matrix)),
            self.scans[piece].mesh.vertices.mean(0),
        )
        degrees = np.degrees(np.arccos(np.clip((np.trace(slip[:3, :3]) - 1) / 2, -1, 1)))
        return float(max(degrees / 5, np.linalg.norm(moved(centre, slip) - centre) / (0.02 * SIZE)))


def random_object(rng: Generator) -> list[Mesh]:
    """Any shape in any material, in 4 to 14 pieces: rough, faceted or sawn."""
    kind = rng.random()
    if kind < 0.35:
        material = Material(rng.uniform(0.15, 0.5), 3, shattered=True)
    elif kind < 0.65:
        material = Material(rng.uniform(0.15, 0.65), rng.uniform(2, 4))
    elif kind < 0.92:
        material = Material(rng.uniform(0.2, 0.8), rng.uniform(6, 30))
    else:
        material = Material(0, 50)
    return broken(whole(str(rng.choice([*SHAPES, "vessel", "figure"])), rng), int(rng.integers(4, 15)), material, rng)


def random_scanner(rng: Generator) -> Scanner:
    """From a clean dense sample to a sparse, noisy scan of worn pieces."""
    worn = rng.random() < 0.4
    return Scanner(
        spacing=rng.uniform(1.4, 3.3),
        noise=0.3 * 16 ** rng.random() if rng.random() < 0.2 else rng.uniform(0.02, 0.2),
        wear=rng.uniform(2, 6) * worn,
        warp=rng.uniform(0, 0.3) * worn,
        gridded=bool(rng.random() < (0.7 if worn else 0.2)),
        normals=bool(rng.random() < 0.7),
    )


def random_pile(seeds: Iterable[int]) -> Pile:
    """One random object for each seed, with a random scanner of its own."""
    pile = Pile()
    for seed in seeds:
        rng = np.random.default_rng(seed)
        pieces = random_object(rng)
        scanner = random_scanner(rng)
        scanners = [replace(scanner, spacing=scanner.spacing * rng.uniform(0.85, 1.15)) for _ in pieces]
        pile.add(str(seed), pieces, scanners, rng)
    return pile


def excavated(seeds: Sequence[int], strays: Sequence[int]) -> Pile:
    """Objects that each lack a fifth of their pieces, and one piece of each of the objects with a seed in `strays`."""
    pile, rng = random_pile([*seeds, *strays]), np.random.default_rng(seeds)
    for seed in [*seeds, *strays]:
        names = rng.permutation([name for name in pile.scans if name.startswith(f"{seed}-")]).tolist()
        for name in names[1:] if seed in strays else names[: round(len(names) / 5)]:
            pile.remove(name)
    return pile
