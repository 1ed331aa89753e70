"""Teaching the pose network to assemble, one part after another."""

from collections import defaultdict, deque
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from imagine_models.assembly.inputs import members
from imagine_training.data.examples import PER_PART, SHARD, Example, read_shard
from imagine_training.lessons.variation import varied
from imagine_training.networks.poser import CACHE_WIDTH, Context, Poser, Steps, Teacher
from imagine_training.networks.relations import Question, Relations

POOL = 150_000  # examples held at once; older readings, by a worse extractor, make room
BUCKETS = np.array([4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 19, 23, 28, 36, 46, 60, 128])  # batches pad to these counts
BATCHES = 3  # of different part counts in one step, so that no step is all stools


class PoseNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.relations, self.poser = Relations(), Poser()


def collate(examples: Sequence[Example], count: int, device: torch.device) -> dict[str, Tensor]:
    """A batch padded to `count` parts; padding parts have group -1."""
    batch = {}
    for name, first in examples[0].items():
        dtype = np.int64 if first.dtype.kind == "i" else np.float32
        shape = (count, *first.shape[1:]) if name in (*PER_PART, "member") else first.shape
        batch[name] = np.full((len(examples), *shape), -(name in ("group", "kind", "names", "label")), dtype)
        for row, example in zip(batch[name], examples, strict=True):
            row[: len(example[name])] = example[name]
    # Member numbers are only tags, so they must not give the order away.
    shuffle = (batch["member"] + count * (batch["group"] < 0)).argsort(1)
    np.put_along_axis(batch["member"], shuffle, members(np.take_along_axis(batch["group"], shuffle, 1)), 1)
    return {name: torch.from_numpy(array).to(device) for name, array in batch.items()}


def pose_losses(network: PoseNetwork, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """Losses summed over the parts of a batch whose parts are listed in the order that they are placed."""
    related = network.relations(Question(*(batch[name] for name in Question._fields)))
    context = Context(*((batch | related._asdict())[name] for name in Context._fields))
    turn, values, real = batch["turn"], batch["values"], batch["group"] >= 0
    part = torch.arange(turn.shape[1], device=turn.device).expand_as(turn)
    boxes = torch.cat([values, network.poser.half_sizes(context, part, turn, values[..., :3])], -1)
    history = Steps(part - 1, functional.pad(turn, (1, -1)), functional.pad(boxes, (0, 0, 1, -1)))
    teacher = Teacher(Steps(part, turn, boxes))
    seen = (part[:1, :, None] >= part[:1, None]).contiguous()
    network.poser(context, history, boxes.new_zeros(len(turn), 0, CACHE_WIDTH), seen, teacher)

    # A kit of forty parts is one lesson, not five times that of a kit of eight.
    weight = real / (real.sum(1, keepdim=True) / 8).clamp(min=1).sqrt()
    surprise = -(torch.stack(teacher.log_chances, -1) * weight[..., None]).sum((0, 1))
    alike = (batch["group"][:, :, None] == batch["group"][:, None])[..., None]
    centres = (alike * values[:, None, :, 3:]).sum(2) / alike.sum(2)
    names = functional.cross_entropy(related.labels.transpose(1, 2), batch["names"], ignore_index=-1, reduction="none")
    return {
        "next": 0.5 * surprise[0],
        "turn": 1.5 * surprise[1],
        "tilt": 0.5 * surprise[2:5].sum(),
        "position": surprise[5:].sum(),
        "start": ((related.starts - centres).square().sum(-1) * weight).sum(),
        "label": 0.3 * (names * weight).sum(),
    }


class Posing:
    """Draws batches from the extractor's readings, taking in new ones as they appear."""

    def __init__(self, network: PoseNetwork, folder: Path, parts: int) -> None:
        self.network, self.folder, self.parts = network, folder, parts
        self.pool: deque[Example] = deque(maxlen=POOL)
        self.taken: set[Path] = set()
        self.buckets: list[tuple[int, list[Example]]] = []
        self.shares = np.ones(0)

    def _refresh(self) -> None:
        fresh = sorted(set(self.folder.glob("*.npz")) - self.taken)
        if not fresh:
            return
        self.taken.update(fresh)
        for path in fresh[-POOL // SHARD :]:
            self.pool.extend(read_shard(path))
        buckets = defaultdict(list)
        for example in self.pool:
            buckets[int(BUCKETS[BUCKETS.searchsorted(len(example["turn"]))])].append(example)
        self.buckets = list(buckets.items())
        self.shares = np.array([len(bucket) * count**0.8 for count, bucket in self.buckets])

    def losses(self, rng: np.random.Generator) -> dict[str, Tensor]:
        self._refresh()
        device, totals = self.network.poser.start.device, defaultdict[str, list[Tensor]](list)
        for index in rng.choice(len(self.buckets), BATCHES, p=self.shares / self.shares.sum()):
            count, bucket = self.buckets[index]
            chosen = rng.integers(len(bucket), size=max(self.parts // BATCHES // count, 2))
            batch = collate([varied(bucket[row], rng) for row in chosen], count, device)
            for name, loss in pose_losses(self.network, batch).items():
                totals[name].append(loss)
        return {name: torch.stack(losses).sum() / self.parts for name, losses in totals.items()}
