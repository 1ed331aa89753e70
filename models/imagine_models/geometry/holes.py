"""Drilled holes in a mesh: circles of sharp edges with a face outside them and a wall going in.

Unlike a rim of `curves`, that face may be round or countersunk.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, moved
from imagine_models.geometry.surface import face_normals
from imagine_models.geometry.winding import components, face_sides

# Cosines of a sharp edge: past that between the sides of a hole drawn as a hexagon, and short of a countersink's.
SHARP = np.cos(np.radians([65, 35]))
FEWEST_SIDES = 6
ROUND = 0.1  # how much a circle's radius may vary, and how far it may leave its plane, as shares of that radius
ACROSS = 0.5  # the cosine with the axis that parts a face from the wall


@dataclass(frozen=True)
class Hole:
    """`inward` is a unit vector from the centre of the `mouth` into the part. It is at least `depth` deep."""

    mouth: Array
    inward: Array
    radius: float
    depth: float

    def moved(self, pose: Array) -> "Hole":
        return Hole(moved(self.mouth, pose), pose[:3, :3] @ self.inward, self.radius, self.depth)


def _loops(ends: Array, bends: Array, count: int) -> Iterator[tuple[int, ...]]:
    """The edges of each closed, unbranched line of sharp ones. `ends` (2, E) are among `count` vertices."""
    for limit in SHARP:
        sharp = np.flatnonzero(bends < limit)
        line = components(ends[:, sharp], count)[ends[0, sharp]]
        loose = (np.bincount(ends[:, sharp].ravel(), minlength=count)[ends[:, sharp]] != 2).any(0)
        for loop in np.flatnonzero((np.bincount(line) >= FEWEST_SIDES) & (np.bincount(line, loose) == 0)):
            yield tuple(sharp[line == loop].tolist())


def find_holes(mesh: Mesh) -> list[Hole]:
    """In a welded mesh that is wound outwards."""
    (sides, pairs), normals = face_sides(mesh), face_normals(mesh.vertices, mesh.faces)[0]
    ends, beside, holes = sides[:, pairs[0]], pairs // 3, []
    for loop in sorted(set(_loops(ends, normals[beside].prod(0).sum(1), len(mesh.vertices)))):
        corners, faces = mesh.vertices[ends[:, loop]], beside[:, loop].ravel()
        centre = np.average(corners.mean(0), 0, np.linalg.norm(corners[1] - corners[0], axis=1))
        arms = corners.reshape(-1, 3) - centre
        radii, axis = np.linalg.norm(arms, axis=1), np.linalg.svd(arms, full_matrices=False)[2][2]
        along, offsets = normals[faces] @ axis, mesh.vertices[mesh.faces[faces]].mean(1) - centre
        wall = np.abs(along) < ACROSS
        if max(radii.std(), (arms @ axis).std()) < ROUND * radii.mean() and wall.any() and not wall.all():
            inward = -axis * np.sign(along[~wall].sum())
            # A peg's wall faces out, and the wall at a hole's floor rises out of the part.
            if (normals[faces[wall]] * offsets[wall]).sum() < 0 < (offsets[wall] @ inward).sum():
                depth = ((mesh.vertices[mesh.faces[faces[wall]]] - centre) @ inward).max()
                holes.append(Hole(centre, inward, float(radii.mean()), float(depth)))
    return holes
