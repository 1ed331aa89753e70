"""One way in for every model file: choose its reader, hold it to the limits, and check what it gave."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from imagine_models.errors import InputError
from imagine_models.io import limits
from imagine_models.io.bundle import Bundle, File, blaming
from imagine_models.io.formats import gltf, obj, off, ply, points, step, stl, threemf
from imagine_models.io.model import Body, Model, Patch, geometry, unit_normals
from imagine_models.io.names import extension, stem
from imagine_models.io.source import Budget, Source
from imagine_models.io.topology import shells, solids
from imagine_models.io.upload import COMPANIONS
from imagine_models.options import Split

READERS: dict[str, Callable[[bytes, Source], Model]] = {
    "stl": stl.read,
    "obj": obj.read,
    "ply": ply.read,
    "off": off.read,
    "glb": gltf.read,
    "gltf": gltf.read,
    "3mf": threemf.read,
    "step": step.read,
    "stp": step.read,
    "xyz": points.read_xyz,
    "npy": points.read_npy,
}
SUPPORTED = "STL, OBJ, PLY, OFF, GLB, glTF, 3MF, STEP, XYZ or NPY, or a ZIP of those"


def model_files(bundle: Bundle, field: str) -> list[File]:
    """The files that hold geometry, in the order of the upload."""
    strangers = [file for file in bundle.files if extension(file.name) not in READERS.keys() | COMPANIONS]
    found = [file for file in bundle.files if extension(file.name) in READERS]
    # In an archive, a file with no extension is a README or a LICENSE.
    strangers = [file for file in strangers if extension(file.name) or not file.archive]
    refused = [file for file in strangers if not file.archive] if found else strangers or bundle.files
    if refused:
        raise InputError("unsupported_format", f"{refused[0].title} is not a model that can be read. Send {SUPPORTED}.")
    if not found:
        raise InputError("no_parts", f"`{field}` holds no model file. Send {SUPPORTED}.")
    if strangers:
        titles = ", ".join(file.title for file in strangers[:5])
        bundle.warn("skipped_files", f"{len(strangers)} of the files are in no format that is read: {titles}.")
    return found


def read_model(file: File, bundle: Bundle, budget: Budget) -> Model:
    """The file's objects in its own coordinates, with only what is safe to compute on."""
    with blaming(file.title, extension(file.name).upper()), np.errstate(all="ignore"):
        if not (data := file.read()):
            raise ValueError("it is empty")
        # The reader spends a copy of the budget on what the file states; what it really holds is then spent here.
        model = READERS[extension(file.name)](data, Source(file, bundle, replace(budget)))
        meshes = [patch.mesh for body in model.bodies for patch in body.patches]
        triangles, cloud = sum(len(mesh.faces) for mesh in meshes), [mesh for mesh in meshes if not len(mesh.faces)]
        budget.spend(file, triangles, sum(len(mesh.vertices) for mesh in cloud), len(meshes))
        bodies = [Body(body.name, _of_one_kind(list(map(_checked, body.patches)))) for body in model.bodies]
        if not (bodies := [body for body in bodies if body.patches]):
            raise ValueError("it holds no triangles and no points")
    return Model(tuple(bodies), model.unit)


def _of_one_kind(patches: list[Patch]) -> tuple[Patch, ...]:
    """Those with faces or, if there are none, those with points."""
    surfaces = tuple(patch for patch in patches if len(patch.mesh.faces))
    return surfaces or tuple(patch for patch in patches if len(patch.mesh.vertices))


def _checked(patch: Patch) -> Patch:
    vertices, faces = patch.mesh.vertices, patch.mesh.faces
    if any(len(values) != len(vertices) for values in patch.attributes.values()):
        raise ValueError("its normals, colours or texture coordinates do not match its vertices")
    if len(faces):
        if faces.min() < 0 or faces.max() >= len(vertices):
            raise ValueError(f"a face names a vertex that is not among its {len(vertices):,}")
        patch = patch.with_faces(faces)
    elif not np.isfinite(vertices).all():  # scanners mark the rays that hit nothing this way
        patch = patch.with_vertices(np.isfinite(vertices.sum(1)), faces)
    patch = patch.baked()
    if not np.abs(patch.mesh.vertices).max(initial=0) < limits.FURTHEST:
        raise ValueError("a coordinate is not a number, or is absurdly large")
    attributes = dict(patch.attributes)
    if "NORMAL" in attributes and (normals := unit_normals(attributes.pop("NORMAL"))) is not None:
        attributes["NORMAL"] = normals
    return replace(patch, attributes=attributes)


def split_model(file: File, model: Model, split: Split) -> list[Body]:
    """The parts of a file. `auto` takes its objects or, if it has only one, that object's solids."""
    bodies = list(model.bodies)
    if split == "files":
        bodies = [Body("", _of_one_kind([patch for body in bodies for patch in body.patches]))]
    elif split == "solids" or (split == "auto" and len(bodies) == 1):
        bodies = [solid for body in bodies for solid in _solids(file, body)]
    named = len(model.bodies) > 1
    return [Body(body.name if named and body.name.strip() else stem(file.name), body.patches) for body in bodies]


def _solids(file: File, body: Body) -> Iterator[Body]:
    mesh = geometry(body.patches)
    if not len(mesh.faces):
        yield body
        return
    shell = shells(mesh)
    if shell.max() >= limits.MAX_PIECES:
        detail = (
            f"{file.title} falls into {shell.max() + 1:,} separate surfaces. Send each part as a file or an object."
        )
        raise InputError("too_many_parts", detail)
    solid = solids(mesh, shell)
    by_patch = np.split(solid, np.cumsum([len(patch.mesh.faces) for patch in body.patches])[:-1])
    for number in range(solid.max() + 1):
        chosen = [(patch, owners == number) for patch, owners in zip(body.patches, by_patch, strict=True)]
        yield Body(body.name, tuple(patch.with_faces(patch.mesh.faces[own]) for patch, own in chosen if own.any()))
