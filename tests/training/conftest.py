import json

import numpy as np
import pytest
import trimesh
from PIL import Image

from imagine_models.assembly.labels import LABELS
from imagine_models.export.glb import posed_glb
from imagine_training.data.furniture import generate
from imagine_training.data.pictures import make_picture


@pytest.fixture
def own(tmp_path):
    """A stool as a GLB with a photo, and a table in PartNet's layout with no picture."""
    folder, rng = tmp_path / "own", np.random.default_rng(5)
    (folder / "1234" / "objs").mkdir(parents=True)
    stool, table = generate(rng, "stool"), generate(rng, "table")
    names = [f"{LABELS[label]} {index}" for index, label in enumerate(stool.labels)]
    (folder / "stool.glb").write_bytes(posed_glb(names, stool.parts, [np.eye(4)] * len(names)))
    Image.fromarray(make_picture(stool, rng, "photo", 256).pixels).save(folder / "stool.photo.JPG")
    for index, part in enumerate(table.parts):
        trimesh.Trimesh(part.vertices, part.faces, process=False).export(folder / "1234" / "objs" / f"new-{index}.obj")
    leaves = [{"name": LABELS[label], "objs": [f"new-{index}"]} for index, label in enumerate(table.labels)]
    (folder / "1234" / "result.json").write_text(json.dumps([{"name": "table", "children": leaves}]))
    return folder, [table, stool]
