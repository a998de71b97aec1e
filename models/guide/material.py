"""What the makers of speech and of noise share: chance, excerpts and rooms. All audio is 9 s at 48 kHz."""

import numpy as np
import scipy.fft
import soxr
from numpy.typing import ArrayLike

from corpus import Recording
from front import HOP, RATE, Floats

FRAMES = 900
LENGTH = FRAMES * HOP
SECONDS = (np.arange(LENGTH) / RATE).astype(np.float32)
TAIL = RATE // 2


def unit(audio: ArrayLike) -> Floats:
    samples = np.asarray(audio, np.float32)
    return samples / (float(np.sqrt(np.mean(np.square(samples)))) + 1e-6)


def faded(audio: Floats, samples: int) -> Floats:
    steps = np.arange(len(audio), dtype=np.float32)
    return np.asarray(audio * np.minimum(np.minimum(steps, steps[::-1]) / samples, 1), np.float32)


class Dice:
    """The one source of chance, so that a seed decides a whole run."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def between(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def log_between(self, low: float, high: float) -> float:
        return float(np.exp(self.between(np.log(low), np.log(high))))

    def integer(self, low: int, high: int) -> int:
        """`high` is excluded."""
        return int(self.rng.integers(low, high))

    def hiss(self, samples: int = LENGTH) -> Floats:
        return self.rng.standard_normal(samples, np.float32)

    def wander(self, knots: int) -> Floats:
        """Straight lines between normally distributed knots."""
        curve = np.interp(np.arange(FRAMES * 10), np.linspace(0, FRAMES * 10, knots), self.rng.normal(size=knots))
        return np.repeat(curve.astype(np.float32), HOP // 10)


def excerpt(dice: Dice, recording: Recording, speed: float, looped: bool = True) -> Floats:
    """A stretch at a changed speed. A recording that is too short is looped, or else patched from random pieces."""
    samples, rate = recording.samples, recording.rate * speed
    count = int(LENGTH / RATE * rate) + 64
    if len(samples) >= count or looped:
        start = dice.integer(0, len(samples) - count + 1 if len(samples) >= count else len(samples))
        piece = np.resize(np.concatenate([samples[start : start + count], samples[: min(start, count)]]), count)
    else:
        piece, at = np.zeros(count + len(samples), np.float32), 0
        while at < count:
            size = dice.integer(len(samples) // 3, len(samples)) + 1
            start, fade = dice.integer(0, len(samples) - size + 1), size // 16 + 1
            piece[at : at + size] += faded(samples[start : start + size].astype(np.float32), fade) * dice.between(
                0.8, 1.2
            )
            at += max(size - fade * 5 // 4, 1)
    return unit(soxr.resample(piece[:count].astype(np.float32), rate, RATE, "MQ")[:LENGTH])


def room(dice: Dice, audio: Floats, wettest_db: float) -> Floats:
    """Add a reverberant tail, from 20 dB to `wettest_db` below the direct sound."""
    tail = dice.hiss(TAIL) * np.exp(-6.9 * SECONDS[:TAIL] / dice.between(0.1, 0.7))
    tail *= 10 ** (-dice.between(wettest_db, 20) / 20) / np.linalg.norm(tail)
    tail[:100], tail[0] = 0, 1
    size = scipy.fft.next_fast_len(LENGTH + TAIL, real=True)
    return unit(scipy.fft.irfft(scipy.fft.rfft(audio, size) * scipy.fft.rfft(tail, size), size)[:LENGTH])
