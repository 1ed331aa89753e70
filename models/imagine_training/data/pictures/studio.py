"""Objects alone on a plain ground: product photos and simple renders."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from imagine_models.assembly.labels import LABELS
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_training.data.item import Item
from imagine_training.data.pictures.chance import log_uniform, pick, sometimes
from imagine_training.data.pictures.clutter import props
from imagine_training.data.pictures.lines import Pen
from imagine_training.data.pictures.materials import BLACK, WHITE, Material, dress, scaled
from imagine_training.data.pictures.render import fine_samples, render
from imagine_training.data.pictures.scene import Lamp, Light, Plane, Scene, Things, things, together
from imagine_training.data.pictures.textures import texture
from imagine_training.data.pictures.views import View

GLAZED = tuple(LABELS.index(name) for name in ("top", "door", "shelf"))


def ground_of(body: Things) -> float:
    return float(body.mesh.vertices[:, 1].min())


def sky(camera: Camera, rng: Generator, shadow: float) -> Lamp:
    """Where most ambient light comes from."""
    return Lamp(BLACK, camera.yaw, rng.uniform(0.6, 1.35), shadow, rng.uniform(0.035, 0.06))


def seam_pen(rng: Generator, size: int) -> Pen:
    """The thin gaps, dark corners and bright rounded edges of real joinery."""
    width = math.sqrt(size / 224)
    step, valley = sometimes(rng, 0.5, 0, 0.6) * width, sometimes(rng, 0.6, 0, 0.6) * width
    ridge, seam = sometimes(rng, 0.8, -0.45, 0.1) * width, rng.uniform(0.1, 0.8) * width
    return Pen(
        step / 2, step, ridge, valley, seam, sometimes(rng, 0.7, 0, 1), sometimes(rng, 0.5, 0, 0.6), rng.random()
    )


def photo(item: Item, view: View, rng: Generator, size: int) -> Array:
    materials = dress(item.labels, rng, accent_chance=0.3)
    # A photographer lights a white object so evenly that it barely shows.
    pale = _pale(materials)
    contrast = log_uniform(rng, 0.12, 0.36) if pale else rng.uniform(0.3, 0.8)
    exposure = rng.uniform(0.96, 1.06) if pale else rng.uniform(1, 1.3)
    body = things(item.parts, _unclipped(materials, exposure))
    yaw, share = view.camera.yaw + rng.uniform(-1.3, 1.3), rng.uniform(0.55, 1)
    key = scaled(WHITE, exposure * contrast * share)
    light = Light(
        ambient=scaled(WHITE, exposure * (1 - 0.75 * contrast)),
        key=Lamp(key, yaw, rng.uniform(0.3, 1.1), sometimes(rng, 0.8, 0.4, 1), log_uniform(rng, 0.014, 0.06)),
        side=Lamp(scaled(key, 1.2 / share - 1.2), yaw + rng.uniform(-2, 2), rng.uniform(0.1, 1.4)),
        fill=rng.uniform(0, 0.5) * contrast,
        falloff=tuple(rng.normal(0, 0.4 * contrast**1.5, 3).tolist()),
        sky=sky(view.camera, rng, rng.uniform(0.4, 1.2 if pale else 1) * contrast),
        dapple=sometimes(rng, 0.4, 0.2, 0.6),
        gobo=texture(rng, "clouds"),
        gobo_repeat=log_uniform(rng, 0.3, 0.8),
        gobo_blur=0.04,
        phase=rng.random(),
    )
    ground = WHITE if rng.random() < 0.92 else tuple(rng.uniform(0.82, 0.98) + rng.uniform(-0.015, 0.015, 3))
    scene = Scene(together([body, props(body, rng)]) if rng.random() < 0.05 else body, light, background=ground)
    if rng.random() < 0.7:
        scene = replace(scene, pen=seam_pen(rng, size), ink=1 - contrast if pale else 0.4)
    floor = pick(rng, {"": 86, "matt": 12, "glossy": 2})
    if floor == "matt":
        scene = replace(scene, light=light._replace(falloff=BLACK, dapple=0.0))
        scene = replace(scene, planes=[_paper(light, ground, ground_of(body), view)])
    pixels = render(scene, view.camera, size, pick(rng, {fine_samples(size): 1, 2: 0.6}))
    if floor == "glossy":
        image = body.placed(body.mesh.vertices * (1, -1, 1) + (0, 2 * ground_of(body), 0))
        mirrored = render(replace(scene, things=together([scene.things, image])), view.camera, size)
        pixels += rng.uniform(0.05, 0.3) * (mirrored - pixels)
    return _glazed(pixels, scene, item, view, rng)


def cutout(item: Item, view: View, rng: Generator, size: int) -> Array:
    materials = dress(item.labels, rng, accent_chance=0.6)
    # A 3D program lights from several sides, casts no shadows, and lets white faces burn out.
    contrast, exposure = rng.uniform(0.3, 0.85), rng.uniform(0.9, 1.3)
    if _pale(materials) or rng.random() < 0.5:
        materials = _unclipped(materials, exposure * rng.uniform(0.85, 1.05))
    yaw, share = view.camera.yaw + rng.uniform(-1.5, 1.5), rng.uniform(0.5, 0.9)
    key = scaled(WHITE, exposure * contrast * share)
    light = Light(
        ambient=scaled(WHITE, exposure * (1 - 0.7 * contrast)),
        key=Lamp(key, yaw, rng.uniform(0.25, 1.3), sometimes(rng, 0.08, 0.5, 1)),
        side=Lamp(scaled(key, 1 / share - 1), yaw + rng.uniform(-2.5, 2.5), rng.uniform(0.3, 1.4)),
        fill=rng.uniform(0, 0.5),
        sky=sky(view.camera, rng, sometimes(rng, 0.1, 0.1, 0.4)),
        phase=rng.random(),
    )
    scene = Scene(things(item.parts, materials), light, smooth=rng.random() < 0.9)
    if rng.random() < 0.3:
        scene = replace(scene, pen=seam_pen(rng, size), ink=rng.uniform(0.4, 0.9))
    pixels = render(
        scene, view.camera, size, samples=pick(rng, {1: 1 if size >= 110 else 0, 2: 4, fine_samples(size): 3})
    )
    return _glazed(pixels, scene, item, view, rng)


def _pale(materials: Sequence[Material]) -> bool:
    return 2 * sum(min(material.colour) > 0.8 for material in materials) > len(materials)


def _unclipped(materials: Sequence[Material], exposure: float) -> list[Material]:
    """The materials, dimmed where this exposure would burn them out to the white of the ground."""
    excesses = [min(one.colour) * exposure for one in materials]
    return [
        one._replace(colour=scaled(one.colour, 1 / excess)) if excess > 1 else one
        for one, excess in zip(materials, excesses, strict=True)
    ]


def _paper(light: Light, colour: tuple[float, ...], height: float, view: View) -> Plane:
    """A floor that has about the background's colour wherever no shadow falls."""
    lit = light.ambient[0] * (1 + light.fill * (math.sin(view.camera.pitch) - 1))
    lit += sum(lamp.colour[0] * math.sin(lamp.pitch) for lamp in (light.key, light.side))
    return Plane((0, 1, 0, -height), Material(scaled(colour, 1.04 / lit)))


def _glazed(pixels: Array, scene: Scene, item: Item, view: View, rng: Generator) -> Array:
    """The picture, now and then with one sort of part made of glass."""
    label = GLAZED[rng.integers(len(GLAZED))]
    if rng.random() < 0.08 and label in item.labels and len(set(item.labels)) > 1:
        solid = ~np.isin(scene.things.owner, np.flatnonzero(np.equal(item.labels, label)))
        behind = render(replace(scene, things=scene.things.only(solid)), view.camera, len(pixels))
        pixels += rng.uniform(0.5, 0.85) * (behind - pixels)
    return pixels
