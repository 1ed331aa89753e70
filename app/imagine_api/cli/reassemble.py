"""`imagine reassemble`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from imagine_api.cli import common
from imagine_api.cli.common import STDOUT, Exit
from imagine_models import Progress
from imagine_models.errors import InputError
from imagine_models.io.upload import Upload

if TYPE_CHECKING:
    from imagine_models.fragments.results import Reassembly

NewBar = Callable[[], Progress]


def reassemble(
    pieces: Annotated[
        list[Path], typer.Argument(help="Meshes or point clouds, folders of them, or ZIPs.", show_default=False)
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .glb or .gltf of the rebuilt objects, side by side.")
    ] = None,
    json: common.JsonPath = None,
    server: common.Server = None,
    key: common.Key = None,
    quiet: common.Quiet = False,
) -> None:
    """Rebuild broken objects from a pile of their fragments. Exits with 5 if no two pieces fit."""
    from imagine_api.cli import display
    from imagine_models.export.gltf import gltf_from_glb
    from imagine_models.io.paths import uploads_from

    if output and output.suffix.lower() not in (".glb", ".gltf"):
        raise InputError("invalid_output", f"--output {output}: the name must end in .glb or .gltf.")
    common.prepare_outputs([output, json], pieces)
    if not (uploads := uploads_from(pieces)):
        raise InputError("no_pieces", f"There is no 3D file in {', '.join(map(str, pieces))}.")

    with display.Bars(quiet) as bars:
        result, glb = _here(uploads, bars.add) if server is None else _on_server(uploads, bars.add, server, key)

    if output:
        common.write(output, gltf_from_glb(glb) if output.suffix.lower() == ".gltf" else glb)
    if json:
        common.write(json, display.as_json(result))
    if not quiet and json != STDOUT:
        display.reassembly(result)
        display.wrote([output, json])
    if not result.objects:
        display.complain("error", "No two of these pieces fit together.")
        raise typer.Exit(Exit.DOUBTFUL)


def _here(uploads: list[Upload], new_bar: NewBar) -> tuple["Reassembly", bytes]:
    progress = new_bar()
    progress("loading", 0)
    from imagine_models.cores import usable_cores
    from imagine_models.export.fragments import laid_out
    from imagine_models.fragments.collection import Collection
    from imagine_models.fragments.intake import indexed
    from imagine_workers.settings import Settings

    threads = Settings.load().threads or usable_cores()
    pile, meshes, scales, metres_per_unit = Collection({}, threads), {}, {}, None
    for piece in indexed(uploads, threads):
        pile.add(piece.name, piece.index)
        meshes[piece.name], scales[piece.name], metres_per_unit = piece.mesh, piece.unit_scale, piece.metres_per_unit
        progress("indexing", len(meshes) / max(len(uploads), len(meshes) + 1))  # a ZIP hides how many are to come
    progress("indexing", 1)
    return laid_out(pile.reassemble(progress=new_bar()), meshes.__getitem__, scales, metres_per_unit)


def _on_server(uploads: list[Upload], new_bar: NewBar, server: str, key: str | None) -> tuple["Reassembly", bytes]:
    with common.connected(server, key) as client:
        progress = new_bar()
        collection = client.create_collection(uploads, "imagine reassemble", progress)
        try:
            progress("indexing", 1)
            return collection.reassemble(progress=new_bar())
        finally:
            collection.delete()
