"""The recordings of the corpus's test folders, and the loops and tones that are made from or beside them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from bench.audio import RATE, SPEECH_DB, Audio, at_level, read

FULL_BAND_SPEAKERS = ("blaukreuz", "p232", "speedenza")
JOIN_S = 0.005


@dataclass(frozen=True)
class Corpus:
    folder: Path

    def files(self, pattern: str) -> list[Path]:
        found = sorted(self.folder.glob(pattern))
        if not found:
            raise SystemExit(f"{self.folder} has no {pattern}")
        return found

    def speakers(self) -> list[str]:
        return [path.stem for path in self.files("test/speech/*")]

    def speech(self, speaker: str, length_s: float) -> Audio:
        return at_level(read(self.files(f"test/speech/{speaker}.*")[0])[: samples(length_s)], SPEECH_DB)

    def noise(self, name: str) -> Audio:
        return read(self.files(f"test/noise/*/{name}.*")[0])

    def cycle(self, name: str, start_s: float, period_s: float) -> Audio:
        """A piece of a noise whose end runs into its start without a click."""
        period, join = samples(period_s), samples(JOIN_S)
        piece = self.noise(name)[samples(start_s) :]
        fade = np.linspace(0, np.pi / 2, join, dtype=np.float32)
        return np.concatenate([piece[:join] * np.sin(fade) + piece[period:][:join] * np.cos(fade), piece[join:period]])


def samples(seconds: float) -> int:
    return round(seconds * RATE)


def looped(cycle: Audio, length_s: float) -> Audio:
    return np.resize(cycle, samples(length_s))


def drifting(cycle: Audio, length_s: float) -> Audio:
    """A loop played 0.37% fast at first, so that its period is no whole number of hops, and 1% faster by the end."""
    oversampling = 8
    three = soxr.resample(np.tile(cycle, 3), RATE, oversampling * RATE)
    fine = three[oversampling * len(cycle) :][: oversampling * len(cycle) + 1]
    position = np.cumsum(1.0037 * np.linspace(1, 1.01, samples(length_s))) % len(cycle)
    return np.interp(position * oversampling, np.arange(len(fine)), fine).astype(np.float32)


def extended(noise: Audio, length_s: float) -> Audio:
    """A noise played forwards and backwards in turn."""
    return looped(np.concatenate([noise, noise[::-1]]), length_s)


def two_tone_cycle() -> Audio:
    """A horn that changes between 435 and 580 Hz every 0.6 s. Each tone has a whole number of waves."""
    phase = 2 * np.pi * np.cumsum(np.repeat([435, 580], samples(0.6))) / RATE
    return np.sum([np.sin(harmonic * phase) / harmonic for harmonic in range(1, 9)], axis=0).astype(np.float32)


def music_cycle() -> Audio:
    """A bar of 2 s: plucked eighth notes over a bass, with kick, snare and hi-hat."""
    time = np.arange(samples(2)) / RATE
    hiss = np.random.default_rng(1).normal(size=len(time))

    def pluck(note: int, decay_s: float) -> np.ndarray:
        phase = 2 * np.pi * 440 * 2 ** ((note - 69) / 12) * time
        return np.sum([np.sin(k * phase) * np.exp(-time * k**0.5 / decay_s) / k for k in range(1, 11)], axis=0)

    kick = 1.5 * np.sin(2 * np.pi * (50 * time - 2 * np.exp(-time / 0.03))) * np.exp(-time / 0.1)
    snare = 0.6 * hiss * np.exp(-time / 0.06)
    hat = 0.15 * np.diff(hiss, prepend=0) * np.exp(-time / 0.02)
    bar = np.zeros(len(time))
    for step, note in enumerate((57, 64, 69, 72, 55, 62, 67, 71)):
        sound = 0.6 * pluck(note, 0.3) + hat
        if step % 2 == 0:
            sound += pluck(note - 12, 0.4) + kick if step % 4 == 0 else snare
        bar += np.roll(sound * np.minimum(time / 0.002, 1), step * len(time) // 8)
    return bar.astype(np.float32)
