"""The sentences and noises of the corpus at the papers' rate, and their mixtures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from bench import audio

RATE = 8_000
SENTENCES = 30


@dataclass(frozen=True)
class Study:
    """Where a run reads and writes, and how much it does."""

    corpus: Path
    out: Path
    quick: bool

    def sized(self, full: int, quick: int) -> int:
        return quick if self.quick else full


@dataclass(frozen=True)
class Mixture:
    """A NOIZEUS sentence, numbered from 0, in a noise."""

    sentence: int
    snr_db: int
    clean: np.ndarray
    noisy: np.ndarray

    @property
    def sex(self) -> str:
        return "M" if self.sentence < 10 or 20 <= self.sentence < 25 else "F"


@cache
def recording(path: Path) -> np.ndarray:
    return audio.read(path, RATE)


def in_noise(speech: np.ndarray, noise: np.ndarray, snr_db: int, seed: int) -> np.ndarray:
    """Speech in a random stretch of a noise, which is never looped."""
    return audio.mix(speech, noise[np.random.default_rng(seed).integers(len(noise) - len(speech) + 1) :], snr_db)


def mix(study: Study, sentence: int, noise: np.ndarray, snr_db: int) -> Mixture:
    """A sentence gets the same stretch of a noise at every SNR."""
    clean = audio.at_level(recording(study.corpus / f"papers/noizeus/sp{sentence + 1:02}.flac"), audio.SPEECH_DB)
    return Mixture(sentence, snr_db, clean, in_noise(clean, noise, snr_db, sentence))


def mix_share(study: Study, noise: np.ndarray, snrs_db: Sequence[int], turn: int, step: int) -> Iterator[Mixture]:
    """Every `step`th sentence at every SNR. Each turn starts from another, so that all of them are heard."""
    return (mix(study, n, noise, snr_db) for n in range(turn % step, SENTENCES, step) for snr_db in snrs_db)
