"""Mono audio: files, levels and mixing."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

Audio = NDArray[np.float32]

RATE = 48_000
SPEECH_DB = 20 * np.log10(0.04)


def read(path: Path, rate: int = RATE) -> Audio:
    """The first channel of a file, at `rate`."""
    audio, native = soundfile.read(path, dtype="float32", always_2d=True)
    return audio[:, 0] if native == rate else soxr.resample(audio[:, 0], native, rate, "VHQ")


def write(path: Path, audio: Audio, rate: int = RATE) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, audio, rate, "FLOAT")


def level_db(audio: NDArray[np.floating]) -> float:
    """The mean square, where a constant 1 is 0 dB."""
    return float(10 * np.log10(np.mean(np.square(audio, dtype=np.float64)) + 1e-30))


def at_level(audio: NDArray[np.floating], target_db: float) -> Audio:
    return (audio * 10 ** ((target_db - level_db(audio)) / 20)).astype(np.float32)


def mix(speech: Audio, noise: Audio, snr_db: float) -> Audio:
    """`speech`, unscaled, plus the start of `noise` at `snr_db` below it."""
    return speech + at_level(noise[: len(speech)], level_db(speech) - snr_db)
