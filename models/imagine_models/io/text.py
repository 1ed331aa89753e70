"""Text files: their lines, and their numbers at the speed of numpy."""

import numpy as np

from imagine_models.geometry.mesh import Array
from imagine_models.io.upload import decoded


def lines_of(data: bytes) -> str:
    """The text with every line, the last too, ended by one line feed."""
    return decoded(data).replace("\r\n", "\n").replace("\r", "\n") + "\n"


def numbers(text: str, dtype: type = float) -> Array:
    """All the numbers in a text that holds nothing else."""
    try:
        return np.fromstring(text, dtype, sep=" ") if text and not text.isspace() else np.zeros(0, dtype)
    except ValueError:
        for line in text.split("\n"):
            try:
                [dtype(word) for word in line.split()]
            except ValueError:
                hint = "; write decimals with a point" if "," in line else ""
                raise ValueError(f"{line.strip()[:60]!r} should be numbers{hint}") from None
        raise


def word_counts(text: str) -> Array:
    """How many words each line holds, empty lines left out. The text must end in a line feed."""
    characters = np.frombuffer(f"\n{text}".encode(), np.uint8)
    blank = characters <= ord(" ")
    starts = np.flatnonzero(blank[:-1] & ~blank[1:]) + 1
    counts = np.diff(np.searchsorted(starts, np.flatnonzero(characters == ord("\n"))))
    return counts[counts > 0]


def columns(text: str, least: int) -> Array:
    """A row of numbers for each line, as many as the shortest line has, which must be `least` or more."""
    values, counts = numbers(text), word_counts(text)
    width = counts.min() if len(counts) else least
    if width < least:
        short = next(line for line in text.split("\n") if 0 < len(line.split()) < least)
        raise ValueError(f"{short.strip()[:60]!r} should be {least} numbers; the file may be cut short")
    return values[(np.cumsum(counts) - counts)[:, None] + np.arange(width)]
