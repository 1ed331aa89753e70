"""`imagine train`, `export` and `evaluate`."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from imagine_api.cli.common import prepare_outputs
from imagine_models import Effort
from imagine_models.assembly.stages import Stage
from imagine_models.errors import InputError

Run = Annotated[Path, typer.Option(help="The folder of the checkpoint and its log.")]
Boxes = Annotated[
    Path | None, typer.Option(help="PartNet layouts as boxes, in JSON lines.", exists=True, dir_okay=False)
]
RUN = Path("runs/default")
FEWEST_CASES = 50  # with fewer, too few answers are wrong for a confidence model to learn from


def _need_torch() -> None:
    if not find_spec("torch") or not find_spec("onnxscript"):
        raise InputError("missing_extra", "This needs the train extra: in a clone, run pip install '.[train]'.")


def train(
    run: Run = RUN,
    minutes: Annotated[float, typer.Option(help="In all; a run that has had less goes on.", min=0)] = 60,
    data: Annotated[
        Path | None, typer.Option(help="Your own assembled GLBs or PartNet shapes.", exists=True, file_okay=False)
    ] = None,
    boxes: Boxes = None,
    leave_out: Annotated[list[str] | None, typer.Option(help="A generated family to withhold.")] = None,
    scratch: Annotated[bool, typer.Option("--scratch", help="Start afresh, not from the current weights.")] = False,
) -> None:
    """Train the networks, from the shipped weights or IMAGINE_MODEL_DIR. Run it again to resume."""
    _need_torch()
    from imagine_api.cli.networks import load_models
    from imagine_models.runtime import SHIPPED
    from imagine_training import train as training
    from imagine_training.data.source import Source
    from imagine_workers.settings import Settings

    prepare_outputs([run / training.CHECKPOINT], [])
    if not scratch:
        load_models("cpu")  # which refuses a folder that is not whole
    settings, source = Settings.load(), Source.gather(boxes, data, leave_out or ())
    start = None if scratch else settings.model_dir or SHIPPED
    if not training.train(run, minutes, source, start, settings.device):
        detail = (
            f"{run} has had its {minutes:g} minutes, so nothing was trained: give more --minutes, or another --run."
        )
        raise InputError("invalid_options", detail)


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write, for IMAGINE_MODEL_DIR.")],
    run: Run = RUN,
    calibration: Annotated[int, typer.Option(help="Generated cases to fit confidence on; 0 keeps it.", min=0)] = 200,
) -> None:
    """Write a run's networks as ONNX files with checksums, and fit their confidence."""
    if 0 < calibration < FEWEST_CASES:
        raise InputError("invalid_options", f"--calibration needs {FEWEST_CASES} cases or more, or 0 to fit nothing.")
    _need_torch()
    from imagine_models.runtime import MANIFEST
    from imagine_training.evaluation.calibration import calibrate_folder
    from imagine_training.train import export_run

    prepare_outputs([output / MANIFEST], [])
    export_run(run, output)
    calibrate_folder(output, calibration)
    typer.echo(f"Wrote {output}")


def evaluate(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Assembled GLBs or PartNet shapes, with pictures.", exists=True, file_okay=False),
    ] = None,
    count: Annotated[int, typer.Option(help="With no folder: how many items to generate or draw.", min=1)] = 40,
    family: Annotated[str | None, typer.Option(help="With no folder: generate only this family.")] = None,
    boxes: Boxes = None,
    every: Annotated[int, typer.Option(help="Score every Nth case of the folder.", min=1)] = 1,
    effort: Effort = "balanced",
    seed: Annotated[int, typer.Option(help="Sets the parts' order, poses and unit, and the search.", min=0)] = 0,
    without: Annotated[list[Stage] | None, typer.Option(help="A stage to switch off.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="Gets scores.json and worst.png.")] = Path("out"),
) -> None:
    """Score the models on assembled items, and show the worst cases."""
    from rich.console import Console
    from rich.progress import track
    from rich.table import Table

    from imagine_api.cli.networks import load_models
    from imagine_models.assembly.solution import Request
    from imagine_models.assembly.solver import warm_up
    from imagine_training.evaluation import cases, report
    from imagine_training.evaluation.trial import run_trial

    if sum(map(bool, (folder, family, boxes))) > 1:
        raise InputError("invalid_options", "Give only one of a folder, --family and --boxes.")
    scores, worst = output / "scores.json", output / "worst.png"
    prepare_outputs([scores, worst], [])
    chosen = (
        cases.folder_cases(folder, every) if folder else cases.generated_cases(cases.maker(boxes, family), count, 0)
    )
    models = load_models()
    warm_up(models)
    request = Request(effort, seed, without=frozenset(without or ()))
    trials = [run_trial(case, models, request) for case in track(chosen, "Scoring", console=Console(stderr=True))]

    summary = report.summary(trials)
    scores.write_text(json.dumps({"summary": summary, "cases": list(map(report.record, trials))}))
    report.contact_sheet(trials).save(worst)
    table = Table("", *summary["all"], box=None, caption=f"More in {output}")
    for name, figures in summary.items():
        table.add_row(name, *(f"{value:.3g}" for value in figures.values()))
    for column in table.columns:
        column.overflow = "fold"
    Console(markup=False).print(table)
    if unlike := sum(notice.code == "picture_mismatch" for trial in trials for notice in trial.solution.warnings):
        typer.echo(f"{unlike} of the pictures may not show their product: see the warnings in {scores}.")
