"""Moving every part and the camera a little, together, towards the picture and exact joints."""

import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.assembly.alignment import LENS, add_picture, solve_step
from imagine_models.assembly.appearance import new_canvas
from imagine_models.assembly.evidence import Evidence
from imagine_models.assembly.joints import add_contacts, add_flush, add_symmetry
from imagine_models.assembly.physics import find_contacts, new_contacts
from imagine_models.assembly.placement import from_poses
from imagine_models.assembly.scene import Scene
from imagine_models.geometry.mesh import Array

DAMPING = np.repeat([0.02, 0.04], 3) ** -2  # one step should shift and turn a part about this far at most
HELD = 1e12


def refine(
    scene: Scene, evidence: Evidence, poses: Array, lens: Array, guess: Array, pinned: Array, reaches: Array
) -> tuple[Array, Array]:
    """The poses (N, 4, 4) and lens after one step for each of `reaches`, in pixels. `guess` is the extractor's lens."""
    poses, lens, count = poses.copy(), lens.copy(), len(poses)
    canvas, contacts = new_canvas(scene.surfaces, len(evidence.gain)), new_contacts(count)
    unknowns = np.arange(LENS, LENS + 6 * count)
    for reach in reaches:
        system = np.zeros((LENS + 6 * count, LENS + 6 * count + 1))
        system[unknowns, unknowns] = np.where(pinned[:, None], HELD, DAMPING).ravel()
        add_picture(scene.surfaces, evidence, poses, lens, reach, canvas, system)
        find_contacts(scene.bodies, poses, np.ones(count, bool), contacts)
        add_contacts(poses, contacts, system)
        add_flush(scene.bodies, poses, contacts, system)
        add_symmetry(scene.bodies, poses, from_poses(scene.kit, poses)[1][:, :3].copy(), contacts, system)
        step = solve_step(system, lens, np.append(lens[0], guess[1:]))[LENS:].reshape(count, 6) * ~pinned[:, None]
        poses[:, :3, 3] += step[:, :3]
        poses[:, :3, :3] = Rotation.from_rotvec(step[:, 3:]).as_matrix() @ poses[:, :3, :3]
    return poses, lens
