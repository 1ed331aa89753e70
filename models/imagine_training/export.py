"""Networks to a model folder and back.

The ONNX files keep each parameter under its torch name, in half precision, so one small folder both serves and lets
training resume.
"""

import hashlib
import json
import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from rich.progress import track
from torch import Tensor, nn

from imagine_models.assembly.inputs import DRAWS
from imagine_models.assembly.matcher import MATCH_WIDTH
from imagine_models.assembly.prior import (
    FEATURE_COUNT,
    FEATURE_WIDTH,
    NODE_COUNT,
    NODE_WIDTH,
    PATCH_COUNT,
    PATCH_WIDTH,
    PICTURE_SIZE,
)
from imagine_models.geometry.turns import CELLS
from imagine_models.runtime import FORMAT_VERSION, MANIFEST, NETWORKS
from imagine_training.networks.extractor import Extraction
from imagine_training.networks.poser import CACHE_WIDTH, Context, Sampler, Steps
from imagine_training.networks.relations import Question, Related
from imagine_training.networks.together import Networks
from imagine_training.slimming import HALF, halved, simplified

PREFIX = "network."
STEP_INPUTS = (*Context._fields, "done_part", "done_turn", "done_boxes", "cache",
               "given_part", "given_turn", "given_boxes", "free", "noise", "heat", "slack")  # fmt: skip
STEP_OUTPUTS = (*Steps._fields, "rows", "log_chances")


class Exported(nn.Module):
    """A network with flat, named tensors in and out, as its ONNX file has them."""

    inputs: tuple[str, ...] = ("pixels",)
    outputs: tuple[str, ...] = Extraction._fields

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network(*tensors))


class ExportedRelations(Exported):
    inputs, outputs = Question._fields, Related._fields

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network(Question(*tensors)))


class ExportedStep(Exported):
    """For a batch of samples of one kit, the steps that the cache lacks: one when sampling, all when scoring."""

    inputs, outputs = STEP_INPUTS, STEP_OUTPUTS

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        context, rest = Context(*tensors[: len(Context._fields)]), tensors[len(Context._fields) :]
        history, sampler = Steps(*rest[:3]), Sampler(Steps(*rest[4:7]), *rest[7:])
        places = torch.arange(history.part.shape[1])
        seen = (torch.arange(rest[4].shape[1]) + rest[3].shape[1])[None, :, None] >= places
        step, rows = self.network(context, history, rest[3], seen, sampler)
        return *step, rows, torch.stack(sampler.log_chances, -1)


def exported(networks: Networks) -> dict[str, Exported]:
    modules = (Exported(networks.extractor), ExportedRelations(networks.relations), ExportedStep(networks.poser))
    return {name: module.eval() for name, module in zip(NETWORKS, modules, strict=True)}


@torch.no_grad()
def _traces(relations: Exported) -> dict[str, tuple[Tensor, dict[int, Any]]]:
    """An example of each input with its axes that vary."""
    count, samples, earlier, steps = 7, 5, 4, 2
    varies = torch.export.Dim.DYNAMIC
    index = torch.zeros(1, count, dtype=torch.int64)
    shapes = {"outlines": (count, CELLS + 3), "matches": (count, MATCH_WIDTH), "support": (count, 26, 3), "box": (3,),
              "nodes": (NODE_COUNT, NODE_WIDTH), "features": (FEATURE_COUNT, FEATURE_WIDTH),
              "patches": (PATCH_COUNT, PATCH_WIDTH)}  # fmt: skip
    kit = {name: torch.rand(1, *shape) for name, shape in shapes.items()}
    kit |= {name: index.clone() for name in ("kind", "group", "member", "label")}
    kit |= zip(relations.outputs, relations(*(kit[name] for name in relations.inputs)), strict=True)
    traced = {name: (tensor, {1: varies} if tensor.shape[1] == count else {}) for name, tensor in kit.items()}
    both = {0: varies, 1: varies}
    for prefix, length in (("done", earlier + steps), ("given", steps)):
        traced |= {f"{prefix}_{name}": (torch.zeros(samples, length).long(), both) for name in ("part", "turn")}
        traced[f"{prefix}_boxes"] = (torch.rand(samples, length, 9), both)
    traced["cache"], traced["noise"] = (
        (torch.rand(samples, earlier, CACHE_WIDTH), both),
        (torch.rand(samples, steps, DRAWS), both),
    )
    traced["free"] = (torch.ones(samples, 1, dtype=torch.bool), {0: varies})
    traced["heat"], traced["slack"] = (torch.ones(samples, 1), {0: varies}), (torch.zeros(1), {})
    traced["pixels"] = (torch.zeros(1, PICTURE_SIZE, PICTURE_SIZE, 3, dtype=torch.uint8), {})
    return traced


def export(networks: Networks, folder: Path) -> None:
    modules = exported(networks)
    traced = _traces(modules["relations"])
    folder.mkdir(parents=True, exist_ok=True)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it misses torchvision, which is not needed
    for name, module in track(modules.items(), "Exporting"):
        tensors, axes = zip(*(traced[key] for key in module.inputs), strict=True)
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about torch's own insides
            program = torch.onnx.export(
                module, tensors, input_names=module.inputs, output_names=module.outputs, dynamic_shapes=(axes,),
                optimize=False, verbose=False,
            )  # fmt: skip
        assert program is not None
        model = halved(program.model_proto, dict(module.named_parameters()))
        onnx.save(simplified(model), folder / f"{name}.onnx")
    write_manifest(folder)


def write_manifest(folder: Path) -> None:
    sums = {name: hashlib.sha256((folder / f"{name}.onnx").read_bytes()).hexdigest() for name in NETWORKS}
    (folder / MANIFEST).write_text(json.dumps({"format_version": FORMAT_VERSION, "sha256": sums}, indent=2) + "\n")


def restore(networks: Networks, folder: Path) -> None:
    """Give the networks the weights of a model folder."""
    for name, network in networks.named_children():
        stored = {tensor.name: tensor for tensor in onnx.load(folder / f"{name}.onnx").graph.initializer}
        state = {key: numpy_helper.to_array(stored[f"{PREFIX}{key}{HALF}"]) for key in network.state_dict()}
        network.load_state_dict({key: torch.tensor(array) for key, array in state.items()})
