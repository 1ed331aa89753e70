"""What surfaces are made of, and which parts of an object share a material."""

import colorsys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from imagine_models.assembly.labels import LABELS
from imagine_models.geometry.mesh import Array
from imagine_training.data.pictures.chance import log_uniform, pick, sometimes
from imagine_training.data.pictures.textures import texture

Colour = tuple[float, ...]
BLACK, WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
PLAIN = -1


class Material(NamedTuple):
    """`pattern` blends `colour` into `second`; `marks` lays `ink` over that. Repeats are per object diagonal."""

    colour: Colour
    second: Colour = BLACK
    pattern: int = PLAIN
    repeat: float = 1.0
    ink: Colour = BLACK
    marks: int = PLAIN
    marks_repeat: float = 1.0
    opacity: float = 0.0  # of the marks
    sheen: float = 0.0  # how much of the surroundings it mirrors
    turn: float = 0.0  # of both textures, in radians
    offset: float = 0.0
    stud: float = 0.0  # the radius of screw heads or holes in `ink`, which lie `inset` from the part's ends
    inset: float = 0.0
    spacing: float = 0.0  # of a row of them along a panel
    hollow: int = 0  # whether they are drawn as rings


_RECORD = np.dtype(
    [(name, {Colour: "3f8", int: "i8", float: "f8"}[of]) for name, of in Material.__annotations__.items()]
)

# Parts that a maker tends to finish alike, unlike the rest.
_ACCENTS = {
    ("seat",): 2, ("seat", "back"): 3, ("seat", "back", "arm"): 2, ("top",): 3, ("top", "shelf"): 2,
    ("door", "drawer"): 3, ("leg",): 2, ("leg", "rail", "frame", "base"): 4, ("back",): 1,
}  # fmt: skip
_UPRIGHTS = {LABELS.index(name) for name in ("leg", "side", "frame", "arm")}
_FINISHES = {
    "white": 25,
    "black": 15,
    "grey": 8,
    "wood": 32,
    "paint": 12,
    "cloth": 4,
    "leather": 2,
    "print": 1,
    "chrome": 2,
}
_ACCENT_FINISHES = {
    "white": 14,
    "black": 16,
    "grey": 8,
    "wood": 18,
    "paint": 12,
    "cloth": 10,
    "leather": 5,
    "print": 5,
    "chrome": 12,
}


def records(materials: Sequence[Material]) -> Array:
    return np.array(list(materials), _RECORD)


def scaled(colour: Colour, factor: float) -> Colour:
    return colour[0] * factor, colour[1] * factor, colour[2] * factor


def any_colour(rng: Generator, saturation: float = 1.0) -> Colour:
    """Warm hues are the likeliest, as they are indoors."""
    hue = rng.random() if rng.random() < 0.6 else rng.uniform(0.02, 0.16)
    return colorsys.hsv_to_rgb(hue, rng.uniform(0, saturation), rng.uniform(0.25, 0.95))


def finish(rng: Generator, name: str | None = None) -> Material:
    """A material of the named kind, or of any."""
    name = name or pick(rng, _FINISHES)
    sheen = log_uniform(rng, 0.02, 0.25)
    if name == "black":
        sheen = rng.uniform(0.03, 0.3)
    if name == "white":
        return Material(colorsys.hsv_to_rgb(rng.uniform(0.08, 0.2), sometimes(rng, 0.6, 0, 0.08), rng.uniform(0.88, 1)))
    if name in ("black", "grey"):
        value = rng.uniform(0.02, 0.2) if name == "black" else rng.uniform(0.25, 0.85)
        return Material(colorsys.hsv_to_rgb(rng.random(), rng.uniform(0, 0.25) * (1 - value), value), sheen=sheen)
    if name == "chrome":
        return Material(scaled(WHITE, rng.uniform(0.15, 0.6)), sheen=rng.uniform(0.3, 0.8))
    if name == "wood":
        value = rng.uniform(*pick(rng, {(0.75, 0.97): 1.3, (0.25, 0.8): 1}))
        hue, saturation = 0.035 + 0.06 * value + rng.uniform(-0.018, 0.035), rng.uniform(0.42, 0.8) - 0.27 * value**3
        dark = rng.uniform(0.08, 0.85 - 0.5 * value)
        light = colorsys.hsv_to_rgb(hue, saturation, value)
        grain = colorsys.hsv_to_rgb(hue - 0.04 * dark, min(saturation + dark / 2, 1), value * (1 - dark))
        return Material(light, grain, texture(rng, "wood"), log_uniform(rng, 0.6, 2.2), sheen=sheen * (1.3 - value))
    colour = any_colour(rng)
    if name == "paint":
        return Material(colour, sheen=sheen)
    if name == "leather":
        colour, creases = scaled(colour, rng.uniform(0.2, 0.8)), texture(rng, pick(rng, {"clouds": 2, "tufts": 1}))
        return Material(colour, scaled(colour, rng.uniform(0.3, 0.8)), creases, log_uniform(rng, 1, 3), sheen=sheen)
    if name == "cloth":
        weave = texture(rng, pick(rng, {"cloth": 3, "clouds": 2, "mesh": 0.7, "wicker": 1}))
        return Material(colour, scaled(colour, rng.uniform(0.4, 0.85)), weave, log_uniform(rng, 1, 4))
    second = any_colour(rng) if rng.random() < 0.6 else scaled(WHITE, 0.95)
    return Material(colour, second, texture(rng, pick(rng, {"stripes": 3, "blots": 1})), log_uniform(rng, 0.8, 4))


def studded(material: Material, rng: Generator, ink: Colour) -> Material:
    """The material with screw heads or rows of holes, which pictures show and meshes lack."""
    spacing = sometimes(rng, 0.3, 0.018, 0.06)
    stud = rng.uniform(0.0015, 0.003) if spacing else log_uniform(rng, 0.0025, 0.007)
    inset, opacity = log_uniform(rng, 0.015, 0.12), rng.uniform(0.5, 1)
    return material._replace(ink=ink, opacity=opacity, stud=stud, inset=inset, spacing=spacing)


def _grooved(material: Material, rng: Generator) -> Material:
    """The material with lines within a part, as between the boards of a panel."""
    marks, repeat = texture(rng, pick(rng, {"grooves": 5, "screws": 1})), log_uniform(rng, 0.6, 4)
    ink = scaled(material.colour, 0.3 + 0.4 * min(material.colour))
    return material._replace(ink=ink, marks=marks, marks_repeat=repeat, opacity=rng.uniform(0.3, 1))


def accented(labels: Sequence[int], rng: Generator) -> list[bool]:
    """A set of parts that might be finished unlike the rest."""
    names = [LABELS[label] if label >= 0 else "other" for label in labels]
    present = {group: weight for group, weight in _ACCENTS.items() if set(group) & set(names)}
    if not present or rng.random() < 0.1:
        return (rng.random(len(names)) < 0.3).tolist()
    group = pick(rng, present)
    return [name in group for name in names]


def screwed_parts(labels: Sequence[int], rng: Generator) -> list[bool]:
    """The parts that screws go through: mostly uprights."""
    return [label in _UPRIGHTS or rng.random() < 0.15 for label in labels]


def dress(labels: Sequence[int], rng: Generator, accent_chance: float) -> list[Material]:
    """A material for each part."""
    main = finish(rng)
    materials = [main] * len(labels)
    if rng.random() < 0.4:
        screwed = studded(main, rng, scaled(WHITE, 0.7) if rng.random() < 0.3 else scaled(main.colour, 0.25))
        materials = [screwed if flag else main for flag in screwed_parts(labels, rng)]
    if rng.random() < 0.18:
        grooved = _grooved(main, rng)
        materials = [grooved if flag else old for old, flag in zip(materials, accented(labels, rng), strict=True)]
    for chance in (accent_chance, accent_chance / 4):
        if rng.random() < chance:
            accent = finish(rng, pick(rng, _ACCENT_FINISHES))
            materials = [accent if flag else old for old, flag in zip(materials, accented(labels, rng), strict=True)]
    if rng.random() < 0.6:
        metal = finish(rng, pick(rng, {"chrome": 1, "black": 1, "grey": 1}))
        fittings = LABELS.index("handle"), LABELS.index("hardware")
        materials = [metal if label in fittings else old for old, label in zip(materials, labels, strict=True)]
    unevenness = sometimes(rng, 0.6, 0, 0.15) if materials[0].pattern != PLAIN else 0.0
    return [
        material._replace(colour=scaled(material.colour, 1 - unevenness * rng.random()), offset=rng.random())
        for material in materials
    ]
