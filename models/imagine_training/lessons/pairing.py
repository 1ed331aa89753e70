"""Pairing the members of two sets, for a whole batch and without leaving the device."""

import torch
from torch import Tensor

ROUNDS = 10  # nearly every pair is found within so many


@torch.no_grad()
def pair_up(costs: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's column (B, R) in `costs` (B, R, C), and whether it has one. An infinite cost forbids a pair.

    In each round, a row and a column that are each other's cheapest pair up and leave.
    """
    rows, columns = (torch.arange(count, device=costs.device) for count in costs.shape[1:])
    pairs = torch.zeros_like(costs, dtype=torch.bool)
    for _ in range(ROUNDS):
        mutual = (costs.argmin(2, True) == columns) & (costs.argmin(1, True) == rows[:, None]) & (costs < torch.inf)
        pairs |= mutual
        costs = costs.masked_fill(mutual.any(2, True) | mutual.any(1, True), torch.inf)
    return (pairs * columns).sum(2), pairs.any(2)
