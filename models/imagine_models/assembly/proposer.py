"""Running the pose network: sampling whole assemblies, re-placing some parts of one, and scoring given ones."""

import numpy as np

from imagine_models.assembly.describe import Kit
from imagine_models.assembly.inputs import members
from imagine_models.assembly.order import build_order, urgency
from imagine_models.assembly.placement import from_poses, to_poses, upright_boxes
from imagine_models.geometry.mesh import Array
from imagine_models.geometry.turns import CELLS
from imagine_models.runtime import Models

MOST_SURPRISE = 6.0  # in one choice, in nats: real products do things that the training data never did
HEATS = (0.6, 0.8, 1.0, 1.25)  # cool samples are the network's best guesses, hot ones cover its blind spots


class Proposer:
    def __init__(self, models: Models, kit: Kit, picture: dict[str, Array]) -> None:
        self.kit, self.step = kit, models.poser
        parts = {"outlines": kit.outlines, "support": kit.support, "kind": kit.kind, "group": kit.group}
        question = {name: array[None] for name, array in (parts | picture | {"member": members(kit.group)}).items()}
        self.context = question | models.relations(question)
        self.cache_width = next(node.shape[2] for node in self.step.session.get_inputs() if node.name == "cache")

    @property
    def labels(self) -> Array:
        return self.context["labels"][0].argmax(1)

    def order(self, poses: Array, late: Array) -> Array:
        """The orders (B, N) in which the network would build assemblies (B, N, 4, 4), their `late` parts last."""
        shifts, halves = upright_boxes(self.kit, poses[..., :3, :3])
        sizes = self.kit.outlines[:, CELLS:]
        return np.array([
            build_order(centres, half, urgency(sizes, self.kit.group, centres.round(2)), last)
            for centres, half, last in zip(poses[..., :3, 3] + shifts, halves, late, strict=True)
        ])  # fmt: skip

    def surprise(self, poses: Array) -> Array:
        """How unlikely (B, N) the network finds each part of assemblies (B, N, 4, 4), in nats."""
        return self.complete(poses, np.zeros(poses.shape[:2], bool), 1, np.random.default_rng(0))[1]

    def complete(self, poses: Array, loose: Array, copies: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """For each assembly (B, N, 4, 4), `copies` in which its `loose` parts (B, N) are placed anew.

        Returns their poses (B * copies, N, 4, 4) and each part's surprise.
        """
        count, plan = poses.shape[1], np.repeat(np.arange(len(poses)), copies)
        turns, values = from_poses(self.kit, poses)
        order, each = self.order(poses, loose), np.arange(len(poses))[:, None]
        # Column 0 is the empty start; later columns hold the given steps until they are drawn.
        part, turn = np.full((len(plan), count + 1), -1), np.zeros((len(plan), count + 1), np.int64)
        boxes = np.zeros((len(plan), count + 1, 9), np.float32)
        part[:, 1:], turn[:, 1:], boxes[:, 1:, :6] = order[plan], turns[each, order][plan], values[each, order][plan]
        cache = np.empty((len(plan), count, self.cache_width), np.float32)
        surprise, kept = np.empty((len(plan), count)), (~loose).sum(1)[plan]
        heat = rng.choice(np.float32(HEATS), (len(plan), 1))

        for step in range(count):
            # Copies that are still following the given steps are all alike, so one of them stands for the rest.
            free = step >= kept
            rows, source = np.unique(np.where(free, np.arange(len(plan)), plan * copies), return_inverse=True)
            feed = {"cache": cache[rows, :step], "free": free[rows, None], "heat": heat[rows]}
            feed["noise"] = rng.uniform(1e-3, 1 - 1e-3, (len(rows), 1, 14)).astype(np.float32)
            for name, array in (("part", part), ("turn", turn), ("boxes", boxes)):
                feed[f"done_{name}"], feed[f"given_{name}"] = array[rows, : step + 1], array[rows, step + 1 : step + 2]
            drawn = {name: array[source, 0] for name, array in self.step(self.context | feed).items()}
            part[:, step + 1], turn[:, step + 1], boxes[:, step + 1] = drawn["part"], drawn["turn"], drawn["boxes"]
            cache[:, step], surprise[:, step] = drawn["rows"], np.minimum(-drawn["log_chances"], MOST_SURPRISE).sum(1)

        each, when = np.arange(len(plan))[:, None], part[:, 1:].argsort(1)
        placed = to_poses(self.kit, turn[each, when + 1], boxes[each, when + 1, :6])
        return np.where(loose[plan, :, None, None], placed, poses[plan]), surprise[each, when]
