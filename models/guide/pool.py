"""Voices and noises to mix. Their spectra are costly, so other processes make them, and each is used several times."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from corpus import Corpus
from front import RATE, Spectra, band_power
from listener import LOW_BANDS, LOW_BINS
from material import Dice
from noises import Noises
from voices import voice

DELIVERY = 4  # voices, and as many noises, that a process hands over at once


class Sounds(NamedTuple):
    """Below 8 kHz spectra stay complex. Above it bands are wide, and powers simply add."""

    low: Tensor  # (..., FRAMES, LOW_BINS, real and imaginary), in half precision
    high: Tensor  # (..., FRAMES, bands above LOW_BANDS)
    mean_power: Tensor  # (..., BANDS)
    bandwidth_hz: Tensor  # (..., 1)


def sound(spectra: Spectra, bandwidth_hz: float) -> Sounds:
    low, power = torch.view_as_real(torch.from_numpy(spectra[:, :LOW_BINS])), torch.from_numpy(band_power(spectra))
    return Sounds(low.half(), power[:, LOW_BANDS:], power.mean(0), torch.tensor([float(bandwidth_hz)]))


class Maker(IterableDataset):
    def __init__(self, speech: Corpus, noise: Corpus) -> None:
        self.speech, self.noise = speech, noise

    def __iter__(self) -> Iterator[tuple[Sounds, Sounds]]:
        process = get_worker_info()
        assert process is not None
        threadpool_limits(1)
        dice = Dice(process.seed)
        noises = Noises(dice, self.noise, self.speech)
        while True:
            yield sound(*voice(dice, self.speech)), sound(noises.make(), RATE / 2)


class Pool:
    """The latest `size` voices and noises, on `device`."""

    def __init__(self, maker: Maker, processes: int, size: int, device: torch.device) -> None:
        pinned = device.type == "cuda"
        self.deliveries = iter(DataLoader(maker, DELIVERY, num_workers=processes, pin_memory=pinned, prefetch_factor=8))
        self.size, self.made, self.device = size // DELIVERY * DELIVERY, 0, device
        self.voices, self.noises = (
            Sounds(*(part.new_empty((self.size, *part.shape[1:]), device=device) for part in sounds))
            for sounds in next(self.deliveries)
        )
        self.wanted = 0.0
        self.renew(size / 8)

    def renew(self, count: float) -> None:
        """Waits for `count` new voices and noises, on average."""
        self.wanted += count
        while self.made < self.wanted:
            first = self.made % self.size
            for kept, new in zip((self.voices, self.noises), next(self.deliveries), strict=True):
                for store, part in zip(kept, new, strict=True):
                    store[first : first + DELIVERY].copy_(part, non_blocking=True)
            self.made += DELIVERY

    def draw(self, sounds: Sounds, frames: Tensor) -> Sounds:
        """From `voices` or `noises`: one for each row of `frames`, with its frames in that order."""
        which = torch.randint(min(self.made, self.size), (len(frames),), device=self.device)
        low, high = (part[which[:, None], frames] for part in (sounds.low, sounds.high))
        return Sounds(low, high, sounds.mean_power[which], sounds.bandwidth_hz[which])
