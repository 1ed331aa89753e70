"""Habits that recut the plain boards of a finished build, or set more things on it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.furniture.build import Build, Piece
from imagine_training.data.furniture.contact import bounds
from imagine_training.data.furniture.panels import crested, cushion, end_outline, front_panel, slatted
from imagine_training.data.furniture.shapes import (
    ACROSS,
    X,
    Y,
    Z,
    box,
    extrude,
    fillet,
    lathe,
    oval,
    pierced,
    pose,
    rectangle,
    shifted,
    symmetric,
    tray,
)

SQUARE = 0.85  # how far a top must reach into the corners of its box: a disc reaches 0.71


def _boards(b: Build, *labels: str) -> Iterator[tuple[int, Piece, Array, Array]]:
    """The pieces that are square boxes, each with its lowest and highest corner."""
    for i, piece in enumerate(list(b.pieces)):
        points = piece.mesh.vertices
        if piece.label in labels and len(points) == 8:
            low, high = points.min(0), points.max(0)
            if np.minimum(points - low, high - points).max() < 1e-6:
                yield i, piece, low, high


def _between(low: Array, high: Array) -> Mesh:
    return box(low[X], high[X], low[Y], high[Y], low[Z], high[Z])


def profile(b: Build) -> None:
    """Sides cut for a skirting board, for toes or into feet, rounded at the head, or panelled."""
    style = b.pick(skirting=2, toes=2, feet=2.5, rounded=1.2, panelled=2, slatted=0.5)
    u, v, floor = b.size(0.012, 0.07), b.real(0.05, 0.11), bounds(b.meshes)[0, :, Y].min()
    cut: dict[tuple[float, float], Mesh] = {}
    for i, piece, low, high in _boards(b, "side"):
        (t, h, d), (x, _, z) = high - low, (low + high) / 2
        if t > 0.06 or min(h, d) < 0.18 or (style in ("skirting", "toes", "feet") and low[Y] > floor + 0.001):
            continue
        key, r = (round(h, 4), round(d, 4)), d / 2
        if key not in cut:
            if style == "panelled":
                cut[key] = front_panel("framed", r, h / 2, t, v).moved(pose(-t / 2, h / 2, 0, Y, np.pi / 2))
            elif style == "slatted":
                cut[key] = joined(slatted(b, X, -r, r, 0, h, -t / 2, t / 2))
            else:
                outline = np.array([(r, v), (r - u, v), (r - u, 0), (-r, 0), (-r, h), (r, h)])
                if style == "feet":
                    outline = end_outline(b, r, r, h)
                elif style == "rounded":
                    outline = np.array([*fillet([(r, 0), (r, h), (-r, h)], u), (-r, 0)])
                cut[key] = extrude(outline * (-1 if style == "skirting" else 1, 1), X, -t / 2, t / 2)
        place = pose(x, low[Y], z) @ np.diag([np.copysign(1, x), 1, 1, 1])
        b.pieces[i] = replace(piece, mesh=cut[key].moved(place))


def scallop(b: Build) -> None:
    """Deep rails with a wavy lower edge."""
    waves, depth, t = b.count(1, 4), b.real(0.25, 0.55), np.linspace(-1, 1, 13)
    for i, piece, low, high in _boards(b, "rail"):
        size, centre = high - low, (low + high) / 2
        along, across = (X, Z) if size[X] > size[Z] else (Z, X)
        if size[across] < 0.035 < size[Y] < size[along] / 2:
            rise = depth * size[Y] * (1 - t**4) * (0.7 + 0.3 * np.cos(np.pi * waves * t))
            edge = np.stack([centre[along] + t * size[along] / 2, low[Y] + rise], 1)
            outline = [*edge, (high[along], high[Y]), (low[along], high[Y])]
            b.pieces[i] = replace(piece, mesh=extrude(outline, across, low[across], high[across]))


def channel(b: Build) -> None:
    """Rails or legs of folded steel, L or U in section, open towards the middle."""
    t, closed = b.size(0.002, 0.006), b.chance(0.5)
    for i, piece, low, high in _boards(b, b.pick(rail=3, leg=1)):
        size, centre = high - low, (low + high) / 2
        axis = int(size.argmax())
        across = list(ACROSS[axis])
        a, c = size[across] / 2
        if 1.5 * t < min(a, c) and max(a, c) < size[axis] / 6:
            lip = [(-a, t - c), (-a, -c)] if closed else [(a - t, -c)]
            outline = np.array(
                [(a, -c), (a, c), (-a, c), (-a, c - t), (a - t, c - t), *[(a - t, t - c)] * closed, *lip]
            )
            outline = centre[across] + outline * np.copysign(1, centre[across])
            b.pieces[i] = replace(piece, mesh=extrude(outline, axis, low[axis], high[axis]))


def rebate(b: Build) -> None:
    """Tongues on the ends of boards, or dowels standing out of them, which go into the neighbours."""
    reach, dowels, (least, most) = b.real(0.004, 0.012), b.chance(0.5), bounds(b.meshes)
    least, most = least.min(0), most.max(0)
    for i, piece, low, high in list(_boards(b, *b.choose({("shelf", "base", "top"): 2, ("side",): 1, ("back",): 1}))):
        size, axis = high - low, Y if piece.label == "side" else X
        wide, thin = sorted({X, Y, Z} - {axis}, key=lambda a: -size[a])
        if low[axis] - reach > least[axis] and high[axis] + reach < most[axis]:
            half = size / 2
            half[axis], half[thin] = half[axis] + reach, min(size[thin] / 4, 0.004)
            half[wide] = 0.004 if dowels else half[wide] * 0.9
            places = (low + high) / 2 + np.outer((-0.35, 0.35) if dowels else (0,), np.eye(3)[wide] * size)
            b.pieces[i] = replace(piece, mesh=joined([piece.mesh, *(_between(p - half, p + half) for p in places)]))


def notch(b: Build) -> None:
    """Shelves and seats with their corners cut away, as they are round legs."""
    u, mitred = b.real(0.012, 0.04), b.chance(0.25)
    if any(piece.label == "leg" for piece in b.pieces):
        for i, piece, low, high in _boards(b, "shelf", "seat", "base"):
            (x, _, z), (cx, _, cz) = (high - low) / 2, (high + low) / 2
            if min(x, z) > 2 * u:
                corner = np.array([(x - u, z), *[(x - u, z - u)] * (not mitred), (x, z - u)])
                outline = symmetric([*corner, *corner[::-1] * (1, -1)]) + np.array([cx, cz])
                b.pieces[i] = replace(piece, mesh=extrude(outline, Y, low[Y], high[Y]))


def split(b: Build) -> None:
    """Large boards in two or more lengths or strips."""
    count, longest, gap = b.choose({2: 5, 3: 2, 4: 1, 5: 0.4}), b.chance(0.5), b.maybe(0.4, 0.0005, 0.006)
    edges = np.linspace(0, 1, count + 1) ** (1 + b.maybe(0.35, -0.5, 0.8))
    for i, piece, low, high in list(_boards(b, b.pick(top=3, back=3, side=1, seat=1, base=0.5, shelf=0.5)))[:4]:
        size = high - low
        axis = np.argsort(size.round(4), kind="stable")[2 if longest else 1]
        if size[axis] > 0.08 * count:
            along = np.eye(3)[axis]
            strips = [
                _between(low + along * (size * a + gap / 2), high - along * (size * (1 - c) + gap / 2))
                for a, c in pairwise(edges)
            ]
            b.pieces[i] = replace(piece, mesh=strips[0])
            b.pieces += [replace(piece, mesh=strip) for strip in strips[1:]]


def respace(b: Build) -> None:
    """Shelves or rails where someone happened to put them. What was level stays level."""
    label, reach, top = b.pick(shelf=3, rail=1), b.size(0.01, 0.08), bounds(b.meshes)[1, :, Y].max()
    moves: dict[float, float] = {}
    for i, piece in enumerate(b.pieces):
        y = round(float(piece.mesh.vertices[:, Y].mean()), 3)
        if piece.label == label and "deck" not in piece.joins and 0.12 < y < top - 0.12:
            b.pieces[i] = replace(piece, mesh=shifted(piece.mesh, y=moves.setdefault(y, b.real(-reach, reach))))


def sink(b: Build) -> None:
    """Boards drawn right through the walls that hold them, and legs driven up into what they carry."""
    reach, label = b.real(0.004, 0.018), b.pick(leg=3, shelf=2, side=1, rail=2, back=1)
    low, high = bounds(b.meshes)
    least, most = low.min(0), high.max(0)
    for i, piece in enumerate(b.pieces):
        size = high[i] - low[i]
        if piece.label == label and size.max() > 0.1:
            grow = reach * (np.eye(3)[Y] if label in ("leg", "side") else size > 0.9 * size.max())
            start, stop = np.maximum(low[i] - grow, least), np.minimum(high[i] + grow, most - 0.002 * (grow > 0))
            vertices = start + (piece.mesh.vertices - low[i]) * (stop - start) / np.maximum(size, 1e-9)
            b.pieces[i] = replace(piece, mesh=Mesh(vertices, piece.mesh.faces))


def batten(b: Build) -> None:
    """Cleats or pins under each top or shelf, fixed to it or loose."""
    w, deep, inset, apart = b.size(0.01, 0.05), b.size(0.008, 0.04), b.maybe(0.5, 0.02, 0.15), b.chance(0.3)
    style = b.pick(across=3, along=2, pins=1 * (not apart))
    for i, piece, low, high in list(_boards(b, b.pick(top=2, shelf=2, seat=1)))[:5]:
        (x, _, z), (cx, _, cz), y = (high - low) / 2, (high + low) / 2, low[Y]
        u, v = x * (1 - inset), z * (1 - inset)
        cleats = {
            "across": [(s * u, s * (u - w), -v, v) for s in (1, -1)],
            "along": [(-u, u, s * v, s * (v - w)) for s in (1, -1)],
            "pins": [(s * x, s * (x - 0.015), r * z * 0.7, r * z * 0.7 + r * 0.01) for s in (1, -1) for r in (1, -1)],
        }[style]
        meshes = [box(cx + x0, cx + x1, y - deep, y, cz + z0, cz + z1) for x0, x1, z0, z1 in cleats]
        if apart:
            b.add(meshes, "rail")
        else:
            b.pieces[i] = replace(piece, mesh=joined([piece.mesh, *meshes]))


def _mirror(b: Build, x: float) -> None:
    a, c, rise = x * b.real(0.35, 0.85), b.real(0.18, 0.4), b.maybe(0.6, 0.03, 0.12)
    outline = (oval(a, c, 20) if b.chance(0.5) else rectangle(a, c)) + np.array([0, c + rise])
    inner = outline.mean(0) + (outline - outline.mean(0)) * b.real(0.8, 0.92)
    b.add([pierced(outline, inner, Z, 0, 0.022), extrude(inner, Z, 0.005, 0.012)], "back", "mirror")
    if rise:
        b.pair(box(a - 0.002, a + 0.025, 0, c + rise + b.real(0.02, 0.2), 0, 0.025), "leg", "crown")
    b.join({"mirror": 2, "": 1}, loose=0.3)


def crown(b: Build) -> None:
    """What stands on a top: a gallery, a riser, a hutch, a mirror, a cornice or a pad."""
    tops = [piece.mesh for piece in b.pieces if piece.label == "top"]
    if not tops:
        return
    low, high = bounds(tops)
    low, high = low.min(0), high.max(0)
    (x, _, z), t = (high - low) / 2 - b.maybe(0.5, 0.005, 0.03), b.real(0.012, 0.022)
    corner = (np.abs(joined(tops).vertices - (low + high) / 2)[:, ::2] / (high - low)[::2]).sum(1).max()
    if min(x, z) < 0.1 or corner < SQUARE:
        return
    style = b.pick(gallery=3, rim=1.5, cornice=3 * (high[Y] > 1.2), hutch=3 * (high[Y] < 1.1), pad=0.5,
                   mirror=1.5 * (0.5 < high[Y] < 1.1))  # fmt: skip
    with b.placed(pose((low[X] + high[X]) / 2, high[Y], (low[Z] + high[Z]) / 2 - z)):
        if style == "gallery":
            rise, reach = b.size(0.03, 0.16), 2 * z * b.choose({1.0: 1, b.real(0.3, 0.9): 1})
            b.add(extrude(crested(b, x, 0, rise * b.real(1, 1.6)), Z, 0, t), "back", "crown")
            if b.chance(0.7):
                wing = [
                    (t, 0),
                    *fillet([(reach, 0), (reach, rise * b.real(0.4, 1)), (t, rise)], b.maybe(0.5, 0.02, 0.1)),
                ]
                b.pair(extrude(wing, X, x - t, x), "side", "crown")
        elif style in ("rim", "cornice"):
            out = b.real(0.01, 0.03) * (style == "cornice")
            rim = pierced(rectangle(x + out, z + out), rectangle(x - t, z - t), Y, 0, b.size(0.015, 0.08))
            b.add(shifted(rim, z=z), "frame")
        elif style == "pad":
            b.add(shifted(cushion(b, x * b.real(0.6, 1), z * 0.95, 0, b.real(0.03, 0.09)), z=z), "other")
        elif style == "mirror":
            _mirror(b, x)
        else:
            rise, deep, wide = (
                b.size(0.09, 0.9),
                min(b.real(0.14, 0.3), 2 * z),
                x * b.choose({1.0: 3, b.real(0.4, 0.9): 1}),
            )
            with b.placed(pose((x - wide) * b.count(0, 1))):
                b.pair(box(wide - t, wide, 0, rise, 0, deep), "side", "crown")
                b.add(box(-wide, wide, rise, rise + t, 0, deep), "shelf", "crown")
                levels = np.linspace(rise, rise * b.real(0.3, 0.6), 1 + int(rise / 0.35))[1:]
                b.add([box(t - wide, wide - t, y, y + t, 0, deep) for y in levels], "shelf", "crown")
                if b.chance(0.5):
                    b.add(box(t - wide, wide - t, rise * b.maybe(0.4, 0.3, 0.7), rise, 0, 0.006), "back", "crown")
    b.join({"crown": 1, "": 2}, loose=0)


def furnish(b: Build) -> None:
    """Boxes, books and pots, which modellers leave on shelves and tops."""
    shelves = [(low, high) for _, _, low, high in _boards(b, "top", "shelf") if (high - low)[::2].min() > 0.16]
    for _ in range(b.count(1, 4) * bool(shelves)):
        low, high = shelves[b.count(0, len(shelves) - 1)]
        x, _, z = np.minimum((high - low) * 0.45, b.size(0.05, 0.2))
        h, style = b.size(0.04, 0.2), b.pick(bin=2, book=2, pot=1)
        thing = box(-x * b.size(0.1, 1), 0, 0, h, -z, z) if style == "book" else tray(rectangle(x, z), 0, h, 0.005)
        thing = lathe(min(x, z) * np.array([0.6, 1, b.real(0.3, 1)]), (0, h / 2, h)) if style == "pot" else thing
        b.add(shifted(thing, b.real(low[X] + x, high[X] - x), high[Y], (low[Z] + high[Z]) / 2), "other")


def lose(b: Build) -> None:
    """One shelf, rail or front is missing, though its twins are there."""
    if spare := [i for i, piece in enumerate(b.pieces) if piece.label in ("shelf", "rail", "door", "drawer")]:
        del b.pieces[spare[b.count(0, len(spare) - 1)]]


def graft(b: Build) -> None:
    """One to three boards or bars, fixed wherever there is a flat face to take them."""
    hosts = [piece.mesh for piece in b.pieces if len(piece.mesh.vertices) == 8]
    for _ in range(b.count(1, 3) * bool(hosts)):
        host = hosts[b.count(0, len(hosts) - 1)]
        low, high = bounds([host])[:, 0]
        size, axis = high - low, b.choose({X: 1, Y: 1, Z: 1})
        new = np.array([side if b.chance(0.6) else side * b.real(0.3, 1) for side in size])
        new[axis] = b.size(0.04, 0.35)
        new[new.argmin() if b.chance(0.7) else b.count(0, 2)] = b.real(0.012, 0.03)
        start = low + (size - new) * [b.choose({0.0: 1, 0.5: 1, 1.0: 1, b.real(0, 1): 1}) for _ in range(3)]
        start[axis] = high[axis] if b.chance(0.5) or (axis == Y and low[Y] < new[Y]) else low[axis] - new[axis]
        hosts.append(box(*np.stack([start, start + new], 1).ravel()))
        b.add(hosts[-1], "other")
