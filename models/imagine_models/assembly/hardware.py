"""Screws, dowels, cams, washers and nuts. No picture locates them, so they skip the search and go in afterwards."""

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

# Lengths and widths in the kit's unit: a turned part this small is a fastener, or if holes wait for it, this small.
TINY, SMALL = (0.12, 0.024), (0.2, 0.045)
SLENDER = 2.0  # a pin is so much longer than wide; a cam is not
FIT, MADE_FOR = 0.35, 0.12  # the shares by which a hole's radius may differ from a shank's: at most, and by design
BORED = 0.22  # likewise for a ring's: a thread's core passes, and the next size of screw does not
HEADED, KNOB = 1.25, 2.5  # one end so much wider than the other is a head, or too wide for one


@dataclass(frozen=True)
class Fastener:
    """In its own frame: `tip` is a unit vector, and the shank begins at `shoulder` along it."""

    tip: Array
    shoulder: float
    radius: float
    length: float
    headed: bool


def _axes(kit: KitDescription) -> Array:
    """The axis (N, 3) about which each part is round or hexagonal, or zero."""
    return np.eye(4, 3)[[shape.axis for shape in kit.shapes]]


def _measure(scene: Scene, part: int) -> Fastener:
    kit = scene.kit
    vertices, axis = framed(scene.meshes[part], kit.shapes[part], kit.unit).vertices, _axes(kit)[part]
    along = vertices @ axis
    radii = np.linalg.norm(vertices - along[:, None] * axis, axis=1)
    sign = -1 if radii[along > 0].max(initial=0) > radii[along < 0].max(initial=0) else 1
    along = sign * along
    shank = radii[along > 0].max(initial=1e-9)  # a flat disc or a spike has none
    head = radii > HEADED * shank
    # A dowel goes half way in, and a cam all the way.
    shoulder = along[head].max() if head.any() else along.min() * (along.max() < SLENDER * shank)
    return Fastener(sign * axis, shoulder, shank, np.ptp(along), bool(head.any()))


def _holes(scene: Scene, parts: Array) -> list[tuple[int, Hole]]:
    """Those of the chosen parts (N,), each in its part's frame."""
    kit, hosts = scene.kit, np.flatnonzero(parts).tolist()
    shapes = {scene.meshes[part]: kit.shapes[part] for part in hosts}
    drilled = {mesh: find_holes(detailed(mesh, shape, kit.unit)) for mesh, shape in shapes.items()}
    return [(part, hole) for part in hosts for hole in drilled[scene.meshes[part]]]


def _misfit(hole: Hole, pin: Fastener) -> float:
    return abs(np.log(hole.radius / pin.radius))


def _rings(scene: Scene, parts: Array) -> dict[int, Hole]:
    """The washers and nuts among some turned parts (N,), with their bores."""
    rings = {}
    for part, bore in _holes(scene, parts):
        if _measure(scene, part).length < bore.radius * (1 if scene.kit.round_axes[part].any() else 4):
            rings[part] = bore
    return rings


def fasteners(scene: Scene, labels: Array) -> Array:
    """Which parts (N,) are tiny pins, specks of hardware, or small turned parts that each have a hole drilled for them
    or go on such a screw.

    The network's `labels` keep out stubby legs, bar handles and knobs.
    """
    kit, axes = scene.kit, _axes(scene.kit)
    sizes = np.array([shape.size for shape in kit.shapes]) / kit.unit
    spans = np.column_stack([(sizes * axes).max(1), (sizes * (1 - axes)).max(1)])
    (length, width), tiny, small = spans.T, (spans < TINY).all(1), (axes.sum(1) > 0) & (spans < SMALL).all(1)
    visible = np.isin(labels, [LABELS.index("leg"), LABELS.index("handle")]) & (width > TINY[1] / 2)
    likely = tiny & np.where(length > SLENDER * width, ~visible, labels == LABELS.index("hardware"))
    alike = kit.kind[:, None] == kit.kind
    loose = 2 * (alike & likely).sum(1) >= alike.sum(1)
    if (doubtful := small & ~loose & (labels != LABELS.index("handle"))).any():
        holes = _holes(scene, ~small)
        for kind in np.unique(kit.kind[doubtful]):
            pin = _measure(scene, int(np.argmax(doubtful & alike[kind])))
            socket = pin.length / 4 * visible[kind]  # a leg only stands in one, and a dowel is sunk
            waiting = sum(_misfit(hole, pin) < MADE_FOR and hole.depth > socket for _, hole in holes)
            loose[alike[kind]] = waiting >= alike[kind].sum() and width[kind] < 2 * KNOB * pin.radius
        pins = [_measure(scene, part) for part in np.flatnonzero(loose & small).tolist()]
        for part, bore in _rings(scene, doubtful).items():
            loose[part] |= any(pin.headed and _misfit(bore, pin) < BORED for pin in pins)
    return loose


def _in_line(one: Hole, other: Hole, within: float) -> bool:
    offset = other.mouth - one.mouth
    along = offset @ one.inward
    return bool(abs(along) < within and np.linalg.norm(offset - along * one.inward) < 2 * one.radius)


def _merit(pin: Fastener, host: int, hole: Hole, holes: Sequence[tuple[int, Hole]]) -> float:
    """A dowel belongs where two parts' holes meet; a screw in the open end of a hole that leads on to another part."""
    others = [other for part, other in holes if part != host]
    meets = any(_in_line(hole, other, 2 * hole.radius) for other in others)
    leads_on = any(_in_line(hole, other, pin.length) for other in others)
    return (leads_on - 2 * meets if pin.headed else meets) - _misfit(hole, pin)


def _play(pin: Fastener, hole: Hole, holes: Sequence[tuple[int, Hole]]) -> float:
    """How far a dowel stands out past its middle, since the hole that meets this one is deeper or shallower."""
    facing = (other for _, other in holes if other is not hole and _in_line(hole, other, 2 * hole.radius))
    depth = max((other.depth for other in facing), default=0.0)
    fits = not pin.headed and depth > 0 and hole.depth + depth > 0.99 * pin.length
    return pin.length / 2 - np.clip(pin.length / 2, pin.length - depth, hole.depth) if fits else 0.0


def _exit(hole: Hole, reach: float, holes: Sequence[tuple[int, Hole]]) -> Hole | None:
    """The far mouth, where a shank that goes so far into the hole comes out in the open."""
    met = [other for _, other in holes if _in_line(hole, other, reach) and (other.mouth - hole.mouth) @ hole.inward > 0]
    outward = [other for other in met if other.inward @ hole.inward < 0]
    return max(outward, key=lambda other: other.mouth @ hole.inward) if 2 * len(outward) > len(met) else None


def _take(rings: dict[int, Hole], pin: Fastener) -> int | None:
    """Of some washers or nuts, the one whose bore suits a screw best, which is then no longer among them."""
    misfits = {part: _misfit(bore, pin) for part, bore in rings.items() if pin.headed}
    ring = min((part for part in misfits if misfits[part] < BORED), key=misfits.__getitem__, default=None)
    if ring is not None:
        del rings[ring]
    return ring


def _seated(fastener: Fastener, hole: Hole, proud: float) -> Array:
    turn = Rotation.align_vectors(hole.inward, fastener.tip)[0].as_matrix()
    return rigid(turn, hole.mouth - (fastener.shoulder + proud) * hole.inward)


def fill_holes(scene: Scene, poses: Array, loose: Array) -> dict[int, Array]:
    """Poses for those `loose` fasteners that find a free hole of their size in the other parts, as posed.

    A washer goes under the head of a screw that fits it, and where its end stands out, a spare one and a nut.
    """
    kind, turned = scene.kit.kind, loose & _axes(scene.kit).any(1)
    holes = [(part, hole.moved(poses[part])) for part, hole in _holes(scene, ~loose)]
    pins = {part: _measure(scene, part) for part in np.flatnonzero(turned).tolist()}
    rings = _rings(scene, turned)
    washers = {part: bore for part, bore in rings.items() if scene.kit.round_axes[part].any()}
    nuts = {part: bore for part, bore in rings.items() if part not in washers}
    turned[list(rings)] = False
    placed, taken, ends = {}, list[Hole](), list[tuple[Fastener, Hole]]()

    def thread(rings: dict[int, Hole], pin: Fastener, hole: Hole, proud: float) -> float:
        """Put one of `rings` on what stands so `proud` of a hole. Returns how proud that then is."""
        if (ring := _take(rings, pin)) is not None:
            proud += pins[ring].length
            placed[ring] = _seated(pins[ring], hole, proud)
        return proud

    for first in np.unique(kind[turned]):
        parts = np.flatnonzero(turned & (kind == first)).tolist()
        pin = pins[parts[0]]
        fitting = [(host, hole) for host, hole in holes if _misfit(hole, pin) < FIT]
        fitting.sort(key=lambda pair: -_merit(pin, pair[0], pair[1], holes))
        free = (hole for _, hole in fitting if not any(_in_line(used, hole, pin.length) for used in taken))
        for part, hole in zip(parts, free, strict=False):
            proud = thread(washers, pin, hole, _play(pin, hole, holes))
            placed[part] = _seated(pins[part], hole, proud)
            taken.append(hole)
            if far := _exit(hole, pin.length / 2 - pin.shoulder - proud - pin.radius, holes):
                ends.append((pin, far))
    for pin, far in ends:
        thread(nuts, pin, far, thread(washers, pin, far, 0.0))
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
