"""Where the kit and the picture disagree: parts that do not belong, and things shown that no part fills."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from imagine_models.assembly.attempt import Attempt
from imagine_models.assembly.painting import new_canvas, paint
from imagine_models.assembly.prior import PICTURE_SIZE
from imagine_models.assembly.solution import StructureGraph
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array

SUSPECTS = 2  # parts tried without, before it is taken that all belong
SPARE = 14.0  # in nats: what leaving a part out must gain, which is more than two searches differ by chance
HALO, SMALLEST = 3, 45  # in the crop's pixels: outlines differ by the first, and a missing part covers the second
JUTTING = 15  # a thin leg covers fewer, but reaches this far from every part


def _suspects(found: Attempt) -> Array:
    """Parts that the assembly would miss the least, one of each kind."""
    best, judge = found.pool[:1], found.search.judge
    count = len(found.searched)
    lacking = best.poses * (1 - np.eye(count))[..., None, None]
    # A large spare part throws the camera off, so that is also aimed afresh.
    lenses = (best.lenses[[0] * count], judge.aim(lacking, best.lenses[:, 0]))
    costs = np.minimum(*(judge.view_costs(lacking, each)[1] for each in lenses))
    order = np.argsort(costs - judge.blame(best), kind="stable")
    order = order[(found.searched & ~found.search.pinned)[order]]
    return order[np.sort(np.unique(judge.scene.kit.kind[order], return_index=True)[1])][:SUSPECTS]


def without_spares(found: Attempt, attempt_with: Callable[[Array], Attempt]) -> tuple[Attempt, Array]:
    """Leave out part after part while the rest then make a better assembly. Returns it, and the parts kept."""
    kept = np.arange(len(found.searched))
    while len(kept) > 1:
        for suspect in _suspects(found):
            fewer = attempt_with(np.delete(kept, suspect))
            if fewer.pool.energy.min() + SPARE < found.pool.energy.min():
                found, kept = fewer, np.delete(kept, suspect)
                break
        else:
            break
    return found, kept


def missing_nodes(found: Attempt, imagined: StructureGraph, camera: Camera) -> tuple[int, ...]:
    """For each patch of the object that no part covers, the unfilled node that lies nearest to it in the crop."""
    judge, dropped = found.search.judge, [node for node in imagined.nodes if node.part is None]
    canvas = new_canvas(judge.scene.surfaces, PICTURE_SIZE)
    paint(judge.scene.surfaces, found.pool.poses[0], found.pool.lenses[0], canvas)
    away = ndimage.distance_transform_cdt(canvas.face < 0)
    bare = (judge.evidence.mask > 0.7) & (away > HALO)
    patches, count = ndimage.label(bare, np.ones((3, 3)))
    missing = set()
    for patch in range(1, count + 1 if dropped else 0):
        pixels = np.argwhere(patches == patch)[:, ::-1]
        if len(pixels) >= SMALLEST or away[patches == patch].max() >= JUTTING:
            apart = [
                np.linalg.norm(pixels[:, None] - camera.project(node.shape)[:, :2], axis=2).min(1) for node in dropped
            ]
            missing.add(dropped[int(np.argmin(np.mean(apart, 1)))].id)
    return tuple(sorted(missing))
