"""The guide's front end: STFT, band grid and causal features, as the Rust engine computes them."""

from types import ModuleType
from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Spectra = NDArray[np.complex64]
Array = Any  # of the `library` passed beside it: numpy or torch

RATE, WINDOW, HOP, BINS, BANDS, FEATURES = 48_000, 1920, 480, 961, 256, 4
TAPER = np.sin(np.pi * np.arange(WINDOW) / WINDOW).astype(np.float32)
SLACK = HOP * 2 // 5  # The first samples of a window, to which its own frame adds nothing.
FADED = TAPER * np.clip(np.arange(WINDOW) / SLACK - 1, 0, 1)
SYNTHESIS_TAPER = FADED / np.tile((FADED * TAPER).reshape(4, HOP).sum(0), 4)
MEAN_BLOCK = 64
SINGLE_BINS = 160
# First bin of each band: single bins to 4 kHz, 2.5 bins to 8 kHz, then geometric to 24 kHz.
EDGES = np.concatenate(
    [np.arange(160), 160 + np.arange(64) * 5 // 2, np.round(320 * (BINS / 320) ** (np.arange(33) / 32))]
).astype(int)
CENTRES = (EDGES[:-1] + EDGES[1:] - 1) / 2
WIDTHS = np.diff(EDGES).astype(np.float32)
HZ = (CENTRES * RATE / WINDOW).astype(np.float32)
BAND_OF_BIN = np.repeat(np.arange(BANDS), np.diff(EDGES))
TO_WIDE_BANDS = np.ascontiguousarray(
    (np.eye(BANDS, dtype=np.float32) / WIDTHS)[BAND_OF_BIN][SINGLE_BINS:, SINGLE_BINS:]
)
# Band gains times this are bin gains, linear between band centres.
SPREAD = np.stack([np.interp(np.arange(BINS), CENTRES, row) for row in np.eye(BANDS)]).astype(np.float32)


def stft(audio: Floats) -> Spectra:
    """One frame a hop, each ending with that hop."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(audio, (WINDOW - HOP, 0)), WINDOW)[::HOP]
    return np.asarray(scipy.fft.rfft(frames * TAPER), np.complex64)


def istft(spectra: Spectra) -> Floats:
    """The inverse of `stft`, in sync with its input and three hops shorter."""
    frames = (np.fft.irfft(spectra) * SYNTHESIS_TAPER).reshape(len(spectra), 4, HOP)
    return np.asarray(sum(frames[k : len(frames) - 3 + k, 3 - k] for k in range(4)), np.float32).ravel()


def band_mean(values: Floats) -> Floats:
    return np.concatenate([values[..., :SINGLE_BINS], values[..., SINGLE_BINS:] @ TO_WIDE_BANDS], axis=-1)


def band_power(spectra: Spectra) -> Floats:
    return band_mean(np.square(spectra.real) + np.square(spectra.imag))


def running_mean(rows: Array, frames: float, library: ModuleType) -> Array:
    """An exponential mean down the rows, unbiased from the first row on. Blocks keep the weights within range."""
    means, total, weight = [], 0.0, 0.0
    for first in range(0, len(rows), MEAN_BLOCK):
        block = rows[first : first + MEAN_BLOCK]
        steps = library.arange(1, len(block) + 1, dtype=block.dtype, device=block.device)
        growth = library.exp(steps / frames).reshape(-1, *[1] * (block.ndim - 1))
        totals, weights = total + (block * growth).cumsum(0), weight + growth.cumsum(0)
        total, weight = totals[-1] / growth[-1], weights[-1] / growth[-1]
        means.append(totals / weights)
    return library.concatenate(means)


def features(power: Array, library: ModuleType = np) -> Array:
    """Band powers (frames, ..., BANDS) to the network's inputs (frames, ..., BANDS, FEATURES), whatever the level."""
    loudness = library.exp(0.15 * library.log(power + 1e-24))
    level = running_mean(loudness.mean(axis=-1, keepdims=True), 300.0, library)
    log = library.log(loudness + 0.02 * level)
    contrast = 3 * (log - running_mean(log, 100.0, library))
    changes = [library.concatenate([contrast[:lag], contrast[lag:] - contrast[:-lag]]) for lag in (1, 2)]
    return library.stack([(loudness / level).clip(max=6) - 1, contrast, *changes], -1)
