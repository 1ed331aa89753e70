"""A collection of indexed pieces, and the two things to ask of it."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from imagine_models import Progress
from imagine_models.errors import InputError
from imagine_models.fragments.cloud import surface_samples
from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.groups import LOOSE, Attachment, Group, joins, refined
from imagine_models.fragments.index import PieceIndex, index_piece
from imagine_models.fragments.reassembly import Cluster, clusters
from imagine_models.fragments.results import Candidate, Join, Matches, Placement, Reassembly, RebuiltObject
from imagine_models.fragments.search import Search, Seed
from imagine_models.fragments.verifier import confidence
from imagine_models.geometry.mesh import Array, Mesh, exactly_rigid
from imagine_models.options import Matrix

TRIES = 4  # poses of one candidate that are judged against a whole partial assembly, not counting those that clash


def _rows(matrix: Array) -> Matrix:
    x, y, z = (tuple(row) for row in matrix[:3].tolist())
    return x, y, z, (0, 0, 0, 1)


def _best(group: Group, piece: Fragment, seeds: list[Seed]) -> Attachment | None:
    found: list[Attachment] = []
    for seed in sorted(seeds, key=lambda seed: -seed.touch.score):
        if attachment := seed.tried(group, {piece: np.eye(4)}):
            found.append(attachment)
        if len(found) == (TRIES if len(group) > 1 else 1):
            break
    return max(found, key=lambda attachment: attachment.score, default=None)


class Collection:
    """Pieces by name, all in one unit. Keep it: it remembers every pair that it has tried. One call at a time."""

    def __init__(self, indices: Mapping[str, PieceIndex], threads: int = 1) -> None:
        self._search = Search(threads)
        pieces = self._search.map(lambda name: Fragment(name, indices[name]), list(indices))
        self._pieces = {piece.name: piece for piece in pieces}

    @property
    def names(self) -> list[str]:
        return sorted(self._pieces)

    def add(self, name: str, index: PieceIndex) -> None:
        """Add a piece, or replace the one of this name."""
        if name in self._pieces:
            self.remove(name)
        self._pieces[name] = Fragment(name, index)

    def remove(self, name: str) -> None:
        self._search.forget(*self._named([name]))
        del self._pieces[name]

    def _named(self, names: Sequence[str]) -> list[Fragment]:
        for name, count in Counter(names).items():
            if name not in self._pieces:
                raise InputError("unknown_piece", f"The collection has no piece named {name!r}.")
            if count > 1:
                raise InputError("duplicate_piece", f"{name!r} is listed {count} times. List each piece once.")
        return [self._pieces[name] for name in names]

    def match(self, query: Sequence[Placement], limit: int = 10) -> Matches:
        """The pieces that best fit a piece or a partial assembly, each in its best pose."""
        if not query:
            raise InputError("empty_query", "The query names no piece. Give at least one.")
        pieces = self._named([placement.piece for placement in query])
        poses = [exactly_rigid(np.array(placement.matrix)) for placement in query]
        given = {piece: pose @ piece.index.file_from_piece for piece, pose in zip(pieces, poses, strict=True)}
        # A query put together by hand is a few degrees off, and a candidate could not fit both sides of that error.
        group = refined(given, LOOSE)
        others = [self._pieces[name] for name in self.names if self._pieces[name] not in group]
        seeds: dict[Fragment, list[Seed]] = {}
        for piece in group:
            for seed in self._search.seeds(piece, others, limit):
                seeds.setdefault(seed.touch.other(piece), []).append(seed)
        candidates = []
        for other, best in zip(seeds, self._search.map(lambda p: _best(group, p, seeds[p]), list(seeds)), strict=True):
            if best is not None:
                touched = [touch.other(other) for touch in best.touches]
                pose = given[touched[0]] @ np.linalg.inv(group[touched[0]]) @ best.pose
                candidate = Candidate(
                    piece=other.name,
                    matrix=_rows(pose @ np.linalg.inv(other.index.file_from_piece)),
                    score=best.score,
                    confidence=confidence(best.score, len(self._pieces)),
                    touches=[piece.name for piece in touched],
                )
                candidates.append(candidate)
        candidates.sort(key=lambda candidate: (-candidate.score, candidate.piece))
        return Matches(candidates=candidates[:limit], fits=bool(candidates) and candidates[0].confidence > 0.5)

    def reassemble(self, pieces: Sequence[str] | None = None, progress: Progress | None = None) -> Reassembly:
        """Sort these pieces, by default all, into objects. `progress` gets a stage and the fraction done."""
        chosen = self._named(self.names if pieces is None else sorted(pieces))
        found = clusters(chosen, self._search, progress or (lambda stage, fraction: None))
        return Reassembly(
            objects=[_rebuilt(cluster, len(chosen)) for cluster in found if len(cluster.group) > 1],
            unplaced=[piece.name for cluster in found if len(cluster.group) == 1 for piece in cluster.group],
        )


def _rebuilt(cluster: Cluster, among: int) -> RebuiltObject:
    pieces = sorted(cluster.group, key=lambda piece: -piece.area)
    poses = [cluster.group[piece] @ np.linalg.inv(piece.index.file_from_piece) for piece in pieces]
    return RebuiltObject(
        pieces=[
            Placement(piece=piece.name, matrix=_rows(np.linalg.solve(poses[0], pose)))
            for piece, pose in zip(pieces, poses, strict=True)
        ],
        joins=[
            Join(source=t.fixed.name, target=t.moving.name, confidence=confidence(t.score, among), area=t.area)
            for t in joins(cluster.group)
        ],
        confidence=cluster.confidence,
    )


def warm_up() -> None:
    """Compile or load every kernel, by matching the two halves of a small solid, one as a mesh and one as points."""
    corners = np.array([(0, 0, 0), (5, 0, 0), (1, 3, 0), (2, 1, 2)], float)
    upper = Mesh(corners, np.array([(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)]))
    lower = Mesh(surface_samples(upper, 1200)[0] * (1, 1, -1), upper.faces[:0])
    collection = Collection({"upper": index_piece("upper", upper), "lower": index_piece("lower", lower)})
    collection.match([Placement(piece="upper")])
    collection.match([Placement(piece="upper"), Placement(piece="lower")])
