"""Uploads from what a Python caller has at hand: paths, trimesh objects and Pillow images."""

import io
import os
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

import numpy as np
from PIL import Image, ImageOps

from imagine_models.io.paths import upload_from, uploads_from
from imagine_models.io.pixels import eight_bit
from imagine_models.io.upload import Upload

if TYPE_CHECKING:
    from imagine_models.io.geometries import Geometry

PartLike = Union[str, os.PathLike[str], Upload, "Geometry"]
Parts = PartLike | Iterable[PartLike] | Mapping[str, "Geometry"]
ImageLike = str | os.PathLike[str] | Upload | Image.Image | np.ndarray[Any, Any]


def part_uploads(parts: Parts) -> list[Upload]:
    if isinstance(parts, Mapping):
        return [model_upload(geometry, name) for name, geometry in parts.items()]
    given = parts if isinstance(parts, Iterable) and not isinstance(parts, str) else [parts]
    uploads: list[Upload] = []
    for on_disk, group in groupby(given, lambda part: isinstance(part, str | os.PathLike)):
        run: list[Any] = list(group)
        uploads += uploads_from(map(Path, run)) if on_disk else map(model_upload, run)
    return uploads


def model_upload(model: PartLike, name: str | None = None) -> Upload:
    """`name` is for a trimesh object, in place of its own."""
    if isinstance(model, Upload):
        return model
    if isinstance(model, str | os.PathLike):
        return upload_from(Path(model))
    from imagine_models.io.geometries import geometry_upload  # trimesh is slow to import, and files do not need it

    return geometry_upload(model, name)


def image_upload(image: ImageLike, packed: bool = True) -> Upload:
    """An image in memory is compressed only if it is to be `packed` for a network: a large one takes seconds."""
    if isinstance(image, Upload):
        return image
    if isinstance(image, str | os.PathLike):
        return upload_from(Path(image))
    image, file = Image.fromarray(image) if isinstance(image, np.ndarray) else image, io.BytesIO()
    kind = "png" if packed else "tiff"
    eight_bit(ImageOps.exif_transpose(image)).save(file, kind, compress_level=1, compression="raw")
    return Upload(f"image.{kind}", file.getvalue())
