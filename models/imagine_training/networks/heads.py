"""Distributions over one part's turn, tilt and position.

Averaging two valid places gives an invalid one, so every answer is a distribution. Its components are anchored on
what is already placed (flush with a face, centred, mirrored, evenly spaced), which is how things are made and lets a
small network be exact.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor, nn
from torch.nn import functional

from imagine_models.geometry.mesh import Array
from imagine_models.geometry.turns import MIRROR_X, MIRROR_Z, NODES, TURNS, reorder
from imagine_training.networks.layers import HIDDEN, mlp, waves
from imagine_training.networks.relations import TURN_WIDTH, WIDTH, likeness
from imagine_training.networks.slots import Pointer, Slots

NARROWEST = 0.0012  # the least width of a component, in the kit's unit or radians
PAIR_WIDTH = 48
FREE = 4  # components with no anchor
QUARTER_TURN = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])


class Mixture(NamedTuple):
    """Logistic components, each tensor (B, T, K)."""

    logits: Tensor
    means: Tensor
    widths: Tensor

    def log_density(self, value: Tensor) -> Tensor:
        distance = ((value[..., None] - self.means) / self.widths).abs()
        each = -distance - ((1 + (-distance).exp()).square() * self.widths).log()
        return (self.logits.log_softmax(-1) + each).logsumexp(-1)


def anchored(outputs: Tensor, anchors: Tensor, reach: float) -> Mixture:
    """Components about `anchors` (..., K) from a network's outputs (..., 3 K). Narrow ones stray less."""
    logits, offsets, widths = outputs.float().chunk(3, -1)
    widths = NARROWEST + reach * (widths - 2).sigmoid()
    return Mixture(2 * logits, anchors + offsets * (reach * widths).sqrt() * 2, widths)


def merged(one: Mixture, other: Mixture) -> Mixture:
    return Mixture(*(torch.cat(pair, -1) for pair in zip(one, other, strict=True)))


class Surroundings(NamedTuple):
    """What each of T parts is placed against. A box is nine numbers: tilt, centre and half size.

    `boxes` (B, J, 9) are the placed parts after an empty one at the origin, `seen` (B, T, J) says which came earlier
    and `ties` (B, T, J, 3) which is alike, the twin, and the last. The `twin` (B, T, 9) is the latest alike part.
    `low` and `high` (B, T, 3) bound everything so far.
    """

    boxes: Tensor
    seen: Tensor
    ties: Tensor
    twin: Tensor
    low: Tensor
    high: Tensor


def _sketch_basis() -> Array:
    """Columns that reduce an outline to its moments up to the third, and its three sizes."""
    powers = [power for power in product(range(4), repeat=3) if sum(power) <= 3]
    return block_diag(np.linalg.qr((NODES[:, None] ** np.array(powers)).prod(-1))[0], np.eye(3))


class TurnHead(nn.Module):
    """Scores each turn by its look, by how its lengths fit, and by whether it copies or mirrors the twin."""

    basis: Tensor
    turned: Tensor
    copied: Tensor
    lengths: Tensor

    def __init__(self) -> None:
        super().__init__()
        basis = _sketch_basis()
        copies = [np.eye(3), MIRROR_X, MIRROR_Z, MIRROR_X @ MIRROR_Z, QUARTER_TURN, QUARTER_TURN.T]
        turned, copied = (np.hstack([basis[reorder(m)].T @ basis for m in each]) for each in (TURNS, copies))
        for name, matrix in (("basis", basis), ("turned", turned), ("copied", copied)):
            self.register_buffer(name, torch.tensor(matrix, dtype=torch.float32), persistent=False)
        self.register_buffer("lengths", torch.tensor(3 * np.abs(TURNS).argmax(2) + np.arange(3)), persistent=False)
        self.wish = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * TURN_WIDTH))
        self.fit = nn.Linear(len(copies) + 18, TURN_WIDTH)
        self.score = nn.Linear(TURN_WIDTH, 1)

    def sketches(self, outlines: Tensor) -> Tensor:
        """A short form (B, N, 24, n) of each turn of each outline; its last three numbers are the turned sizes."""
        with torch.autocast(outlines.device.type, enabled=False):
            return (outlines @ self.basis @ self.turned).unflatten(-1, (len(TURNS), -1))

    def forward(
        self, state: Tensor, turns: Tensor, sketches: Tensor, twin: Tensor, box: Tensor, near: Surroundings
    ) -> Tensor:
        """Logits (B, T, 24), from each turn's embedding and sketch, the twin's sketch and the object's `box`."""
        sizes, extent = sketches[..., -3:], (near.high - near.low)[:, :, None]
        with torch.no_grad(), torch.autocast(state.device.type, enabled=False):
            copies = (twin @ self.copied).unflatten(-1, (-1, self.basis.shape[1]))
            apart = (sketches[:, :, :1] ** 2).sum(-1, keepdim=True) + (twin**2).sum(-1)[..., None, None]
            apart = (apart - 2 * sketches @ copies.transpose(2, 3)).clamp(min=0)
            # Is the part's i-th length that of some placed part along axis a? Each turn reads three of these nine.
            placed = 2 * near.boxes[:, None, None, :, 6:].transpose(3, 4)
            equal = likeness(sizes[:, :, 0, :, None, None], placed, 0.01) * near.seen[:, :, None, None]
            equal = equal.amax(-1).flatten(2)[..., self.lengths]
            spare, room = extent - sizes, box[:, None, None] - sizes
            facts = [1 / (1 + apart / 0.004), equal, likeness(extent, sizes, 0.01), (spare * 15).tanh()]
            facts += [(spare * 3).tanh(), (room * 8).tanh(), (room * 2).tanh()]
        shift, weight = self.wish(state)[:, :, None].chunk(2, -1)
        hidden = (turns + shift + self.fit(torch.cat(facts, -1))).relu()
        return 2 * self.score(hidden).float()[..., 0] + 0.25 * (hidden * weight).sum(-1).float()


class TiltHead(nn.Module):
    """One component of the rotation vector, given those before it."""

    def __init__(self, axis: int) -> None:
        super().__init__()
        self.axis = axis
        self.net = mlp(WIDTH + 30, 128, 3 * (9 + FREE))

    def forward(self, state: Tensor, tilt: Tensor, near: Surroundings) -> Mixture:
        """`tilt` (B, T, 3) is zero from this axis on."""
        others = near.boxes[:, None, :, self.axis] * near.seen
        steepest = others.gather(-1, others.abs().argmax(-1, keepdim=True))[..., 0]
        last = (others * near.ties[..., 2]).sum(-1)
        copied = torch.stack([near.twin[..., self.axis], near.twin[..., 2 - self.axis], last, steepest], -1)
        anchors = functional.pad(torch.cat([copied, -copied], -1), (0, 1 + FREE))
        angles = torch.cat([tilt, near.twin[..., :3], copied], -1)
        facts = torch.cat([state, 3 * angles, (angles * 30).tanh(), (angles.abs() * 60).tanh()], -1)
        return anchored(self.net(facts), anchors, 0.3)


class PositionHead(nn.Module):
    """One coordinate of the centre, given those in `decided`."""

    def __init__(self, axis: int, decided: list[int]) -> None:
        super().__init__()
        self.axis, self.decided = axis, decided
        self.think = nn.Sequential(nn.Linear(WIDTH + 6 * 9 + 9, WIDTH), nn.ReLU())
        self.general = nn.Linear(WIDTH, 3 * (6 + FREE))
        self.pointer, self.trust = Pointer(axis, decided), nn.Linear(WIDTH, 1)
        self.query = nn.Linear(WIDTH, PAIR_WIDTH + 3 * 7)
        self.key = nn.Linear(PAIR_WIDTH, PAIR_WIDTH, bias=False)
        self.pair = nn.Linear(16 + 4 * len(decided), PAIR_WIDTH, bias=False)
        self.relation = nn.Sequential(nn.ReLU(), *mlp(PAIR_WIDTH, PAIR_WIDTH, 3 * 7))

    def forward(self, state: Tensor, box: Tensor, keys: Tensor, slots: Slots, near: Surroundings) -> Mixture:
        """`box` (B, T, 9) has zeros for what is undecided. Components near the part's slot become likelier."""
        a = self.axis
        half, twin, low, high = box[..., 6 + a], near.twin[..., 3 + a], near.low[..., a], near.high[..., a]
        from_twin = (box[..., 3:6] - near.twin[..., 3:6]).abs()
        facts = [state, waves(box[..., 3:]), 3 * box[..., :3], (box[..., :3] * 30).tanh(), (from_twin * 60).tanh()]
        hidden = self.think(torch.cat(facts, -1))
        hint, doubt = self.pointer(hidden, box, near.twin, slots)
        anchors = torch.stack([(low + high) / 2, low + half, high - half, low + high - twin, twin, hint], -1)
        general = anchored(self.general(hidden), functional.pad(anchors, (0, FREE)), 0.3)

        half, twin = half[..., None], twin[..., None]
        centre, reach = near.boxes[:, None, :, 3 + a], near.boxes[:, None, :, 6 + a]
        outside, inside = reach + half, reach - half
        anchors = torch.stack(
            [centre + outside, centre - outside, centre + inside, centre - inside, centre + 0 * half,
             2 * centre - twin, 2 * twin - centre], -1)  # fmt: skip
        query, usual = self.query(hidden)[:, :, None].split([PAIR_WIDTH, 3 * 7], -1)
        outputs = self.relation(query + self.key(keys)[:, None] + self.pair(self._pair_facts(box, near))) + usual
        logits, means, widths = anchored(outputs, anchors, 0.1)
        logits = logits + ~near.seen[..., None] * HIDDEN
        every = merged(general, Mixture(logits.flatten(2), means.flatten(2), widths.flatten(2)))
        astray = (every.means.detach() - hint[..., None]) / doubt[..., None]
        trust = 3 * (self.trust(hidden).float() - 2).sigmoid()
        return every._replace(logits=every.logits - trust * (1 + astray * astray).log())

    @torch.no_grad()
    def _pair_facts(self, box: Tensor, near: Surroundings) -> Tensor:
        a, own, other = self.axis, box[:, :, None], near.boxes[:, None]
        larger = other[..., 6:] - own[..., 6:]
        centre, reach = other[..., 3 + a, None], other[..., 6 + a, None]
        from_twin = centre - near.twin[:, :, None, 3 + a, None]
        margins = [centre - reach - near.low[:, :, None, a, None], near.high[:, :, None, a, None] - centre - reach]
        facts = [near.ties, (larger * 5).tanh(), (larger * 40).tanh(), likeness(larger, larger * 0, 0.004)]
        facts += [(from_twin * 4).tanh(), (from_twin.abs() * 60).tanh(), (torch.cat(margins, -1) * 20).tanh()]
        for b in self.decided:
            offset = (own[..., 3 + b] - other[..., 3 + b])[..., None]
            gap = offset.abs() - (own[..., 6 + b] + other[..., 6 + b])[..., None]
            facts += [(offset * 4).tanh(), (offset.abs() * 60).tanh(), (gap * 10).tanh(), (gap * 100).tanh()]
        return torch.cat(facts, -1)
