"""The jobs on collections. Recently used ones stay in memory, with the pairs of pieces that have been compared."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from io import BytesIO

import numpy as np

from imagine_models import Progress
from imagine_models.cores import usable_cores
from imagine_models.export.fragments import laid_out, preview_glb, side_by_side
from imagine_models.fragments import collection as library
from imagine_models.fragments.index import PieceIndex
from imagine_models.fragments.intake import IndexedPiece, indexed
from imagine_models.geometry.mesh import Mesh
from imagine_models.io.limits import MAX_PIECES
from imagine_workers.child import Output
from imagine_workers.collections import check_room, not_found, pieces_named
from imagine_workers.messages import Order
from imagine_workers.records import Collection, Piece
from imagine_workers.requests import ArrangementRequest, MatchRequest, ReassemblyRequest
from imagine_workers.storage import Storage
from imagine_workers.uploads import unpack

PREVIEW_BUDGET = 20_000  # triangles or points: fills a thumbnail, and a page can hold hundreds
CACHED_PIECES = MAX_PIECES // 4  # beside the collection in use; a piece takes 1 to 2 MB


@dataclass
class _Loaded:
    """`folders` says which stored piece each name stands for, since a name may be removed and used again."""

    pile: library.Collection
    folders: dict[str, str] = field(default_factory=dict)

    def add(self, piece: Piece, index: PieceIndex) -> None:
        self.pile.add(piece.name, index)
        self.folders[piece.name] = piece.folder


class FragmentTasks:
    def __init__(self, storage: Storage, threads: int | None) -> None:
        self._storage, self._threads = storage, threads or usable_cores()
        self._cache: dict[str, _Loaded] = {}
        library.warm_up()

    def cached(self) -> list[str]:
        return list(self._cache)

    def forget(self, collections: Iterable[str]) -> None:
        for id in collections:
            self._cache.pop(id, None)

    def index(self, order: Order, report: Progress) -> Output:
        job = order.job
        assert job.collection
        if order.collection is None and "name" not in job.request:
            raise not_found()
        present, unit = (order.collection.pieces, order.collection.metres_per_unit) if order.collection else ([], None)
        uploads = unpack(self._storage.get(job.uploads))["pieces"]
        loaded = self._recall(job.collection)
        added: list[Piece] = []
        for new in indexed(uploads, self._threads, unit, {piece.name: piece.summary["area"] for piece in present}):
            check_room(present + added, [new.name])
            # A ZIP hides how many pieces are to come.
            report("indexing", len(added) / max(len(uploads), len(added) + 10))
            summary = {**new.index.summary(), "unit_scale": new.unit_scale}
            piece = Piece(name=new.name, folder=f"{job.new_pieces}/{len(added)}", summary=summary)
            self._store(piece, new)
            loaded.add(piece, new.index)
            added.append(piece)
            unit = new.metres_per_unit
        result = {"collection": job.collection, "pieces": [{"piece": piece.name, **piece.summary} for piece in added]}
        return Output(json.dumps(result), pieces=added, metres_per_unit=unit)

    def match(self, order: Order, report: Progress) -> Output:
        request = MatchRequest.model_validate(order.job.request)
        pile = self._load(_collection(order), report)
        report("matching", 0.1)
        return Output(pile.match(request.query, request.limit).model_dump_json())

    def reassemble(self, order: Order, report: Progress) -> Output:
        request, collection = ReassemblyRequest.model_validate(order.job.request), _collection(order)
        reassembly = self._load(collection, report).reassemble(request.pieces, report)
        report("exporting", 1)
        pieces = {piece.name: piece for piece in collection.pieces}
        scales = {name: piece.summary["unit_scale"] for name, piece in pieces.items()}
        reassembly, glb = laid_out(
            reassembly, lambda name: self._mesh(pieces[name]), scales, collection.metres_per_unit
        )
        return Output(reassembly.model_dump_json(), {"model.glb": glb})

    def arrange(self, order: Order, report: Progress) -> Output:
        request, collection = ArrangementRequest.model_validate(order.job.request), _collection(order)
        report("exporting", 0)
        names = [placed.piece for given in request.objects for placed in given]
        pieces = dict(zip(names, pieces_named(collection, names), strict=True))
        _, glb = side_by_side(request.objects, lambda name: self._mesh(pieces[name]), collection.metres_per_unit)
        return Output("{}", {"model.glb": glb})

    def _store(self, piece: Piece, new: IndexedPiece) -> None:
        geometry = BytesIO()
        np.savez(geometry, vertices=new.mesh.vertices, faces=new.mesh.faces.astype(np.int32))
        preview = preview_glb(new, PREVIEW_BUDGET)
        self._storage.put_all(
            {piece.index: new.index.to_bytes(), piece.geometry: geometry.getvalue(), piece.preview: preview}
        )

    def _mesh(self, piece: Piece) -> Mesh:
        with np.load(BytesIO(self._storage.get(piece.geometry))) as stored:
            return Mesh(stored["vertices"], stored["faces"].astype(np.int64))

    def _recall(self, id: str) -> _Loaded:
        """What is in memory of a collection. Those used longest ago make room."""
        loaded = self._cache.pop(id, None) or _Loaded(library.Collection({}, self._threads))
        while sum(len(other.folders) + 1 for other in self._cache.values()) > CACHED_PIECES:
            del self._cache[next(iter(self._cache))]
        self._cache[id] = loaded
        return loaded

    def _load(self, collection: Collection, report: Progress) -> library.Collection:
        """Bring what is in memory up to the record, which other workers may have changed."""
        report("loading", 0)
        loaded = self._recall(collection.id)
        for name, _ in loaded.folders.items() - {(piece.name, piece.folder) for piece in collection.pieces}:
            loaded.pile.remove(name)
            del loaded.folders[name]
        missing = [piece for piece in collection.pieces if piece.name not in loaded.folders]
        stored = self._storage.transfers.map(self._storage.get, [piece.index for piece in missing])
        for piece, data in zip(missing, stored, strict=True):
            loaded.add(piece, PieceIndex.from_bytes(data))
        return loaded.pile


def _collection(order: Order) -> Collection:
    if order.collection is None:
        raise not_found()
    return order.collection
