"""Making a mesh's faces agree on which side is out."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.surface import face_normals

CLOSED = 0.01  # a shell whose area vectors cancel to this share is closed, so its volume says which side is out


def components(links: Array, count: int) -> Array:
    """The component of each of `count` nodes, which `links` (2, E) join."""
    graph = coo_array((np.ones(links.shape[1], bool), tuple(links)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def face_sides(mesh: Mesh) -> tuple[Array, Array]:
    """The ends (2, 3F) of each face's sides, and the pairs (2, E) of sides that are one edge between just two faces."""
    sides = np.array([mesh.faces.ravel(), np.roll(mesh.faces, -1, 1).ravel()])
    keys = sides.min(0) * len(mesh.vertices) + sides.max(0)
    order = np.argsort(keys, kind="stable")
    _, first, sharing = np.unique(keys[order], return_index=True, return_counts=True)
    return sides, order[first[sharing == 2] + [[0], [1]]]


def closed_faces(mesh: Mesh) -> Array:
    """Which faces (F,) belong to a shell with no rim and a true inside, so that their backs never show."""
    (starts, _), pairs = face_sides(mesh)
    agreeing = pairs[:, starts[pairs[0]] != starts[pairs[1]]] // 3
    shell = components(agreeing, len(mesh.faces))
    whole = 2 * np.bincount(shell[agreeing[0]], minlength=shell.max() + 1) == 3 * np.bincount(shell)
    return (whole & (np.bincount(shell, np.linalg.det(mesh.vertices[mesh.faces])) > 0))[shell]


def wound_outwards(mesh: Mesh) -> Mesh:
    """A welded mesh in which neighbouring faces agree. An open shell keeps the side that most of it had."""
    count, ((starts, _), (one, other)) = len(mesh.faces), face_sides(mesh)
    # Each face is two nodes, as it is and turned over. Neighbours agree when they run along their edge both ways.
    links = np.array([2 * (one // 3), 2 * (other // 3) + (starts[one] == starts[other])])
    as_is, turned = components(np.hstack([links, links ^ 1]), 2 * count).reshape(-1, 2).T
    shell, sign = np.minimum(as_is, turned), np.where(as_is <= turned, 1.0, -1.0)

    normals, areas = face_normals(mesh.vertices, mesh.faces)
    volumes = np.linalg.det(mesh.vertices[mesh.faces])
    flux = np.linalg.norm([np.bincount(shell, sign * areas * component) for component in normals.T], axis=0)
    closed = flux < CLOSED * np.bincount(shell, areas)
    sign *= np.where(np.where(closed, np.bincount(shell, sign * volumes), np.bincount(shell, sign * areas)) < 0, -1, 1)[
        shell
    ]
    sign *= -1 if sign @ volumes < 0 else 1
    return Mesh(mesh.vertices, np.where(sign[:, None] < 0, mesh.faces[:, ::-1], mesh.faces))
