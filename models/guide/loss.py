"""What training lowers. Powers are (frames, mixtures, BANDS), on a scale where speech averages 1 a bin."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from front import BANDS, BINS, HZ, SINGLE_BINS, SPREAD, WIDTHS, band_mean
from listener import EAR_HZ, LOW_BANDS, LOW_BINS, Listener

BARKS = 13 * np.arctan(0.00076 * EAR_HZ) + 3.5 * np.arctan((EAR_HZ / 7500) ** 2)
BARK_STEP, BARK_BANDS = 0.5, 41


class Weights(NamedTuple):
    """Of the terms, in the order that `Loss` returns them."""

    spectrum: float = 5.0
    waveform: float = 0.35
    envelopes: float = 2.0
    loudness: float = 0.2
    timbre: float = 0.3


def summing(scale: ArrayLike, edges: ArrayLike) -> Tensor:
    """A matrix that sums powers into wider bands between `edges` on `scale`."""
    places, bounds = np.asarray(scale)[:, None], np.asarray(edges)
    return torch.tensor((places >= bounds[:-1]) & (places < bounds[1:]), dtype=torch.float32)


def raised(values: Tensor, exponent: float) -> Tensor:
    """Faster than `pow` on a CPU, and with a finite slope at zero."""
    return torch.exp(exponent * torch.log(values + 1e-12))


def standardised(values: Tensor, mask: Tensor, dim: int) -> Tensor:
    centred = (values - (values * mask).sum(dim, keepdim=True) / (mask.sum(dim, keepdim=True) + 1e-6)) * mask
    return centred * torch.rsqrt(centred.square().sum(dim, keepdim=True) + 1e-4)


class Loss(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        emphasis = np.sqrt(WIDTHS) * (1 / (1 + (HZ / 6000) ** 2) + 0.05)
        khz = np.interp((np.arange(BARK_BANDS) + 1) * BARK_STEP, BARKS, EAR_HZ) / 1000
        threshold_db = 3.64 * khz**-0.8 - 6.5 * np.exp(-0.6 * (khz - 3.3) ** 2) + 1e-3 * khz**4  # Terhardt, 1979
        self.widths = nn.Buffer(torch.tensor(WIDTHS))
        self.emphasis = nn.Buffer(torch.tensor(emphasis / emphasis.mean()))
        self.interpolation = nn.Buffer(torch.tensor(band_mean(SPREAD)[SINGLE_BINS - 1 :, SINGLE_BINS:]))
        self.to_low_bins = nn.Buffer(torch.tensor(SPREAD[SINGLE_BINS - 1 :, SINGLE_BINS:LOW_BINS]))
        self.listener = Listener()
        self.speech_thirds = nn.Buffer(summing(EAR_HZ, 150 * 2 ** ((np.arange(16) - 0.5) / 3)))
        self.all_thirds = nn.Buffer(summing(HZ, [10, 60, *(110 * 2 ** (np.arange(23) / 3))]) * self.widths[:, None])
        # Power for each bark, with speech at a listening level of about 78 dB.
        self.barks = nn.Buffer(summing(BARKS, (np.arange(BARK_BANDS + 1) + 1) * BARK_STEP) * 6e7 / BINS / BARK_STEP)
        self.threshold = nn.Buffer(torch.tensor(10 ** (threshold_db / 10), dtype=torch.float32))

    def spectrum(self, speech: Tensor, noisy: Tensor, cross: Tensor, output: Tensor) -> Tensor:
        """The error of compressed spectra, heavier where speech is lost, and where the phase is wrong."""
        wanted, got = raised(speech, 0.15), raised(output, 0.15)
        misalignment = 1 - cross * torch.rsqrt(speech * noisy + 1e-20)
        error = (got - wanted).square() * (1 + 0.5 * (got < wanted)) + got * (0.6 * wanted * misalignment)
        return (error @ self.emphasis).mean() / BANDS

    def waveform(self, speech: Tensor, cross: Tensor, output: Tensor, gain: Tensor, low_error: Tensor) -> Tensor:
        """The log of each mixture's squared error, down to 35 dB below the speech."""
        speech, cross, output, gain, widths = (x[..., LOW_BANDS:] for x in (speech, cross, output, gain, self.widths))
        high = ((output + speech - gain * (2 * cross)) @ widths).mean(0).clamp(min=0)
        return torch.log10((low_error.square().mean(1) + high) / BINS + 3e-4).mean()

    def envelopes(self, speech: Tensor, output: Tensor) -> Tensor:
        """One minus the likeness of third-octave envelopes over 390 ms, after ESTOI (Jensen and Taal, 2016)."""
        wanted, got = ((power @ self.speech_thirds + 1e-6).sqrt().unfold(0, 30, 7) for power in (speech, output))
        active = (wanted.square().sum(2, keepdim=True) > 1.5e-3 * BINS).float()
        active = active * (active.sum(3, keepdim=True) > 9)
        wanted, got = (standardised(standardised(x, active, 3), torch.ones_like(x), 2) for x in (wanted, got))
        return ((1 - (wanted * got).sum(2, keepdim=True)) * active).sum() / (active.sum() + 1)

    def loudness(self, speech: Tensor, output: Tensor) -> Tensor:
        """Audible differences of loudness, heavier for added sound and for bad moments, after ITU-T P.862."""
        clean, ours = speech @ self.barks, output @ self.barks
        wanted, got = (
            0.187 * (raised(power + self.threshold, 0.23) - raised(2 * self.threshold, 0.23)).relu()
            for power in (clean, ours)
        )
        difference = ((got - wanted).abs() - 0.25 * torch.minimum(got, wanted)).relu() * BARK_STEP
        added = raised((ours + 50) / (clean + 50), 1.2).clamp(max=12)
        added = added * torch.sigmoid(2 * (added.detach() - 3))
        plain = ((difference.square().sum(2) + 1e-6) * BARK_BANDS * BARK_STEP).sqrt()
        frames = torch.stack([plain, (difference * added).sum(2)])
        frames = 60 * torch.tanh(frames / 60)
        syllables = raised((frames / 10).square().pow(3).unfold(1, 24, 12).mean(3), 1 / 3)
        plain, asymmetric = 10 * syllables.mean(1).sqrt().mean(1)
        return 0.1 * plain + 0.0309 * asymmetric

    def timbre(self, speech: Tensor, noisy: Tensor, output: Tensor, usual_speech: Tensor) -> Tensor:
        """Level lost in each third-octave, which the other terms trade away in the treble and the deep bass."""
        floor = 0.3 * usual_speech @ self.all_thirds + 1e-5
        wanted, mixed, got = (power.mean(0) @ self.all_thirds + floor for power in (speech, noisy, output))
        return ((torch.log(wanted / got) - 0.1).relu() * (wanted / mixed).clamp(max=1) ** 0.25).mean()

    def forward(self, logits: Tensor, powers: Tensor, lows: Tensor, usual_speech: Tensor) -> Tensor:
        """The unweighted terms, for a span of a `Batch`. `usual_speech` is each mixture's mean speech power."""
        speech, noisy, cross = powers
        # Wide bands are interpolated, from the last single bin on.
        narrow, wide = (torch.sigmoid(x) + 1e-4 for x in (logits[..., :SINGLE_BINS], logits[..., SINGLE_BINS - 1 :]))
        gain = torch.cat([narrow, wide @ self.interpolation], -1)
        output = gain.square() * noisy
        low_gain = torch.cat([narrow, wide @ self.to_low_bins], -1).transpose(0, 1)
        wanted, got = self.listener.samples(lows[0]), self.listener.samples(lows[1] * low_gain)
        heard = self.listener.powers(wanted), self.listener.powers(got)
        return torch.stack(
            [
                self.spectrum(speech, noisy, cross, output),
                self.waveform(speech, cross, output, gain, got - wanted),
                self.envelopes(*heard),
                self.loudness(*heard),
                self.timbre(speech, noisy, output, usual_speech),
            ]
        )
