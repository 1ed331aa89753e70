"""The building blocks that the networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

HEADS = 4
HIDDEN = -1e4  # an attention bias or logit that rules a choice out, and survives half precision


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def waves(values: Tensor, octaves: int = 4) -> Tensor:
    """Values (..., n) beside their sines and cosines, (..., n * (1 + 2 * octaves)), so that near ones differ."""
    angles = torch.cat([values * (3.0 * 2**octave) for octave in range(octaves)], -1)
    return torch.cat([values, angles.sin(), (angles + torch.pi / 2).sin()], -1)  # ONNX Runtime's cosine is slow


def pick(table: Tensor, index: Tensor) -> Tensor:
    """Rows `index` (B, T) of `table` (B, N, ...), as (B, T, ...)."""
    flat = index + torch.arange(table.shape[0], device=index.device)[:, None] * table.shape[1]
    return table.flatten(0, 1).index_select(0, flat.flatten()).reshape(index.shape[0], index.shape[1], *table.shape[2:])


class Attention(nn.Module):
    """Residual multi-query attention: the heads share keys and values, which are then cheap to keep between steps."""

    def __init__(self, width: int, source_width: int | None = None) -> None:
        super().__init__()
        self.head_width = width // 3
        self.norm = nn.LayerNorm(width)
        self.query = nn.Linear(width, HEADS * self.head_width, bias=False)
        self.key_value = nn.Linear(source_width or width, 2 * self.head_width, bias=False)
        self.out = nn.Linear(HEADS * self.head_width, width, bias=False)
        nn.init.normal_(self.out.weight, std=0.01)

    def remember(self, tokens: Tensor) -> Tensor:
        """The memory by which tokens attend to each other."""
        return self.key_value(self.norm(tokens))

    def forward(self, tokens: Tensor, memory: Tensor | None = None, bias: Tensor | None = None) -> Tensor:
        """Tokens (B, T, width) attend to `memory` (B or 1, S, ...), or to themselves. `bias` is (B, T, HEADS, S)."""
        normed = self.norm(tokens)
        key, value = (self.key_value(normed) if memory is None else memory).float().chunk(2, -1)
        query = self.query(normed).reshape(tokens.shape[0], -1, self.head_width)
        # Sequences are so short that single precision is the faster here.
        with torch.autocast(tokens.device.type, enabled=False):
            scores = query.float() @ (key * self.head_width**-0.5).transpose(1, 2)
            if bias is not None:
                scores = (scores.reshape(tokens.shape[0], tokens.shape[1], HEADS, -1) + bias).flatten(1, 2)
            mixed = scores.softmax(-1) @ value
        return tokens + self.out(mixed.reshape(tokens.shape[0], -1, HEADS * self.head_width))


class Gaze(nn.Module):
    """Residual attention with keys and values for each head, which reads a picture better and need not be cached."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads, self.norm = width // 32, nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width, bias=False) for _ in range(4))
        nn.init.normal_(self.out.weight, std=0.01)

    def forward(self, tokens: Tensor, source: Tensor | None = None) -> Tensor:
        """Tokens (B, T, width) attend to `source` (B, S, width), or to themselves."""
        normed = self.norm(tokens)
        source = normed if source is None else source
        parts = self.query(normed), self.key(source), self.value(source)
        query, key, value = (part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts)
        return tokens + self.out(functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2))


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, hidden), nn.Linear(hidden, width, bias=False)
        nn.init.normal_(self.down.weight, std=0.01)

    def forward(self, tokens: Tensor) -> Tensor:
        return tokens + self.down(functional.relu(self.up(self.norm(tokens))))
