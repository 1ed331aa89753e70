"""Tables that state times against a yardstick."""

import time
from collections.abc import Sequence

import numpy as np
from benchmarks.speed.measure import Sample
from scipy.spatial import cKDTree

SHOWN_SHARE = 0.02  # of the whole: shorter stages are not listed


def yardstick() -> float:
    """Seconds for the paper's matching step, done plainly: 20 x 20 two-way Chamfer distances on one thread."""
    parts, nodes = np.random.default_rng(0).random((2, 20, 1000, 3))
    started = time.perf_counter()
    for part in parts:
        for node in nodes:
            np.mean(cKDTree(part).query(node)[0] ** 2) + np.mean(cKDTree(node).query(part)[0] ** 2)
    return time.perf_counter() - started


class Table:
    """Printed as Markdown, a row at a time. Machines drift, so the yardstick is timed before and after each row."""

    def __init__(self, title: str, *more_columns: str) -> None:
        print(f"\n## {title}\n")
        columns = ["Work", "Through", "Yardsticks", *more_columns, "Seconds", "CPU seconds", "Peak MB", "Stages, ms"]
        _print_row(columns)
        _print_row(["---"] * len(columns))
        self.yardstick = yardstick()

    def add(self, work: str, through: str, sample: Sample, *more: str) -> float:
        """Returns the row's time in yardsticks."""
        before, self.yardstick = self.yardstick, yardstick()
        yardsticks = 2 * sample.seconds / (before + self.yardstick)
        stages = {name: seconds for name, seconds in sample.stages.items() if name != "total"}
        if stages:
            stages["the rest"] = sample.seconds - sum(stages.values())
        shown = [f"{name} {1e3 * took:.0f}" for name, took in stages.items() if took > SHOWN_SHARE * sample.seconds]
        figures = [f"{sample.seconds:.3f}", f"{sample.cpu:.2f}", f"{sample.megabytes:.0f}", ", ".join(shown)]
        _print_row([work, through, f"{yardsticks:.2f}", *more, *figures])
        return yardsticks


def _print_row(cells: Sequence[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)
