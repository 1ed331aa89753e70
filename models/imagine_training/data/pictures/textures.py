"""Grey tiling textures, made once from a fixed seed, and their lookup."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy import float32 as f32
from numpy.random import Generator
from PIL import Image, ImageDraw
from scipy import fft

from imagine_models.geometry.mesh import Array
from imagine_training.data.pictures.vectors import inlined

SIDE = 256
LEVELS = 7  # halvings kept of each texture
TEXELS = SIDE * SIDE * 4 // 3
THIRDS = 0x5555  # one less than a power of four, masked with this, is divided by three
VARIANTS = 12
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
    share = rng.choice([0, 0.5, 1])
    return share * (_v * 8 % 1 < duty) + (1 - share) * (_u * 8 % 1 < duty)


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


def _beams(rng: Generator) -> Array:
    """The shadows of legs, rails and lamp stands."""
    sheet = Image.new("L", (SIDE, SIDE))
    pen = ImageDraw.Draw(sheet)
    for _ in range(rng.integers(5, 14)):
        path = rng.uniform(0, SIDE, 2) + rng.normal(0, 45, (3, 2)).cumsum(axis=0)
        pen.line(path.ravel().tolist(), 255, int(rng.integers(2, 8)))
        if rng.random() < 0.4:
            pen.ellipse([*path[0] - rng.uniform(4, 18, 2), *path[0] + rng.uniform(4, 18, 2)], 255)
    return np.asarray(sheet) / 255


def _tread(rng: Generator) -> Array:
    """Embossed or perforated sheets with joints between them."""
    border = _cells(rng, int(rng.integers(1, 4)), int(rng.integers(1, 4)), 0)[1]
    return 0.5 + rng.uniform(0.3, 0.8) * (_mesh(rng) - 0.5) + 0.06 * _noise(rng, 4, 4) + rng.normal() * (border < 1)


def _wicker(rng: Generator) -> Array:
    tone, border = _cells(rng, int(rng.integers(8, 20)), 2 * int(rng.integers(12, 24)), 0.5)
    return 0.9 + 0.3 * tone - 0.4 * border


def _tufts(rng: Generator) -> Array:
    """The folds and buttons of quilted upholstery."""
    count, slant = int(rng.integers(3, 7)), int(rng.integers(2))
    one, other = (np.abs(np.sin(np.pi * count * phase)) for phase in (_u + slant * _v, _v - slant * _u))
    return 1 - np.sqrt(one * other) + 0.5 * (one + other < 0.4)


def _grooves(rng: Generator) -> Array:
    return 1.0 * ((_v if rng.random() < 0.6 else _u) * 8 % 1 < rng.uniform(0.03, 0.09))


def _screws(rng: Generator) -> Array:
    sheet = Image.new("L", (SIDE, SIDE))
    for x, y in rng.uniform(10, SIDE - 10, (rng.integers(6, 30), 2)):
        for step in range(rng.integers(1, 3)):
            ImageDraw.Draw(sheet).circle((x + 7 * step, y), 1.5, 255)
    return np.asarray(sheet) / 255


_MAKERS: dict[str, Callable[[Generator], Array]] = {
    "wood": _wood, "cloth": _cloth, "stripes": _stripes, "clouds": _clouds, "blots": _blots, "planks": _planks,
    "tiles": _tiles, "mesh": _mesh, "shapes": _shapes, "grooves": _grooves, "screws": _screws,
    "beams": _beams, "tread": _tread, "wicker": _wicker, "tufts": _tufts,
}  # fmt: skip


def texture(rng: Generator, name: str) -> int:
    """The index in the atlas of some texture of that name."""
    return list(_MAKERS).index(name) * VARIANTS + int(rng.random() * VARIANTS)


@cache
def atlas() -> Array:
    """Every texture, smallest halving first, (textures, TEXELS) uint32. A texel's bytes are it and its neighbours."""
    rng = np.random.default_rng(0)
    sheets = np.zeros((len(_MAKERS) * VARIANTS, TEXELS, 4), np.uint8)
    for sheet, make in zip(sheets, [make for make in _MAKERS.values() for _ in range(VARIANTS)], strict=True):
        full = Image.fromarray((make(rng).clip(0, 1) * 255).astype(np.uint8))
        for level in range(LEVELS):
            half = np.asarray(full.reduce(1 << level))
            for byte, shift in enumerate([(0, 0), (0, -1), (-1, 0), (-1, -1)]):
                sheet[half.size // 3 : half.size * 4 // 3, byte] = np.roll(half, shift, (0, 1)).ravel()
    return sheets.view("<u4")[..., 0]


@inlined
def look_up(sheets: Array, index: int, u: f32, v: f32, footprint: f32) -> f32:
    """A texture's value from 0 to 1, averaged over about `footprint`. One tile is a unit square."""
    side = f32(SIDE)
    for _ in range(LEVELS - 1):
        side = side * f32(0.5) if side * footprint > f32(1.5) else side
    x, y = u * side - f32(0.5), v * side - f32(0.5)
    left, top, width = np.floor(x), np.floor(y), np.int32(side)
    x, y, start = x - left, y - top, (width * width - 1) & THIRDS
    four = sheets[
        np.uint64(index), np.uint32(start + (np.int32(top) & width - 1) * width + (np.int32(left) & width - 1))
    ]
    a, b, c, d = f32(np.uint8(four)), f32(np.uint8(four >> 8)), f32(np.uint8(four >> 16)), f32(np.uint8(four >> 24))
    above, below = a + (b - a) * x, c + (d - c) * x
    return (above + (below - above) * y) * f32(1 / 255)
