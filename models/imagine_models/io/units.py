"""The unit of each file: as the user says, as the file declares, or as its size suggests."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from imagine_models.errors import InputError
from imagine_models.result import METRES, Unit

# The largest part of a piece of furniture is 0.3 to 2.6 m long. Below these lengths it is in these units; else in mm.
PLAUSIBLE: dict[Unit, float] = {"m": 6, "cm": 260}
LONGEST_METRES = 20  # a part this long is far more likely a millimetre model saved with no conversion
ODD_GAP = 40  # no part this many times longer than the next is likely to be in the same unit
ABSURD_GAP = 150  # nor is a guess worth solving with


@dataclass(frozen=True)
class Measured:
    """A part's file, its length in that file's numbers, and its unit if the user or the file gave one."""

    title: str
    length: float
    chosen: Unit | None
    declared: Unit | None


@dataclass(frozen=True)
class Units:
    """The result's `unit`, and how many of it there are in one unit of each part's file."""

    unit: Unit
    source: Literal["declared", "option", "inferred"]
    scales: list[float]


def resolve_units(parts: Sequence[Measured], warn: Callable[[str, str], None]) -> Units:
    given = [part.chosen or part.declared for part in parts]
    known = [(part.length, unit) for part, unit in zip(parts, given, strict=True) if unit]
    unknown = [part for part, unit in zip(parts, given, strict=True) if not unit]
    guess = _infer(max(part.length for part in unknown), known) if unknown else "m"
    if known and unknown:
        detail = f"{unknown[0].title} declares no unit, unlike other files; all such files are taken to be in {guess}."
        warn("unit_inferred", f"{detail} Set options.unit if that is wrong.")
    units = [unit or guess for unit in given]
    counts = Counter(units if not known else [unit for _, unit in known])
    unit = min(counts, key=lambda unit: (-counts[unit], METRES[unit]))
    _check_sizes(parts, units, warn)
    by_user = any(part.chosen == unit for part in parts)
    source: Literal["declared", "option", "inferred"] = "option" if by_user else "declared" if known else "inferred"
    return Units(unit, source, [float(f"{METRES[own] / METRES[unit]:.15g}") for own in units])


def _infer(length: float, known: list[tuple[float, Unit]]) -> Unit:
    """The unit in which the longest part with none is as long as furniture is, or as near as can be to the others."""
    if not known:
        return next((unit for unit, longest in PLAUSIBLE.items() if length < longest), "mm")
    others = max(other * METRES[unit] for other, unit in known)
    usual: list[Unit] = ["mm", "m", *(unit for _, unit in known)]
    # Screws are far smaller than any board, so nearness alone would make one that is 12 long 12 metres.
    usual = [unit for unit in usual if length * METRES[unit] <= max(PLAUSIBLE["m"], others)] or usual
    # Half, because the longest of some parts is more often shorter than the longest of the rest than longer.
    return min(usual, key=lambda unit: abs(math.log(length * METRES[unit] / (others / 2))))


def _check_sizes(parts: Sequence[Measured], units: list[Unit], warn: Callable[[str, str], None]) -> None:
    metres = np.array([part.length * METRES[unit] for part, unit in zip(parts, units, strict=True)])
    order = np.argsort(metres)
    gaps = metres[order[1:]] / metres[order[:-1]]
    advice = 'If it is in another unit, say so in options.units, as in {"part.stl": "mm"}; "*" stands for every file.'
    if len(gaps) and gaps.max() > ODD_GAP:
        small, large = np.split(order, [gaps.argmax() + 1])
        too_large = len(large) <= len(small)
        odd, ratio = parts[large[-1] if too_large else small[0]], np.median(metres[large]) / np.median(metres[small])
        comparison = "times the size of" if too_large else "times smaller than"
        detail = f"{odd.title} holds a part about {float(f'{ratio:.2g}'):,.0f} {comparison} the others. {advice}"
        if too_large and gaps.max() > ABSURD_GAP and not (odd.chosen or odd.declared):
            raise InputError("size_mismatch", detail)
        warn("size_mismatch", detail)
    elif metres.max() > LONGEST_METRES:
        warn("implausible_size", f"{parts[order[-1]].title} holds a part {metres.max():,.0f} m long. {advice}")
