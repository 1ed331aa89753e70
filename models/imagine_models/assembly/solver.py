"""Parts and a picture to an assembly: the stages of the method, top to bottom."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from imagine_models.assembly.checks import check
from imagine_models.assembly.comparison import distinct
from imagine_models.assembly.confidence import HEATS, confidences, part_signs
from imagine_models.assembly.describe import describe_kit
from imagine_models.assembly.energy import Candidates, Judge
from imagine_models.assembly.evidence import gather_evidence
from imagine_models.assembly.graph import structure_graphs
from imagine_models.assembly.inputs import FEATURE_INPUTS, GRAPH_INPUTS, picture_inputs, without
from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.matcher import match
from imagine_models.assembly.physics import find_contacts, new_contacts
from imagine_models.assembly.prior import BOX
from imagine_models.assembly.proposer import Proposer
from imagine_models.assembly.reading import Reading, read_picture
from imagine_models.assembly.scene import build_scene
from imagine_models.assembly.search import BUDGETS, Search
from imagine_models.assembly.solution import Alternative, Notice, Picture, Request, Solution
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array, Mesh, joined, moved, rigid
from imagine_models.geometry.turns import TURNS
from imagine_models.runtime import Models

Progress = Callable[[str, float], None]
ALTERNATIVES, REALLY_DIFFERENT = 3, 0.15
MISMATCH = 0.62  # image agreement below which the picture more likely shows something else


@dataclass
class Clock:
    """Reports each stage as it starts, and keeps its time."""

    progress: Progress
    timings: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str, fraction: float) -> Iterator[None]:
        self.progress(name, fraction)
        began = time.perf_counter()
        yield
        self.timings[name] = self.timings.get(name, 0) + time.perf_counter() - began


@dataclass(frozen=True)
class Attempt:
    """A finished search with its ranked `pool`. The world's origin lies at `origin` in the search's own space."""

    search: Search
    pool: Candidates
    origin: Array


def attempt(meshes: Sequence[Mesh], reading: Reading, models: Models, request: Request, clock: Clock) -> Attempt:
    with clock.stage("describe", 0.1):
        kit = describe_kit(meshes)
        scene = build_scene(meshes, kit)
    with clock.stage("match", 0.15):
        matching = match(kit.outlines, kit.group, reading.prior)
        seen, blind = picture_inputs(reading.prior, matching), "picture" in request.without
        seen = without(seen, GRAPH_INPUTS) if blind or "graph" in request.without else seen
        seen = without(seen, FEATURE_INPUTS) if blind or "features" in request.without else seen
        evidence = gather_evidence(reading)
        judge, proposer = (
            Judge(scene, reading, evidence, matching.diagonal, float(not blind)),
            Proposer(models, kit, seen),
        )

    # The networks work about the object's centre, and users about the point of the floor below it.
    origin = np.array([0, -reading.prior.view[BOX][1] * matching.diagonal / 2, 0])
    given, pinned = np.tile(np.eye(4), (len(meshes), 1, 1)), np.isin(np.arange(len(meshes)), list(request.pinned))
    for part, pose in request.pinned.items():
        given[part] = pose @ np.linalg.inv(kit.shapes[part].frame_from_mesh)
        given[part, :3, 3] = given[part, :3, 3] / kit.unit + origin
    budget = BUDGETS[request.effort]
    budget = replace(budget, rounds=()) if "search" in request.without else budget.for_parts(len(meshes))
    search = Search(judge, proposer, given, pinned, budget, "refinement" not in request.without)
    with clock.stage("search", 0.2), ThreadPoolExecutor(models.threads) as threads:
        rng = np.random.default_rng(request.seed)
        pool = search.run(rng, threads, lambda done: clock.progress("search", 0.2 + 0.7 * done))
    return Attempt(search, pool, origin)


def world_poses(meshes: Sequence[Mesh], found: Attempt, row: int) -> tuple[Array, Array]:
    """A candidate's poses for the meshes as given, standing centred on y = 0 unless parts are pinned; and its origin."""
    kit, poses, origin = found.search.judge.scene.kit, found.pool.poses[row], found.origin
    poses = rigid(poses[:, :3, :3], poses[:, :3, 3] * kit.unit) @ [shape.frame_from_mesh for shape in kit.shapes]
    if not found.search.pinned.any():
        vertices = [moved(mesh.vertices, pose).T for mesh, pose in zip(meshes, poses, strict=True)]
        low, high = np.min([v.min(1) for v in vertices], 0), np.max([v.max(1) for v in vertices], 0)
        origin = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2]) / kit.unit
    poses[:, :3, 3] -= origin * kit.unit
    return poses, origin


def conclude(meshes: Sequence[Mesh], found: Attempt, models: Models, clock: Clock) -> Solution:
    judge, pool = found.search.judge, found.pool
    scene, best, unit = judge.scene, pool.poses[0], judge.scene.kit.unit
    poses, origin = world_poses(meshes, found, 0)
    contacts = new_contacts(len(meshes))
    find_contacts(scene.bodies, best, np.ones(len(meshes), bool), contacts)
    labels = tuple(LABELS[label] for label in found.search.proposer.labels)
    initial, refined = structure_graphs(scene, best, contacts, labels, judge.reading.prior, origin)
    checks = check(scene, best, contacts, judge.evidence, pool.looks[0])
    chances, chance = confidences(part_signs(judge, pool), models.calibration)

    rivals = distinct(scene.bodies, pool.poses, REALLY_DIFFERENT, ALTERNATIVES + 1)[1:]
    odds = np.exp((pool.energy[0] - pool.energy[rivals]) / HEATS[-1])
    shares = np.minimum(chance * odds, (1 - chance) * odds / (1 + odds.sum()))
    alternatives = (
        Alternative(world_poses(meshes, found, row)[0], float(share)) for row, share in zip(rivals, shares, strict=True)
    )

    yaw, pitch, roll, perspective, keystone, scale, x, y = map(float, judge.camera(pool))
    target = tuple(-origin * unit)
    camera = judge.reading.crop.uncut(
        Camera(yaw, pitch, roll, perspective / unit, keystone, scale / unit, x, y, target)
    )
    warnings = []
    if checks.image_agreement < MISMATCH:
        detail = "No way of joining these parts looks like the picture. Check that it shows this object, whole."
        warnings.append(Notice("picture_mismatch", detail))
    return Solution(poses, labels, chances, chance, (), (), tuple(alternatives), initial, refined, camera, checks,
                    tuple(warnings), clock.timings)  # fmt: skip


def solve(
    meshes: Sequence[Mesh],
    picture: Picture,
    models: Models,
    request: Request | None = None,
    progress: Progress | None = None,
) -> Solution:
    """Pose meshes, which share one unit, as the picture shows them. The same arguments give the same answer."""
    clock = Clock(progress or (lambda stage, fraction: None))
    with clock.stage("extract", 0.0):
        reading = read_picture(picture, models.extractor)
    found = attempt(meshes, reading, models, request or Request(), clock)
    with clock.stage("conclude", 0.95):
        return conclude(meshes, found, models, clock)


def warm_up(models: Models) -> None:
    """Compile every kernel and run every network once, on a few boards."""
    side = Mesh(np.array([[-1.0, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]), np.array([[0, 1, 2], [0, 2, 3]]))
    cube = joined(
        [
            side.moved(rigid(turn, np.zeros(3)))
            for turn in TURNS[np.unique(TURNS[:, :, 2], axis=0, return_index=True)[1]]
        ]
    )
    boards = [Mesh(cube.vertices * (1, 0.05, depth), cube.faces) for depth in (0.5, 0.5, 0.8)]
    solve(boards, Picture(np.full((64, 64, 3), 255, np.uint8)), models, Request("fast"))
