import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from imagine_models.geometry.mesh import rigid
from imagine_models.geometry.surface import face_normals
from imagine_training.data.furniture import shapes
from imagine_training.data.furniture.contact import TOUCH, touching
from imagine_training.data.furniture.posts import post, rail

SQUARE = shapes.rectangle(0.5, 0.5)
ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]


@pytest.mark.parametrize(
    ("mesh", "volume", "area"),
    [
        (shapes.box(1, 0, 0, 2, 0, 3), 6, 22),
        (shapes.extrude(ELL, shapes.Y, 0, 1), 3, 14),
        (shapes.extrude(ELL[::-1], shapes.X, 0, 1), 3, 14),
        (shapes.pierced(2 * SQUARE, SQUARE, shapes.Z, 0, 1), 3, 18),
        (shapes.sweep([(0, 0, 0), (0, 2, 0), (0, 2, 3)], SQUARE), 5, 22),
        (shapes.mirrored(shapes.tray(3 * SQUARE, 0, 2, 1)), 17, 46),
    ],
)
def test_solids_have_the_volume_and_area_of_their_shape(mesh, volume, area):
    assert shapes.volume(mesh.vertices, mesh.faces) == pytest.approx(volume)
    assert face_normals(mesh.vertices, mesh.faces)[1].sum() == pytest.approx(area)


def test_a_rail_is_cut_flush_to_splayed_legs():
    right = post([(0.4, 0, 0), (0.2, 1, 0)], shapes.rectangle(0.02, 0.02))
    x, y, _ = rail(right.flipped(), right, 0.5, shapes.rectangle(0.01, 0.05)).vertices.T
    assert np.allclose(np.abs(x), 0.4 - 0.2 * y - 0.02)


def test_touching_agrees_with_the_distance_between_dense_samples():
    rng = np.random.default_rng(0)
    bar = shapes.box(-0.02, 0.02, -0.004, 0.004, -0.004, 0.004)
    bars = [bar.moved(rigid(Rotation.random(rng=rng).as_matrix(), rng.uniform(0, 0.06, 3))) for _ in range(12)]
    weights = rng.dirichlet(np.full(3, 0.5), 150)
    clouds = [(weights @ one.vertices[one.faces]).reshape(-1, 3) for one in bars]
    gaps = np.array([[KDTree(a).query(b, distance_upper_bound=0.01)[0].min() for b in clouds] for a in clouds])
    touches = touching(bars)
    assert len(bars) < touches.sum() < touches.size
    assert touches[gaps < TOUCH].all()
    assert not touches[gaps > 2.5 * TOUCH].any()
