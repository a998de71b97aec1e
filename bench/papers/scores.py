"""The papers' measures, and the rows that every experiment reports."""

import math
import statistics
import warnings
from collections.abc import Iterable

import numpy as np
from mir_eval.separation import bss_eval_sources
from pesq import pesq

from .material import RATE, Mixture

Row = dict[str, str | float]
INPUT = "Noisy input"


def raw_pesq(clean: np.ndarray, output: np.ndarray) -> float:
    """Narrow-band PESQ on the papers' scale, P.862. The package maps that through P.862.1, which is undone here."""
    return (4.6607 - math.log(4 / (pesq(RATE, clean, output, "nb") - 0.999) - 1)) / 1.4945


def sdr_db(clean: np.ndarray, output: np.ndarray) -> float:
    """BSS-EVAL's signal-to-distortion ratio."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return float(bss_eval_sources(clean[None], output[None], compute_permutation=False)[0][0])


def scored(system: str, mixture: Mixture, output: np.ndarray, **more: str | float) -> Row:
    pesq = raw_pesq(mixture.clean, output)
    return {"system": system, "sentence": mixture.sentence, "snr_db": mixture.snr_db, "pesq": pesq, **more}


def select(rows: Iterable[Row], **wanted: object) -> list[Row]:
    return [row for row in rows if all(row.get(key) == value for key, value in wanted.items())]


def mean(rows: Iterable[Row], measure: str, **wanted: object) -> float:
    return statistics.fmean(float(row[measure]) for row in select(rows, **wanted))


def table(head: list[str], body: Iterable[list[str]]) -> str:
    """A Markdown table."""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *body])
