"""The shortcuts in painting change no drawing."""

from itertools import pairwise

import numpy as np
import pytest
from tests.assembly.solids import block, mesh, posed

from imagine_models.assembly.painting import new_canvas, new_layers, paint, paint_with, projections
from imagine_models.geometry.mesh import Mesh

BOX = mesh(block((1, 0.6, 0.8), (0, 0, 0)))
SHAPES = {
    "closed": (BOX, 12),
    "inside out": (Mesh(BOX.vertices, BOX.faces[:, ::-1]), 12),
    "open": (Mesh(BOX.vertices, BOX.faces[2:]), 0),
}


@pytest.mark.parametrize("name", SHAPES)
def test_only_the_backs_of_closed_shells_are_left_out(name):
    shape, closed = SHAPES[name]
    scene, poses = posed([shape])
    assert scene.surfaces.closed.sum() == closed
    whole = scene.surfaces._replace(closed=np.zeros_like(scene.surfaces.closed))
    for yaw, pitch in np.random.default_rng(0).uniform(-3, 3, (20, 2)):
        lens = np.array([yaw, pitch / 3, 0, 0.2, 0, 40, 32, 32, 0, 0, 0])
        canvases = [new_canvas(whole, 64), new_canvas(whole, 64)]
        assert paint(scene.surfaces, poses, lens, canvases[0]) == paint(whole, poses, lens, canvases[1]) > 0
        assert np.array_equal(canvases[0].face, canvases[1].face)


def test_parts_kept_from_earlier_assemblies_look_as_if_drawn_anew():
    rng = np.random.default_rng(0)
    scene, poses = posed([mesh(block(rng.uniform(0.1, 1, 3), rng.uniform(-0.4, 0.4, 3))) for _ in range(5)])
    surfaces, variations = scene.surfaces, np.tile(poses, (40, 1, 1, 1))
    variations[..., :3, 3] += rng.normal(size=(40, 5, 3)) * (rng.random((40, 5, 1)) < 0.3)  # some leave the picture
    variations[rng.random((40, 5)) < 0.1] = 0
    lenses = np.array([[yaw, 0.3, 0, 0.2, 0, 40, 32, 32, 0, 0, 0] for yaw in np.repeat([0.5, 2.0], 20)])
    kept, fresh, layers = new_canvas(surfaces, 64), new_canvas(surfaces, 64), new_layers(surfaces, 64)
    for index, (now, later) in enumerate(pairwise(map(projections, variations, lenses))):
        count = paint_with(surfaces, now, later, 40.0, kept, layers)
        assert count == paint(surfaces, variations[index], lenses[index], fresh)
        assert np.array_equal(kept.face, fresh.face)
        assert np.array_equal(kept.lines[:count], fresh.lines[:count])
    assert layers.matrix.any((1, 2)).all()
