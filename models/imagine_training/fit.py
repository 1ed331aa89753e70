"""The training loop: a time budget, a checkpoint that survives a kill, and a running average of the weights."""

import json
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from torch import Tensor, nn

WARM_UP = 100  # steps
COOLING = 0.45  # the last share of the budget, over which the learning rate falls to nothing
AVERAGE = 0.01  # the running average's weight on each step
SAVE_SECONDS = 60


def _optimisers(network: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, which it trains in far fewer steps; AdamW for the rest, slowly if pretrained."""
    hidden = {module.weight for module in network.modules() if isinstance(module, nn.Linear)}
    matrices, pretrained, rest = list[Tensor](), list[Tensor](), list[Tensor]()
    for name, parameter in network.named_parameters():
        if parameter in hidden and min(parameter.shape) >= 32:
            matrices.append(parameter)
        elif parameter.requires_grad:
            (pretrained if name.startswith("backbone") else rest).append(parameter)
    groups: list[dict[str, Any]] = [{"params": rest}, {"params": pretrained, "lr": rate / 6}]
    return [
        torch.optim.Muon(matrices, rate, weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=0.0, fused=True),
    ]


def fit(
    network: nn.Module,
    losses: Callable[[np.random.Generator], dict[str, Tensor]],
    checkpoint: Path,
    minutes: float,
    rate: float,
) -> int:
    """Train until the checkpoint has had `minutes` in all, logging beside it. Returns the steps that took."""
    device = next(network.parameters()).device
    optimisers = _optimisers(network, rate)
    groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    rates = [group["lr"] for group in groups]
    average = {name: tensor.clone() for name, tensor in network.state_dict().items()}
    step, spent = 0, 0.0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=device)
        network.load_state_dict(state["weights"])
        average, step, spent = state["average"], state["step"], state["seconds"]
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        groups = [group for optimiser in optimisers for group in optimiser.param_groups]
    # Half precision pays only where the processor has instructions for it.
    fast_half = device.type == "cuda" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    began, saved_at, recent = time.monotonic() - spent, spent, defaultdict(list)
    rng, first = np.random.default_rng(), step
    weights, averaged = list(network.state_dict().values()), list(average.values())

    with Progress(TextColumn(checkpoint.stem), BarColumn(), TimeElapsedColumn(), "{task.description}") as progress:
        task = progress.add_task("", total=60 * minutes)
        while spent < 60 * minutes:
            step += 1
            for group, full in zip(groups, rates, strict=True):
                group["lr"] = full * min(step / WARM_UP, 1, (1 - spent / 60 / minutes) / COOLING + 0.01)
            with torch.autocast(device.type, torch.bfloat16, enabled=fast_half):
                terms = losses(rng)
            network.zero_grad()
            total = torch.stack(list(terms.values())).sum()
            total.backward()
            if nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True).isfinite():
                for optimiser in optimisers:
                    optimiser.step()
                torch._foreach_lerp_(averaged, weights, max(AVERAGE, 1 / step))
            for name, term in terms.items():
                recent[name].append(term.item())
            spent = time.monotonic() - began
            progress.update(task, completed=spent, description=f"step {step}, loss {total.item():.2f}")
            if spent - saved_at > SAVE_SECONDS or spent >= 60 * minutes:
                state = {"weights": network.state_dict(), "average": average, "step": step, "seconds": spent}
                torch.save(state | {"optimisers": [o.state_dict() for o in optimisers]}, checkpoint.with_suffix(".new"))
                checkpoint.with_suffix(".new").replace(checkpoint)
                means = {name: round(float(np.mean(values)), 3) for name, values in recent.items()}
                with checkpoint.with_suffix(".jsonl").open("a") as log:
                    print(json.dumps({"step": step, "minutes": round(spent / 60, 1)} | means), file=log)
                saved_at, recent = spent, defaultdict(list)
    return step - first
