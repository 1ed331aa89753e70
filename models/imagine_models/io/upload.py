"""A file as it arrives: bytes, and a name that is only ever text."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
