"""One small job that uses everything, so that no real one waits for an import or for a kernel to compile."""

import numpy as np
import trimesh

from imagine_models import pipeline
from imagine_models.assembly import solver
from imagine_models.export.formats import MEDIA_TYPES
from imagine_models.io.coarse import coarsened
from imagine_models.io.objects import image_upload
from imagine_models.io.upload import Upload
from imagine_models.options import Options
from imagine_models.runtime import Models


def warm_up(models: Models) -> None:
    solver.warm_up(models)
    board = trimesh.creation.box((600, 20, 300))
    binary, text = Upload("a.stl", board.export(file_type="stl")), board.export(file_type="obj")
    parts, picture = [binary, Upload("b.obj", text.encode())], image_upload(np.full((64, 64, 3), 255, np.uint8))
    assembly = pipeline.assemble(parts, picture, models, Options(effort="fast"), reference=binary)
    coarsened(assembly.kit.parts[0].shape.mesh)
    for name in MEDIA_TYPES:
        assembly.export(name)
