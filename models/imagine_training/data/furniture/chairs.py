"""Chairs whose legs and back are one frame, of wood or bent tube."""

import numpy as np

from imagine_models.geometry.mesh import Array, joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.armchairs import rockers
from imagine_training.data.furniture.bases import SIDE, UPRIGHT, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.panels import (
    cushion,
    leaning,
    seat_outline,
    slab,
    slatted,
)  # fmt: skip
from imagine_training.data.furniture.posts import Post, glides, infill, leg, post, stock
from imagine_training.data.furniture.seating import seat_height
from imagine_training.data.furniture.shapes import (
    Y,
    Z,
    fillet,
    looped,
    oval,
    padded,
    pose,
    rectangle,
    shifted,
    sweep,
    symmetric,
)  # fmt: skip

BACK = "rear upper body"
ARM = "side arm upper body"
FRAME_KITS = {
    "rear front": 4, "rear": 2.5, "side": 2, "side infill": 3, "side deck infill": 2, "rear deck": 1.5,
    "rear side": 2, "rear front deck": 1, "body": 1, "infill": 0.7, "infill deck": 0.7, "rear under": 0.5,
    "upper": 0.7, "upper under": 0.5, "upper front deck": 0.7,
}  # fmt: skip


def _rear_post(b: Build, x: float, z: float, h: float, high: float, section: Array) -> Post:
    """A rear leg that runs on up as the back: straight, kinked at the seat or curved."""
    kick, rake = b.maybe(0.7, 0.04, 0.22) * h, b.maybe(0.85, 0.06, 0.3) * (high - h)
    path = [(x, 0, z - kick), (x, h - 0.08, z), (x, h + 0.03, z), (x, high, z - rake)]
    line = fillet([path[0], (x, h, z + 0.005), path[3]], 0.3) if kick and b.chance(0.45) else np.array(path)
    return post(
        line, section, np.interp(line[:, 1], (0, h - 0.1, h + 0.05, high), (1 - b.maybe(0.4, 0.1, 0.35), 1, 1, 1))
    )


def _arms(b: Build, front: Post, rear: Post, y: float, rests: bool) -> None:
    """Arms from the back posts, resting on the front legs or else bending down to them."""
    start, end = rear.at(y), front.path[-1]
    if rests:
        section = rectangle(front.half[0] * b.size(1, 2.2), b.real(0.008, 0.015))
        ahead = end + np.array([0, section[0, 1], front.half[1] + b.maybe(0.6, 0.01, 0.05)])
        start = rear.at(ahead[1] + b.maybe(0.3, -0.03, 0.04)) + np.array([0, 0, rear.half[1] * 0.6])
        b.pair(sweep([start, ahead], section), "arm", ARM)
    else:
        section = tube(b, min(front.half.min(), 0.015))
        path = [start, np.array([end[0], y, end[2] - b.maybe(0.5, 0.01, 0.06)]), end - (0, 0.005, 0)]
        b.pair(sweep(fillet(path, b.maybe(0.8, 0.03, 0.12)), section), "arm", ARM)


def framed_chair(b: Build, x: float, z: float, h: float, high: float, armed: float, slats: float) -> None:
    """Four legs and aprons, the rear legs rising to hold the back."""
    section = stock(b, b.size(0.011, 0.026), 0.22)
    hx, hz = section.max(0)
    narrowing = b.maybe(0.4 * (x < 0.3), 0.05, 0.2)
    arms = b.pick(none=1 - armed, rests=armed * 0.65, bent=armed * 0.35)
    elbow = min(h + b.real(0.16, 0.26), high - 0.04)
    reach = elbow if arms == "rests" else h
    foot = (x + b.maybe(0.1, 0.01, 0.04), 0, z + b.maybe(0.25, 0.01, 0.07))
    front = leg(b, foot, (x, reach, z), section, 0.75 * h / reach)
    rear = _rear_post(b, x * (1 - narrowing), -z, h, high, section)
    b.pair(front.mesh, "leg", f"front {SIDE}")
    b.pair(rear.mesh, "leg", f"rear {SIDE}")
    bases.aprons(b, front, rear, h, b.size(0.025, 0.075))
    if b.chance(0.55 + 0.4 * (h > 0.55)):
        bases.stretchers(b, front, rear, h, shelves=0.4)
    if b.chance(0.02):
        rockers(b, x * (1 - narrowing / 2), z, hx)
    elif b.chance(0.6) and not narrowing and abs(front.path[0, 2] + rear.path[0, 2]) < hz:
        glides(b, x, front.path[0, 2], hx)
    if arms != "none":
        _arms(b, front, rear, elbow, arms == "rests")
    style = b.pick(board=4, pad=2.5, slatted=slats)
    t = b.real(0.025, 0.07) if style == "pad" else b.real(0.012, 0.03)
    over = b.maybe(0.6, 0.003, 0.02)
    wide = x - hx * 0.6 if arms == "rests" else x + hx + over
    z0, z1 = -z + hz * b.choose({1: 2, -1: 1, 0: 1}), z + hz + over
    low = h - t * b.maybe(0.15, 0.4, 0.9)
    if low < h and b.chance(0.7):  # dropped in between the aprons
        wide, z0, z1 = x + hx * 0.2, -z, z + hz * 0.2
    with b.placed(pose(z=(z0 + z1) / 2)):
        outline = seat_outline(b, wide, (z1 - z0) / 2, narrowing)
        if style == "slatted":
            b.slats(slatted(b, Y, -wide, wide, (z0 - z1) / 2, (z1 - z0) / 2, low, low + t), "seat", "deck")
        else:
            pad = style == "pad"
            b.add(
                padded(outline, Y, low, low + t, t * 0.4, t * 0.15) if pad else slab(b, outline, low, low + t),
                "seat",
                "deck",
            )
        if style != "pad" and b.chance(0.08 + 0.4 * (z > 0.26)):
            b.add(cushion(b, wide - 0.02, z - 0.02, low + t, low + t + b.size(0.03, 0.12)), "seat")
    gap, head = (high - h) * b.real(0.1, 0.4), high - b.maybe(0.4, 0.005, 0.03)
    if b.chance(0.06 + 0.05 * slats):
        _leaning_panel(b, rear, h + 0.03, high + b.maybe(0.5, 0.02, 0.15))
    else:
        infill(b, rear.flipped(), rear, h + gap, head, "back", BACK, curved=x < 0.35)
    b.join(FRAME_KITS)


def _leaning_panel(b: Build, rear: Post, low: float, high: float) -> None:
    """A slatted or padded back that follows the rake of the posts."""
    start, end = rear.at(low), rear.path[-1]
    x, tall = start[0] - rear.half[0] * 0.9, high - low
    with b.placed(leaning(low, start[2], np.arctan2(start[2] - end[2], end[1] - low))):
        if b.chance(0.7):
            b.add(joined(slatted(b, Z, -x, x, 0, tall, -0.012, 0.012)), "back", BACK)
        else:
            b.add(shifted(cushion(b, x + 0.004, tall / 2, -0.02, b.real(0.02, 0.05), Z), y=tall / 2), "back")


def chair(b: Build) -> None:
    h = seat_height(b)
    scale = min(h / 0.4, 1)
    rise = b.real(0.2, 0.4) if h > 0.55 else b.choose({b.real(0.3, 0.6): 12, b.real(0.6, 1.15): 1.3}) * scale
    framed_chair(b, b.real(0.16, 0.24) * scale, b.real(0.16, 0.23) * scale, h, h + rise, 0.2, 0.7)


def garden_seat(b: Build) -> None:
    h, x = b.real(0.27, 0.44), b.real(0.24, 0.34) if b.chance(0.6) else b.real(0.45, 0.85)
    framed_chair(b, x, b.real(0.2, 0.33), h, h + b.real(0.33, 0.6), 0.7, 12)


def tube_chair(b: Build) -> None:
    """Two bent side frames, of tube or laminated wood, with a seat and back slung between."""
    h, x, z, rise = seat_height(b), b.real(0.19, 0.3), b.real(0.19, 0.27), b.real(0.3, 0.6)
    section = tube(b, b.real(0.008, 0.014)) if b.chance(0.75) else rectangle(b.real(0.018, 0.03), 0.01)
    (rx, r), bend, rake = section.max(0), b.size(0.04, 0.12), b.real(0.06, 0.35) * rise
    kick, elbow = b.maybe(0.8, 0.02, 0.1), h + min(b.real(0.17, 0.24), rise * 0.7)
    head, hip, knee, toe, heel = (
        (x, h + rise, -z - rake),
        (x, h, -z),
        (x, h, z),
        (x, 0, z + kick / 2),
        (x, 0, -z - kick),
    )
    style = b.pick(cantilever=2.5, stacking=4, looped=2.5)
    spine = [head, hip, knee]
    if style == "cantilever":
        spine += [(x, 0, z), heel]
    elif style == "stacking":
        spine = [*spine, toe] if b.chance(0.5) else [head, hip, heel]
        other = [(x, h, -z + bend), heel] if len(spine) == 4 else [hip, knee, toe]
        b.pair(sweep(fillet(other, bend), section), "leg", SIDE)
    else:
        out, reach = x + 2 * rx, -z - rake * (elbow - h) / rise
        path = [(out, elbow, reach), (out, elbow, z), (out, 0, z), (out, 0, heel[2])]
        if b.chance(0.5):
            path = list(looped(path)) if b.chance(0.5) else [path[3], *path[:3]]
        b.pair(sweep(fillet(path, bend * 0.7), section), "side", SIDE)
    line = fillet(spine, bend)
    if len(section) > 4 and b.chance(0.5):  # one tube goes up one side and down the other
        b.add(sweep(fillet(symmetric(spine[::-1]), bend), section), "frame", "under body")
    else:
        b.pair(sweep(line, section), "frame", SIDE if style != "looped" else "deck body")
    if style != "looped" and b.chance(0.25):
        out = x + rx
        arm = [(out, elbow, -z - rake * (elbow - h) / rise), (out, elbow, z * 0.6), (out, h, z * 0.6)]
        b.pair(sweep(fillet(arm, bend * 0.7), section), "arm", ARM)
    if style == "cantilever" and b.chance(0.8):
        b.add(sweep(symmetric([(x, 0, heel[2] + r)]), tube(b, r), UPRIGHT), "rail", "under body")
    if b.chance(0.55):
        cross = sweep(symmetric([(x - rx * 0.8, h, z - bend)]), tube(b, r), UPRIGHT)
        b.ends(cross, "rail", "deck under body")
    t = b.size(0.008, 0.07)
    wide = x + rx * b.choose({-0.5: 1, 1: 1.0 * (style != "looped")})
    if b.chance(0.2):
        b.slats(slatted(b, Y, -wide, wide, bend * 0.3 - z, z, h, h + 0.022), "seat", "deck")
    else:
        b.add(shifted(cushion(b, wide, z - 0.01, h + r * 0.3, h + r + t), z=0.02), "seat", "deck")
    rear = post([hip, head], oval(rx))
    if b.chance(0.5):
        _leaning_panel(b, rear, h + rise * b.real(0.2, 0.55), h + rise)
    else:
        infill(b, rear.flipped(), rear, h + rise * 0.3, h + rise - 0.02, "back", BACK, curved=True)
    b.join({"side infill": 3, "body": 1, "under infill": 2, "infill": 1, "deck infill": 1}, loose=0.5)
