"""The time and the memory that some work takes, as Linux counts them."""

import os
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

Stages = Mapping[str, float]


@dataclass(frozen=True)
class Sample:
    """Seconds on the wall and on all cores, and the peak resident memory of the largest process that took part."""

    seconds: float
    cpu: float
    megabytes: float
    stages: Stages = field(default_factory=dict)


def megabytes(pid: int, measure: str = "VmHWM") -> float:
    """The peak resident memory, or with `VmRSS` the present."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status[measure].split()[0]) / 1024


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measured(work: Callable[[], object], pids: Sequence[int]) -> Sample:
    """`pids` do the work, which adds any that it starts. If it returns a mapping, that is its seconds by stage."""
    for pid in pids:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # forgets the peak so far
    cpu, started = sum(map(_cpu_seconds, pids)), time.perf_counter()
    stages = work()
    seconds, cpu = time.perf_counter() - started, sum(map(_cpu_seconds, pids)) - cpu
    return Sample(seconds, cpu, max(map(megabytes, pids)), stages if isinstance(stages, Mapping) else {})


def measured_program(command: Sequence[str], environment: Mapping[str, str]) -> Sample:
    """From its start to its exit. Call this in a small process: a child's peak starts at its parent's."""
    with TemporaryFile("w+") as output:
        captured = [(os.POSIX_SPAWN_DUP2, output.fileno(), stream) for stream in (1, 2)]
        started = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(command[0], command, environment, file_actions=captured), 0)
        if status:
            output.seek(0)
            raise RuntimeError(f"{' '.join(command)} failed:\n{output.read()}")
    return Sample(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median(samples: Sequence[Sample]) -> Sample:
    """Of each time by itself, with the highest peak."""
    names = dict.fromkeys(name for sample in samples for name in sample.stages)
    return Sample(
        statistics.median(sample.seconds for sample in samples),
        statistics.median(sample.cpu for sample in samples),
        max(sample.megabytes for sample in samples),
        {name: statistics.median(sample.stages.get(name, 0) for sample in samples) for name in names},
    )
