"""End frames, like ladders or on columns, and the underframes that two of them make."""

import numpy as np

from imagine_models.geometry.mesh import Array, Mesh
from imagine_training.data.furniture.bases import SIDE, UNDER
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import shelf
from imagine_training.data.furniture.posts import Post, post, rail, stock
from imagine_training.data.furniture.shapes import (
    X,
    Z,
    box,
    fillet,
    lathe,
    looped,
    oval,
    rectangle,
    shifted,
    sweep,
    symmetric,
)


def rail_section(b: Build, upright: Post, deepest: float = 0.035) -> Array:
    """The section of rails that suit a post: of the same stock, thinner, or deeper."""
    half = float(upright.half.min())
    if upright.round and b.chance(0.7):
        return oval(half * b.choose({1.0: 1, b.real(0.5, 0.9): 1}), sides=10)
    thin = half * b.real(0.4, 0.9)
    return rectangle(*b.choose({(half, half): 3, (thin, thin): 1, (thin, b.size(0.012, deepest)): 3}))


def ladder_end(b: Build, front: Post, rear: Post, levels: list[float]) -> None:
    """Two posts, closed at the head, the foot, both or neither, with rungs at `levels` and perhaps a filling."""
    h, (hx, hz), bar = front.path[-1, 1], front.half, rail_section(b, front)
    deep = bar[:, 1].max()
    head, foot = b.pick(between=4, over=2, bent=1 + 4 * front.round, none=1.5 * bool(levels)), b.chance(0.22)
    if head == "bent":
        line = np.array([front.path[0], front.at(h - hz), rear.at(h - hz), rear.path[0]])
        line[[0, 3], 1] += hz * foot
        bend = b.maybe(0.5 + 0.5 * front.round, 0.02, 0.12)
        b.pair(sweep(fillet(looped(line) if foot else line, bend), front.section), "leg", SIDE)
    else:
        high = h - 2 * deep * (head == "over")
        for upright, join in ((front, "front"), (rear, "rear")):
            b.pair(post([upright.path[0], upright.at(high)], upright.section).mesh, "leg", f"{join} {SIDE}")
        if head == "over":
            (x, _, near), far, over = front.at(high), rear.at(high)[Z], hz + b.maybe(0.3, 0.01, 0.05)
            b.pair(box(x - hx, x + hx, high, h, far - over, near + over), "rail", f"deck ring {SIDE}")
        elif head == "between":
            b.pair(rail(front, rear, h - deep, bar, sink=b.tenon), "rail", f"deck ring {SIDE}")
        levels = levels + [deep] * foot
    for y in levels:
        b.pair(rail(front, rear, y, bar, sink=b.tenon), "rail", f"brace {SIDE}")
    low, high = min(levels, default=0.15 * h), h - deep
    filling = b.pick(none=12, cross=1, diagonal=0.6, bars=1.2 * bool(levels), panel=1)
    if filling in ("cross", "diagonal"):
        for one, other in ((front, rear), (rear, front))[: 1 + (filling == "cross")]:
            b.pair(sweep([one.at(low), other.at(high)], bar * 0.7), "rail", SIDE)
    elif filling == "bars":
        for t in np.linspace(0, 1, b.count(1, 4) + 2)[1:-1]:
            b.pair(sweep([front.at(y) * t + rear.at(y) * (1 - t) for y in (low, high)], bar * 0.6), "rail", SIDE)
    elif filling == "panel":
        b.pair(rail(front, rear, (low + high) / 2, rectangle(0.004, (high - low) / 2)), "side", SIDE)


def _column_end(b: Build, x: float, z: float, h: float, half: float) -> Post:
    """A foot and an arm with one or two columns between, upright or leaning: a C, an I or a Z."""
    w, t, section = half * b.real(0.9, 1.5), b.size(0.008, 0.025), stock(b, half * b.real(1, 1.4), 0.25, 0.7)
    reach = z - section[:, 1].max()
    low, high = b.choose({(0, 0): 3, (-1, -1): 1, (-0.5, -0.5): 2, (b.real(-1, 0), b.real(-0.8, 1)): 2})
    column = post([(x, 2 * t, low * reach), (x, h - 2 * t, high * reach)], section)
    b.pair(column.mesh, "leg", SIDE)
    if low == high and b.chance(0.3):
        b.pair(shifted(column.mesh, z=-2 * low * reach or reach * 0.5), "leg", SIDE)
    arch, arm = b.maybe(0.3, 0.02, 0.06), max(z * b.real(0.7, 1), abs(high) * z)
    foot = [(x, t - arch, z), (x, t, z * 0.55), (x, t, -z * 0.55), (x, t - arch, -z)]
    b.pair(sweep(fillet(foot, 0.1) if arch else foot[::3], rectangle(w, t)), "base", f"feet {SIDE}")
    b.pair(box(x - w, x + w, h - 2 * t, h, -arm, arm), "rail", f"deck ring {SIDE}")
    if not arch and b.chance(0.5 if b.loose else 0.1):
        b.corners(shifted(lathe((w * 0.8, w * 0.8), (-b.size(0.005, 0.025), 0)), x, 0, z - w), "hardware")
    return column


def tie_across(b: Build, upright: Post, y: float, bar: Array, joins: str) -> None:
    """A rail from a post to its mirror image."""
    b.add(rail(upright.flipped(), upright, y, bar, sink=b.tenon), "rail", f"{joins} {UNDER}")


def spanning(board: Mesh, z: float, front: Post, rear: Post, y: float) -> Mesh:
    """A shelf made for posts at `z` and `-z`, raised to `y` and fitted to where they stand at that height."""
    near, far = front.at(y)[Z], rear.at(y)[Z]
    return Mesh(board.vertices * (1, 1, (near - far) / 2 / z) + (0, y, (near + far) / 2), board.faces)


def underframe(b: Build, x: float, z: float, h: float, half: float) -> None:
    """Carries something flat at height `h`, within half sizes `x` and `z`."""
    if h > 0.3 and b.chance(0.22):
        column = _column_end(b, x - half, z, h, half)
        for y in (h - 0.06, h * b.real(0.2, 0.7)):
            if b.chance(0.55):
                tie_across(b, column, y, rectangle(half * 0.5, min(b.size(0.012, 0.14), h - y - 0.02, y * 0.6)), "ring")
        return
    section = stock(b, half, 0.25)
    (x, z), splay = np.array([x, z]) - section.max(0), b.maybe(0.2, 0.04, 0.2) * min(h, 2 * x)
    head, foot = b.choose({(1, 1): 6, (b.real(0.15, 0.85), 1): 3, (1, b.real(0.5, 0.85)): 0.6})
    front = post([(x, 0, z * foot), (x - splay, h, max(z * head, 2 * half))], section)
    rear, low = front.flipped(Z), b.maybe(0.6, 0.12, 0.6) * h
    ladder_end(b, front, rear, [low] * bool(low) + [(h + low) / 2] * b.chance(0.12))
    bar = rail_section(b, front, min(0.05, h / 4))
    deep, u = bar[:, 1].max(), front.at(h)[X]
    upper = b.pick(both=5, rear=1, inner=2, middle=1.2, none=2.5)
    if upper in ("both", "rear"):
        for upright, join in ((rear, "rear"), (front, "front"))[: 1 + (upper == "both")]:
            tie_across(b, upright, h - deep, bar, f"{join} deck ring")
    elif upper != "none":
        place = front.at(h)[Z] * b.real(0.3, 0.75) * (upper == "inner")
        beam = sweep(symmetric([(u - front.half[0] * 0.5, h - deep, place)]), bar, (0, 0, 1))
        (b.ends if place else b.add)(beam, "rail", f"deck ring {UNDER}")
    lower = b.pick(
        none=3, rear=2, both=1, cross=0.5, panel=0.8, **dict.fromkeys(("middle", "struts", "shelf"), 3 * bool(low))
    )
    y = low or h * b.real(0.15, 0.6)
    u, _, v = front.at(y)
    if lower in ("rear", "both"):
        for upright, join in ((rear, "rear"), (front, "front"))[: 1 + (lower == "both")]:
            tie_across(b, upright, y, bar, f"{join} brace")
    elif lower == "middle":
        b.add(sweep(symmetric([(u - front.half[0] * 0.4, y, 0)]), bar, (0, 0, 1)), "rail", f"brace {UNDER}")
    elif lower == "struts":
        strut = [(u, y, 0), (u * b.real(0.05, 0.55), h - 0.008, 0)]
        b.pair(sweep(strut, rectangle(half * 0.6, half * 0.6), (0, 0, 1)), "rail", UNDER)
    elif lower == "cross":
        b.pair(sweep([rear.at(y), rear.flipped().at(h - 0.05)], bar * 0.5, (0, 0, 1)), "rail", f"rear {UNDER}")
    elif lower == "panel":
        tie_across(b, rear, (h + y) / 2 - 0.02, rectangle(0.006, (h - y) / 2.5), "rear")
    elif lower == "shelf":
        b.add(shifted(shelf(b, u, v * b.choose({1.0: 2, b.real(0.4, 0.9): 1}), 0.018), y=y), "shelf")
