"""Colours for parts that bring none."""

import colorsys

GOLDEN = 0.381966  # of a turn: steps of this keep any number of hues far apart


def colour(index: int) -> tuple[float, float, float]:
    """sRGB from 0 to 1, starting at a light wood."""
    return colorsys.hsv_to_rgb((0.09 + GOLDEN * index) % 1, 0.45, 0.88)
