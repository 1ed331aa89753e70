"""What an assembly can be saved as."""

from typing import Literal

Export = Literal["model.glb", "model.gltf", "parts.csv", "urdf.zip", "overlay.png"]

MEDIA_TYPES: dict[Export, str] = {
    "model.glb": "model/gltf-binary",
    "model.gltf": "model/gltf+json",
    "parts.csv": "text/csv; charset=utf-8",
    "urdf.zip": "application/zip",
    "overlay.png": "image/png",
}
