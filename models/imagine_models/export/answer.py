"""What a Python caller gets, whether the assembly was solved in its own process or on a server."""

import io
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from imagine_models.export.formats import Export
from imagine_models.geometry.mesh import Array
from imagine_models.result import AssemblyResult

if TYPE_CHECKING:
    import trimesh


@dataclass(frozen=True)
class Answer(ABC):
    result: AssemblyResult

    @property
    def poses(self) -> dict[str, Array]:
        """Each placed part's `matrix` (4, 4), by name."""
        return {part.name: np.array(part.matrix) for part in self.result.parts}

    @property
    def scene(self) -> "trimesh.Scene":
        """The GLB as trimesh loads it: in metres, with a node for each part."""
        import trimesh  # slow to import, and seldom needed

        return trimesh.load_scene(io.BytesIO(self.export("model.glb")), file_type="glb")

    @abstractmethod
    def export(self, name: Export, alternative: int = 0) -> bytes:
        """Alternative 0 is the answer itself, and 1 is the first of `result.alternatives`."""
