"""Spectra of speech to keep: recorded voices, varied, with the held vowels, whispers and treble that they lack."""

import numpy as np
import scipy.fft
import scipy.ndimage

from corpus import Corpus
from front import BINS, HOP, RATE, WINDOW, Floats, Spectra, stft
from material import FRAMES, LENGTH, SECONDS, Dice, excerpt, faded, room, unit


def hold_a_vowel(dice: Dice, audio: Floats) -> Floats:
    """Sustain one pitch period of a loud, voiced moment for up to 6 s. Unchanged if that moment is not periodic."""
    loudness = np.square(audio[: LENGTH // 2]).reshape(-1, HOP).sum(1)
    start = int(np.argsort(loudness)[-dice.integer(1, 40)]) * HOP
    piece = audio[start : start + WINDOW]
    likeness = scipy.fft.irfft(np.abs(scipy.fft.rfft(piece, 2 * WINDOW)) ** 2)
    period = 130 + int(np.argmax(likeness[130:640]))
    if likeness[period] <= 0.6 * likeness[0]:
        return audio
    ramp = np.arange(period) / period
    cycle = piece[period : 2 * period] * (1 - ramp) + piece[:period] * ramp
    size = min(int(dice.between(0.8, 6) * RATE), LENGTH - start)
    vibrato = np.sin(2 * np.pi * dice.between(4, 7) * SECONDS) * dice.between(0, 0.03) * dice.chance(0.6)
    pace = 1 + vibrato + dice.wander(12) * dice.between(0, 0.03) + dice.wander(400) * dice.between(0, 0.006)
    fine = scipy.fft.irfft(scipy.fft.rfft(cycle), 16 * period) * 16
    held = fine[(16 * np.cumsum(pace[:size], dtype=np.float64)).astype(int) % len(fine)]
    held *= dice.between(0.4, 0.9) * (1 + dice.between(0, 0.1) * dice.wander(60)[:size])
    parts = [audio[:start], held.astype(np.float32), audio[start:]]
    return np.concatenate([faded(part, HOP) for part in parts])[:LENGTH]


def whisper(dice: Dice, spectra: Spectra) -> Spectra:
    """Put hiss through the voice's formants, without the bass that voicing gives."""
    envelope = np.sqrt(np.abs(scipy.ndimage.uniform_filter1d(np.abs(spectra) ** 2, 13)))
    envelope = scipy.ndimage.uniform_filter1d(envelope, 7)
    bins = np.arange(BINS, dtype=np.float32)
    tilt = bins**2 / (bins**2 + dice.between(25, 60) ** 2)
    return np.asarray(stft(dice.hiss()) * (envelope * tilt / 20), np.complex64)


def extend_treble(dice: Dice, spectra: Spectra, bandwidth_hz: float) -> None:
    """Fill the missing treble with falling copies of the top of the band, so that fricatives reach 20 kHz."""
    first, last = (int(share * bandwidth_hz * WINDOW / RATE) for share in (0.6, 0.9))
    source = spectra[:, first:last]
    levels = np.sqrt(np.mean(np.abs(source) ** 2, axis=0)) + 1e-9
    bins = np.arange(last, BINS)
    slope = (bins / last) ** -dice.between(0.5, 3.5) * levels[len(levels) // 2 :].mean()
    copied = (bins - last) % len(levels)
    spectra[:, last:] = source[:, copied] * (slope / levels[copied]).astype(np.float32)


def voice(dice: Dice, speech: Corpus) -> tuple[Spectra, float]:
    """Spectra, and their bandwidth in Hz."""
    recording, speed = speech.draw(dice.rng), dice.log_between(0.8, 1.18)
    audio, bandwidth_hz = excerpt(dice, recording, speed), min(recording.bandwidth_hz, recording.rate / 2) * speed
    if dice.chance(0.08):
        audio = hold_a_vowel(dice, audio)
    gate = np.interp(np.arange(FRAMES), np.arange(180) * 5, np.repeat(dice.rng.random(6) > 0.08, 30))
    audio = audio * np.repeat(gate.astype(np.float32), HOP) * np.exp(dice.wander(8) * 0.23)
    spectra = stft(room(dice, audio, 3) if dice.chance(0.25) else unit(audio))
    if dice.chance(0.025):
        spectra = whisper(dice, spectra)
    if 6000 < bandwidth_hz < 15_000 and dice.chance(0.5):
        extend_treble(dice, spectra, bandwidth_hz)
        bandwidth_hz = dice.between(15_000, 24_000)
    return spectra, bandwidth_hz
