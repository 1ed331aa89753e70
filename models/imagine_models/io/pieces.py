"""Fragments from uploads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from imagine_models.errors import InputError
from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.io import limits
from imagine_models.io.bundle import Bundle
from imagine_models.io.model import geometry
from imagine_models.io.names import UniqueNames
from imagine_models.io.reader import model_files, read_model, split_model
from imagine_models.io.source import Budget
from imagine_models.io.upload import Upload
from imagine_models.result import METRES


@dataclass(frozen=True)
class Piece:
    """`mesh` is in its file's coordinates. A point cloud has no faces, and `normals` (V, 3) if its file has them."""

    name: str
    mesh: Mesh
    normals: Array | None
    metres_per_unit: float | None


def read_pieces(uploads: Sequence[Upload]) -> Iterator[Piece]:
    """Each file is a piece; of a lone file, each object is. Solids are never split, since scans have loose crumbs.

    One file is in memory at a time, so the limits on triangles and points hold for each alone.
    """
    bundle, unique = Bundle(uploads), UniqueNames()
    files = model_files(bundle, "pieces")
    count = len(files)
    _check_count(count)
    for file in files:
        model = read_model(file, bundle, Budget())
        bodies = split_model(file, model, "files" if len(files) > 1 else "objects")
        count += len(bodies) - 1
        _check_count(count)
        for body in bodies:
            mesh, normals = geometry(body.patches), [patch.attributes.get("NORMAL") for patch in body.patches]
            given = [some for some in normals if some is not None and not len(mesh.faces)]
            yield Piece(
                unique(file.name if len(bodies) == 1 else body.name),
                mesh,
                np.concatenate(given) if len(given) == len(normals) else None,
                model.unit and METRES[model.unit],
            )


def _check_count(count: int) -> None:
    if count > limits.MAX_PIECES:
        raise InputError("too_many_pieces", f"`pieces` holds {count:,} pieces; the limit is {limits.MAX_PIECES:,}.")
