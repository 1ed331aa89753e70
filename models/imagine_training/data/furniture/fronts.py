"""Doors and drawers."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from imagine_models.geometry.mesh import Mesh, joined
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import front_panel, handle
from imagine_training.data.furniture.shapes import Z, box, lathe, mirrored, pose, rectangle, shifted, tray  # fmt: skip

GAP = 0.0015  # round a door or a drawer front
SLIDING = 0.038  # inset pairs of doors with borders narrower than this pass each other: about one in six


@dataclass(frozen=True)
class Fronts:
    """The one style that an item's doors and drawers share. Fronts overlay the carcass by `lap`, or are set in."""

    b: Build
    style: str
    thickness: float
    border: float
    lap: float
    pull: Mesh | None
    pull_apart: bool
    drawer_style: str
    ajar: float
    fittings: bool

    @classmethod
    def chosen(cls, b: Build, wall: float, room: float) -> "Fronts":
        return cls(
            b, b.pick(flat=6, framed=2.5, raised=0.7, bevelled=1, glazed=0.9, gripped=0.9),
            b.real(0.014, 0.02), b.real(0.03, 0.08),
            wall * b.choose({0: 4, 1: 4, 0.5: 1}), handle(b, room) if b.chance(0.72) else None,
            b.chance(0.8 if b.loose else 0.15), b.pick(tray=5, front=3, block=1, boards=1),
            b.maybe(0.04, 0.3, 1.7), b.chance(0.2 if b.loose else 0.03),
        )  # fmt: skip

    def _fit(self, meshes: list[Mesh], pulls: list[Mesh], label: str) -> None:
        self.b.add(joined(meshes if self.pull_apart else meshes + pulls), label)
        self.b.add(pulls * self.pull_apart, "handle")

    def doors(self, x0: float, x1: float, y0: float, y1: float, z: float) -> None:
        """One door or a pair, over an opening that includes the lap."""
        b, count = self.b, 2 if x1 - x0 > self.b.real(0.45, 0.7) else 1
        x, y = (x1 - x0) / count / 2 - GAP, (y1 - y0) / 2 - GAP
        panel, pulls = front_panel(self.style, x, y, self.thickness, self.border), []
        if count == 2 and not self.lap and not self.ajar and self.border < SLIDING:
            for i in range(2):
                b.add(shifted(panel, x0 + (2 * i + 1) * (x + GAP), (y0 + y1) / 2, z - self.thickness * (1 + i)), "door")
            return
        if self.pull:
            height = float(np.clip(1.0 - (y0 + y1) / 2, -0.55 * y, 0.55 * y))
            pulls = [self.pull.moved(pose(x - min(0.03, x * 0.3), height, self.thickness, Z, np.pi / 2))]
        flip = count == 1 and (x0 + x1 > 0.01 or (abs(x0 + x1) < 0.01 and b.chance(0.5)))
        for i in range(count):
            side = -1 if i or flip else 1
            shut = pose(x0 + (2 * i + 1) * (x + GAP), (y0 + y1) / 2, z - self.thickness * (not self.lap))
            with b.placed(shut @ pose(-side * x, angle=-side * self.ajar) @ pose(side * x)):
                self._fit([panel], pulls if side > 0 else [mirrored(p) for p in pulls], "door")
                if self.style == "glazed":
                    b.add(box(0.01 - x, x - 0.01, 0.01 - y, y - 0.01, 0.004, 0.008), "door")
                if self.fittings:
                    hinge = shifted(lathe((0.006, 0.006), (-0.025, 0.025), sides=8), -side * (x - 0.003))
                    b.add([shifted(hinge, y=s * y * 0.72) for s in (1, -1)], "hardware")

    def drawers(self, x0: float, x1: float, y0: float, y1: float, z: float, depth: float, count: int) -> None:
        if count > 1 and self.b.chance(0.25):  # a shallower row on top, perhaps of two
            split = y1 - (y1 - y0) / count * self.b.real(0.5, 0.85)
            self._stack(x0, x1, y0, split, z, depth, count - 1)
            for left, right in pairwise(np.linspace(x0, x1, 2 + (x1 - x0 > 0.55))):
                self._stack(left, right, split, y1, z, depth, 1)
        else:
            self._stack(x0, x1, y0, y1, z, depth, count)

    def _stack(self, x0: float, x1: float, y0: float, y1: float, z: float, depth: float, count: int) -> None:
        x, y = (x1 - x0) / 2 - GAP, (y1 - y0) / count / 2 - GAP
        panel = front_panel(self.style.replace("glazed", "flat"), x, y, self.thickness, self.border * 0.6)
        spots = (-x / 2, x / 2) if x > 0.33 else (0,)
        pulls = [
            shifted(self.pull, s, 0, self.thickness * (1 if self.style != "framed" else 0.5))
            for s in spots
            if self.pull
        ]
        w, high, t = x - self.lap - 0.002 - 0.01 * self.fittings, y * (0.2 + 9 * self.border), self.thickness * 0.65
        low, depth = min(self.lap + 0.002 - y, 0), depth - self.thickness - 0.01
        wall, inner = box(w - t, w, low, high, -depth, 0), w - t
        body = {
            "front": [],
            "block": [box(-w, w, low, high, -depth, 0)],
            "tray": [shifted(tray(rectangle(w, depth / 2), low, high, t), z=-depth / 2)],
            "boards": [wall, mirrored(wall), box(-inner, inner, low, high, -depth, t - depth),
                       box(-inner, inner, low, low + 0.005, t - depth, 0)],
        }[self.drawer_style]  # fmt: skip
        apart = self.drawer_style == "boards"
        face = z - self.thickness * (not self.lap)
        with self.b.placed(*(pose((x0 + x1) / 2, y0 + (2 * i + 1) * (y + GAP), face) for i in range(count))):
            self._fit([panel] if apart else [panel, *body], pulls, "drawer")
            self.b.add(body * apart, "drawer")
            if self.fittings and body:
                self.b.pair(box(w, w + 0.012, low, low + 0.025, -depth, 0), "hardware")
