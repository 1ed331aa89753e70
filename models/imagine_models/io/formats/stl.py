"""STL, binary or ASCII. Each `solid` of an ASCII file is an object."""

import re

import numpy as np

from imagine_models.io.limits import MAX_OBJECTS
from imagine_models.io.model import Body, Model, Patch
from imagine_models.io.source import Source
from imagine_models.io.text import columns, lines_of
from imagine_models.io.topology import from_corners
from imagine_models.io.upload import decoded

HEADER = 84
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
PADDING = 512  # bytes that some exporters leave after the last facet
SOLID = re.compile(r"\n[ \t]*(end ?)?solid\b(.*)", re.IGNORECASE)
VERTEX = re.compile(r"\n[ \t]*vertex(.*)", re.IGNORECASE)


def read(data: bytes, source: Source) -> Model:
    # Binary files often start with "solid" too, so the length decides. Text read as a count is hundreds of millions.
    count = int.from_bytes(data[HEADER - 4 : HEADER], "little")
    if not count and len(data) > HEADER and (len(data) - HEADER) % FACET.itemsize == 0:
        count = (len(data) - HEADER) // FACET.itemsize  # an exporter that streams cannot go back to write it
    if count and 0 <= len(data) - HEADER - count * FACET.itemsize < PADDING:
        source.expect(count)
        facets = np.frombuffer(data, FACET, count, HEADER)
        return Model.of(Patch(from_corners(facets["corners"].reshape(-1, 3))))
    if "\0" in decoded(data[:PADDING]):
        raise ValueError(f"its {len(data):,} bytes do not hold the {count:,} triangles that it states")
    _, *pieces = SOLID.split("\n" + lines_of(data), 2 * MAX_OBJECTS + 2)
    source.expect(objects=len(pieces) // 6)
    if not pieces:
        raise ValueError("it is neither binary STL nor text that starts with `solid`")
    if not pieces[-3]:
        raise ValueError("it has no `endsolid`, so it was cut short")
    bodies = []
    for name, text in zip(pieces[1::3], pieces[2::3], strict=True):
        source.expect(text.count("endfacet"))
        corners = columns("\n".join(VERTEX.findall(text)) + "\n", 3)[:, :3]
        if len(corners) % 3:
            raise ValueError("a facet does not have three vertices")
        bodies.append(Body(name.strip(), (Patch(from_corners(corners)),)))
    return Model(tuple(bodies))
