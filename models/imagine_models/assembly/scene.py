"""A kit's parts packed into flat arrays for the compiled kernels, each in its own frame and the kit's unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import fast_simplification
import numpy as np

from imagine_models.assembly.describe import KitDescription, PartDescription, describe_kit
from imagine_models.geometry.mesh import Array, Mesh, joined, moved
from imagine_models.geometry.proximity import nearest_faces, spread_out
from imagine_models.geometry.surface import face_normals, moments, sample_surface
from imagine_models.geometry.welding import tidied
from imagine_models.geometry.winding import closed_faces, wound_outwards

FACE_BUDGET = 4000  # for the whole kit: about where triangles cost as much as the picture's pixels
FEWEST_FACES = 64
FINEST, DETAIL = 2**-19, 0.004  # in the kit's unit: vertices that are the same, and that the picture cannot tell apart
# The simplifier's aggressiveness. Gently, it stops near an error of 0.002; firmly, it gets within reach of the budget.
GENTLY, FIRMLY = 2.5, 4.0
CORNERS, PROBES = 64, 160  # vertices and surface samples by which a part feels others
PADS, SHALLOW = 10, 0.012  # points on each of a part's six ends, and how far within its box an end may lie
REACH = 0.05  # how far from a part its nearest points are known exactly, in the kit's unit
CELL, MOST_CELLS = 0.02, 16000


class Surfaces(NamedTuple):
    """For drawing: part `owner[f]` has face f; its faces and vertices start at `first_face` and `first_vertex`.

    A `closed` face cannot be seen from behind.
    """

    vertices: Array
    faces: Array
    normals: Array
    owner: Array
    first_face: Array
    first_vertex: Array
    closed: Array


class Bodies(NamedTuple):
    """For touching. `feelers` (N, CORNERS + PROBES, 3) lie on each part, and `cores` (N, PROBES, 3) just inside it.

    `pads` (N, 6, PADS, 3) lie on its ends along each axis, the low one first; that is where it joins other parts.

    A part's grid has `shape` nodes, `cell` apart, REACH beyond its box of half size `half`; its nodes start at
    `first_node` in `nearest` (a face of `corners` and `normals`) and `distance`. Only a `solid` has an inside.
    """

    feelers: Array
    cores: Array
    pads: Array
    support: Array
    half: Array
    shape: Array
    cell: Array
    first_node: Array
    nearest: Array
    distance: Array
    corners: Array
    normals: Array
    solid: Array
    centroid: Array
    spread: Array
    area: Array
    group: Array


@dataclass(frozen=True)
class Scene:
    """`meshes` are the parts as they were given."""

    meshes: Sequence[Mesh]
    kit: KitDescription
    surfaces: Surfaces
    bodies: Bodies


def framed(mesh: Mesh, shape: PartDescription, unit: float) -> Mesh:
    """The part in its own frame and the kit's unit."""
    return Mesh(moved(mesh.vertices, shape.frame_from_mesh) / unit, mesh.faces)


def detailed(mesh: Mesh, shape: PartDescription, unit: float) -> Mesh:
    """The `framed` part, welded and wound outwards, with all its faces."""
    return wound_outwards(tidied(framed(mesh, shape, unit), FINEST))


def _light(mesh: Mesh, shape: PartDescription, unit: float, budget: int) -> Mesh:
    """The part in its frame, wound outwards, with as near to `budget` faces as leaves its shape alone."""
    half = shape.size / unit / 2
    light = tidied(framed(mesh, shape, unit), np.clip(half / 4, FINEST, DETAIL) if len(mesh.faces) > budget else FINEST)
    for excess, count, aggressiveness in ((1.3, budget, GENTLY), (4, 3 * budget, FIRMLY)):
        if len(light.faces) > excess * budget:
            vertices, faces = fast_simplification.simplify(light.vertices, light.faces, None, count, aggressiveness)
            simple = Mesh(vertices.clip(-half, half), faces.astype(np.int64))
            # Simplifying can tear a mesh of many open patches, and that shows in the area.
            before, after = (face_normals(each.vertices, each.faces)[1].sum() for each in (light, simple))
            light = simple if abs(after - before) < 0.03 * before else light
    return wound_outwards(light)


def _pads(mesh: Mesh, normals: Array, areas: Array, half: Array) -> Array:
    """Points on the faces that look along each axis from its very end, or from as near to it as any do."""
    centres, pads = mesh.vertices[mesh.faces].mean(1), []
    for axis, sign in product(range(3), (-1, 1)):
        depths = half[axis] - sign * centres[:, axis]
        outermost = np.exp(-((depths / min(SHALLOW, half[axis] / 2)) ** 2)) + 1e-9 / (1e-3 + depths) ** 2
        weights = areas * outermost * (normals[:, axis] ** 2 + 1e-6)
        pads.append(sample_surface(mesh.vertices, mesh.faces, weights, PADS)[0])
    return np.array(pads)


def _body(mesh: Mesh, half: Array) -> dict[str, Array]:
    normals, areas = face_normals(mesh.vertices, mesh.faces)
    corners = mesh.vertices[mesh.faces]
    points, faces = sample_surface(mesh.vertices, mesh.faces, areas, 20 * PROBES)
    volume = np.linalg.det(corners).sum() / 6
    solid = np.linalg.norm(areas @ normals) < 0.3 * areas.sum() and volume > 2e-4 * areas.sum()
    depth = min(0.7 * volume / areas.sum(), 0.012) if solid else 0.0
    extent = 2 * (half + REACH)
    shape = np.ceil(extent / max(CELL, (extent.prod() / MOST_CELLS) ** (1 / 3))).astype(np.int64) + 1
    cell = extent / (shape - 1)
    seeds = np.concatenate([points, corners.mean(1)]), np.concatenate([faces, np.arange(len(corners))])
    nearest, distance = nearest_faces(corners, *seeds, -half - REACH, cell, shape)
    centroid, covariance = moments(mesh.vertices, mesh.faces, areas)
    variances, axes = np.linalg.eigh(covariance)
    return {
        "feelers": np.concatenate([spread_out(mesh.vertices, CORNERS), spread_out(points[::3].copy(), PROBES)]),
        "cores": points[::20] - depth * normals[faces[::20]],
        "pads": _pads(mesh, normals, areas, half),
        "half": half, "shape": shape, "cell": cell, "nearest": nearest, "distance": distance, "corners": corners,
        "normals": normals, "solid": np.array(solid), "centroid": centroid, "area": areas.sum(),
        "spread": axes * np.sqrt(np.abs(variances)) @ axes.T,
    }  # fmt: skip


def _starts(counts: Sequence[int]) -> Array:
    return np.cumsum([0, *counts])


def build_scene(meshes: Sequence[Mesh]) -> Scene:
    kit = describe_kit(meshes)
    shares = np.sqrt([shape.area for shape in kit.shapes])
    budgets = np.maximum(FACE_BUDGET * shares / shares.sum(), FEWEST_FACES).astype(int)
    made = {}
    for mesh, shape, budget in zip(meshes, kit.shapes, budgets, strict=True):
        if mesh not in made:
            light = _light(mesh, shape, kit.unit, budget)
            made[mesh] = light, _body(light, shape.size / kit.unit / 2)
    lights, bodies = zip(*(made[mesh] for mesh in meshes), strict=True)

    whole, counts = joined(lights), [len(light.faces) for light in lights]
    first_face, first_vertex = _starts(counts), _starts([len(light.vertices) for light in lights])
    ragged = ("nearest", "distance", "corners", "normals")
    packed = {name: (np.concatenate if name in ragged else np.array)([b[name] for b in bodies]) for name in bodies[0]}
    nodes = [len(body["nearest"]) for body in bodies]
    packed["nearest"] += np.repeat(first_face[:-1], nodes).astype(np.int32)
    owner = np.repeat(np.arange(len(lights), dtype=np.int32), counts)
    return Scene(
        meshes,
        kit,
        Surfaces(whole.vertices, whole.faces, packed["normals"], owner, first_face, first_vertex, closed_faces(whole)),
        Bodies(**packed, support=kit.support.astype(float), first_node=_starts(nodes), group=kit.group),
    )
