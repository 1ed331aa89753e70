"""Poses from point-pair voting (Drost et al. 2010), on fracture surfaces and on break edges.

A mark is a point with a frame. Two marks give a key that no rigid motion changes. Each pair of marks on the moving
piece, turned inside out, votes for the pairs on the fixed piece with the same key: for which mark is its own first
one, and for the turn about that mark's normal.
"""

from typing import Any, NamedTuple

import numpy as np

from imagine_models.fragments.cloud import unit
from imagine_models.fragments.edges import SIDE_ROUGHNESS, SIDES
from imagine_models.fragments.index import AREA, FINE, NORMAL, SPREAD, WEIGHT, PieceIndex
from imagine_models.fragments.relief import spread_order
from imagine_models.fragments.vectors import Vector, cross, dot, kernel, plus, put, scaled
from imagine_models.geometry.mesh import Array

MARKS = 1024  # a table's entry is 16 bits: 6 for the turn and 10 for the mark
TURNS = 32  # bins in the tally
PEAKS = 3  # poses that each voting mark proposes
BUCKETS = 1 << 16
AXIS, FOLD = 6, 9  # rows of the marks, after position and normal: a tangent, and on edges the cosine of the fold
SMOOTHEST_BREAK = 0.4  # a side is no break if it has under this share of the other side's roughness
FOLDS_MATCH = 0.5  # the two folds along a seam have opposite cosines, to within this

f32: Any = np.float32  # one double in a loop would halve its vector width


class Bins(NamedTuple):
    """How pairs are keyed. `length` is a distance bin, `lengths` their number, and the rest bins per unit of sine."""

    length: float
    lengths: float
    slope: float
    twist: float
    bearing: float


# Lengths are in steps between marks. Finer bins lose votes to noise, and longer pairs seldom lie within one join.
FACE_BINS, FACE_CROWD = Bins(length=1.4, lengths=6.5, slope=7.0, twist=6.0, bearing=0.0), 500
EDGE_BINS, EDGE_CROWD = Bins(length=1.2, lengths=11.0, slope=3.5, twist=2.5, bearing=2.2), 120


class Voter(NamedTuple):
    """`marks` (10, n), the same as a neighbour would have them, and the first `MARKS` marks' pairs, by key."""

    marks: Array
    mirrored: Array
    bins: Bins
    starts: Array
    entries: Array
    extent: float


@kernel
def _column(marks: Array, first: int, index: int) -> Vector:
    return marks[first, index], marks[first + 1, index], marks[first + 2, index]


@kernel
def _keys(marks: Array, first: int, count: int, bins: Bins, keys: Array, turns: Array) -> None:
    """The key (or -1) and the turn of mark `first` with each of `count` marks. Without branches, so it vectorises."""
    origin, normal, axis = _column(marks, 0, first), _column(marks, NORMAL, first), _column(marks, AXIS, first)
    side = cross(normal, axis)
    per_length, lengths = f32(1 / bins.length), f32(bins.lengths)
    slope, twist, bearing = f32(bins.slope), f32(bins.twist), f32(bins.bearing)
    tiny, one, middle = f32(1e-6), f32(1), f32(15.5)
    for j in range(count):
        chord = scaled((marks[0, j] - origin[0], marks[1, j] - origin[1], marks[2, j] - origin[2]), per_length)
        length = np.sqrt(dot(chord, chord) + tiny)
        chord = scaled(chord, one / length)
        other, across = (marks[3, j], marks[4, j], marks[5, j]), cross(normal, chord)
        tangent = (marks[6, j], marks[7, j], marks[8, j])
        x, y = dot(chord, axis), dot(chord, side)
        ratio = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + tiny)
        turn = ratio * (f32(8) + f32(2.78) * (one - ratio))  # the arctangent, in 64ths of a circle
        turn = f32(16) - turn if abs(y) > abs(x) else turn
        turn = f32(32) - turn if x < 0 else turn
        turn = f32(64) - turn if y < 0 else turn
        key = np.int32(length) * 2 + (dot(normal, other) > 0)
        key = key * 31 + np.int32(dot(normal, chord) * slope + middle)
        key = key * 31 + np.int32(dot(other, chord) * slope + middle)
        key = key * 31 + np.int32(dot(other, across) * twist + middle)
        key = key * 31 + np.int32(x * bearing + middle)
        key = key * 31 + np.int32(dot(tangent, chord) * bearing + middle)
        key = key * 4 + (y * bearing > 0) * 2 + (dot(tangent, across) * bearing > 0)
        bucket = (key * 0x9E3779B1 & 0xFFFFFFFF) >> 16  # Fibonacci hashing
        keys[j] = bucket if (length > one) & (length < lengths) else -1
        turns[j] = (np.int32(turn) & 63) << 10


@kernel
def _table(marks: Array, bins: Bins, crowd: int) -> tuple[Array, Array]:
    """Pairs sorted by key. A key with more than `crowd` pairs, as on a plane, tells nothing and is left out."""
    count = min(marks.shape[1], MARKS)
    keys, turns = np.empty((count, count), np.int32), np.empty((count, count), np.int32)
    sizes, starts = np.zeros(BUCKETS + 1, np.int32), np.zeros(BUCKETS + 1, np.int32)
    for i in range(count):
        _keys(marks, i, count, bins, keys[i], turns[i])
        for key in keys[i]:
            if key >= 0:
                sizes[key] += 1
    for key in range(BUCKETS):
        sizes[key] *= sizes[key] <= crowd
        starts[key + 1] = starts[key] + sizes[key]
    entries = np.empty(starts[BUCKETS], np.uint16)
    for i in range(count):
        for j in range(count):
            key = keys[i, j]
            if key >= 0 and sizes[key]:
                sizes[key] -= 1
                entries[starts[key] + sizes[key]] = turns[i, j] + i
    return starts, entries


@kernel
def _pose(fixed: Array, i: int, moving: Array, j: int, turn: float, pose: Array) -> None:
    """Lay mark `j` on mark `i`, turned about its normal."""
    normal, axis = _column(fixed, NORMAL, i), _column(fixed, AXIS, i)
    axis = plus(scaled(axis, np.cos(turn)), cross(normal, axis), np.sin(turn))
    side = cross(normal, axis)
    own_normal, own_axis = _column(moving, NORMAL, j), _column(moving, AXIS, j)
    for k in range(3):
        line = plus(plus(scaled(own_normal, normal[k]), own_axis, axis[k]), cross(own_normal, own_axis), side[k])
        put(pose, k, 0, line)
        pose[k, 3] = fixed[k, i] - dot(line, _column(moving, 0, j))
    pose[3, 3] = 1


@kernel
def _tally(starts: Array, entries: Array, keys: Array, turns: Array, ends: Array, cells: Array) -> None:
    """Count one mark's votes into `cells`, which is (`TURNS`, `MARKS`) flattened. Overwrites `keys` and `turns`."""
    pairs = 0
    for k in range(len(keys)):
        key = keys[k]
        keys[np.uint64(pairs)], turns[np.uint64(pairs)] = key, turns[k]
        pairs += key >= 0
    for k in range(pairs):  # a loop of its own, so that these reads from all over the table wait side by side
        keys[k], ends[k] = starts[keys[k]], starts[keys[k] + 1]
    for k in range(pairs):
        start, end, turn = np.uint64(keys[k]), np.uint64(ends[k]), turns[k]
        size = end - start
        weight = 2 + (size < 128) + (size < 64) + (size < 32) + (size < 16) + (size < 8)  # rare keys say more
        for at in range(start, end):
            entry = entries[at] - turn
            cells[np.uint64((entry >> 1 & 0x7C00) | (entry & 0x3FF))] += weight


@kernel
def _voted(fixed: Voter, marks: Array, count: int, references: int) -> tuple[Array, Array]:
    """`PEAKS` poses, and their merit, for each of the first `references` marks, paired with the first `count`."""
    poses, merits = np.zeros((references * PEAKS, 4, 4)), np.zeros(references * PEAKS)
    keys, turns, ends = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int32)
    tally, merit = np.zeros((TURNS, MARKS), np.uint16), np.zeros(MARKS, np.int32)
    best, total, folds = np.empty(MARKS, np.uint16), np.empty(MARKS, np.uint16), fixed.marks[FOLD]
    width = min(-(-len(folds) // 64) * 64, MARKS)  # the columns in use, rounded up to whole vectors
    for j in range(references):
        for turn in range(TURNS):
            for i in range(width):
                tally[turn, i] = 0
        _keys(marks, j, count, fixed.bins, keys, turns)
        _tally(fixed.starts, fixed.entries, keys, turns, ends, tally.ravel())
        best[:] = 0
        total[:] = 0
        for turn in range(TURNS):
            for i in range(width):
                best[i] = max(best[i], np.uint16(tally[turn, i] + tally[(turn + 1) % TURNS, i]))
                total[i] += tally[turn, i]
        for i in range(min(len(folds), MARKS)):
            # Some marks draw votes at every turn, so a peak counts by how far it stands above chance.
            chance = f32(total[i]) * f32(2 / TURNS)
            excess = f32(64) * (f32(best[i]) - chance) / np.sqrt(f32(1) + f32(0.2) * chance)
            merit[i] = np.int32(excess) * (abs(folds[i] - marks[FOLD, j]) < f32(FOLDS_MATCH))
        for slot in range(j * PEAKS, (j + 1) * PEAKS):
            top = np.int32(0)
            for i in range(width):
                top = max(top, np.int32(merit[i] * MARKS + i))
            merits[slot], i = divmod(int(top), MARKS)
            most, merit[i] = best[i], 0
            for turn in range(TURNS):
                following = tally[(turn + 1) % TURNS, i]
                if most and tally[turn, i] + following == most:
                    _pose(fixed.marks, i, marks, j, (turn + 0.25 + following / most) * 2 * np.pi / TURNS, poses[slot])
    return poses, merits


def proposals(fixed: Voter, moving: Voter, references: int, keep: int) -> Array:
    """The `keep` poses (n, 4, 4) of the moving piece with most votes from its first `references` marks."""
    # As many of the moving piece's marks as make them as dense as the fixed piece's.
    count = min(int(MARKS * moving.extent / fixed.extent) + MARKS // 8, moving.marks.shape[1])
    poses, votes = _voted(fixed, moving.mirrored, count, min(references, count))
    best = np.argsort(-votes, kind="stable")[:keep]
    return poses[best[votes[best] > 0]]


def _voter(marks: Array, mirror: list[int], bins: Bins, crowd: int, extent: float) -> Voter:
    columns = np.ascontiguousarray(marks.T, f32)
    mirrored = columns.copy()
    mirrored[mirror] *= -1
    return Voter(columns, mirrored, bins, *_table(columns, bins, crowd), extent)


def face_voter(index: PieceIndex) -> Voter:
    """Marks on the surface, most where it is rough. A neighbour has them with opposite normals."""
    surfels = index.surfels[:SPREAD].astype(float)
    extent = float(index.surfels[:, AREA].astype(float) @ index.surfels[:, WEIGHT])
    step = max((extent / MARKS) ** 0.5, 0.9 * index.spacing)
    normals = surfels[:, NORMAL:FINE]
    axes = unit(np.cross(normals, np.eye(3)[np.abs(normals).argmin(1)]))
    marks = np.c_[surfels[:, :NORMAL], normals, axes, np.zeros(len(normals))]
    bins = FACE_BINS._replace(length=FACE_BINS.length * step)
    return _voter(marks, [3, 4, 5], bins, FACE_CROWD, MARKS * step**2)


def edge_voter(index: PieceIndex) -> Voter:
    """A mark on each side of a ridge that could be the outer one, its tangent pointing over the break.

    A neighbour has the same normal there, the opposite tangent and the complementary fold.
    """
    ridges = index.ridges.astype(float)
    outer, broken = (np.concatenate([ridges[:, side : side + 3] for side in sides]) for sides in (SIDES, SIDES[::-1]))
    roughness = ridges[:, SIDE_ROUGHNESS] + 0.03
    rougher = (roughness[:, ::-1] / roughness).T.ravel()
    fold = np.vecdot(outer, broken)[:, None]
    marks = np.c_[np.tile(ridges[:, :3], (2, 1)), outer, unit(broken - fold * outer), fold]
    likely = rougher > SMOOTHEST_BREAK
    weights = np.minimum(rougher, 2) * (1.2 - np.abs(fold[:, 0]))
    marks = marks[likely][spread_order(marks[likely, :3], weights[likely], MARKS)]
    step = max(index.spacing, index.area**0.5 / 60)
    return _voter(marks, [6, 7, 8, 9], EDGE_BINS._replace(length=EDGE_BINS.length * step), EDGE_CROWD, 1.0)
