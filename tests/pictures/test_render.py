import numpy as np
import pytest

from imagine_models.geometry.camera import Camera
from imagine_training.data.furniture.shapes import box
from imagine_training.data.pictures.lines import Pen
from imagine_training.data.pictures.materials import BLACK, WHITE, Material
from imagine_training.data.pictures.render import render
from imagine_training.data.pictures.scene import Lamp, Light, Plane, Scene, things

SIZE = 100
BOARD = box(-0.3, 0.3, -0.2, 0.2, -0.01, 0.01)


def camera(pitch=0.0, roll=0.0):
    return Camera(0.0, pitch, roll, 0.01, 1.0, 1.0, 0.5, 0.5)


@pytest.mark.parametrize("roll", [0.0, 0.3, np.pi / 4])
@pytest.mark.parametrize("width", [0.3, 0.9])
def test_a_line_takes_the_ink_of_its_width_at_any_slant(roll, width):
    scene = Scene(things([BOARD], [Material(WHITE)]), None, pen=Pen(width, 0.0, 0.0, 0.0, 0.0))
    ink = 1 - render(scene, camera(roll=roll), SIZE, 3)[..., 0]
    assert ink.sum() == pytest.approx(2 * (0.6 + 0.4) * SIZE * width, rel=0.1)


@pytest.mark.parametrize(("seamless", "shows"), [(0.0, True), (1.0, False)])
def test_a_seam_between_flush_parts_may_be_left_out(seamless, shows):
    halves = things([box(left, left + 0.3, -0.2, 0.2, -0.01, 0.01) for left in (-0.3, 0)], [Material(WHITE)] * 2)
    pixels = render(Scene(halves, None, pen=Pen(0.0, 0.0, 0.0, 0.0, 1.0, seamless)), camera(), SIZE, 3)
    assert (pixels[40:60].min() < 0.7) == shows


def test_screws_lie_near_the_four_corners_of_a_panel():
    screwed = Material(WHITE, opacity=1.0, stud=0.015, inset=0.05)
    pixels = render(Scene(things([BOARD], [screwed]), Light()), camera(), SIZE)[..., 0]
    assert pixels[np.ix_([33, 67], [25, 75])].max() < 0.1
    assert pixels[38:62].min() > 0.99 and pixels[:, 30:70].min() > 0.99


def test_a_rug_ends_at_its_extent():
    rug = Plane((0, 1, 0, 0.3), Material(BLACK), (0.4, 0.25))
    scene = Scene(things([BOARD], [Material(BLACK)]), Light(), [rug])
    assert (1 - render(scene, camera(np.pi / 2), SIZE)[..., 0]).sum() == pytest.approx(0.8 * 0.5 * SIZE**2, rel=0.03)


def test_each_of_two_lamps_casts_its_own_shadow():
    key, side = (
        Lamp(colour, yaw, np.pi / 4, 1.0) for colour, yaw in [((1.0, 0.0, 0.0), 1.57), ((0.0, 1.0, 0.0), -1.57)]
    )
    cube = things([box(-0.1, 0.1, 0, 0.2, -0.1, 0.1)], [Material(WHITE)])
    scene = Scene(cube, Light(BLACK, key, side), [Plane((0, 1, 0, 0), Material(WHITE))])
    pixels = render(scene, camera(np.pi / 2), SIZE)
    assert pixels[50, [27, 73, 95], :2] == pytest.approx(np.array([[0, 0.71], [0.71, 0], [0.71, 0.71]]), abs=0.1)
