import numpy as np
import pytest

from imagine_models.fragments.collection import Collection
from imagine_training.data.fracture import Material, Pile, Scanner, broken, whole


@pytest.fixture(scope="session")
def pieces():
    """The true pieces of a block and of a vase, and one piece of a sphere."""
    rng = np.random.default_rng(7)
    clay = Material(roughness=0.5, facet=5)
    return {
        "vase": broken(whole("vessel", rng), 5, clay, rng),
        "block": broken(whole("cube", rng), 4, clay, rng),
        "stray": broken(whole("sphere", rng), 4, clay, rng)[:1],
    }


@pytest.fixture(scope="session")
def pile(pieces):
    pile, rng = Pile(), np.random.default_rng(0)
    for item, meshes in pieces.items():
        pile.add(item, meshes, [Scanner(spacing=3)] * len(meshes), rng)
    return pile


@pytest.fixture(scope="session")
def indices(pile):
    return pile.indices()


@pytest.fixture(scope="session")
def collection(indices):
    return Collection(indices)
