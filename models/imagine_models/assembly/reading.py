"""Finding the object in a picture and running the prior extractor on it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.special import expit

from imagine_models.assembly.prior import PICTURE_SIZE, Prior
from imagine_models.assembly.solution import Picture
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_models.runtime import Network

FILL = 0.87  # the share of the crop that the object spans, as in training
PAPER = 248
LOOKS = 3  # crops tried at most; each is cut around what the one before showed
SETTLED = 0.05  # a crop that would move by less than this share of its side is good enough


@dataclass(frozen=True)
class Crop:
    """A square of the picture, in its pixels. It may reach past the picture's sides."""

    left: float
    top: float
    side: float

    @classmethod
    def around(cls, box: Array, fill: float) -> "Crop":
        side = max(float((box[2:] - box[:2]).max()) / fill, 8.0)
        left, top = (box[:2] + box[2:] - side) / 2
        return cls(left, top, side)

    def cut(self, image: Image.Image, blank: str) -> Array:
        left, top = int(np.floor(self.left)), int(np.floor(self.top))
        canvas = Image.new(image.mode, (int(self.side) + 2,) * 2, blank)
        canvas.paste(image, (-left, -top))
        box = (self.left - left, self.top - top, self.left - left + self.side, self.top - top + self.side)
        return np.asarray(canvas.resize((PICTURE_SIZE, PICTURE_SIZE), Image.Resampling.BICUBIC, box))

    def uncut(self, camera: Camera) -> Camera:
        """A camera of the crop as one of the whole picture."""
        return camera.reframed(self.side / PICTURE_SIZE, self.left, self.top)


@dataclass(frozen=True)
class Reading:
    """`mask` (H, W) and `edges` (2, H, W) are chances in the crop, and `shown` says where it lies in the picture.

    `relief` (3, H / 2, W / 2) is each surface's tilt along x and y and its height, as `raster.relief_at` gives them.
    `blank` pixels are as white as paper. `yaw` holds the log chance of each direction that the camera may look from.
    """

    crop: Crop
    mask: Array
    edges: Array
    relief: Array
    shown: Array
    blank: Array
    yaw: Array
    prior: Prior


def main_body(mask: Array) -> Array:
    """The pixels of the largest, most central object in a map of chances, with the pieces that lie close to it."""
    likely = mask > min(0.4, 0.5 * mask.max())
    bodies, count = ndimage.label(ndimage.maximum_filter(likely, 7))
    across = np.linspace(-1, 1, len(mask))
    central = np.exp(-(across[:, None] ** 2 + across**2))
    return bodies == 1 + np.argmax(np.bincount(bodies.ravel(), (mask * likely * central).ravel(), count + 2)[1:])


def bounding_box(pixels: Array) -> Array:
    """Left, top, right and bottom of the true pixels, or of the whole map if there are none."""
    rows, columns = np.nonzero(pixels if pixels.any() else ~pixels)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], float)


def extract(picture: Picture, extractor: Network) -> Reading:
    pixels, outline = picture.pixels, None
    crop = Crop.around(np.array([0, 0, pixels.shape[1], pixels.shape[0]]), 1.0)
    if picture.mask is not None:
        outline = Image.fromarray(picture.mask.astype(np.float32))
        pixels = np.where(ndimage.maximum_filter(picture.mask, 3)[..., None] > 0, pixels, np.uint8(255))
        crop = Crop.around(bounding_box(picture.mask > 0.3), FILL)
    if picture.box is not None:
        crop = Crop.around(np.array(picture.box), FILL)
    image = Image.fromarray(pixels)

    for look in range(LOOKS + 1):
        cut = crop.cut(image, "white")
        seen = {name: array[0] for name, array in extractor({"pixels": cut[None]}).items()}
        if outline is not None:
            break
        mask = expit(seen["maps"][0])
        box = bounding_box(main_body(mask) & (mask > 0.4)) * crop.side / PICTURE_SIZE + [crop.left, crop.top] * 2
        closer = Crop.around(box, FILL)
        shift = max(abs(closer.left - crop.left), abs(closer.top - crop.top), abs(closer.side - crop.side))
        if look == LOOKS or shift < SETTLED * crop.side:
            break
        crop = closer

    # The mirrored picture is a second opinion. A line to a pixel's right lies to its left there.
    mirrored = extractor({"pixels": cut[None, :, ::-1].copy()})
    second = mirrored["maps"][0, :, :, ::-1]
    second[1] = np.roll(second[1], -1, 1)
    maps = expit((seen["maps"] + second) / 2)
    maps *= main_body(maps[0]) if outline is None else 1
    maps[0] = maps[0] if outline is None else crop.cut(outline, "black").clip(0, 1)
    relief = (seen["relief"] + mirrored["relief"][0, :, :, ::-1] * np.reshape((-1, 1, 1), (3, 1, 1))) / 2
    yaw = np.logaddexp(seen["yaw"], np.roll(mirrored["yaw"][0, ::-1], 1)) - np.log(2)
    shown = crop.cut(Image.new("L", image.size, "white"), "black") > 250
    prior = Prior(seen["nodes"], seen["grids"], seen["features"], seen["view"], seen["patches"])
    return Reading(crop, maps[0], maps[1:], relief, shown, (cut.min(2) >= PAPER) & (outline is None), yaw, prior)
