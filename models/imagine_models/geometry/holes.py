"""Drilled holes: round rims that open into a flat face."""

from dataclasses import dataclass

import numpy as np

from imagine_models.geometry.curves import Curves
from imagine_models.geometry.mesh import Array, moved

OVAL = 1.15  # how much longer than wide a hole may be
ANGULAR = 1.055  # a rim's length against its circle's: a hexagon has 1.046, and a pentagon 1.065


@dataclass(frozen=True)
class Hole:
    """`inward` is a unit vector from the centre of the `mouth` into the part."""

    mouth: Array
    inward: Array
    radius: float


def find_holes(rims: Curves, pose: Array) -> list[Hole]:
    """Among the `rims` of a part that has this `pose`. The rim at a peg's foot is concave, and so is no hole."""
    _, across, along = np.linalg.eigvalsh(rims.covariance).T
    radii = np.sqrt(across + along)
    circular = (along < OVAL**2 * across) & (rims.length < ANGULAR * 2 * np.pi * radii)
    mouths, inwards = moved(rims.centre, pose), -rims.facing @ pose[:3, :3].T
    found = np.flatnonzero(circular & (rims.sense < 0) & ~rims.concave)
    return [Hole(mouths[rim], inwards[rim], float(radii[rim])) for rim in found]
