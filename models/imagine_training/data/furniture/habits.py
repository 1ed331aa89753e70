"""The habits of makers and modellers, which apply to a finished build of any family.

Each works from a piece's shape and label alone, so that copies and mirror images are treated the same.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.furniture import details
from imagine_training.data.furniture.build import Build, Piece
from imagine_training.data.furniture.contact import TOUCH, bounds, components
from imagine_training.data.furniture.shapes import ACROSS, Y, Z, box, extrude, lathe, loft, shifted

SLENDER = 2.5  # a bar is at least this many times as long as it is wide
WIDEST_FOOT = 0.1  # metres: anything wider is the edge of a board
CROWDED = 40  # pieces: past this, more detail would only push the kit over the limit
# The three ways to read the corners of a box as two opposite faces.
_OPPOSITE = np.array([[[0, 1, 2, 3], [4, 5, 6, 7]], [[0, 1, 5, 4], [3, 2, 6, 7]], [[0, 3, 7, 4], [1, 2, 6, 5]]])


def _each(b: Build, *labels: str) -> list[tuple[int, Piece]]:
    return [(i, piece) for i, piece in enumerate(b.pieces) if piece.label in labels]


def _bars(b: Build, *labels: str) -> Iterator[tuple[int, Piece, Array]]:
    """The straight, slender pieces, each with its two ends (2, k, 3), the lower one first."""
    for i, piece in _each(b, *labels):
        points = piece.mesh.vertices
        if len(points) % 2 or len(points) > 24 or len(piece.mesh.faces) != 2 * len(points) - 4:
            continue
        for ends in points[_OPPOSITE] if len(points) == 8 else [points.reshape(2, -1, 3)]:
            span = ends[1] - ends[0]
            if np.abs(span[0]).max() > SLENDER * np.ptp(ends[0], axis=0).max() and np.ptp(span, axis=0).max() < 0.08:
                yield i, piece, ends if span[:, Y].sum() >= 0 else ends[::-1]
                break


def _length(ends: Array, start: float, stop: float, scale: float = 1.0) -> Mesh:
    """The stretch of a bar between two fractions of its length."""
    rings = ends[0] + np.array([start, stop])[:, None, None] * (ends[1] - ends[0])
    centres = rings.mean(1, keepdims=True)
    return loft(centres + (rings - centres) * scale)


def _tips(mesh: Mesh, y: float) -> list[Array]:
    """The bounds (2, 3) of each small patch of a piece that lies at a height."""
    points = mesh.vertices[np.abs(mesh.vertices[:, Y] - y) < 0.007]
    if not 0 < len(points) <= 64:
        return []
    patches = [points[near] for near in components(np.abs(points[:, None] - points).max(2) < WIDEST_FOOT)]
    return [np.array([p.min(0), p.max(0)]) for p in patches if np.ptp(p, axis=0).max() < WIDEST_FOOT]


def _moved(b: Build, i: int, vertices: Array) -> None:
    b.pieces[i] = replace(b.pieces[i], mesh=Mesh(vertices, b.pieces[i].mesh.faces))


def _fit(b: Build, tips: list[Array], levels: tuple[float, float], widening: float, joins: str = "") -> None:
    """One round or square fitting at each tip."""
    if 2 < len(tips) <= 8:
        r = max(max(np.ptp(tip, axis=0).max() for tip in tips) / 2, 0.008) * widening
        one = lathe((r * b.real(0.8, 1.2), r), levels) if b.chance(0.6) else box(-r, r, *levels, -r, r)
        b.add([shifted(one, *tip.mean(0) * (1, 0, 1)) for tip in tips], "hardware", joins)


def shoe(b: Build) -> None:
    """Glides under, or ferrules round, whatever stands on the floor."""
    floor = bounds(b.meshes)[0, :, Y].min()
    tips = [tip for _, piece in _each(b, "leg", "side", "frame", "base") for tip in _tips(piece.mesh, floor)]
    _fit(b, tips, (floor - b.size(0.002, 0.02), floor + 0.001 + b.maybe(0.5, 0.008, 0.05)), b.real(0.85, 1.3))


def cap(b: Build) -> None:
    """Caps or mounting plates on the heads of the tallest legs."""
    if legs := [piece.mesh for _, piece in _each(b, "leg")]:
        y = bounds(legs)[1, :, Y].max()
        widening = b.choose({b.real(1.05, 1.3): 1, b.real(1.6, 3): 1})
        levels = (y - b.size(0.003, 0.03 / widening**2), y + 0.002)
        _fit(b, [tip for mesh in legs for tip in _tips(mesh, y)], levels, widening, "deck")


def bracket(b: Build) -> None:
    """Corner blocks or gussets inside the heads of the legs."""
    reach, t, flat = b.size(0.04, 0.12), b.size(0.003, 0.03), b.chance(0.5)
    for _, _, ends in list(_bars(b, "leg")):
        x, y, z = ends[1].mean(0)
        if min(abs(x), abs(z), y / 2) > reach:
            u, v = x - np.copysign(reach, x), z - np.copysign(reach, z)
            block = extrude([(x, z), (u, z), (x, v)], Y, y - t, y)
            b.add(
                block if flat else extrude([(x, y), (u, y), (x, y - reach)], Z, z - t / 2, z + t / 2),
                "hardware",
                "deck",
            )


def telescope(b: Build) -> None:
    """Legs in two or three lengths, stacked or sliding one inside the next."""
    cuts = b.choose({(0, b.real(0.12, 0.85), 1): 3, (0, 0.5, 1): 1, (0, 1 / 3, 2 / 3, 1): 0.7})
    step, lap = b.choose({1.0: 3, b.real(0.7, 0.9): 3, b.real(1.1, 1.3): 1}), b.maybe(0.6, 0.02, 0.2)
    for i, piece, ends in list(_bars(b, "leg")):
        if ends[1, 0, Y] - ends[0, 0, Y] > 0.2:
            b.pieces[i] = replace(piece, mesh=_length(ends, cuts[-2], 1))
            for k in range(len(cuts) - 2):
                b.add(_length(ends, cuts[k], cuts[k + 1] + lap * (step != 1), step ** (len(cuts) - 2 - k)), "leg")


def tenon(b: Build) -> None:
    """Tenons or dowel stubs on those ends of bars that meet another piece."""
    reach, scale, dowels = b.real(0.008, 0.02), b.real(0.35, 0.75), b.chance(0.4)
    low, high = bounds(b.meshes)
    for i, piece, ends in list(_bars(b, *b.choose({("rail", "back"): 3, ("leg",): 1, ("rail", "back", "leg"): 2}))):
        stubs = []
        for end, other in (ends, ends[::-1]):
            centre = end.mean(0)
            out = centre - other.mean(0)
            out *= reach / np.linalg.norm(out)
            if ((low < centre + out * 0.8) & (centre + out * 0.8 < high)).all(1).sum() > 0:
                rings = [centre + (end - centre) * scale]
                size = np.ptp(end, axis=0)
                if dowels and size[Y] > 0.03 and len(end) == 4:
                    pin = (end - centre) * 0.008 / np.maximum(size, 0.016)
                    rings = [centre + pin + (0, side * size[Y] / 4, 0) for side in (-1, 1)]
                stubs += [loft(np.array([ring, ring + out])) for ring in rings]
        b.pieces[i] = replace(piece, mesh=joined([piece.mesh, *stubs]))


def cover(b: Build) -> None:
    """An inlay, a veneer or a pad on the flat face of each top, seat, shelf or door."""
    labels = b.choose({("top", "seat"): 4, ("top", "seat", "shelf"): 1, ("door", "drawer"): 1})
    axis, t, scale = Z if "door" in labels else Y, b.size(0.0002, 0.012), 1 - b.maybe(0.65, 0.02, 0.25)
    for _, piece in _each(b, *labels):
        level = piece.mesh.vertices[:, axis].max()
        face = piece.mesh.vertices[piece.mesh.vertices[:, axis] > level - 1e-9][:, ACROSS[axis]]
        if len(face) > 3 and np.linalg.eigvalsh(np.cov(face.T))[0] > 1e-3:
            order, centre = ConvexHull(face).vertices, face.mean(0)
            if len(order) == len(face):
                b.add(extrude(centre + (face[order] - centre) * scale, axis, level, level + t), piece.label)


def edge(b: Build) -> None:
    """Loose lips round, or rails under, each rectangular shelf or top."""
    t, deep, rise = b.size(0.002, 0.02), b.size(0.015, 0.06), b.choose({0.0: 2, 0.5: 1, 0.9: 2})
    which = b.pick(all=3, ends=1.5, sides=1, front=1)
    for _, piece in _each(b, *b.choose({("shelf",): 3, ("shelf", "top"): 1, ("top",): 1})):
        (x0, _, z0), (x1, y, z1) = bounds([piece.mesh])[:, 0]
        if len(piece.mesh.vertices) == 8:
            ys = (y - deep * (1 - rise), y + deep * rise)
            ends = [box(x0, x1, *ys, z1 - t, z1 + 0.001), box(x0, x1, *ys, z0 - 0.001, z0 + t)]
            sides = [box(u, u + t, *ys, z0 + t, z1 - t) for u in (x0 - 0.001, x1 - t + 0.001)]
            b.add({"all": ends + sides, "ends": ends, "sides": sides, "front": ends[:1]}[which], "rail")


def separate(b: Build) -> None:
    """Handles, castors and other small clusters, in the solids that they were made from."""
    labels = {("handle", "hardware", "leg"): 4, ("side", "back", "rail", "arm"): 1.5, ("shelf", "top", "seat"): 1}
    for i, piece in _each(b, *b.choose(labels)):
        vertices, faces = piece.mesh.vertices, piece.mesh.faces
        breaks = np.maximum.accumulate(faces.max(1))[:-1] < np.minimum.accumulate(faces.min(1)[::-1])[-2::-1]
        if 0 < breaks.sum() < 14:
            solids = [
                Mesh(vertices[f.min() : f.max() + 1], f - f.min()) for f in np.split(faces, np.flatnonzero(breaks) + 1)
            ]
            b.pieces[i] = replace(piece, mesh=solids[0])
            b.add(solids[1:], piece.label)


def ease(b: Build) -> None:
    """Pieces cut a little short, or long enough to sink into their neighbours."""
    change = b.choose({-b.real(0.3, 0.9) * TOUCH: 1, b.real(0.003, 0.012): 1})
    for i, piece in _each(b, *b.choose({("rail",): 2, ("shelf",): 2, ("rail", "shelf", "back", "base"): 2})):
        low, high = bounds([piece.mesh])[:, 0]
        size = high - low
        stretch = 1 + 2 * change * (size > max(0.1, size.max() * 0.7)) * (1, 0, 1) / np.maximum(size, 0.1)
        _moved(b, i, (low + high) / 2 + (piece.mesh.vertices - (low + high) / 2) * stretch)


def vary(b: Build) -> None:
    """Near twins: shelves of unequal depth, and rear rails or legs that are not quite the front ones."""
    rear, step, label = 1 + b.real(0.04, 0.3) * b.choose({1: 1, -1: 1}), b.real(0.02, 0.1), b.pick(rail=3, leg=1)
    for i, piece in _each(b, "shelf", label):
        low, high = bounds([piece.mesh])[:, 0]
        if piece.label == "shelf":
            _moved(b, i, low + (piece.mesh.vertices - low) * (1, 1, 1 - step * min(high[Y], 2)))
        elif "rear" in piece.joins:
            about = np.array([(low[0] + high[0]) / 2, high[Y], high[Z]])
            _moved(
                b, i, about + (piece.mesh.vertices - about) * ((1, rear, 1) if label == "rail" else (1, 1, rear**0.5))
            )


def overhang(b: Build) -> None:
    """A top that reaches further at the front, the rear or the ends."""
    wide, deep, towards = 1 + b.maybe(0.5, 0.02, 0.2), b.real(0.03, 0.2), b.choose({1: 2, -1: 1})
    if tops := _each(b, "top"):
        z = np.abs(bounds([piece.mesh for _, piece in tops])[..., Z]).max()
        for i, piece in tops:
            _moved(b, i, piece.mesh.vertices * (wide, 1, 1 + deep) + (0, 0, towards * deep * z))


def slant(b: Build) -> None:
    """A chair that slopes, narrows or leans as a whole, so that no front piece is the twin of a rear one."""
    slope, flare, lean = b.maybe(0.7, 0.08, 0.35), b.maybe(0.5, 0.08, 0.35), b.maybe(0.4, 0.02, 0.12)
    if _each(b, "seat") and _each(b, "back") and not any("column" in piece.joins for piece in b.pieces):
        for i, mesh in enumerate(b.meshes):
            x, y, z = mesh.vertices.T
            _moved(b, i, np.stack([x * (1 + flare * z), y * (1 + slope * z), z - lean * y], 1))


def attach(b: Build) -> None:
    """Castors, feet and other small fittings come fixed to the one piece that is nearest."""
    low, high = bounds(b.meshes)
    small = np.array([piece.label in ("hardware", "handle", "leg") for piece in b.pieces]) & (
        (high - low).max(1) < 0.11
    )
    if small.any() and not small.all():
        centres = (low + high)[small, None] / 2
        hosts = (np.maximum(low - centres, centres - high).max(2) + small).argmin(1)
        for i, host in zip(np.flatnonzero(small), hosts, strict=True):
            b.pieces[host] = replace(b.pieces[host], mesh=joined([b.pieces[host].mesh, b.pieces[i].mesh]))
        b.pieces = [piece for piece, gone in zip(b.pieces, small, strict=True) if not gone]


def regroup(b: Build) -> None:
    """Any few of the sub-assemblies, in any order, in place of the family's usual kits."""
    if joins := dict.fromkeys((join for piece in b.pieces for join in piece.joins), 1.0):
        b.kit = [b.choose(joins) for _ in range(b.count(1, 4))]


def fuse(b: Build) -> None:
    """One body, less the fronts and one or two other kinds of piece."""
    others = {"leg": 4, "seat": 2, "top": 2, "shelf": 1.5, "back": 1, "arm": 1, "base": 1}
    apart = {"door", "drawer", "handle", "hardware", "other", b.choose(others), b.choose(others)}
    b.pieces = [p if p.label in apart else replace(p, joins=("whole",)) for p in b.pieces]
    b.kit.insert(0, "whole")


# How often each habit shows in a flat pack and in a loose build, in the order in which they are applied.
_SHARES: dict[Callable[[Build], None], tuple[float, float]] = {
    details.crown: (0.05, 0.16), details.furnish: (0.005, 0.04), details.respace: (0.14, 0.14),
    details.split: (0.07, 0.07), details.lose: (0.03, 0.03), details.profile: (0.22, 0.2),
    details.scallop: (0.03, 0.07), details.channel: (0.06, 0.04), details.notch: (0.15, 0.05),
    details.batten: (0.08, 0.08), details.rebate: (0.1, 0.01), details.sink: (0.08, 0.3),
    details.graft: (0.025, 0.025), regroup: (0.1, 0.05), fuse: (0.04, 0.12), overhang: (0.12, 0.12),
    vary: (0.15, 0.15), ease: (0.15, 0.3), separate: (0.02, 0.4), shoe: (0.03, 0.22), cap: (0.02, 0.12),
    attach: (0.35, 0.12), bracket: (0.03, 0.06), telescope: (0.04, 0.07), cover: (0.03, 0.15), edge: (0.02, 0.1),
    tenon: (0.2, 0.04), slant: (0.18, 0.18),
}  # fmt: skip


def apply(b: Build) -> None:
    for habit, shares in _SHARES.items():
        if b.chance(shares[b.loose]) and len(b.pieces) < CROWDED:
            habit(b)
