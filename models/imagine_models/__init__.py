"""The library: no HTTP, no queue and no torch. Importing it loads nothing until `assemble` is called."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from imagine_models.export.assembly import Assembly
    from imagine_models.io.objects import ImageLike, PartLike, Parts
    from imagine_models.options import Options
    from imagine_models.runtime import Models

Effort = Literal["fast", "balanced", "thorough"]
Progress = Callable[[str, float], None]  # is told a stage, and the fraction of the whole that is done


def assemble(
    parts: Parts,
    image: ImageLike,
    options: Options | None = None,
    *,
    mask: ImageLike | None = None,
    reference: PartLike | None = None,
    models: Models | None = None,
    progress: Progress | None = None,
) -> Assembly:
    """Assemble in this process. The answer has `.poses`, `.scene`, `.result` and `.export(name)`.

    `parts` is a path (a file, a folder or a ZIP), a trimesh object, a list of those, or trimesh objects by name.
    `image` and `mask` are paths, Pillow images or arrays. Unusable input raises `errors.InputError`.
    """
    from imagine_models import pipeline
    from imagine_models.io.objects import image_upload, model_upload, part_uploads

    return pipeline.assemble(
        part_uploads(parts),
        image_upload(image, packed=False),
        models or _shipped_models(),
        options,
        None if mask is None else image_upload(mask, packed=False),
        None if reference is None else model_upload(reference),
        progress,
    )


@cache
def _shipped_models() -> Models:
    from imagine_models.runtime import Models

    return Models.load()
