import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from imagine_models.geometry.mesh import moved, rigid
from imagine_training.data import furniture

from . import forms

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def item():
    """A small generated table, in metres, with straight legs, each of whose parts is one solid."""
    rng = np.random.default_rng(3)
    while True:
        table = furniture.generate(rng, "table")
        solids = [forms.like(part.vertices, part.faces) for part in table.parts]
        simple = all(solid.body_count == 1 and solid.is_volume and len(solid.faces) < 100 for solid in solids)
        plain = all(solid.volume > 0.6 * solid.extents.prod() for solid in solids)
        if simple and plain and len(solids) == 5:
            return table


@pytest.fixture(scope="session")
def scatter(item):
    """The motions that take the item's parts, in millimetres, to where they lie in their files."""
    turns = Rotation.random(len(item.parts), rng=0).as_matrix()
    return rigid(turns, np.outer(np.arange(len(turns)), [3000, 0, 0]))


@pytest.fixture(scope="session")
def parts(item, scatter):
    return {
        f"part{index}": forms.like(moved(1000 * part.vertices, motion), part.faces)
        for index, (part, motion) in enumerate(zip(item.parts, scatter, strict=True))
    }


@pytest.fixture(scope="session")
def validate():
    """Asserts that the Khronos validator finds no error and no warning in a GLB or glTF."""
    if not shutil.which("node") or not (HERE / "node_modules/gltf-validator").exists():
        pytest.skip("needs node and `npm install --prefix tests/io`")
    with subprocess.Popen(["node", HERE / "validate.js"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node:

        def check(data, allowed=()):
            node.stdin.write(data.hex().encode() + b"\n")
            node.stdin.flush()
            issues = json.loads(node.stdout.readline())
            assert [issue for issue in issues if issue["severity"] < 2 and issue["code"] not in allowed] == []

        yield check
