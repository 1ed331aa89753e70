"""The networks' inputs, laid out the same way for training and for serving."""

import numpy as np

from imagine_models.assembly.labels import UNLABELLED
from imagine_models.assembly.matcher import Matching
from imagine_models.assembly.prior import BOX, CENTRE, SIZE, Prior
from imagine_models.geometry.mesh import Array

GRAPH_INPUTS = ("label", "matches", "nodes")
FEATURE_INPUTS = ("features", "patches", "box")
DRAWS = 14  # random numbers for one step: the part, its turn, and for each of six values a component and a place in it


def picture_inputs(prior: Prior, matching: Matching) -> dict[str, Array]:
    """What one picture gave, with lengths in the kit's unit."""
    nodes = prior.nodes.copy()
    nodes[:, CENTRE.start : SIZE.stop] *= matching.diagonal
    box = prior.view[BOX] * np.float32(matching.diagonal)
    graph = {"label": matching.label, "matches": matching.rows, "nodes": nodes}
    return graph | {"features": prior.features, "patches": prior.patches, "box": box}


def without(inputs: dict[str, Array], names: tuple[str, ...]) -> dict[str, Array]:
    """The inputs with some blanked. Training does so at random, so the networks can be ablated as they are."""
    return inputs | {name: np.full_like(inputs[name], UNLABELLED if name == "label" else 0) for name in names}


def members(group: Array) -> Array:
    """Each part's number (..., N) within its group."""
    return np.tril(group[..., :, None] == group[..., None, :], -1).sum(-1)
