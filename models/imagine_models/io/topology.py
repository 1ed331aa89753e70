"""Mesh bookkeeping in linear time: cutting polygons into triangles, and finding separate solids."""

import numpy as np
from mapbox_earcut import triangulate_float64
from scipy.sparse.csgraph import connected_components

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.welding import distinct_rows, welded
from imagine_models.geometry.winding import components

# The axes, and the diagonals that tell the two bars of a cross apart.
DIRECTIONS = np.vstack([np.eye(3), np.array([[1, 1, 1], [-1, 1, 1], [1, -1, 1], [1, 1, -1]]) / np.sqrt(3)])
SAME_BOX = 1e-5  # of a file's size: shells whose boxes agree this well are one solid saved twice


def from_corners(corners: Array) -> Mesh:
    """The mesh of triangles given corner by corner, (3 F, 3) float32 or float64; equal corners become one vertex."""
    firsts, kinds = distinct_rows((corners + 0).view(f"i{corners.itemsize}"))  # adding 0 turns -0 into 0
    return Mesh(corners[firsts].astype(float), kinds.reshape(-1, 3))


def runs(counts: Array) -> tuple[Array, Array]:
    """For items laid out in runs of the given lengths: each item's run, and its place in that run."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def triangulate(vertices: Array, corners: Array, counts: Array) -> tuple[Array, Array]:
    """Cut polygons, whose vertex numbers follow each other in `corners`, `counts` at a time.

    Returns triangles (T, 3) as places in `corners`, and each one's polygon (T,). A fan suits a convex polygon; one
    whose fan folds over itself, such as the face of an L-shaped board, is clipped ear by ear.
    """
    if len(corners) and (corners.min() < 0 or corners.max() >= len(vertices)):
        raise ValueError(f"a face names a vertex that is not among its {len(vertices):,}")
    starts = np.cumsum(counts) - counts
    polygon, step = runs(np.maximum(counts - 2, 0))
    triangles = starts[polygon, None] + np.column_stack([0 * step, step + 1, step + 2])
    if (counts <= 3).all() or not np.isfinite(vertices).all():
        return triangles, polygon
    a, b, c = vertices[corners[triangles.T]]
    normals = np.cross(b - a, c - a)
    facing = np.column_stack([np.bincount(polygon, axis, len(counts)) for axis in normals.T])
    for folded in np.unique(polygon[np.einsum("ij,ij->i", normals, facing[polygon]) < 0]):
        axis = np.abs(facing[folded]).argmax()
        outline = np.roll(vertices[corners[starts[folded] :][: counts[folded]]], -axis, axis=1)[:, 1:]
        ears = triangulate_float64(outline.copy(), np.array([len(outline)], np.uint32)).reshape(-1, 3)
        u, v = (outline[ears[:, 1:]] - outline[ears[:, :1]]).transpose(1, 2, 0)
        if (u[0] * v[1] - u[1] * v[0]).sum() * facing[folded, axis] < 0:
            ears = ears[:, ::-1]
        fan = triangles[np.searchsorted(polygon, folded) :][: counts[folded] - 2]
        fan[:] = starts[folded]  # corners in a line give fewer ears; what is left over has no area
        fan[: len(ears)] += ears
    return triangles, polygon


def shells(mesh: Mesh) -> Array:
    """The connected surface of each face (F,), numbered in the order of the faces.

    Faces connect through edges. Where solids touch along an edge, the file lists first the pair of faces of one and
    then that of the next, so the link between such pairs is left out.
    """
    faces = welded(mesh).faces
    start, end, apex = faces.ravel(), np.roll(faces, -1, axis=1).ravel(), np.roll(faces, -2, axis=1).ravel()
    edge = distinct_rows(np.column_stack([np.minimum(start, end), np.maximum(start, end)]))[1]
    order, sizes = np.argsort(edge, kind="stable"), np.bincount(edge)
    edge, place = runs(sizes)
    before = np.roll(order, 1)
    ends_a_pair = (sizes[edge] % 2 == 0) & (place % 2 == 1) & (start[order] == end[before])
    ends_a_pair &= apex[order] != apex[before]
    linked = (place > 0) & ~np.roll(ends_a_pair, 1)
    return components(np.array([order[linked], before[linked]]) // 3, len(faces))


def solids(mesh: Mesh, shell: Array) -> Array:
    """The solid of each face (F,), given its `shells`: a cavity, or a second copy, belongs to the shell around it."""
    order = np.argsort(shell, kind="stable")
    starts = np.searchsorted(shell[order], np.arange(shell.max() + 1))
    triangles = mesh.vertices[mesh.faces[order]]
    low, high = (
        np.column_stack([end.reduceat((triangles @ direction).ravel(), 3 * starts) for direction in DIRECTIONS])
        for end in (np.minimum, np.maximum)
    )
    volumes = np.add.reduceat(np.linalg.det(triangles - ((low + high) / 2)[shell[order], None, :3]), starts)
    slack = SAME_BOX * (high.max(0) - low.min(0)).max()
    within = ((low[:, None] >= low - slack) & (high[:, None] <= high + slack)).all(-1)
    belongs, by_shell = within & within.T, np.split(triangles, starts[1:])
    for inner, outer in np.argwhere(within & (volumes[:, None] * volumes < 0)):
        belongs[inner, outer] |= _encloses(by_shell[outer], by_shell[inner][0].mean(0))
    return connected_components(belongs, directed=False)[1][shell]


def _encloses(triangles: Array, point: Array) -> bool:
    """Whether the triangles, seen from the point, cover nearly the whole sphere."""
    arms = triangles - point
    arms /= np.maximum(np.linalg.norm(arms, axis=2, keepdims=True), 1e-300)
    halves = np.arctan2(np.linalg.det(arms), 1 + np.einsum("fcx,fcx->f", arms, np.roll(arms, 1, axis=1)))
    return bool(abs(halves.sum()) > 0.75 * 2 * np.pi)
