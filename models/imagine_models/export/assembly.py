"""A solved assembly, and every form that it can be saved in."""

from dataclasses import dataclass

import numpy as np

from imagine_models.errors import InputError
from imagine_models.export.answer import Answer
from imagine_models.export.formats import Export
from imagine_models.export.gltf import gltf_from_glb
from imagine_models.export.overlay import OVERLAY_SIDE, overlay_png
from imagine_models.export.placed import Placed
from imagine_models.export.report import camera_of
from imagine_models.export.scene import assembly_glb
from imagine_models.export.table import parts_csv
from imagine_models.io.parts import Kit
from imagine_models.io.picture import read_picture
from imagine_models.io.upload import Upload
from imagine_models.options import Options


@dataclass(frozen=True)
class Assembly(Answer):
    kit: Kit
    image: Upload
    options: Options

    def export(self, name: Export, alternative: int = 0) -> bytes:
        placed, result = self._placed(alternative), self.result
        match name:
            case "model.glb":
                return assembly_glb(placed, result.order, result.metres_per_unit)
            case "model.gltf":
                return gltf_from_glb(self.export("model.glb", alternative))
            case "parts.csv":
                return parts_csv(placed, result)
            case "urdf.zip":
                from imagine_models.export.urdf import urdf_zip  # which imports trimesh, slowly

                return urdf_zip(placed, result.metres_per_unit)
            case "overlay.png":
                picture, window = read_picture(self.image, page=self.options.page, side=OVERLAY_SIDE)
                camera = camera_of([result.camera, *(other.camera for other in result.alternatives)][alternative])
                return overlay_png(placed, picture.pixels, window.from_user(camera))
        raise InputError("unknown_export", f"There is no export called {name!r}.")

    def _placed(self, alternative: int) -> list[Placed]:
        if not 0 <= alternative <= (count := len(self.result.alternatives)):
            raise InputError("unknown_alternative", f"`alternative` is {alternative}; this result has 0 to {count}.")
        other = self.result.alternatives[alternative - 1] if alternative else None
        parts = {part.name: part for part in self.kit.parts}
        return [
            Placed(
                parts[pose.name],
                np.array(pose.matrix) @ parts[pose.name].file_from_shape,
                part.label,
                other.confidence if other else part.confidence,
            )
            for part, pose in zip(self.result.parts, (other or self.result).parts, strict=True)
        ]
