"""Parts that were designed to join carry the same marks: a dowel's two holes, a tenon and its mortise, a cut's edges.

A part's marks are the rows of one array, the largest first, so that a kernel can merge two parts' lists.
"""

import numpy as np
from numba import njit

from imagine_models.assembly.describe import PartDescription
from imagine_models.assembly.scene import Scene, detailed
from imagine_models.geometry.curves import Curves, find_curves
from imagine_models.geometry.exact import EXACT
from imagine_models.geometry.mesh import Array, Mesh

# Three columns each. The longest axis and the normal of a mark's plane are as long as they are well defined.
CENTRE, AXIS, NORMAL, FACING, SIZE = range(0, 15, 3)
TOLERANCE, WEIGHT, OUTER, SENSE, CONCAVE, GROUP, PART, COLUMNS = range(15, 23)
NO_MARKS = np.empty((0, COLUMNS))
# In the kit's unit. Only an exact match makes an edge special, while a peg has some play in its hole.
EDGE_PLAY, RIM_PLAY, SHORTEST = 3e-5, 7e-4, 0.002
STRAY, USUAL = 0.15, 0.08  # how far apart the search may have left two marks, and how far it often does
ASKEW = 0.3  # radians, likewise
ALIKE_FACING = 0.4  # parts would overlap if marks met whose normals agree more than this, or that are both concave
RIM = 2.0  # a rim's weight, in edges
FLUSH = 0.2  # what is left of it on the boxes of both parts, since boards of one width need not join
SIDES = 30  # more edges of one length are a circle's, which its rim stands for
MOST_MARKS, MOST_FACES = 800, 200_000  # edges, or rims, of a part; and faces looked at in the whole kit
MOST_PAIRS, MOST_SETS = 300, 24  # in one comparison


def _rows(curves: Curves, half: Array, rims: bool) -> Array:
    order = np.argsort(curves.length, kind="stable")
    lengths = curves.length[order]
    repeats = np.searchsorted(lengths, lengths + EDGE_PLAY) - np.searchsorted(lengths, lengths - EDGE_PLAY)
    kept = order[(lengths > SHORTEST) & (rims | (repeats <= SIDES))][-MOST_MARKS:]
    _, centre, covariance, facing, sense, concave = (column[kept] for column in curves)
    variances, axes = np.linalg.eigh(covariance)
    size, rows = np.sqrt(np.abs(variances))[:, ::-1], np.zeros((len(centre), COLUMNS))
    distinct = -np.diff(size)
    rows[:, :TOLERANCE] = np.c_[centre, axes[..., 2] * distinct[:, :1], axes[..., 0] * distinct[:, 1:], facing, size]
    rows[:, TOLERANCE], rows[:, WEIGHT], rows[:, SENSE] = (RIM_PLAY, RIM, sense) if rims else (EDGE_PLAY, 1, 0)
    rows[:, CONCAVE] = concave
    # A straight line reaches the root of three times its deviation.
    reach = np.abs(centre) + np.sqrt(3 * np.abs(np.einsum("kii->ki", covariance)))
    rows[:, OUTER] = (reach > half * (0.9 if rims else 1) - 1e-3).all(1)
    return rows


def by_size(marks: Array) -> Array:
    return marks[np.argsort(-marks[:, SIZE], kind="stable")]


def _own_marks(mesh: Mesh, shape: PartDescription, unit: float) -> Array:
    (edges, rims), half = find_curves(detailed(mesh, shape, unit)), shape.size / unit / 2
    return by_size(np.concatenate([_rows(edges, half, False), _rows(rims, half, True)]))


def kit_marks(scene: Scene) -> list[Array]:
    """Each part's marks (K, COLUMNS), in its frame, of a size that some part of another group has too."""
    kit, found, faces = scene.kit, dict[Mesh, Array](), 0
    for mesh, shape in sorted(
        dict(zip(scene.meshes, kit.shapes, strict=True)).items(), key=lambda one: len(one[0].faces)
    ):
        faces += len(mesh.faces)
        found[mesh] = _own_marks(mesh, shape, kit.unit) if faces <= MOST_FACES else NO_MARKS
    marks = np.concatenate([found[mesh] for mesh in scene.meshes])
    owner = np.repeat(np.arange(len(scene.meshes)), [len(found[mesh]) for mesh in scene.meshes])
    marks[:, GROUP], marks[:, PART] = kit.group[owner], owner

    low, high, groups = marks[:, SIZE] - marks[:, TOLERANCE], marks[:, SIZE] + marks[:, TOLERANCE], np.zeros(len(marks))
    for group in np.unique(kit.group):
        sizes = np.sort(marks[marks[:, GROUP] == group, SIZE])
        groups += np.searchsorted(sizes, low) < np.searchsorted(sizes, high)
    # An edge as long as many parts' is a standard thickness, and says little.
    marks[:, WEIGHT] *= np.where(marks[:, TOLERANCE] == EDGE_PLAY, (3 / groups) ** 0.7, 1)
    return [marks[(groups > 1) & (owner == part)] for part in range(len(scene.meshes))]


def posed(marks: Array, pose: Array) -> Array:
    rows = marks.copy()
    rows[:, :SIZE] = (marks[:, :SIZE].reshape(-1, 3) @ pose[:3, :3].T).reshape(-1, SIZE)
    rows[:, :AXIS] += pose[:3, 3]
    return rows


def landmarks(marks: Array, like: Array) -> Array:
    """Three points on each mark (3K, 3) that fix it as far as its shape does, on the sides where `like` has them."""
    arms = marks[:, AXIS:FACING].reshape(-1, 2, 3)
    arms = arms * np.sign((arms * like[:, AXIS:FACING].reshape(-1, 2, 3)).sum(2, keepdims=True))
    return (marks[:, None, :AXIS] + np.concatenate([0 * arms[:, :1], 2 * arms], 1)).reshape(-1, 3)


@njit(cache=True, nogil=True, fastmath=EXACT)
def _dot(one: Array, i: int, other: Array, j: int, at: int) -> float:
    return one[i, at] * other[j, at] + one[i, at + 1] * other[j, at + 1] + one[i, at + 2] * other[j, at + 2]


@njit(cache=True, nogil=True, fastmath=EXACT)
def _apart(one: Array, i: int, other: Array, j: int, at: int) -> float:
    x, y, z = one[i, at] - other[j, at], one[i, at + 1] - other[j, at + 1], one[i, at + 2] - other[j, at + 2]
    return np.sqrt(x * x + y * y + z * z)


@njit(cache=True, nogil=True, fastmath=EXACT)
def _congruent(one: Array, other: Array) -> Array:
    """Pairs (P, 2) of marks that are the same shape, face each other and nearly meet."""
    pairs, count, first = np.empty((MOST_PAIRS, 2), np.int64), 0, 0
    for i in range(len(one)):
        play = one[i, TOLERANCE]
        while first < len(other) and other[first, SIZE] > one[i, SIZE] + RIM_PLAY:
            first += 1
        for j in range(first, len(other)):
            if other[j, SIZE] < one[i, SIZE] - play or count == MOST_PAIRS:
                break
            if other[j, TOLERANCE] != play or one[i, GROUP] == other[j, GROUP] or one[i, SENSE] * other[j, SENSE] < 0:
                continue
            if _apart(one, i, other, j, CENTRE) < STRAY and _apart(one, i, other, j, SIZE) < play:
                fits = _dot(one, i, other, j, FACING) < ALIKE_FACING and not one[i, CONCAVE] * other[j, CONCAVE]
                for at in (AXIS, NORMAL):
                    squared = _dot(one, i, one, i, at)
                    off = squared + _dot(other, j, other, j, at) - 2 * abs(_dot(one, i, other, j, at))
                    fits &= off < ASKEW**2 * squared + play**2
                pairs[count, 0], pairs[count, 1] = i, j
                count += fits
    return pairs[:count]


@njit(cache=True, nogil=True, fastmath=EXACT)
def _agree(one: Array, other: Array, i: int, j: int, k: int, m: int) -> bool:
    """Whether one small motion can take mark j to mark i, and mark m to mark k."""
    length, play = _apart(one, i, one, k, CENTRE), 2 * max(one[i, TOLERANCE], one[k, TOLERANCE])
    if i == k or j == m or abs(length - _apart(other, j, other, m, CENTRE)) > play:
        return False
    swing = 0.0
    for a in range(3):
        swing += (one[i, a] - one[k, a] - other[j, a] + other[m, a]) ** 2
    agree = np.sqrt(swing) <= ASKEW * length + play
    for at in (AXIS, NORMAL):
        here = there = 0.0
        for a in range(3):
            here += (one[i, a] - one[k, a]) * one[k, at + a]
            there += (other[j, a] - other[m, a]) * other[m, at + a]
        agree &= abs(abs(here) - abs(there)) <= play * (2 * length + np.sqrt(_dot(one, k, one, k, at)))
    return agree


@njit(cache=True, nogil=True, fastmath=EXACT)
def coinciding(one: Array, other: Array) -> tuple[float, Array]:
    """The best set of pairs (P, 2) of posed marks that one small motion brings together, after its evidence: the
    logarithm of their weight, less a cost for how far they are apart.
    """
    pairs = _congruent(one, other)
    best, chosen, used, members = -np.inf, pairs[:0], np.zeros(len(pairs), np.bool_), np.empty(len(pairs), np.int64)
    for _ in range(MOST_SETS):
        if used.all():
            break
        start, count, weight, distance = used.argmin(), 0, 0.0, 0.0
        for step in range(len(pairs)):
            index, met = (start + step) % len(pairs), 0
            i, j = pairs[index, 0], pairs[index, 1]
            while met < count and _agree(one, other, i, j, pairs[members[met], 0], pairs[members[met], 1]):
                met += 1
            if met == count:
                members[count], used[index], count = index, True, count + 1
                weight += one[i, WEIGHT] * (FLUSH if one[i, OUTER] and other[j, OUTER] else 1)
                distance += _apart(one, i, other, j, CENTRE)
        evidence = np.log(weight) - np.log1p(distance / count / USUAL)
        if evidence > best:
            best, chosen = evidence, pairs[members[:count]]
    return best, chosen
