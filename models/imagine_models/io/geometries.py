"""An upload from a trimesh object."""

from typing import Any

import numpy as np
import trimesh

from imagine_models.geometry.mesh import rigid
from imagine_models.io.formats.gltf import UNITLESS
from imagine_models.io.names import stem
from imagine_models.io.upload import Upload

Geometry = trimesh.Trimesh | trimesh.PointCloud | trimesh.Scene


def geometry_upload(geometry: Geometry, name: str | None) -> Upload:
    """As a GLB, which keeps materials. Its numbers are the caller's own, and not metres as glTF would have it."""
    if name is None:
        name = stem(str(geometry.metadata.get("name") or geometry.source.file_name or "part"))
    if isinstance(geometry, trimesh.Scene):
        scene = geometry
    else:
        scene, centre = trimesh.Scene(), geometry.vertices.mean(0) if len(geometry.vertices) else np.zeros(3)
        centred = geometry.copy().apply_translation(-centre)  # glTF's vertices are float32, its nodes are not
        scene.add_geometry(centred, transform=rigid(np.eye(3), centre))
    return Upload(f"{name}.glb", trimesh.exchange.gltf.export_glb(scene, tree_postprocessor=_mark_unitless))


def _mark_unitless(tree: dict[str, Any]) -> None:
    tree["asset"]["extras"] = UNITLESS
