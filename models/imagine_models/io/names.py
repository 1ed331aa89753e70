"""Users' names: kept in any script, made unique, and matched however a system spells them."""

import re
import unicodedata

LONGEST = 200  # characters
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # neither XML nor UTF-8 can hold all of these


def printable(name: str) -> str:
    return UNPRINTABLE.sub("\ufffd", name)


def spelling(path: str) -> str:
    """The same for a name in any letter case, with accents composed or not (macOS), with either kind of slash."""
    return unicodedata.normalize("NFC", path.replace("\\", "/")).casefold()


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def stem(path: str) -> str:
    return base_name(path).rsplit(".", 1)[0]


def extension(path: str) -> str:
    _, dot, ending = base_name(path).rpartition(".")
    return ending.strip().lower() if dot else ""


class UniqueNames:
    """Gives out `leg`, `leg#2`, `leg#3` and so on."""

    def __init__(self, mark: str = "#") -> None:
        self._mark = mark
        self._counts: dict[str, int] = {}

    def __call__(self, wanted: str) -> str:
        name = wanted = printable(wanted.strip()[-LONGEST:]) or "part"
        while name in self._counts:
            self._counts[wanted] += 1
            name = f"{wanted}{self._mark}{self._counts[wanted]}"
        self._counts[name] = 1
        return name
