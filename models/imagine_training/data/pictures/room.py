"""An object in a cluttered room."""

import math

import numpy as np
from numpy.random import Generator

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_training.data.item import Item
from imagine_training.data.pictures.chance import log_uniform, pick, sometimes
from imagine_training.data.pictures.clutter import corner, markers, props, turned
from imagine_training.data.pictures.materials import WHITE, Colour, Material, any_colour, dress, finish, scaled
from imagine_training.data.pictures.render import render
from imagine_training.data.pictures.scene import Lamp, Light, Plane, Scene, Things, things, together
from imagine_training.data.pictures.studio import ground_of, seam_pen, sky
from imagine_training.data.pictures.textures import texture
from imagine_training.data.pictures.views import View

NEAREST = 0.25  # clutter keeps this share of the object's distance from the camera: the rasteriser does not clip

_FLOORS = {"planks": 3, "tiles": 3, "tread": 4, "mesh": 1, "clouds": 2, "cloth": 1, "wood": 1, "blots": 0.3}
_WALLS = {"clouds": 6, "tiles": 3, "planks": 1.5, "shapes": 2, "stripes": 0.3, "cloth": 1, "blots": 0.3}


def room(item: Item, view: View, rng: Generator, size: int) -> Array:
    camera, materials = view.camera, dress(item.labels, rng, accent_chance=0.25)
    if rng.random() < 0.45:
        plain = finish(rng, pick(rng, {"wood": 4, "paint": 1}))
        materials = [materials[0]._replace(colour=plain.colour, second=plain.colour, sheen=0.0)] * len(materials)
    body, tone = things(item.parts, materials), materials[rng.integers(len(materials))].colour
    turn = pick(rng, {0.0: 6, camera.yaw: 1, rng.uniform(0, math.pi): 2})
    scale = log_uniform(rng, 0.5, 1.3) * math.sqrt(0.6 / camera.scale * (view.page[1] - view.page[0]).max())

    ground = floor = ground_of(body)
    camouflage = 0.45 if max(tone) > 0.3 else 0.05
    planes, clear = [], float(np.hypot(body.mesh.vertices[:, 0], body.mesh.vertices[:, 2]).max())
    if rng.random() < 0.5:  # a rug, or a stage with a rim
        extent = np.abs(body.mesh.vertices[:, ::2]).max(axis=0) + scale * rng.uniform(0.15, 1, 2)
        rug = _surface(rng, _FLOORS, tone, 1.4 * camouflage, scale)
        rim = Material(scaled(rug.colour, rng.uniform(0.6, 1.3)))
        planes.append(Plane((0, 1, 0, -ground), rug, tuple(extent)))
        planes.append(Plane((0, 1, 0, 0.003 - ground), rim, tuple(extent + sometimes(rng, 0.6, 0.01, 0.08))))
        floor, clear, camouflage = ground - 0.006, max(clear, rng.uniform(0.5, 1) * extent.min()), 0.1
    dim = 1 - sometimes(rng, 0.6, 0.2, 0.7)  # the lamps are aimed at the object
    boards = _surface(rng, _FLOORS, tone, camouflage, scale, dim if planes else 1)
    planes.append(Plane((0, 1, 0, -floor), boards._replace(turn=-turn)))
    wall = _surface(rng, _WALLS, tone, 0.2, scale, dim)
    planes += [
        Plane(equation, wall._replace(offset=rng.random())) for equation in _walls(body, camera, turn, scale, rng)
    ]

    groups = [body, _furnished(camera, floor, clear, turn, scale, tone, dim, rng)]
    groups += [make(body, rng) for make in (props, markers) if rng.random() < 0.3]
    pen = seam_pen(rng, size) if rng.random() < 0.3 else None
    scene = Scene(together(groups), _light(camera, rng), planes, wall.colour, pen, 0.4)
    pixels = render(scene, camera, size, pick(rng, {2: 4, 1: 1 if size >= 128 else 0}))
    # A camera exposes for the scene, so that even a dark room shows something.
    pixels *= np.float32(min(max(rng.uniform(0.2, 0.4) / (pixels[::8].mean() + 1e-3), 1), 2))
    return pixels


def _near(colour: Colour, rng: Generator) -> Colour:
    """A colour like the given one, and often greyer."""
    grey, paling, gain = sum(colour) / 3, sometimes(rng, 0.6, 0, 0.5), rng.uniform(0.65, 1.1)
    return tuple(min((value + paling * (grey - value)) * gain * (0.92 + 0.16 * rng.random()), 1) for value in colour)


def _surface(
    rng: Generator, patterns: dict[str, float], tone: Colour, camouflage: float, scale: float, dim: float = 1
) -> Material:
    """A floor or a wall, which has nearly the object's `tone` with the chance `camouflage`."""
    colour = any_colour(rng, 0.5) if rng.random() < 0.6 else finish(rng, pick(rng, {"wood": 1, "white": 1})).colour
    colour = scaled(_near(tone, rng) if rng.random() < camouflage else colour, dim)
    second = scaled(colour, rng.uniform(0.5, 0.97)) if rng.random() < 0.9 else any_colour(rng, 0.6)
    pattern, repeat = texture(rng, pick(rng, patterns)), log_uniform(rng, 0.35, 1.4) / scale
    material = Material(
        colour, second, pattern, repeat, sheen=sometimes(rng, 0.2, 0.05, 0.3) * dim, offset=rng.random()
    )
    if rng.random() < (0.6 if patterns is _FLOORS else 0.25):
        return material
    return material._replace(
        ink=scaled(any_colour(rng, 0.7), dim) if rng.random() < 0.6 else scaled(colour, pick(rng, {0.3: 1, 1.4: 1})),
        marks=texture(rng, pick(rng, {"shapes": 6, "grooves": 1.5, "clouds": 1, "tiles": 1})),
        marks_repeat=log_uniform(rng, 0.2, 0.7) / scale,
        opacity=rng.uniform(0.4, 1),
    )


def _walls(
    body: Things, camera: Camera, turn: float, scale: float, rng: Generator
) -> list[tuple[float, float, float, float]]:
    """The planes of those walls that the camera may see."""
    walls, eye = [], camera.eye
    for quarter in range(4):
        angle = turn + quarter * math.pi / 2
        normal = math.sin(angle), 0.0, math.cos(angle)
        ahead = math.cos(angle - camera.yaw)
        gap = scale * (log_uniform(rng, 0.05, 1) if ahead > 0.7 and rng.random() < 0.2 else rng.uniform(1.2, 2.6))
        offset = gap - (body.mesh.vertices @ normal).min()
        if ahead > -0.3 and eye @ normal + offset > 0.1:
            walls.append((*normal, offset))
    return walls


def _furnished(
    camera: Camera, floor: float, clear: float, turn: float, scale: float, tone: Colour, dim: float, rng: Generator
) -> Things:
    """Furniture along the far wall, `clear` of the origin."""
    angle = turn + round((camera.yaw - turn) / (math.pi / 2)) * math.pi / 2
    group, size = corner(rng), scale * rng.uniform(0.6, 1.1)
    shift = np.array([rng.uniform(-0.5, 0.5), floor, -clear]) @ turned(angle, 1)
    vertices, materials = group.mesh.vertices @ turned(angle, size) + shift, group.materials.copy()
    materials["colour"][rng.integers(len(materials))] = _near(tone, rng)
    for name in ("colour", "second", "sheen"):
        materials[name] *= math.sqrt(dim)
    group = group.placed(vertices)._replace(materials=materials)
    far = vertices @ camera.screen_from_world[3, :3] + 1 > NEAREST
    return group if far.all() else group.only(far[group.mesh.faces].all(axis=1))


def _light(camera: Camera, rng: Generator) -> Light:
    tint = pick(rng, {(0, 0.2, 1): 4, (0.6, 0.3, 0): 1, (rng.random(), rng.random(), rng.random()): 1})
    cast = np.array(WHITE) - sometimes(rng, 0.65, 0, 0.55) * np.array(tint)
    contrast, exposure, share = rng.uniform(0.4, 0.93), rng.uniform(0.85, 1.3), 1 - sometimes(rng, 0.65, 0.25, 0.55)
    key, side = (
        Lamp(
            tuple((cast * rng.uniform(0.92, 1.08, 3) * exposure * contrast * part * 1.35).tolist()),
            camera.yaw + rng.uniform(-1, 1) * pick(rng, {1.3: 3, math.pi: 1}),
            rng.uniform(0.3, 1.2),
            sometimes(rng, 0.94, 0.8, 1) if part else 0.0,
            log_uniform(rng, 0.005, 0.035),
        )
        for part in (share, 1 - share)
    )
    return Light(
        tuple((cast * rng.uniform(0.92, 1.08, 3) * exposure * (1 - contrast)).tolist()),
        key,
        side,
        fill=rng.uniform(0, 0.5),
        falloff=tuple(rng.normal(0, 0.18, 3).tolist()),
        sky=sky(camera, rng, sometimes(rng, 0.15 if side.shadow else 0.7, 0.2, 0.7)),
        dapple=sometimes(rng, 0.65, 0.5, 1),
        gobo=texture(rng, pick(rng, {"shapes": 2, "beams": 4, "clouds": 1, "blots": 0.5})),
        gobo_repeat=log_uniform(rng, 0.2, 0.6),
        gobo_blur=pick(rng, {0.0: 2, log_uniform(rng, 0.005, 0.04): 1}),
        phase=rng.random(),
        reach=rng.uniform(0.8, 1.5),
    )
