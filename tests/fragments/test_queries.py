import numpy as np
import pytest
from pydantic import ValidationError
from scipy.spatial.transform import Rotation

from imagine_models.errors import InputError
from imagine_models.fragments import search
from imagine_models.fragments.collection import Collection
from imagine_models.fragments.index import index_piece
from imagine_models.fragments.results import Placement
from imagine_models.geometry.mesh import Mesh, rigid


def ask(collection, name, limit=10):
    return collection.match([Placement(piece=name)], limit)


def main_neighbour(pile, name):
    return max(pile.joins[name], key=pile.joins[name].get)


def test_each_piece_finds_a_neighbour_first_in_its_true_pose(pile, collection):
    for name in pile.scans.keys() - {"stray-0"}:
        matches = ask(collection, name)
        best = matches.candidates[0]
        assert matches.fits and best.confidence > 0.9 and best.touches == [name]
        assert pile.error(name, best.piece, best.matrix) < 0.3


def test_candidates_come_best_first_and_once_each(collection):
    candidates = ask(collection, "vase-0", limit=4).candidates
    assert len({candidate.piece for candidate in candidates} - {"vase-0"}) == 4
    assert [c.score for c in candidates] == sorted((c.score for c in candidates), reverse=True)


def test_a_stray_is_told_that_nothing_fits(collection):
    assert not ask(collection, "stray-0").fits


def test_accepting_candidates_one_by_one_rebuilds_the_object_and_then_stops(pile, collection):
    start = rigid(Rotation.from_euler("xy", (1, 2)).as_matrix(), np.array([5, 6, 7]))
    query = [Placement(piece="vase-0", matrix=start.tolist())]
    while (matches := collection.match(query)).fits:
        query.append(matches.candidates[0])
    assert {placement.piece for placement in query} == {name for name in pile.scans if name.startswith("vase")}
    assert all(pile.error("vase-0", p.piece, np.linalg.solve(start, p.matrix)) < 0.5 for p in query)


def test_a_candidate_that_touches_two_pieces_gains(pile, collection):
    other = main_neighbour(pile, "block-0")
    query = [Placement(piece="block-0"), Placement(piece=other, matrix=pile.between("block-0", other).tolist())]
    best = next(candidate for candidate in collection.match(query).candidates if len(candidate.touches) == 2)
    alone = [c.score for name in best.touches for c in ask(collection, name).candidates if c.piece == best.piece]
    assert pile.error("block-0", best.piece, best.matrix) < 0.3
    assert best.score > max(alone)


def test_a_face_that_is_already_joined_is_out(pile, indices):
    other = main_neighbour(pile, "block-0")
    collection = Collection({"block-0": indices["block-0"], other: indices[other], "copy": indices[other]})
    assert {c.piece for c in ask(collection, "block-0").candidates if c.confidence > 0.9} == {other, "copy"}
    query = [Placement(piece="block-0"), Placement(piece=other, matrix=pile.between("block-0", other).tolist())]
    assert not collection.match(query).fits


def test_a_query_put_together_roughly_still_finds_the_next_piece(pile, collection):
    other = main_neighbour(pile, "block-0")
    centre, turn = pile.scans[other].mesh.vertices.mean(0), Rotation.from_euler("x", 3, degrees=True).as_matrix()
    rough = pile.between("block-0", other) @ rigid(turn, centre - turn @ centre + 1)
    best = collection.match([Placement(piece="block-0"), Placement(piece=other, matrix=rough.tolist())]).candidates[0]
    assert best.confidence > 0.9 and pile.error("block-0", best.piece, best.matrix) < 1.5


@pytest.mark.parametrize("unit", [1e-6, 1e3])
def test_the_unit_changes_nothing(pile, collection, unit):
    names = ["vase-0", main_neighbour(pile, "vase-0")]
    scans = {name: pile.scans[name] for name in names}
    scaled = {
        name: index_piece(name, Mesh(s.mesh.vertices * unit, s.mesh.faces), s.normals) for name, s in scans.items()
    }
    best = ask(Collection(scaled), "vase-0").candidates[0]
    usual = next(candidate for candidate in ask(collection, "vase-0").candidates if candidate.piece == best.piece)
    assert best.score == pytest.approx(usual.score, abs=0.2)
    assert np.array(best.matrix)[:3] / (1, 1, 1, unit) == pytest.approx(np.array(usual.matrix)[:3], abs=0.1)


def test_scans_of_the_two_broken_faces_alone_are_matched(pile):
    names, indices = ["block-0", main_neighbour(pile, "block-0")], {}
    homes = [pile.scans[name].mesh.moved(pile.scans[name].home).vertices for name in names]
    for name, own, other in zip(names, homes, homes[::-1], strict=True):
        near = np.linalg.norm(own[:, None] - other[::20], axis=2).min(1) < 25
        scan = pile.scans[name]
        indices[name] = index_piece(name, Mesh(scan.mesh.vertices[near], scan.mesh.faces), scan.normals[near])
    best = ask(Collection(indices), "block-0").candidates[0]
    assert best.confidence > 0.5 and pile.error("block-0", best.piece, best.matrix) < 0.3


def test_neither_threads_nor_the_cache_change_an_answer(pile, indices, monkeypatch):
    monkeypatch.setattr(search, "LOOKED", 5)  # so that these few pieces pass through every effort
    monkeypatch.setattr(search, "STUDIED", 2)
    cold, warm = Collection(indices), Collection(dict(reversed(indices.items())), threads=3)
    for name in ("vase-2", "vase-1", "stray-0"):
        ask(warm, name, 3)
    monkeypatch.setattr(search, "CACHED_PAIRS", 10)
    matches = ask(cold, "vase-0", 3)
    assert matches == ask(warm, "vase-0", 3)
    assert pile.error("vase-0", matches.candidates[0].piece, matches.candidates[0].matrix) < 0.3


def test_a_long_list_is_not_cut_short_by_the_glance(indices, monkeypatch):
    monkeypatch.setattr(search, "LOOKED", 3)
    monkeypatch.setattr(search, "STUDIED", 1)
    assert len(ask(Collection(indices), "stray-0", len(indices)).candidates) == len(indices) - 1


def test_pieces_are_added_replaced_and_removed(pile, indices):
    collection = Collection({"query": indices["vase-0"]})
    assert ask(collection, "query").candidates == []
    collection.add("other", indices[main_neighbour(pile, "vase-0")])
    assert ask(collection, "query").fits
    collection.add("other", indices["stray-0"])
    assert not ask(collection, "query").fits
    collection.remove("other")
    assert collection.names == ["query"]


@pytest.mark.parametrize(
    ("names", "code"), [([], "empty_query"), (["urn"], "unknown_piece"), (["vase-0", "vase-0"], "duplicate_piece")]
)
def test_a_bad_query_is_refused(collection, names, code):
    with pytest.raises(InputError) as refusal:
        collection.match([Placement(piece=name) for name in names])
    assert refusal.value.code == code


def test_a_pose_may_not_mirror():
    with pytest.raises(ValidationError):
        Placement(piece="vase-0", matrix=np.diag([1, 1, -1, 1]).tolist())
