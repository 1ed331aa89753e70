"""From fragments' files to indexed pieces, and from a reassembly to a scene: the same with a server or without."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from fast_simplification import simplify
from scipy.spatial import KDTree

from imagine_models.errors import InputError
from imagine_models.export.glb import posed_glb
from imagine_models.fragments.index import PieceIndex, index_piece
from imagine_models.fragments.results import Placement, Reassembly
from imagine_models.geometry.mesh import Mesh, joined, rigid
from imagine_models.io.limits import MAX_TRIANGLES
from imagine_models.io.pieces import Piece as ReadPiece
from imagine_models.io.pieces import read_pieces
from imagine_models.io.topology import welded
from imagine_models.io.units import ODD_GAP
from imagine_models.io.upload import Upload
from imagine_workers.records import Piece

GAP = 0.2  # between rebuilt objects, of the width of the one before
NAMED = 5  # files in a message, which stays readable


@dataclass(frozen=True)
class IndexedPiece:
    """`mesh` is the file's geometry times `unit_scale`, which brings it into the pile's unit, `metres_per_unit`."""

    name: str
    mesh: Mesh
    index: PieceIndex
    unit_scale: float
    metres_per_unit: float | None


def indexed(
    uploads: Sequence[Upload], threads: int, metres_per_unit: float | None = None, present: Sequence[Piece] = ()
) -> Iterator[IndexedPiece]:
    """The pieces in order, with only a few in memory at once, to join those `present`, which are in the given unit.

    With no unit given, the first one declared is taken. Pieces that declare none are taken to be in it too, and after
    the last piece all are refused if their sizes say otherwise.
    """
    known: dict[str, float] = {}
    unknown: dict[str, float] = {}
    (known if metres_per_unit else unknown).update({piece.name: piece.summary["area"] for piece in present})

    def index(piece: ReadPiece, scale: float, unit: float | None) -> IndexedPiece:
        mesh = Mesh(piece.mesh.vertices * scale, piece.mesh.faces)
        made = index_piece(piece.name, mesh, piece.normals)
        (known if piece.metres_per_unit else unknown)[piece.name] = made.area
        return IndexedPiece(piece.name, mesh, made, scale, unit)

    pending: deque[Future[IndexedPiece]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for piece in read_pieces(uploads):
            metres_per_unit = metres_per_unit or piece.metres_per_unit
            scale = piece.metres_per_unit / metres_per_unit if piece.metres_per_unit and metres_per_unit else 1.0
            pending.append(pool.submit(index, piece, scale, metres_per_unit))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    if known and unknown:
        _check_one_unit(known, unknown)


def _check_one_unit(known: dict[str, float], unknown: dict[str, float]) -> None:
    """Compare the areas, by name, of the pieces whose unit is known and of the rest."""
    ratio = float(np.sqrt(np.median(list(unknown.values())) / np.median(list(known.values()))))
    if (gap := max(ratio, 1 / ratio)) > ODD_GAP:
        detail = (
            f"The pieces that declare no unit ({_some(unknown)}) are about {float(f'{gap:.2g}'):,.0f} times "
            f"{'larger' if ratio > 1 else 'smaller'} than those whose unit is known ({_some(known)}). Save all pieces "
            "in one unit, or all in formats that declare theirs, such as GLB (metres) or 3MF."
        )
        raise InputError("size_mismatch", detail)


def _some(names: Collection[str]) -> str:
    more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(map(repr, sorted(names)[:NAMED])) + more


def thinned(mesh: Mesh, budget: int) -> Mesh:
    """At most about `budget` triangles or points, for looking at."""
    if not len(mesh.faces):
        return Mesh(mesh.vertices[:: -(-len(mesh.vertices) // budget)], mesh.faces)
    if len(mesh.faces) <= budget:
        return mesh
    mesh = welded(mesh)
    # The library's tolerances are absolute.
    centre, size = mesh.vertices.mean(axis=0), np.ptp(mesh.vertices, axis=0).max()
    vertices, faces = simplify((mesh.vertices - centre) / size, mesh.faces, target_count=budget)
    return Mesh(vertices * size + centre, faces)


def preview_glb(piece: IndexedPiece, budget: int) -> bytes:
    """Points get the index's normals, with which a viewer can shade them."""
    mesh = thinned(piece.mesh, budget)
    if len(mesh.faces):
        return posed_glb([piece.name], [mesh], [np.eye(4)])
    points, normals = piece.index.cloud()
    return posed_glb([piece.name], [mesh], [np.eye(4)], normals=[normals[KDTree(points).query(mesh.vertices)[1]]])


def laid_out(
    reassembly: Reassembly, mesh_of: Callable[[str], Mesh], metres_per_unit: float | None
) -> tuple[Reassembly, bytes]:
    """The reassembly with its objects side by side, and its GLB."""
    moved, glb = side_by_side([rebuilt.pieces for rebuilt in reassembly.objects], mesh_of, metres_per_unit)
    objects = [one.model_copy(update={"pieces": pieces}) for one, pieces in zip(reassembly.objects, moved, strict=True)]
    return reassembly.model_copy(update={"objects": objects}), glb


def side_by_side(
    objects: Sequence[Sequence[Placement]], mesh_of: Callable[[str], Mesh], metres_per_unit: float | None
) -> tuple[list[list[Placement]], bytes]:
    """The objects moved apart along X, the first staying where it is, and their GLB."""
    budget = MAX_TRIANGLES // max(1, sum(map(len, objects)))
    moved, meshes, extras = [], [], []
    cursor = None
    for number, given in enumerate(objects):
        own = [thinned(mesh_of(placed.piece), budget) for placed in given]
        poses = [np.array(placed.matrix) for placed in given]
        points = joined([mesh.moved(pose) for mesh, pose in zip(own, poses, strict=True)]).vertices
        low, high = points.min(axis=0), points.max(axis=0)
        cursor = low if cursor is None else cursor
        shift = rigid(np.eye(3), cursor - low)
        cursor = cursor + np.array([(1 + GAP) * (high[0] - low[0]), 0, 0])
        pieces = [
            Placement(piece=placed.piece, matrix=(shift @ pose).tolist())
            for placed, pose in zip(given, poses, strict=True)
        ]
        moved.append(pieces)
        meshes += own
        extras += [{"object": number}] * len(own)
    placements = [placed for pieces in moved for placed in pieces]
    names, matrices = [placed.piece for placed in placements], [np.array(placed.matrix) for placed in placements]
    return moved, posed_glb(names, meshes, matrices, metres_per_unit or 1.0, extras)
