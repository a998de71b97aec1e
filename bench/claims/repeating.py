"""What the learner is worth: on noise that truly repeats, and on the scenes."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np

from bench.audio import Audio, mix, read
from bench.claims.figure import IDEAL, Figure, at_least
from bench.claims.material import Corpus, drifting, looped, music_cycle, two_tone_cycle
from bench.product import MODES, NETWORK_ALONE, Batch, Product
from bench.scenes import Scenes
from bench.scores import ideally_masked, si_sdr_db

LENGTH_S = 20


def gains_db(clean: list[Audio], noisy: list[Audio], outputs: list[Audio]) -> np.ndarray:
    return np.subtract(list(map(si_sdr_db, clean, outputs)), list(map(si_sdr_db, clean, noisy)))


def measure(product: Product, clean: list[Audio], noisy: list[Audio], method: str) -> dict[str, np.ndarray]:
    """The SI-SDR that each clip gains, in each mode."""
    with Batch(product, noisy) as batch:
        return {mode: gains_db(clean, noisy, batch.denoise_fully(mode, method)) for mode in MODES}


def loops(product: Product, corpus: Corpus) -> Iterator[Figure]:
    """SI-SDR gained in dB on 20 s of speech in a loop at 0 dB, with `--reduction max`"""
    cycles = {
        "washing machine": corpus.cycle("washing-machine", 2, 1.1),
        "train": corpus.cycle("train", 2, 1.5),
        "alarm": corpus.cycle("morse-code", 0.2, 0.9),
        "two-tone siren": two_tone_cycle(),
        "music": music_cycle(),
    }
    names, clean, noisy = [], [], []
    for (name, sound), speaker in zip(cycles.items(), cycle(corpus.speakers())):
        speech = corpus.speech(speaker, LENGTH_S)
        for suffix, play in (("", looped), (", drifting", drifting)):
            names.append(name + suffix)
            clean.append(speech)
            noisy.append(mix(speech, play(sound, LENGTH_S), 0))
    repeating, auto, network = (measure(product, clean, noisy, name) for name in ("repeating", "auto", NETWORK_ALONE))
    repeating[IDEAL] = auto[IDEAL] = gains_db(clean, noisy, list(map(ideally_masked, noisy, clean)))
    added = {mode: auto[mode] - network[mode] for mode in MODES}
    for title, gains, target in (
        ("Repeating", repeating, at_least(10)),
        ("Auto", auto, None),
        ("Auto over its network alone", added, at_least(2)),
    ):
        for index, name in enumerate(names):
            yield Figure(f"{title}: {name}", {mode: gains[mode][index] for mode in gains}, target)


def ablation(product: Product, corpus: Corpus) -> Iterator[Figure]:
    """SI-SDR in dB that Auto has over its network alone on the scenes, with `--reduction max`"""
    scenes = Scenes(corpus.folder)
    clean, noisy = ([read(folder / name) for name in scenes.names] for folder in (scenes.clean, scenes.noisy))
    auto, network = (measure(product, clean, noisy, name) for name in ("auto", NETWORK_ALONE))
    added = {mode: auto[mode] - network[mode] for mode in MODES}
    for kind, members in scenes.classes.items():
        yield Figure(f"Mean in {kind} noise", {mode: added[mode][members].mean() for mode in MODES}, at_least(0), 2)
    yield Figure("Worst scene", {mode: added[mode].min() for mode in MODES}, decimals=2)
