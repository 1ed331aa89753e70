"""The assembly as a GLB that takes itself apart and goes together again in order."""

from collections.abc import Sequence

import numpy as np

from imagine_models.export.glb import Glb
from imagine_models.export.placed import Placed
from imagine_models.io.parts import Part

OPENING, STEP = 1.0, 0.6  # seconds to come apart, and for each part to go back
SPREAD = 0.8  # of a part's distance from the middle of the base: how much further out it waits
LIFT = 0.1  # of the assembly's size: how far it waits above that


def assembly_glb(placed: Sequence[Placed], order: Sequence[str], metres_per_unit: float) -> bytes:
    """The animation starts assembled, because Blender and most viewers show its first frame."""
    glb, tracks = Glb(metres_per_unit), {}
    corners = np.concatenate([one.bounds for one in placed])
    base = (corners.min(0) + corners.max(0)) / 2
    base[1] = corners[:, 1].min()
    for one in placed:
        step = order.index(one.part.name)
        extras = {"label": one.label, "confidence": one.confidence, "file": one.part.file, "step": step + 1}
        node = glb.add_node(one.part.name, one.part.shape.patches, one.pose, extras)
        home = one.pose[:3, 3]
        away = home + SPREAD * (one.bounds.mean(0) - base) + [0, LIFT * np.ptp(corners, axis=0).max(), 0]
        start = OPENING + STEP * (step + 0.5)
        tracks[node] = np.array([0, OPENING, start, start + STEP]), np.array([home, away, away, home])
    glb.add_animation("assembly", tracks)
    return glb.to_bytes()


def parts_glb(parts: Sequence[Part], metres_per_unit: float) -> bytes:
    """The parts as they lie in their files."""
    glb = Glb(metres_per_unit)
    for part in parts:
        glb.add_node(part.name, part.shape.patches, part.file_from_shape, {"file": part.file})
    return glb.to_bytes()
