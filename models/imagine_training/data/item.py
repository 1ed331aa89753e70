"""An assembled object."""

from dataclasses import dataclass

from imagine_models.geometry.mesh import Mesh


@dataclass(frozen=True)
class Item:
    """Parts in their true poses: +Y up, facing +Z, standing on y = 0 and centred. `labels` index `LABELS`."""

    parts: tuple[Mesh, ...]
    labels: tuple[int, ...]
    family: str
