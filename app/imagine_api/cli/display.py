"""What the commands show: progress and complaints on standard error, results on standard output."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel
from rich import box, progress
from rich.console import Console
from rich.progress import BarColumn, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from imagine_models import Progress
from imagine_models.fragments.results import Reassembly
from imagine_models.io.names import printable
from imagine_models.result import AssemblyResult

if TYPE_CHECKING:
    from imagine_api.cli.items import Report

DOUBTFUL = 0.5  # more likely wrong than right
MOST_ROWS = 12  # with the lines around them, these fit a terminal of 24

# Names are the user's, so nothing in them is markup.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


class Bars:
    """Progress bars that vanish when done, and stay out of logs and pipes."""

    def __init__(self, quiet: bool) -> None:
        label = TextColumn("{task.description:<12}", markup=False)
        columns = SpinnerColumn(), label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        self._progress = progress.Progress(*columns, console=err, transient=True, disable=quiet or not err.is_terminal)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()

    def add(self) -> Progress:
        bar = self._progress.add_task("", total=1)
        return lambda stage, fraction: self._progress.update(bar, description=printable(stage), completed=fraction)


def as_json(result: BaseModel) -> bytes:
    return result.model_dump_json(indent=1).encode() + b"\n"


def complain(kind: str, detail: str) -> None:
    lead = f"{kind}: ", "bold red" if kind == "error" else "yellow"
    err.print(Text.assemble(lead, printable(detail)), soft_wrap=True)


def wrote(paths: Iterable[Path | None]) -> None:
    for path in filter(None, paths):
        _say(f"Wrote {path}")


def assembly(result: AssemblyResult) -> None:
    """The parts in their order of assembly, or of many parts the least certain."""
    parts = sorted(result.parts, key=lambda part: result.order.index(part.name))
    shown = sorted(parts, key=lambda part: part.confidence)[:MOST_ROWS]
    table = _table("Part", "Role", Column(f"Size ({result.unit})", justify="right"), _sure())
    for part in (part for part in parts if part in shown):
        size = " x ".join(f"{length:.4g}" for length in part.size)
        table.add_row(printable(part.name), part.label, size, _percent(part.confidence))
    out.print(table)
    if len(parts) > len(shown):
        _say(f"These are the least certain; {len(parts) - len(shown)} more are in the result.")

    metrics = result.metrics
    facts = [
        f"{_count(len(parts), 'part')} placed",
        f"confidence {result.confidence:.0%}",
        f"picture match {metrics.image_agreement:.0%}",
        f"{metrics.floating_parts} floating" if metrics.floating_parts else "all connected",
        *([_count(metrics.overlapping_pairs, "overlap")] if metrics.overlapping_pairs else []),
        "stands" if metrics.stands else "would tip over",
    ]
    _say("\n" + ", ".join(facts) + ".")
    if result.unit_source == "inferred":
        _say(f"The files declare no unit, and {result.unit} is a guess from their size. If it is wrong, set --unit.")
    if accuracy := metrics.reference:
        _say(f"Against the reference: {accuracy.pa:.0%} of the parts and {accuracy.ca:.0%} of the contacts are right.")
    if result.unplaced:
        _say("Left over: " + _some([part.name for part in result.unplaced]))
    if result.missing:
        _say("In the picture, with no part: " + _some([part.label for part in result.missing]))


def reassembly(result: Reassembly) -> None:
    table = _table("Object", Column("Pieces", justify="right"), Column("Joins", justify="right"), _sure(), "Made of")
    for number, rebuilt in enumerate(result.objects[:MOST_ROWS], 1):
        names = _some([placed.piece for placed in rebuilt.pieces])
        table.add_row(
            str(number), str(len(rebuilt.pieces)), str(len(rebuilt.joins)), _percent(rebuilt.confidence), names
        )
    if result.objects:
        out.print(table)
        placed = sum(len(rebuilt.pieces) for rebuilt in result.objects)
        out.print(f"\n{_count(len(result.objects), 'object')} rebuilt from {placed} pieces.")
    if result.unplaced:
        _say("Unplaced: " + _some(result.unplaced))


def batch(report: "Report") -> None:
    table = _table("Item", "Status", Column("Parts", justify="right"), _sure())
    for one in report.items:
        status = Text(f"failed: {one.code}", "red") if one.status == "failed" else one.status
        table.add_row(
            one.item, status, str(one.parts or ""), "" if one.confidence is None else _percent(one.confidence)
        )
    out.print(table)
    counts = Counter(one.status for one in report.items)
    out.print(f"\n{counts['solved']} solved, {counts['kept']} kept from an earlier run, {counts['failed']} failed.")


def _say(line: str) -> None:
    out.print("\n".join(map(printable, line.split("\n"))), soft_wrap=True)


def _table(*columns: Column | str) -> Table:
    folded = (Column(column, overflow="fold") if isinstance(column, str) else column for column in columns)
    return Table(*folded, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def _sure() -> Column:
    return Column("Confidence", justify="right")


def _percent(confidence: float) -> Text:
    return Text(f"{confidence:.0%}", "yellow" if confidence < DOUBTFUL else "")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_ROWS} more" if len(names) > MOST_ROWS else ""
    return printable(", ".join(names[:MOST_ROWS])) + more
