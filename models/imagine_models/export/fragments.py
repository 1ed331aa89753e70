"""Fragments as GLB: one piece to look at, or rebuilt objects side by side."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from fast_simplification import simplify
from scipy.spatial import KDTree

from imagine_models.export.glb import posed_glb
from imagine_models.fragments.intake import IndexedPiece
from imagine_models.fragments.results import Placement, Reassembly
from imagine_models.geometry.mesh import Mesh, joined, rigid
from imagine_models.geometry.welding import welded
from imagine_models.io.limits import MAX_TRIANGLES

GAP = 0.2  # between rebuilt objects, of the width of the one before


def thinned(mesh: Mesh, budget: int) -> Mesh:
    """At most about `budget` triangles or points, for looking at."""
    if not len(mesh.faces):
        return Mesh(mesh.vertices[:: -(-len(mesh.vertices) // budget)], mesh.faces)
    if len(mesh.faces) <= budget:
        return mesh
    mesh = welded(mesh)
    # The library's tolerances are absolute.
    centre, size = mesh.vertices.mean(axis=0), np.ptp(mesh.vertices, axis=0).max()
    vertices, faces = simplify((mesh.vertices - centre) / size, mesh.faces, target_count=budget)
    return Mesh(vertices * size + centre, faces)


def preview_glb(piece: IndexedPiece, budget: int) -> bytes:
    """Points get the index's normals, with which a viewer can shade them."""
    mesh = thinned(piece.mesh, budget)
    if len(mesh.faces):
        return posed_glb([piece.name], [mesh], [np.eye(4)])
    points, normals = piece.index.cloud()
    return posed_glb([piece.name], [mesh], [np.eye(4)], normals=[normals[KDTree(points).query(mesh.vertices)[1]]])


def laid_out(
    reassembly: Reassembly, mesh_of: Callable[[str], Mesh], scales: Mapping[str, float], metres_per_unit: float | None
) -> tuple[Reassembly, bytes]:
    """The reassembly with its objects side by side and its pieces' unit `scales`, and its GLB."""
    moved, glb = side_by_side([rebuilt.pieces for rebuilt in reassembly.objects], mesh_of, metres_per_unit)
    objects = [one.model_copy(update={"pieces": pieces}) for one, pieces in zip(reassembly.objects, moved, strict=True)]
    units = {"unit_scales": {name: scale for name, scale in scales.items() if scale != 1}}
    return reassembly.model_copy(update={"objects": objects, "metres_per_unit": metres_per_unit} | units), glb


def side_by_side(
    objects: Sequence[Sequence[Placement]], mesh_of: Callable[[str], Mesh], metres_per_unit: float | None
) -> tuple[list[list[Placement]], bytes]:
    """The objects moved apart along X, the first staying where it is, and their GLB."""
    budget = MAX_TRIANGLES // max(1, sum(map(len, objects)))
    moved, meshes, extras = [], [], []
    cursor = None
    for number, given in enumerate(objects):
        own = [thinned(mesh_of(placed.piece), budget) for placed in given]
        poses = [np.array(placed.matrix) for placed in given]
        points = joined([mesh.moved(pose) for mesh, pose in zip(own, poses, strict=True)]).vertices
        low, high = points.min(axis=0), points.max(axis=0)
        cursor = low if cursor is None else cursor
        shift = rigid(np.eye(3), cursor - low)
        cursor = cursor + np.array([(1 + GAP) * (high[0] - low[0]), 0, 0])
        pieces = [
            Placement(piece=placed.piece, matrix=(shift @ pose).tolist())
            for placed, pose in zip(given, poses, strict=True)
        ]
        moved.append(pieces)
        meshes += own
        extras += [{"object": number}] * len(own)
    placements = [placed for pieces in moved for placed in pieces]
    names, matrices = [placed.piece for placed in placements], [np.array(placed.matrix) for placed in placements]
    return moved, posed_glb(names, meshes, matrices, metres_per_unit or 1.0, extras)
