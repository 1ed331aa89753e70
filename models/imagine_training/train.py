"""A training run: the extractor learns from fresh pictures, and the pose network from what the extractor read."""

from pathlib import Path
from typing import Literal

import torch

from imagine_models.errors import InputError
from imagine_training.data.source import Source
from imagine_training.export import export, restore
from imagine_training.fit import fit
from imagine_training.lessons.posing import PoseNetwork, Posing
from imagine_training.lessons.reading import Reading
from imagine_training.networks.extractor import Extractor

Which = Literal["extractor", "poser"]
PICTURES, PARTS = 22, 900  # in one step on a CPU
GPU_FACTOR = 4
RATES = {"extractor": 1e-3, "poser": 1.5e-3}
BEGUN, AFRESH = "begun.txt", "with --scratch"
RESUMED = 0.4  # trained weights are disturbed by the full rate


def _extractor(start: Path | None) -> Extractor:
    network = Extractor()
    if start:
        restore(network, start / "extractor.onnx")
    return network


def _pose_network(start: Path | None) -> PoseNetwork:
    network = PoseNetwork()
    if start:
        restore(network.relations, start / "relations.onnx")
        restore(network.poser, start / "poser.onnx")
    return network


def _open_run(run: Path, start: Path | None) -> None:
    """A checkpoint overrides the starting weights, so `--scratch` can be neither added nor dropped later."""
    begun, asked = run / BEGUN, "without --scratch" if start else AFRESH
    if not (begun.exists() and any(run.glob("*.pt"))):
        run.mkdir(parents=True, exist_ok=True)
        begun.write_text(asked)
    if begun.read_text() != asked:
        raise InputError("invalid_options", f"{run} was begun {begun.read_text()}: go on so, or give another --run.")


def train(run: Path, which: Which, minutes: float, source: Source, start: Path | None, device: str) -> int:
    """Train one network until `run` holds `minutes` of it, from the model folder `start` or else from scratch.

    Returns the steps that this took.
    """
    if device == "cuda" and not torch.cuda.is_available():
        raise RuntimeError("CUDA was asked for, but torch finds no GPU.")
    on_gpu = device != "cpu" and torch.cuda.is_available()
    where, factor = torch.device("cuda" if on_gpu else "cpu"), GPU_FACTOR if on_gpu else 1
    torch.set_flush_denormal(True)
    _open_run(run, start)
    checkpoint, readings, rate = run / f"{which}.pt", run / "readings", RATES[which] * (RESUMED if start else 1)
    if which == "poser":
        if not any(readings.glob("*.npz")):
            raise InputError("no_readings", f"{readings} is empty: train the extractor first, for a minute at least.")
        network = _pose_network(start).to(where)
        return fit(network, Posing(network, readings, PARTS * factor).losses, checkpoint, minutes, rate)
    extractor = _extractor(start)
    if not start and not checkpoint.exists():
        extractor.backbone.load_pretrained()
    extractor.to(where, memory_format=torch.channels_last)  # type: ignore[call-overload]
    lesson = Reading(extractor, source, readings, PICTURES * factor)
    steps = fit(extractor, lesson.losses, checkpoint, minutes, rate)
    lesson.flush()
    return steps


def export_run(run: Path, folder: Path, start: Path) -> None:
    """Write a run's averaged weights as a model folder. A network that it did not train stays as it is in `start`."""
    trained = [name for name in RATES if (run / f"{name}.pt").is_file()]
    if not trained:
        raise InputError("no_checkpoint", f"{run} has no checkpoint: run `imagine train` first.")
    if "poser" not in trained and (run / BEGUN).read_text() == AFRESH:
        raise InputError("no_checkpoint", f"{run} has a new extractor, so run `imagine train --scratch --only poser`.")
    extractor = Extractor() if "extractor" in trained else _extractor(start)
    pose = PoseNetwork() if "poser" in trained else _pose_network(start)
    networks = {"extractor": extractor, "poser": pose}
    for name in trained:
        networks[name].load_state_dict(torch.load(run / f"{name}.pt", map_location="cpu")["average"])
    export(extractor, pose.relations, pose.poser, folder)
