"""Muon (Jordan et al. 2024) for the hidden matrices, which it trains in far fewer steps, and AdamW for the rest."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from imagine_training.networks.backbone import Conv

MOMENTUM, DECAY = 0.95, 0.05
PRETRAINED = 0.2  # of the full rate
POLYNOMIAL = (3.4445, -4.775, 2.0315)  # pushes every singular value towards 1


def fast_half(device: torch.device) -> bool:
    """Half precision pays only where the processor has instructions for it, and is many times slower elsewhere."""
    return device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)


def _orthogonalised(matrices: Tensor) -> Tensor:
    tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if tall else matrices
    wide, (a, b, c) = wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-7), POLYNOMIAL
    wide = wide.bfloat16() if fast_half(wide.device) else wide
    for _ in range(5):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.mT if tall else wide


class Muon(torch.optim.Optimizer):
    """Each group holds matrices of one shape, stepped at once. Unlike torch's, it can be recorded in a CUDA graph."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            weights, rate = group["params"], group["lr"]
            slopes = torch.stack([weight.grad for weight in weights]).flatten(2)
            if not (state := self.state[weights[0]]):
                state["momentum"] = torch.zeros_like(slopes)
            step = _orthogonalised(slopes.lerp(state["momentum"].lerp_(slopes, 1 - MOMENTUM), MOMENTUM)).float()
            step = (
                step.reshape(len(weights), *weights[0].shape) * 0.2 * max(slopes.shape[1:]) ** 0.5
            )  # as long as Adam's
            torch._foreach_sub_(weights, (rate * (step + DECAY * torch.stack(weights))).unbind())


def optimisers(network: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    """Their rates are tensors on the network's device, so that a recorded step follows the schedule."""
    shapes, rest = defaultdict[Any, list[Tensor]](list), defaultdict[Any, list[Tensor]](list)
    layers = {module.weight for module in network.modules() if isinstance(module, nn.Linear | nn.Conv2d | Conv)}
    for name, weight in network.named_parameters():
        own = rate * (PRETRAINED if ".backbone." in name else 1)
        if weight.requires_grad and weight in layers and min(len(weight), weight[0].numel()) >= 32:
            shapes[own, weight.shape].append(weight)
        elif weight.requires_grad:
            rest[own, None].append(weight)

    def groups(sorted_weights: dict[Any, list[Tensor]]) -> list[dict[str, Any]]:
        return [{"params": each, "lr": each[0].new_tensor(own)} for (own, _), each in sorted_weights.items()]

    on_gpu = next(network.parameters()).is_cuda
    adam = torch.optim.AdamW(groups(rest), betas=(0.9, 0.98), weight_decay=0.0, fused=True, capturable=on_gpu)
    return [Muon(groups(shapes), {}), adam]
