"""What cameras, scaling and compression do to a picture. Nothing here moves it."""

import io
from functools import cache

import numpy as np
from numba import njit
from numpy.random import Generator
from PIL import Image, ImageFilter

from imagine_models.geometry.mesh import Array
from imagine_training.data.pictures.chance import log_uniform, pick, sometimes

GRAIN = 1 << 16  # values in the table of noise
_ENLARGERS = {Image.Resampling.BILINEAR: 4, Image.Resampling.BICUBIC: 4, Image.Resampling.LANCZOS: 1.5}


def worn(pixels: Array, rng: Generator, size: int, roughness: float) -> Array:
    """A render (n, n, 3) from 0 to 1 as a picture (size, size, 3) uint8. `roughness`, to 1, makes flaws likelier."""
    gamma = log_uniform(rng, 0.75, 1.35) if rng.random() < 0.5 else 1.0
    white = 1 - sometimes(rng, 0.3 * roughness, 0, 0.15) * rng.uniform(0.5, 1, 3)
    black = sometimes(rng, 0.3 * roughness, 0, 0.1)
    curves = 255 * (black + (white[:, None] - black) * np.linspace(0, 1, 256) ** gamma)
    noise, slope = (
        sometimes(rng, 0.5 * roughness, 0, 7 * roughness),
        rng.normal(0, sometimes(rng, roughness**2 / 2, 0, 0.3), 2),
    )
    image = Image.fromarray(_developed(pixels, curves, slope, _grain(), noise, int(rng.integers(GRAIN))))
    if rng.random() < 0.3 * roughness:
        image = image.filter(ImageFilter.BoxBlur(rng.uniform(0.1, 0.6)))
    elif rng.random() < 0.1:
        image = image.filter(ImageFilter.Kernel((3, 3), [0, -1, 0, -1, rng.uniform(9, 20), -1, 0, -1, 0]))
    if rng.random() < 0.45 * roughness:
        stream = io.BytesIO()
        image.save(stream, "JPEG", quality=int(rng.integers(45, 96)))
        image = Image.open(stream)
    return np.array(image.resize((size, size), pick(rng, _ENLARGERS)))


@cache
def _grain() -> Array:
    return np.random.default_rng(0).standard_normal(GRAIN, np.float32)


@njit(cache=True, nogil=True, fastmath=True)
def _developed(pixels: Array, curves: Array, slope: Array, grain: Array, noise: float, start: int) -> Array:
    """Bytes, through a tone curve for each channel (3, 256), with brightness sloping across the picture, and noise."""
    side = len(pixels)
    out = np.empty((side, side, 3), np.uint8)
    for row in range(side):
        for column in range(side):
            gain = 1 + slope[0] * (column / side - 0.5) + slope[1] * (row / side - 0.5)
            start += 1
            for channel in range(3):
                level = curves[channel, min(max(int(pixels[row, column, channel] * 255 + 0.5), 0), 255)]
                speck = grain[start % GRAIN] + 0.4 * grain[(start + 9973 * (channel + 1)) % GRAIN]
                out[row, column, channel] = min(max(int(level * gain + noise * speck + 0.5), 0), 255)
    return out
