"""Write this folder's pieces again: a vase in six, and a stray from another object, each in a random pose."""

from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from imagine_models.geometry.mesh import rigid
from imagine_training.data.fracture import SIZE, Material, broken, whole

rng = np.random.default_rng(7)
clay = Material(roughness=0.5, facet=5)
pieces = {f"vase-{number}": piece for number, piece in enumerate(broken(whole("vessel", rng), 6, clay, rng), 1)}
pieces["stray"] = broken(whole("tile", rng), 4, clay, rng)[0]
for name, piece in pieces.items():
    away = piece.moved(rigid(Rotation.random(rng=rng).as_matrix(), rng.uniform(-SIZE, SIZE, 3)))
    trimesh.Trimesh(away.vertices, away.faces, process=False).export(Path(__file__).with_name(f"{name}.ply"))
