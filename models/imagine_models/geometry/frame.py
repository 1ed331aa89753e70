"""The axes that a part was most likely drawn in.

Principal axes are arbitrary for square and round parts, and the tightest box alone sits askew on an L. So frames are
proposed from dominant face normals and principal axes, and judged by how much surface they square up and how tight
their box is.
"""

import numpy as np
from numba import njit

from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array

DOMINANT = 6  # normals that may become an axis
SWEEP = 12  # further angles tried about each first axis, for shapes with no flat faces
PRINCIPAL_BONUS = 0.25  # a mirror plane's normal is a principal axis, and curved parts have little else to go by


@njit(cache=True, nogil=True)
def _directions(normals: Array) -> tuple[Array, Array]:
    """The distinct lines among unit normals, commonest first, and the share of each."""
    lines, shares, count = np.empty_like(normals), np.zeros(len(normals)), 0
    for x, y, z in normals:
        line = 0
        while line < count and abs(x * lines[line, 0] + y * lines[line, 1] + z * lines[line, 2]) < 0.99998:
            line += 1
        if line == count:
            lines[line, 0], lines[line, 1], lines[line, 2] = x, y, z
            count += 1
        shares[line] += 1 / len(normals)
    order = np.argsort(-shares[:count], kind="mergesort")
    return lines[order], shares[order]


@njit(cache=True, nogil=True, fastmath=EXACT)
def _cost(axes: Array, points: Array, lines: Array, shares: Array, principal: Array, pad: float) -> float:
    cost, on_principal = 0.0, 0.0
    for x, y, z in axes:
        low, high = np.inf, -np.inf
        for index in range(len(points)):
            value = points[index, 0] * x + points[index, 1] * y + points[index, 2] * z
            low, high = min(low, value), max(high, value)
        cost += 0.6 * np.log(high - low + pad)
        for index in range(len(lines)):
            off = 1 - (lines[index, 0] * x + lines[index, 1] * y + lines[index, 2] * z) ** 2
            cost -= shares[index] * (0.4 / (1 + (off / 1e-4) ** 2) + 0.6 / (1 + (off / 5e-3) ** 2))
        for index in range(3):
            off = 1 - (principal[index, 0] * x + principal[index, 1] * y + principal[index, 2] * z) ** 2
            on_principal = max(on_principal, 1 / (1 + (off / 1e-4) ** 2))
    return cost - PRINCIPAL_BONUS * on_principal


@njit(cache=True, nogil=True)
def best_axes(points: Array, normals: Array, principal: Array, pad: float) -> Array:
    """Right-handed axes as rows, from points that bound the part, area-sampled normals and its principal axes.

    `pad` is a thickness too small to matter, so that a sheet does not win by having no volume.
    """
    lines, shares = _directions(normals)
    hints = np.concatenate((lines[:DOMINANT], principal))
    best, least, axes = np.eye(3), np.inf, np.empty((3, 3))
    for first in hints:
        u = np.cross(first, principal[np.argmin(np.abs((principal * first).sum(1)))])
        u /= np.sqrt((u * u).sum())
        v = np.cross(first, u)
        for trial in range(len(hints) + SWEEP):
            angle = (trial - len(hints)) * np.pi / 2 / SWEEP
            if trial < len(hints):
                angle = np.arctan2((hints[trial] * v).sum(), (hints[trial] * u).sum())
            for i in range(3):
                axes[0, i] = first[i]
                axes[1, i] = np.cos(angle) * u[i] + np.sin(angle) * v[i]
                axes[2, i] = np.cos(angle) * v[i] - np.sin(angle) * u[i]
            cost = _cost(axes, points, lines, shares, principal, pad)
            if cost < least - 1e-4:
                best, least = axes.copy(), cost
    return best
