"""One thread's share of each training step, with its own mixtures and its own copy of the network."""

import copy
import itertools
from collections.abc import Iterator

import torch
from torch import Tensor

from loss import Loss
from material import FRAMES
from mixtures import Mixer, Tracks
from network import Guide, Past

BATCH, SPAN = 24, 100  # mixtures a step; frames that gradients flow through
# Batches in progress take turns, so that successive steps meet different mixtures. Some are treated as files.
SEES_FUTURE = (False, False, True)


class Worker:
    def __init__(self, guide: Guide, mixer: Mixer, weights: Tensor, precision: torch.dtype) -> None:
        """`weights` are those of the loss terms, on the guide's device."""
        self.guide, self.copy = guide, copy.deepcopy(guide).to(precision)
        self.weights, self.precision = weights, precision
        self.streams = itertools.cycle([self.losses(Tracks(mixer, BATCH), future) for future in SEES_FUTURE])

    def losses(self, tracks: Tracks, sees_future: bool) -> Iterator[Tensor]:
        """The loss terms of span after span, with the network's state carried along each track."""
        loss = Loss().to(self.weights.device)
        past: Past = {}
        while True:
            features, powers, lows, follows_on = (tensor.to(self.weights.device) for tensor in tracks.next_batch())
            kept, usual_speech = follows_on[:, None, None], powers[0].mean(0)
            past = {layer: (hidden * kept, cell * kept) for layer, (hidden, cell) in past.items()}
            for span in (slice(first, first + SPAN) for first in range(0, FRAMES, SPAN)):
                logits = self.copy(features[span].to(self.precision), past, sees_future)
                yield loss(logits.float(), powers[:, span], lows[:, :, span], usual_speech)

    def step(self) -> tuple[Tensor, tuple[Tensor | None, ...]]:
        """The next loss terms, and the gradient of each weight that was used."""
        self.copy.load_state_dict(self.guide.state_dict())
        terms = next(next(self.streams))
        gradients = torch.autograd.grad(terms @ self.weights, list(self.copy.parameters()), allow_unused=True)
        return terms.detach(), gradients
