"""The cover of an assembly manual: a hidden-line drawing among a title, a logo and small print."""

import string
from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont, ImageOps

from imagine_models.geometry.mesh import Array
from imagine_training.data.item import Item
from imagine_training.data.pictures.chance import log_uniform, pick, sometimes
from imagine_training.data.pictures.lines import Pen
from imagine_training.data.pictures.materials import BLACK, WHITE, Material, accented, scaled, screwed_parts, studded
from imagine_training.data.pictures.render import fine_samples, render
from imagine_training.data.pictures.scene import Lamp, Light, Scene, things
from imagine_training.data.pictures.textures import texture
from imagine_training.data.pictures.views import View

SPRITES = 48  # of each sort
_PAPER = Material(WHITE)


def manual(item: Item, view: View, rng: Generator, size: int) -> Array:
    # Widths are chosen on the page, so they grow in a crop, and stop short of vanishing in a small picture.
    page_side = size * (view.page[1] - view.page[0]).max()
    width = max(log_uniform(rng, *pick(rng, {(0.0011, 0.0024): 6, (0.0007, 0.004): 1})) * page_side, 0.16)
    bold = width * (1 + sometimes(rng, 0.7, 0.2, 1.2))
    step = bold if rng.random() < 0.75 else width
    unseen = pick(rng, {0.0: 5, rng.random(): 3, 1.0: 1}), sometimes(rng, 0.25, 0, 0.6), rng.random()
    pen = Pen(bold, step, width * (1 - sometimes(rng, 0.3, 0, 0.5)), width, width, *unseen)
    fills, light = _fills(item, rng, width / size), Light()
    if rng.random() < 0.03:
        light = Light(scaled(WHITE, 0.8), Lamp(scaled(WHITE, 0.3), rng.uniform(-1.5, 1.5)))
    blank = light == Light() and all(fill == _PAPER for fill in fills)
    ink = sometimes(rng, 0.7, 0, 0.2)
    scene = Scene(things(item.parts, fills), None if blank else light, pen=pen, ink=ink, smooth=False)
    pixels = render(scene, view.camera, size, fine_samples(size))
    if rng.random() < 0.92:
        _letter(pixels, view.page * size, view.box * size, rng)
    return pixels


def _fills(item: Item, rng: Generator, width: float) -> list[Material]:
    plain = _PAPER if rng.random() < 0.97 else Material(scaled(WHITE, rng.uniform(0.75, 0.95)))
    fills = [plain] * len(item.parts)
    if rng.random() < 0.35:
        screwed = studded(plain, rng, BLACK)._replace(offset=rng.random())
        if not screwed.spacing and rng.random() < 0.6:
            screwed = screwed._replace(stud=screwed.stud * log_uniform(rng, 1, 2.5), hollow=1)
        fills = [screwed if flag else plain for flag in screwed_parts(item.labels, rng)]
    style = pick(rng, {"": 72, "grey": 7, "grooves": 16, "mesh": 3, "screws": 2})
    if not style:
        return fills
    special = Material(scaled(WHITE, rng.uniform(0.65, 0.92)))
    if style != "grey":
        repeat, opacity = log_uniform(rng, 0.9, 4.5), min(400 * width, 0.5 if style == "mesh" else 1)
        special = plain._replace(marks=texture(rng, style), marks_repeat=repeat, opacity=opacity, offset=rng.random())
    return [special if flag else fill for fill, flag in zip(fills, accented(item.labels, rng), strict=True)]


def _letter(pixels: Array, page: Array, box: Array, rng: Generator) -> None:
    """Print a title above the object's `box`, and a logo and small print at the foot of the `page`."""
    (left, top), (width, height) = page[0], page[1] - page[0]
    title, logo, lines = (sprites[rng.integers(SPRITES)] for sprites in _sprites())
    tall = min(rng.uniform(0.055, 0.14) * height, 0.88 * width * title.height / title.width)
    x = (
        left
        + width * rng.uniform(0.05, 0.1)
        + sometimes(rng, 0.2, 0, max(0.88 * width - tall * title.width / title.height, 0))
    )
    y = min(top + rng.uniform(0.04, 0.13) * height, box[0, 1] - tall - 0.01 * height)
    _stamp(pixels, title, x, y, tall, rng.uniform(0.85, 1))
    if rng.random() < 0.15 and box[0, 1] > y + tall + 0.07 * height:
        _stamp(pixels, lines, x, y + tall + 0.01 * height, 0.05 * height, 1)
    x, y = left + width * pick(rng, {0.75: 4, 0.06: 1, 0.4: 0.3}), top + height * rng.uniform(0.88, 0.92)
    tall = rng.uniform(0.13, 0.21) * min(width, height) * logo.height / logo.width
    _stamp(pixels, logo, x, y, tall, rng.uniform(0.8, 1))
    _stamp(pixels, lines, x, y + 1.15 * tall, rng.uniform(0.015, 0.03) * height, 1)
    if rng.random() < 0.15:
        _stamp(pixels, lines, left + width * rng.uniform(0.05, 0.5), top + 0.95 * height, 0.035 * height, 1)


def _stamp(pixels: Array, sprite: Image.Image, x: float, y: float, height: float, darkness: float) -> None:
    shape = max(round(height * sprite.width / sprite.height), 1), max(round(height), 1)
    left, top = round(x), round(y)
    region = pixels[max(top, 0) : max(top + shape[1], 0), max(left, 0) : max(left + shape[0], 0)]
    if region.size:
        ink = np.asarray(sprite.resize(shape, Image.Resampling.BILINEAR))[max(-top, 0) :, max(-left, 0) :]
        region *= 1 - np.float32(darkness / 255) * ink[: region.shape[0], : region.shape[1], None]


@cache
def _sprites() -> tuple[list[Image.Image], ...]:
    """Titles, logos and blocks of small print, as amounts of ink."""
    rng = np.random.default_rng(0)
    titles = [
        _text(
            _word(rng, 3, 10).upper() if rng.random() < 0.85 else _word(rng, 4, 14).title(), 56, int(rng.integers(1, 5))
        )
        for _ in range(SPRITES)
    ]
    blocks = [
        "\n".join(" ".join(_word(rng, 2, 8) for _ in range(3)) for _ in range(rng.integers(2, 4))) for _ in titles
    ]
    return titles, [_logo(rng) for _ in titles], [_text(block, 14, 0) for block in blocks]


def _word(rng: Generator, shortest: int, longest: int) -> str:
    return "".join(rng.choice(list(string.ascii_lowercase + "aeiou"), rng.integers(shortest, longest)))


def _text(text: str, size: int, boldness: int) -> Image.Image:
    sheet = Image.new("L", (16 * size, 5 * size))
    ImageDraw.Draw(sheet).text((8, 8), text, 255, ImageFont.load_default(size), stroke_width=boldness)
    return sheet.crop(sheet.getbbox())


def _logo(rng: Generator) -> Image.Image:
    """A word in a frame or an oval."""
    width, height = 120, int(rng.integers(40, 64))
    logo = Image.new("L", (width, height), 255 * int(rng.random() < 0.7))
    pen = ImageDraw.Draw(logo)
    (pen.ellipse if rng.random() < 0.6 else pen.rectangle)((3, 3, width - 4, height - 4), 0, 255, 2)
    word = _text(_word(rng, 3, 6).upper(), 28, 2).resize((86, height // 2))
    logo.paste(255, (17, height // 4), word)
    return ImageOps.invert(logo) if rng.random() < 0.25 else logo
