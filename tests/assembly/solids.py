"""Small builds with a known truth."""

import numpy as np
from manifold3d import Manifold
from scipy.spatial.transform import Rotation

from imagine_models.assembly.scene import build_scene
from imagine_models.assembly.solution import Picture
from imagine_models.geometry.mesh import Mesh, rigid
from imagine_training.data.item import Item
from imagine_training.data.pictures import make_picture


def scattered(parts):
    rng = np.random.default_rng(0)
    motions = rigid(Rotation.random(len(parts), rng=rng).as_matrix(), rng.normal(size=(len(parts), 3)))
    return [part.moved(motion) for part, motion in zip(parts, motions, strict=True)], motions


def mesh(solid):
    made = solid.to_mesh()
    return Mesh(np.array(made.vert_properties, float), np.array(made.tri_verts, np.int64))


def block(size, centre):
    return Manifold.cube(size, True).translate(centre)


def pictured(parts):
    item = Item(tuple(parts), (0,) * len(parts), "test")
    return Picture(make_picture(item, np.random.default_rng(3), "cutout", 320).pixels)


def posed(meshes):
    """A scene, and the poses that leave its parts where they are."""
    scene = build_scene(meshes)
    poses = np.linalg.inv([shape.frame_from_mesh for shape in scene.kit.shapes])
    poses[:, :3, 3] /= scene.kit.unit
    return scene, poses
