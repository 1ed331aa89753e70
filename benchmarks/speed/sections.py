"""What is timed. Sizes are compared at the `fast` effort, where the search hides least of the rest."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import numpy as np
from benchmarks.speed import inputs, interfaces
from benchmarks.speed.caller import picture
from benchmarks.speed.interfaces import QUEUES, Command, Http, Python
from benchmarks.speed.measure import median
from benchmarks.speed.table import Table

from imagine_models.export.formats import MEDIA_TYPES
from imagine_models.options import Options

FAST = Options(effort="fast")
KITS, QUERIES = 12, 9
MOST_TRIANGLES = 5_000_000
SCRIPT = """
import sys
from imagine_models import assemble
from imagine_models.options import Options
assemble(*sys.argv[1:], Options(effort="fast"))
"""


class Ways(ExitStack):
    """Each interface, started and warmed when it is first wanted."""

    @cached_property
    def python(self) -> Python:
        python = self.enter_context(interfaces.python())
        python.assemble(kit := inputs.of_parts(20), FAST, reference=kit / "reference.glb")
        return python

    @cached_property
    def command(self) -> Command:
        command = self.enter_context(interfaces.command())
        command.assemble(inputs.of_parts(20), FAST)
        return command

    @cached_property
    def sqlite(self) -> Http:
        return self.enter_context(interfaces.http("SQLite"))

    @cached_property
    def redis(self) -> Http:
        return self.enter_context(interfaces.http("Redis"))

    @property
    def lasting(self) -> list[Python | Http]:
        return [self.python, self.sqlite, self.redis]

    def __iter__(self) -> Iterator[Python | Command | Http]:
        return iter([*self.lasting, self.command])


def _queries(pieces: int, count: int) -> list[str]:
    return [f"{number:04}.ply" for number in np.linspace(0, min(pieces, inputs.BROKEN) - 1, count, dtype=int)]


def _assemble(table: Table, ways: Ways, work: str, kit: Path, options: Options = FAST, **files: Path) -> None:
    for way in ways:
        table.add(work, way.name, way.assemble(kit, options, **files))


def start(ways: Ways) -> None:
    """New processes, with and without compiled kernels."""
    command, kit = ways.command, inputs.of_parts(3)
    table = Table("Cold start")
    table.add("`--help`", command.name, command.imagine("--help"))
    table.add("3 parts", command.name, command.assemble(kit, FAST))
    table.add("3 parts", Python.name, command.python("-c", SCRIPT, kit / "parts", picture(kit)))
    command.imagine("worker", "--check")
    for queue in QUEUES:
        with interfaces.http(queue) as server:
            table.add("until ready", server.name, server.started)
            table.add("then 3 parts", server.name, server.assemble(kit, FAST))
    words, empty = ("assemble", kit / "parts", "-i", picture(kit), "--effort=fast"), command.folder / "kernels"
    table.add("3 parts, first run ever", command.name, command.imagine(*words, NUMBA_CACHE_DIR=str(empty)))


def parts(ways: Ways) -> None:
    """3, 20 and 100 parts."""
    table = Table("Parts")
    for count in (3, 20, 100):
        _assemble(table, ways, f"{count} parts", inputs.of_parts(count))


def features(ways: Ways) -> None:
    """What else can be asked about a kit."""
    table, kit = Table("Features, with 20 parts"), inputs.of_parts(20)
    _assemble(table, ways, "accuracy against a reference", kit, reference=kit / "reference.glb")
    _assemble(table, ways, "a mask", kit, mask=kit / "mask.png")
    _assemble(table, ways, "spare parts allowed", kit, Options(effort="fast", allow_spare=True))
    for server in (ways.sqlite, ways.redis):
        server.assemble(kit, FAST)
        table.add("revision that keeps half", server.name, server.revise())
        table.add("preview", server.name, server.preview(kit))
    command, items = ways.command, inputs.batch(KITS)
    batch = command.imagine("batch", items, "-o", command.folder / "batch", "--effort=fast", "--again")
    table.add(f"batch of {KITS} ordinary kits", command.name, batch)


def triangles(ways: Ways) -> None:
    """1 thousand to 5 million triangles, and other formats."""
    table = Table("Triangles, in ten parts")
    for count in (1000, 50_000, 500_000, MOST_TRIANGLES):
        _assemble(table, ways, f"{count:,}, STL", inputs.of_triangles(count, "stl"))
    for extension in ("obj", "ply", "off", "glb", "3mf"):
        sample = ways.python.assemble(inputs.of_triangles(500_000, extension), FAST)
        table.add(f"500,000, {extension.upper()}", Python.name, sample)


def pixels(ways: Ways) -> None:
    """0.1 to 48 megapixels."""
    table = Table("Pixels")
    for megapixels, extension in ((0.1, "jpg"), (4.8, "jpg"), (48, "jpg"), (48, "png")):
        _assemble(table, ways, f"{megapixels} million, {extension.upper()}", inputs.of_pixels(megapixels, extension))


def exports(ways: Ways) -> None:
    """Each export of a light and a heavy kit. The command's time includes its solving."""
    table, light = Table("Exports"), inputs.of_triangles(1000, "stl")
    for count in (1000, MOST_TRIANGLES):
        for way in ways.lasting:
            way.assemble(inputs.of_triangles(count, "stl"), FAST)
            for name in MEDIA_TYPES:
                table.add(f"`{name}` of {count:,} triangles", way.name, way.export(name))
    for name in MEDIA_TYPES:
        table.add(f"solve and `{name}` of 1,000 triangles", Command.name, ways.command.assemble(light, FAST, name))


def fragments(ways: Ways) -> None:
    """10 to 1,250 fragments."""
    ways.python.index(inputs.pile(10))  # loads the kernels
    ways.python.reassemble()
    table = Table("Fragments")
    for count in (10, 125, 1250):
        # Indexing the largest pile takes most of a minute each time, and the queue has no part in that.
        for way in ways.lasting if count <= 125 else [ways.sqlite]:
            table.add(f"index {count:,}", way.name, way.index(inputs.pile(count)))
            table.add(f"query against {count:,}", way.name, median([way.match(one) for one in _queries(count, 3)]))
            if count == 10 or (count == 125 and way is ways.sqlite):
                table.add(f"reassemble {count}", way.name, way.reassemble())
    sample = ways.command.imagine("reassemble", inputs.pile(10), "-o", ways.command.folder / "model.glb")
    table.add("index and reassemble 10", Command.name, sample)


def networks(_: Ways) -> None:
    """ONNX Runtime against eager torch; needs the train extra."""
    from benchmarks.speed.networks import compare

    compare()


def targets(ways: Ways) -> None:
    """Medians over ordinary kits, upload to result, beside the targets."""
    server, command, kits = ways.sqlite, ways.command, [inputs.ordinary(number) for number in range(KITS)]
    pile, table = inputs.pile(125), Table(f"Targets: medians over {KITS} kits and {QUERIES} queries", "Target")
    table.add("assembly, `fast`", server.name, median([server.assemble(kit, FAST) for kit in kits]), "0.75")
    balanced = {kit: server.assemble(kit, Options()) for kit in kits}
    usual = table.add("assembly, `balanced`", server.name, median(list(balanced.values())), "5")
    middling = sorted(kits, key=lambda kit: balanced[kit].seconds)[KITS // 2 - 1 :][:3]  # all would take minutes
    thorough = median([server.assemble(kit, Options(effort="thorough")) for kit in middling])
    table.add("assembly, `thorough`, 3 middling kits", server.name, thorough, "")
    target = f"{usual + 4:.2f}"
    table.add("`imagine assemble`", command.name, median([command.assemble(kit, Options()) for kit in kits]), target)
    server.index(pile)
    table.add("query against 125", server.name, median([server.match(one) for one in _queries(125, QUERIES)]), "1")


SECTIONS = {
    one.__name__: one for one in (start, parts, features, triangles, pixels, exports, fragments, networks, targets)
}
