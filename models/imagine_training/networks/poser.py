"""The pose network's decoder: it picks the next part and poses it against those already placed."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from imagine_models.geometry.turns import TURNS
from imagine_training.networks.heads import PAIR_WIDTH, Mixture, PositionHead, Surroundings, TiltHead, TurnHead
from imagine_training.networks.layers import HEADS, HIDDEN, Attention, FeedForward, mlp, pick, waves
from imagine_training.networks.relations import PICTURE_WIDTH, TURN_WIDTH, WIDTH
from imagine_training.networks.slots import offered

READERS, PLANNERS = 3, 2
MEMORY_WIDTH = 2 * (WIDTH // 3)
CACHE_WIDTH = (READERS + PLANNERS) * MEMORY_WIDTH + PAIR_WIDTH


class Context(NamedTuple):
    """What stays the same while a kit is assembled. One kit may serve a whole batch of samples."""

    parts: Tensor
    turns: Tensor
    picture: Tensor
    picture_bias: Tensor
    outlines: Tensor
    support: Tensor
    kind: Tensor
    group: Tensor
    slots: Tensor
    box: Tensor


class Steps(NamedTuple):
    """Parts (B, T) in the order placed, their turns, and their boxes (B, T, 9). Part -1 is the empty start."""

    part: Tensor
    turn: Tensor
    boxes: Tensor


class Teacher:
    """Makes each of a step's eight choices as given, and notes how likely the network found it."""

    slack: Tensor | float = 0.0

    def __init__(self, given: Steps) -> None:
        self.given = given
        self.log_chances: list[Tensor] = []

    def choose(self, logits: Tensor, given: Tensor) -> Tensor:
        return given

    def draw(self, mixture: Mixture, given: Tensor) -> Tensor:
        return given

    def part(self, logits: Tensor, kind: Tensor) -> Tensor:
        part = self.choose(logits, self.given.part)
        identical = pick(kind, part)[..., None] == kind[:, None]
        self.log_chances.append((logits.log_softmax(-1) + ~identical * HIDDEN).logsumexp(-1))
        return part

    def turn(self, logits: Tensor) -> Tensor:
        turn = self.choose(logits, self.given.turn)
        self.log_chances.append(logits.log_softmax(-1).gather(-1, turn[..., None])[..., 0])
        return turn

    def value(self, mixture: Mixture, index: int) -> Tensor:
        value = self.draw(mixture, self.given.boxes[..., index])
        self.log_chances.append(mixture._replace(widths=mixture.widths + self.slack).log_density(value))
        return value


class Sampler(Teacher):
    """Draws the choices of the samples that are `free` (B, 1), from uniform `noise` (B, T, DRAWS), at `heat` (B, 1).

    Chances are reported with every component `slack` wider.
    """

    def __init__(self, given: Steps, free: Tensor, noise: Tensor, heat: Tensor, slack: Tensor) -> None:
        super().__init__(given)
        self.free, self.noise, self.heat, self.slack = free, iter(noise.unbind(-1)), heat, slack

    def _category(self, logits: Tensor) -> Tensor:
        passed = (logits / self.heat[..., None]).softmax(-1).cumsum(-1)
        return (passed < next(self.noise)[..., None] * passed[..., -1:]).sum(-1)

    def choose(self, logits: Tensor, given: Tensor) -> Tensor:
        return torch.where(self.free, self._category(logits), given)

    def draw(self, mixture: Mixture, given: Tensor) -> Tensor:
        chosen = self._category(mixture.logits)[..., None]
        mean, width = (values.gather(-1, chosen)[..., 0] for values in mixture[1:])
        # Narrow components mean "exactly here", so they are drawn at their centre.
        spread = 0.7 * self.heat * (width - 0.004).clamp(min=0)
        return torch.where(self.free, mean + spread * next(self.noise).logit(), given)


def _turned(table: Tensor, part: Tensor, turn: Tensor) -> Tensor:
    return pick(table.flatten(1, 2), part * len(TURNS) + turn)


class Poser(nn.Module):
    rotations: Tensor
    crosses: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("rotations", torch.tensor(TURNS, dtype=torch.float32), persistent=False)
        axes = torch.eye(3)
        self.register_buffer("crosses", torch.linalg.cross(axes[None], axes[:, None]).flatten(1), persistent=False)
        self.start = nn.Parameter(torch.randn(WIDTH))
        self.placed = mlp(TURN_WIDTH + 12 * 9 + 6, WIDTH, WIDTH)
        self.left = nn.Linear(WIDTH, WIDTH, bias=False)
        self.read = nn.ModuleList(Attention(WIDTH) for _ in range(READERS))
        self.digest = nn.ModuleList(FeedForward(WIDTH, 2 * WIDTH) for _ in range(READERS))
        self.digested = nn.LayerNorm(WIDTH)
        self.anchor_key = nn.Linear(WIDTH, PAIR_WIDTH)
        self.next_query, self.next_key = nn.Linear(WIDTH, 64), nn.Linear(WIDTH, 64)

        self.brief = mlp(WIDTH + 15 * 7 + 10, WIDTH, WIDTH)
        self.turned_part = nn.Linear(TURN_WIDTH, WIDTH)
        self.picture_part = nn.Linear(PICTURE_WIDTH, WIDTH)
        self.tie_bias, self.left_bias = nn.Linear(3, HEADS, bias=False), nn.Parameter(torch.linspace(-1, 1, HEADS))
        self.recall = nn.ModuleList(Attention(WIDTH) for _ in range(PLANNERS))
        self.consult = nn.ModuleList(Attention(WIDTH) for _ in range(PLANNERS))
        self.plan = nn.ModuleList(FeedForward(WIDTH, 3 * WIDTH) for _ in range(PLANNERS))
        self.planned = nn.LayerNorm(WIDTH)
        self.turn = TurnHead()
        self.tilts = nn.ModuleList(TiltHead(axis) for axis in range(3))
        self.positions = nn.ModuleList([PositionHead(1, []), PositionHead(0, [1]), PositionHead(2, [1, 0])])

    def half_sizes(self, context: Context, part: Tensor, turn: Tensor, tilt: Tensor) -> Tensor:
        """Half sizes (B, T, 3) of the parts' upright boxes, by Rodrigues' formula."""
        with torch.autocast(tilt.device.type, enabled=False):
            # Clamped, since the exporter drops the addition of so small a number.
            angle = tilt.square().sum(-1, keepdim=True).clamp(min=1e-12).sqrt()
            cross = (tilt / angle @ self.crosses).unflatten(-1, (3, 3))
            angle, turned = angle[..., None], self.rotations[turn]
            swung = cross @ turned
            points = (turned + angle.sin() * swung + (1 - angle.cos()) * (cross @ swung)) @ pick(
                context.support, part
            ).mT
        return (points.amax(-1) - points.amin(-1)) / 2

    def forward(
        self, context: Context, history: Steps, cache: Tensor, seen: Tensor, chooser: Teacher
    ) -> tuple[Steps, Tensor]:
        """The step that follows each of the last T of `history`'s J steps, and those T steps' rows for the cache.

        `cache` (B, J - T, CACHE_WIDTH) holds the earlier steps' rows; `seen` (1, T, J) is the causal mask.
        """
        count = seen.shape[1]
        done = history.part[..., None] == torch.arange(context.parts.shape[1], device=seen.device)
        with torch.autocast(seen.device.type, enabled=False):
            left = (seen.float() @ done.float() < 0.5) & (context.group >= 0)[:, None]
        state, memories, rows = self._read(context, Steps(*(x[:, -count:] for x in history)), cache, seen, left)

        logits = (self.next_query(state) @ self.next_key(context.parts).transpose(1, 2)).float() / 4
        part = chooser.part(logits + ~left * HIDDEN, context.kind)
        near, twin = self._surroundings(context, history, seen, part)
        alike = pick(context.group, part)[..., None] == context.group[:, None]
        counts = torch.stack([(alike & left).sum(-1), near.ties[..., 0].sum(-1).long()], -1)
        tallies = (counts[..., None] == torch.arange(5, device=seen.device)).flatten(2)
        numbers = torch.cat([near.twin[..., :6], near.low, near.high, counts / 8, left.sum(-1, keepdim=True) / 16], -1)
        token = pick(context.parts, part)
        state = 0.5 * state + token + self.brief(torch.cat([token, waves(numbers, 3), tallies], -1))

        known = torch.cat([context.parts, self.picture_part(context.picture).float()], 1)
        part_bias = 3 * self.left_bias[:, None] * left[:, :, None] + (context.group < 0)[:, None, None] * HIDDEN
        known_bias = torch.cat([part_bias, context.picture_bias[:, None, None].expand(*part_bias.shape[:3], -1)], -1)
        placed_bias = 3 * self.tie_bias(near.ties).float().transpose(2, 3) + ~seen[:, :, None] * HIDDEN

        def deliberate(state: Tensor, layer: int) -> Tensor:
            consult = self.consult[layer]
            assert isinstance(consult, Attention)
            state = self.recall[layer](state, memories[layer], placed_bias)
            return self.plan[layer](consult(state, consult.key_value(known), known_bias))

        state = deliberate(state, 0)
        twin_part, twin_turn = history.part.gather(1, twin), history.turn.gather(1, twin)
        sketches = self.turn.sketches(context.outlines)
        twin_sketch = _turned(sketches, twin_part.clamp(min=0), twin_turn) * (twin > 0)[..., None]
        logits = self.turn(state, pick(context.turns, part), pick(sketches, part), twin_sketch, context.box, near)
        turn = chooser.turn(logits)
        state = self.planned(deliberate(state + self.turned_part(_turned(context.turns, part, turn)), 1))

        values = [torch.zeros_like(state[..., 0], dtype=torch.float32)] * 6
        for axis, head in enumerate(self.tilts):
            values[axis] = chooser.value(head(state, torch.stack(values[:3], -1), near), axis)
        half = self.half_sizes(context, part, turn, torch.stack(values[:3], -1))
        placed = pick(context.group, history.part.clamp(min=0))[..., None] == context.group[:, None]
        slots = offered(context.slots, history.boxes, placed & (history.part >= 0)[..., None], seen, alike)
        for head in self.positions:
            assert isinstance(head, PositionHead)
            box = torch.cat([torch.stack(values, -1), half], -1)
            values[3 + head.axis] = chooser.value(head(state, box, memories[-1], slots, near), 3 + head.axis)
        return Steps(part, turn, torch.cat([torch.stack(values, -1), half], -1)), rows

    def _read(
        self, context: Context, steps: Steps, cache: Tensor, seen: Tensor, left: Tensor
    ) -> tuple[Tensor, list[Tensor], Tensor]:
        """The state after each new step, what the planners and the anchors attend to, and the new cache rows."""
        part = steps.part.clamp(min=0)
        tilt, centre, half = steps.boxes.chunk(3, -1)
        places = waves(torch.cat([centre, half, centre - half, centre + half], -1))
        pose = torch.cat([_turned(context.turns, part, steps.turn), places, 3 * tilt, (30 * tilt).tanh()], -1)
        state = torch.where(steps.part[..., None] < 0, self.start, pick(context.parts, part) + 2 * self.placed(pose))
        state = state + self.left((left / (left.sum(-1, keepdim=True) + 1.0).sqrt()) @ context.parts) / 2

        earlier = iter(cache.split([MEMORY_WIDTH] * (READERS + PLANNERS) + [PAIR_WIDTH], -1))
        rows = []

        def remembered(row: Tensor) -> Tensor:
            rows.append(row.float())
            return torch.cat([next(earlier), rows[-1]], 1)

        for read, digest in zip(self.read, self.digest, strict=True):
            assert isinstance(read, Attention)
            state = digest(read(state, remembered(read.remember(state)), ~seen[:, :, None] * HIDDEN))
        state = self.digested(state)
        memories = [remembered(recall.key_value(state)) for recall in self.recall if isinstance(recall, Attention)]
        memories.append(remembered(self.anchor_key(state)))
        return state, memories, torch.cat(rows, -1)

    def _surroundings(
        self, context: Context, history: Steps, seen: Tensor, part: Tensor
    ) -> tuple[Surroundings, Tensor]:
        real = seen & (history.part >= 0)[:, None]
        places = torch.arange(seen.shape[2], device=seen.device)
        alike = real & (pick(context.group, history.part.clamp(min=0))[:, None] == pick(context.group, part)[..., None])
        twin = (alike * places).amax(-1)
        last = (real * places).amax(-1)
        ties = torch.stack([alike, real & (places == twin[..., None]), real & (places == last[..., None])], -1)
        centre, half = history.boxes[:, None, :, 3:6], history.boxes[:, None, :, 6:]
        away, started = ~real[..., None] * HIDDEN, (last > 0)[..., None]
        low, high = (centre - half - away).amin(2) * started, (centre + half + away).amax(2) * started
        return Surroundings(history.boxes, seen, ties.float(), pick(history.boxes, twin), low, high), twin
