"""Choosing among the slots that the picture shows for a part: alike parts share theirs, and some are already filled."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from imagine_training.networks.layers import HIDDEN
from imagine_training.networks.relations import WIDTH

NEAR, AROUND = 0.04, 0.12  # how far from a slot, in the kit's unit, a part surely fills it, and may


class Slots(NamedTuple):
    """For each of T parts, the kit's N slots: their `centres`, `halves` and `doubts` (B, T, N, 3), how far each is
    `filled` (B, T, N, 2), and a `bias` (B, T, N) that rules out those of other parts.
    """

    centres: Tensor
    halves: Tensor
    doubts: Tensor
    filled: Tensor
    bias: Tensor


@torch.no_grad()
def offered(slots: Tensor, boxes: Tensor, suits: Tensor, seen: Tensor, alike: Tensor) -> Slots:
    """`slots` (B, N, 9) after the parts at `boxes` (B, J, 9), each of which `suits` (B, J, N) some of them.

    An assembly need not lie just where the picture put it, so the slots move as far as the placed parts did.
    """
    centres, halves, doubts = slots[:, None].chunk(3, -1)
    with torch.autocast(slots.device.type, enabled=False):
        offsets = boxes[:, :, None, 3:6] - centres
        apart, earlier = (offsets * offsets).sum(-1), seen.float()
        near, around = (suits / (1 + apart / reach**2).square() for reach in (NEAR, AROUND))
        drift = earlier @ (near[..., None] * offsets).sum(2) / (earlier @ near.sum(2, keepdim=True) + 0.3)
        filled = torch.stack([earlier @ near, earlier @ around], -1)
    return Slots(centres + drift[:, :, None], halves, doubts, filled, ~alike * HIDDEN)


class Pointer(nn.Module):
    """Where along one axis the part's slot lies, given the coordinates in `decided`, and the doubt about that."""

    def __init__(self, axis: int, decided: list[int]) -> None:
        super().__init__()
        self.axis, self.decided = axis, decided
        self.weights = nn.Linear(WIDTH, 10 + len(decided))
        nn.init.constant_(self.weights.bias, -0.5)

    def forward(self, state: Tensor, box: Tensor, twin: Tensor, slots: Slots) -> tuple[Tensor, Tensor]:
        own = box[:, :, None]
        unlike = (own[..., 6:] - slots.halves).abs().sum(-1, keepdim=True)
        astray = [30 * (own[..., 3 + b, None] - slots.centres[..., b, None]).abs() for b in self.decided]
        from_twin = (10 * (slots.centres - twin[:, :, None, 3:6]).abs()).tanh()
        doubts = slots.doubts[..., self.axis]
        facts = [
            4 * slots.filled,
            10 * slots.centres,
            from_twin,
            10 * unlike,
            doubts[..., None].log().expand_as(unlike),
        ]
        logits = (torch.cat(facts + astray, -1) * self.weights(state).float()[:, :, None]).sum(-1)
        shares = (logits + slots.bias).softmax(-1)
        return (shares * slots.centres[..., self.axis]).sum(-1), (shares * doubts).sum(-1)
