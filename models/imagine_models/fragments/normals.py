"""Normals for bare points, and which way is out."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from imagine_models.fragments.vectors import (
    Vector,
    cross,
    dot,
    kernel,
    minus,
    normalised,
    perpendicular,
    plus,
    put,
    row,
    scaled,
)
from imagine_models.geometry.mesh import Array

VIEWS = 48
CORNERS = 8  # the nearest points, from which planes are tried
ON_PLANE = 0.4  # in spacings
TRUST_IN_VIEWS = 0.05  # against agreement between neighbours
TRUST_IF_OPEN = 1e-6  # an open sheet is seen from both sides, and all of it must choose the same
ONE_SIDED = 0.4  # a verdict that much of any closed surface reaches, and little of a sheet
CONSISTENT = 0.85  # the share of neighbours that agree in a scan whose normals were oriented at all
BACKWARD = 0.04  # the share of points seen only from behind that betrays a face wound the wrong way
INSIDE_OUT = -0.25  # the mean verdict of the views on a closed surface is about 0.8, on an open one about 0


class Planes(NamedTuple):
    """A plane through each point's neighbours, and their spread across it and along its narrower axis."""

    centres: Array
    normals: Array
    thickness: Array
    width: Array


@kernel
def _moments(points: Array, facing: Array, around: Array, centres: Array, spreads: Array) -> None:
    for patch in range(len(around)):
        i, total, mean = around[patch, 0], 0.0, (0.0, 0.0, 0.0)
        for rank in range(around.shape[1]):
            j = around[patch, rank]
            if dot(row(facing, i), row(facing, j)) < -0.2:  # the far side of a thin wall
                continue
            weight = 1 - 0.7 * rank / around.shape[1]
            offset = minus(row(points, j), row(points, i))
            total, mean = total + weight, plus(mean, offset, weight)
            for axis in range(3):
                put(spreads[patch], axis, 0, plus(row(spreads[patch], axis), offset, weight * offset[axis]))
        mean = scaled(mean, 1 / total)
        put(centres, patch, 0, plus(row(points, i), mean, 1.0))
        for axis in range(3):
            put(spreads[patch], axis, 0, plus(scaled(row(spreads[patch], axis), 1 / total), mean, -mean[axis]))


def fitted_planes(points: Array, facing: Array, around: Array) -> Planes:
    """`around` (n, k) lists a point and its nearest; `facing` holds known normals, or zeros."""
    centres, spreads = np.empty((len(around), 3)), np.zeros((len(around), 3, 3))
    _moments(points, facing, around, centres, spreads)
    values, vectors = np.linalg.eigh(spreads)
    values = np.sqrt(np.maximum(values, 1e-12 * values.max() + 1e-300))
    return Planes(centres, np.ascontiguousarray(vectors[:, :, 0]), values[:, 0], values[:, 1])


@kernel
def estimated(points: Array, distances: Array, around: Array) -> Array:
    """Normals of either sign. A plane fitted across an edge is wrong on both sides, so each point takes the plane
    through itself and two neighbours that most others lie on, and fits again to those."""
    normals, count = np.empty_like(points), around.shape[1]
    offsets, nearness = np.empty((count, 3)), np.empty(count)
    for i in range(len(points)):
        spacing = distances[i, -1] * (np.pi / (count - 1)) ** 0.5 + 1e-30
        for k in range(count):
            put(offsets, k, 0, scaled(minus(row(points, around[i, k]), row(points, i)), 1 / spacing))
            nearness[k] = np.exp(-((distances[i, k] / spacing) ** 2) / 4)
        normal, most = (0.0, 0.0, 1.0), 0.0
        for a in range(2, min(CORNERS, count)):
            for b in range(1, a):
                trial, support = normalised(cross(row(offsets, a), row(offsets, b))), 0.0
                for k in range(count):
                    support += nearness[k] * max(1 - (dot(trial, row(offsets, k)) / ON_PLANE) ** 2, 0.0) ** 2
                if support > most and dot(trial, trial) > 0.5:
                    normal, most = trial, support
        for _ in range(2):
            normal = _refitted(offsets, nearness, normal)
        put(normals, i, 0, normal)
    return normals


@kernel
def _refitted(offsets: Array, nearness: Array, normal: Vector) -> Vector:
    """Weighted least squares for the slope of the offsets over the plane of this normal."""
    right = perpendicular(normal)
    up = cross(normal, right)
    total, mean, by_x, by_y = 0.0, (0.0, 0.0, 0.0), (1e-3, 0.0, 0.0), (0.0, 1e-3, 0.0)
    for k in range(len(offsets)):
        local = dot(row(offsets, k), right), dot(row(offsets, k), up), dot(row(offsets, k), normal)
        weight = (nearness[k] * max(1 - (local[2] / (2 * ON_PLANE)) ** 2, 0.0)) ** 2
        total, mean = total + weight, plus(mean, local, weight)
        by_x, by_y = plus(by_x, local, weight * local[0]), plus(by_y, local, weight * local[1])
    tilted = cross(plus(by_x, mean, -mean[0] / total), plus(by_y, mean, -mean[1] / total))
    return normalised(plus(plus(scaled(right, tilted[0]), up, tilted[1]), normal, tilted[2]))


@kernel
def _seen(points: Array, normals: Array, pixel: float, radius: float) -> Array:
    """From -1 to 1: how much more each point is seen from the side of its normal than from the other."""
    size = int(2 * radius / pixel) + 5
    nearest, verdicts = np.empty((size, size)), np.zeros(len(points))
    for view in range(VIEWS):
        z, turn = (2 * view + 1) / VIEWS - 1, view * 2.399963
        towards = normalised(((1 - z * z) ** 0.5 * np.cos(turn), (1 - z * z) ** 0.5 * np.sin(turn), z))
        right = perpendicular(towards)
        up = cross(towards, right)
        nearest[:] = -2 * radius
        for drawing in (True, False):
            for i in range(len(points)):
                point = row(points, i)
                x, y = int((dot(point, right) + radius) / pixel) + 2, int((dot(point, up) + radius) / pixel) + 2
                depth = dot(point, towards)
                if drawing:
                    for u in range(x - 1, x + 2):
                        for v in range(y - 1, y + 2):
                            nearest[u, v] = max(nearest[u, v], depth)
                elif depth > nearest[x, y] - 2 * pixel:
                    verdicts[i] += dot(row(normals, i), towards) * 5 / VIEWS
    return verdicts


def _verdicts(points: Array, normals: Array, kept: Array, spacing: float) -> Array:
    centred = points[kept] - points[kept].mean(0)
    radius = float(np.linalg.norm(centred, axis=1).max())
    verdicts = np.zeros(len(points))
    verdicts[kept] = _seen(centred, normals[kept], max(0.9 * spacing, radius / 200), radius)
    return verdicts


def _agreement(points: Array, normals: Array, around: Array) -> Array:
    """From -1 to 1 for each neighbour. Mirroring its normal between the two points makes this hold across an edge."""
    chords, others = points[around[:, 1:]] - points[:, None], normals[around[:, 1:]]
    leaning = np.vecdot(chords, normals[:, None]) * np.vecdot(chords, others) / (np.vecdot(chords, chords) + 1e-300)
    return np.vecdot(normals[:, None], others) - 2 * leaning


def outward(points: Array, normals: Array, around: Array, kept: Array, spacing: float) -> Array:
    """Flip normals to the side that can be seen from outside, spreading that verdict between neighbours."""
    count, links = len(points), _agreement(points, normals, around) ** 3
    starts = np.arange(count + 1) * links.shape[1]
    graph = sparse.csr_array((links.ravel(), around[:, 1:].ravel(), starts), (count, count))
    graph = (graph + graph.T) / (2 * links.shape[1])
    verdicts = _verdicts(points, normals, kept, spacing)
    trust = TRUST_IN_VIEWS if np.quantile(np.abs(verdicts), 0.75) > ONE_SIDED else TRUST_IF_OPEN
    sides = cg(sparse.diags_array(abs(graph).sum(1) + trust) - graph, verdicts, rtol=1e-3, maxiter=500)[0]
    return np.where(sides[:, None] < 0, -normals, normals)


def trusted(points: Array, normals: Array, around: Array, kept: Array, spacing: float) -> Array:
    """A file's own normals, mended if all point in, or some do."""
    verdicts = _verdicts(points, normals, kept, spacing)
    if verdicts.mean() < INSIDE_OUT:
        normals, verdicts = -normals, -verdicts
    consistent = np.mean(_agreement(points, normals, around[:, :6]) > 0) > CONSISTENT
    if consistent and np.mean(verdicts < 2 * INSIDE_OUT) < BACKWARD:
        return normals
    return outward(points, normals, around, kept, spacing)
