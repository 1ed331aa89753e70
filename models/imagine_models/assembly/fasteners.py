"""Which parts are screws, dowels, cams, washers and nuts, and their measures."""

from dataclasses import dataclass

import numpy as np

from imagine_models.assembly.describe import KitDescription
from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.scene import Scene, detailed, framed
from imagine_models.geometry.holes import Hole, find_holes
from imagine_models.geometry.mesh import Array

# Lengths and widths in the kit's unit: a turned part this small is a fastener, or if holes wait for it, this small.
TINY, SMALL = (0.12, 0.024), (0.2, 0.045)
SLENDER = 2.0  # a pin is so much longer than wide; a cam is not
MADE_FOR = 0.12  # the share by which a hole's radius differs from a shank's by design
NUT, WASHER = (0.78, 1.08), (0.97, 1.25)  # their bores, in shanks: a nut's may be drawn at the thread's core
HEADED, KNOB = 1.25, 2.5  # one end so much wider than the other is a head, or too wide for one


@dataclass(frozen=True)
class Fastener:
    """In its own frame: `tip` is a unit vector, and the shank begins at `shoulder` along it."""

    tip: Array
    shoulder: float
    radius: float
    length: float
    headed: bool


def turned_axes(kit: KitDescription) -> Array:
    """The axis (N, 3) about which each part is round or hexagonal, or zero."""
    return np.eye(4, 3)[[shape.axis for shape in kit.shapes]]


def measure(scene: Scene, part: int) -> Fastener:
    kit = scene.kit
    vertices, axis = framed(scene.meshes[part], kit.shapes[part], kit.unit).vertices, turned_axes(kit)[part]
    along = vertices @ axis
    radii = np.linalg.norm(vertices - along[:, None] * axis, axis=1)
    sign = -1 if radii[along > 0].max(initial=0) > radii[along < 0].max(initial=0) else 1
    along = sign * along
    shank = radii[along > 0].max(initial=1e-9)  # a flat disc or a spike has none
    head = radii > HEADED * shank
    # A dowel goes half way in, and a cam all the way.
    shoulder = along[head].max() if head.any() else along.min() * (along.max() < SLENDER * shank)
    return Fastener(sign * axis, shoulder, shank, np.ptp(along), bool(head.any()))


def holes_of(scene: Scene, parts: Array) -> list[tuple[int, Hole]]:
    """Those of the chosen parts (N,), each in its part's frame."""
    kit, hosts = scene.kit, np.flatnonzero(parts).tolist()
    shapes = {scene.meshes[part]: kit.shapes[part] for part in hosts}
    drilled = {mesh: find_holes(detailed(mesh, shape, kit.unit)) for mesh, shape in shapes.items()}
    return [(part, hole) for part in hosts for hole in drilled[scene.meshes[part]]]


def misfit(hole: Hole, pin: Fastener) -> float:
    return abs(np.log(hole.radius / pin.radius))


def threads(bore: Hole, pin: Fastener, limits: tuple[float, float]) -> bool:
    return pin.headed and limits[0] < bore.radius / pin.radius < limits[1]


def rings_of(scene: Scene, parts: Array) -> dict[int, Hole]:
    """The washers and nuts among some turned parts (N,), with their bores."""
    rings = {}
    for part, bore in holes_of(scene, parts):
        if measure(scene, part).length < bore.radius * (1 if scene.kit.round_axes[part].any() else 4):
            rings[part] = bore
    return rings


def fasteners(scene: Scene, labels: Array) -> Array:
    """Which parts (N,) are tiny pins, specks of hardware, or small turned parts that each have a hole drilled for them
    or go on such a screw.

    The network's `labels` keep out stubby legs, bar handles and knobs.
    """
    kit, axes = scene.kit, turned_axes(scene.kit)
    sizes = np.array([shape.size for shape in kit.shapes]) / kit.unit
    spans = np.column_stack([(sizes * axes).max(1), (sizes * (1 - axes)).max(1)])
    (length, width), tiny, small = spans.T, (spans < TINY).all(1), (axes.sum(1) > 0) & (spans < SMALL).all(1)
    visible = np.isin(labels, [LABELS.index("leg"), LABELS.index("handle")]) & (width > TINY[1] / 2)
    likely = tiny & np.where(length > SLENDER * width, ~visible, labels == LABELS.index("hardware"))
    alike = kit.kind[:, None] == kit.kind
    loose = 2 * (alike & likely).sum(1) >= alike.sum(1)
    if (doubtful := small & ~loose & (labels != LABELS.index("handle"))).any():
        holes = holes_of(scene, ~small)
        for kind in np.unique(kit.kind[doubtful]):
            pin = measure(scene, int(np.argmax(doubtful & alike[kind])))
            socket = pin.length / 4 * visible[kind]  # a leg only stands in one, and a dowel is sunk
            waiting = sum(misfit(hole, pin) < MADE_FOR and hole.depth > socket for _, hole in holes)
            loose[alike[kind]] = waiting >= alike[kind].sum() and width[kind] < 2 * KNOB * pin.radius
        pins = [measure(scene, part) for part in np.flatnonzero(loose & small).tolist()]
        for part, bore in rings_of(scene, doubtful).items():
            loose[part] |= any(threads(bore, pin, (NUT[0], WASHER[1])) for pin in pins)
    return loose
