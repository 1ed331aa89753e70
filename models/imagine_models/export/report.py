"""The solver's answer in the user's terms: their names, their files' coordinates and their picture's pixels."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.assembly.solution import Node, Solution, StructureGraph
from imagine_models.export.order import assembly_order
from imagine_models.export.placed import Placed
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array
from imagine_models.io.parts import Kit, Part
from imagine_models.io.picture import Window
from imagine_models.options import Options
from imagine_models.result import METRES, Accuracy, AssemblyResult, FittedCamera, Graph

SHAPE_DECIMALS = 4  # of a metre: a node's coarse shape is most of the result's bytes


def placed_parts(kit: Kit, solution: Solution) -> list[Placed]:
    return [
        Placed(part, solution.poses[index], solution.labels[index], float(solution.confidences[index]))
        for index, part in enumerate(kit.parts)
        if index not in solution.unplaced
    ]


def report(
    kit: Kit, solution: Solution, window: Window, options: Options, reference: Accuracy | None
) -> AssemblyResult:
    """With `timings` as the solver gave them, and `model` empty."""
    placed, metres = placed_parts(kit, solution), METRES[kit.units.unit]
    refined = _graph(solution.refined, kit)
    result = {
        "parts": [
            _source(one.part)
            | _pose(one.part, one.pose)
            | {"label": one.label, "confidence": one.confidence, "size": one.size.tolist()}
            | {"pinned": one.part.name in options.pinned}
            for one in placed
        ],
        "confidence": solution.confidence,
        "unplaced": [_source(kit.parts[index]) for index in solution.unplaced],
        "missing": [_box(node) | {"node": node.id} for node in solution.initial.nodes if node.id in solution.missing],
        "order": assembly_order(placed, refined.pairs("contact")),
        "alternatives": [
            {"confidence": other.confidence, "parts": _poses(kit.parts, other.poses, solution.unplaced)}
            | {"camera": _fitted(other.camera, window)}
            for other in solution.alternatives
        ],
        "graph": {"initial": _graph(solution.initial, kit), "refined": refined},
        "metrics": {name: np.asarray(value).item() for name, value in asdict(solution.checks).items()}
        | {"reference": reference},
        "unit": kit.units.unit,
        "unit_source": kit.units.source,
        "metres_per_unit": metres,
        "camera": _fitted(solution.camera, window),
        "warnings": [*kit.notices, *map(asdict, solution.warnings)],
        "timings": dict(solution.timings),
        "model": {},
    }
    return AssemblyResult.model_validate(result)


def camera_of(fitted: FittedCamera) -> Camera:
    return Camera(**{field.name: getattr(fitted, field.name) for field in fields(Camera)})


def _source(part: Part) -> dict[str, Any]:
    return {"name": part.name, "file": part.file, "unit_scale": part.unit_scale}


def _pose(part: Part, world_from_shape: Array) -> dict[str, Any]:
    matrix = world_from_shape @ np.linalg.inv(part.file_from_shape)
    return {
        "name": part.name,
        "matrix": [*matrix[:3].tolist(), [0, 0, 0, 1]],
        "translation": matrix[:3, 3].tolist(),
        "rotation_xyzw": Rotation.from_matrix(matrix[:3, :3], assume_valid=True).as_quat(canonical=True).tolist(),
    }


def _poses(parts: Sequence[Part], poses: Array, unplaced: Sequence[int]) -> list[dict[str, Any]]:
    return [_pose(part, poses[index]) for index, part in enumerate(parts) if index not in unplaced]


def _box(node: Node) -> dict[str, Any]:
    return {"label": node.label, "center": node.center.tolist(), "size": node.size.tolist()}


def _graph(graph: StructureGraph, kit: Kit) -> Graph:
    decimals = SHAPE_DECIMALS + round(np.log10(METRES[kit.units.unit]))
    nodes = [
        _box(node)
        | {"id": node.id, "shape": node.shape.astype(float).round(decimals).tolist(), "status": node.status}
        | {"part": None if node.part is None else kit.parts[node.part].name}
        for node in graph.nodes
    ]
    return Graph.model_validate({"nodes": nodes, "edges": list(map(vars, graph.edges))})


def _fitted(camera: Camera, window: Window) -> dict[str, Any]:
    camera, (width, height) = window.to_user(camera), window.size
    return asdict(camera) | {
        "width": width,
        "height": height,
        "projection": camera.screen_from_world.tolist(),
        "position": camera.eye.tolist() if camera.perspective else None,
    }
