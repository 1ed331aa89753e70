"""Legs and posts, and the rails, slats and panels that run between two of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.shapes import X, lathe, loft, oval, rectangle, shifted, sweep

UP = np.array([0.0, 1, 0])
ROUND_SIDES = 12


@dataclass(frozen=True)
class Post:
    """A level `section` (k, 2) carried up `path` (n, 3) at `scales` (n,), so that both ends are cut flat."""

    path: Array
    section: Array
    scales: Array

    @cached_property
    def half(self) -> Array:
        """Half sizes along x and z."""
        return self.section.max(0)

    @property
    def round(self) -> bool:
        return len(self.section) == ROUND_SIDES

    @property
    def mesh(self) -> Mesh:
        rings = np.repeat(self.path[:, None], len(self.section), 1)
        rings[..., ::2] += self.scales[:, None, None] * self.section
        return loft(rings)

    def at(self, y: ArrayLike) -> Array:
        """The centre line at a height (3,), or at several (m, 3)."""
        x, heights, z = self.path.T
        return np.array([np.interp(y, heights, x), y, np.interp(y, heights, z)]).T  # type: ignore[arg-type]

    def face(self, y: Array, direction: Array) -> Array:
        """Where rails that leave along a level `direction` start: at a flat face, or inside a round one."""
        reach = 1 / max(abs(direction[0]) / self.half[0], abs(direction[2]) / self.half[1])
        scales = np.interp(y, self.path[:, 1], self.scales)
        return self.at(y) + (0.6 * scales.min() if self.round else scales[:, None]) * reach * direction

    def cut(self, y: float) -> tuple["Post", "Post"]:
        """The lengths below and above a height."""
        heights = self.path[:, 1]
        lower, upper = np.r_[heights[heights < y - 1e-4], y], np.r_[y, heights[heights > y + 1e-4]]
        below, above = (
            Post(self.at(ys), self.section, np.array(np.interp(ys, heights, self.scales))) for ys in (lower, upper)
        )
        return below, above

    def flipped(self, axis: int = X) -> "Post":
        path = self.path.copy()
        path[:, axis] *= -1
        return replace(self, path=path)


def post(path: ArrayLike, section: Array, scales: ArrayLike = 1.0) -> Post:
    points = np.array(path, float)
    return Post(points, section, np.ones(len(points)) * np.asarray(scales))


def stock(b: Build, half: float, round_share: float = 0.3, oblong: float = 0.35) -> Array:
    """The section of a leg: square, oblong, with eased corners, or round."""
    if b.chance(round_share):
        return oval(half)
    aspect = b.size(0.58, 1.4) if b.chance(oblong) else 1.0
    return rectangle(half * aspect, half / aspect, b.maybe(0.2, 0.15, 0.4) * half, steps=1)


def turning(b: Build) -> tuple[Array, Array]:
    """Fractions of a turned piece's length, and its relative radius at each."""
    if b.chance(0.45):
        return np.array([0, b.real(0.45, 0.75), 1]), np.array([b.real(0.5, 0.8), 1, b.real(0.6, 0.9)])
    beads = b.count(3, 7)
    fractions = np.concatenate([[0], np.sort([b.real(0.05, 0.95) for _ in range(beads)]), [1]])
    return fractions, np.array([b.real(0.5, 0.8), *[b.real(0.55, 0.8) + 0.35 * (i % 2) for i in range(beads)], 1])


def leg(b: Build, foot: ArrayLike, head: ArrayLike, section: Array, plain: float = 0.8) -> Post:
    """A straight, tapered, turned or curved leg, left plain above the fraction `plain` to take rails."""
    low, high = np.array(foot, float), np.array(head, float)
    is_round = len(section) == ROUND_SIDES
    style = b.pick(straight=5, taper=2.5, cone=2 * is_round + 0.5, turned=1.5 * is_round, flare=0.2, curved=0.4)
    t, scales = np.array([0.0, 1]), np.ones(2)
    if style == "taper":
        t, scales = np.array([0, plain, 1]), np.array([b.real(0.5, 0.85), 1, 1])
    elif style in ("cone", "flare"):
        scales[0] = b.real(0.45, 0.85) if style == "cone" else b.real(1.15, 1.5)
    elif style == "turned":
        t, scales = turning(b)
        t, scales = np.append(t * plain, 1), np.append(scales, scales[-1])
    elif style == "curved":
        t, scales = np.append(np.linspace(0, plain, 7), 1), np.array([0.7, 0.55, 0.6, 0.75, 0.95, 1.1, 1, 1])
    path = low + t[:, None] * (high - low)
    if style == "curved":
        bends = [0.8, 0.1, -0.2, 0, 0.45, 0.6, 0, 0] if b.chance(0.5) else [1.5, 0.9, 0.5, 0.22, 0.06, 0, 0, 0]
        path += np.outer(bends, np.sign(high) * (1, 0, 1)) * b.real(0.03, 0.07) * (high[1] - low[1])
    return Post(path, section, scales)


def heading(one: Post, other: Post, y: float) -> tuple[Array, Array]:
    """The level direction from one post to the other, and the normal to it (+z when that runs along +x)."""
    along = other.at(y) - one.at(y)
    along /= np.sqrt(along @ along)
    return along, np.array([-along[2], 0, along[0]])


def rail(
    one: Post, other: Post, y: float, section: Array,
    offset: float = 0.0, sink: float = 0.0, bow: float = 0.0, arch: tuple[float, float] = (0.0, 0.0),
) -> Mesh:  # fmt: skip
    """A rail cut to fit between two posts, however they lean.

    It lies `offset` along the normal and reaches `sink` into each post. Its middle is bowed against the normal, and
    its lower and upper edges are raised by `arch`.
    """
    along, normal = heading(one, other, y)
    heights, across = y + section[:, 1], (section[:, :1] + offset) * normal
    start, end = one.face(heights, along) + across - sink * along, other.face(heights, -along) + across + sink * along
    if not (bow or any(arch)):
        return loft(np.array([start, end]))
    t = np.linspace(0, 1, 7)[:, None, None]
    swell = np.where(section[:, 1:] < 0, arch[0], arch[1]) * UP - bow * normal
    return loft(start + t * (end - start) + 4 * t * (1 - t) * swell)


def glides(b: Build, x: float, z: float, radius: float) -> None:
    """Sometimes, small feet under four legs that end on y = 0."""
    if b.chance(0.3 if b.loose else 0.02):
        radius *= b.real(0.7, 1.3)
        b.corners(shifted(lathe((radius, radius), (-b.size(0.004, 0.03), 0.001)), x, 0, z), "hardware")


def infill(
    b: Build, one: Post, other: Post, low: float, high: float, label: str, joins: str, curved: bool, bars: float = 4
) -> None:
    """What fills a frame between two heights: a chair's back, a bed's head, the end of a bench."""
    along, normal = heading(one, other, high)
    depth = float(np.abs(normal[::2]) @ one.half)
    width = min(np.linalg.norm(other.at(y) - one.at(y)) for y in (low, high)) - 2 * np.abs(along[::2]) @ one.half
    room, thick = high - low, min(b.real(0.006, 0.013), depth)
    bow = b.maybe(0.55 * curved, 0.012, 0.05)
    tall = min(b.size(0.015, 0.06), room / 5)
    crown = b.maybe(0.3, 0.008, 0.04)
    joins += " infill"

    def bar(y: float, half: float, arch: tuple[float, float] = (0, 0), t: float = thick) -> Mesh:
        return rail(one, other, y, rectangle(t, half), 0, b.tenon, bow, arch)

    style = b.pick(ladder=3, slats=bars, cross=1, panel=2.2, faced=2 * curved, planks=1.3)
    if style == "ladder":
        count, even = b.count(1, 4 + 2 * (room > 0.4)), b.chance(0.6)
        arch = (crown * b.count(0, 1), crown)
        step = (room - 2 * tall) / max(count - b.real(0, 1), 1)
        for i in range(count):
            b.add(
                bar(high - tall - i * step, min(tall if even or not i else tall * 0.55, step * 0.4), arch), label, joins
            )
    elif style in ("panel", "faced"):
        half = room * b.real(0.15, 0.5)
        if b.chance(0.3 * curved):
            thick = b.real(0.015, 0.03)
        section = rectangle(thick, half, thick * 0.8 * (thick > 0.014), steps=2)
        if style == "faced":
            wings = 2 * one.half[0] + b.maybe(0.7, 0.005, 0.04)
            ahead = depth * one.scales[-1] + thick + bow * 2 * wings / width
            b.add(rail(one, other, high - half, section, ahead - 0.002, wings, bow, (0, crown)), label, joins)
        elif b.chance(0.35):
            inner = bar((low + high) / 2, room / 2 - 2 * tall, t=thick / 2)
            b.add([bar(high - tall, tall, (0, crown)), bar(low + tall, tall), inner], label, joins)
        else:
            b.add(rail(one, other, high - half, section, 0, b.tenon, bow, (0, crown)), label, joins)
    elif style == "planks":
        count = b.count(2, max(min(round(room / 0.045), 8), 2))
        step = room * b.real(0.6, 1) / count
        half = step * b.real(0.28, 0.46)
        planks = [bar(high - half - i * step, half) for i in range(count)]
        if count > 3 and b.chance(0.6):
            heights = np.linspace(high - 2 * half - (count - 1) * step, high, 3)
            stiles = [post(p.face(heights, s * along) + s * 0.014 * along, rectangle(0.014, 0.014)).mesh
                      for p, s in ((one, 1), (other, -1))]  # fmt: skip
            planks = [joined(planks + stiles)]
        b.add(planks, label, joins)
    else:
        bow *= style == "slats"
        lower = tall * b.real(0.4, 1)
        top = bar(high - tall, tall, (0, crown))
        if b.chance(0.25 * curved):  # a crest that sits on the posts
            top = rail(
                one, other, high - tall * 0.6, rectangle(depth * 1.1, tall), 0, 2.4 * one.half[0], bow, (0, crown)
            )
        b.add([top, bar(low + lower, lower)], label, joins)
        ys = (low + 2 * lower - 0.003, high - 1.55 * tall)
        ends = np.array([(one.at(y) + other.at(y)) / 2 for y in ys])
        if style == "cross":
            section = rectangle(b.real(0.008, 0.018), thick * 0.7)
            spread = np.outer((-1, 1), along) * (width / 2 - section[0, 0])
            b.slats([sweep(ends + s * spread, section, along) for s in (1, -1)], label, joins)
        else:
            b.add(_slats(b, ends, along, normal * bow, width, thick), label, joins)


def _slats(b: Build, ends: Array, along: Array, bow: Array, width: float, thick: float) -> list[Mesh]:
    count = min(max(round(width / b.size(0.035, 0.25)), 1), 14)
    step = width / (count + 1) * (1 if b.chance(0.7) else b.real(0.55, 1))
    spindles = count > 2 and b.chance(0.4)
    section = oval(thick * 0.75, sides=10) if spindles else rectangle(step * b.real(0.12, 0.4), thick * 0.55)
    slat = sweep(ends, section, along)
    places = (np.arange(count) - (count - 1) / 2) * step
    return [shifted(slat, *(place * along - bow * (1 - (2 * place / width) ** 2))) for place in places]
