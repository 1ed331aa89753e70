import numpy as np
import pytest
import trimesh

from imagine_models.assembly.labels import LABELS
from imagine_models.geometry.mesh import Mesh
from imagine_training.data.item import Item


@pytest.fixture(scope="session")
def table():
    """In millimetres, so that nothing can pass by assuming an object of unit size."""
    boxes = [((900, 60, 600), (0, 730, 0))] + [((80, 700, 80), (x, 350, z)) for x in (-380, 380) for z in (-230, 230)]
    meshes = [trimesh.creation.box(extents).apply_translation(centre) for extents, centre in boxes]
    parts = tuple(Mesh(np.array(mesh.vertices), np.array(mesh.faces)) for mesh in meshes)
    return Item(parts, (LABELS.index("top"), *[LABELS.index("leg")] * 4), "table")
