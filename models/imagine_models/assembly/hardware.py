"""Seating fasteners. No picture locates them, so they skip the search and go in afterwards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.assembly.energy import Candidates
from imagine_models.assembly.fasteners import (
    NUT,
    WASHER,
    Fastener,
    holes_of,
    measure,
    misfit,
    rings_of,
    threads,
    turned_axes,
)
from imagine_models.assembly.scene import Scene
from imagine_models.assembly.search import Search
from imagine_models.geometry.holes import Hole
from imagine_models.geometry.mesh import Array, moved, rigid

FIT = 0.35  # the most share by which a hole's radius may differ from a shank's
CLAIMED = 9.0  # the merit of a hole for each pinned fastener at it, which outweighs all else


def _in_line(one: Hole, other: Hole, within: float) -> bool:
    offset = other.mouth - one.mouth
    along = offset @ one.inward
    return bool(abs(along) < within and np.linalg.norm(offset - along * one.inward) < 2 * one.radius)


def _merit(pin: Fastener, host: int, hole: Hole, holes: Sequence[tuple[int, Hole]]) -> float:
    """A dowel belongs where two parts' holes meet; a screw in the open end of a hole that leads on to another part.

    If either end would do, its head goes on top or on the outside.
    """
    others = [other for part, other in holes if part != host]
    meets = any(_in_line(hole, other, 2 * hole.radius) for other in others)
    leads_on = any(_in_line(hole, other, pin.length) for other in others)
    outwards = -hole.inward @ hole.mouth - hole.inward[1]
    return (leads_on - 2 * meets + 0.01 * outwards if pin.headed else meets) - misfit(hole, pin)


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


def _claims(pin: Fastener, hole: Hole, pinned: Sequence[tuple[Fastener, Array, bool]]) -> float:
    """The merit that pinned fasteners, given with their poses and whether each is a nut, lend to a hole."""
    merit = 0.0
    for other, pose, is_nut in pinned:
        centre, tip = pose[:3, 3], pose[:3, :3] @ other.tip
        if _in_line(hole, replace(hole, mouth=centre), pin.length):
            merit += CLAIMED + np.sign((centre - hole.mouth if is_nut else tip * other.headed) @ hole.inward)
    return merit


def _take(rings: dict[int, Hole], pin: Fastener, limits: tuple[float, float]) -> int | None:
    """Of some washers or nuts, the one whose bore suits a screw best, which is then no longer among them."""
    misfits = {part: misfit(bore, pin) for part, bore in rings.items() if threads(bore, pin, limits)}
    ring = min(misfits, key=misfits.__getitem__, default=None)
    if ring is not None:
        del rings[ring]
    return ring


def _seated(fastener: Fastener, hole: Hole, proud: float) -> Array:
    turn = Rotation.align_vectors(hole.inward, fastener.tip)[0].as_matrix()
    return rigid(turn, hole.mouth - (fastener.shoulder + proud) * hole.inward)


def _laid_out(scene: Scene, poses: Array, hardware: Array, pinned: Array) -> dict[int, Array]:
    """Poses for all the `hardware` (N,) that finds a hole, starting with the holes at which some is `pinned` (N,)."""
    kind, turned = scene.kit.kind, hardware & turned_axes(scene.kit).any(1)
    holes = [(part, hole.moved(poses[part])) for part, hole in holes_of(scene, ~hardware)]
    pins = {part: measure(scene, part) for part in np.flatnonzero(turned).tolist()}
    rings = rings_of(scene, turned)
    washers = {part: bore for part, bore in rings.items() if scene.kit.round_axes[part].any()}
    nuts = {part: bore for part, bore in rings.items() if part not in washers}
    claimants = [(pin, poses[part], part in nuts) for part, pin in pins.items() if pinned[part]]
    turned[list(rings)] = False
    placed, taken, ends = {}, list[Hole](), list[tuple[Fastener, Hole]]()

    def thread(rings: dict[int, Hole], pin: Fastener, hole: Hole, proud: float) -> float:
        """Put one of `rings` on what stands so `proud` of a hole. Returns how proud that then is."""
        if (ring := _take(rings, pin, NUT if rings is nuts else WASHER)) is not None:
            proud += pins[ring].length
            placed[ring] = _seated(pins[ring], hole, proud)
        return proud

    # The thickest go first, since the core of a nut's thread is as wide as the next thinner bolt.
    for first in sorted(np.unique(kind[turned]), key=lambda first: -pins[first].radius):
        parts = np.flatnonzero(turned & (kind == first)).tolist()
        pin = pins[parts[0]]
        fitting = [(host, hole) for host, hole in holes if misfit(hole, pin) < FIT]
        fitting.sort(key=lambda pair: -_merit(pin, pair[0], pair[1], holes) - _claims(pin, pair[1], claimants))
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


def fill_holes(scene: Scene, poses: Array, hardware: Array, pinned: Array) -> dict[int, Array]:
    """Poses for the `hardware` (N,) that is not `pinned` (N,) and finds a free hole of its size in the other parts.

    A washer goes under the head of a screw that fits it, and where its end stands out, a spare one and a nut.
    """
    kind, laid, placed = scene.kit.kind, _laid_out(scene, poses, hardware, pinned), dict[int, Array]()
    for first in np.unique(kind[hardware]):
        alike = hardware & (kind == first)
        seats = [pose for part, pose in laid.items() if alike[part]]
        for centre in poses[alike & pinned, :3, 3][: len(seats)]:
            del seats[np.argmin([np.linalg.norm(seat[:3, 3] - centre) for seat in seats])]
        placed |= zip(np.flatnonzero(alike & ~pinned).tolist(), seats, strict=False)
    return placed


def with_fasteners(
    pool: Candidates, search: Search, hardware: Array, rng: np.random.Generator
) -> tuple[Candidates, Array]:
    """The pool with the unpinned `hardware` (N,) put in: into holes, or else where the network expects them.

    Also returns which (N,) were guessed so.
    """
    scene, loose = search.judge.scene, hardware & ~search.pinned
    guessed = loose.copy()

    def widened(array: Array) -> Array:
        wide = np.zeros((len(pool), len(loose), *array.shape[2:]))
        wide[:, ~loose] = array
        return wide

    poses = widened(pool.poses)
    poses[:, loose] = np.eye(4)
    for part, pose in fill_holes(scene, poses[0], hardware, search.pinned).items():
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
