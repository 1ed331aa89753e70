"""The parts list, as a spreadsheet opens it."""

import csv
import io
from collections import Counter
from collections.abc import Sequence

import numpy as np

from imagine_models.export.placed import Placed
from imagine_models.result import AssemblyResult

COLUMNS = (
    "step", "name", "file", "label", "status", "confidence", "same_as", "quantity",
    "width", "height", "depth", "center_x", "center_y", "center_z", "unit",
)  # fmt: skip
FORMULA = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # the last four are the same at full width


def parts_csv(placed: Sequence[Placed], result: AssemblyResult) -> bytes:
    """A row for each part in the order of assembly, then the unplaced and the missing ones."""
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()

    def write(**cells: object) -> None:
        writer.writerow({column: _cell(value) for column, value in cells.items()})

    def box(size: Sequence[float], centre: Sequence[float]) -> dict[str, object]:
        decimals = round(np.log10(result.metres_per_unit)) + 5  # a hundredth of a millimetre
        return dict(zip(COLUMNS[-7:], [*(np.round([*size, *centre], decimals) + 0).tolist(), result.unit], strict=True))

    by_name, kinds = {one.part.name: one for one in placed}, _kinds(result)
    quantities = Counter(kinds.values())
    for step, name in enumerate(result.order, 1):
        one = by_name[name]
        write(
            step=step,
            name=name,
            file=one.part.file,
            label=one.label,
            status="placed",
            confidence=round(one.confidence, 3),
            same_as=kinds[name],
            quantity=quantities[kinds[name]],
            **box(one.size.tolist(), one.bounds.mean(0).tolist()),
        )
    for spare in result.unplaced:
        write(name=spare.name, file=spare.file, status="unplaced")
    for missing in result.missing:
        write(label=missing.label, status="missing", **box(missing.size, missing.center))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel reads names in its own code page


def _cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(FORMULA) else value


def _kinds(result: AssemblyResult) -> dict[str, str]:
    """For each part, the first in the order that is identical to it."""
    kinds = {name: name for name in result.order}
    for pair in result.graph.refined.pairs("identical"):
        first, second = sorted((kinds[name] for name in pair), key=result.order.index)
        kinds = {name: first if kind == second else kind for name, kind in kinds.items()}
    return kinds
