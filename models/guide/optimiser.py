"""Muon for the hidden matrices and Adam for the rest. torch's own Muon works in BF16, which many CPUs only emulate."""

import torch
from torch import Tensor

from network import Guide

MOMENTUM, WEIGHT_DECAY = 0.95, 0.05


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with all but its smallest singular values brought to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    squares, directions = torch.linalg.eigh(matrix @ matrix.T)
    return (directions * torch.rsqrt(squares.clamp(min=0) + 4e-6)) @ directions.T @ matrix


class Optimiser:
    def __init__(self, guide: Guide) -> None:
        named = dict(guide.named_parameters())
        hidden = [name for name, weight in named.items() if weight.ndim == 2 and name not in ("place64", "out.weight")]
        self.matrices = [(named[name], torch.zeros_like(named[name])) for name in hidden]
        self.adam = torch.optim.Adam([named[name] for name in named if name not in hidden], betas=(0.9, 0.99))

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, momentum in self.matrices:
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            # Scaled to the size of Adam's steps, so that one rate serves both.
            size = 0.2 * max(weight.shape) ** 0.5
            weight.mul_(1 - rate * WEIGHT_DECAY).sub_(
                orthogonalised(weight.grad.lerp(momentum, MOMENTUM)), alpha=rate * size
            )
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
