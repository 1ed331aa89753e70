"""Teaching the extractor to read pictures."""

import torch
from torch import Tensor
from torch.nn import functional

from imagine_models.assembly.prior import CENTRE, EXISTS, LABEL, SIZE, YAW_BINS
from imagine_training.data.targets import RELIEF_STEPS
from imagine_training.lessons.pairing import pair_up
from imagine_training.networks.extractor import Extraction
from imagine_training.networks.layers import pick

TARGETS = ("relief", "view", "true_nodes", "summaries")
RETOUCHED = 0.7


def retouched(pixels: Tensor) -> Tensor:
    """Pictures (B, H, W, 3) with other colours, tones, sharpness and grain, so that none is seen twice."""
    image = pixels.float() / 255
    chances = torch.rand(7, len(image), 1, 1, 1, device=image.device)
    hue, grey, tone, sharp, grain = chances[:5] * 2 - 1
    image = torch.where(hue > 0.5, image.flip(-1), torch.where(hue < -0.7, image.roll(1, -1), image))
    image = image.lerp(image.mean(-1, keepdim=True), 0.5 * grey).clamp(0, 1) ** (0.4 * tone).exp()
    blurred = functional.avg_pool2d(image.permute(0, 3, 1, 2), 3, 1, 1, count_include_pad=False).permute(0, 2, 3, 1)
    image = image.lerp(blurred, 0.5 * sharp) + 0.015 * grain.relu() * torch.randn_like(image)
    return torch.where(chances[5] < RETOUCHED, 255 * image.clamp(0, 1), pixels)


def map_losses(logits: Tensor, bits: Tensor) -> dict[str, Tensor]:
    truth = torch.stack([bits >> bit & 1 for bit in range(3)], 1).float()
    errors = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none").mean((0, 2, 3))
    return {"mask": 12 * errors[0], "edges": 20 * errors[1:].sum()}


def reading_losses(seen: Extraction, truth: dict[str, Tensor]) -> dict[str, Tensor]:
    """On close pictures, whose cards have all of `TARGETS`."""
    losses = _view_losses(seen, truth["view"]) | _relief_losses(seen.relief, truth["relief"] / RELIEF_STEPS)
    return losses | _graph_losses(seen, truth["true_nodes"].float()) | _feature_loss(seen.summaries, truth["summaries"])


def _relief_losses(relief: Tensor, truth: Tensor) -> dict[str, Tensor]:
    """Over the object's pixels. Heights are judged about their mean, which no picture shows."""
    errors = relief - truth[:, :3]
    share = truth[:, 3] / truth[:, 3].sum((1, 2), keepdim=True).clamp(min=1)
    tilt = (errors[:, :2].square().sum(1) + 1e-4).sqrt()
    height = (errors[:, 2] - (errors[:, 2] * share).sum((1, 2), keepdim=True)).abs()
    return {"tilt": 7 * (tilt * share).sum() / len(truth), "height": 5 * (height * share).sum() / len(truth)}


def _view_losses(seen: Extraction, truth: Tensor) -> dict[str, Tensor]:
    errors = (seen.view - truth[:, :-1]).abs().mean(0)
    bins = torch.arange(YAW_BINS, device=truth.device) * 2 * torch.pi / YAW_BINS
    near = (150 * (bins - truth[:, -1:]).cos()).softmax(-1)
    view = sum(weight * error for weight, error in zip((2, 2, 2, 3, 2, 1, 0.3), errors, strict=True))
    return {"view": torch.as_tensor(view), "yaw": -0.3 * (near * seen.yaw).sum(1).mean()}


def _graph_losses(seen: Extraction, truth: Tensor) -> dict[str, Tensor]:
    """Nodes are a set, so each is first given the true part that it is already nearest to."""
    nodes, box = seen.nodes, slice(CENTRE.start, SIZE.stop)
    costs = (nodes[:, :, None, box] - truth[:, None, :, box]).abs().sum(-1) - 0.1 * nodes[:, :, None, EXISTS]
    partner, paired = pair_up(costs.masked_fill(truth[:, None, :, EXISTS] == 0, torch.inf))
    target, share = pick(truth, partner), paired / paired.sum()
    sizes = ((nodes[..., SIZE] + 0.06) / (target[..., SIZE] + 0.06)).log()
    names = target[..., -1:].long()
    named = (nodes[..., LABEL].gather(-1, names.clamp(min=0)) + 1e-6).log() * (names >= 0)
    chances = torch.where(paired, nodes[..., EXISTS], 1 - nodes[..., EXISTS])
    errors = {
        "centre": 8 * (nodes[..., CENTRE] - target[..., CENTRE]).abs(),
        "size": sizes.abs(),
        "shape": 2 * (seen.grids - target[..., SIZE.stop : -1]).square(),
        "label": -0.4 * named,
    }
    losses = {name: (error.sum(-1) * share).sum() for name, error in errors.items()}
    return losses | {"exists": -2 * (chances + 1e-6).log().mean()}


def _feature_loss(summaries: Tensor, target: Tensor) -> dict[str, Tensor]:
    occurs = functional.binary_cross_entropy_with_logits(summaries[..., 0], target[..., 0], reduction="none")
    errors = (summaries[..., 1:] - target[..., 1:]).abs().sum(-1) * target[..., 0]
    return {"features": ((occurs + errors).mean(1) * target[..., 0].amax(1)).mean()}
