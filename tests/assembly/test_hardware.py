"""Fasteners: which parts they are, and where they go."""

import numpy as np
import pytest
from manifold3d import Manifold
from tests.assembly.solids import block, mesh, pictured, scattered

from imagine_models.assembly.fasteners import fasteners
from imagine_models.assembly.hardware import fill_holes
from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.scene import build_scene
from imagine_models.assembly.solution import Request
from imagine_models.assembly.solver import solve
from imagine_models.geometry.mesh import moved
from imagine_models.metrics.truth import Truth


def rod(radius, low, high, x=0.0, sides=16):
    """Upright, between two heights."""
    return Manifold.cylinder(high - low, radius, radius, sides).rotate((-90, 0, 0)).translate((x, low, 0))


def assert_seated(boards, fittings, names, pinned=()):
    parts = [mesh(solid) for solid in boards + fittings]
    meshes, motions = scattered(parts)
    scene = build_scene(meshes)
    loose = fasteners(scene, np.array([LABELS.index(name) for name in names]))
    assert loose.tolist() == [False] * len(boards) + [True] * len(fittings)

    frames = np.array([shape.frame_from_mesh for shape in scene.kit.shapes]) @ motions
    poses = np.linalg.inv(frames)
    poses[:, :3, 3] /= scene.kit.unit
    placed = fill_holes(scene, poses, loose, np.isin(range(len(parts)), pinned))
    assert not set(pinned) & set(placed)
    placed |= {part: poses[part] for part in pinned}
    wanted = np.array([[part.vertices.min(0), part.vertices.max(0)] for part in parts])
    filled = []
    for part in np.flatnonzero(loose):
        vertices = moved(moved(parts[part].vertices, frames[part]) / scene.kit.unit, placed[part]) * scene.kit.unit
        errors = np.abs(wanted - [vertices.min(0), vertices.max(0)])
        filled += np.flatnonzero((errors < (1e-3, 3e-4, 1e-3)).all((1, 2))).tolist()  # a hexagon may be spun any way
    assert sorted(filled) == np.flatnonzero(loose).tolist()


def test_a_small_products_dowel_cam_screw_and_washer_go_where_they_were_made_for():
    through, bore = rod(0.0025, -0.03, 0.02, -0.1), rod(0.0075, 0.005, 0.02, 0.1)
    holes = rod(0.005, -0.03, 0.012) + through + bore
    boards = [block((0.4, 0.018, 0.2), (0, 0.009, 0)) - holes, block((0.3, 0.1, 0.03), (0, -0.05, 0)) - holes]
    screw = rod(0.0025, -0.029, 0.019, -0.1) + rod(0.0045, 0.019, 0.022, -0.1)
    fittings = [
        rod(0.005, -0.028, 0.012),
        rod(0.0075, 0.006, 0.018, 0.1),
        screw,
        rod(0.0045, 0.018, 0.019, -0.1) - through,
    ]
    assert_seated(boards, fittings, ("top", "side", "leg", *["hardware"] * 3))


@pytest.mark.parametrize("sides", [12, 16, 20, 32])
@pytest.mark.parametrize("length", [0.4, 0.8])
def test_hexagonal_bolts_go_through_both_boards_with_their_own_washers_and_nuts(sides, length):
    upper, lower, fittings = block((length, 0.018, 0.2), (0, 0.009, 0)), block((0.3, 0.02, 0.3), (0, -0.01, 0)), []
    for x, radius in ((-0.1, 0.003), (0.1, 0.004)):
        bore, head = rod(radius, -0.1, 0.1, x), 1.8 * radius
        upper, lower = upper - bore, lower - rod(1.1 * radius, -0.1, 0.1, x)
        bolt = rod(radius, -0.03, 0.019, x, sides) + rod(head, 0.019, 0.023, x, 6)
        fittings += [bolt, rod(head, -0.026, -0.021, x, 6) - bore]
        fittings += [rod(2 * radius, low, low + 0.001, x) - bore for low in (0.018, -0.021)]
    assert_seated([upper, lower], fittings, ("top", "side", *["hardware"] * 8))


def bolted(sizes, spare_holes=()):
    """Two boards, and for each (x, diameter, the nut's bore, the washer's or None) a bolt with those, in metres."""
    boards, fittings = [block((0.8, 0.018, 0.2), (0, 0.009, 0)), block((0.3, 0.02, 0.3), (0, -0.01, 0))], []
    for x, diameter, *_ in [*sizes, *spare_holes]:
        boards = [board - rod(0.54 * diameter, -0.1, 0.1, x) for board in boards]
    for x, diameter, nut, washer in sizes:
        top = 0.0196 if washer else 0.018
        fittings.append(rod(diameter / 2, -0.032, top, x) + rod(0.9 * diameter, top, top + 0.004, x, 6))
        fittings.append(rod(0.9 * diameter, -0.025, -0.02, x, 6) - rod(nut / 2, -0.1, 0.1, x))
        fittings += [rod(diameter, 0.018, top, x) - rod(washer / 2, -0.1, 0.1, x)] if washer else []
    return boards, fittings, ("top", "side", *["hardware"] * len(fittings))


M5, M6, M8 = (0.005, 0.004134), (0.006, 0.004917), (0.008, 0.006647)  # with the cores of their nuts' threads


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("thin, thick, washer", [(M5, M6, 0.0053), (M6, M8, 0.0064)])
def test_bolts_of_neighbouring_sizes_keep_their_own_nuts_and_washers(thin, thick, washer, step):
    assert_seated(*bolted([(-0.1, *thin, washer), (0.1, *thick, None)][::step]))


@pytest.mark.parametrize("pinned", [(2, 3), (4, 5), (2,), (4,), (3,), (5,)])
def test_fasteners_go_round_those_that_are_pinned(pinned):
    assert_seated(*bolted([(-0.1, *M6, None), (0.1, *M6, None)]), pinned)


@pytest.mark.parametrize("x", [-0.1, 0.1])
@pytest.mark.parametrize("pinned", [2, 3])
def test_a_pinned_bolt_or_nut_draws_the_other_to_its_hole(x, pinned):
    assert_seated(*bolted([(x, *M6, None)], [(-x, *M6)]), (pinned,))


def test_a_stubby_leg_in_its_socket_is_left_to_the_picture():
    leg = rod(0.015, -0.12, 0.015)
    scene = build_scene([mesh(block((0.8, 0.03, 0.4), (0, 0.015, 0)) - leg), mesh(leg)])
    assert not fasteners(scene, np.array([LABELS.index("top"), LABELS.index("leg")])).any()


def test_knobs_and_feet_with_no_holes_of_their_own_are_left_to_the_picture():
    board = block((0.8, 0.018, 0.4), (0, 0, 0)) - rod(0.002, -0.1, 0.1)
    knob, foot, disc = rod(0.002, 0, 0.02) + rod(0.015, 0.02, 0.03), rod(0.015, 0, 0.05), rod(0.006, 0, 0.002)
    scene = build_scene([mesh(solid) for solid in (board, knob, foot, disc)])
    labels = np.array([LABELS.index(name) for name in ("top", "hardware", "hardware", "handle")])
    assert not fasteners(scene, labels).any()


def test_dowels_go_into_their_holes_and_a_stray_screw_is_doubted(models):
    def pin(radius, length, x):
        return Manifold.cylinder(length, radius, radius, 12, True).rotate((90, 0, 0)).translate((x, 0.45, 0))

    holes = pin(0.004, 0.04, -0.4) + pin(0.004, 0.04, 0.4)
    solids = [block((0.9, 0.04, 0.35), (0, 0.47, 0)), *(block((0.04, 0.45, 0.35), (x, 0.225, 0)) for x in (-0.4, 0.4))]
    boards = [mesh(solid - holes) for solid in solids]
    meshes, motions = scattered([*boards, *(mesh(pin(radius, 0.036, 0)) for radius in (0.004, 0.004, 0.002))])
    solution, alone = (solve(some, pictured(boards), models, Request("fast")) for some in (meshes, meshes[:3]))

    assert Truth(boards).score(solution.poses[:3] @ motions[:3]).pa == Truth(boards).score(alone.poses @ motions[:3]).pa
    places = solution.poses @ motions
    mouths = [moved(np.array([x, 0.45, 0]), places[part]) for part, x in ((0, -0.4), (0, 0.4), (1, -0.4), (2, 0.4))]
    dowels = [moved(np.array([0, 0.45, 0]), place) for place in places[3:5]]
    assert np.linalg.norm(np.array(dowels)[:, None] - mouths, axis=2).min(1).max() < 1e-3
    assert solution.labels[3:] == ("hardware",) * 3
    assert solution.confidences[5] <= 0.05
    assert "hardware_unlocated" in [warning.code for warning in solution.warnings]
