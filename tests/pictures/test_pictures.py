from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from imagine_models.assembly.labels import UNLABELLED
from imagine_models.geometry.mesh import Mesh, joined
from imagine_models.geometry.raster import draw
from imagine_training.data.pictures import KINDS, make_picture
from imagine_training.data.pictures.shadows import cast, hidden
from imagine_training.data.pictures.views import enlarged

FINE = 4


def shots(item, kind, count, **options):
    return [make_picture(item, np.random.default_rng(seed), kind, **options) for seed in range(count)]


def outline_strength(item, shot, shift, kind):
    """How well the picture's ink, or else its gradient, follows the item's outline drawn `shift` pixels away."""
    size = len(shot.pixels)
    mask = draw(item.parts, enlarged(shot.camera, FINE, np.multiply(shift, FINE)), size * FINE, size * FINE).face >= 0
    cover = mask.reshape(size, FINE, size, FINE).mean(axis=(1, 3))
    outline = ndimage.gaussian_gradient_magnitude(cover, 1)
    ink = 255.0 - shot.pixels
    lines = (ink if kind == "manual" else ndimage.gaussian_gradient_magnitude(ink, 1, axes=(0, 1))).sum(axis=2)
    return (outline * lines).sum() / np.linalg.norm(outline) / np.linalg.norm(lines)


@pytest.mark.parametrize("framing", ["close", "whole"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_gives_one_picture_and_another_seed_another(table, kind, framing):
    (first, second), (again,) = shots(table, kind, 2, framing=framing), shots(table, kind, 1, framing=framing)
    assert first.pixels.shape == (224, 224, 3) and first.pixels.dtype == np.uint8
    assert np.array_equal(first.pixels, again.pixels) and first.camera == again.camera
    assert not np.array_equal(first.pixels, second.pixels)
    assert first.camera.target == pytest.approx((0, 380, 0))


@pytest.mark.parametrize("kind", KINDS)
def test_the_picture_lines_up_with_its_camera_to_a_quarter_of_a_pixel(table, kind):
    pictures = shots(table, kind, 16, size=128)
    shifts = [(0, 0), (0.5, 0), (-0.5, 0), (0, 0.5), (0, -0.5)]
    strengths = [sum(outline_strength(table, shot, shift, kind) for shot in pictures) for shift in shifts]
    assert np.argmax(strengths) == 0


@pytest.mark.parametrize("kind", KINDS)
def test_a_close_picture_is_nearly_filled_by_the_item(table, kind):
    for shot in shots(table, kind, 20):
        screen = shot.camera.project(joined(table.parts).vertices)[:, :2] / 224
        assert 0.78 <= np.ptp(screen, axis=0).max() <= 0.96
        assert screen.min() > -0.01 and screen.max() < 1.01


def test_most_whole_manuals_are_portrait_pages_with_a_title_above_the_drawing(table):
    covers = 0
    for shot in shots(table, "manual", 20, framing="whole"):
        top = int(shot.camera.project(joined(table.parts).vertices)[:, 1].min())
        covers += (shot.pixels[:, :20] == 255).all() and (shot.pixels[: top - 1] < 100).any()
    assert covers >= 10


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [64, 512])
def test_one_unlabelled_part_with_a_face_of_no_area_shows_at_any_size(table, kind, size):
    top = table.parts[0]
    board = replace(table, parts=(Mesh(top.vertices, np.vstack([top.faces, [0, 0, 1]])),), labels=(UNLABELLED,))
    for shot in shots(board, kind, 3, size=size):
        assert shot.pixels.shape == (size, size, 3)
        assert outline_strength(board, shot, (0, 0), kind) > outline_strength(board, shot, (5, 5), kind)


def test_a_top_shades_the_floor_beneath_it_but_neither_itself_nor_the_floor_beside_it(table):
    top = Mesh(table.parts[0].vertices / 1000, table.parts[0].faces)
    matrix, moments, _ = cast(top, yaw=0.0, pitch=np.pi / 2, reach=1.0, size=128, softness=0.03)
    points = np.array([(0, 0, 0, 1), (0, 0.76, 0, 1), (0.7, 0, 0, 1), (9, 0, -9, 1)])
    beneath, itself, beside, far_off = (hidden(moments, *cell) for cell in (points @ matrix.T).astype(np.float32))
    assert beneath > 0.95 and itself < 0.01 and beside == far_off == 0
