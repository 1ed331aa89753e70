import json

import numpy as np
import pytest

from imagine_models.assembly.labels import LABELS, UNLABELLED
from imagine_models.errors import InputError
from imagine_models.geometry.mesh import joined
from imagine_training.data import partnet

UPRIGHT = [1, 0, 0, 0, 1, 0, 0, 0, 1]
TURNED = [0, -1, 0, 0, 0, 1, 1, 0, 0]  # the same kind of box with its axes listed in another order
CHAIR = [
    [0, 0.45, 0, *UPRIGHT, 0.5, 0.05, 0.5],
    [0, 0.7, -0.23, *TURNED, 0.45, 0.04, 0.5],
    *([x, 0.2125, z, *UPRIGHT, 0.04 + x / 500, 0.425, 0.04] for x in (-0.22, 0.221) for z in (-0.22, 0.22)),
]


@pytest.fixture
def path(tmp_path):
    records = [
        {"id": "1", "category": "chair", "split": "train", "boxes": CHAIR, "labels": ["seat", "back"] + ["leg"] * 4},
        {"id": "2", "category": "table", "split": "test", "boxes": CHAIR},
    ]
    file = tmp_path / "boxes.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


def test_only_the_split_asked_for_is_read(path):
    assert [layout.name for layout in partnet.read_boxes(path, "test")] == ["2"]


@pytest.mark.parametrize("line", ["// a comment", json.dumps({"split": "train", "boxes": [[None] * 15]})])
def test_a_bad_record_is_refused_by_its_line(path, line):
    path.write_text(path.read_text() + line)
    with pytest.raises(InputError, match="Line 3"):
        partnet.read_boxes(path, "train")


@pytest.mark.parametrize("labels", [["seat"], ["seat", "back"] + ["castor"] * 4])
def test_labels_that_are_too_few_or_unknown_are_refused_on_reading(path, labels):
    path.write_text(json.dumps({"id": "3", "category": "chair", "split": "train", "boxes": CHAIR, "labels": labels}))
    with pytest.raises(InputError, match=r"Line 1.*one label"):
        partnet.read_boxes(path, "train")


def test_plain_boxes_keep_their_proportions_and_labels(path):
    item = partnet.plain(partnet.read_boxes(path, "train")[0])
    seat, back = (np.ptp(part.vertices, axis=0) for part in item.parts[:2])
    assert np.allclose(back / seat[0], np.array([0.5, 0.45, 0.04]) / 0.5)
    assert [LABELS[label] for label in item.labels] == ["seat", "back", "leg", "leg", "leg", "leg"]
    assert joined(item.parts).vertices[:, 1].min() == 0


def test_boxes_without_labels_are_unlabelled(path):
    assert set(partnet.plain(partnet.read_boxes(path, "test")[0]).labels) == {UNLABELLED}


def test_dressing_varies_but_makes_nearly_alike_legs_exactly_alike(path):
    layout = partnet.read_boxes(path, "train")[0]
    items = [partnet.dress(layout, np.random.default_rng(seed)) for seed in range(30)]
    assert len({len(item.parts) for item in items}) > 1
    assert len({len(joined(item.parts).faces) for item in items}) > 5
    for item in (item for item in items if len(item.parts) == 6):
        legs = [part for part, label in zip(item.parts, item.labels, strict=True) if LABELS[label] == "leg"]
        assert np.allclose([np.ptp(leg.vertices, axis=0) for leg in legs], np.ptp(legs[0].vertices, axis=0))
