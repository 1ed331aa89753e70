"""An item as the networks learn from it."""

import numpy as np
from scipy.spatial.transform import Rotation

from imagine_models.assembly.describe import describe_kit
from imagine_models.assembly.placement import from_poses, upright_boxes
from imagine_models.geometry.mesh import Array, Mesh, rigid
from imagine_training.data.item import Item, extent

SAMPLES = 4096  # fewer than in serving: quicker, and the noise keeps the network from leaning on trifles
Example = dict[str, Array]


def bounds(item: Item) -> tuple[Array, Array]:
    """The centre and the size of the item's box."""
    low, high = extent(item.parts)
    return (low + high) / 2, high - low


def reshuffled(mesh: Mesh, rng: np.random.Generator) -> Mesh:
    """The mesh with its faces in another order. A generator's order shows in sampling noise and betrays the pose."""
    corners = (np.arange(3) + rng.integers(3, size=(len(mesh.faces), 1))) % 3
    return Mesh(mesh.vertices, mesh.faces[rng.permutation(len(mesh.faces))[:, None], corners])


def describe_item(item: Item, rng: np.random.Generator) -> Example:
    """The parts, described from random poses as uploaded ones are, and their true places about the item's centre."""
    turns = Rotation.random(len(item.parts), rng=rng).as_matrix()
    kit = describe_kit(
        [reshuffled(part, rng).moved(rigid(turn, np.zeros(3))) for part, turn in zip(item.parts, turns, strict=True)],
        SAMPLES,
    )
    frames = np.array([shape.frame_from_mesh for shape in kit.shapes])
    rotations = (frames[:, :3, :3] @ turns).transpose(0, 2, 1)
    centre, size = bounds(item)
    origins = -(rotations @ frames[:, :3, 3:])[..., 0]
    turn, values = from_poses(kit, rigid(rotations, (origins - centre) / kit.unit))
    return {
        "outlines": kit.outlines,
        "support": kit.support,
        "kind": kit.kind,
        "group": kit.group,
        "turn": turn,
        "values": values.astype(np.float32),
        "half": upright_boxes(kit, rotations)[1].astype(np.float32),
        "names": np.array(item.labels),
        "size": (size / kit.unit).astype(np.float32),
    }
