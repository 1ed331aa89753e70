"""Motions that keep +Y up: a turn about Y and a shift."""

import numpy as np

from imagine_models.geometry.mesh import Array, rigid

DAMPING = 1e-3  # holds still whatever the planes leave free, such as the turn of a round table


def turn(angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])


def heading(normals: Array) -> float:
    """The turn about Y, up to quarter turns, along which most of the upright faces look."""
    return float(np.angle(((normals[:, 2] + 1j * normals[:, 0]) ** 4).sum()) / 4)


def towards_planes(points: Array, distances: Array, normals: Array, offsets: Array, reach: float) -> Array:
    """The upright motion that best moves each point by its `offset` along its normal.

    Points much further than `reach` from their targets count little, so that misplaced parts do not pull.
    """
    pivot = points.mean(0)
    arms = points - pivot
    radius = np.abs(arms).max()
    swing = (arms[:, 2] * normals[:, 0] - arms[:, 0] * normals[:, 2]) / radius
    rows = np.column_stack([normals, swing])
    weighted = rows.T / (1 + (distances / reach) ** 2) ** 2
    step = np.linalg.solve(weighted @ rows + DAMPING * np.eye(4), weighted @ offsets)
    rotation = turn(step[3] / radius)
    return rigid(rotation, pivot + step[:3] - rotation @ pivot)
