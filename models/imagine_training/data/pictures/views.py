"""Where the camera stands, and where the object and the user's page fall in the square."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.random import Generator

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_training.data.pictures.chance import log_uniform, pick, sometimes

SHORTEST_LENS = 0.75  # focal length over the picture's side: about a phone's main camera


@dataclass(frozen=True)
class View:
    """A camera whose picture is the unit square.

    `page` and `box` (2, 2) are the top left and bottom right corners of the user's picture and of the object.
    """

    camera: Camera
    page: Array
    box: Array


def enlarged(camera: Camera, factor: float, shift: Array | tuple[float, float] = (0.0, 0.0)) -> Camera:
    """The camera of the same picture, enlarged about its top left corner and then shifted."""
    x, y = camera.x * factor + shift[0], camera.y * factor + shift[1]
    return replace(camera, scale=float(camera.scale * factor), x=float(x), y=float(y))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def projected(matrix: Array, points: Array) -> Array:
    """What `Camera.project` gives, from its matrix and at a fraction of the cost."""
    screen = np.empty((len(points), 3))
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        apparent = 1 / (matrix[3, 0] * x + matrix[3, 1] * y + matrix[3, 2] * z + matrix[3, 3])
        for axis in range(3):
            screen[index, axis] = (
                matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3]
            ) * apparent
    return screen


def whole_view(points: Array, rng: Generator, kind: str) -> View:
    """A user's whole picture, fitted into the square, of points (n, 3) in a box of unit diagonal about the origin."""
    shape = _page_shape(rng, kind)
    page = np.array([0.5 - shape / 2, 0.5 + shape / 2])
    (left, top, right, bottom), fill, stray = _layout(rng, kind)
    space, middle = shape * (right - left, bottom - top), page[0] + shape * ((left + right) / 2, (top + bottom) / 2)
    camera = _stand(rng, kind)
    if kind == "room":
        camera = replace(camera, perspective=min(camera.perspective, 1.3 * fill / SHORTEST_LENS))
    screen = np.ascontiguousarray(projected(camera.screen_from_world, points).T[:2])
    box = np.array([screen.min(axis=1), screen.max(axis=1)])
    extent = box[1] - box[0]
    factor = fill / (extent / space).max()
    slack = np.minimum((space - extent * factor) / 2, stray)
    if kind == "room" and rng.random() < 0.15:
        slack += 0.08 * fill * (shape == 1)  # cut off by the square's border, never by the white padding
    centre = middle + rng.uniform(-1, 1, 2) * slack
    return _zoomed(View(camera, page, box), factor, centre, page)


def close_view(view: View, rng: Generator) -> View:
    """A square crop around the object."""
    span = rng.triangular(0.78, 0.87, 0.96)
    centre = 0.5 + rng.triangular(-1, 0, 1, 2) * min((1 - span) / 2 + 0.005, 0.06)
    return _zoomed(view, span / (view.box[1] - view.box[0]).max(), centre)


def _zoomed(view: View, factor: float, centre: Array, page: Array | None = None) -> View:
    """The view enlarged, with the object at `centre`. The page moves with it unless a new one is given."""
    shift = centre - view.box.mean(axis=0) * factor
    page = view.page * factor + shift if page is None else page
    return View(enlarged(view.camera, factor, shift), page, view.box * factor + shift)


def _stand(rng: Generator, kind: str) -> Camera:
    room = kind == "room"
    side = pick(rng, {"quarter": 20, "square": 50, "any": 30} if room else {"quarter": 80, "square": 10, "any": 10})
    if side == "quarter":
        yaw = math.copysign(rng.triangular(10, 28, 62), rng.random() - 0.5)
    elif side == "square":
        yaw = rng.normal(0, pick(rng, {1.0: 1, 7.0: 1})) + room * pick(rng, {0: 5, 90: 1.5, -90: 1.5, 180: 2})
    else:
        yaw = rng.uniform(-180, 180)
    pitch = rng.uniform(
        *pick(rng, {(5, 35): 4, (15, 35) if room else (8, 25): 4, (30, 50): 1.2 if room else 0.5, (0, 6): 0.2})
    )
    roll = sometimes(rng, 0.4 if room else 0.06, -4, 4)
    perspective = rng.uniform(0.2, 1 / 0.9) if room else rng.uniform(*pick(rng, {(0.02, 1 / 1.2): 1, (0.15, 0.6): 1.5}))
    shifted = {"photo": 5, "manual": 5, "cutout": 0.4, "room": 0.5}[kind]
    keystone = pick(rng, {0.0: shifted, 1.0: 4, rng.random(): shifted / 3})
    angles = np.radians([(yaw + 180) % 360 - 180, pitch, roll]).tolist()
    return Camera(angles[0], angles[1], angles[2], perspective, keystone, 1.0, 0.0, 0.0)


def _page_shape(rng: Generator, kind: str) -> Array:
    """Width and height, the longer being 1."""
    if kind == "manual":
        aspect = pick(rng, {0.707: 8, 1.414: 0.7, log_uniform(rng, 0.65, 1.5): 1.3})
    else:
        aspect = pick(rng, {1.0: 3, log_uniform(rng, 0.6, 1.8): 1})
    return np.array([min(aspect, 1), min(1 / aspect, 1)])


def _layout(rng: Generator, kind: str) -> tuple[tuple[float, float, float, float], float, float]:
    """The part of the page left to the object, how much of that it spans, and how far it may lie off centre."""
    if kind == "manual":
        space = (0.03, rng.uniform(0.17, 0.26), 0.97, rng.uniform(0.88, 0.97))
        return space, rng.uniform(pick(rng, {0.8: 3, 0.45: 1}), 1), 0.06
    if kind == "room":
        return (0, 0, 1, 1), rng.triangular(0.14, 0.35, 0.95), 0.14
    return (0, 0, 1, 1), rng.uniform(pick(rng, {0.85: 6 if kind == "cutout" else 3, 0.45: 1}), 0.99), 0.06
