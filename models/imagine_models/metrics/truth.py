"""Scores an answer against the true assembly, after laying it over the truth and letting alike parts swap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from trimesh.bounds import oriented_bounds

from imagine_models.geometry.mesh import Array, Mesh, moved, rigid
from imagine_models.metrics.nearest import nearest_squared
from imagine_models.metrics.surface import Surface, are_alike
from imagine_models.metrics.upright import heading, towards_planes, turn

RIGHT = 0.01  # the literature's limit on a part's Chamfer distance, the longest edge of any part's box being 1
HOPELESS = 5 * RIGHT  # past this, how far off a part is no longer sways which slot the others get
UNLIKE = 1e6  # the cost of a slot that has another shape
# Shares of the assembly's diagonal:
TIGHT = 0.01  # about 1 cm on a chair
REACH = 0.03  # within this, two parts ask for the same alignment
FAR = 0.05  # points further off than this are all equally wrong

TURNS = 24  # tried all round, besides those that the faces' directions suggest
ALIGNMENTS = 4  # furniture often looks alike from four sides
DISTINCT = 0.3  # radians between alignments that are worth trying both
FEW, SOME, MANY = 24, 80, 256  # points a part: to find alignments, to settle one, and to measure a distance


@dataclass(frozen=True)
class Fit:
    """An answer laid over the truth by `alignment`. Part i fills true slot `slots[i]`, or none if that is -1."""

    alignment: Array
    slots: Array
    chamfers: Array

    @property
    def right(self) -> Array:
        return self.chamfers < RIGHT


@dataclass(frozen=True)
class Score:
    """`pa` and `tight` are the shares of `right` and `tight_parts` (N,); `sr` and `exact` are 1 if those are all."""

    pa: float
    sr: float
    tight: float
    exact: float
    scd: float
    right: Array
    tight_parts: Array
    slots: Array
    alignment: Array


class Truth:
    """Parts in their true poses, +Y up. Lengths inside are centred and in units of the longest box edge."""

    def __init__(self, meshes: Sequence[Mesh]) -> None:
        corners = np.concatenate([mesh.vertices for mesh in meshes])
        unit = _longest_edge(meshes)
        self.diagonal = float(np.linalg.norm(np.ptp(corners, axis=0))) / unit
        self.normalising = rigid(np.eye(3) / unit, -corners.mean(0) / unit)
        self.parts = [Surface(mesh.moved(self.normalising)) for mesh in meshes]
        self.spreads = np.array([part.spread for part in self.parts])
        self._points = np.array([part.points for part in self.parts])
        self._normals = np.concatenate([part.normals for part in self.parts])
        self._tree = KDTree(self._points.reshape(-1, 3), balanced_tree=False)
        self._boxes = self._points.min(1), self._points.max(1)

    def score(self, motions: Sequence[Array] | Array) -> Score:
        """Score the parts moved away from their true poses by `motions` (N, 4, 4); identities are perfect."""
        restoring = np.linalg.inv(self.normalising)
        motions = self.normalising @ np.asarray(motions) @ restoring
        fits = self.fits(self.parts, motions, are_alike(self.spreads, self.spreads, self.diagonal))
        best, tight = fits[0], np.zeros(len(motions), bool)
        for fit in fits[:ALIGNMENTS]:
            if fit.right.sum() > tight.sum():
                tight = max(tight, self._tight(motions, fit, fit.alignment), key=np.count_nonzero)
            if fit.right.sum() > tight.sum():
                tight = max(tight, self._tight(motions, fit, self._settled(motions, fit)), key=np.count_nonzero)
        return Score(
            pa=float(best.right.mean()),
            sr=float(best.right.all()),
            tight=float(tight.mean()),
            exact=float(tight.all()),
            scd=self.shape_chamfer(self.parts, best.alignment @ motions),
            right=best.right,
            tight_parts=tight,
            slots=best.slots,
            alignment=restoring @ best.alignment @ self.normalising,
        )

    def fits(self, parts: Sequence[Surface], poses: Array, alike: Array) -> list[Fit]:
        """Ways to lay posed parts over the truth, best first. `alike` (n, N) says which slots each may fill."""
        points = np.array([moved(part.points, pose) for part, pose in zip(parts, poses, strict=True)])
        sample = points[:, :FEW].reshape(-1, 3)
        rough = self._rough_alignments(parts, poses, alike, sample)
        alignments = rough + [self._refined(sample, alignment) for alignment in rough]
        fits = [self._assign(points, alignment, alike) for alignment in alignments]
        return sorted(fits, key=lambda fit: (-fit.right.sum(), np.minimum(fit.chamfers, RIGHT).sum()))

    def shape_chamfer(self, parts: Sequence[Surface], poses: Array) -> float:
        points = np.concatenate([moved(part.points, pose) for part, pose in zip(parts, poses, strict=True)])
        there = self._tree.query(points[::5])[0]
        back = KDTree(points, balanced_tree=False, compact_nodes=False).query(self._tree.data[::5])[0]
        return float((there**2).mean() + (back**2).mean())

    def _rough_alignments(self, parts: Sequence[Surface], poses: Array, alike: Array, sample: Array) -> list[Array]:
        """For each likely turn, the shift that most parts ask for; then the best few that really differ."""
        largest = int(np.argmax([part.area for part in parts]))
        slot = int(alike[largest].argmax())
        square = heading(self.parts[slot].normals) - heading(parts[largest].normals @ poses[largest, :3, :3].T)
        angles = np.concatenate([square + np.arange(4) * np.pi / 2, np.arange(TURNS) * 2 * np.pi / TURNS])
        rows, slots = np.nonzero(alike)
        centres = np.array([moved(part.centre, pose) for part, pose in zip(parts, poses, strict=True)])[rows]
        targets = np.array([part.centre for part in self.parts])[slots]
        voters = slice(None, None, 1 + len(rows) // 400)  # a hundred alike slats would make 10,000 by 10,000 votes
        alignments = []
        for rotation in map(turn, angles):
            shifts = targets - centres @ rotation.T
            lengths = (shifts**2).sum(1)
            apart = lengths[voters, None] + lengths - 2 * shifts[voters] @ shifts.T
            votes = (1 / (1 + apart / (REACH * self.diagonal) ** 2)).sum(1)
            alignments.append(rigid(rotation, shifts[voters][votes.argmax()]))
        far = FAR * self.diagonal
        misses = self._tree.query([moved(sample, matrix) for matrix in alignments], distance_upper_bound=far)[0]
        chosen: list[int] = []
        for index in np.argsort(np.minimum(misses, far).mean(1), kind="stable"):
            if (np.cos(angles[chosen] - angles[index]) < np.cos(DISTINCT)).all():
                chosen.append(int(index))
        return [alignments[index] for index in chosen[:ALIGNMENTS]]

    def _refined(self, sample: Array, alignment: Array) -> Array:
        for _ in range(6):
            points = moved(sample, alignment)
            distances, nearest = self._tree.query(points)
            normals = self._normals[nearest]
            offsets = ((self._tree.data[nearest] - points) * normals).sum(1)
            alignment = towards_planes(points, distances, normals, offsets, REACH * self.diagonal) @ alignment
        return alignment

    def _assign(self, points: Array, alignment: Array, alike: Array) -> Fit:
        points = moved(points, alignment)
        # The gap between two bounding boxes bounds the Chamfer distance, which spares measuring most pairs.
        gaps = np.maximum(points.min(1)[:, None] - self._boxes[1], self._boxes[0] - points.max(1)[:, None])
        cost = np.where(alike, 2 * (np.maximum(gaps, 0) ** 2).sum(-1), UNLIKE)
        measured = cost < HOPELESS
        for row, slot in zip(*np.nonzero(measured), strict=True):
            cost[row, slot] = _chamfer(points[row], self._points[slot])
        slots, chamfers = np.full(len(points), -1), np.full(len(points), np.inf)
        for row, slot in zip(*linear_sum_assignment(np.minimum(cost, HOPELESS) + 1e-3 * cost), strict=True):
            slots[row] = slot
            chamfers[row] = cost[row, slot] if measured[row, slot] else _chamfer(points[row], self._points[slot])
        return Fit(alignment, slots, chamfers)

    def _settled(self, motions: Array, fit: Fit) -> Array:
        """The alignment refined on the parts that are right, against the true surfaces."""
        alignment, right = fit.alignment, np.flatnonzero(fit.right)
        for _ in range(4):
            points = [moved(self.parts[i].points[:SOME], alignment @ motions[i]) for i in right]
            planes = [self.parts[fit.slots[i]].planes(some) for i, some in zip(right, points, strict=True)]
            distances, normals, offsets = map(np.concatenate, zip(*planes, strict=True))
            step = towards_planes(np.concatenate(points), distances, normals, offsets, TIGHT * self.diagonal)
            alignment = step @ alignment
        return alignment

    def _tight(self, motions: Array, fit: Fit, alignment: Array) -> Array:
        """Which parts lie, but for 2% of their points, within TIGHT of the true surface, and it of theirs."""

        def covers(one: Surface, other: Surface, motion: Array) -> bool:
            return bool((other.distances(moved(one.points[:MANY], motion)) > TIGHT * self.diagonal).mean() < 0.02)

        tight = fit.right
        for i in np.flatnonzero(tight):
            part, slot, motion = self.parts[i], self.parts[fit.slots[i]], alignment @ motions[i]
            tight[i] = covers(part, slot, motion) and covers(slot, part, np.linalg.inv(motion))
        return tight


def _chamfer(one: Array, other: Array) -> float:
    return float(nearest_squared(one[:MANY], other).mean() + nearest_squared(other[:MANY], one).mean())


def _longest_edge(meshes: Sequence[Mesh]) -> float:
    """Of any part's oriented box. No edge exceeds its part's diameter, so few boxes need finding."""
    diameters = [2 * np.linalg.norm(mesh.vertices - mesh.vertices.mean(0), axis=1).max() for mesh in meshes]
    longest = 0.0
    for index in np.argsort(diameters)[::-1]:
        if diameters[index] > 1.01 * longest:
            points = Surface(meshes[index]).points
            # A flat part has no hull until its points are shaken.
            shaken = points + np.random.default_rng(0).normal(0, 1e-5 * diameters[index], points.shape)
            longest = max(longest, float(oriented_bounds(shaken)[1].max()))
    return longest
