"""Chairs whose legs and back are one frame, of wood or bent tube."""

import numpy as np

from imagine_models.geometry.mesh import Array, joined
from imagine_training.data.furniture import bases
from imagine_training.data.furniture.bases import SIDE, UPRIGHT, rockers, tube
from imagine_training.data.furniture.build import Build
from imagine_training.data.furniture.joinery import corner_blocks, seat_height, seat_pan
from imagine_training.data.furniture.panels import cushion, leaning, seat_outline, slab, slatted
from imagine_training.data.furniture.posts import Post, glides, infill, leg, post, rail, stock
from imagine_training.data.furniture.shapes import (
    Y,
    Z,
    extrude,
    fillet,
    looped,
    mirrored,
    oval,
    padded,
    pose,
    rectangle,
    sheet,
    shifted,
    sweep,
    symmetric,
)

BACK = "rear upper body"
ARM = "side arm upper body"
FRAME_KITS = {
    "rear front": 5, "rear": 2.5, "side": 3.5, "side infill": 3, "side deck infill": 2, "rear deck": 1.5,
    "rear side": 2, "rear front deck": 1, "body": 1, "infill": 0.7, "infill deck": 0.7, "rear under": 0.5,
    "upper": 0.7, "upper under": 0.5, "upper front deck": 0.7,
}  # fmt: skip


def _rear_post(b: Build, x: float, z: float, h: float, high: float, section: Array) -> Post:
    """A rear leg that runs on up as the back: straight, kinked at the seat or curved."""
    kick, rake = b.maybe(0.7, 0.04, 0.22) * h, b.maybe(0.85, 0.06, 0.3) * (high - h)
    path = [(x, 0, z - kick), (x, h - 0.08, z), (x, h + 0.03, z), (x, high, z - rake)]
    line = fillet([path[0], (x, h, z + 0.005), path[3]], 0.3) if kick and b.chance(0.45) else np.array(path)
    line[:, 0] += b.maybe(0.2, -0.02, 0.03) * np.maximum(line[:, 1] - h, 0) / (high - h)
    scales = (1 - b.maybe(0.4, 0.1, 0.35), 1, 1, 1 - b.maybe(0.3, 0.1, 0.35))
    return post(line, section, np.interp(line[:, 1], (0, h - 0.1, h + 0.05, high), scales))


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


def _seat_frame(b: Build, front: Post, rear: Post, h: float) -> None:
    """Aprons all alike, or each of its own depth, height and bow."""
    if b.chance(0.55):
        bases.aprons(b, front, rear, h, b.size(0.025, 0.075))
    else:
        for one, other, joins in (
            (front, rear, SIDE),
            (front.flipped(), front, "front"),
            (rear, rear.flipped(), "rear"),
        ):
            thick, half = min(b.real(0.007, 0.013), front.half.min()), b.size(0.014, 0.038)
            flush = b.choose({0.0: 3, 0.6: 2, 1.0: 2}) * (not front.round) * (one.half[int(joins != SIDE)] - thick)
            y, bow = (
                h - half - b.maybe(0.25 * (joins != SIDE), 0.003, 0.03),
                b.maybe(0.2 * (joins != SIDE), -0.025, -0.005),
            )
            apron = rail(
                one, other, y, rectangle(thick, half), flush, b.tenon, bow, (b.maybe(0.15, 0.3, 0.9) * half, 0)
            )
            (b.pair if joins == SIDE else b.add)(apron, "rail", f"{joins} deck ring under body")
    corner_blocks(b, front, rear, h)


def _framed_chair(b: Build, x: float, z: float, h: float, high: float, armed: float, slats: float) -> None:
    """Four legs and aprons, the rear legs rising to hold the back."""
    section = stock(b, b.size(0.011, 0.026), 0.22)
    hx, hz = section.max(0)
    narrowing = b.maybe(0.4 * (x < 0.3), 0.05, 0.2)
    arms = b.pick(none=1 - armed, rests=armed * 0.65, bent=armed * 0.35)
    elbow = min(h + b.real(0.16, 0.26), high - 0.04)
    reach = elbow if arms == "rests" else h
    foot = (x + b.maybe(0.1, 0.01, 0.04), 0, z + b.maybe(0.25, 0.01, 0.07))
    front = leg(b, foot, (x, reach, z), section, 0.75 * h / reach)
    deeper = 1 + b.maybe(0.35 * (not front.round), 0.05, 0.5)
    rear = _rear_post(b, x * (1 - narrowing), -z, h, high, section * (1, deeper))
    b.pair(front.mesh, "leg", f"front {SIDE}")
    if b.chance(0.12):  # the posts are in two lengths, so that the pack is shorter
        lower, upper = rear.cut(h + b.choose({0.0: 2, b.real(0.05, 0.6) * (high - h): 1}))
        b.pair(lower.mesh, "leg", SIDE)
        b.pair(upper.mesh, "back", "upper body")
    else:
        b.pair(rear.mesh, "leg", f"rear {SIDE}")
    _seat_frame(b, front, rear, h)
    if b.chance(0.55 + 0.4 * (h > 0.55)):
        bases.stretchers(b, front, rear, h, shelves=0.4)
    if b.chance(0.04 * (h < 0.5)):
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
        if style == "board" and b.chance(0.3) and low == h:  # notched to pass the rear posts
            far, cut = -z - hz - (z0 + z1) / 2, x * (1 - narrowing) - hx
            half = [(cut, far), (cut, far + 2 * hz), (wide * (1 - narrowing), far + 2 * hz), (wide, (z1 - z0) / 2)]
            b.add(extrude(symmetric(half), Y, low, low + t), "seat", "deck")
        elif style == "board" and b.chance(0.3):
            t = seat_pan(b, wide, (z1 - z0) / 2, low, narrowing, 0) - low
        elif style == "slatted":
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
    elif b.chance(0.22):
        _shaped_back(b, rear, h + gap * b.real(0.2, 1), head)
    else:
        infill(b, rear.flipped(), rear, h + gap, head, "back", BACK, curved=x < 0.35)
    b.join(FRAME_KITS)


def _shaped_back(b: Build, rear: Post, low: float, high: float) -> None:
    """A crest and a lower rail, with a splat, fanned or lumbar-curved slats, a cross or a pad between them."""
    joins, left = f"{BACK} infill", rear.flipped()
    thick, tall, foot = (
        min(b.real(0.007, 0.012), rear.half[1]),
        min(b.size(0.018, 0.055), (high - low) / 5),
        b.real(0.01, 0.022),
    )
    bow, wings = b.maybe(0.6, 0.01, 0.035), b.maybe(0.3, 2, 3) * rear.half[0]
    crest = rail(
        left,
        rear,
        high - tall * (0.6 if wings else 1),
        rectangle(thick, tall),
        0,
        wings or b.tenon,
        bow,
        (0, b.maybe(0.5, 0.008, 0.04)),
    )
    b.add([crest, rail(left, rear, low + foot, rectangle(thick, foot), 0, b.tenon, bow)], "back", joins)
    t = np.linspace(0, 1, 6)
    line = rear.at(low + 1.5 * foot + t * (high - 1.4 * tall - low - 1.5 * foot))
    room, style = line[:, 0].min() - rear.half[0], b.pick(splat=2.5, slats=4, cross=1.5, pad=1.5)
    line[:, 0] = 0
    line[:, 2] += b.maybe(0.5, 0.005, 0.025) * np.sin(t * np.pi)
    if style in ("splat", "pad"):
        widths = room * (np.array([b.real(0.15, 0.5) for _ in t]) if b.chance(0.5) else t * 0 + b.real(0.2, 0.6))
        widths = t * 0 + room if style == "pad" else widths
        edge = np.stack([widths, 0 * t, bow * (widths / room) ** 2], 1)
        depth = b.real(0.015, 0.04) if style == "pad" else thick
        grid = np.stack([line + edge * (-1, 1, 1), line, line + edge], 1) - (0, 0, bow + depth / 2)
        b.add(sheet(grid, -depth), "back", joins)
    elif style == "cross":
        path = (
            line + np.outer(np.cos(t * np.pi) if b.chance(0.5) else 1 - 2 * t, (room * 0.85, 0, 0)) - (0, 0, bow * 0.3)
        )
        one = sweep(path, rectangle(b.real(0.008, 0.016), thick * 0.7))
        b.slats([one, mirrored(one)], "back", joins)
    else:
        count, fan, spread = b.count(2, min(round(room / 0.022), 12)), b.maybe(0.4, 0.1, 0.5), b.real(0.55, 0.95)
        section = rectangle(room / count * b.real(0.2, 0.6) * (1 - fan), thick * 0.55)
        for u in (np.linspace(-1, 1, count) * spread * (1 - 1 / count)).tolist():
            us = u * (1 - fan * (1 - t))
            if u > -1e-9:
                (b.pair if u > 1e-9 else b.add)(
                    sweep(line + np.stack([room * us, 0 * t, bow * (us**2 - 1)], 1), section), "back", joins
                )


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
    _framed_chair(b, b.real(0.16, 0.24) * scale, b.real(0.16, 0.23) * scale, h, h + rise, 0.2, 0.7)


def garden_seat(b: Build) -> None:
    h, x = b.real(0.27, 0.44), b.real(0.24, 0.34) if b.chance(0.6) else b.real(0.45, 0.85)
    _framed_chair(b, x, b.real(0.2, 0.33), h, h + b.real(0.33, 0.6), 0.7, 12)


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
