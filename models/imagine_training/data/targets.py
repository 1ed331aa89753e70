"""What the extractor should read from a picture of an item."""

import numpy as np

from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.prior import NODE_COUNT, PICTURE_SIZE
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import Drawing, relief_at
from imagine_models.geometry.turns import CELLS, TURNED
from imagine_training.data.examples import Example

LABEL_SUMMARY = 8  # what a label's feature must tell: whether it occurs, how often, and the box around it
RELIEF_STEPS = 48  # to a unit, so that the relief fits in bytes
_CELLS = (2 * np.arange(PICTURE_SIZE // 2)[:, None] * PICTURE_SIZE + 2 * np.arange(PICTURE_SIZE // 2)).ravel()


def true_maps(drawing: Drawing) -> Array:
    """The mask and the two kinds of edge (H, W), as the three lowest bits."""
    right, below = drawing.edges.view(np.uint8)
    return (drawing.face >= 0) + 2 * right + 4 * below


def true_relief(drawing: Drawing, camera: Camera, rng: np.random.Generator) -> Array:
    """As `relief_at` gives it (4, H / 2, W / 2), for one pixel of each four."""
    pixels = _CELLS + rng.integers(2, size=2) @ (1, PICTURE_SIZE)
    surface = relief_at(pixels, drawing.nearness, drawing.face, drawing.slopes, float(camera.scale))
    return np.rint(surface.T * RELIEF_STEPS).clip(-127, 127).astype(np.int8).reshape(4, PICTURE_SIZE // 2, -1)


def true_view(camera: Camera, size: Array) -> Array:
    """The view's row, then the yaw."""
    diagonal = np.linalg.norm(size)
    lens = camera.pitch, camera.roll, camera.perspective * diagonal, camera.keystone, camera.yaw
    return np.array([*size / diagonal, *lens], np.float32)


def true_nodes(example: Example, scale: Array) -> Array:
    """Rows of presence, centre, size, grid and label for the largest parts, with lengths times `scale` (3,)."""
    outlines = np.take_along_axis(example["outlines"], TURNED[example["turn"]], 1)
    sizes, rows = outlines[:, CELLS:] * scale, np.zeros((NODE_COUNT, 8 + CELLS), np.float16)
    every = np.column_stack([example["values"][:, 3:] * scale, sizes, outlines[:, :CELLS], example["names"]])
    largest = every[np.argsort(-sizes.sum(1), kind="stable")[:NODE_COUNT]]
    rows[: len(largest), 0], rows[: len(largest), 1:] = 1, largest
    return rows


def true_summaries(example: Example, scale: Array) -> Array:
    """A row for each label; all zeros if some part has none."""
    rows, names = np.zeros((len(LABELS), LABEL_SUMMARY), np.float32), example["names"]
    centres, half = example["values"][:, 3:] * scale, example["half"] * scale
    for name in set(names) if names.min() >= 0 else ():
        own = names == name
        rows[name] = [1, np.log(own.sum()) / 2, *3 * (centres - half)[own].min(0), *3 * (centres + half)[own].max(0)]
    return rows
