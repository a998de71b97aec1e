"""Muon for the hidden matrices and Adam for the rest. torch's own Muon works in BF16, which many CPUs only emulate."""

import torch
from torch import Tensor

from network import Guide

MOMENTUM, WEIGHT_DECAY = 0.95, 0.05


def orthogonalised(matrix: Tensor, precision: torch.dtype) -> Tensor:
    """The matrix with all but its smallest singular values brought near 1, by Newton-Schulz steps (Jordan, 2024)."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T, precision).T
    matrix = (matrix / (matrix.norm() + 1e-12)).to(precision).contiguous()
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Optimiser:
    def __init__(self, guide: Guide, precision: torch.dtype) -> None:
        named = dict(guide.named_parameters())
        hidden = [name for name, weight in named.items() if weight.ndim == 2 and name not in ("place64", "out.weight")]
        self.momenta = {named[name]: torch.zeros_like(named[name]) for name in hidden}
        self.adam = torch.optim.Adam([named[name] for name in named if name not in hidden], betas=(0.9, 0.99))
        self.precision = precision

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Weights with no gradient stay as they are."""
        for weight, momentum in self.momenta.items():
            if weight.grad is None:
                continue
            momentum.lerp_(weight.grad, 1 - MOMENTUM)
            direction = orthogonalised(weight.grad.lerp(momentum, MOMENTUM), self.precision)
            # Scaled to the size of Adam's steps, so that one rate serves both.
            weight.mul_(1 - rate * WEIGHT_DECAY).sub_(direction, alpha=rate * 0.2 * max(weight.shape) ** 0.5)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
