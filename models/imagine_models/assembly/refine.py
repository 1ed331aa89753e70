"""Moving every part and the camera a little, together, towards the picture and exact joints."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.assembly.alignment import LENS_DOUBT, LENS_SIZE, add_picture, solve_step
from imagine_models.assembly.energy import Candidates, Judge
from imagine_models.assembly.joints import (
    UNTIED,
    Ties,
    add_contacts,
    add_ends,
    add_feet,
    add_flush,
    add_symmetry,
    add_ties,
)
from imagine_models.assembly.painting import new_canvas
from imagine_models.assembly.physics import contacts_of
from imagine_models.assembly.placement import from_poses
from imagine_models.geometry.mesh import Array

HELD = 1e12


class Schedule(NamedTuple):
    """One step for each of `reaches`, in pixels, in which the picture counts `pull` times what it does in the energy.

    `slack` is how far a part is thought to start from its true shift and turn.
    """

    reaches: tuple[float, ...]
    pull: float
    slack: tuple[float, float] = (0.015, 0.04)


POLISH = Schedule((4.0, 3.0, 2.0, 2.0), 5.0)
# A strong pull helps only over a short reach, where it cannot take one line for another.
FINISH = Schedule((2.0,) * 5, 8.0)
TIGHTEN = Schedule((2.0, 2.0), 0.1, (0.003, 0.008))  # closes the joints that such a pull leaves a hair open


def refine(
    judge: Judge, start: Candidates, pinned: Array, schedule: Schedule, ties: Ties = UNTIED
) -> tuple[Array, Array]:
    """The first candidate's poses (N, 4, 4) and lens after the schedule's steps."""
    scene, evidence, poses, lens = judge.scene, judge.evidence, start.poses[0].copy(), start.lenses[0].copy()
    count, heed = len(poses), schedule.pull * judge.heed(start.looks[0])
    anchor = np.repeat(schedule.slack, 3) ** -2
    canvas = new_canvas(scene.surfaces, len(evidence.gain))
    unknowns, travelled = np.arange(LENS_SIZE, LENS_SIZE + 6 * count), np.zeros((count, 6))
    for reach in schedule.reaches:
        system = np.zeros((LENS_SIZE + 6 * count, LENS_SIZE + 6 * count + 1))
        add_picture(scene.surfaces, evidence, poses, lens, reach, canvas, system)
        system *= heed
        system[unknowns, unknowns] += np.where(pinned[:, None], HELD, anchor).ravel()
        system[unknowns, -1] -= (anchor * travelled).ravel()
        contacts = contacts_of(scene.bodies, poses)
        add_ties(poses, ties, system)
        add_contacts(poses, contacts, system)
        add_symmetry(scene.bodies, poses, contacts, system)
        add_ends(scene.bodies, poses, contacts, system)
        add_feet(scene.bodies, poses, system)
        add_flush(scene.bodies, poses, from_poses(scene.kit, poses)[1][:, :3].copy(), contacts, system)
        step = (
            solve_step(system, lens, np.append(lens[0], judge.guess[1:]), LENS_DOUBT)[LENS_SIZE:].reshape(count, 6)
            * ~pinned[:, None]
        )
        travelled += step
        poses[:, :3, 3] += step[:, :3]
        poses[:, :3, :3] = Rotation.from_rotvec(step[:, 3:]).as_matrix() @ poses[:, :3, :3]
    return poses, lens
