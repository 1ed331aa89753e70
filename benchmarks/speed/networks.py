"""The exported networks against the same networks in eager torch, on the calls that real searches make."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from benchmarks.speed.measure import measured
from benchmarks.speed.table import Table

from imagine_models.assembly.solver import solve
from imagine_models.geometry.mesh import Array
from imagine_models.runtime import NETWORKS, SHIPPED, Models, Network
from imagine_training.data.furniture import generate
from imagine_training.evaluation.cases import generated_cases
from imagine_training.export import exported, restore
from imagine_training.networks.together import Networks

KITS = 3
Call = dict[str, Array]


class Recorded(Network):
    def __init__(self, network: Network) -> None:
        vars(self).update(vars(network))
        self.calls: list[Call] = []

    def __call__(self, arrays: Mapping[str, Array]) -> Call:
        self.calls.append({name: np.array(arrays[name]) for name in self.inputs})
        return super().__call__(arrays)


def _replay(network: Callable[[Call], object], calls: list[Call]) -> None:
    for call in calls:
        network(call)


@torch.inference_mode()
def _eager(module: torch.nn.Module, names: tuple[str, ...], call: Call) -> None:
    module(*(torch.from_numpy(call[name]) for name in names))


def compare() -> None:
    models = Models.load(device="cpu", threads=1)
    recorded = {name: Recorded(getattr(models, name)) for name in NETWORKS}
    for case in generated_cases(generate, KITS, 2):
        solve(case.item.parts, case.picture, replace(models, **recorded))  # type: ignore[arg-type]
    torch.set_num_threads(1)
    table = Table(f"Networks: every call for {KITS} kits, on one thread", "Times faster")
    restore(networks := Networks(), SHIPPED)
    for name, module in exported(networks).items():
        ways, calls = (partial(_eager, module, module.inputs), getattr(models, name)), recorded[name].calls
        for way in ways:
            _replay(way, calls[:2])
        eager, served = (measured(partial(_replay, way, calls), [os.getpid()]) for way in ways)
        table.add(f"{name}, {len(calls)} calls", "torch", eager, "")
        table.add(f"{name}, {len(calls)} calls", "ONNX Runtime", served, f"{eager.seconds / served.seconds:.1f}")
