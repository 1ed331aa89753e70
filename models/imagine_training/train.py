"""A training run, from the starting weights to a model folder."""

from contextlib import closing
from functools import partial
from pathlib import Path

import torch

from imagine_models.errors import InputError
from imagine_training.data.source import Source
from imagine_training.export import export, restore
from imagine_training.fit import fit, read_checkpoint
from imagine_training.lessons.lesson import losses
from imagine_training.lessons.supply import Supply
from imagine_training.networks.together import Networks

CHECKPOINT = "networks.pt"
CPU_SCALE, FULL_SCALE = 3, 64  # times eight pictures in a step
SCALE_BYTES = 1.3e9  # of a GPU's memory, for each of those
RATE = 1.5e-3  # at the full scale
RESUMED = 0.3  # trained weights are disturbed by the full rate


def _open_run(run: Path, start: Path | None) -> None:
    """A checkpoint overrides the starting weights, so `--scratch` can be neither added nor dropped later."""
    begun, asked = run / "begun.txt", "without --scratch" if start else "with --scratch"
    if not (begun.exists() and (run / CHECKPOINT).exists()):
        run.mkdir(parents=True, exist_ok=True)
        begun.write_text(asked)
    if begun.read_text() != asked:
        raise InputError("invalid_options", f"{run} was begun {begun.read_text()}: go on so, or give another --run.")


def settle(networks: Networks, device: str) -> int:
    """Move the networks to where they will train. Returns the scale of batch that suits it."""
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("invalid_settings", "CUDA was asked for, but torch finds no GPU.")
    torch.set_flush_denormal(True)
    networks.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    if device == "cpu" or not torch.cuda.is_available():
        return CPU_SCALE
    networks.cuda()
    torch.backends.cudnn.benchmark = True
    return min(int(torch.cuda.get_device_properties().total_memory / SCALE_BYTES), FULL_SCALE)


def train(run: Path, minutes: float, source: Source, start: Path | None, device: str) -> int:
    """Train until `run` holds `minutes`, from the model folder `start` or else from scratch.

    Returns the steps that this took.
    """
    scale = settle(networks := Networks(), device)
    _open_run(run, start)
    if start:
        restore(networks, start)
    elif not (run / CHECKPOINT).exists():
        networks.extractor.backbone.load_pretrained()
    rate = RATE * (scale / FULL_SCALE) ** 0.5 * (RESUMED if start else 1)
    with closing(Supply(source, networks.extractor, scale)) as supply:
        return fit(networks, partial(losses, networks, supply.decks), supply.refresh, run / CHECKPOINT, minutes, rate)


def export_run(run: Path, folder: Path) -> None:
    """Write a run's averaged weights as a model folder."""
    if not (run / CHECKPOINT).is_file():
        raise InputError("no_checkpoint", f"{run} has no {CHECKPOINT}: run `imagine train` first.")
    networks = Networks()
    networks.load_state_dict(read_checkpoint(run / CHECKPOINT, torch.device("cpu"))["average"])
    export(networks, folder)
