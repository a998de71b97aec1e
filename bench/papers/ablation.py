"""What the shipped noise dictionaries add to the atoms that are adapted to each recording, on the test scenes."""

from collections.abc import Iterator

from bench.audio import RATE, read
from bench.scenes import Scenes
from bench.scores import score

from .material import Study
from .scores import Row, mean, table
from .solver import product

CLASSES = ("steady", "repeating", "changing")
# Each system's method, and whether it has the shipped noise dictionaries. Without them Matched is Combined.
SYSTEMS = {
    "Adapted atoms alone": ("combined", False),
    "Matched": ("matched", True),
    "Combined": ("combined", True),
    "Auto, adapted atoms alone": ("auto", False),
    "Auto": ("auto", True),
}


def product_rows(study: Study, noise_class: str) -> Iterator[Row]:
    scenes = Scenes(study.corpus)
    for index in scenes.classes[noise_class][:: study.sized(1, 16)]:
        noisy, clean = (read(folder / scenes.names[index]) for folder in (scenes.noisy, scenes.clean))
        for system, (method, shipped_noises) in SYSTEMS.items():
            output = product(noisy, RATE, method, shipped_noises=shipped_noises)
            yield {"system": system, "scene": scenes.names[index], **score(clean, output)._asdict()}


def cell(rows: list[Row], **wanted: object) -> str:
    return f"{mean(rows, 'pesq', **wanted):.3f} / {mean(rows, 'si_sdr_db', **wanted):.2f}"


def tables(rows: list[Row]) -> dict[str, str]:
    body = (
        [system, *(cell(rows, system=system, noise=kind) for kind in CLASSES), cell(rows, system=system)]
        for system in SYSTEMS
    )
    return {"ablation": table(["PESQ / SI-SDR", *(kind.title() for kind in CLASSES), "All"], body)}
