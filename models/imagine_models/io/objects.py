"""Uploads from what a Python caller has at hand: paths, trimesh objects and Pillow images."""

import io
import os
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from PIL import Image

from imagine_models.geometry.mesh import rigid
from imagine_models.io.formats.gltf import UNITLESS
from imagine_models.io.names import stem
from imagine_models.io.paths import upload_from, uploads_from
from imagine_models.io.pixels import eight_bit
from imagine_models.io.upload import Upload

Geometry = trimesh.Trimesh | trimesh.PointCloud | trimesh.Scene
PartLike = str | os.PathLike[str] | Upload | Geometry
Parts = PartLike | Iterable[PartLike] | Mapping[str, Geometry]
ImageLike = str | os.PathLike[str] | Upload | Image.Image | np.ndarray[Any, Any]


def part_uploads(parts: Parts) -> list[Upload]:
    if isinstance(parts, Mapping):
        return [_from_geometry(name, geometry) for name, geometry in parts.items()]
    given = [parts] if isinstance(parts, str | os.PathLike | Upload | Geometry) else parts
    uploads: list[Upload] = []
    for on_disk, group in groupby(given, lambda part: isinstance(part, str | os.PathLike)):
        run: list[Any] = list(group)
        uploads += uploads_from(map(Path, run)) if on_disk else map(model_upload, run)
    return uploads


def model_upload(model: PartLike) -> Upload:
    if isinstance(model, Geometry):
        return _from_geometry(stem(str(model.metadata.get("name") or model.source.file_name or "part")), model)
    return model if isinstance(model, Upload) else upload_from(Path(model))


def image_upload(image: ImageLike) -> Upload:
    if isinstance(image, Upload):
        return image
    if isinstance(image, str | os.PathLike):
        return upload_from(Path(image))
    image, png = Image.fromarray(image) if isinstance(image, np.ndarray) else image, io.BytesIO()
    eight_bit(image).save(png, "PNG", compress_level=1, exif=image.getexif())
    return Upload("image.png", png.getvalue())


def _from_geometry(name: str, geometry: Geometry) -> Upload:
    """As a GLB, which keeps materials. Its numbers are the caller's own, and not metres as glTF would have it."""
    if isinstance(geometry, trimesh.Scene):
        scene = geometry
    else:
        scene, centre = trimesh.Scene(), geometry.vertices.mean(0) if len(geometry.vertices) else np.zeros(3)
        centred = geometry.copy().apply_translation(-centre)  # glTF's vertices are float32, its nodes are not
        scene.add_geometry(centred, transform=rigid(np.eye(3), centre))
    return Upload(f"{name}.glb", trimesh.exchange.gltf.export_glb(scene, tree_postprocessor=_mark_unitless))


def _mark_unitless(tree: dict[str, Any]) -> None:
    tree["asset"]["extras"] = UNITLESS
