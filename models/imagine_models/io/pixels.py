"""Opening any image file within the pixel limit, and bringing any pixel format to eight bits."""

import io

import numpy as np
import pi_heif
from PIL import Image, UnidentifiedImageError

from imagine_models.errors import InputError
from imagine_models.io.limits import MAX_PIXELS

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


def open_image(data: bytes, title: str, *more_formats: str) -> Image.Image:
    """The image with only its header read. The content decides the format, whatever the name says."""
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS + more_formats)
    except UnidentifiedImageError:
        raise ValueError("it is not a JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF, BMP or PDF file") from None
    except Image.DecompressionBombError:
        raise _too_large(title) from None
    return within_limit(image, title)


def within_limit(image: Image.Image, title: str) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(title)
    return image


def _too_large(title: str) -> InputError:
    return InputError("image_too_large", f"{title} has more than {MAX_PIXELS // 10**6} megapixels. Scale it down.")


def eight_bit(image: Image.Image) -> Image.Image:
    """As L, RGB or RGBA. Pillow's own conversion would clip deep greys to white."""
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0).clip(0)
        values *= 255 / (values.max() or 1)
        return Image.fromarray(np.rint(values, out=values).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)
