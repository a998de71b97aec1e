"""Recordings listed in `index.tsv` files, decoded once into a cache and drawn by weight."""

import csv
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.typing import NDArray


class Recording(NamedTuple):
    samples: NDArray[np.int16]
    rate: int
    bandwidth_hz: float
    weight: float


def decode(path: Path, cache: Path) -> NDArray[np.int16]:
    """The first channel at full scale, mapped from the cache."""
    status = path.stat()
    key = hashlib.sha256(f"{path.resolve()} {status.st_size} {status.st_mtime_ns}".encode()).hexdigest()
    cached = cache / f"{key}.npy"
    if not cached.exists():
        audio = soundfile.read(path, dtype="float32", always_2d=True)[0][:, 0]
        partial = cached.with_suffix(".partial.npy")
        np.save(partial, np.round(audio * (32_767 / (np.abs(audio).max() + 1e-9))).astype(np.int16))
        partial.replace(cached)
    samples: NDArray[np.int16] = np.load(cached, mmap_mode="r")
    return samples


class Corpus:
    """The recordings of one kind, `speech` or `noise`."""

    def __init__(self, folders: Iterable[Path], kind: str, cache: Path) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self.recordings: list[Recording] = []
        for folder in folders:
            for row in csv.DictReader((folder / "index.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
                if row["kind"] != kind:
                    continue
                path, bandwidth_hz = folder / row["path"], float(row["bandwidth_hz"])
                # A few voices hold most of the hours, and full-band and male voices are scarce.
                favour = (1.5 if bandwidth_hz > 12_000 else 1) * (1.5 if row["sex"] == "M" else 1)
                weight = float(row["seconds"]) ** 0.6 * favour
                self.recordings.append(
                    Recording(decode(path, cache), soundfile.info(path).samplerate, bandwidth_hz, weight)
                )
        if not self.recordings:
            raise SystemExit(f"the corpus lists no {kind}")
        weights = np.array([recording.weight for recording in self.recordings])
        self.shares = weights / weights.sum()

    def draw(self, rng: np.random.Generator) -> Recording:
        return self.recordings[rng.choice(len(self.shares), p=self.shares)]
