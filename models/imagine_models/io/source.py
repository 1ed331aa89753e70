"""What a reader knows besides its bytes: the files around it, and how much it may still allocate."""

import io
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from imagine_models.errors import InputError
from imagine_models.geometry.mesh import Array
from imagine_models.io import limits
from imagine_models.io.bundle import Bundle, File
from imagine_models.io.model import Texture
from imagine_models.io.pixels import eight_bit, open_image

GLTF_IMAGES = {"PNG": "image/png", "JPEG": "image/jpeg"}


@dataclass
class Budget:
    triangles: int = 0
    points: int = 0
    objects: int = 0

    def spend(self, file: File, triangles: int, points: int, objects: int) -> None:
        self.objects += int(objects)
        self.triangles += int(triangles)
        self.points += int(points)
        for kind, count, limit in (
            ("triangles", self.triangles, limits.MAX_TRIANGLES),
            ("points", self.points, limits.MAX_POINTS),
            ("objects", self.objects, limits.MAX_OBJECTS),
        ):
            if count > limit:
                detail = f"{file.title} brings the count to {count:,} {kind}; the limit is {limit:,}. Simplify it."
                raise InputError(f"too_many_{kind}", detail)


@dataclass
class Source:
    file: File
    bundle: Bundle
    budget: Budget
    _textures: dict[bytes, Texture | None] = field(default_factory=dict)

    def expect(self, triangles: int = 0, points: int = 0, objects: int = 0) -> None:
        """Call before allocating: refuses the file if it is past a limit."""
        if min(triangles, points, objects) < 0:
            raise ValueError("it states a negative count")
        self.budget.spend(self.file, triangles, points, objects)

    def expect_polygons(self, corner_counts: Array) -> None:
        """For polygons that have been expected as one triangle each."""
        self.expect(int(np.maximum(corner_counts - 3, 0).sum()))

    def companion(self, reference: str, beside: File | None = None) -> File | None:
        """A material library or a texture, which the geometry can do without."""
        try:
            found = self.bundle.find(reference, beside or self.file)
        except InputError as doubt:
            self.bundle.warn(doubt.code, doubt.detail)
            return None
        if found is None:
            self.bundle.warn("missing_file", f"{self.file.title} uses {reference[-200:]!r}, which was not uploaded.")
        return found

    def texture_file(self, reference: str, beside: File | None = None) -> Texture | None:
        found = self.companion(reference, beside)
        return self.texture(found.read(), found.title) if found else None

    def texture(self, data: bytes, title: str) -> Texture | None:
        """The image in a format that glTF allows: byte for byte if it is in one already."""
        if data not in self._textures:
            try:
                self._textures[data] = _for_gltf(open_image(data, title, "TGA"), data)
            except Exception:  # Pillow has no one type for a damaged image
                self.bundle.warn("unreadable_texture", f"{title} cannot be read, or is too large, and is left out.")
                self._textures[data] = None
        return self._textures[data]


def _for_gltf(image: Image.Image, data: bytes) -> Texture:
    if image.format in GLTF_IMAGES and image.mode != "CMYK":
        return Texture(data, GLTF_IMAGES[image.format])
    converted = io.BytesIO()
    eight_bit(image).save(converted, "PNG", compress_level=3)
    return Texture(converted.getvalue(), GLTF_IMAGES["PNG"])
