"""The user's picture and mask, made upright, small and plain for the solver."""

import math
import threading
from dataclasses import dataclass

import numpy as np
import pypdfium2
from PIL import ExifTags, Image, ImageOps
from scipy.ndimage import binary_erosion

from imagine_models.assembly.solution import Picture
from imagine_models.errors import InputError
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_models.io.bundle import blaming
from imagine_models.io.pixels import eight_bit, open_image, within_limit
from imagine_models.io.upload import Upload
from imagine_models.options import Box

SOLVER_SIDE = 1024  # pixels; the solver sees nothing finer
PAGE_SIDE = 2048  # a PDF has no pixels of its own: its page counts as this many along its longer side
SMALLEST_SIDE = 16  # below this a picture shows no parts
BOX_MARGIN = 0.5  # of a box's size, kept around it when a large picture is cropped to it
SAME_SHAPE = 0.02  # how far a mask's proportions may differ from its picture's, by rounding
FULL = 0.97  # an opaque area that fills this much of its bounding box is a padded photo, not a cut-out
PDFIUM = threading.Lock()  # it crashes if two threads use it, even on different documents


@dataclass(frozen=True)
class Window:
    """A part of the user's upright picture, `size` pixels large, that starts at `corner` and is shown at `zoom`."""

    size: tuple[int, int]
    corner: tuple[float, float]
    zoom: float

    def from_user(self, camera: Camera) -> Camera:
        return camera.reframed(self.zoom, *(-self.zoom * place for place in self.corner))

    def to_user(self, camera: Camera) -> Camera:
        return camera.reframed(1 / self.zoom, *self.corner)


def read_picture(
    image: Upload, mask: Upload | None = None, page: int = 1, box: Box | None = None, side: int = SOLVER_SIDE
) -> tuple[Picture, Window]:
    """The picture at no more than `side` pixels a side, and where that lies in the user's."""
    title = f"The picture {image.name!r}"
    with blaming(title, "an image", "unreadable_image"):
        opened = _open(image.data, title, page)
        size = _upright_size(opened)
        if min(size) < SMALLEST_SIDE:
            raise InputError("image_too_small", f"{title} is {size[0]} x {size[1]} pixels, too few to show parts.")
        box = box and _clipped(box, size, title)
        left, top, right, bottom = _around(box, size) if box and max(size) > side else (0, 0, *size)
        window = Window(size, (left, top), min(side / max(right - left, bottom - top), 1))
        shape = tuple(max(int(length * window.zoom + 1e-6), 1) for length in (right - left, bottom - top))
        shown = _shown(opened, window, shape)
    outline = _read_mask(mask, window, shape) if mask else None
    if shown.mode == "RGBA":
        outline = outline if mask else _cut_out(np.asarray(shown))
        shown = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown)
    if box:
        box = tuple(((np.reshape(box, (2, 2)) - window.corner) * window.zoom).ravel().tolist())
    return Picture(np.array(shown.convert("RGB")), outline, box), window


def _open(data: bytes, title: str, page: int) -> Image.Image:
    def check_page(count: int) -> None:
        if page > count:
            raise InputError("invalid_options", f"{title} ends at page {count}, but options.page is {page}.")

    if not data:
        raise ValueError("it is empty")
    if data.lstrip(b"\xef\xbb\xbf\r\n ").startswith(b"%PDF-"):
        try:
            with PDFIUM, pypdfium2.PdfDocument(data) as document:
                check_page(len(document))
                sheet = document[page - 1]
                bitmap = sheet.render(scale=(PAGE_SIDE - 0.01) / max(sheet.get_size()))
                return bitmap.to_pil().copy()
        except pypdfium2.PdfiumError as error:
            raise ValueError(error) from None
    image = open_image(data, title)
    if page > 1:
        check_page(getattr(image, "n_frames", 1))
        image.seek(page - 1)
    return within_limit(image, title)


def _upright_size(image: Image.Image) -> tuple[int, int]:
    if image.format == "TIFF":
        image.load()  # which turns it
    sideways = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return (image.height, image.width) if sideways else image.size


def _shown(image: Image.Image, window: Window, shape: tuple[int, ...]) -> Image.Image:
    """The window of an image, which may be the user's picture at another size, in `shape` pixels."""
    needed = max(window.size) * window.zoom / max(image.size)
    image.draft(None, (math.ceil(image.width * needed), math.ceil(image.height * needed)))  # a JPEG decodes smaller
    ImageOps.exif_transpose(image, in_place=True)
    corners = np.array([window.corner, np.add(window.corner, np.divide(shape, window.zoom))])
    area = np.minimum(corners / window.size, 1) * image.size
    return eight_bit(image).resize(list(shape), Image.Resampling.LANCZOS, tuple(area.round(6).ravel()), reducing_gap=2)


def _clipped(box: Box, size: tuple[int, int], title: str) -> Box:
    left, top, right, bottom = np.clip(box, 0, size * 2).tolist()
    if min(right - left, bottom - top) < 2:
        detail = f"options.box is in pixels and covers none. {title} is {size[0]} x {size[1]}."
        raise InputError("invalid_options", detail)
    return left, top, right, bottom


def _around(box: Box, size: tuple[int, int]) -> list[int]:
    margin = BOX_MARGIN * max(box[2] - box[0], box[3] - box[1], SMALLEST_SIDE)
    return np.clip(np.add(box, [-margin, -margin, margin, margin]), 0, size * 2).round().astype(int).tolist()


def _border(values: Array) -> Array:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _cut_out(rgba: Array) -> Array | None:
    """The alpha channel if it outlines an object, and not a padded photo or the ink of a line drawing."""
    opaque = rgba[..., 3] > 127
    if not opaque.any() or _border(opaque).mean() > 0.5:
        return None
    if opaque.sum() > FULL * opaque.any(0).sum() * opaque.any(1).sum():
        return None
    one_ink = rgba[opaque, :3].std(0).max() < 2
    if one_ink and binary_erosion(opaque, iterations=1 + max(opaque.shape) // 400).sum() < 0.2 * opaque.sum():
        return None
    return rgba[..., 3].astype(np.float32) / 255


def _read_mask(mask: Upload, window: Window, shape: tuple[int, ...]) -> Array:
    """The object is what is opaque or, with no transparency, whichever of light and dark keeps off the border."""
    title = f"The mask {mask.name!r}"
    with blaming(title, "an image", "unreadable_image"):
        opened = _open(mask.data, title, 1)
        width, height = _upright_size(opened)
        if abs(math.log(width * window.size[1] / (height * window.size[0]))) > SAME_SHAPE:
            detail = f"{title} is {width} x {height} pixels, but the picture is {window.size[0]} x {window.size[1]}."
            raise InputError("invalid_mask", detail)
        ImageOps.exif_transpose(opened, in_place=True)
        plain = eight_bit(opened)
        transparent = plain.mode == "RGBA" and plain.getchannel("A").getextrema() != (255, 255)
        grey = plain.getchannel("A") if transparent else plain.convert("L")
        low, high = np.array(grey.getextrema())
        if low == high:
            raise InputError("invalid_mask", f"{title} is one colour all over. Paint the object white on black.")
        binary = grey.point([255 * int(2 * value > low + high) for value in range(256)])
        inverted = not transparent and _border(np.asarray(binary)).mean() > 127
        outline = np.asarray(_shown(ImageOps.invert(binary) if inverted else binary, window, shape))
    if outline.max() < 128:
        raise InputError("invalid_mask", f"{title} marks next to nothing in the part of the picture that is used.")
    return outline.astype(np.float32) / 255
