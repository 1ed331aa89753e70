"""Leaving out the faces that look away changes no drawing."""

import numpy as np
import pytest
from tests.assembly.solids import block, mesh, posed

from imagine_models.assembly.appearance import new_canvas, paint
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
