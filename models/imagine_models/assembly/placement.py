"""Poses as the pose network sees them: one of the 24 turns, a further tilt, and the centre of the upright box."""

import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.assembly.describe import KitDescription
from imagine_models.geometry.mesh import Array, rigid
from imagine_models.geometry.turns import TURNS, nearest_turn

EVERY = slice(None)


def upright_boxes(kit: KitDescription, rotations: Array, parts: Array | slice = EVERY) -> tuple[Array, Array]:
    """Centres and half sizes (..., N, 3) of the upright boxes of the parts turned by `rotations` (..., N, 3, 3)."""
    turned = rotations @ kit.support[parts].transpose(0, 2, 1)
    low, high = turned.min(-1), turned.max(-1)
    return (low + high) / 2, (high - low) / 2


def to_poses(kit: KitDescription, turns: Array, values: Array, parts: Array | slice = EVERY) -> Array:
    """Poses (..., N, 4, 4) from turns (..., N) and values (..., N, 6): a rotation vector, then a centre."""
    tilts = Rotation.from_rotvec(values[..., :3].reshape(-1, 3).astype(float)).as_matrix()
    rotations = tilts.reshape(*turns.shape, 3, 3) @ TURNS[turns]
    return rigid(rotations, values[..., 3:] - upright_boxes(kit, rotations, parts)[0])


def from_poses(kit: KitDescription, poses: Array) -> tuple[Array, Array]:
    """The inverse of `to_poses`, but that a round part's spin about its own axis, which means nothing, is dropped."""
    rotations = poses[..., :3, :3]
    turns = nearest_turn(rotations)
    tilts = rotations @ np.swapaxes(TURNS[turns], -1, -2)
    vectors = Rotation.from_matrix(tilts.reshape(-1, 3, 3), assume_valid=True).as_rotvec().reshape(*turns.shape, 3)
    spun = np.flatnonzero(kit.round_axes.any(1))
    if len(spun):
        axes = kit.round_axes[spun, :, None]
        swing = np.cross((TURNS[turns[..., spun]] @ axes)[..., 0], (rotations[..., spun, :, :] @ axes)[..., 0])
        sine = np.linalg.norm(swing, axis=-1, keepdims=True).clip(1e-9, 1)
        vectors[..., spun, :] = swing * np.arcsin(sine) / sine
    return turns, np.concatenate([vectors, poses[..., :3, 3] + upright_boxes(kit, rotations)[0]], -1)
