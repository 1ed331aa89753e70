"""A plausible order of assembly."""

from collections.abc import Iterable, Sequence

import numpy as np

from imagine_models.export.placed import Placed

# What is fitted once the carcass stands, and in which turn.
FITTED_LATE = {"shelf": 1, "drawer": 2, "door": 2, "handle": 3, "hardware": 4}


def assembly_order(placed: Sequence[Placed], contacts: Iterable[tuple[str, str]]) -> list[str]:
    """Start with the part that most others meet, then always add one that touches what is there.

    Of those, structure goes before fittings, a copy of the last part before a new kind, and low before high.
    """
    neighbours: dict[str, set[str]] = {one.part.name: set() for one in placed}
    for one, other in contacts:
        neighbours[one].add(other)
        neighbours[other].add(one)
    step = max(one.size.max() for one in placed) / 100  # heights this close count as level
    order: list[Placed] = []
    waiting = {one.part.name: one for one in placed}

    def priority(one: Placed) -> tuple[float, ...]:
        around, late = neighbours[one.part.name], FITTED_LATE.get(one.label, 0)
        largest_first = -round(float(np.linalg.norm(one.size)) / step)
        if around <= waiting.keys():
            return 1, late, -len(around), largest_first
        return 0, late, one.part.shape is not order[-1].part.shape, round(one.bounds[0, 1] / step), largest_first

    while waiting:
        order.append(waiting.pop(min(waiting.values(), key=priority).part.name))
    return [one.part.name for one in order]
