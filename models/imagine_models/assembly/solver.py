"""Parts and a picture to an assembly: the stages of the method, top to bottom."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from imagine_models import Progress
from imagine_models.assembly.attempt import Attempt, attempt, only
from imagine_models.assembly.checks import check, confirmed_contacts
from imagine_models.assembly.clock import Clock
from imagine_models.assembly.comparison import QUARTERS, distinct
from imagine_models.assembly.confidence import MISMATCH, MOST_MISSING, confidences, rival_chances
from imagine_models.assembly.graph import structure_graphs
from imagine_models.assembly.inventory import missing_nodes, without_spares
from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.marks import NO_MARKS, coinciding
from imagine_models.assembly.reading import extract
from imagine_models.assembly.scene import build_scene
from imagine_models.assembly.solution import Alternative, Notice, Picture, Request, Solution, StructureGraph
from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.runtime import Models

ALTERNATIVES, REALLY_DIFFERENT = 3, 0.15  # some part must lie this far off, in the kit's unit


def solve(
    meshes: Sequence[Mesh],
    picture: Picture,
    models: Models,
    request: Request | None = None,
    progress: Progress | None = None,
) -> Solution:
    """Pose meshes, which share one unit, as the picture shows them. The same arguments give the same answer."""
    clock, asked = Clock(progress) if progress else Clock(), request or Request()
    with ThreadPoolExecutor(models.threads) as threads:
        reads, builds = threads.submit(extract, picture, models.extractor), threads.submit(build_scene, meshes)
        with clock.stage("extract", 0.0):
            reading = reads.result()
        with clock.stage("describe", 0.05):
            scene = builds.result()

    def attempt_with(parts: Array) -> Attempt:
        return attempt([meshes[part] for part in parts], reading, models, only(asked, parts), clock)

    found, kept = attempt(meshes, reading, models, asked, clock, scene), np.arange(len(meshes))
    if asked.allow_spare:
        found, kept = without_spares(found, attempt_with)
    with clock.stage("conclude", 0.95):
        solution = _renumbered(conclude(found, models), kept, len(meshes))
    return replace(solution, timings=clock.timings)


def conclude(found: Attempt, models: Models) -> Solution:
    """The answer, with its graphs, checks, confidence and alternatives."""
    judge, pool = found.search.judge, found.pool
    scene, best = judge.scene, pool.poses[0]
    poses, origin = found.world_poses(0)
    contacts = confirmed_contacts(scene, best)
    names = np.where(found.searched, found.search.proposer.labels, LABELS.index("hardware"))
    labels = tuple(LABELS[name] for name in names)
    initial, refined = structure_graphs(scene, best, contacts, labels, judge.reading.prior, origin)
    checks = check(scene, best, contacts, judge.evidence, pool.looks[0])
    camera = found.world_camera(0, origin)
    missing = missing_nodes(found, initial, camera)
    agreement = min(checks.image_agreement, MISMATCH if len(missing) > MOST_MISSING else 1)
    chances, chance = confidences(found, models.calibration, agreement)

    rivals = distinct(scene.bodies, pool.poses, REALLY_DIFFERENT, ALTERNATIVES + 1, QUARTERS)[1:]
    shares = rival_chances(chance, pool.energy[rivals] - pool.energy.min())
    alternatives = [_alternative(found, row, share) for row, share in zip(rivals, shares, strict=True)]

    warnings = []
    if agreement <= MISMATCH:
        detail = "No way of joining these parts looks like the picture. Check that it shows this object, whole."
        warnings.append(Notice("picture_mismatch", detail))
    if found.guessed.any():
        detail = f"{found.guessed.sum()} fasteners fit no hole in the other parts, so their places are guesses."
        warnings.append(Notice("hardware_unlocated", detail))
    return Solution(
        poses=poses,
        labels=labels,
        confidences=chances,
        confidence=chance,
        unplaced=(),
        missing=missing,
        alternatives=tuple(alternatives),
        initial=initial,
        refined=refined,
        camera=judge.reading.crop.uncut(camera),
        checks=checks,
        warnings=tuple(warnings),
        timings={},
    )


def _alternative(found: Attempt, row: int, chance: float) -> Alternative:
    poses, origin = found.world_poses(row)
    return Alternative(poses, chance, found.search.judge.reading.crop.uncut(found.world_camera(row, origin)))


def _renumbered(solution: Solution, kept: Array, count: int) -> Solution:
    """The solution for the `kept` parts as one for all `count`, the others being unplaced."""
    placed, rows = np.isin(np.arange(count), kept), np.searchsorted(kept, np.arange(count)).clip(max=len(kept) - 1)

    def graph(old: StructureGraph) -> StructureGraph:
        nodes = (node if node.part is None else replace(node, part=int(kept[node.part])) for node in old.nodes)
        return replace(old, nodes=tuple(nodes))

    return replace(
        solution,
        poses=solution.poses[rows],
        labels=tuple(
            solution.labels[row] if is_placed else "other" for row, is_placed in zip(rows, placed, strict=True)
        ),
        confidences=solution.confidences[rows] * placed,
        unplaced=tuple(np.flatnonzero(~placed).tolist()),
        alternatives=tuple(replace(other, poses=other.poses[rows]) for other in solution.alternatives),
        initial=graph(solution.initial),
        refined=graph(solution.refined),
    )


def warm_up(models: Models) -> None:
    """Compile every kernel and run every network once, on a few boards."""
    import trimesh  # slow to import, and not needed to solve

    boxes = [trimesh.creation.box((1, 0.05, depth)) for depth in (0.5, 0.5, 0.8)]
    boards = [Mesh(np.array(box.vertices), np.array(box.faces)) for box in boxes]
    solve(boards, Picture(np.full((64, 64, 3), 255, np.uint8)), models, Request("fast"))
    coinciding(NO_MARKS, NO_MARKS)  # which `fast` does without
