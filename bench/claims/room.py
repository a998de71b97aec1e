"""A long pause, and the word that ends it, at default settings."""

from collections.abc import Iterator

import numpy as np

from bench.audio import SPEECH_DB, Audio, at_level, level_db
from bench.claims.figure import Figure, at_most, within
from bench.claims.material import Corpus, extended, samples
from bench.product import MODES, Batch, Product
from bench.scores import gain_of

PAUSE_S = 60
SPEECH_S = 4
WORD_S = 0.3
SNR_DB = 15


def first_word(speech: Audio) -> slice:
    """From the first sample that reaches the speech's mean level."""
    start = int(np.argmax(np.abs(speech) > 10 ** (SPEECH_DB / 20)))
    return slice(start, start + samples(WORD_S))


def reductions_db(noisy: Audio, output: Audio) -> np.ndarray:
    """For each second of the pause but the first."""
    seconds = [slice(samples(start), samples(start + 1)) for start in range(1, PAUSE_S)]
    return np.array([level_db(noisy[second]) - level_db(output[second]) for second in seconds])


def room(product: Product, corpus: Corpus) -> Iterator[Figure]:
    """60 s of room tone and then speech 15 dB above it, in dB"""
    for name, speaker in (("ceiling-fan", "p232"), ("airplane", "libritts121"), ("light-rain", "libritts1089")):
        speech = np.pad(corpus.speech(speaker, SPEECH_S), (samples(PAUSE_S), 0))
        noisy = speech + at_level(extended(corpus.noise(name), PAUSE_S + SPEECH_S), SPEECH_DB - SNR_DB)
        with Batch(product, [noisy]) as batch:
            outputs = {mode: batch.denoise(mode)[0] for mode in MODES}
        reductions = {mode: reductions_db(noisy, outputs[mode]) for mode in MODES}
        yield Figure(f"{name}: mean reduction", {mode: reductions[mode].mean() for mode in MODES})
        spread = {mode: np.ptp(reductions[mode]) for mode in MODES}
        yield Figure(f"{name}: most less least reduced second", spread, at_most(3))
        word = first_word(speech)
        kept = {mode: 20 * np.log10(gain_of(speech[word], outputs[mode][word])) for mode in MODES}
        yield Figure(f"{name}: change of the first 300 ms of speech", kept, within(1))
