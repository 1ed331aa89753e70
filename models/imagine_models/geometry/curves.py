"""The curves that stand out on a mesh: its sharp edges, and the rims of its holes, pegs and flat faces."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.surface import face_normals
from imagine_models.geometry.winding import components, face_sides

FLAT, SHARP, OPEN = 0.9999, 0.8, -2.0  # cosines between neighbouring faces; the last stands for no neighbour
ROUNDING = 5e-6  # in a mesh about a unit long: what is lost when it is saved with six decimals
MOSTLY = 0.6  # the share of a rim that is sharp, which a facet of a curved surface falls short of


class Curves(NamedTuple):
    """Each curve's `length` (K,), `centre` (K, 3) and `covariance` (K, 3, 3).

    `facing` (K, 3) is its surface's normal, and `sense` (K,) is 1 for a loop around a face and -1 for one around a
    hole in it. Both are zero where the mesh is open. A `concave` curve (K,) lies in a corner, as a hole's floor does.
    """

    length: Array
    centre: Array
    covariance: Array
    facing: Array
    sense: Array
    concave: Array


def _curves(ends: Array, normals: Array, concave: Array, curve: Array) -> Curves:
    """Of segments (2, S, 3) on surfaces with `normals` (S, 3), each of which belongs to one `curve` (S,)."""
    spans, middles = ends[1] - ends[0], ends.mean(0)
    lengths = np.linalg.norm(spans, axis=1)
    total = np.bincount(curve, lengths)
    mean = coo_array((lengths / total[curve], (curve, np.arange(len(curve)))), shape=(len(total), len(curve))).tocsr()
    centres = mean @ middles
    arms = middles - centres[curve]
    moments = arms[:, :, None] * arms[:, None] + spans[:, :, None] * spans[:, None] / 12
    sense = np.sign(np.bincount(curve, (np.cross(arms, spans) * normals).sum(1)))
    covariances = (mean @ moments.reshape(-1, 9)).reshape(-1, 3, 3)
    return Curves(total, centres, covariances, mean @ normals, sense, mean @ concave > MOSTLY)


def find_curves(mesh: Mesh) -> tuple[Curves, Curves]:
    """The sharp or open edges of a welded mesh that is wound outwards, and the rims of its flat faces and openings."""
    vertices, (normals, areas) = mesh.vertices, face_normals(mesh.vertices, mesh.faces)
    sides, pairs = face_sides(mesh)
    (one, other), bend = pairs, np.full(mesh.faces.size, OPEN)
    bend[pairs] = normals[pairs // 3].prod(0).sum(1)
    concave, spans = np.zeros(len(bend)), np.diff(vertices[sides[:, one]], axis=0)[0]
    hinges = np.cross(*normals[pairs // 3])
    concave[pairs] = (hinges * spans).sum(1) < 0
    # Rounding tilts a sliver, but leaves its far corner in its neighbour's plane.
    lifts = np.linalg.norm(hinges, axis=1) * 2 * areas[pairs // 3].min(0)
    bend[pairs[:, (bend[one] > 0) & (lifts < ROUNDING * np.linalg.norm(spans, axis=1))]] = 1

    sharp = bend < SHARP
    sharp[other] = False
    between = np.zeros((len(bend), 3))
    between[one] = normals[pairs // 3].sum(0) / np.sqrt(2)
    edges = _curves(vertices[sides[:, sharp]], between[sharp], concave[sharp], np.arange(sharp.sum()))

    facet = components(pairs[:, bend[one] > FLAT] // 3, len(normals))
    around, opening = np.flatnonzero(bend <= FLAT), np.flatnonzero(bend == OPEN)
    bounding, bounded = np.append(around, opening), np.append(facet[around // 3], np.full(len(opening), -1))
    nodes, links = np.unique(bounded * len(vertices) + sides[:, bounding], return_inverse=True)
    loop = components(links, len(nodes))[links[0]]
    kept = (np.bincount(loop, bend[bounding] < SHARP) > MOSTLY * np.bincount(loop))[loop]
    rim, loop = bounding[kept], np.unique(loop[kept], return_inverse=True)[1]
    return edges, _curves(vertices[sides[:, rim]], normals[rim // 3] * (bounded[kept, None] >= 0), concave[rim], loop)
