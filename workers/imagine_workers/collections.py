"""Collections of fragments. They belong to one owner and stay until they are deleted."""

from collections.abc import Iterable, Sequence
from math import inf
from unicodedata import normalize

from imagine_models.errors import InputError
from imagine_models.io.limits import MAX_PIECES
from imagine_workers.litter import Sweeper
from imagine_workers.messages import Done
from imagine_workers.queues.base import Queue, Transaction, View
from imagine_workers.records import LANES, Collection, Job, Piece


def not_found() -> InputError:
    return InputError("collection_not_found", "There is no such collection. GET /v1/collections lists yours.")


def _owned(view: View, owner: str, id: str) -> Collection:
    collection = view.get(Collection, id)
    if collection is None or collection.owner != owner:
        raise not_found()
    return collection


def _longest_timeout(view: View, id: str) -> float:
    """Of the jobs that are running on a collection."""
    running = [job for lane in LANES for job in view.records(Job, f"running:{lane}", view.count(f"running:{lane}"))]
    return max((job.timeout for job in running if job.collection == id), default=0)


def pieces_named(collection: Collection, names: Iterable[str], code: str = "unknown_piece") -> list[Piece]:
    """macOS uploads a name with its accents apart, and people type them composed: either finds the piece."""
    exact = {piece.name: piece for piece in collection.pieces}
    composed = {normalize("NFC", name): piece for name, piece in exact.items()}

    def named(name: str) -> Piece:
        if piece := exact.get(name) or composed.get(normalize("NFC", name)):
            return piece
        detail = f"The collection has no piece named {name!r}. GET /v1/collections/{collection.id} lists its pieces."
        raise InputError(code, detail)

    return [named(name) for name in names]


def check_room(pieces: Sequence[Piece], names: Sequence[str]) -> None:
    """Refuse `names` as additions to `pieces` if one is taken or there would be too many."""
    if taken := {piece.name for piece in pieces}.intersection(names):
        raise InputError("piece_exists", f"The collection has a piece named {min(taken)!r}: remove it or rename yours.")
    if len(pieces) + len(names) > MAX_PIECES:
        raise InputError("too_many_pieces", f"pieces: a collection holds at most {MAX_PIECES:,}. Start another one.")


def add_pieces(transaction: Transaction, job: Job, done: Done) -> None:
    """Make the pieces that a job indexed part of its collection, in the transaction that ends the job."""
    assert job.collection
    if "name" in job.request:
        old = None
        collection = Collection(id=job.collection, owner=job.owner, name=job.request["name"], created_at=job.created_at)
    else:
        old = collection = _owned(transaction.view, job.owner, job.collection)
    check_room(collection.pieces, [piece.name for piece in done.pieces])
    unit = collection.metres_per_unit or done.metres_per_unit
    if done.metres_per_unit not in (None, unit):
        raise InputError("unit_changed", "Another upload set the collection's unit meanwhile. Add these pieces again.")
    transaction.put(collection.but(pieces=collection.pieces + done.pieces, metres_per_unit=unit), replacing=old)


class Collections:
    def __init__(self, queue: Queue, sweeper: Sweeper) -> None:
        self._queue, self._sweeper = queue, sweeper

    def get(self, owner: str, id: str) -> Collection:
        with self._queue.view() as view:
            return _owned(view, owner, id)

    def page(self, owner: str, limit: int, before: float = inf) -> list[Collection]:
        with self._queue.view() as view:
            return view.records(Collection, f"collections:{owner}", limit, before, descending=True)

    def delete(self, owner: str, id: str) -> None:
        def change(transaction: Transaction) -> str:
            collection = _owned(transaction.view, owner, id)
            transaction.delete(collection)
            self._sweeper.note(transaction, collection.folder)
            return collection.folder

        self._sweeper.hasten(self._queue.transact(change))

    def remove_piece(self, owner: str, id: str, name: str) -> None:
        """Its files outlast the jobs that are already working with it, however long those may run."""

        def change(transaction: Transaction) -> None:
            collection = _owned(transaction.view, owner, id)
            [piece] = pieces_named(collection, [name], "piece_not_found")
            rest = [other for other in collection.pieces if other is not piece]
            transaction.put(collection.but(pieces=rest), replacing=collection)
            self._sweeper.note(transaction, piece.folder, longer=_longest_timeout(transaction.view, id))

        self._queue.transact(change)
