"""What the prior extractor reads from a picture. Lengths are in diagonals of the object's box, from its centre."""

from dataclasses import dataclass

import numpy as np

from imagine_models.assembly.labels import LABELS
from imagine_models.geometry.mesh import Array

PICTURE_SIZE = 160
NODE_COUNT = 24
FEATURE_WIDTH = 32
FEATURE_COUNT = len(LABELS) + 1
PATCH_COUNT, PATCH_WIDTH = (PICTURE_SIZE // 16) ** 2, 192
YAW_BINS = 72
# A node's row: the chance that it exists, its centre, its size and the chance of each label.
EXISTS, CENTRE, SIZE, LABEL = 0, slice(1, 4), slice(4, 7), slice(7, 7 + len(LABELS))
NODE_WIDTH = LABEL.stop
# The view's row: the size of the object's box, then the camera's pitch, roll, perspective and keystone.
BOX, LENS = slice(0, 3), slice(3, 7)
VIEW_WIDTH = LENS.stop
LIKELY = 0.32  # well under a half, since a picture cannot tell whether a leg comes loose or in a frame
REPEAT = 0.15  # boxes whose six numbers differ by less than this in all are one part imagined twice


@dataclass(frozen=True)
class Prior:
    """The imagined `nodes` (NODE_COUNT, NODE_WIDTH) with their `grids`, `features` for each label and the whole, and
    one for each of the picture's `patches`. The `diagonal`, in the kit's unit, is known only once parts are placed.
    """

    nodes: Array
    grids: Array
    features: Array
    view: Array
    patches: Array
    diagonal: float | None = None

    @property
    def labels(self) -> Array:
        return self.nodes[:, LABEL].argmax(1)

    @property
    def present(self) -> Array:
        """The nodes of the structure graph: the likely ones, but for those that repeat a likelier one."""
        chances, boxes = self.nodes[:, EXISTS], self.nodes[:, CENTRE.start : SIZE.stop]
        chosen: list[int] = []
        for node in np.argsort(-chances).tolist():
            if not chosen or (chances[node] > LIKELY and np.abs(boxes[chosen] - boxes[node]).sum(1).min() > REPEAT):
                chosen.append(node)
        return np.sort(chosen)
