"""The knowledge update: parts that are placed take the place of the nodes that were imagined."""

import numpy as np

from imagine_models.assembly.describe import describe_kit
from imagine_models.assembly.prior import CENTRE, EXISTS, SIZE
from imagine_models.assembly.proposer import Proposer
from imagine_models.assembly.reading import extract
from imagine_models.geometry.mesh import joined


def test_trusted_parts_become_certain_nodes_and_are_matched_to_them(chair, photo, models):
    kit, prior = describe_kit(chair), extract(photo, models.extractor).prior
    poses = np.linalg.inv([shape.frame_from_mesh for shape in kit.shapes])
    poses[:, :3, 3] /= kit.unit
    trusted = kit.group == np.bincount(kit.group).argmax()
    before = Proposer(models, kit, prior)
    after = before.informed(poses, trusted)

    whole = joined(chair).vertices
    middle, diagonal = (whole.min(0) + whole.max(0)) / 2, np.linalg.norm(np.ptp(whole, axis=0))
    boxes = np.array([[*(v.min(0) + v.max(0)) / 2 - middle, *np.ptp(v, axis=0)] for v in (p.vertices for p in chair)])
    changed = np.flatnonzero((after.prior.nodes != prior.nodes).any(1))
    nodes = after.prior.nodes[changed]
    apart = np.abs(nodes[:, None, CENTRE.start : SIZE.stop] - boxes[trusted] / diagonal).max(2)
    assert len(changed) == trusted.sum()
    assert (nodes[:, EXISTS] == 1).all()
    assert apart.min(0).max() < 0.005
    assert sorted(after.matching.node[trusted]) == changed.tolist()
    assert abs(after.matching.diagonal * kit.unit / diagonal - 1) < 0.005
