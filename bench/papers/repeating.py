"""Tables 1 and 2 of the repeating-pattern paper."""

import statistics
from collections.abc import Iterator

import numpy as np

from .material import RATE, Mixture, Study, mix_share, recording
from .scores import INPUT, Row, mean, scored, sdr_db, select, table
from .solver import product, solve
from .spectra import Stft, masked

STFT = Stft(window=512, hop=128, size=512)
SNRS_DB = (-5, 0, 5)
STARTS = 10
NOISES = {
    "pink": "papers/noisex/pink.opus",
    "f16": "papers/noisex/f16.opus",
    "factory1": "papers/noisex/factory1.opus",
    "volvo": "papers/noisex/volvo.opus",
    "frogs": "test/noise/repeating/frog.opus",
    "keyboard": "test/noise/repeating/keyboard.opus",
    "washer": "test/noise/repeating/washing-machine.opus",
    "siren": "test/noise/repeating/ambulance-siren.opus",
}
# The recorded siren takes longer than a sentence to repeat. The paper's repeats within one, and so does this.
YELP = "yelp"
SIRENS = {"siren": "Recorded siren", YELP: "Synthesised yelp"}
ALL_NOISES = (*NOISES, YELP)
PRINTED, PRODUCT = "As printed", "**Quietude, Repeating**"
TASKS = {"REPET": "repet", "SLNMF": "slnmf", PRINTED: "printed", "Closed form": "closed_form"}
SYSTEMS = [INPUT, *TASKS, PRODUCT]
RANDOMLY_STARTED = ("SLNMF", PRINTED)
# The paper's SDR / PESQ: Table 1 at each SNR, then Table 2.
PUBLISHED = {
    "REPET": ["-0.29 / 1.02", "4.57 / 1.52", "5.68 / 1.96", "3.49 / 2.12"],
    "SLNMF": ["0.16 / 1.52", "5.04 / 2.03", "6.27 / 2.41", "3.69 / 2.23"],
    PRINTED: ["0.71 / 1.57", "5.17 / 2.16", "6.84 / 2.32", "4.71 / 2.34"],
}


def yelp() -> np.ndarray:
    """10 s of a fast siren: three harmonics of a tone that sweeps from 600 to 1,200 Hz and back in half a second."""
    pitch_hz = 900 + 300 * np.sin(2 * np.pi * np.arange(10 * RATE) / (0.5 * RATE))
    phase = 2 * np.pi * np.cumsum(pitch_hz) / RATE
    return np.sum([np.sin(harmonic * phase) / harmonic for harmonic in (1, 2, 3)], axis=0)


def mixtures(study: Study, noise: str) -> Iterator[Mixture]:
    samples, snrs_db = (yelp(), (0,)) if noise == YELP else (recording(study.corpus / NOISES[noise]), SNRS_DB)
    return mix_share(study, samples, snrs_db, turn=ALL_NOISES.index(noise), step=study.sized(2, 15))


def row(system: str, mixture: Mixture, output: np.ndarray, repeat: int = 0) -> Row:
    return scored(system, mixture, output, sdr_db=sdr_db(mixture.clean, output), repeat=repeat)


def paper_rows(study: Study, noise: str) -> Iterator[Row]:
    """The sentences take the random starts in turn. For Table 2, each sentence takes every start."""
    for mixture in mixtures(study, noise):
        yield row(INPUT, mixture, mixture.noisy)
        spectrum = STFT.analyse(mixture.noisy)
        for system, task in TASKS.items():
            every_start = system in RANDOMLY_STARTED and noise in SIRENS and mixture.snr_db == 0
            for repeat in range(study.sized(STARTS, 2) if every_start else 1):
                speech, background, *_ = solve(task, abs(spectrum), seed=(mixture.sentence + repeat) % STARTS)
                output = STFT.synthesise(masked(spectrum, speech, background), len(mixture.noisy))
                yield row(system, mixture, output, repeat)


def product_rows(study: Study, noise: str) -> Iterator[Row]:
    return (row(PRODUCT, mixture, product(mixture.noisy, RATE, "repeating")) for mixture in mixtures(study, noise))


def cell(rows: list[Row], **wanted: object) -> str:
    return " / ".join(f"{mean(rows, measure, **wanted):.2f}" for measure in ("sdr_db", "pesq"))


def spread(rows: list[Row]) -> str:
    """The standard deviation of the mean scores over the repeats, if there were any."""
    repeats = sorted({row["repeat"] for row in rows})
    means = [[mean(rows, measure, repeat=repeat) for repeat in repeats] for measure in ("sdr_db", "pesq")]
    return " (± {:.2f} / {:.2f})".format(*map(statistics.stdev, means)) if len(repeats) > 1 else ""


def tables(rows: list[Row]) -> dict[str, str]:
    once = [row for row in select(rows, repeat=0) if row["noise"] in NOISES]
    by_snr, for_siren = [], []
    for system in SYSTEMS:
        *published, published_siren = PUBLISHED.get(system, [""] * 4)
        ours = [cell(once, system=system, snr_db=snr_db) for snr_db in SNRS_DB]
        by_snr.append([system, *ours, *published])
        sirens = (select(rows, system=system, noise=siren, snr_db=0) for siren in SIRENS)
        for_siren.append([system, *(cell(siren) + spread(siren) for siren in sirens), published_siren])
    snrs = [f"{snr_db} dB" for snr_db in SNRS_DB]
    by_noise = ([noise, *(cell(once, system=system, noise=noise) for system in SYSTEMS)] for noise in NOISES)
    return {
        "table-1": table(["SDR / PESQ", *snrs, *(f"Paper, {snr}" for snr in snrs)], by_snr),
        "table-1-by-noise": table(["SDR / PESQ", *SYSTEMS], by_noise),
        "table-2": table(["SDR / PESQ", *SIRENS.values(), "Paper"], for_siren),
    }
