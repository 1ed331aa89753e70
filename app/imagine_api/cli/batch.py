"""`imagine batch`."""

from pathlib import Path
from typing import Annotated

import typer

from imagine_api.cli import common
from imagine_api.cli.common import STDOUT, Exit


def batch(
    items: Annotated[
        Path, typer.Argument(help="Holds a folder for each item, with its parts and picture.", show_default=False)
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Gets a folder for each item, with model.glb and result.json.")
    ],
    json: common.JsonPath = None,
    effort: common.EffortOption = None,
    seed: common.Seed = None,
    again: Annotated[bool, typer.Option("--again", help="Also solve the items that are already done.")] = False,
    server: common.Server = None,
    key: common.Key = None,
    quiet: common.Quiet = False,
) -> None:
    """Assemble every item in a folder. Goes on past failures, and resumes where an earlier run stopped."""
    from imagine_api.cli import display
    from imagine_api.cli.items import Report, item_folders, run_item
    from imagine_api.cli.solving import options_from, solver

    options_from(None, seed=seed)  # a bad flag is said once, not for each item
    folders, report = item_folders(items, output), Report(items=[])
    common.prepare_outputs([json], [])
    with solver(server, key) as solve, display.Bars(quiet) as bars:
        overall, current = bars.add(), bars.add()
        for number, folder in enumerate(folders):
            overall(f"{number + 1} of {len(folders)}: {folder.name}", number / len(folders))
            outcome = run_item(folder, output / folder.name, solve, current, again, effort=effort, seed=seed)
            report.items.append(outcome)
            if outcome.detail:
                display.complain("error", f"{outcome.item}: {outcome.detail}")

    if json:
        common.write(json, display.as_json(report))
    if not quiet and json != STDOUT:
        display.batch(report)
        display.wrote([output, json])
    if any(outcome.status == "failed" for outcome in report.items):
        raise typer.Exit(Exit.ITEMS_FAILED)
