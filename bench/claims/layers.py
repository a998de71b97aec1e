"""Keeping one noise and losing another: recorded speech, a steady bed and a repeating noise."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.audio import RATE, SPEECH_DB, Audio, at_level
from bench.claims.figure import IDEAL, Figure, at_most, within
from bench.claims.material import Corpus, looped, samples
from bench.product import MODES, Batch, Product
from bench.scores import BIN_HZ, applied_gain, between, change_db, ideally_masked, power

LENGTH_S = 15
LAYERS = ("steady", "repeating")
BELOW_SPEECH_DB = {"steady": 10, "repeating": 5}


@dataclass(frozen=True)
class Mixture:
    name: str
    speech: Audio
    parts: dict[str, Audio]
    noisy: Audio


def mixtures(corpus: Corpus) -> list[Mixture]:
    def mixture(name: str, speaker: str, bed: str, repeating: Audio) -> Mixture:
        sounds = {"steady": corpus.noise(bed), "repeating": repeating}
        parts = {key: at_level(sounds[key][: samples(LENGTH_S)], SPEECH_DB - BELOW_SPEECH_DB[key]) for key in LAYERS}
        speech = corpus.speech(speaker, LENGTH_S)
        return Mixture(f"{name} over {bed}", speech, parts, speech + parts["steady"] + parts["repeating"])

    frog, siren = corpus.cycle("frog", 1.2, 1.5), corpus.cycle("ambulance-siren", 5.1, 3.9)
    return [
        mixture("looped siren", "p232", "light-rain", looped(siren, LENGTH_S)),
        mixture("passing siren", "libritts1284", "airplane", corpus.noise("ambulance-siren")),
        mixture("clock", "speedenza", "ceiling-fan", corpus.noise("clock")),
        mixture("looped frog", "libritts1995", "river", looped(frog, LENGTH_S)),
    ]


def changes(scene: Mixture, kept: str, lost: str, outputs: dict[str, Audio]) -> Iterator[Figure]:
    """Noise under the voice stays even with an ideal mask, so the pauses are also measured on their own."""
    gains = {mode: applied_gain(scene.noisy, output) for mode, output in outputs.items()}
    voice = power(scene.speech).sum(axis=1)
    everywhere, pauses = np.full(len(voice), True), voice < voice.mean() / 100
    for layer, where, frames, target in (
        (kept, "", everywhere, within(3)),
        (lost, "", everywhere, at_most(-10)),
        (lost, " in pauses", pauses, at_most(-10)),
    ):
        before = power(scene.parts[layer])[frames]
        by_mode = {mode: change_db(before, before * gain[frames]) for mode, gain in gains.items()}
        yield Figure(f"`--{kept} 0`, {scene.name}: {layer} noise{where}", by_mode, target)


def layers(product: Product, corpus: Corpus) -> Iterator[Figure]:
    """Change in dB of a bed 10 dB and a repeating noise 5 dB below 15 s of speech, with `--reduction max`"""
    scenes = mixtures(corpus)
    with Batch(product, [scene.noisy for scene in scenes]) as batch:
        for kept, lost in (LAYERS, LAYERS[::-1]):
            outputs = {mode: batch.denoise(mode, f"--{kept}", "0", "--reduction", "max") for mode in MODES}
            outputs[IDEAL] = [ideally_masked(scene.noisy, scene.noisy - scene.parts[lost]) for scene in scenes]
            for index, scene in enumerate(scenes):
                yield from changes(scene, kept, lost, {mode: clips[index] for mode, clips in outputs.items()})

        def error_dbfs(scene: Mixture, stems: dict[str, Audio]) -> float:
            error = np.sum(list(stems.values()), axis=0, dtype=np.float64) - scene.noisy
            return float(20 * np.log10(np.abs(error).max() + 1e-15))

        errors = {mode: max(map(error_dbfs, scenes, batch.stems(mode, "--reduction", "max"))) for mode in MODES}
    yield Figure("Peak of the stems' sum less the input, dBFS", errors, at_most(-120))


def draw(product: Product, corpus: Corpus, path: Path) -> None:
    """Spectrograms of the first mixture, its whole-file stems, and the result with the bed kept."""
    from matplotlib.figure import Figure as Picture

    scene = mixtures(corpus)[0]
    with Batch(product, [scene.noisy]) as batch:
        stems = batch.stems("whole", "--reduction", "max")[0]
        output = batch.denoise("whole", "--steady", "0", "--reduction", "max")[0]
    panels = {"Input: speech, a looped siren and rain": scene.noisy, "Output with --steady 0 --reduction max": output}
    panels |= {f"{name.capitalize()} stem": stems[name] for name in ("voice", *LAYERS, "other")}

    picture, bins = Picture(figsize=(11, 7), layout="constrained"), between(0, 6000)
    grid = picture.subplots(3, 2, sharex=True, sharey=True)
    extent = (0, len(output) / RATE, 0, BIN_HZ[bins.stop] / 1000)
    for axes, (title, audio) in zip(grid.flat, panels.items(), strict=True):
        levels_db = 10 * np.log10(power(audio)[:, bins].T + 1e-20)
        image = axes.imshow(levels_db, "magma", aspect="auto", origin="lower", extent=extent, vmin=-85, vmax=-30)
        axes.set(title=title, xlabel="Seconds", ylabel="kHz")
        axes.label_outer()
    picture.colorbar(image, ax=grid, label="dBFS", shrink=0.6)
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.savefig(path, dpi=80)
