"""Teaching the pose network to assemble, one part after another."""

import torch
from torch import Tensor
from torch.nn import functional

from imagine_models.assembly.inputs import FEATURE_INPUTS, GRAPH_INPUTS
from imagine_models.assembly.labels import UNLABELLED
from imagine_models.geometry.turns import CELLS
from imagine_training.lessons.cards import ORDERS, PER_PART
from imagine_training.lessons.pairing import pair_up
from imagine_training.networks.layers import pick
from imagine_training.networks.poser import CACHE_WIDTH, Context, Poser, Steps, Teacher
from imagine_training.networks.relations import Question, Related, Relations

Batch = dict[str, Tensor]
REPEATS = 2  # variations of each card in a batch: the picture is dearer to read than the kit to pose
ABLATION = 0.07  # how often the graph, the features, or both are withheld
SLOPPINESS = 0.005  # at most, in the kit's unit
ADRIFT = 0.02  # likewise, how far a whole assembly lies from its place


def _sloppy(batch: Batch) -> Batch:
    """Sizes and poses a little off, as real meshes and the network's own samples are."""
    values, (grids, sizes) = batch["values"], batch["outlines"].split([CELLS, 3], -1)
    sloppiness = SLOPPINESS * torch.rand_like(values[:, :1, :1]) ** 3
    growth = sloppiness * pick(torch.randn_like(values[..., :1]), batch["group"].clamp(min=0))
    stretch = (1 + growth / sizes.amax(-1, keepdim=True).clamp(min=1e-3)).clamp(0.8, 1.25)
    return batch | {
        "outlines": torch.cat([grids, sizes * stretch], -1),
        "support": batch["support"] * stretch[..., None],
        "values": values + sloppiness / 2 * torch.randn_like(values),
    }


def _withheld(batch: Batch) -> Batch:
    chance = torch.rand_like(batch["box"][:, 0]) / ABLATION
    blanks = dict.fromkeys(GRAPH_INPUTS, chance < 2) | dict.fromkeys(FEATURE_INPUTS, (chance > 1) & (chance < 3))
    for name, blank in blanks.items():
        rows = blank.reshape(-1, *[1] * (batch[name].dim() - 1))
        batch = batch | {name: batch[name].masked_fill(rows, UNLABELLED if name == "label" else 0)}
    return batch


def varied(cards: Batch) -> Batch:
    """The cards changed at random, with their parts in an order in which they could be placed."""
    names = {*PER_PART, *GRAPH_INPUTS, *FEATURE_INPUTS, "orders"}
    batch = {name: torch.cat([cards[name]] * REPEATS) for name in names}
    batch = _sloppy({name: array if array.is_floating_point() else array.long() for name, array in batch.items()})
    order = pick(batch["orders"], torch.randint_like(batch["turn"][:, :1], ORDERS))[:, 0]
    batch |= {name: pick(batch[name], order) for name in (*PER_PART, "label", "matches")}
    # Member numbers are only tags, so they must not give the order away.
    group, lots = batch["group"], torch.rand_like(batch["values"][..., 0])
    member = ((group[:, :, None] == group[:, None]) & (lots[:, :, None] > lots[:, None])).sum(-1)
    return _withheld(batch | {"member": member, "turn": batch["turn"].clamp(min=0)})


def _adrift(values: Tensor) -> Tensor:
    """The first part's place is only ever a guess, so the others must follow it and not the origin."""
    first = values[:, :1, 3:]
    x, y, z = (ADRIFT * torch.rand_like(first[..., :1]) * torch.randn_like(first)).unbind(-1)
    return values + functional.pad(torch.stack([x * (first[..., 0].abs() > 0.02), y, z], -1), (3, 0))


def _relation_losses(related: Related, batch: Batch) -> Batch:
    """For each part (B, N). Alike parts may take each other's slots."""
    centres, alike = batch["values"][..., 3:], batch["group"][:, :, None] == batch["group"][:, None]
    boxes, (guesses, doubts) = torch.cat([centres, batch["half"]], -1), related.slots.split([6, 3], -1)
    costs = (guesses[:, :, None] - boxes[:, None]).abs().sum(-1)
    partner, paired = pair_up(costs.masked_fill(~alike, torch.inf))
    astray, unlike = (guesses - pick(boxes, partner)).abs().chunk(2, -1)
    middles = (alike[..., None] * centres[:, None]).sum(2) / alike.sum(2, keepdim=True)
    names = functional.cross_entropy(related.labels.transpose(1, 2), batch["names"], ignore_index=-1, reduction="none")
    return {
        "slot": (0.3 * (astray / doubts + doubts.log()) + 2 * astray + 4 * unlike).sum(-1) * paired,
        "start": (related.starts - middles).square().sum(-1),
        "name": 0.3 * names,
    }


def pose_losses(relations: Relations, poser: Poser, batch: Batch) -> tuple[Batch, Tensor]:
    """Losses summed over the parts of a varied batch, and how many parts those count as."""
    related = relations(Question(*(batch[name] for name in Question._fields)))
    context = Context(*((batch | related._asdict())[name] for name in Context._fields))
    turn, values, real = batch["turn"], _adrift(batch["values"]), batch["group"] >= 0
    part = torch.arange(turn.shape[1], device=turn.device).expand_as(turn)
    boxes = torch.cat([values, poser.half_sizes(context, part, turn, values[..., :3])], -1)
    history = Steps(part - 1, functional.pad(turn, (1, -1)), functional.pad(boxes, (0, 0, 1, -1)))
    teacher = Teacher(Steps(part, turn, boxes))
    seen = (part[:1, :, None] >= part[:1, None]).contiguous()
    poser(context, history, boxes.new_zeros(len(turn), 0, CACHE_WIDTH), seen, teacher)

    surprise = -torch.stack(teacher.log_chances)
    losses = _relation_losses(related, batch) | {
        "next": 0.5 * surprise[0],
        "turn": 1.5 * surprise[1],
        "lean": 0.5 * surprise[2:5].sum(0),
        "position": surprise[5:].sum(0),
    }
    # A kit of forty parts is one lesson, not five times that of a kit of eight.
    weight = real / (real.sum(1, keepdim=True) / 8).clamp(min=1).sqrt()
    return {name: (loss * weight).sum() for name, loss in losses.items()}, weight.sum()
