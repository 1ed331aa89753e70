"""Text files: their lines, and their numbers at the speed of numpy."""

import numpy as np

from imagine_models.geometry.mesh import Array
from imagine_models.io.limits import MAX_NUMBERS
from imagine_models.io.upload import decoded

CHUNK = 2**22  # characters that are counted at a time


def lines_of(data: bytes) -> str:
    """The text with every line, the last too, ended by one line feed."""
    return decoded(data).replace("\r\n", "\n").replace("\r", "\n") + "\n"


def numbers(text: str, dtype: type = float) -> Array:
    """All the numbers in a text that holds nothing else."""
    _check_length(text)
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
    _check_length(text)
    characters, first_letters = _words(text)
    starts = np.flatnonzero(first_letters) + 1
    counts = np.diff(np.searchsorted(starts, np.flatnonzero(characters == ord("\n"))))
    return counts[counts > 0]


def _words(text: str) -> tuple[Array, Array]:
    """The text's bytes after a line feed, and whether a word starts at each but that first."""
    characters = np.frombuffer(f"\n{text}".encode(), np.uint8)
    blank = characters <= ord(" ")
    return characters, blank[:-1] & ~blank[1:]


def _check_length(text: str) -> None:
    chunks = range(0, len(text), CHUNK) if len(text) > 2 * MAX_NUMBERS else ()
    if sum(np.count_nonzero(_words(text[start : start + CHUNK])[1]) for start in chunks) > MAX_NUMBERS:
        raise ValueError(f"it holds more than the limit of {MAX_NUMBERS:,} numbers")


def columns(text: str, least: int) -> Array:
    """A row of numbers for each line, as many as the shortest line has, which must be `least` or more."""
    values, counts = numbers(text), word_counts(text)
    width = counts.min() if len(counts) else least
    if width < least:
        short = next(line for line in text.split("\n") if 0 < len(line.split()) < least)
        raise ValueError(f"{short.strip()[:60]!r} should be {least} numbers; the file may be cut short")
    return values[(np.cumsum(counts) - counts)[:, None] + np.arange(width)]
