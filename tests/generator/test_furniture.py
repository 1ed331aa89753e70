import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import KDTree

from imagine_models.assembly.labels import LABELS
from imagine_models.geometry.mesh import joined
from imagine_training.data import furniture
from imagine_training.data.furniture.contact import components, touching
from imagine_training.data.furniture.shapes import volume


def items(count, family=None):
    return [furniture.generate(np.random.default_rng(seed), family, flawed=False) for seed in range(count)]


@pytest.fixture(scope="module")
def mix():
    return items(400)


def is_closed(mesh):
    edges = mesh.faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()
    return sorted(edges) == sorted(edge[::-1] for edge in edges)


@pytest.mark.parametrize("family", furniture.FAMILIES)
def test_every_family_stands_centred_in_one_piece_made_of_closed_solids(family):
    for item in items(4, family):
        vertices = joined(item.parts).vertices
        low, high = vertices.min(0), vertices.max(0)
        assert item.family == family
        assert np.allclose([low[0] + high[0], low[1], low[2] + high[2]], 0)
        assert 0.15 < (high - low).max() < 4
        assert len(item.labels) == len(item.parts)
        assert set(item.labels) <= set(range(len(LABELS)))
        assert all(is_closed(part) and volume(part.vertices, part.faces) > 0 for part in item.parts)
        assert len(components(touching(item.parts))) == 1


def test_flawed_items_stand_centred_and_some_have_open_meshes():
    flawed = [furniture.generate(np.random.default_rng(seed)) for seed in range(300)]
    for item in flawed:
        vertices = joined(item.parts).vertices
        low, high = vertices.min(0), vertices.max(0)
        assert np.allclose([low[0] + high[0], low[1], low[2] + high[2]], 0)
        assert all(len(part.faces) and part.faces.max() < len(part.vertices) for part in item.parts)
    assert 0.01 < np.mean([not all(map(is_closed, item.parts)) for item in flawed]) < 0.25


def test_a_seed_gives_the_same_item_again(mix):
    for first, second in zip(mix, items(20), strict=False):
        assert first.labels == second.labels
        assert np.array_equal(joined(first.parts).vertices, joined(second.parts).vertices)


def test_most_items_are_small_kits_and_some_are_large(mix):
    counts = np.array([len(item.parts) for item in mix])
    assert counts.min() >= 2
    assert 25 < counts.max() <= 60
    assert 7 <= np.median(counts) <= 10
    assert (counts <= 16).mean() >= 0.75


def test_items_are_low_poly(mix):
    assert np.percentile([len(joined(item.parts).faces) for item in mix], 95) < 2000


def test_every_label_is_used(mix):
    assert {label for item in mix for label in item.labels} == set(range(len(LABELS)))


def test_backs_are_behind_and_doors_in_front(mix):
    def depths(label):
        wanted = LABELS.index(label)
        return np.array([
            part.vertices[:, 2].mean()
            for item in mix
            for part, given in zip(item.parts, item.labels, strict=True)
            if given == wanted
        ])  # fmt: skip

    assert (depths("back") < 0).mean() > 0.95
    assert (depths("door") > 0).mean() > 0.95


@pytest.mark.parametrize("family", ["chair", "table", "armchair", "sofa"])
def test_a_part_on_the_left_usually_has_its_mirror_image_on_the_right(family):
    def has_twin(part, parts):
        return any(KDTree(other.vertices).query(part.vertices * (-1, 1, 1))[0].max() < 1e-9 for other in parts)

    twins = [has_twin(p, item.parts) for item in items(25, family) for p in item.parts if p.vertices[:, 0].max() < 0]
    assert twins
    assert np.mean(twins) > 0.8


def test_generating_does_not_import_torch():
    code = "import sys, imagine_training.data.partnet; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
