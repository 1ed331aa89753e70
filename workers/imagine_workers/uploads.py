"""A request's files as one stored object, so that they arrive all together, in order, with their names as given."""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from io import BytesIO
from typing import IO, NamedTuple
from zipfile import ZipFile, ZipInfo

from imagine_models.io.upload import Upload

MANIFEST = "manifest.json"


class Incoming(NamedTuple):
    field: str
    name: str
    content: IO[bytes]


def pack(files: Sequence[Incoming], into: IO[bytes]) -> None:
    """The same files give the same bytes, so a hash of them identifies the payload."""
    with ZipFile(into, "w") as archive:
        archive.writestr(ZipInfo(MANIFEST), json.dumps([(file.field, file.name) for file in files]))
        for number, file in enumerate(files):
            with archive.open(ZipInfo(str(number)), "w") as member:
                shutil.copyfileobj(file.content, member)
    into.seek(0)


def unpack(packed: bytes) -> defaultdict[str, list[Upload]]:
    """The uploads of each form field."""
    fields = defaultdict(list)
    with ZipFile(BytesIO(packed)) as archive:
        for number, (field, name) in enumerate(json.loads(archive.read(MANIFEST))):
            fields[field].append(Upload(name, archive.read(str(number))))
    return fields
