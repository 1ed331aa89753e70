"""From fragments' files to indexed pieces, all in one unit."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from imagine_models.errors import InputError
from imagine_models.fragments.index import PieceIndex, index_piece
from imagine_models.geometry.mesh import Mesh
from imagine_models.io.pieces import Piece, read_pieces
from imagine_models.io.units import ODD_GAP
from imagine_models.io.upload import Upload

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
    uploads: Sequence[Upload],
    threads: int,
    metres_per_unit: float | None = None,
    present: Mapping[str, float] | None = None,
) -> Iterator[IndexedPiece]:
    """The pieces in order, with only a few in memory at once, to join those whose areas are `present`, by name.

    Those are in the given unit. With none given, the first one declared is taken. Pieces that declare none are taken
    to be in it too, and after the last piece all are refused if their sizes say otherwise.
    """
    known: dict[str, float] = {}
    unknown: dict[str, float] = {}
    (known if metres_per_unit else unknown).update(present or {})

    def index(piece: Piece, scale: float, unit: float | None) -> IndexedPiece:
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
