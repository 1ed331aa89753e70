"""SCD, PCD, PA and CA against a reference whose parts may be in any unit, order and frame."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.spatial import KDTree

from imagine_models.geometry.mesh import Array, Mesh, moved, rigid
from imagine_models.metrics.nearest import nearest_squared
from imagine_models.metrics.surface import ALIKE, Surface, are_alike
from imagine_models.metrics.truth import Fit, Truth
from imagine_models.result import Accuracy

# Squared distances, the longest edge of any part's box being 1; both are the literature's.
TOUCHING = 0.001
STILL_TOUCHING = 0.01
ON_SURFACE = 0.015  # a mirrored or turned contact point this near the surface is one of the part's own


def accuracy(placed: Sequence[Mesh], reference: Sequence[Mesh]) -> Accuracy:
    """Compare posed parts with the true assembly. A part with no partner on the other side counts as wrong."""
    truth = Truth(reference)
    centre = np.concatenate([mesh.vertices for mesh in placed]).mean(0)
    scale = _scale(np.array([Surface(mesh).spread for mesh in placed]), truth)
    parts = [Surface(mesh.moved(rigid(scale * np.eye(3), -scale * centre))) for mesh in placed]
    alike = are_alike(np.array([part.spread for part in parts]), truth.spreads, truth.diagonal)
    alike |= ~alike.any(1, keepdims=True)  # a part modelled differently in the reference may fill any slot
    poses = np.tile(np.eye(4), (len(parts), 1, 1))
    fit = truth.fits(parts, poses, alike)[0]
    return Accuracy(
        scd=truth.shape_chamfer(parts, fit.alignment @ poses),
        pcd=fit.chamfers[fit.slots >= 0].mean(),
        pa=fit.right.sum() / max(len(parts), len(reference)),
        ca=_contact_accuracy(parts, truth, fit),
    )


def _scale(spreads: Array, truth: Truth) -> float:
    """The factor under which the parts look most like the true ones; it takes the longest part to one of them."""

    def misfit(scale: float) -> float:
        errors = np.linalg.norm(scale * spreads[:, None] - truth.spreads, axis=-1) / truth.spreads[:, 2]
        return float(np.minimum(errors.min(0), 1).mean() + np.minimum(errors.min(1), 1).mean())

    return float(min(truth.spreads[:, 2] / spreads[:, 2].max(), key=misfit))


def _contact_accuracy(parts: Sequence[Surface], truth: Truth, fit: Fit) -> float:
    filling = {int(slot): part for part, slot in zip(parts, fit.slots, strict=True)}
    trees = [KDTree(part.points) for part in truth.parts]
    held = []
    for (i, one), (j, other) in combinations(enumerate(truth.parts), 2):
        distances, nearest = trees[j].query(one.points, distance_upper_bound=TOUCHING**0.5)
        closest = distances.argmin()
        if np.isinf(distances[closest]):
            continue
        if i not in filling or j not in filling:
            held.append(False)
            continue
        here = _counterparts(one.points[closest], one, filling[i])
        there = _counterparts(other.points[nearest[closest]], other, filling[j])
        held.append(nearest_squared(here, there).min() < STILL_TOUCHING)
    return float(np.mean(held)) if held else 1.0


def _counterparts(point: Array, true: Surface, placed: Surface) -> Array:
    """Where a point of the true part lies on the placed one, (n, 3): once for each way that its shape allows.

    The point is mirrored in each principal plane, and spun about the centre between axes of equal spread.
    """
    local = (point - true.centre) @ true.axes
    distinct = np.diff(true.spread) > ALIKE * true.spread[1:]
    images = np.zeros((1, 0))
    for pooled in np.split(local, np.flatnonzero(distinct) + 1):
        ring = np.linalg.norm(pooled) * _directions(len(pooled))
        images = np.column_stack([np.repeat(images, len(ring), axis=0), np.tile(ring, (len(images), 1))])
    images = moved(images, rigid(placed.axes, placed.centre))
    distances = placed.distances(images)
    return images[distances <= distances.min() + ON_SURFACE]


def _directions(dimensions: int) -> Array:
    """Unit vectors all round, a few degrees apart."""
    if dimensions == 1:
        return np.array([[1.0], [-1.0]])
    vectors = np.random.default_rng(0).normal(size=(16**dimensions, dimensions))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
