"""Grey tiling textures, made once from a fixed seed, and their lookup."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numba import njit
from numpy.random import Generator
from PIL import Image, ImageDraw
from scipy import fft

from imagine_models.geometry.mesh import Array

SIDE = 256
LEVELS = 7  # halvings kept of each texture, side by side in one sheet
VARIANTS = 10
_v, _u = (np.mgrid[:SIDE, :SIDE].astype(np.float32) + 0.5) / SIDE


def _noise(rng: Generator, along: float, across: float, falloff: float = 1.0) -> Array:
    """Noise of unit variance, with about `along` by `across` blobs on the tile."""
    frequency = (fft.rfftfreq(SIDE, 1 / SIDE) / along) ** 2 + (fft.fftfreq(SIDE, 1 / SIDE)[:, None] / across) ** 2
    white = rng.standard_normal((*frequency.shape, 2), np.float32).view(np.complex64)[..., 0]
    noise = fft.irfft2(white * (1 + frequency.astype(np.float32)) ** -falloff)
    return (noise - noise.mean()) / noise.std()


def _cells(rng: Generator, columns: int, rows: int, stagger: float) -> tuple[Array, Array]:
    """For a grid with staggered rows: a random tone for each cell, and the distance to its border in texels."""
    row, down = np.divmod(_v * rows, 1)
    column, along = np.divmod((_u * columns + row * stagger) % columns, 1)
    border = np.minimum(np.minimum(down, 1 - down) / rows, np.minimum(along, 1 - along) / columns) * SIDE
    return rng.random((rows, columns))[row.astype(int), column.astype(int) % columns], border


def _wood(rng: Generator) -> Array:
    rings = np.sin(_noise(rng, 0.6, 4, 2) * rng.uniform(3, 9))
    staves = _cells(rng, 2, 16, 0.37)[0] - 0.5
    knots = np.clip(_noise(rng, 14, 22, 3) - rng.uniform(2.3, 4), 0, 1)
    return 0.35 + 0.13 * _noise(rng, 2, 40) + rng.uniform(0, 0.15) * rings + rng.uniform(0, 0.4) * staves + 2 * knots


def _cloth(rng: Generator) -> Array:
    return 0.5 + 0.12 * (_noise(rng, 20, 120) + _noise(rng, 120, 20)) + 0.08 * _noise(rng, 3, 3)


def _stripes(rng: Generator) -> Array:
    duty = rng.uniform(0.2, 0.6)
    return 1.0 * (_v * 8 % 1 < duty) if rng.random() < 0.5 else 0.5 * (_v * 8 % 1 < duty) + 0.5 * (_u * 8 % 1 < duty)


def _clouds(rng: Generator) -> Array:
    blobs = rng.uniform(2, 8)
    return 0.5 + 0.22 * _noise(rng, blobs, blobs, rng.uniform(0.7, 1.5))


def _blots(rng: Generator) -> Array:
    return 0.5 + 4 * (_noise(rng, 7, 7, rng.uniform(1.5, 3)) - rng.uniform(0, 1))


def _planks(rng: Generator) -> Array:
    tone, border = _cells(rng, int(rng.integers(1, 3)), int(rng.integers(8, 18)), rng.uniform(0.3, 0.7))
    return 0.15 + rng.uniform(0.1, 0.6) * tone + 0.1 * _noise(rng, 3, 50) + rng.uniform(0.2, 0.7) * (border < 1)


def _tiles(rng: Generator) -> Array:
    columns, bricks = int(rng.integers(3, 9)), int(rng.integers(2))
    tone, border = _cells(rng, columns, columns * (1 + bricks), bricks / 2)
    return 0.1 + rng.uniform(0, 0.5) * tone + 0.07 * _noise(rng, 6, 6) + (border < rng.uniform(0.6, 2))


def _mesh(rng: Generator) -> Array:
    count, slant = int(rng.integers(12, 40)), int(rng.integers(2))
    return 0.5 + np.sin(np.pi * 2 * count * (_u + slant * _v)) * np.sin(np.pi * 2 * count * (_v - slant * _u))


def _shapes(rng: Generator) -> Array:
    """Frames, panels and discs: what hangs on walls, lies on floors, and throws shadows from outside the picture."""
    sheet = Image.new("L", (SIDE, SIDE))
    pen = ImageDraw.Draw(sheet)
    for _ in range(rng.integers(6, 26)):
        extent = np.exp(rng.uniform(1.5, 4.6, 2))
        corner = rng.uniform(0, SIDE - extent)
        box, (fill, outline) = [*corner, *(corner + extent)], rng.integers(256, size=2).tolist()
        shape = pen.rectangle if rng.random() < 0.8 else pen.ellipse
        shape(box, fill if rng.random() < 0.7 else None, outline, int(rng.integers(1, 4)))
    for _ in range(rng.integers(5)):
        pen.line(rng.uniform(0, SIDE, 6).tolist(), 255, int(rng.integers(1, 6)))
    return np.asarray(sheet) / 255


def _grooves(rng: Generator) -> Array:
    return 1.0 * ((_v if rng.random() < 0.75 else _u) * 8 % 1 < rng.uniform(0.03, 0.09))


def _screws(rng: Generator) -> Array:
    sheet = Image.new("L", (SIDE, SIDE))
    for x, y in rng.uniform(10, SIDE - 10, (rng.integers(6, 30), 2)):
        for step in range(rng.integers(1, 3)):
            ImageDraw.Draw(sheet).circle((x + 7 * step, y), 1.5, 255)
    return np.asarray(sheet) / 255


_MAKERS: dict[str, Callable[[Generator], Array]] = {
    "wood": _wood, "cloth": _cloth, "stripes": _stripes, "clouds": _clouds, "blots": _blots, "planks": _planks,
    "tiles": _tiles, "mesh": _mesh, "shapes": _shapes, "grooves": _grooves, "screws": _screws,
}  # fmt: skip


def texture(rng: Generator, name: str) -> int:
    """The index in the atlas of some texture of that name."""
    return list(_MAKERS).index(name) * VARIANTS + int(rng.random() * VARIANTS)


@cache
def atlas() -> Array:
    """Every texture with its halvings, (textures, SIDE, 2 * SIDE) uint8."""
    rng = np.random.default_rng(0)
    sheets = np.zeros((len(_MAKERS) * VARIANTS, SIDE, 2 * SIDE), np.uint8)
    for sheet, make in zip(sheets, [make for make in _MAKERS.values() for _ in range(VARIANTS)], strict=True):
        full = Image.fromarray((make(rng).clip(0, 1) * 255).astype(np.uint8))
        for level in range(LEVELS):
            side = SIDE >> level
            sheet[:side, 2 * (SIDE - side) : 2 * SIDE - side] = np.asarray(full.reduce(1 << level))
    return sheets


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def look_up(sheets: Array, index: int, u: float, v: float, footprint: float) -> float:
    """A texture's value from 0 to 1, averaged over about `footprint`. One tile is a unit square."""
    side = SIDE
    while side * footprint > 1.5 and side > SIDE >> (LEVELS - 1):
        side >>= 1
    x, y = u * side - 0.5, v * side - 0.5
    left, top = np.floor(x), np.floor(y)
    x, y, start, wrap = x - left, y - top, 2 * (SIDE - side), side - 1
    one, two = start + (int(left) & wrap), start + ((int(left) + 1) & wrap)
    upper, lower = int(top) & wrap, (int(top) + 1) & wrap
    above = sheets[index, upper, one] * (1 - x) + sheets[index, upper, two] * x
    below = sheets[index, lower, one] * (1 - x) + sheets[index, lower, two] * x
    return (above * (1 - y) + below * y) * (1 / 255)
