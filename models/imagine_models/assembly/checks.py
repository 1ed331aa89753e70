"""What can be said of an assembly with no truth to hold it against."""

from functools import cache

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from imagine_models.assembly.appearance import AREA, LENGTH, SILHOUETTE, UNEXPLAINED, UNSUPPORTED
from imagine_models.assembly.evidence import Evidence
from imagine_models.assembly.physics import TOUCHING, Contacts, contacts_of, footing, masses, spanning_tree
from imagine_models.assembly.scene import REACH, Scene
from imagine_models.assembly.solution import Checks
from imagine_models.geometry.mesh import Array, moved
from imagine_models.geometry.surface import face_normals, sample_surface

SMALLEST_OBJECT = 400  # pixels of the crop; with fewer, the picture shows nothing to agree with
DENSE = 8000  # samples a part: where two surfaces cross, some pair of them lies well within TOUCHING
OVERLAPPING = 0.1  # the share of a part that must lie in another to count; a tenon is less


def agreements(evidence: Evidence, looks: Array) -> tuple[float, float]:
    """How well a drawing's outline (intersection over union) and its lines (F-score) agree with the picture's."""
    if evidence.mask.sum() < SMALLEST_OBJECT:
        return 0.0, 0.0
    both = looks[AREA] + evidence.mask.sum()
    outline = (both - looks[SILHOUETTE]) / (both + looks[SILHOUETTE] + 1e-9)
    lines = 1 - (looks[UNSUPPORTED] + looks[UNEXPLAINED]) / (looks[LENGTH] + evidence.lines[:, 4].sum() + 1e-9)
    return float(np.clip(outline, 0, 1)), float(np.clip(lines, 0, 1))


def confirmed_contacts(scene: Scene, poses: Array) -> Contacts:
    """The contacts, less those that exist only by the sign of a face: parts that overlap have surfaces that cross.

    The search's quick test takes a point behind a stray inner face to be inside the part.
    """
    surfaces, contacts = scene.surfaces, contacts_of(scene.bodies, poses)

    @cache
    def tree(part: int) -> KDTree:
        faces = surfaces.faces[surfaces.first_face[part] : surfaces.first_face[part + 1]]
        points = sample_surface(surfaces.vertices, faces, face_normals(surfaces.vertices, faces)[1], DENSE)[0]
        return KDTree(moved(points, poses[part]), balanced_tree=False)

    def gap(i: int, j: int, reach: float) -> float:
        points, other = tree(i).data, tree(j)
        near = points[((points > other.mins - reach) & (points < other.maxes + reach)).all(1)]
        return other.query(near, distance_upper_bound=reach)[0].min(initial=reach)

    for i, j in np.argwhere((contacts.distance < -TOUCHING) & (contacts.buried < 0.5)).tolist():
        if gap(i, j, TOUCHING) == TOUCHING:  # a short reach is far quicker, and most such pairs do cross
            contacts.distance[i, j], contacts.buried[i, j] = gap(i, j, REACH), 0
    return contacts


def check(scene: Scene, poses: Array, contacts: Contacts, evidence: Evidence, looks: Array) -> Checks:
    outline, lines = agreements(evidence, looks)
    bodies = connected_components(contacts.distance < TOUCHING, directed=False)[1]
    margin = footing(scene.bodies, poses, masses(scene.bodies, poses)[0], contacts.low[:, 1].min())
    return Checks(
        image_agreement=(outline + lines) / 2,
        silhouette_iou=outline,
        floating_parts=int((bodies != np.bincount(bodies, scene.bodies.area).argmax()).sum()),
        max_gap=float(spanning_tree(contacts.distance)[1].max()) * scene.kit.unit,
        overlapping_pairs=int(np.triu(np.maximum(contacts.buried, contacts.buried.T) > OVERLAPPING).sum()),
        max_overlap=abs(float(contacts.distance.min())) * scene.kit.unit,
        stands=bool(margin > 0),
    )
