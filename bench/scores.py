"""Measures of an output against the signals that were mixed to make the input."""

from typing import NamedTuple

import numpy as np
import soxr
from numpy.typing import NDArray
from pesq import pesq

from bench.audio import RATE, Audio, level_db

WINDOW_SAMPLES = 2048
HOP_SAMPLES = 512
BIN_HZ = np.fft.rfftfreq(WINDOW_SAMPLES, 1 / RATE)

Power = NDArray[np.floating]  # frames x bins


class Scores(NamedTuple):
    pesq: float
    estoi: float
    si_sdr_db: float


def gain_of(part: Audio, output: Audio) -> float:
    """The multiple of `part` that comes nearest to `output`."""
    return float(np.sum(part * output, dtype=np.float64) / np.sum(part * part, dtype=np.float64))


def si_sdr_db(clean: Audio, output: Audio) -> float:
    target = clean.astype(np.float64) * gain_of(clean, output)
    return level_db(target) - level_db(output - target)


def score(clean: Audio, output: Audio) -> Scores:
    """Wide-band PESQ and ESTOI, which hear nothing above 8 kHz, and full-band SI-SDR."""
    from pystoi import stoi  # It takes a second to load, and only this needs it.

    pair = [soxr.resample(audio, RATE, 16_000) for audio in (clean, output)]
    return Scores(pesq(16_000, *pair, "wb"), float(stoi(*pair, 16_000, extended=True)), si_sdr_db(clean, output))


def power(audio: Audio) -> Power:
    """A spectrogram in which a full-scale sine peaks near 1."""
    window = np.hanning(WINDOW_SAMPLES).astype(np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(audio, WINDOW_SAMPLES)[::HOP_SAMPLES]
    return np.abs(np.fft.rfft(frames * (window * 2 / window.sum()))) ** 2


def between(low_hz: float, high_hz: float) -> slice:
    """The bins of `power` in a range."""
    return slice(*np.searchsorted(BIN_HZ, [low_hz, high_hz]))


def change_db(before: Power, after: Power) -> float:
    return float(10 * np.log10(after.sum(dtype=np.float64) / before.sum(dtype=np.float64)))


def applied_gain(noisy: Audio, output: Audio) -> Power:
    """The power gain that each cell of the input got. Times the power of one part of it, this is what is left."""
    return np.minimum(power(output) / (power(noisy) + 1e-30), 1)


def ideally_masked(noisy: Audio, wanted: Audio) -> Audio:
    """What a mask could do if it knew the truth: each cell's gain is the wanted part's share of the power."""
    from scipy.signal import istft, stft

    framing = {"nperseg": WINDOW_SAMPLES, "noverlap": WINDOW_SAMPLES - HOP_SAMPLES}
    kept, rest = (stft(audio, **framing)[2] for audio in (wanted, noisy - wanted))
    gain = np.abs(kept) ** 2 / (np.abs(kept) ** 2 + np.abs(rest) ** 2 + 1e-30)
    return istft(gain * (kept + rest), **framing)[1][: len(noisy)].astype(np.float32)
