"""The shipped ONNX files give what torch gives with the same weights."""

import numpy as np
import pytest
import torch

from imagine_models.assembly.describe import describe_kit
from imagine_models.assembly.prior import PICTURE_SIZE, Prior
from imagine_models.assembly.proposer import Proposer
from imagine_models.runtime import SHIPPED, Models, Network
from imagine_training.data.furniture import generate
from imagine_training.data.pictures import make_picture
from imagine_training.export import exported, restore
from imagine_training.networks.together import Networks


@pytest.fixture
def checked(monkeypatch):
    """Models whose every call is repeated in torch and compared, the names called, and which draws agreed."""
    agreed = []
    restore(networks := Networks(), SHIPPED)
    models, modules, called = Models.load(), exported(networks), set()
    run = Network.__call__

    def both(network, arrays):
        name = next(name for name in modules if getattr(models, name) is network)
        module, results = modules[name], run(network, arrays)
        with torch.no_grad():
            outputs = module(*(torch.tensor(arrays[key]) for key in module.inputs))
        expected, rows = {key: tensor.numpy() for key, tensor in zip(module.outputs, outputs, strict=True)}, slice(None)
        if name == "poser" and arrays["free"].any():
            # Rounding tips a draw over the border between two choices now and then; such a sample is counted instead.
            rows = (results["turn"] == expected["turn"]) & (results["part"] == expected["part"])
            rows = rows[:, 0] & np.isclose(results["boxes"], expected["boxes"], atol=1e-3).all((1, 2))
            agreed.extend(rows)
        for key, array in expected.items():
            np.testing.assert_allclose(results[key][rows], array[rows], atol=0.02, rtol=2e-3, err_msg=f"{name}: {key}")
        called.add(name)
        return results

    monkeypatch.setattr(Network, "__call__", both)
    return models, called, agreed


@pytest.mark.parametrize("count", [2, 9, 60])
def test_onnx_equals_torch(checked, count):
    (models, called, agreed), rng = checked, np.random.default_rng(count)
    items = [generate(rng) for _ in range(30)]
    kit = describe_kit([part for item in items for part in item.parts][:count])
    seen = models.extractor({"pixels": make_picture(items[0], rng, "photo", PICTURE_SIZE).pixels[None]})
    prior = Prior(*(seen[name][0] for name in ("nodes", "grids", "features", "view", "patches")))
    proposer = Proposer(models, kit, prior)
    poses, _ = proposer.complete(np.tile(np.eye(4), (1, count, 1, 1)), np.ones((1, count), bool), 8, rng)
    assert proposer.surprise(poses).shape == (8, count)
    assert np.isfinite(proposer.surprise(np.tile(np.eye(4), (1, count, 1, 1)))).all()  # with no tilt at all
    assert np.mean(agreed) > 0.9
    assert called == {"extractor", "relations", "poser"}
