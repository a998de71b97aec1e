"""Reference inference on a folder of mono 48 kHz WAV files: `python denoise.py WEIGHTS IN_DIR OUT_DIR`."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import torch
from torch import Tensor

from front import RATE, SPREAD, WINDOW, Floats, band_power, features, istft, stft
from network import Guide, Past, load

BLOCK_FRAMES, AHEAD_FRAMES = 80, 20


class Stages(NamedTuple):
    features: Floats
    logits: Floats
    output: Floats


def two_sided(guide: Guide, inputs: Tensor) -> Tensor:
    """Block by block, each seen with the frames just after it."""
    past: Past = {}
    blocks = []
    for first in range(0, len(inputs), BLOCK_FRAMES):
        blocks.append(
            guide(inputs[first : first + BLOCK_FRAMES + AHEAD_FRAMES], past, True, BLOCK_FRAMES)[:BLOCK_FRAMES]
        )
    return torch.cat(blocks)


def denoise(guide: Guide, audio: Floats, sees_future: bool = False) -> Stages:
    """The network alone, with no limit on reduction."""
    spectra = stft(np.pad(audio, (0, WINDOW)))
    inputs = features(band_power(spectra))
    with torch.no_grad():
        batch = torch.from_numpy(inputs)[:, None]
        logits = (two_sided(guide, batch) if sees_future else guide(batch, {}))[:, 0]
    gains = torch.sigmoid(logits).numpy() @ SPREAD
    return Stages(inputs, logits.numpy(), istft(spectra * gains)[: len(audio)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("weights", "source", "target"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    guide = load(args.weights)
    args.target.mkdir(parents=True, exist_ok=True)
    for path in sorted(args.source.glob("*.wav")):
        audio, rate = soundfile.read(path, dtype="float32")
        if rate != RATE or audio.ndim != 1:
            raise SystemExit(f"{path} is not mono at {RATE} Hz")
        soundfile.write(args.target / path.name, denoise(guide, audio).output, rate, "FLOAT")


if __name__ == "__main__":
    main()
