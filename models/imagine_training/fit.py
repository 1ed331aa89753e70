"""The training loop: a time budget, a checkpoint that survives a kill, and a running average of the weights."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from rich.progress import BarColumn, Progress, TimeElapsedColumn
from torch import Tensor, nn

from imagine_models.errors import InputError
from imagine_training.optimiser import fast_half, optimisers

WARM_UP = 200  # steps
COOLING = 0.6  # the last share of the budget, over which the learning rate falls to nothing
AVERAGE = 0.01  # the running average's weight on each step
SAVE_SECONDS = 60
Losses = Callable[[], dict[str, Tensor]]


def read_checkpoint(path: Path, device: torch.device) -> dict[str, Any]:
    try:
        return torch.load(path, map_location=device)
    except (RuntimeError, OSError, EOFError, UnpicklingError) as error:
        raise InputError("no_checkpoint", f"{path} is damaged: copy it again, or give another --run.") from error


def _recorded(step: Losses) -> Losses:
    """The step as a CUDA graph: it is thousands of small kernels, which Python cannot launch as fast as they run."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(2):
            step()
    with torch.cuda.graph(graph, stream=stream):
        terms = step()

    def replay() -> dict[str, Tensor]:
        graph.replay()
        return terms

    return replay


def fit(
    network: nn.Module, losses: Losses, refresh: Callable[[], None], checkpoint: Path, minutes: float, rate: float
) -> int:
    """Train until the checkpoint has had `minutes` in all, logging beside it. Returns the steps that took.

    `losses` must do the same work on the same tensors every time; `refresh` may change what is in them.
    """
    device, learners = next(network.parameters()).device, optimisers(network, rate)
    rates = [float(group["lr"]) for learner in learners for group in learner.param_groups]
    average = {name: tensor.clone() for name, tensor in network.state_dict().items()}
    step, spent = 0, 0.0
    if checkpoint.exists():
        state = read_checkpoint(checkpoint, device)
        network.load_state_dict(state["weights"])
        average, step, spent = state["average"], state["step"], state["seconds"]
        for learner, saved in zip(learners, state["optimisers"], strict=True):
            learner.load_state_dict(saved)
    if spent >= 60 * minutes:
        return 0
    current = [group["lr"].zero_() for learner in learners for group in learner.param_groups]
    weights, averaged = list(network.state_dict().values()), list(average.values())
    halved = torch.autocast(device.type, torch.bfloat16, enabled=fast_half(device))

    def learn() -> dict[str, Tensor]:
        with halved:
            terms = losses()
        network.zero_grad()
        torch.stack(list(terms.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        for weight in network.parameters():
            if weight.grad is not None:
                weight.grad.nan_to_num_(0)  # a batch that overflowed teaches nothing
        for learner in learners:
            learner.step()
        return {name: term.detach() for name, term in terms.items()}

    with halved:
        refresh()
    advance = _recorded(learn) if device.type == "cuda" else learn
    began, saved_at, first, recent = time.monotonic() - spent, spent, step, []
    with Progress("Training", BarColumn(), TimeElapsedColumn(), "{task.description}") as progress:
        task = progress.add_task("", total=60 * minutes)
        while spent < 60 * minutes:
            step += 1
            share = min(step / WARM_UP, 1, (1 - spent / (60 * minutes)) / COOLING + 0.01)
            for now, full in zip(current, rates, strict=True):
                now.fill_(full * share)
            terms = advance()
            torch._foreach_lerp_(averaged, weights, max(AVERAGE, 1 / step))
            with halved:
                refresh()
            recent.append(torch.stack(list(terms.values())).tolist())
            spent = time.monotonic() - began
            progress.update(task, completed=spent, description=f"step {step}, loss {sum(recent[-1]):.2f}")
            if spent - saved_at > SAVE_SECONDS or spent >= 60 * minutes:
                state = {"weights": network.state_dict(), "average": average, "step": step, "seconds": spent}
                torch.save(state | {"optimisers": [o.state_dict() for o in learners]}, checkpoint.with_suffix(".new"))
                checkpoint.with_suffix(".new").replace(checkpoint)
                means = dict(zip(terms, np.mean(recent, 0).round(3), strict=True))
                with checkpoint.with_suffix(".jsonl").open("a") as log:
                    print(json.dumps({"step": step, "minutes": round(spent / 60, 1)} | means), file=log)
                saved_at, recent = spent, []
    return step - first
