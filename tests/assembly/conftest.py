from pathlib import Path

import pytest

from imagine_models.io.paths import upload_from
from imagine_models.io.picture import read_picture
from imagine_models.runtime import Models
from imagine_training.data.folders import Product

EXAMPLE = Path(__file__).parents[2] / "examples" / "chair"


@pytest.fixture(scope="session")
def models():
    return Models.load(threads=2)


@pytest.fixture(scope="session")
def chair():
    """The bundled example's parts, in their true poses."""
    return Product(EXAMPLE / "assembled.glb").read().parts


@pytest.fixture(scope="session")
def photo():
    return read_picture(upload_from(EXAMPLE / "picture.png"))[0]
