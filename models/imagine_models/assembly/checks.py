"""What can be said of an assembly with no truth to hold it against."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from imagine_models.assembly.appearance import AREA, LENGTH, SILHOUETTE, UNEXPLAINED, UNSUPPORTED
from imagine_models.assembly.evidence import Evidence
from imagine_models.assembly.physics import TOUCHING, Contacts, footing, masses, spanning_tree
from imagine_models.assembly.scene import Scene
from imagine_models.assembly.solution import Checks
from imagine_models.geometry.mesh import Array

SMALLEST_OBJECT = 400  # pixels of the crop; with fewer, the picture shows nothing to agree with
OVERLAPPING = 0.1  # the share of a part that must lie in another to count; a tenon is less


def agreements(evidence: Evidence, looks: Array) -> tuple[float, float]:
    """How well a drawing's outline (intersection over union) and its lines (F-score) agree with the picture's."""
    if evidence.mask.sum() < SMALLEST_OBJECT:
        return 0.0, 0.0
    both = looks[AREA] + evidence.mask.sum()
    outline = (both - looks[SILHOUETTE]) / (both + looks[SILHOUETTE] + 1e-9)
    lines = 1 - (looks[UNSUPPORTED] + looks[UNEXPLAINED]) / (looks[LENGTH] + evidence.lines[:, 4].sum() + 1e-9)
    return float(np.clip(outline, 0, 1)), float(np.clip(lines, 0, 1))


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
