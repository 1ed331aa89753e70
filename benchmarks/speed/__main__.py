"""Every feature through every interface, on generated inputs. Needs Linux, redis-server and two quiet cores."""

import argparse

from benchmarks.speed.sections import SECTIONS, Ways

parser = argparse.ArgumentParser(
    "python -m benchmarks.speed",
    description=__doc__,
    epilog="\n".join(f"{name:<10} {section.__doc__}" for name, section in SECTIONS.items()),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument("sections", nargs="*", help="by default, all")
names = parser.parse_args().sections or SECTIONS
if unknown := [name for name in names if name not in SECTIONS]:
    parser.error(f"there is no section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
for name in names:
    with Ways() as ways:  # new ones, since a process keeps some of the memory of earlier work
        SECTIONS[name](ways)
