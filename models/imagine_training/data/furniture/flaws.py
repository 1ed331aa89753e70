"""How real meshes fall short of ideal ones. These come last, when it is settled which pieces touch."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from imagine_models.geometry.mesh import Array, Mesh
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.contact import bounds
from imagine_training.data.furniture.shapes import box, loft, mirrored, outward
from imagine_training.data.item import Item, standing

THIN = 0.009  # metres: a board thinner than this may be modelled as a single sheet
# The three neighbours of each corner of a box.
_NEXT = np.array([[(i + 1) % 4 + i // 4 * 4, (i - 1) % 4 + i // 4 * 4, i ^ 4] for i in range(8)])


def _cut_corners(corners: Array, cut: float) -> Array:
    edges = corners[_NEXT] - corners[:, None]
    steps = edges * np.minimum(cut / (np.sqrt((edges * edges).sum(2, keepdims=True)) + 1e-9), 0.3)
    return ((corners + steps.sum(1))[:, None] - steps).reshape(-1, 3)


@cache
def _bevel_faces() -> Array:
    points = _cut_corners(box(-1, 1, -1, 1, -1, 1).vertices, 0.2)
    faces = ConvexHull(points).simplices.astype(np.int64)
    return np.where(np.linalg.det(points[faces])[:, None] > 0, faces, faces[:, ::-1])


def _bevelled(mesh: Mesh, cut: float) -> Mesh:
    return outward(_cut_corners(mesh.vertices, cut), _bevel_faces()) if len(mesh.vertices) == 8 else mesh


def _hollow(mesh: Mesh, size: Array, wall: float) -> Mesh:
    """An upright bar as a tube, or with no `wall` as a skin that is open at both ends."""
    count = len(mesh.vertices) // 2
    ends = mesh.vertices[: 2 * count].reshape(2, -1, 3)
    if len(mesh.faces) != 4 * count - 4 or np.ptp(ends, axis=1).max() > min(0.1, size.max() / 3):
        return mesh
    if not wall:
        return Mesh(mesh.vertices, mesh.faces[: 2 * count])
    inner = ends + (ends.mean(1, keepdims=True) - ends) * wall
    return loft(np.concatenate([ends, inner[::-1]]), closed=True)


def _faceless(mesh: Mesh, size: Array, sheet: bool) -> Mesh:
    """A board that lacks its lower or rear face or, as a `sheet`, has only the opposite one."""
    axis = int(size.argmin())
    if len(mesh.vertices) != 8 or np.sort(size)[1] < 0.1 or (sheet and size[axis] > THIN):
        return mesh
    upper = mesh.vertices[:, axis] > mesh.vertices[:, axis].mean()
    if upper.sum() != 4:
        return mesh
    if not sheet:
        return Mesh(mesh.vertices, mesh.faces[upper[mesh.faces].any(1)])
    kept = mesh.faces[upper[mesh.faces].all(1)]
    return Mesh(mesh.vertices[upper], (np.cumsum(upper) - 1)[kept]) if len(kept) else mesh


def finish(b: Build) -> None:
    """Bevels, hollow tubes and missing faces, each on some kinds of piece."""
    style = b.pick(none=6, bevel=2.4, hollow=0.6, open=0.5 + b.loose, sheet=0.5 + b.loose, faceless=0.4 * b.loose)
    if style == "none":
        return
    cut, wall, share = b.size(0.001, 0.006), b.real(0.08, 0.3), b.choose({1.0: 1, 0.6: 1})
    chosen = {label: b.chance(share) for label in dict.fromkeys(piece.label for piece in b.pieces)}
    for i, (piece, size) in enumerate(zip(b.pieces, np.ptp(bounds(b.meshes), axis=0), strict=True)):
        if chosen[piece.label]:
            if style == "bevel":
                mesh = _bevelled(piece.mesh, cut)
            elif style in ("hollow", "open"):
                mesh = _hollow(piece.mesh, size, wall * (style == "hollow"))
            else:
                mesh = _faceless(piece.mesh, size, style == "sheet")
            b.pieces[i] = replace(piece, mesh=mesh)


def disturb(b: Build, item: Item, rng: np.random.Generator) -> Item:
    """The item resized as a whole, perhaps left for right, with its parts a little out of size and place."""
    parts = [mirrored(part) for part in item.parts] if b.chance(0.5) else list(item.parts)
    if b.chance(0.35):
        plan = b.size(0.87, 1.15)
        stretch = np.array([plan * (1 + b.maybe(0.4, -0.15, 0.15)), b.size(0.87, 1.15), plan])
        parts = [Mesh(part.vertices * stretch, part.faces) for part in parts]
    if b.chance(0.4 if b.loose else 0.25):
        low, high = bounds(parts)
        slip = b.size(0.0002, 0.003) * (rng.random((len(parts), 1)) < b.choose({1.0: 1, 0.4: 1}))
        moves, growth = rng.uniform(-1, 1, (2, len(parts), 3)) * slip
        growth *= 2 * b.chance(0.6) / np.maximum(high - low, 0.08)
        moves -= growth * (low + high) / 2
        parts = [Mesh(p.vertices * (1 + g) + m, p.faces) for p, g, m in zip(parts, growth, moves, strict=True)]
    return replace(item, parts=standing(parts))
