"""Endless batches of speech in noise. Spectra are costly to make, so each is pooled and mixed several ways."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from corpus import Corpus
from front import (
    BAND_OF_BIN,
    BANDS,
    BINS,
    HZ,
    RATE,
    SINGLE_BINS,
    TO_WIDE_BANDS,
    WIDTHS,
    Floats,
    Spectra,
    band_power,
    features,
)
from listener import LOW_BANDS, LOW_BINS
from material import FRAMES, Dice
from noises import Noises
from voices import voice

# Below 8 kHz spectra stay complex. Above it bands are wide, and powers simply add.
POOL_SIZE, FIRST_POOL_SIZE, RENEWAL = 1000, 200, 0.2
TO_MIDDLE_BANDS = torch.from_numpy(TO_WIDE_BANDS[: LOW_BINS - SINGLE_BINS, : LOW_BANDS - SINGLE_BINS].copy())


class Sound(NamedTuple):
    low: Tensor  # (real and imaginary, FRAMES, LOW_BINS), in half precision
    high: Floats  # band powers above LOW_BANDS
    mean_power: Floats
    bandwidth_hz: float


class Pool:
    def __init__(self, dice: Dice, make: Callable[[], tuple[Spectra, float]]) -> None:
        self.dice, self.make = dice, make
        self.sounds: deque[Sound] = deque(maxlen=POOL_SIZE)
        for _ in range(FIRST_POOL_SIZE):
            self.renew()

    def renew(self) -> None:
        spectra, bandwidth_hz = self.make()
        low, power = spectra[:, :LOW_BINS], band_power(spectra)
        parts = torch.from_numpy(np.stack([low.real, low.imag])).half()
        self.sounds.append(Sound(parts, power[:, LOW_BANDS:].copy(), power.mean(0), bandwidth_hz))

    def draw(self) -> Sound:
        return self.sounds[self.dice.integer(0, len(self.sounds))]


class Batch(NamedTuple):
    features: Tensor  # (FRAMES, mixtures, BANDS, FEATURES)
    powers: Tensor  # (speech, mixture and their cross term, FRAMES, mixtures, BANDS); speech averages 1 a bin
    lows: Tensor  # (speech and mixture, mixtures, FRAMES, LOW_BINS), complex
    follows_on: Tensor  # (mixtures,) false where the network starts afresh


def combine(sounds: list[Sound], gains: Floats) -> tuple[Floats, Tensor]:
    """Band powers of the first sound, of the sum of all, and their cross term; and the low spectra of the first two."""
    low_gains = torch.from_numpy(gains[:, BAND_OF_BIN[:LOW_BINS]].copy())
    speech = sounds[0].low.float().mul_(low_gains[0])
    mixture = speech.clone()
    for sound, gain in zip(sounds[1:], low_gains[1:], strict=True):
        if gain.any():
            mixture.addcmul_(sound.low.float(), gain)
    powers = np.empty((3, FRAMES, BANDS), np.float32)
    for power, (a, b) in zip(powers, [(speech, speech), (mixture, mixture), (speech, mixture)], strict=True):
        bins = (a[0] * b[0]).addcmul_(a[1], b[1])
        power[:, :SINGLE_BINS] = bins[:, :SINGLE_BINS].numpy()
        power[:, SINGLE_BINS:LOW_BANDS] = (bins[:, SINGLE_BINS:] @ TO_MIDDLE_BANDS).numpy()
    high = np.stack([sound.high for sound in sounds]) * gains[:, None, LOW_BANDS:] ** 2
    powers[:, :, LOW_BANDS:] = high[0], high.sum(0), high[0]
    return powers, torch.stack([torch.complex(*speech), torch.complex(*mixture)])


class Mixer:
    def __init__(self, dice: Dice, speech: Corpus, noise: Corpus) -> None:
        noises = Noises(dice, noise, speech)
        self.dice = dice
        self.voices = Pool(dice, lambda: voice(dice, speech))
        self.noises = Pool(dice, lambda: (noises.make(), RATE / 2))

    def equaliser(self, depth_db: float) -> Floats:
        curve = np.interp(np.log1p(HZ / 100), np.linspace(0, np.log1p(240), 9), self.dice.rng.normal(size=9))
        return np.asarray(10 ** (curve * self.dice.between(0, depth_db) / 20), np.float32)

    def channel(self, bandwidth_hz: float) -> Floats:
        """What speech and noise both pass through. Noise seldom reaches higher than the speech."""
        dice = self.dice
        if dice.chance(0.05):  # a telephone
            return np.asarray(
                (dice.between(3400, 4000) > HZ) / (1 + (dice.between(50, 350) / (HZ + 10)) ** 4), np.float32
            )
        cut_hz = bandwidth_hz if dice.chance(0.8 if bandwidth_hz < 15_000 else 0.4) else RATE
        if dice.chance(0.04):
            cut_hz = dice.between(4000, 12_000)
        return (cut_hz > HZ).astype(np.float32)

    def gains(self, sounds: list[Sound], needs_noise: bool) -> Floats:
        """Band gains for a voice and two noises."""
        dice = self.dice
        tilts = [((HZ + 50) / 1000) ** (-dice.between(0, 1) * dice.chance(0.3)) for _ in range(2)]
        gains = np.stack([self.equaliser(5), *(self.equaliser(10) * tilt for tilt in tilts)])
        gains *= self.channel(sounds[0].bandwidth_hz)
        means = np.stack([sound.mean_power for sound in sounds])
        gains /= np.sqrt((gains**2 * means * WIDTHS).sum(1, keepdims=True) / BINS + 1e-3)
        gains[2] *= 10 ** (-dice.between(0, 30) / 20) * dice.chance(0.6)
        snr_db = dice.between(18, 45) if dice.chance(0.1) else dice.between(-5, 18)
        gains[1:] *= 10 ** (-snr_db / 20) * (needs_noise or not dice.chance(0.12))
        return np.asarray(gains, np.float32)

    def mixture(self, first_word: int) -> tuple[Floats, Tensor]:
        """As from `combine`, with only noise before frame `first_word`."""
        dice = self.dice
        for pool in (self.voices, self.noises):
            if dice.chance(RENEWAL):
                pool.renew()
        sounds = [self.voices.draw(), self.noises.draw(), self.noises.draw()]
        gains = self.gains(sounds, needs_noise=first_word > 0)
        if first_word:
            fade = np.clip((np.arange(FRAMES) - first_word) / 4, 0, 1).astype(np.float32)[:, None]
            sounds[0] = sounds[0]._replace(
                low=sounds[0].low * torch.from_numpy(fade), high=sounds[0].high * fade * fade
            )
        powers, lows = combine(sounds, gains)
        if dice.chance(0.5):  # a converter's noise floor
            powers[1] += 10 ** (-dice.between(55, 100) / 10) * (dice.rng.random((FRAMES, BANDS), np.float32) + 0.5)
        if not first_word and dice.chance(0.05):  # an editor loops the line, and it must stay speech
            loop = np.arange(FRAMES) % dice.integer(80, 400)
            powers, lows = powers[:, loop], lows[:, loop]
        if dice.chance(0.12):  # an edit: silence or a level step on one side of it
            edit = dice.integer(30, 800)
            side = slice(edit) if dice.chance(0.7) else slice(edit, None)
            level = 10 ** -dice.between(0.6, 3) * dice.chance(0.6)
            powers[:, side] *= level
            lows[:, side] *= level**0.5
        return powers, lows


class Tracks:
    """Parallel tracks that each get one mixture after another. Some pause for a minute or more."""

    def __init__(self, mixer: Mixer, count: int) -> None:
        self.mixer, self.paused = mixer, [False] * count

    def next_batch(self) -> Batch:
        dice, mixtures, follows_on = self.mixer.dice, [], []
        for track, was_paused in enumerate(self.paused):
            self.paused[track] = dice.chance(0.55 if was_paused else 0.02)
            late = was_paused or dice.chance(0.04)
            mixtures.append(self.mixer.mixture(FRAMES if self.paused[track] else dice.integer(100, 700) * late))
            follows_on.append(was_paused or dice.chance(0.4))
        powers, lows = np.stack([powers for powers, _ in mixtures], 2), torch.stack([lows for _, lows in mixtures], 1)
        return Batch(torch.from_numpy(features(powers[1])), torch.from_numpy(powers), lows, torch.tensor(follows_on))
