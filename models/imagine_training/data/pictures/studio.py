"""Objects alone on a plain ground: product photos and simple renders."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from imagine_models.assembly.labels import LABELS
from imagine_models.geometry.mesh import Array
from imagine_training.data.item import Item
from imagine_training.data.pictures.chance import log_uniform, pick, sometimes
from imagine_training.data.pictures.lines import Pen
from imagine_training.data.pictures.materials import WHITE, Material, dress, scaled
from imagine_training.data.pictures.shading import Light, Scene, fine_samples, render
from imagine_training.data.pictures.views import View

GLAZED = tuple(LABELS.index(name) for name in ("top", "door", "shelf"))


def floor_under(item: Item) -> Array:
    """The plane (4,) that the item stands on."""
    return np.array([0, 1, 0, -min(part.vertices[:, 1].min() for part in item.parts)])


def seam_pen(rng: Generator, size: int) -> Pen:
    """The thin gaps and worn edges of real joinery."""
    width = math.sqrt(size / 160)
    return Pen(sometimes(rng, 0.3, 0, 0.3) * width, sometimes(rng, 0.5, 0, 0.4) * width, rng.uniform(0.1, 0.8) * width)


def photo(item: Item, view: View, rng: Generator, size: int) -> Array:
    materials = dress(item.labels, rng, accent_chance=0.35)
    # A photographer lights a white object so evenly that it barely shows.
    pale = np.median([min(material.colour) for material in materials]) > 0.8
    contrast = log_uniform(rng, 0.09, 0.3) if pale else rng.uniform(0.2, 0.6)
    exposure = rng.uniform(0.94, 1.03) if pale else rng.uniform(0.95, 1.2)
    materials = _unclipped(materials, exposure)
    light = Light(
        ambient=scaled(WHITE, exposure * (1 - 0.8 * contrast)),
        key=scaled(WHITE, exposure * contrast),
        fill=rng.uniform(0, 0.5) * contrast,
        yaw=view.camera.yaw + rng.uniform(-1.3, 1.3),
        pitch=rng.uniform(0.4, 1.2),
        shadow=sometimes(rng, 0.8, 0.4, 1),
        softness=log_uniform(rng, 0.012, 0.05),
        occlusion=rng.uniform(0.3, 1.1) * contrast,
        phase=rng.random(),
    )
    ground = WHITE if rng.random() < 0.8 else tuple(rng.uniform(0.82, 0.98) + rng.uniform(-0.015, 0.015, 3))
    scene = Scene(item.parts, materials, light, background=ground)
    if rng.random() < 0.6:
        scene = replace(scene, pen=seam_pen(rng, size), ink=1 - contrast if pale else pick(rng, {0.5: 3, 1.6: 2}))
    if rng.random() < 0.22:
        scene = _grounded(scene, floor_under(item), view)
    pixels = render(scene, view.camera, size, fine_samples(size))
    glass = GLAZED[rng.integers(len(GLAZED))]
    solid = [label != glass for label in item.labels]
    if rng.random() < 0.08 and any(solid) and not all(solid):
        pixels += rng.uniform(0.5, 0.85) * (render(_only(scene, solid), view.camera, size) - pixels)
    return pixels


def cutout(item: Item, view: View, rng: Generator, size: int) -> Array:
    materials = dress(item.labels, rng, accent_chance=0.6)
    contrast, exposure = rng.uniform(0.15, 0.6), rng.uniform(0.85, 1.2)
    materials = _unclipped(materials, exposure * rng.uniform(0.9, 1.15))
    light = Light(
        ambient=scaled(WHITE, exposure * (1 - 0.7 * contrast)),
        key=scaled(WHITE, exposure * contrast),
        fill=rng.uniform(0, 0.55),
        yaw=view.camera.yaw + rng.uniform(-1.6, 1.6),
        pitch=rng.uniform(0.1, 1.3),
        shadow=sometimes(rng, 0.12, 0.5, 1),
        occlusion=sometimes(rng, 0.15, 0.1, 0.4),
        phase=rng.random(),
    )
    scene = Scene(item.parts, materials, light, smooth=rng.random() < 0.85)
    if rng.random() < 0.4:
        scene = replace(scene, pen=seam_pen(rng, size), ink=rng.uniform(0.4, 0.9))
    return render(scene, view.camera, size, samples=pick(rng, {1: 1 if size >= 96 else 0, 2: 3}))


def _unclipped(materials: Sequence[Material], exposure: float) -> list[Material]:
    """The materials, dimmed where this exposure would burn them out to the white of the ground."""
    return [one._replace(colour=scaled(one.colour, 1 / max(min(one.colour) * exposure, 1))) for one in materials]


def _grounded(scene: Scene, floor: Array, view: View) -> Scene:
    """The scene on a floor that matches the background wherever no shadow falls."""
    light, eye = scene.light, view.camera.eye
    ambient = light.ambient[0] * (1 + light.fill * (eye[1] / np.linalg.norm(eye) - 1))
    paper = Material(scaled(scene.background, 1 / (ambient + light.key[0] * math.sin(light.pitch))))
    return replace(scene, materials=[*scene.materials, paper], planes=floor[None])


def _only(scene: Scene, kept: Sequence[bool]) -> Scene:
    meshes = [mesh for mesh, keep in zip(scene.meshes, kept, strict=True) if keep]
    materials = [one for index, one in enumerate(scene.materials) if index >= len(kept) or kept[index]]
    return replace(scene, meshes=meshes, materials=materials)
