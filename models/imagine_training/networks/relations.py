"""How parts relate to each other and to the picture, before any is placed.

The initialiser completes the super-structure. Geometry attention with instance encoding follows, each layer paired
with attention to the graph and the features, first within a part's own label and then across labels, and to the
picture's patches. Each part ends with a slot: where the picture shows it or one that is alike.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.matcher import MATCH_WIDTH
from imagine_models.assembly.prior import (
    CENTRE,
    EXISTS,
    FEATURE_COUNT,
    FEATURE_WIDTH,
    LABEL,
    NODE_WIDTH,
    PATCH_WIDTH,
    SIZE,
)
from imagine_models.geometry.turns import CELLS, TURNED
from imagine_training.networks.layers import HEADS, HIDDEN, Attention, FeedForward, Gaze, mlp, waves

WIDTH = PATCH_WIDTH
LAYERS = 5
TURN_WIDTH = 64
PICTURE_WIDTH = 96
SHARPEST = 0.004  # the least doubt about a slot, in the kit's unit
TAGS = 16  # instance encodings; larger counts share the last


class Question(NamedTuple):
    """A batch of kits with what their pictures gave, as `imagine_models.assembly.inputs` lays it out."""

    outlines: Tensor
    kind: Tensor
    group: Tensor
    member: Tensor
    label: Tensor
    matches: Tensor
    nodes: Tensor
    features: Tensor
    patches: Tensor
    box: Tensor


class Related(NamedTuple):
    """`parts` (B, N, WIDTH), each one's `turns` (B, N, 24, TURN_WIDTH), and the `picture` tokens with their bias.

    `slots` (B, N, 9) are upright boxes: a centre, a half size, and the doubt about that centre.
    """

    parts: Tensor
    turns: Tensor
    picture: Tensor
    picture_bias: Tensor
    slots: Tensor
    starts: Tensor
    labels: Tensor


def size_code(sizes: Tensor) -> Tensor:
    return torch.cat([2 * sizes, 0.5 * (sizes + 0.004).log() + 1], -1)


def likeness(one: Tensor, other: Tensor, slack: float) -> Tensor:
    """1 where two lengths are equal, falling to a half at `slack` apart."""
    apart = (one - other) / slack
    return 1 / (1 + apart * apart)


class Initialiser(nn.Module):
    """Guesses the centre of each group that matched no node, from the parts and the groups that did."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(WIDTH + 4, 72)
        self.layers = nn.ModuleList(Attention(72) for _ in range(2))
        self.centre = mlp(72, 72, 3)

    def forward(self, parts: Tensor, matched: Tensor, centres: Tensor, bias: Tensor) -> Tensor:
        tokens = self.embed(torch.cat([parts, matched, 3 * centres], -1))
        for layer in self.layers:
            tokens = layer(tokens, bias=bias)
        return 0.3 * self.centre(tokens).float()


class Relations(nn.Module):
    turned: Tensor
    unturned: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("turned", torch.tensor(TURNED), persistent=False)
        self.register_buffer("unturned", self.turned[:, :CELLS].argsort(1).T.flatten(), persistent=False)
        self.turn_grid, self.turn_size = nn.Linear(CELLS, 96), nn.Linear(6, 96, bias=False)
        self.turn = nn.Linear(96, TURN_WIDTH)
        self.part = mlp(2 * TURN_WIDTH + 54, WIDTH, WIDTH)
        self.tags = nn.Embedding(3 * TAGS, WIDTH)
        self.label = nn.Embedding(len(LABELS) + 1, WIDTH)
        for table in (self.tags, self.label):
            nn.init.normal_(table.weight, std=0.1)
        self.initialiser = Initialiser()
        self.start = nn.Linear((MATCH_WIDTH + 6) * 5, WIDTH)

        self.node = mlp(NODE_WIDTH + 6 * 7, PICTURE_WIDTH, PICTURE_WIDTH)
        self.feature = mlp(FEATURE_WIDTH + FEATURE_COUNT, PICTURE_WIDTH, PICTURE_WIDTH)
        self.pictured = nn.LayerNorm(PICTURE_WIDTH)

        self.pair = mlp(11, 16, HEADS)
        self.geometry = nn.ModuleList(Attention(WIDTH) for _ in range(LAYERS))
        self.vision = nn.ModuleList(Attention(WIDTH, PICTURE_WIDTH) for _ in range(LAYERS))
        self.sight = nn.ModuleList(Gaze(WIDTH) for _ in range(LAYERS))
        self.think = nn.ModuleList(FeedForward(WIDTH, 2 * WIDTH) for _ in range(LAYERS))
        self.done = nn.LayerNorm(WIDTH)
        self.slot = mlp(WIDTH, WIDTH, 9)
        self.name = nn.Linear(WIDTH, len(LABELS))

    def forward(self, question: Question) -> Related:
        """Padding parts have group -1."""
        outlines, kind, group, member, label, matches, nodes, features, patches, box = question
        grids = (outlines[..., :CELLS] - 0.06) * 20
        # Turning the weights back, once, is far cheaper than turning every grid.
        weights = self.turn_grid.weight.T.contiguous().index_select(0, self.unturned).reshape(CELLS, -1)
        hidden = functional.linear(grids, weights.T, self.turn_grid.bias.repeat(len(TURNED))).unflatten(-1, (-1, 96))
        turns = self.turn((hidden + self.turn_size(size_code(outlines[..., self.turned[:, CELLS:]]))).relu())
        sizes = outlines[..., CELLS:].topk(3).values
        # Pooling over the turns makes a part's token the same whichever way its frame's axes were named.
        parts = self.part(torch.cat([turns.mean(2), turns.max(2).values, waves(size_code(sizes) / 2)], -1)).float()

        alike, same = group[:, :, None] == group[:, None], kind[:, :, None] == kind[:, None]
        areas = sizes[..., 0] * sizes[..., 1]
        rank = ((areas[:, None] > areas[:, :, None]) & ~alike & (member[:, None] == 0)).sum(-1)
        for table, tag in enumerate((rank, member, alike.sum(-1))):
            parts = parts + self.tags(tag.clamp(max=TAGS - 1) + table * TAGS)

        lengths = likeness(sizes[:, :, None, :, None], sizes[:, None, :, None, :], 0.015).flatten(3)
        bias = 3 * self.pair(torch.cat([lengths, alike[..., None], same[..., None]], -1)).float().transpose(2, 3)
        bias = bias + (group < 0)[:, None, None] * HIDDEN

        matched = (alike & (matches[:, None, :, 0] > 0)).any(-1, keepdim=True)
        guessed = self.initialiser(parts, matched.float(), matches[..., 2:5], bias)
        starts = torch.where(matched, matches[..., 2:5], guessed)
        known = torch.cat([matches, starts.detach(), box[:, None].expand(-1, parts.shape[1], -1)], -1)
        parts = parts + self.start(waves(known, 2)) + self.label(label + 1)

        picture, picture_bias, picture_label = self._picture(nodes, features)
        foreign = (label[..., None] >= 0) & (picture_label[:, None] != label[..., None])
        foreign = foreign & (picture_label[:, None] < len(LABELS))
        seeing = picture_bias[:, None, None]
        layers = zip(self.geometry, self.vision, self.sight, self.think, strict=True)
        for index, (among, look, see, think) in enumerate(layers):
            assert isinstance(look, Attention)
            allowed = seeing + foreign[:, :, None] * HIDDEN if index == 0 else seeing
            parts = think(see(look(among(parts, bias=bias), look.key_value(picture), allowed), patches))
        parts = self.done(parts)
        with torch.autocast(parts.device.type, enabled=False):
            centre, half, doubt = self.slot(parts).chunk(3, -1)
        slots = torch.cat([0.2 * centre, 0.2 * half, SHARPEST + 0.3 * (doubt - 1).sigmoid()], -1)
        return Related(parts, turns.float(), picture, picture_bias, slots, starts, self.name(parts).float())

    def _picture(self, nodes: Tensor, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A token for each node and feature, how much to heed each, and its label."""
        names = torch.eye(FEATURE_COUNT, device=nodes.device).expand(nodes.shape[0], -1, -1)
        imagined = self.node(torch.cat([nodes, waves(nodes[..., CENTRE.start : SIZE.stop], 3)], -1))
        tokens = self.pictured(torch.cat([imagined, self.feature(torch.cat([features, 3 * names], -1))], 1).float())
        bias = functional.pad((nodes[..., EXISTS] + 1e-4).log(), (0, FEATURE_COUNT))
        return tokens, bias, torch.cat([nodes[..., LABEL].argmax(-1), names.argmax(-1)], 1)
