"""The part below 8 kHz as a listener gets it: synthesised, and heard through a shorter window than the guide's."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from front import HOP, RATE, SYNTHESIS_TAPER, WINDOW

THINNING = 3  # The samples are at 16 kHz.
LOW_BINS, LOW_BANDS = WINDOW // THINNING // 2, 224
EAR_WINDOW, EAR_HOP, EAR_SIZE = 416, 208, 512  # 26 ms, as in ESTOI
EAR_HZ = np.arange(EAR_SIZE // 2 + 1) * RATE / THINNING / EAR_SIZE


class Listener(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # Scaled so that a sample's mean square, and the sum of an ear's frame, are the sum of a frame's powers.
        self.taper = nn.Buffer(torch.tensor(SYNTHESIS_TAPER[::THINNING] * LOW_BINS, dtype=torch.float32))
        ear = torch.hann_window(EAR_WINDOW)
        self.ear = nn.Buffer(ear * torch.rsqrt(ear.square().sum() * EAR_SIZE / 2))

    def samples(self, spectra: Tensor) -> Tensor:
        """Spectra (mixtures, frames, LOW_BINS) to the samples that four frames cover, (mixtures, samples)."""
        frames = torch.fft.irfft(spectra, 2 * LOW_BINS) * self.taper
        a, b, c, d = frames.split(HOP // THINNING, -1)
        return (a[:, 3:] + b[:, 2:-1] + c[:, 1:-2] + d[:, :-3]).flatten(1)

    def powers(self, samples: Tensor) -> Tensor:
        """(frames, mixtures, bins of EAR_HZ)"""
        halves = samples[:, : samples.shape[1] // EAR_HOP * EAR_HOP].unflatten(1, (-1, EAR_HOP))
        frames = torch.cat([halves[:, :-1], halves[:, 1:]], -1) * self.ear
        spectra = torch.fft.rfft(pad(frames, (0, EAR_SIZE - EAR_WINDOW)))
        return (spectra * spectra.conj()).real.transpose(0, 1)
