"""The prior extractor: a picture to its mask, edges, camera, structure graph and a feature for each label."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from imagine_models.assembly.labels import LABELS
from imagine_models.assembly.prior import (
    FEATURE_COUNT,
    FEATURE_WIDTH,
    NODE_COUNT,
    NODE_WIDTH,
    PATCH_WIDTH,
    PICTURE_SIZE,
    VIEW_WIDTH,
    YAW_BINS,
)
from imagine_models.geometry.turns import CELLS
from imagine_training.data.targets import LABEL_SUMMARY
from imagine_training.networks.backbone import Backbone
from imagine_training.networks.layers import FeedForward, Gaze, mlp

WIDTH = PATCH_WIDTH


class Extraction(NamedTuple):
    """`maps` (B, 3, H, W) are logits of the mask and both kinds of edge, and `relief` (B, 3, H / 2, W / 2) is as in
    `Reading`. The rest are laid out as in `Prior`.
    """

    maps: Tensor
    relief: Tensor
    nodes: Tensor
    grids: Tensor
    features: Tensor
    view: Tensor
    patches: Tensor
    yaw: Tensor
    summaries: Tensor


class Layer(nn.Module):
    """Self-attention, then attention to the picture if asked for, then a feed-forward step."""

    def __init__(self, looks: bool) -> None:
        super().__init__()
        self.among = Gaze(WIDTH)
        self.look = Gaze(WIDTH) if looks else None
        self.think = FeedForward(WIDTH, 3 * WIDTH)

    def forward(self, tokens: Tensor, picture: Tensor | None = None) -> Tensor:
        tokens = self.among(tokens)
        return self.think(tokens if self.look is None else self.look(tokens, picture))


class Rise(nn.Module):
    """Doubles a map's resolution and mixes in the backbone's map of that size."""

    def __init__(self, coarse: int, fine: int, outputs: int) -> None:
        super().__init__()
        self.coarse, self.fine = nn.Conv2d(coarse, outputs, 1), nn.Conv2d(fine, outputs, 1, bias=False)
        self.mix, self.mend = (nn.Conv2d(outputs, outputs, 3, padding=1) for _ in range(2))

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        both = functional.interpolate(self.coarse(coarse), scale_factor=2.0) + self.fine(fine)
        mixed = self.mix(both.relu_()).relu_()
        return (mixed + self.mend(mixed)).relu_()


class Extractor(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.embed = nn.Sequential(nn.Linear(256, WIDTH), nn.LayerNorm(WIDTH))
        side = torch.linspace(-1, 1, PICTURE_SIZE // 16)
        places = torch.cartesian_prod(side, side) @ (2 * torch.randn(2, WIDTH))
        self.places = nn.Parameter((places + 6.3 * torch.rand(WIDTH)).sin())
        self.survey = nn.ModuleList(Layer(looks=False) for _ in range(4))
        self.surveyed = nn.LayerNorm(WIDTH)

        self.rises = nn.ModuleList([Rise(WIDTH, 128, 96), Rise(96, 64, 64), Rise(64, 64, 32)])
        self.detail = nn.Conv2d(3, 32, 4, stride=2, padding=1)
        self.paint = nn.Conv2d(32, 12, 3, padding=1)
        self.mould, self.carve = Rise(64, 64, 32), nn.Conv2d(32, 3, 1)

        self.queries = nn.Parameter(torch.randn(NODE_COUNT + FEATURE_COUNT, WIDTH))
        self.decode = nn.ModuleList(Layer(looks=True) for _ in range(3))
        self.decoded = nn.LayerNorm(WIDTH)
        self.node = mlp(WIDTH, 2 * WIDTH, NODE_WIDTH + CELLS)
        self.node_places = nn.Parameter(0.15 * torch.randn(NODE_COUNT, 3))
        self.feature = nn.Sequential(nn.Linear(WIDTH, FEATURE_WIDTH), nn.LayerNorm(FEATURE_WIDTH))
        self.summary = mlp(FEATURE_WIDTH, 64, LABEL_SUMMARY)
        self.whole = mlp(WIDTH, 2 * WIDTH, VIEW_WIDTH + YAW_BINS)
        self.box = nn.Linear(FEATURE_WIDTH, 3)

    def forward(self, pixels: Tensor) -> Extraction:
        """`pixels` is (B, H, W, 3), from 0 to 255."""
        image = (pixels.permute(0, 3, 1, 2).float() - 114.0) / 58.0
        *fine, coarse = self.backbone(image)
        tokens = self.embed(coarse.flatten(2).transpose(1, 2)).float() + self.places
        for layer in self.survey:
            tokens = layer(tokens)
        tokens = self.surveyed(tokens)

        dense = tokens.unflatten(1, (PICTURE_SIZE // 16, -1)).permute(0, 3, 1, 2)
        for rise, skip in zip(self.rises, reversed(fine), strict=True):
            quarter, dense = dense, rise(dense, skip)
        relief = self.carve(self.mould(quarter, fine[0])).float()
        maps = functional.pixel_shuffle(self.paint((dense + self.detail(image)).relu_()), 2)

        queries = self.queries.expand(pixels.shape[0], -1, -1)
        patches = tokens + self.places
        for layer in self.decode:
            queries = layer(queries, patches)
        queries = self.decoded(queries)
        exists, centre, size, label, grid = (
            self.node(queries[:, :NODE_COUNT]).float().split([1, 3, 3, len(LABELS), CELLS], -1)
        )
        nodes = [exists.sigmoid(), 0.2 * centre + self.node_places, (size - 1.5).sigmoid(), label.softmax(-1)]
        features = self.feature(queries[:, NODE_COUNT:]).float()
        view, yaw = self.whole(queries[:, -1]).float().split([VIEW_WIDTH, YAW_BINS], -1)
        view = 0.2 * (view + functional.pad(self.box(features[:, -1]).float(), (0, VIEW_WIDTH - 3))) + 0.4
        grids = (0.5 * grid.log_softmax(-1)).exp()
        summaries = self.summary(features[:, : len(LABELS)]).float()
        graph = torch.cat(nodes, -1), grids, features
        return Extraction(maps.float(), relief, *graph, view, patches, yaw.log_softmax(-1), summaries)
