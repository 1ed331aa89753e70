"""An assembly request from top to bottom: read, solve, measure, report."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from imagine_models import Progress
from imagine_models.assembly.solution import Request
from imagine_models.assembly.solver import solve
from imagine_models.export.assembly import Assembly
from imagine_models.export.placed import Placed
from imagine_models.export.report import placed_parts, report
from imagine_models.export.scene import parts_glb
from imagine_models.geometry.mesh import Mesh, exactly_rigid
from imagine_models.io.parts import Kit, read_parts, unknown_part
from imagine_models.io.picture import read_picture
from imagine_models.io.upload import Upload
from imagine_models.options import Options
from imagine_models.result import METRES, Accuracy, AssemblyResult, Notice
from imagine_models.runtime import Models

SOLVING = (0.05, 0.95)  # the stretch of the progress bar that is the solver's


def assemble(
    parts: Sequence[Upload],
    image: Upload,
    models: Models,
    options: Options | None = None,
    mask: Upload | None = None,
    reference: Upload | None = None,
    progress: Progress | None = None,
) -> Assembly:
    """Raises `InputError` for whatever is wrong with the files or the options, before any solving."""
    options, tell, started = options or Options(), progress or (lambda *_: None), time.perf_counter()
    tell("reading", 0)
    picture, window = read_picture(image, mask, options.page, options.box)
    kit = read_parts(parts, options)
    meshes, request = kit.surfaces(), _request(kit, options)
    truth = _read_reference(reference) if reference else None
    reading = time.perf_counter() - started

    low, high = SOLVING
    solution = solve(meshes, picture, models, request, lambda stage, done: tell(stage, low + (high - low) * done))

    tell("measuring", high)
    placed = placed_parts(kit, solution)
    if truth and len(truth) != len(placed):
        detail = f"`reference` has {len(truth)} parts and the answer {len(placed)}; those left over count as wrong."
        kit = replace(kit, notices=(*kit.notices, Notice(code="reference_differs", detail=detail)))
    result = report(kit, solution, window, options, _accuracy(placed, truth) if truth else None)
    timings = {"read": reading, **result.timings, "total": time.perf_counter() - started}
    return Assembly(result.model_copy(update={"timings": timings, "model": models.info}), kit, image, options)


def restore(parts: Sequence[Upload], image: Upload, options: Options, result: AssemblyResult) -> Assembly:
    """An earlier assembly, ready to export, from its uploads in their order. It needs no models."""
    return Assembly(result, read_parts(parts, options), image, options)


def preview(parts: Sequence[Upload], options: Options | None = None) -> bytes:
    """A GLB of the parts as they would be split and named, lying where they do in their files."""
    kit = read_parts(parts, options or Options())
    return parts_glb(kit.parts, METRES[kit.units.unit])


def _request(kit: Kit, options: Options) -> Request:
    indices, pinned = {part.name: index for index, part in enumerate(kit.parts)}, {}
    for name, rows in options.pinned.items():
        if name not in indices:
            raise unknown_part("pinned", name, indices)
        pose = np.array(rows) @ kit.parts[indices[name]].file_from_shape
        pinned[indices[name]] = exactly_rigid(pose)
    return Request(options.effort, options.seed, pinned, options.allow_spare)


def _accuracy(placed: Sequence[Placed], truth: Sequence[Mesh]) -> Accuracy:
    from imagine_models.metrics.reference import accuracy  # which imports trimesh, slowly

    return accuracy([one.surface for one in placed], truth)


def _read_reference(reference: Upload) -> list[Mesh]:
    """Its unit is of no account, since it is scaled to the answer."""
    kit = read_parts([reference], Options(unit="m"), "reference")
    return [surface.moved(part.file_from_shape) for part, surface in zip(kit.parts, kit.surfaces(), strict=True)]
