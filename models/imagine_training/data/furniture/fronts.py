"""Doors and drawers."""

from dataclasses import dataclass

import numpy as np

from imagine_models.geometry.mesh import Mesh, joined
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import front_panel, handle
from imagine_training.data.furniture.shapes import (
    Z,
    box,
    mirrored,
    pose,
    rectangle,
    shifted,
    tray,
)  # fmt: skip

GAP = 0.0015  # round a door or a drawer front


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

    @classmethod
    def chosen(cls, b: Build, wall: float, room: float) -> "Fronts":
        return cls(
            b, b.pick(flat=6, framed=2.5, raised=0.7, bevelled=1), b.real(0.014, 0.02), b.real(0.03, 0.08),
            wall * b.choose({0: 4, 1: 4, 0.5: 1}), handle(b, room) if b.chance(0.72) else None,
            b.chance(0.8 if b.loose else 0.15), b.pick(tray=5, front=3, block=1, boards=0.7),
            b.maybe(0.04, 0.3, 1.7),
        )  # fmt: skip

    def _fit(self, meshes: list[Mesh], pulls: list[Mesh], label: str) -> None:
        self.b.add(joined(meshes if self.pull_apart else meshes + pulls), label)
        self.b.add(pulls * self.pull_apart, "handle")

    def doors(self, x0: float, x1: float, y0: float, y1: float, z: float) -> None:
        """One door or a pair, over an opening that includes the lap."""
        b, count = self.b, 2 if x1 - x0 > self.b.real(0.45, 0.7) else 1
        x, y = (x1 - x0) / count / 2 - GAP, (y1 - y0) / 2 - GAP
        panel, pulls = front_panel(self.style, x, y, self.thickness, self.border), []
        if self.pull:
            height = float(np.clip(1.0 - (y0 + y1) / 2, -0.55 * y, 0.55 * y))
            pulls = [self.pull.moved(pose(x - min(0.03, x * 0.3), height, self.thickness, Z, np.pi / 2))]
        flip = count == 1 and (x0 + x1 > 0.01 or (abs(x0 + x1) < 0.01 and b.chance(0.5)))
        for i in range(count):
            side = -1 if i or flip else 1
            shut = pose(x0 + (2 * i + 1) * (x + GAP), (y0 + y1) / 2, z - self.thickness * (not self.lap))
            with b.placed(shut @ pose(-side * x, angle=-side * self.ajar) @ pose(side * x)):
                self._fit([panel], pulls if side > 0 else [mirrored(p) for p in pulls], "door")

    def drawers(self, x0: float, x1: float, y0: float, y1: float, z: float, depth: float, count: int) -> None:
        x, y = (x1 - x0) / 2 - GAP, (y1 - y0) / count / 2 - GAP
        panel = front_panel(self.style, x, y, self.thickness, self.border * 0.6)
        spots = (-x / 2, x / 2) if x > 0.33 else (0,)
        pulls = [
            shifted(self.pull, s, 0, self.thickness * (1 if self.style != "framed" else 0.5))
            for s in spots
            if self.pull
        ]
        w, high, t = x - self.lap - 0.002, y * 0.6, 0.01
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
