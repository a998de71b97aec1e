"""Mixes the corpus's test speech and noise into the scenes.

Each noise is mixed at 0 and 10 dB SNR, with the speakers taken in turn. A scene is mono at 48 kHz and at most 20 s
long. It begins with speech, so no denoiser hears the noise alone first. Noise is never looped.
"""

import hashlib
from itertools import cycle
from pathlib import Path

import numpy as np

from bench.audio import RATE, SPEECH_DB, at_level, mix, read, write
from bench.product import TARGET

LONGEST_S = 20
SNRS_DB = (0, 10)


class Scenes:
    """Files named `CLASS.NOISE.SNR.SPEAKER.wav` in two folders, which are made once for each corpus."""

    def __init__(self, corpus: Path) -> None:
        speakers, noises = sorted(corpus.glob("test/speech/*")), sorted(corpus.glob("test/noise/*/*"))
        # The folder's name changes with anything that decides the scenes, so nothing kept in it can be stale.
        code = [Path(__file__), Path(__file__).with_name("audio.py")]
        self.folder = TARGET / "scenes" / digest(*code, *speakers, *noises)
        self.clean, self.noisy = self.folder / "clean", self.folder / "noisy"
        complete = self.folder / "complete"
        if not complete.exists():
            pairs = [(noise, snr_db) for noise in noises for snr_db in SNRS_DB]
            for (noise, snr_db), speaker in zip(pairs, cycle(speakers)):
                self._write(speaker, noise, snr_db)
            complete.touch()
        self.names = sorted(path.name for path in self.noisy.iterdir())
        self.classes = {
            kind: [index for index, name in enumerate(self.names) if name.startswith(f"{kind}.")]
            for kind in sorted({noise.parent.name for noise in noises}, reverse=True)
        }

    def _write(self, speaker: Path, source: Path, snr_db: int) -> None:
        noise = read(source)[: LONGEST_S * RATE]
        speech = at_level(read(speaker)[: len(noise)], SPEECH_DB)
        noisy = mix(speech, noise, snr_db)
        headroom = min(1.0, 0.95 / float(np.abs(noisy).max()))
        name = f"{source.parent.name}.{source.stem}.{snr_db}dB.{speaker.stem}.wav"
        write(self.clean / name, speech * np.float32(headroom))
        write(self.noisy / name, noisy * np.float32(headroom))


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.name.encode() + file.read_bytes() for file in files)).hexdigest()[:16]
