"""Figure 1 of the combined-dictionary paper, as tables, and Matched's confusions."""

from collections.abc import Iterator, Sequence

import numpy as np

from .material import RATE, Mixture, Study, mix_share
from .scores import INPUT, Row, mean, scored, select, table
from .solver import product, solve
from .spectra import masked
from .training import NOISES, SNRS_DB, STFT, halves, histogram, model

METHODS = ("Matched", "Combined", "True noise")
MASKED = {method: f"{method}, as a mask" for method in METHODS}
PRODUCTS = {"matched": "**Quietude, Matched**", "combined": "**Quietude, Combined**"}
CHOICE = "Matched's choice"


def mixtures(study: Study, noise: str, step: int) -> Iterator[Mixture]:
    return mix_share(study, halves(study, noise)[1], SNRS_DB, NOISES.index(noise), step)


def denoised_mixtures(study: Study, noise: str) -> Iterator[Mixture]:
    return mixtures(study, noise, study.sized(10, 30))


def choose(study: Study, mixture: Mixture, noises: Sequence[str]) -> str:
    stored = (model(study, noise)["histograms"] for noise in noises)
    return noises[int(solve("choose", histogram(mixture.noisy), *stored)[0].item())]


def paper_rows(study: Study, noise: str) -> Iterator[Row]:
    others = [other for other in NOISES if other != noise]
    for mixture in denoised_mixtures(study, noise):
        yield scored(INPUT, mixture, mixture.noisy)
        spectrum, length = STFT.analyse(mixture.noisy), len(mixture.noisy)
        for method, noises in zip(METHODS, ([choose(study, mixture, others)], others, [noise]), strict=True):
            noise_atoms = np.vstack([model(study, name)["atoms"] for name in noises])
            speech, background = solve("separate", abs(spectrum), model(study, mixture.sex)["atoms"], noise_atoms)
            yield scored(method, mixture, STFT.synthesise(speech * np.exp(1j * np.angle(spectrum)), length))
            yield scored(MASKED[method], mixture, STFT.synthesise(masked(spectrum, speech, background), length))
    for mixture in mixtures(study, noise, study.sized(1, 30)):
        yield {"system": CHOICE, "snr_db": mixture.snr_db, "chosen": choose(study, mixture, NOISES)}


def product_rows(study: Study, noise: str) -> Iterator[Row]:
    for mixture in denoised_mixtures(study, noise):
        for method, system in PRODUCTS.items():
            yield scored(system, mixture, product(mixture.noisy, RATE, method))


def gain(rows: list[Row], system: str, **wanted: object) -> str:
    return f"{mean(rows, 'pesq', system=system, **wanted) - mean(rows, 'pesq', system=INPUT, **wanted):+.2f}"


def confusions(rows: list[Row]) -> str:
    """For each true noise, the percentage of its mixtures that were taken for each noise."""
    body = []
    for number, noise in enumerate(NOISES, 1):
        choices = [row["chosen"] for row in select(rows, system=CHOICE, noise=noise)]
        cells = [f"{100 * choices.count(other) / len(choices):.0f}" if other in choices else "" for other in NOISES]
        cells[number - 1] = f"**{cells[number - 1] or 0}**"
        body.append([f"{number}. {noise}", *cells])
    return table(["True noise", *(str(number) for number in range(1, len(NOISES) + 1))], body)


def accuracy(rows: list[Row], **wanted: object) -> str:
    return f"{np.mean([row['chosen'] == row['noise'] for row in select(rows, system=CHOICE, **wanted)]):.0%}"


def tables(rows: list[Row]) -> dict[str, str]:
    systems, snrs = [*METHODS, *MASKED.values(), *PRODUCTS.values()], [f"{snr_db} dB" for snr_db in SNRS_DB]
    inputs = [f"{INPUT}'s PESQ", *(f"{mean(rows, 'pesq', system=INPUT, snr_db=snr_db):.2f}" for snr_db in SNRS_DB)]
    by_snr = ([system, *(gain(rows, system, snr_db=snr_db) for snr_db in SNRS_DB)] for system in systems)
    shown = [*METHODS, *PRODUCTS.values()]
    by_noise = ([noise, *(gain(rows, system, noise=noise) for system in shown)] for noise in NOISES)
    right = ["Right choices", *(accuracy(rows, snr_db=snr_db) for snr_db in SNRS_DB), accuracy(rows)]
    return {
        "figure-1": table(["PESQ gain", *snrs], [inputs, *by_snr]),
        "figure-1-by-noise": table(["PESQ gain", *shown], by_noise),
        "confusions": confusions(rows),
        "accuracy": table(["", *snrs, "All"], [right]),
    }
