"""Closed, outward-wound, low-poly solids, and the flat outlines that they are made from.

An outline (k, 2) lies across an axis: (z, y) across x, (x, z) across y, and (x, y) across z.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from imagine_models.geometry.mesh import Array, Mesh

X, Y, Z = range(3)
ACROSS = ((Z, Y), (X, Z), (X, Y))
SMOOTH = np.radians(32)  # the largest turn between facets of a curve: under the angle that draws as a crease


@njit(cache=True)
def volume(vertices: Array, faces: Array) -> float:
    """Positive when the faces are wound outwards."""
    total = 0.0
    for a, b, c in faces:
        for i in range(3):
            j, k = (i + 1) % 3, (i + 2) % 3
            total += vertices[a, i] * (vertices[b, j] * vertices[c, k] - vertices[b, k] * vertices[c, j])
    return total / 6


def outward(vertices: Array, faces: Array) -> Mesh:
    return Mesh(vertices, faces if volume(vertices, faces) > 0 else faces[:, ::-1].copy())


@cache
def _walls(rings: int, points: int, closed: bool) -> Array:
    ring, point = np.mgrid[: rings if closed else rings - 1, :points].reshape(2, -1)
    above, after = (ring + 1) % rings * points, (point + 1) % points
    a, b, c, d = ring * points + point, ring * points + after, above + after, above + point
    return np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)])


def _capped(rings: int, points: int, cap: Array) -> Array:
    return np.concatenate([_walls(rings, points, False), cap[:, ::-1], cap + (rings - 1) * points])


@cache
def _skin(rings: int, points: int) -> Array:
    """Walls and zigzag caps, which suit both convex rings and the thin curved rings of a sheet."""
    zigzag = [(i // 2, i // 2 + 1, points - 1 - i // 2) if i % 2 == 0 else
              (i // 2 + 1, points - 2 - i // 2, points - 1 - i // 2) for i in range(points - 2)]  # fmt: skip
    return _capped(rings, points, np.array(zigzag))


def loft(rings: Array, closed: bool = False) -> Mesh:
    """The solid through rings (n, k, 3); if `closed`, the last ring leads back to the first."""
    count, points = rings.shape[:2]
    return outward(rings.reshape(-1, 3), _walls(count, points, True) if closed else _skin(count, points))


def box(x0: float, x1: float, y0: float, y1: float, z0: float, z1: float) -> Mesh:
    corners = [x0, y0, z0, x1, y0, z0, x1, y1, z0, x0, y1, z0, x0, y0, z1, x1, y0, z1, x1, y1, z1, x0, y1, z1]
    return outward(np.array(corners, float).reshape(8, 3), _skin(2, 4))


def board(axis: int, u0: float, u1: float, v0: float, v1: float, low: float, high: float) -> Mesh:
    """A box given by its extent across `axis`, then along it."""
    u, v, w = (u0, u1), (v0, v1), (low, high)
    x, y, z = ((w, v, u), (u, w, v), (u, v, w))[axis]
    return box(*x, *y, *z)


@cache
def _unit_circle(sides: int) -> Array:
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.stack([np.cos(angles), np.sin(angles)], 1)


def oval(a: float, b: float | None = None, sides: int = 12) -> Array:
    """An ellipse of half axes `a` and `b`, or a circle of radius `a`."""
    return _unit_circle(sides) * (a, b or a)


_SIGNS = np.array([[1.0, 1], [-1, 1], [-1, -1], [1, -1]])


def rectangle(a: float, b: float, corner: float = 0.0, steps: int = 3) -> Array:
    """A rectangle of half sizes `a` and `b`, its corners rounded in `steps` facets."""
    if not corner:
        return _SIGNS * (a, b)
    corner = min(corner, 0.95 * a, 0.95 * b)
    arcs = _unit_circle(4 * steps)[(np.arange(4)[:, None] * steps + np.arange(steps + 1)) % (4 * steps)]
    return (_SIGNS[:, None] * (a - corner, b - corner) + corner * arcs).reshape(-1, 2)


def middles(count: int) -> Array:
    """The middles of `count` equal lengths from -1 to 1."""
    return (2 * np.arange(count) + 1) / count - 1


def narrowed(outline: Array, z: float, narrowing: float) -> Array:
    """A level outline of half depth `z`, narrower at the rear by the fraction `narrowing`."""
    return np.c_[outline[:, 0] * (1 - narrowing * (z - outline[:, 1]) / (2 * z)), outline[:, 1]]


def symmetric(half: ArrayLike) -> Array:
    """A line of points (n, 2 or 3), followed by its mirror image in the first coordinate, backwards."""
    points = np.array(half, float)
    other = points[::-1].copy()
    other[:, 0] *= -1
    return np.concatenate([points, other[np.abs(other[:, 0]) > 1e-9]])


def _lifted(outlines: Array, axis: int, levels: ArrayLike) -> Array:
    levels = np.asarray(levels, float)
    rings = np.empty((len(levels), outlines.shape[-2], 3))
    rings[..., ACROSS[axis][0]], rings[..., ACROSS[axis][1]] = outlines[..., 0], outlines[..., 1]
    rings[..., axis] = levels[:, None]
    return rings


@njit(cache=True)
def _turn(outline: Array, a: int, b: int, c: int) -> float:
    u, v = outline[:, 0], outline[:, 1]
    return (u[b] - u[a]) * (v[c] - v[a]) - (v[b] - v[a]) * (u[c] - u[a])


@njit(cache=True)
def _ears(outline: Array) -> Array:
    """Triangles that fill a simple outline, by cutting off one empty corner after another."""
    left = list(range(len(outline)))
    area = 0.0
    for i in range(1, len(left) - 1):
        area += _turn(outline, 0, i, i + 1)
    triangles = np.zeros((len(left) - 2, 3), np.int64)
    for row in range(len(triangles)):
        for i in range(len(left)):
            a, b, c = left[i - 1], left[i], left[(i + 1) % len(left)]
            empty = _turn(outline, a, b, c) * area > 1e-16
            for p in left:
                if empty and p != a and p != b and p != c:
                    ab, bc, ca = _turn(outline, a, b, p), _turn(outline, b, c, p), _turn(outline, c, a, p)
                    empty = min(ab * area, bc * area, ca * area) < -1e-16
            if empty:
                break
        triangles[row, 0], triangles[row, 1], triangles[row, 2] = a, b, c
        left.pop(i)
    return triangles


def extrude(outline: ArrayLike, axis: int, low: float, high: float) -> Mesh:
    """A board cut to any simple outline."""
    points = np.array(outline, float, order="C")
    return outward(_lifted(points, axis, (low, high)).reshape(-1, 3), _capped(2, len(points), _ears(points)))


def pierced(outer: Array, inner: Array, axis: int, low: float, high: float) -> Mesh:
    """A board with a hole. The two outlines have their points in step."""
    return loft(_lifted(np.array([outer, outer, inner, inner]), axis, (low, high, high, low)), closed=True)


def stack(outline: Array, axis: int, levels: ArrayLike, insets: ArrayLike) -> Mesh:
    """Copies of a convex outline at `levels`, each shrunk by its inset: moulded edges, trays and rims."""
    low, high = outline.min(0), outline.max(0)
    centre, half = (low + high) / 2, (high - low) / 2
    scales = np.maximum(1 - np.asarray(insets, float)[:, None, None] / half, 0.02)
    return loft(_lifted(centre + (outline - centre) * scales, axis, levels))


def padded(outline: Array, axis: int, low: float, high: float, radius: float, dome: float = 0.0) -> Mesh:
    """A cushion: edges rounded to `radius`, and the `high` face swollen by `dome`."""
    r = min(radius, 0.48 * abs(high - low))
    step = r if high > low else -r
    levels = [low, low + 0.3 * step, low + step, high - step, high - 0.3 * step, high]
    insets = [r, 0.25 * r, 0, 0, 0.25 * r, r]
    if dome:
        levels.append(high + dome * step / r)
        insets.append(r + 0.22 * np.ptp(outline, axis=0).min())
    return stack(outline, axis, levels, insets)


def tray(outline: Array, low: float, high: float, wall: float, draft: float = 0.0) -> Mesh:
    return stack(outline, Y, (low, high, high, low + wall), (draft, 0, wall, wall + draft))


def lathe(radii: ArrayLike, levels: ArrayLike, axis: int = Y, sides: int = 12, closed: bool = False) -> Mesh:
    return loft(_lifted(np.asarray(radii, float)[:, None, None] * _unit_circle(sides), axis, levels), closed)


def hoop(radius: float, y: float, section: Array) -> Mesh:
    """A level ring."""
    return lathe(radius + section[:, 0], y + section[:, 1], sides=20, closed=True)


@njit(cache=True)
def _fillet(points: Array, radius: float) -> Array:
    line, count = np.empty((8 * len(points), points.shape[1])), 0
    for i in range(len(points)):
        before, after = points[max(i - 1, 0)] - points[i], points[min(i + 1, len(points) - 1)] - points[i]
        a, b = np.sqrt((before * before).sum()), np.sqrt((after * after).sum())
        turn = np.arccos(min(max(-(before * after).sum() / (a * b), -1.0), 1.0)) if a * b > 0 else 0.0
        steps = int(turn / SMOOTH) + 2 if turn > 0.02 else 0
        reach = min(radius, 0.48 * a, 0.48 * b)
        for step in range(steps + 1):
            t = step / max(steps, 1)
            for axis in range(points.shape[1]):
                bend = (1 - t) ** 2 * before[axis] / a + t**2 * after[axis] / b if steps else 0.0
                line[count, axis] = points[i, axis] + reach * bend
            count += 1
    return line[:count]


def fillet(points: ArrayLike, radius: float) -> Array:
    """A line of points (n, 2 or 3) with its corners rounded over `radius` each way."""
    line = np.array(points, float, order="C")
    return _fillet(line, float(radius)) if radius else line


def looped(points: ArrayLike) -> Array:
    """A closed line, as an open one that starts and ends half way along its last side."""
    line = np.array(points, float)
    middle = (line[:1] + line[-1:]) / 2
    return np.concatenate([middle, line, middle])


@njit(cache=True)
def _unit(vector: Array) -> Array:
    return vector / max(np.sqrt((vector * vector).sum()), 1e-12)


@njit(cache=True)
def _mitred(path: Array, section: Array, side: Array) -> Array:
    """Each ring slides along its stretch of the path to the plane that halves the next bend."""
    along = _unit(path[1] - path[0])
    u = _unit(side - along * (side * along).sum())
    rings = np.empty((len(path), len(section), 3))
    for k in range(len(section)):
        for a in range(3):
            v = along[a - 2] * u[a - 1] - along[a - 1] * u[a - 2]
            rings[0, k, a] = path[0, a] + section[k, 0] * u[a] + section[k, 1] * v
    for i in range(1, len(path)):
        onward = _unit(path[i + 1] - path[i]) if i + 1 < len(path) else along
        normal = along + onward
        slope = max((along * normal).sum(), 1e-6)
        for k in range(len(section)):
            reach = 0.0
            for a in range(3):
                reach += (path[i, a] - rings[i - 1, k, a]) * normal[a] / slope
            for a in range(3):
                rings[i, k, a] = rings[i - 1, k, a] + reach * along[a]
        along = onward
    return rings


def sweep(path: ArrayLike, section: Array, side: Sequence[float] | Array = (1, 0, 0)) -> Mesh:
    """A tube or bar along `path` (n, 3). The section's first coordinate starts out along `side`."""
    return loft(_mitred(np.array(path, float, order="C"), np.ascontiguousarray(section), np.array(side, float)))


def sheet(grid: Array, thickness: float) -> Mesh:
    """A surface (n, m, 3) thickened along the cross product of its two directions. Thick ones get soft edges."""
    normals = np.cross(*np.gradient(grid, axis=(0, 1)))
    normals *= thickness / np.linalg.norm(normals, axis=2, keepdims=True)
    inner, outer = grid.copy(), grid + normals
    if abs(thickness) > 0.025:
        for rim in (np.s_[[0, -1]], np.s_[1:-1, [0, -1]]):
            inner[rim] += 0.25 * normals[rim]
            outer[rim] -= 0.3 * normals[rim]
    return loft(np.concatenate([inner, outer[:, ::-1]], 1))


def shifted(mesh: Mesh, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Mesh:
    return Mesh(mesh.vertices + np.array((x, y, z)), mesh.faces)


def mirrored(mesh: Mesh, axis: int = X) -> Mesh:
    vertices = mesh.vertices.copy()
    vertices[:, axis] *= -1
    return Mesh(vertices, mesh.faces[:, ::-1].copy())


def pose(x: float = 0.0, y: float = 0.0, z: float = 0.0, axis: int = Y, angle: float = 0.0) -> Array:
    """The 4x4 transform that turns about `axis`, then moves."""
    matrix = np.eye(4)
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix[i, i] = matrix[j, j] = np.cos(angle)
    matrix[j, i], matrix[i, j] = np.sin(angle), -np.sin(angle)
    matrix[:3, 3] = x, y, z
    return matrix
