"""An object in a cluttered room."""

import math

import numpy as np
from numpy.random import Generator

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.item import Item
from imagine_training.data.pictures.chance import log_uniform, pick, sometimes
from imagine_training.data.pictures.clutter import piece
from imagine_training.data.pictures.materials import WHITE, Colour, Material, any_colour, dress, finish, scaled
from imagine_training.data.pictures.shading import Light, Scene, render
from imagine_training.data.pictures.studio import floor_under, seam_pen
from imagine_training.data.pictures.textures import texture
from imagine_training.data.pictures.views import View

NEAREST = 0.25  # clutter keeps this share of the object's distance from the camera: the rasteriser does not clip

_FLOORS = {"planks": 4, "tiles": 3, "mesh": 2, "clouds": 2, "cloth": 1.5, "wood": 1, "stripes": 0.4, "blots": 0.3}
_WALLS = {"clouds": 6, "tiles": 2, "planks": 1.5, "shapes": 2, "stripes": 0.5, "cloth": 1, "blots": 0.3}


def room(item: Item, view: View, rng: Generator, size: int) -> Array:
    camera, whole, floor = view.camera, joined(item.parts), floor_under(item)
    materials = dress(item.labels, rng, accent_chance=0.25)
    if rng.random() < 0.3:
        materials = [Material(finish(rng, pick(rng, {"wood": 2, "paint": 1})).colour)] * len(materials)
    tone = materials[rng.integers(len(materials))].colour
    turn = pick(rng, {0.0: 5, camera.yaw: 1, rng.uniform(0, math.pi): 3})
    scale = log_uniform(rng, 0.5, 1.3) * math.sqrt(0.6 / camera.scale * (view.page[1] - view.page[0]).max())

    walls = _walls(whole, camera, turn, scale, rng)
    things = _things(whole, camera, -floor[3], turn, scale, rng)
    materials += [finish(rng)._replace(colour=_near(tone, rng)) if rng.random() < 0.2 else finish(rng) for _ in things]
    materials.append(_surface(rng, _FLOORS, tone, 0.4 if max(tone) > 0.3 else 0.05, scale)._replace(turn=-turn))
    wall = _surface(rng, _WALLS, tone, 0.1, scale)
    materials += [wall._replace(offset=rng.random()) for _ in walls]
    pen = seam_pen(rng, size) if rng.random() < 0.3 else None
    scene = Scene(
        [*item.parts, *things], materials, _light(camera, rng), np.array([floor, *walls]), wall.colour, pen, 0.5
    )
    pixels = render(scene, camera, size)
    # A camera exposes for the scene, so that even a dark room shows something.
    return pixels * np.float32(np.clip(rng.uniform(0.2, 0.45) / pixels[::4, ::4].mean(), 1, 2.2))


def _near(colour: Colour, rng: Generator) -> Colour:
    return tuple((np.array(colour) * rng.uniform(0.7, 1.15) * rng.uniform(0.9, 1.1, 3)).clip(0.02, 1).tolist())


def _surface(rng: Generator, patterns: dict[str, float], tone: Colour, camouflage: float, scale: float) -> Material:
    """A floor or a wall, which has nearly the object's `tone` with the chance `camouflage`."""
    colour = any_colour(rng, 0.6) if rng.random() < 0.6 else finish(rng, pick(rng, {"wood": 1, "white": 1})).colour
    if rng.random() < camouflage:
        colour = _near(tone, rng)
    second = scaled(colour, rng.uniform(0.4, 0.97)) if rng.random() < 0.85 else any_colour(rng, 0.6)
    pattern, repeat = texture(rng, pick(rng, patterns)), log_uniform(rng, 0.3, 1.4) / scale
    material = Material(colour, second, pattern, repeat, offset=rng.random())
    if rng.random() < 0.3:
        return material
    return material._replace(
        ink=any_colour(rng, 0.7) if rng.random() < 0.6 else scaled(colour, pick(rng, {0.3: 1, 1.4: 1})),
        marks=texture(rng, pick(rng, {"shapes": 6, "grooves": 1.5, "clouds": 1, "tiles": 1})),
        marks_repeat=log_uniform(rng, 0.2, 0.7) / scale,
        opacity=rng.uniform(0.4, 1),
    )


def _walls(whole: Mesh, camera: Camera, turn: float, scale: float, rng: Generator) -> list[Array]:
    """The planes of those walls that the camera may see."""
    walls, eye = [], camera.eye
    for quarter in range(4):
        angle = turn + quarter * math.pi / 2
        normal = np.array([math.sin(angle), 0, math.cos(angle)])
        ahead = math.cos(angle - camera.yaw)
        gap = scale * (log_uniform(rng, 0.05, 1) if ahead > 0.7 and rng.random() < 0.3 else rng.uniform(1, 2.6))
        offset = gap - (whole.vertices @ normal).min()
        if ahead > -0.3 and normal @ eye + offset > 0.1:
            walls.append(np.append(normal, offset))
    return walls


def _things(whole: Mesh, camera: Camera, ground: float, turn: float, scale: float, rng: Generator) -> list[Mesh]:
    """Furniture behind and beside the object, where it hides nothing, and small junk all around."""
    radius, depth = np.hypot(whole.vertices[:, 0], whole.vertices[:, 2]).max(), camera.screen_from_world[3]
    things = []
    for index in range(rng.integers(3, 19)):
        junk = index % 4 == 3
        mesh, size = piece(rng), scale * (log_uniform(rng, 0.04, 0.2) if junk else rng.uniform(0.35, 1))
        bearing = camera.yaw + math.pi + rng.uniform(-1, 1) * (math.pi if junk else pick(rng, {0.7: 2, 1.4: 1}))
        distance = radius + size * 0.6 + scale * (rng.uniform(0, 0.6) if junk else rng.uniform(0.15, 1.6))
        angle = turn + rng.integers(4) * math.pi / 2 + sometimes(rng, 0.4, 0, math.pi)
        cos, sin = size * math.cos(angle), size * math.sin(angle)
        place = (distance * math.sin(bearing), ground, distance * math.cos(bearing))
        vertices = mesh.vertices @ np.array([[cos, 0, -sin], [0, size, 0], [sin, 0, cos]]) + place
        if (vertices @ depth[:3]).min() + depth[3] > NEAREST:
            things.append(Mesh(vertices, mesh.faces))
    return things


def _light(camera: Camera, rng: Generator) -> Light:
    cast = np.array(WHITE) - sometimes(rng, 0.6, 0, 0.5) * np.array(
        pick(rng, {(0, 0.3, 1): 3, (0.6, 0.3, 0): 1, tuple(rng.random(3)): 1})
    )
    contrast, exposure = rng.uniform(0.25, 0.8), rng.uniform(0.8, 1.3)
    return Light(
        ambient=tuple((cast * rng.uniform(0.92, 1.08, 3) * exposure * (1 - contrast)).tolist()),
        key=tuple((cast * exposure * contrast * 1.2).tolist()),
        fill=rng.uniform(0, 0.5),
        yaw=camera.yaw + rng.uniform(-1, 1) * pick(rng, {1.2: 3, math.pi: 1}),
        pitch=rng.uniform(0.35, 1.3),
        shadow=sometimes(rng, 0.92, 0.6, 1),
        softness=log_uniform(rng, 0.005, 0.05),
        occlusion=sometimes(rng, 0.6, 0.2, 0.7),
        dapple=sometimes(rng, 0.7, 0.5, 1),
        gobo=texture(rng, pick(rng, {"shapes": 3, "clouds": 1, "blots": 1})),
        gobo_repeat=log_uniform(rng, 0.12, 0.5),
        gobo_blur=pick(rng, {0.0: 2, log_uniform(rng, 0.005, 0.08): 1}),
        phase=rng.random(),
        reach=rng.uniform(0.8, 1.6),
    )
