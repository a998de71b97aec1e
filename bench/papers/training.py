"""The combined-dictionary paper's models: a dictionary for each sex and each noise, and Matched's histograms."""

import csv
import itertools
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from bench.audio import SPEECH_DB, at_level

from .material import RATE, Study, in_noise, recording
from .solver import solve
from .spectra import Stft

# 513 bins. The paper gives no window for them, so it is the other paper's 64 ms.
STFT = Stft(window=512, hop=128, size=1024)
LTSV_STFT = Stft(window=200, hop=80, size=256)
SNRS_DB = (-5, 0, 5, 10, 15)
SEXES = ("M", "F")
UTTERANCE_SAMPLES = 3 * RATE
NOISES = (
    "white",
    "pink",
    "babble",
    "m109",
    "leopard",
    "volvo",
    "destroyerops",
    "f16",
    "factory1",
    "factory2",
    "hfchannel",
    "machinegun",
    "buccaneer1",
)


def halves(study: Study, noise: str) -> list[np.ndarray]:
    """The part of a noise to train on, and the part to test on."""
    return np.array_split(recording(study.corpus / f"papers/noisex/{noise}.opus"), 2)


def histogram(samples: np.ndarray) -> np.ndarray:
    # The first and last bins are real, so their power varies unlike the others'.
    return solve("histogram", abs(LTSV_STFT.analyse(samples))[:, 1:-1] ** 2)[0]


def atoms(recordings: list[np.ndarray], most_frames: int) -> np.ndarray:
    frames = np.concatenate([abs(STFT.analyse(samples)) for samples in recordings])
    return solve("atoms", np.random.default_rng(1).permutation(frames)[:most_frames])[0]


def model_path(study: Study, name: str) -> Path:
    return study.out / "models" / f"{name}.npz"


@cache
def model(study: Study, name: str) -> dict[str, np.ndarray]:
    """The arrays that were trained for a sex or a noise."""
    with np.load(model_path(study, name)) as arrays:
        return dict(arrays)


def train_speech(study: Study, sex: str) -> None:
    """One utterance from each recording, so that the few long ones do not take over."""
    with (study.corpus / "train/index.tsv").open(encoding="utf-8") as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if (row["kind"], row["sex"]) == ("speech", sex)]
    paths = [study.corpus / "train" / row["path"] for row in rows if float(row["seconds"]) > UTTERANCE_SAMPLES / RATE]
    heads = [opening(path) for path in paths[:: study.sized(1, 8)]]
    np.savez(model_path(study, sex), atoms=atoms(heads, study.sized(8000, 1000)), utterances=np.array(heads))


def opening(path: Path) -> np.ndarray:
    """The start of a recording, without decoding the rest."""
    with soundfile.SoundFile(path) as file:
        samples = file.read(4 * file.samplerate, dtype="float32", always_2d=True)[:, 0]
        return at_level(soxr.resample(samples, file.samplerate, RATE)[:UTTERANCE_SAMPLES], SPEECH_DB)


def train_noise(study: Study, noise: str) -> None:
    """Needs the speech models, whose utterances are mixed with this noise at every SNR for the histograms."""
    samples, rng = halves(study, noise)[0], np.random.default_rng(2)
    utterances = np.concatenate(
        [rng.permutation(model(study, sex)["utterances"])[: study.sized(50, 4)] for sex in SEXES]
    )
    histograms = [
        histogram(in_noise(speech, samples, snr_db, seed))
        for seed, (speech, snr_db) in enumerate(itertools.product(utterances, SNRS_DB))
    ]
    np.savez(model_path(study, noise), atoms=atoms([samples], study.sized(2000, 200)), histograms=np.vstack(histograms))
