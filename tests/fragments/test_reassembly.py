from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from imagine_models.fragments.collection import Collection
from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.groups import LOOSE, refined
from imagine_models.fragments.index import index_piece
from imagine_models.fragments.results import Reassembly
from imagine_models.geometry.mesh import Mesh, rigid


def errors(pile, built):
    return [pile.error(built.pieces[0].piece, placement.piece, placement.matrix) for placement in built.pieces]


def test_a_pile_is_sorted_into_its_objects_and_the_stray_is_left(pile, pieces, collection):
    result = collection.reassemble()
    assert result.unplaced == ["stray-0"]
    assert [len(built.pieces) for built in result.objects] == [len(pieces["vase"]), len(pieces["block"])]
    assert all(max(errors(pile, built)) < 0.2 and built.confidence > 0.9 for built in result.objects)


def test_the_join_graph_has_the_true_joins_with_their_areas(pile, indices, collection):
    found = {frozenset((j.source, j.target)): j for built in collection.reassemble().objects for j in built.joins}
    true = {frozenset((a, b)): share for a in pile.joins for b, share in pile.joins[a].items()}
    assert found.keys() <= true.keys()
    for pair, share in true.items():
        if share > 0.04:
            assert found[pair].area == pytest.approx(share * min(indices[name].area for name in pair), rel=0.35)


def test_the_rest_go_together_when_a_piece_is_missing(pile, collection):
    names = ["block-0", "block-1", "block-3"]
    (built,) = collection.reassemble(names).objects
    assert sorted(placement.piece for placement in built.pieces) == names
    assert max(errors(pile, built)) < 0.2


def test_one_piece_or_none_makes_no_object(collection):
    assert collection.reassemble(["vase-0"]) == Reassembly(objects=[], unplaced=["vase-0"])
    assert collection.reassemble([]) == Reassembly(objects=[], unplaced=[])


def test_progress_rises_and_can_stop_the_work(collection):
    seen = []
    expected = collection.reassemble(progress=lambda stage, fraction: seen.append((stage, fraction)))
    fractions = [fraction for _, fraction in seen]
    assert fractions == sorted(fractions) and 0 <= fractions[0] < fractions[-1] <= 1
    assert {stage for stage, _ in seen} == {"matching", "joining"}

    def stop(stage, fraction):
        if stage == "joining":
            raise TimeoutError

    with pytest.raises(TimeoutError):
        collection.reassemble(progress=stop)
    assert collection.reassemble() == expected


def test_joint_refinement_closes_a_loose_assembly(pile, indices):
    rng, group = np.random.default_rng(0), {}
    for name in ("block-0", "block-1", "block-2", "block-3"):
        slip = rigid(Rotation.from_rotvec(rng.normal(0, 0.015, 3)).as_matrix(), rng.normal(0, 1, 3))
        group[Fragment(name, indices[name])] = pile.scans[name].home @ indices[name].file_from_piece @ slip

    def worst(group):
        poses = {piece.name: pose @ np.linalg.inv(piece.index.file_from_piece) for piece, pose in group.items()}
        return max(pile.error("block-0", name, np.linalg.solve(poses["block-0"], pose)) for name, pose in poses.items())

    assert worst(group) > 0.4
    assert worst(refined(group, LOOSE)) < 0.05


def test_the_bundled_example_is_a_vase_and_a_stray():
    meshes = {
        path.name: trimesh.load(path) for path in (Path(__file__).parents[2] / "examples/fragments").glob("*.ply")
    }
    indices = {name: index_piece(name, Mesh(np.array(m.vertices), np.array(m.faces))) for name, m in meshes.items()}
    result = Collection(indices, threads=2).reassemble()
    assert [len(built.pieces) for built in result.objects] == [6]
    assert result.unplaced == ["stray.ply"]
