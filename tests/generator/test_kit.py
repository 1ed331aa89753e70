import numpy as np
import pytest

from imagine_models.assembly.labels import LABELS
from imagine_training.data.furniture import kit
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.contact import touching
from imagine_training.data.furniture.shapes import box


def table(seed=0):
    b = Build(np.random.default_rng(seed))
    b.add(box(-0.5, 0.5, 0.7, 0.72, -0.3, 0.3), "top", "deck")
    b.corners(box(0.46, 0.5, 0, 0.7, 0.26, 0.3), "leg", "side")
    b.pair(box(0.47, 0.49, 0.62, 0.7, -0.26, 0.26), "rail", "side deck")
    return b


@pytest.mark.parametrize(
    ("joins", "expected"),
    [
        ("", ["leg"] * 4 + ["rail"] * 2 + ["top"]),
        ("side deck", ["side", "side", "top"]),
        ("deck side", ["leg"] * 4 + ["top"]),
    ],
)
def test_a_piece_joins_the_first_sub_assembly_that_claims_it(joins, expected):
    b = table()
    b.kit = joins.split()
    assert sorted(LABELS[label] for label in kit.pack(b, touching(b.meshes), "table").labels) == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_fastener_touches_both_pieces_of_its_joint(seed):
    b = table(seed)
    count = len(b.pieces)
    kit.fasten(b)
    assert len(b.pieces) > count
    assert (touching(b.meshes)[count:, :count].sum(1) == 2).all()
