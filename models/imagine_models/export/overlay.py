"""The answer drawn over the user's picture, to judge it at a glance."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from imagine_models.export.palette import colour
from imagine_models.export.placed import Placed
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import draw

OVERLAY_SIDE = 2048  # pixels; a larger picture is scaled down to this
OPACITY, INK = 0.55, (25, 30, 45, 255)
SMOOTH_BELOW = 1200  # pixels a side; smaller pictures are drawn on at twice their size, or lines would be jagged


def overlay_png(placed: Sequence[Placed], pixels: Array, camera: Camera) -> bytes:
    """`camera` is in the pixels (H, W, 3) given."""
    picture = Image.fromarray(pixels).convert("RGBA")
    factor = 2 if max(picture.size) < SMOOTH_BELOW else 1
    camera = camera.reframed(factor)
    drawing = draw([one.surface for one in placed], camera, picture.height * factor, picture.width * factor)

    towards = camera.screen_from_world[2, :3]
    light = 0.65 + 0.35 * np.abs(drawing.normals @ towards)[:, None]
    tints = np.array([colour(index) for index in range(len(placed))])[drawing.owner] * light
    paints = np.vstack([np.column_stack([tints, np.full(len(tints), OPACITY)]), np.zeros(4)])
    layer = (255 * paints).astype(np.uint8)[drawing.face]
    layer[drawing.edges.any(0)] = INK
    picture.alpha_composite(Image.fromarray(layer).resize(picture.size, Image.Resampling.BOX))
    png = io.BytesIO()
    picture.convert("RGB").save(png, "PNG", compress_level=3)
    return png.getvalue()
