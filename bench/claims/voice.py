"""Whether the voice comes through whole, at default settings."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
from pesq import pesq

from bench.audio import SPEECH_DB, Audio, at_level, mix, read
from bench.claims.figure import IDEAL, Figure, at_least, within
from bench.claims.material import FULL_BAND_SPEAKERS, Corpus
from bench.product import MODES, Batch, Product
from bench.scores import applied_gain, between, change_db, ideally_masked, power, si_sdr_db

THIRD_OCTAVES_HZ = 1000 * 2 ** (np.arange(-10, 13) / 3)
TELEPHONE_RATE = 8000


def worst_third_octave(clean: Audio, output: Audio, top_hz: float) -> tuple[float, float]:
    """The largest change of level in dB in a third-octave from 100 Hz up, and that band's centre."""
    before, after = power(clean), power(output)
    bands = {hz: between(hz / 2 ** (1 / 6), hz * 2 ** (1 / 6)) for hz in THIRD_OCTAVES_HZ if hz <= top_hz}
    changes = [(change_db(before[:, bins], after[:, bins]), hz) for hz, bins in bands.items()]
    return max(changes, key=lambda change: abs(change[0]))


def clean(product: Product, corpus: Corpus) -> Iterator[Figure]:
    """Clean speech, 20 s of each speaker, in dB"""
    speakers = corpus.speakers()
    clips = [corpus.speech(speaker, 20) for speaker in speakers]
    with Batch(product, clips) as batch:
        outputs = {mode: batch.denoise(mode) for mode in MODES}
    for index, (speaker, clip) in enumerate(zip(speakers, clips, strict=True)):
        yield Figure(
            f"{speaker}: SI-SDR", {mode: si_sdr_db(clip, outputs[mode][index]) for mode in MODES}, at_least(30)
        )
        top_hz = 16_000 if speaker in FULL_BAND_SPEAKERS else 7000
        worst = {mode: worst_third_octave(clip, outputs[mode][index], top_hz) for mode in MODES}
        name = f"{speaker}: worst third-octave ({' and '.join(f'{hz:.0f}' for _, hz in worst.values())} Hz)"
        yield Figure(name, {mode: change for mode, (change, _) in worst.items()}, within(1))


def treble(product: Product, corpus: Corpus) -> Iterator[Figure]:
    """Change in dB of the speech's treble in noise at 10 dB, for the worst of three full-band speakers"""
    speech = [corpus.speech(speaker, 10) for speaker in FULL_BAND_SPEAKERS]
    spectra = [power(clip) for clip in speech]
    for name in ("ceiling-fan", "highway", "cafe", "light-rain"):
        noise = corpus.noise(name)
        noisy = [mix(clip, noise, 10) for clip in speech]
        with Batch(product, noisy) as batch:
            outputs = {mode: batch.denoise(mode) for mode in MODES}
        outputs[IDEAL] = list(map(ideally_masked, noisy, speech))
        gains = {mode: list(map(applied_gain, noisy, clips)) for mode, clips in outputs.items()}
        for low_khz in (4, 8):
            bins = between(1000 * low_khz, 2000 * low_khz)
            worst = {
                mode: min(
                    change_db(before[:, bins], (before * gain)[:, bins])
                    for before, gain in zip(spectra, gains[mode], strict=True)
                )
                for mode in gains
            }
            yield Figure(f"{name}: {low_khz} to {2 * low_khz} kHz", worst, within(3))


def gain(product: Product, corpus: Corpus) -> Iterator[Figure]:
    """SI-SDR in dB of the result at another input gain against the result at 0 dB, for the worse of two clips"""
    pairs = (("p232", "cafe"), ("libritts1089", "clock"))
    clips = [mix(corpus.speech(speaker, 10), corpus.noise(noise), 5) for speaker, noise in pairs]

    def denoised(gain_db: int) -> dict[str, list[Audio]]:
        with Batch(product, [clip * np.float32(10 ** (gain_db / 20)) for clip in clips]) as batch:
            return {mode: batch.denoise(mode) for mode in MODES}

    reference = denoised(0)
    for gain_db in (-40, -20, 20):
        outputs = denoised(gain_db)
        worst = {mode: min(map(si_sdr_db, reference[mode], outputs[mode])) for mode in MODES}
        yield Figure(f"{gain_db:+} dB", worst, at_least(40))


def telephone(product: Product, corpus: Corpus) -> Iterator[Figure]:
    """Mean gain on the 30 NOIZEUS sentences at 8 kHz, with the NOISEX-92 noises in turn"""
    speech = [at_level(read(path, TELEPHONE_RATE), SPEECH_DB) for path in corpus.files("papers/noizeus/*")]
    noises = [read(path, TELEPHONE_RATE) for path in corpus.files("papers/noisex/*")]

    def means(outputs: list[Audio]) -> np.ndarray:
        pairs = zip(speech, outputs, strict=True)
        return np.mean([(pesq(TELEPHONE_RATE, *pair, "nb"), si_sdr_db(*pair)) for pair in pairs], axis=0)

    for snr_db in (0, 10):
        noisy = [mix(clip, noise, snr_db) for clip, noise in zip(speech, cycle(noises))]
        before = means(noisy)
        with Batch(product, noisy, TELEPHONE_RATE) as batch:
            gains = {mode: means(batch.denoise(mode)) - before for mode in MODES}
        yield Figure(f"At {snr_db} dB: narrow-band PESQ", {mode: gains[mode][0] for mode in MODES}, at_least(0), 2)
        yield Figure(f"At {snr_db} dB: SI-SDR in dB", {mode: gains[mode][1] for mode in MODES}, at_least(0))
