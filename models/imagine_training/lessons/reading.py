"""Teaching the extractor to read pictures.

Every picture is new, so what the extractor makes of it before the update is an honest sample of its work. Those
readings are kept, and are what the pose network learns from.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn import functional

from imagine_models.assembly.inputs import picture_inputs
from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.matcher import match
from imagine_models.assembly.prior import (
    CENTRE,
    EXISTS,
    LABEL,
    NODE_COUNT,
    PICTURE_SIZE,
    SIZE,
    YAW_BINS,
    Prior,
)
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.raster import Drawing, draw, relief_at
from imagine_models.geometry.turns import CELLS, TURNED
from imagine_training.data.examples import SHARD, Example, bounds, describe_item, write_shard
from imagine_training.data.pictures import KINDS, make_picture
from imagine_training.data.source import Source
from imagine_training.networks.extractor import LABEL_SUMMARY, Extraction, Extractor

KIND_SHARES = (0.27, 0.27, 0.16, 0.3)
WHOLE_SHARE = 0.18  # uncropped pictures teach only where the object is


class Reading:
    """Makes a batch of pictures and gives the extractor's losses on it."""

    def __init__(self, network: Extractor, source: Source, folder: Path, batch: int) -> None:
        self.network, self.source, self.folder, self.batch = network, source, folder, batch
        self.read: list[Example] = []

    def losses(self, rng: np.random.Generator) -> dict[str, Tensor]:
        close = round(self.batch * (1 - WHOLE_SHARE))
        pixels, maps, reliefs, examples, views = [], [], [], [], []
        for index in range(self.batch):
            item, kind = self.source.draw(rng), KINDS[rng.choice(len(KINDS), p=KIND_SHARES)]
            shot = make_picture(item, rng, kind, PICTURE_SIZE, "close" if index < close else "whole")
            drawing = draw(item.parts, shot.camera, PICTURE_SIZE, PICTURE_SIZE)
            pixels.append(shot.pixels)
            maps.append(np.concatenate([drawing.face[None] >= 0, drawing.edges]))
            if index < close:
                examples.append(describe_item(item, rng))
                reliefs.append(_relief(drawing, shot.camera))
                views.append(_view(shot.camera, bounds(item)[1]))

        device = self.network.queries.device
        seen = self.network(torch.from_numpy(np.array(pixels)).to(device))
        losses = _map_losses(seen.maps, torch.from_numpy(np.array(maps)).to(device).float())
        seen = Extraction(*(output[:close] for output in seen))
        self._keep(examples, seen)
        with torch.autocast(device.type, enabled=False):
            losses |= _view_losses(seen, torch.tensor(np.array(views), dtype=torch.float32, device=device))
            losses |= _relief_losses(seen.relief, torch.from_numpy(np.array(reliefs)).to(device))
            return losses | _graph_losses(seen, examples) | _feature_loss(seen.summaries, examples)

    def _keep(self, examples: Sequence[Example], seen: Extraction) -> None:
        outputs = [output.detach().cpu().numpy() for output in (seen.nodes, seen.grids, seen.features, seen.view)]
        for example, *fields in zip(examples, *outputs, strict=True):
            prior = Prior(*fields)
            self.read.append(example | picture_inputs(prior, match(example["outlines"], example["group"], prior)))
        if len(self.read) >= SHARD:
            self.flush()

    def flush(self) -> None:
        if self.read:
            write_shard(self.folder, self.read)
        self.read = []


def _view(camera: Camera, size: Array) -> list[float]:
    diagonal = np.linalg.norm(size)
    return [*size / diagonal, camera.pitch, camera.roll, camera.perspective * diagonal, camera.keystone, camera.yaw]


def _map_losses(logits: Tensor, truth: Tensor) -> dict[str, Tensor]:
    errors = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none").mean((0, 2, 3))
    return {"mask": 12 * errors[0], "edges": 20 * errors[1:].sum()}


def _relief(drawing: Drawing, camera: Camera) -> Array:
    surface = relief_at(np.arange(PICTURE_SIZE**2), drawing.nearness, drawing.face, drawing.slopes, float(camera.scale))
    return surface.T.reshape(-1, PICTURE_SIZE, PICTURE_SIZE)


def _relief_losses(relief: Tensor, truth: Tensor) -> dict[str, Tensor]:
    """Over the object's pixels. Heights are judged about their mean, which no picture shows."""
    errors = functional.interpolate(relief, scale_factor=2.0) - truth[:, :3]
    share = truth[:, 3] / truth[:, 3].sum((1, 2), keepdim=True).clamp(min=1)
    tilt = (errors[:, :2].square().sum(1) + 1e-4).sqrt()
    height = (errors[:, 2] - (errors[:, 2] * share).sum((1, 2), keepdim=True)).abs()
    return {"tilt": 7 * (tilt * share).sum() / len(truth), "height": 5 * (height * share).sum() / len(truth)}


def _view_losses(seen: Extraction, truth: Tensor) -> dict[str, Tensor]:
    weights = truth.new_tensor([2, 2, 2, 3, 2, 1, 0.3])
    bins = torch.arange(YAW_BINS, device=truth.device) * 2 * torch.pi / YAW_BINS
    near = (150 * (bins - truth[:, -1:]).cos()).softmax(-1)
    return {"view": ((seen.view - truth[:, :-1]).abs() @ weights).mean(), "yaw": -0.3 * (near * seen.yaw).sum(1).mean()}


def _true_nodes(example: Example) -> Array:
    """Rows of centre, size, grid and label for the largest parts, in diagonals."""
    outlines = np.take_along_axis(example["outlines"], TURNED[example["turn"]], 1)
    places = np.concatenate([example["values"][:, 3:], outlines[:, CELLS:]], 1) / np.linalg.norm(example["size"])
    rows = np.concatenate([places, outlines[:, :CELLS], example["names"][:, None]], 1, dtype=np.float32)
    return rows[np.argsort(-places[:, 3:].sum(1), kind="stable")[:NODE_COUNT]]


def _graph_losses(seen: Extraction, examples: Sequence[Example]) -> dict[str, Tensor]:
    """Nodes are a set, so each true part is first given the node that is already nearest to it."""
    guesses = seen.nodes.detach().cpu().numpy()
    chosen, targets = [], []
    for index, (guess, example) in enumerate(zip(guesses, examples, strict=True)):
        truth = _true_nodes(example)
        costs = np.abs(truth[:, None, :6] - guess[:, CENTRE.start : SIZE.stop]).sum(-1) - 0.1 * guess[:, EXISTS]
        parts, nodes = linear_sum_assignment(costs)
        chosen.append(index * NODE_COUNT + nodes)
        targets.append(truth[parts])
    where = torch.from_numpy(np.concatenate(chosen)).to(seen.nodes.device)
    target = torch.from_numpy(np.concatenate(targets)).to(seen.nodes.device)
    nodes, grids = seen.nodes.flatten(0, 1)[where], seen.grids.flatten(0, 1)[where]
    chances = seen.nodes[..., EXISTS].flatten()
    sizes = ((nodes[:, SIZE] + 0.06) / (target[:, 3:6] + 0.06)).log()
    names = functional.nll_loss((nodes[:, LABEL] + 1e-6).log(), target[:, -1].long(), ignore_index=-1, reduction="sum")
    return {
        "exists": 2 * functional.binary_cross_entropy(chances, torch.zeros_like(chances).index_fill(0, where, 1)),
        "centre": 8 * (nodes[:, CENTRE] - target[:, :3]).abs().sum(1).mean(),
        "size": sizes.abs().sum(1).mean(),
        "shape": 2 * (grids - target[:, 6:-1]).square().sum(1).mean(),
        "label": 0.4 * names / len(nodes),
    }


def _feature_loss(summaries: Tensor, examples: Sequence[Example]) -> dict[str, Tensor]:
    truth = np.zeros((len(examples), len(LABELS), LABEL_SUMMARY), np.float32)
    labelled = np.array([(example["names"] >= 0).all() for example in examples], np.float32)
    for rows, example in zip(truth, examples, strict=True):
        centres, half, diagonal = example["values"][:, 3:], example["half"], np.linalg.norm(example["size"])
        for name in set(example["names"]) - {-1}:
            own = example["names"] == name
            box = np.concatenate([(centres - half)[own].min(0), (centres + half)[own].max(0)]) / diagonal
            rows[name] = [1, np.log(own.sum()) / 2, *3 * box]
    target, weight = torch.from_numpy(truth).to(summaries.device), torch.from_numpy(labelled).to(summaries.device)
    occurs = functional.binary_cross_entropy_with_logits(summaries[..., 0], target[..., 0], reduction="none")
    errors = (summaries[..., 1:] - target[..., 1:]).abs().sum(-1) * target[..., 0]
    return {"features": ((occurs + errors).mean(1) * weight).mean()}
