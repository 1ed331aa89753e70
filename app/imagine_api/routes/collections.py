"""Collections of fragments, and the questions that can be asked of them."""

from typing import Annotated

from fastapi import APIRouter, Depends, File, Response

from imagine_api import schemas
from imagine_api.routes.common import MAKES_JOB, Submit, file_response, files_of, paged
from imagine_api.service import Owner, TheService
from imagine_models.errors import InputError
from imagine_models.export.formats import MEDIA_TYPES
from imagine_workers.collections import pieces_named
from imagine_workers.records import Collection
from imagine_workers.requests import ArrangementRequest, MatchRequest, ReassemblyRequest

router = APIRouter(prefix="/v1/collections", tags=["Fragments"])

GLB = MEDIA_TYPES["model.glb"]
WHOLE_PILE = ReassemblyRequest()


def _collection(collection_id: str, service: TheService, owner: Owner) -> Collection:
    return service.collections.get(owner, collection_id)


TheCollection = Annotated[Collection, Depends(_collection)]


@router.post("", **MAKES_JOB)
async def create_collection(form: Annotated[schemas.CollectionForm, File()], submit: Submit) -> Response:
    """Index pieces as a new collection. It exists once the job has succeeded, and stays until it is deleted."""
    return await submit("collection", {"name": form.name}, files_of(form))


@router.get("")
def list_collections(
    service: TheService, owner: Owner, limit: schemas.Limit = 50, cursor: schemas.Cursor = None
) -> schemas.CollectionPage:
    """Your collections, without their pieces."""
    found, cursor = paged(service.collections.page, owner, limit, cursor)
    return schemas.CollectionPage(collections=[schemas.CollectionSummary.of(one) for one in found], next_cursor=cursor)


@router.get("/{collection_id}")
def get_collection(collection: TheCollection) -> schemas.Collection:
    """The collection with its pieces."""
    return schemas.Collection.of(collection)


@router.delete("/{collection_id}", status_code=204)
def delete_collection(collection_id: str, service: TheService, owner: Owner) -> None:
    """Remove the collection and its pieces."""
    service.collections.delete(owner, collection_id)


@router.post("/{collection_id}/pieces", **MAKES_JOB)
async def add_pieces(
    collection: TheCollection, form: Annotated[schemas.PiecesForm, File()], submit: Submit
) -> Response:
    """Index more pieces. Either all of them are added, or the job fails and none is."""
    return await submit("collection", {}, files_of(form), collection.id)


@router.get("/{collection_id}/pieces/{piece:path}", response_class=Response, responses={200: {"content": {GLB: {}}}})
async def preview_piece(collection: TheCollection, piece: str, service: TheService) -> Response:
    """A light GLB of the piece, in the coordinates that a `matrix` applies to."""
    [found] = pieces_named(collection, [piece], "piece_not_found")
    return await file_response(service, found.preview, "piece.glb", GLB)


@router.delete("/{collection_id}/pieces/{piece:path}", status_code=204)
def remove_piece(collection_id: str, piece: str, service: TheService, owner: Owner) -> None:
    """Take a piece out of the collection."""
    service.collections.remove_piece(owner, collection_id, piece)


@router.post("/{collection_id}/matches", **MAKES_JOB)
async def match(collection: TheCollection, asked: MatchRequest, submit: Submit) -> Response:
    """Rank the pieces that fit one piece or a partial assembly, with their poses."""
    pieces = pieces_named(collection, (placed.piece for placed in asked.query))
    query = [{"piece": piece.name, "matrix": placed.matrix} for piece, placed in zip(pieces, asked.query, strict=True)]
    return await submit("match", {"query": query, "limit": asked.limit}, collection=collection.id)


@router.post("/{collection_id}/reassemblies", **MAKES_JOB)
async def reassemble(collection: TheCollection, submit: Submit, asked: ReassemblyRequest = WHOLE_PILE) -> Response:
    """Rebuild separate objects from the pieces, and leave strays unplaced."""
    names = asked.pieces and [piece.name for piece in pieces_named(collection, asked.pieces)]
    return await submit("reassembly", {"pieces": names}, collection=collection.id)


@router.post("/{collection_id}/arrangements", **MAKES_JOB)
async def arrange(collection: TheCollection, asked: ArrangementRequest, submit: Submit) -> Response:
    """Make a `model.glb` of partial assemblies as you have posed them, side by side."""
    pieces = pieces_named(collection, (placed.piece for given in asked.objects for placed in given))
    if len({piece.name for piece in pieces}) < len(pieces):
        raise InputError("duplicate_piece", "objects: a piece is listed twice. List each piece once.")
    return await submit("arrangement", asked.model_dump(mode="json"), collection=collection.id)
