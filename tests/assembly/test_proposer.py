"""What the pose network makes of given assemblies."""

import numpy as np

from imagine_models.assembly.describe import describe_kit
from imagine_models.assembly.proposer import Proposer
from imagine_models.assembly.reading import extract
from imagine_models.geometry.mesh import joined


def test_in_any_order_of_building_the_part_out_of_place_is_the_most_surprising(chair, photo, models):
    kit, whole = describe_kit(chair), joined(chair).vertices
    proposer = Proposer(models, kit, extract(photo, models.extractor).prior)
    poses = np.linalg.inv(2 * [[shape.frame_from_mesh for shape in kit.shapes]])
    poses[..., :3, 3] = (poses[..., :3, 3] - (whole.min(0) + whole.max(0)) / 2) / kit.unit
    stray = np.argmin([shape.area for shape in kit.shapes])
    poses[1, stray, :3, 3] += 0.2
    opinions = []
    for whims in np.random.default_rng(0).normal(0, 1, (4, len(chair)))[:, kit.group]:
        right, wrong = proposer.surprise(poses, whims)
        assert wrong.argmax() == stray
        assert wrong.sum() > right.sum()
        opinions.append(right.sum().round(2))
    assert len(set(opinions)) > 1
