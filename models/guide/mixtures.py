"""Endless batches of speech in noise, mixed on the pool's device. What is drawn by chance is (mixtures, 1)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from front import BAND_OF_BIN, BINS, HZ, RATE, SINGLE_BINS, TO_WIDE_BANDS, WIDTHS, features
from listener import LOW_BANDS, LOW_BINS
from material import FRAMES
from pool import Pool, Sounds

# Nine knots of an equaliser times this are its curve over the bands.
KNOTS = np.stack([np.interp(np.log1p(HZ / 100), np.linspace(0, np.log1p(240), 9), knot) for knot in np.eye(9)])


class Batch(NamedTuple):
    features: Tensor  # (FRAMES, mixtures, BANDS, FEATURES)
    powers: Tensor  # (speech, mixture and their cross term, FRAMES, mixtures, BANDS); speech averages 1 a bin
    lows: Tensor  # (speech and mixture, mixtures, FRAMES, LOW_BINS), complex
    follows_on: Tensor  # (mixtures, 1), false where the network starts afresh


class Mixer:
    def __init__(self, pool: Pool, count: int, reuse: float) -> None:
        """Batches of `count` mixtures, in `reuse` of which each voice is heard on average."""
        self.pool, self.count, self.reuse = pool, count, reuse
        middle = TO_WIDE_BANDS[: LOW_BINS - SINGLE_BINS, : LOW_BANDS - SINGLE_BINS]
        self.hz, self.widths, self.knots, self.to_middle_bands = (
            torch.tensor(table, dtype=torch.float32, device=pool.device) for table in (HZ, WIDTHS, KNOTS, middle)
        )
        self.band_of_bin = torch.tensor(BAND_OF_BIN[:LOW_BINS], device=pool.device)
        self.frames = torch.arange(FRAMES, device=pool.device)

    def between(self, low: float, high: float) -> Tensor:
        return torch.empty(self.count, 1, device=self.pool.device).uniform_(low, high)

    def chance(self, probability: float | Tensor) -> Tensor:
        return self.between(0, 1) < probability

    def equaliser(self, depth_db: float) -> Tensor:
        curve = torch.randn(self.count, len(KNOTS), device=self.pool.device) @ self.knots
        return 10 ** (curve * self.between(0, depth_db) / 20)

    def channel(self, bandwidth_hz: Tensor) -> Tensor:
        """What speech and noise both pass through. Noise seldom reaches higher than the speech."""
        telephone = (self.hz < self.between(3400, 4000)) / (1 + (self.between(50, 350) / (self.hz + 10)) ** 4)
        cut_hz = torch.where(self.chance(torch.where(bandwidth_hz < 15_000, 0.8, 0.4)), bandwidth_hz, RATE)
        cut_hz = torch.where(self.chance(0.04), self.between(4000, 12_000), cut_hz)
        return torch.where(self.chance(0.05), telephone, self.hz < cut_hz)

    def gains(self, sounds: list[Sounds], needs_noise: Tensor) -> Tensor:
        """Band gains (a voice and two noises, mixtures, BANDS)."""
        tilts = [((self.hz + 50) / 1000) ** (-self.between(0, 1) * self.chance(0.3)) for _ in range(2)]
        gains = torch.stack([self.equaliser(5), *(self.equaliser(10) * tilt for tilt in tilts)])
        gains *= self.channel(sounds[0].bandwidth_hz)
        means = torch.stack([sound.mean_power for sound in sounds])
        gains /= ((gains**2 * means * self.widths).sum(2, keepdim=True) / BINS + 1e-3).sqrt()
        gains[2] *= 10 ** (-self.between(0, 30) / 20) * self.chance(0.6)
        snr_db = torch.where(self.chance(0.1), self.between(18, 45), self.between(-5, 18))
        gains[1:] *= 10 ** (-snr_db / 20) * (needs_noise | ~self.chance(0.12))
        return gains

    def edits(self) -> Tensor:
        """A gain for each frame. Some mixtures have silence or a step of level on one side of an edit."""
        side = (self.frames < self.between(30, 800)) == self.chance(0.7)
        return torch.where(side & self.chance(0.12), 10 ** -self.between(0.3, 1.5) * self.chance(0.6), 1)

    def switched(self) -> Tensor:
        """A gain for each frame. Some noises start and stop, as a fridge does."""
        middle, reach = self.between(0, FRAMES), self.between(50, 400)
        inside = (reach - (self.frames - middle).abs()) / (1 + self.between(0, 5) ** 2)
        return torch.where(self.chance(0.15), torch.where(self.chance(0.7), inside, -inside).clamp(0, 1), 1)

    def scaled(self, sound: Sounds, by_band: Tensor, by_frame: Tensor) -> tuple[Tensor, Tensor]:
        """The low spectra and the high powers."""
        gain = by_band[:, None] * by_frame[..., None]
        low = sound.low * gain[..., self.band_of_bin, None]
        return torch.view_as_complex(low), sound.high * gain[..., LOW_BANDS:] ** 2

    def product(self, a: Tensor, b: Tensor, high: Tensor) -> Tensor:
        """(FRAMES, mixtures, BANDS), from two low spectra and the bands above them."""
        bins = (a * b.conj()).real
        bands = [bins[..., :SINGLE_BINS], bins[..., SINGLE_BINS:] @ self.to_middle_bands, high]
        return torch.cat(bands, -1).transpose(0, 1)

    def batch(self, first_word: Tensor, follows_on: Tensor) -> Batch:
        """Each mixture has only noise before its frame `first_word`."""
        pool, late, edits = self.pool, first_word > 0, self.edits()
        pool.renew(self.count / self.reuse)
        looped = ~late & self.chance(0.05)  # An editor loops the line, and it must stay speech.
        frames = self.frames % torch.where(looped, self.between(80, 400).long(), FRAMES)
        sounds = [pool.draw(kind, frames) for kind in (pool.voices, pool.noises, pool.noises)]
        fade = torch.where(late, ((self.frames - first_word) / 4).clamp(0, 1), 1)
        gains = self.gains(sounds, late)
        speech, speech_high = mixture, mixture_high = self.scaled(sounds[0], gains[0], edits * fade)
        for noise, gain in zip(sounds[1:], gains[1:], strict=True):
            low, high = self.scaled(noise, gain, edits * self.switched())
            mixture, mixture_high = mixture + low, mixture_high + high
        pairs = [(speech, speech, speech_high), (mixture, mixture, mixture_high), (speech, mixture, speech_high)]
        powers = torch.stack([self.product(*pair) for pair in pairs])
        floor = 10 ** (-self.between(55, 100) / 10) * self.chance(0.5) * edits**2  # a converter's
        powers[1] += floor.T[..., None] * (torch.rand_like(powers[1]) + 0.5)
        return Batch(features(powers[1], torch), powers, torch.stack([speech, mixture]), follows_on)

    def tracks(self) -> Iterator[Batch]:
        """Parallel tracks that each get one mixture after another. Some pause for a minute or more."""
        paused = self.chance(0)
        while True:
            was_paused, paused = paused, self.chance(torch.where(paused, 0.55, 0.02))
            first_word = self.between(100, 700) * (was_paused | self.chance(0.04))
            yield self.batch(torch.where(paused, FRAMES, first_word), was_paused | self.chance(0.4))
