"""What cameras, scaling and compression do to a picture. Nothing here moves it."""

import io
from functools import cache

import numpy as np
from numba import njit
from numpy.random import Generator
from PIL import Image, ImageFilter

from imagine_models.geometry.mesh import Array
from imagine_training.data.pictures.chance import pick, sometimes

GRAIN = 1 << 16  # values in the table of noise
_ENLARGERS = {Image.Resampling.BILINEAR: 1, Image.Resampling.BICUBIC: 9}


def worn(pixels: Array, rng: Generator, size: int, roughness: float) -> Array:
    """A render (n, n, 3) from 0 to 1 as a picture (size, size, 3) uint8. `roughness`, to 1, makes flaws likelier."""
    bend = sometimes(rng, 0.5, -0.3, 0.3)
    white = 1 - sometimes(rng, 0.3 * roughness, 0, 0.15) * rng.uniform(0.5, 1, 3)
    black = sometimes(rng, 0.3 * roughness, 0, 0.1)
    noise, slope = sometimes(rng, 0.4 * roughness, 0, 6 * roughness), sometimes(rng, roughness**2 / 2, 0, 0.3)
    starts = 3 * rng.integers(GRAIN, size=len(pixels))
    image = Image.fromarray(_developed(pixels, bend, black, white, rng.normal(0, slope, 2), _grain(), noise, starts))
    if rng.random() < 0.2 * roughness:
        image = image.filter(ImageFilter.BoxBlur(rng.uniform(0.1, 0.6)))
    elif rng.random() < 0.06:
        image = image.filter(ImageFilter.Kernel((3, 3), [0, -1, 0, -1, rng.uniform(9, 20), -1, 0, -1, 0]))
    if rng.random() < 0.35 * roughness:
        stream = io.BytesIO()
        image.save(stream, "JPEG", quality=int(rng.integers(45, 96)))
        image = Image.open(stream)
    return np.array(image.resize((size, size), pick(rng, _ENLARGERS)))


@cache
def _grain() -> Array:
    """Noise for a long row of pixels, mostly alike in the three channels."""
    specks = np.random.default_rng(0).standard_normal((2 * GRAIN, 4), np.float32)
    return (specks[:, :1] + 0.4 * specks[:, 1:]).ravel()


@njit(cache=True, nogil=True, fastmath=True)
def _developed(
    pixels: Array, bend: float, black: float, white: Array, slope: Array, grain: Array, noise: float, starts: Array
) -> Array:
    """Bytes, through a bent tone curve, with brightness sloping across the picture, and noise."""
    side, single = len(pixels), np.float32
    out, gains, rows = np.empty((side, 3 * side), np.uint8), np.empty(3 * side, single), pixels.reshape(side, 3 * side)
    for at in range(3 * side):
        gains[at] = 255 * (white[at % 3] - black) * (1 + slope[0] * (at / (3 * side) - 0.5))
    for row in range(side):
        gain, specks = single(1 + slope[1] * (row / side - 0.5)), grain[starts[row] :]
        for at in range(3 * side):
            value = min(rows[row, at], single(1))
            value *= single(1 + bend) - single(bend) * value
            level = value * gains[at] * gain + single(255 * black + 0.5) + single(noise) * specks[at]
            out[row, at] = np.int32(min(max(level, single(0)), single(255)))
    return out.reshape(side, side, 3)
