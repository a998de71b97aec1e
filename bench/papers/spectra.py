"""The papers' STFTs, with one frame to a row."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft


@dataclass(frozen=True)
class Stft:
    """A Hamming window, centred on every hop and padded to `size` samples."""

    window: int
    hop: int
    size: int

    @property
    def taper(self) -> np.ndarray:
        return np.hamming(self.window + 1)[:-1].astype(np.float32)

    def analyse(self, samples: np.ndarray) -> np.ndarray:
        frames = sliding_window_view(np.pad(samples, self.window // 2), self.window)[:: self.hop]
        return fft.rfft(frames * self.taper, self.size)

    def synthesise(self, spectrum: np.ndarray, length: int) -> np.ndarray:
        frames = fft.irfft(spectrum, self.size)[:, : self.window] * self.taper
        places = (self.hop * np.arange(len(frames))[:, None] + np.arange(self.window)).ravel()
        samples = np.bincount(places, frames.ravel()) / np.bincount(places, np.tile(self.taper**2, len(frames)))
        return samples[self.window // 2 :][:length]


def masked(spectrum: np.ndarray, speech: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Eq. 6 of the repeating-pattern paper: the speech's share of each cell."""
    return spectrum * (speech / (speech + noise + 1e-20))
