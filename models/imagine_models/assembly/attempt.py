"""One search for the poses of a set of parts, from describing them to a pool of assemblies."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from imagine_models.assembly.clock import Clock
from imagine_models.assembly.energy import Candidates, Judge
from imagine_models.assembly.evidence import gather_evidence
from imagine_models.assembly.fasteners import fasteners
from imagine_models.assembly.hardware import with_fasteners
from imagine_models.assembly.inputs import FEATURE_INPUTS, GRAPH_INPUTS
from imagine_models.assembly.prior import BOX
from imagine_models.assembly.proposer import Proposer
from imagine_models.assembly.reading import Reading
from imagine_models.assembly.scene import Scene, build_scene
from imagine_models.assembly.search import BUDGETS, Budget, Search
from imagine_models.assembly.solution import Request
from imagine_models.assembly.stages import Stage
from imagine_models.errors import InputError
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array, Mesh, moved, rigid
from imagine_models.runtime import Models

# In the kit's unit: pinned parts farther than this outside the imagined object say that it lies elsewhere.
MARGIN = 0.25


@dataclass(frozen=True)
class Attempt:
    """A search's `pool`: its answer, then the rivals. The world's origin lies at `origin` in its space.

    Of the fasteners, which were put in afterwards, `seated` (N,) found a hole and `guessed` (N,) did not.
    """

    search: Search
    pool: Candidates
    origin: Array
    seated: Array
    guessed: Array

    @property
    def searched(self) -> Array:
        return ~(self.seated | self.guessed)

    def world_poses(self, row: int) -> tuple[Array, Array]:
        """A candidate's poses for the meshes as given, centred on the floor unless parts are pinned; and its origin."""
        scene, poses, origin = self.search.judge.scene, self.pool.poses[row], self.origin
        kit = scene.kit
        poses = rigid(poses[:, :3, :3], poses[:, :3, 3] * kit.unit) @ [shape.frame_from_mesh for shape in kit.shapes]
        if not self.search.pinned.any():
            vertices = [moved(mesh.vertices, pose).T for mesh, pose in zip(scene.meshes, poses, strict=True)]
            low, high = np.min([v.min(1) for v in vertices], 0), np.max([v.max(1) for v in vertices], 0)
            origin = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2]) / kit.unit
        poses[:, :3, 3] -= origin * kit.unit
        return poses, origin

    def world_camera(self, row: int, origin: Array) -> Camera:
        """A candidate's camera in the extractor's crop, for its `world_poses` and their origin."""
        judge = self.search.judge
        unit = judge.scene.kit.unit
        yaw, pitch, roll, perspective, keystone, scale, x, y, aside = map(float, judge.camera(self.pool[[row]]))
        return Camera(yaw, pitch, roll, perspective / unit, keystone, scale / unit, x, y, tuple(-origin * unit), aside)


def only(request: Request, parts: Array) -> Request:
    """The request for some of its parts, which are numbered afresh."""
    return replace(request, pinned={new: request.pinned[old] for new, old in enumerate(parts) if old in request.pinned})


def _budget(request: Request, count: int, device: str) -> Budget:
    budget = BUDGETS[request.effort].for_parts(count)
    if device == "cuda":
        budget = replace(budget, batches=1, samples=budget.batches * budget.samples)
    if Stage.second_opinion in request.without:
        budget = replace(budget, finalists=1)
    return replace(budget, rounds=()) if Stage.search in request.without else budget


def _origin(given: Array, pinned: Array, proposer: Proposer) -> Array:
    """The networks work about the object's centre, and users about the floor below it, unless their pins say not."""
    kit, matching = proposer.kit, proposer.matching
    box = proposer.prior.view[BOX] * matching.diagonal
    origin = np.array([0, -box[1] / 2, 0])
    if (np.abs(given[pinned, :3, 3] + origin) < box / 2 + MARGIN).all():
        return origin
    part = int(np.argmax(pinned * np.array([shape.area for shape in kit.shapes])))
    expected = matching.rows[part, 5:8] if matching.node[part] >= 0 else proposer.context["starts"][0, part]
    return expected - given[part, :3, 3]


def _prepare(scene: Scene, reading: Reading, models: Models, request: Request, clock: Clock) -> tuple[Search, Array]:
    kit, count = scene.kit, len(scene.kit.shapes)
    with clock.stage("match", 0.15):
        blind = Stage.picture in request.without
        withheld = GRAPH_INPUTS * (blind or Stage.graph in request.without)
        withheld += FEATURE_INPUTS * (blind or Stage.features in request.without)
        proposer = Proposer(models, kit, reading.prior, withheld)
        judge = Judge(scene, reading, gather_evidence(reading), proposer.matching.diagonal, trust=float(not blind))

    given, pinned = np.tile(np.eye(4), (count, 1, 1)), np.isin(np.arange(count), list(request.pinned))
    for part, pose in request.pinned.items():
        given[part] = pose @ np.linalg.inv(kit.shapes[part].frame_from_mesh)
    given[:, :3, 3] /= kit.unit
    if pinned.any() and np.ptp(given[pinned, :3, 3], axis=0).max() > 2 * count:
        raise InputError("invalid_options", "options.pinned holds parts farther apart than all the parts can reach.")
    origin = _origin(given, pinned, proposer)
    given[:, :3, 3] += origin
    budget = _budget(request, count, models.device)
    return Search(judge, proposer, given, pinned, budget, request.without), origin


def attempt(
    meshes: Sequence[Mesh], reading: Reading, models: Models, request: Request, clock: Clock, scene: Scene | None = None
) -> Attempt:
    """`scene` is that of the meshes, if it is at hand."""
    with clock.stage("describe", 0.1):
        scene = scene or build_scene(meshes)
    search, origin = _prepare(scene, reading, models, request, clock)
    hardware, rng = fasteners(scene, search.proposer.labels), np.random.default_rng(request.seed)
    loose = hardware & ~search.pinned
    if loose.any():
        main = np.flatnonzero(~loose)
        found = attempt([meshes[part] for part in main.tolist()], reading, models, only(request, main), clock)
        with clock.stage("hardware", 0.9):
            pool, guessed = with_fasteners(found.pool, search, hardware, rng)
        seated = loose & ~guessed
        seated[main], guessed[main] = found.seated, found.guessed
        return Attempt(search, pool, found.origin, seated, guessed)
    with clock.stage("search", 0.2), ThreadPoolExecutor(models.threads) as threads:
        pool = search.run(rng, threads, lambda done: clock.progress("search", 0.2 + 0.7 * done))
    return Attempt(search, pool, origin, loose, loose)
