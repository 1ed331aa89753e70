"""A light stand-in for a heavy mesh, in one pass: collapsing edges one by one takes ten times as long as reading."""

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.surface import face_normals
from imagine_models.geometry.welding import distinct_rows

CELLS = 6000  # about how many cover the surface: each is 1% of a board's length, and less on a frame of rods
ACROSS = 4  # the fewest cells across the thinnest way, so that a board keeps both its sides
FLAT = 1e-4  # of a cell: thinner than this is a sheet and its rounding errors


def coarsened(mesh: Mesh) -> Mesh:
    """Merge the vertices in each cell of a grid into the one that lies nearest to the planes of all its faces.

    That is a corner or a point on an edge wherever there is one, so the mesh keeps its size and its flat sides.
    """
    normals, areas = face_normals(mesh.vertices, mesh.faces)
    cell = np.sqrt(areas.sum() / CELLS) or 1.0
    local = np.linalg.eigh(mesh.vertices.T @ mesh.vertices)[1].T @ mesh.vertices.T
    local -= local.min(1, keepdims=True)
    extents = local.max(1, keepdims=True)
    widths = np.where(extents > FLAT * cell, np.minimum(extents / (ACROSS - 0.5), cell), cell)
    owners = distinct_rows(np.array((local / widths).T, np.int64, order="C"))[1]
    faces = owners[mesh.faces]
    faces = faces[(faces[:, 0] != faces[:, 1]) & (faces[:, 1] != faces[:, 2]) & (faces[:, 2] != faces[:, 0])]
    return Mesh(mesh.vertices[_delegates(mesh.vertices, mesh.faces, normals, areas, owners)], faces)


@njit(cache=True, nogil=True)
def _delegates(vertices: Array, faces: Array, normals: Array, areas: Array, owners: Array) -> Array:
    count = owners.max() + 1
    squares, pulls = np.zeros((count, 3, 3)), np.zeros((count, 3))  # a cell's error at p: p·squares·p - 2 pulls·p
    for face in range(len(faces)):
        normal = normals[face]
        for vertex in faces[face]:
            height = normal[0] * vertices[vertex, 0] + normal[1] * vertices[vertex, 1] + normal[2] * vertices[vertex, 2]
            for i in range(3):
                pulls[owners[vertex], i] += areas[face] * height * normal[i]
                for j in range(3):
                    squares[owners[vertex], i, j] += areas[face] * normal[i] * normal[j]
    chosen, least = np.zeros(count, np.int64), np.full(count, np.inf)
    for vertex, owner in enumerate(owners):
        error = 0.0
        for i in range(3):
            error -= 2 * pulls[owner, i] * vertices[vertex, i]
            for j in range(3):
                error += vertices[vertex, i] * squares[owner, i, j] * vertices[vertex, j]
        if error < least[owner]:
            chosen[owner], least[owner] = vertex, error
    return chosen
