"""Synthetic pictures of an item, of the kinds that users send, each with its exact camera.

`views` places the camera. A painter (`studio`, `manual` or `room`) makes a `Scene` from `materials`, `textures` and
`clutter`. `render` draws it, with the kernels of `surfaces`, `shading`, `shadows` and `lines`, and `wear` degrades it.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array, Mesh
from imagine_training.data.item import Item
from imagine_training.data.pictures.chance import log_uniform, pick
from imagine_training.data.pictures.manual import manual
from imagine_training.data.pictures.room import room
from imagine_training.data.pictures.studio import cutout, photo
from imagine_training.data.pictures.views import close_view, enlarged, whole_view
from imagine_training.data.pictures.wear import worn

KINDS = ("photo", "manual", "cutout", "room")
_PAINTERS = {"photo": photo, "manual": manual, "cutout": cutout, "room": room}
_ROUGHNESS = {"photo": 0.18, "manual": 0.12, "cutout": 0.08, "room": 0.7}
# Ranges for the side of the user's own picture, over that of the square. A crop of a small one is blurred by enlarging.
_ORIGINALS = {
    "photo": {(1.8, 6.0): 5, (0.9, 1.8): 1},
    "manual": {(2.0, 6.0): 9, (1.2, 2.0): 1},
    "cutout": {(0.53, 0.62): 3, (0.42, 1.2): 1},
    "room": {(1.3, 2.4): 5, (2.4, 5.0): 1},
}
COARSEST = 0.35  # the same, for the crop


@dataclass(frozen=True)
class Shot:
    """`pixels` (size, size, 3) uint8, and the `camera` in those pixels, aimed at the centre of the item's box."""

    pixels: Array
    camera: Camera


def make_picture(
    item: Item, rng: Generator, kind: str, size: int = 224, framing: Literal["close", "whole"] = "close"
) -> Shot:
    """A picture of one of `KINDS`: a user's whole picture padded with white, or a close crop of it around the item."""
    points = np.concatenate([part.vertices for part in item.parts]).T.copy()
    low, high = points.min(axis=1), points.max(axis=1)
    centre, diagonal = (low + high) / 2, float(np.linalg.norm(high - low))
    unit = replace(item, parts=tuple(Mesh((part.vertices - centre) / diagonal, part.faces) for part in item.parts))
    view = whole_view((points.T - centre) / diagonal, rng, kind)
    if framing == "close":
        view = close_view(view, rng)

    detail = log_uniform(rng, *pick(rng, _ORIGINALS[kind])) / (view.page[1] - view.page[0]).max()
    painted = _PAINTERS[kind](unit, view, rng, round(size * min(max(detail, COARSEST), 1)))
    pixels = worn(painted, rng, size, _ROUGHNESS[kind])
    (left, top), (right, bottom) = np.rint(view.page * size).clip(0, size).astype(int)
    pixels[:top] = pixels[bottom:] = pixels[:, :left] = pixels[:, right:] = 255

    camera = enlarged(view.camera, size)
    scale, perspective = camera.scale / diagonal, camera.perspective / diagonal
    return Shot(pixels, replace(camera, scale=scale, perspective=perspective, target=tuple(centre.tolist())))
