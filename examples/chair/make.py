"""Write this folder again: a generated chair's picture, its parts in random poses (mm), and its true assembly."""

from collections import Counter
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

from imagine_models.assembly.labels import LABELS
from imagine_models.export.glb import posed_glb
from imagine_training.data.furniture import generate
from imagine_training.data.pictures import make_picture

here, rng = Path(__file__).parent, np.random.default_rng(44)
chair = generate(rng, "chair")
Image.fromarray(make_picture(chair, rng, "photo", 512).pixels).save(here / "picture.png", optimize=True)

(here / "parts").mkdir(exist_ok=True)
names, counts = [], Counter()
for part, label in zip(chair.parts, chair.labels, strict=True):
    counts[label] += 1
    names.append(f"{LABELS[label]}-{counts[label]}")
    scattered = Rotation.random(rng=rng).apply(part.vertices - part.vertices.mean(0)) * 1000
    trimesh.Trimesh(scattered, part.faces, process=False).export(here / "parts" / f"{names[-1]}.stl")
(here / "assembled.glb").write_bytes(posed_glb(names, chair.parts, [np.eye(4)] * len(names)))
