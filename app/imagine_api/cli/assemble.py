"""`imagine assemble`."""

from pathlib import Path
from typing import Annotated

import typer

from imagine_api.cli import common
from imagine_api.cli.common import STDOUT, Exit
from imagine_models.errors import InputError
from imagine_models.export.formats import MEDIA_TYPES, Export

EXPORTS: dict[str, Export] = {Path(name).suffix: name for name in MEDIA_TYPES}


def assemble(
    parts: Annotated[list[Path], typer.Argument(help="Meshes, folders of them, or ZIPs.", show_default=False)],
    image: Annotated[Path, typer.Option("--image", "-i", help="A picture of the finished object, or a PDF manual.")],
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            help="A .glb, .gltf, .csv (parts list), .zip (URDF) or .png (overlay) to write. May be repeated.",
        ),
    ] = None,
    json: common.JsonPath = None,
    quantity: Annotated[
        list[str] | None, typer.Option("--quantity", "-n", metavar="FILE=N", help="Copies of a part. May be repeated.")
    ] = None,
    effort: common.EffortOption = None,
    seed: common.Seed = None,
    unit: Annotated[str | None, typer.Option(help="Of files that declare none: um, mm, cm, m, in or ft.")] = None,
    page: Annotated[int | None, typer.Option(help="The page of a PDF that shows the object.")] = None,
    options: Annotated[Path | None, typer.Option(help="A JSON file with any of the API's options.")] = None,
    mask: Annotated[Path | None, typer.Option(help="The outline of the object that is meant.")] = None,
    reference: Annotated[Path | None, typer.Option(help="A GLB of the true assembly, to measure against.")] = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, metavar="0..1", help="Exit with 5 if the answer is less sure than this.")
    ] = 0,
    server: common.Server = None,
    key: common.Key = None,
    quiet: common.Quiet = False,
) -> None:
    """Put parts together as a picture shows them."""
    from imagine_api.cli import display
    from imagine_api.cli.solving import Task, options_from, solver

    exports = {path: _export(path) for path in outputs or ()}
    chosen = options_from(options, quantities=_quantities(quantity), effort=effort, seed=seed, unit=unit, page=page)
    common.prepare_outputs([*exports, json], [*parts, image, options, mask, reference])
    task = Task.read(parts, image, chosen, mask, reference)

    with solver(server, key) as solve, display.Bars(quiet) as bars:
        progress = bars.add()
        assembly = solve(task, progress)
        progress("exporting", 1)
        for path, export in exports.items():
            common.write(path, assembly.export(export))

    result = assembly.result
    if json:
        common.write(json, display.as_json(result))
    if not quiet and json != STDOUT:
        display.assembly(result)
        display.wrote([*exports, json])
    for warning in result.warnings:
        display.complain("warning", warning.detail)
    if result.confidence < min_confidence:
        rounded_down = int(100 * result.confidence) / 100
        display.complain("error", f"The confidence is {rounded_down:.2f}, under --min-confidence.")
        raise typer.Exit(Exit.DOUBTFUL)


def _export(path: Path) -> Export:
    if path.suffix.lower() not in EXPORTS:
        raise InputError("invalid_output", f"--output {path}: the name must end in one of {', '.join(EXPORTS)}.")
    return EXPORTS[path.suffix.lower()]


def _quantities(given: list[str] | None) -> dict[str, int] | None:
    quantities = {}
    for text in given or ():
        name, _, count = text.rpartition("=")
        if not name or not count.isdecimal():
            raise InputError("invalid_options", f"--quantity {text}: write a name and a number, as in leg.stl=4.")
        quantities[name] = int(count)
    return quantities or None
