"""Merging a mesh's repeated vertices and faces, in linear time."""

import numpy as np
from numba import njit

from imagine_models.geometry.mesh import Array, Mesh

WELD = 1e-7  # of a mesh's size: vertices this close differ only by rounding


@njit(cache=True, nogil=True)
def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """Where each distinct row of integers (n, k) first occurs, in order, and which of those each row is (n,)."""
    bits = int(np.log2(2 * len(rows) + 1)) + 1
    table = np.full(1 << bits, -1, np.int32)
    firsts, kinds, count = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64), 0
    for i in range(len(rows)):
        code = np.uint64(0)
        for value in rows[i]:
            code = (code ^ (code >> np.uint64(29)) ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(code >> np.uint64(64 - bits))
        while table[slot] >= 0:
            same = True
            for column in range(rows.shape[1]):
                same &= rows[firsts[table[slot]], column] == rows[i, column]
            if same:
                break
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot], firsts[count] = count, i
            count += 1
        kinds[i] = table[slot]
    return firsts[:count].copy(), kinds


def welded(mesh: Mesh, cell: Array | float | None = None) -> Mesh:
    """The same faces in the same order, on vertices that are numbered as the faces first use them.

    Vertices merge if they differ only by rounding, or else within each `cell` of a grid about the origin.
    """
    offsets = mesh.vertices - mesh.vertices[0]
    steps = offsets / (WELD * np.abs(offsets).max() or 1.0) if cell is None else mesh.vertices / cell
    places = distinct_rows(np.rint(steps).astype(np.int64, order="C"))[1]
    firsts, kinds = distinct_rows(places[mesh.faces].reshape(-1, 1))
    return Mesh(mesh.vertices[mesh.faces.ravel()[firsts]], kinds.reshape(-1, 3))


def distinct_faces(faces: Array) -> Array:
    """Each triangle once, however it is wound, and none that repeats a corner."""
    ordered = np.sort(faces, axis=1).astype(np.int64, order="C")
    firsts = distinct_rows(ordered)[0]
    return faces[firsts[np.diff(ordered[firsts]).all(1)]]


def tidied(mesh: Mesh, cell: Array | float) -> Mesh:
    """Welded, with distinct faces; or as it is, if none would be left."""
    merged = welded(mesh, cell)
    faces = distinct_faces(merged.faces)
    return Mesh(merged.vertices, faces) if len(faces) else mesh
