"""Drilled holes in a mesh: circles of sharp edges with a flat face outside them and a wall going in."""

from dataclasses import dataclass

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh

SHARP = np.radians(65)  # more than between the sides of a hole drawn as a hexagon
FEWEST_SIDES = 6
ROUND = 0.06  # how much a circle's radius may vary, as a share


@dataclass(frozen=True)
class Hole:
    """`inward` is a unit vector from the centre of the `mouth` into the part."""

    mouth: Array
    inward: Array
    radius: float


def find_holes(mesh: Mesh) -> list[Hole]:
    import trimesh  # slow to import, and few kits have screws

    solid = trimesh.Trimesh(mesh.vertices, mesh.faces)
    sharp = solid.face_adjacency_angles > SHARP
    edges, pairs = solid.face_adjacency_edges[sharp], solid.face_adjacency[sharp]
    outward = np.sign(np.linalg.det(solid.triangles - solid.centroid).sum())
    loops = (
        trimesh.graph.connected_component_labels(edges, len(solid.vertices))[edges[:, 0]] if len(edges) else edges[:, 0]
    )
    holes = []
    for loop in np.flatnonzero(np.bincount(loops) >= FEWEST_SIDES):
        rim = solid.vertices[np.unique(edges[loops == loop])]
        centre = rim.mean(0)
        radii, axis = np.linalg.norm(rim - centre, axis=1), np.linalg.svd(rim - centre, full_matrices=False)[2][2]
        if max(radii.std(), np.abs((rim - centre) @ axis).max()) > ROUND * radii.mean():
            continue
        faces = pairs[loops == loop].ravel()
        normals, offsets = outward * solid.face_normals[faces], solid.triangles_center[faces] - centre
        flat = np.abs(normals @ axis) > 0.9
        if flat.any() and not flat.all():
            inward = -axis * np.sign((normals[flat] @ axis).sum())
            # A peg's wall faces out, and the wall at a hole's floor rises out of the part.
            if (normals[~flat] * offsets[~flat]).sum() < 0 < (offsets[~flat] @ inward).sum():
                holes.append(Hole(centre, inward, float(radii.mean())))
    return holes
