"""A surface for a point cloud, since the solver draws and measures faces."""

import numpy as np
from scipy.spatial import Delaunay, KDTree

from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.geometry.welding import distinct_rows
from imagine_models.geometry.winding import components
from imagine_models.io.model import NO_FACES

FEWEST = 10  # points that can outline anything
MOST = 4000  # points that are meshed: about 1% of a part's length apart, which is finer than the picture
NEIGHBOURS = 8
OPENING = 2.5  # times the reach of a point's neighbours: more than the widest hole that random sampling leaves
SHAKE = 1e-6  # of the cloud's size: no four points stay in a plane
# The corners of the face opposite each corner of a right-handed tetrahedron, anticlockwise from outside it.
SIDES = np.array([[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]])


def surface_of(points: Array) -> Mesh:
    """Fill the cloud with tetrahedra, then carve away all that can be reached from outside through wide faces.

    The vertices are points of the cloud, so flat faces stay flat and nothing grows. An open scan gives a sheet.
    """
    size = float(np.ptp(points, axis=0).max())
    points = _thinned(points, size) if size else points[:1]
    if len(points) < FEWEST:
        return Mesh(points, NO_FACES)
    shaken = points + np.random.default_rng(0).normal(0, SHAKE * size, points.shape)
    filling = Delaunay(shaken)
    cells, beyond = filling.simplices, filling.neighbors % (len(filling.simplices) + 1)  # the outside is one more cell
    faces = cells[:, SIDES].astype(np.int64)
    left_handed = np.linalg.det(shaken[cells[:, 1:]] - shaken[cells[:, :1]]) < 0
    faces[left_handed] = faces[left_handed, :, ::-1]

    reach = np.quantile(KDTree(points).query(points, [NEIGHBOURS + 1])[0], 0.9)
    wide = np.linalg.norm(points[faces] - points[np.roll(faces, 1, axis=2)], axis=3).max(2) > OPENING * reach
    region = components(np.array([np.nonzero(wide)[0], beyond[wide]]), len(cells) + 1)
    return Mesh(points, faces[~wide & (region[beyond] == region[-1])])


def _thinned(points: Array, size: float) -> Array:
    """No more than MOST of the points, evenly spread."""
    points = points[np.random.default_rng(0).permutation(len(points))[: 25 * MOST]]
    cell = size / 1000
    while True:
        kept = distinct_rows(np.floor(points / cell).astype(np.int64))[0]
        if len(kept) <= MOST:
            return points[kept]
        cell *= 1.15
