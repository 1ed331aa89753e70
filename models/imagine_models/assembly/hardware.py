"""Screws and dowels. No picture locates them, so they stay out of the search and go into holes afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.assembly.describe import KitDescription
from imagine_models.assembly.energy import Candidates
from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.scene import Scene, detailed, framed
from imagine_models.assembly.search import Search
from imagine_models.geometry.holes import Hole, find_holes
from imagine_models.geometry.mesh import Array, moved, rigid

LONGEST, THICKEST, SLENDER = 0.12, 0.024, 2.0  # a fastener's length and width in the kit's unit, and their least ratio
FIT = 0.35  # the share by which a hole's radius may differ from a shank's
HEADED = 1.25  # one end so much wider than the other is a head


@dataclass(frozen=True)
class Fastener:
    """In its own frame: `tip` is a unit vector, and the shank begins at `shoulder` along it."""

    tip: Array
    shoulder: float
    radius: float
    length: float
    headed: bool


def fasteners(kit: KitDescription, labels: Array) -> Array:
    """Which parts (N,) are small turned pins, and not what the network takes for stubby legs or bar handles."""
    sizes = np.array([shape.size for shape in kit.shapes]) / kit.unit
    length, width = (sizes * kit.round_axes).max(1), (sizes * (1 - kit.round_axes)).max(1)
    visible = np.isin(labels, [LABELS.index("leg"), LABELS.index("handle")]) & (width > THICKEST / 2)
    return (length < LONGEST) & (width < THICKEST) & (length > SLENDER * width) & ~visible


def _measure(scene: Scene, part: int) -> Fastener:
    kit = scene.kit
    vertices, axis = framed(scene.meshes[part], kit.shapes[part], kit.unit).vertices, kit.round_axes[part]
    along = vertices @ axis
    radii = np.linalg.norm(vertices - along[:, None] * axis, axis=1)
    sign = -1 if radii[along > 0].max() > radii[along < 0].max() else 1
    along = sign * along
    shank = radii[along > 0].max()
    head = radii > HEADED * shank
    return Fastener(sign * axis, along[head].max() if head.any() else 0.0, shank, np.ptp(along), bool(head.any()))


def _in_line(one: Hole, other: Hole, within: float) -> bool:
    offset = other.mouth - one.mouth
    along = offset @ one.inward
    return bool(abs(along) < within and np.linalg.norm(offset - along * one.inward) < 2 * one.radius)


def _merit(pin: Fastener, host: int, hole: Hole, holes: Sequence[tuple[int, Hole]]) -> float:
    """A dowel belongs where two parts' holes meet; a screw in the open end of a hole that leads on to another part."""
    others = [other for part, other in holes if part != host]
    meets = any(_in_line(hole, other, 2 * hole.radius) for other in others)
    leads_on = any(_in_line(hole, other, pin.length) for other in others)
    return (leads_on - 2 * meets if pin.headed else meets) - abs(np.log(hole.radius / pin.radius))


def fill_holes(scene: Scene, poses: Array, loose: Array) -> dict[int, Array]:
    """Poses for those `loose` fasteners that find a free hole of their size in the other parts, as posed."""
    kit = scene.kit
    hosts = np.flatnonzero(~loose).tolist()
    shapes = {scene.meshes[part]: kit.shapes[part] for part in hosts}
    drilled = {mesh: find_holes(detailed(mesh, shape, kit.unit)) for mesh, shape in shapes.items()}
    holes = [(part, hole.moved(poses[part])) for part in hosts for hole in drilled[scene.meshes[part]]]
    placed, taken = {}, list[Hole]()
    for kind in np.unique(kit.kind[loose]):
        parts = np.flatnonzero(loose & (kit.kind == kind)).tolist()
        pin = _measure(scene, parts[0])
        fitting = [(host, hole) for host, hole in holes if abs(np.log(hole.radius / pin.radius)) < FIT]
        fitting.sort(key=lambda pair: -_merit(pin, pair[0], pair[1], holes))
        free = (hole for _, hole in fitting if not any(_in_line(used, hole, pin.length) for used in taken))
        for part, hole in zip(parts, free, strict=False):
            own = _measure(scene, part)
            turn = Rotation.align_vectors(hole.inward, own.tip)[0].as_matrix()
            placed[part] = rigid(turn, hole.mouth - own.shoulder * hole.inward)
            taken.append(hole)
    return placed


def with_fasteners(
    pool: Candidates, search: Search, loose: Array, rng: np.random.Generator
) -> tuple[Candidates, Array]:
    """The pool with the `loose` parts (N,) put in: into holes, or else where the network expects them.

    Also returns which (N,) were guessed so.
    """
    scene, guessed = search.judge.scene, loose.copy()

    def widened(array: Array) -> Array:
        wide = np.zeros((len(pool), len(loose), *array.shape[2:]))
        wide[:, ~loose] = array
        return wide

    poses = widened(pool.poses)
    poses[:, loose] = np.eye(4)
    for part, pose in fill_holes(scene, poses[0], loose).items():
        poses[0, part], guessed[part] = pose, False
    if guessed.any():
        tries, surprise = search.proposer.complete(poses[:1], guessed[None], 4, rng)
        poses[0] = tries[np.argmin(search.judge.strain(tries).sum(1) + surprise.sum(1))]
    # In the other candidates each fastener goes along with the part that it is nearest to.
    feelers = np.array([moved(points, pose) for points, pose in zip(scene.bodies.feelers, poses[0], strict=True)])
    for part in np.flatnonzero(loose).tolist():
        host = np.argmin(np.linalg.norm(feelers - poses[0, part, :3, 3], axis=2).min(1) + 1e3 * loose)
        poses[1:, part] = poses[1:, host] @ np.linalg.inv(poses[0, host]) @ poses[0, part]
    return replace(pool, poses=poses, strain=widened(pool.strain), surprise=widened(pool.surprise)), guessed
