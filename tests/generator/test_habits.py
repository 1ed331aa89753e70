import numpy as np
import pytest

from imagine_training.data.furniture import habits, kit
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.contact import components, touching
from imagine_training.data.furniture.shapes import box, volume


def stand(seed):
    b = Build(np.random.default_rng(seed))
    b.add(box(-0.4, 0.4, 0.6, 0.62, -0.3, 0.3), "top")
    b.corners(box(0.36, 0.4, 0, 0.6, 0.26, 0.3), "leg")
    b.ends(box(-0.36, 0.36, 0.54, 0.6, 0.27, 0.29), "rail")
    return b


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("habit", [habits.shoe, habits.cap, habits.bracket, habits.telescope])
def test_every_leg_gains_the_same_pieces_and_they_are_attached(habit, seed):
    b = stand(seed)
    habit(b)
    volumes = np.array([volume(mesh.vertices, mesh.faces) for mesh in b.meshes[7:]]).reshape(4, -1)
    assert volumes.min() > 0
    assert np.allclose(volumes, volumes[0])
    assert len(components(touching(b.meshes))) == 1


def test_a_fused_build_has_fewer_parts():
    b = stand(0)
    habits.fuse(b)
    assert len(kit.pack(b, touching(b.meshes), "stand").parts) < len(b.pieces)
