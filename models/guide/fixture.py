"""Write the reference that holds the Rust port to the trainer: `python fixture.py`, after any change of weights.

Its F32 tensors are `audio` (1 s at 48 kHz), `features` (the first 16 frames), `logits`, `two_sided_logits` and
`output`. The logits have four frames more than the audio has hops, because a window of silence follows it.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from denoise import denoise
from front import RATE, Floats
from network import load

ROOT = Path(__file__).resolve().parents[2]
FEATURE_FRAMES = 16


def voice_in_noise() -> Floats:
    """Three syllables with a gliding pitch and moving formants, over hiss and hum."""
    seconds = np.arange(RATE) / RATE
    pitch = 135 - 25 * seconds + 12 * np.sin(2 * np.pi * 2.3 * seconds)
    angle = 2 * np.pi * np.cumsum(pitch) / RATE
    formants = [550 + 200 * np.sin(7 * seconds), 1500 + 400 * np.cos(9 * seconds), 2600, 3500]
    voice = np.zeros(RATE)
    for k in range(1, 60):
        resonance = sum(1 / (1 + ((k * pitch - hz) / 110) ** 2) for hz in formants)
        voice += np.sin(k * angle) * (resonance + 0.05) / k**0.7
    voice *= np.maximum(np.sin(2 * np.pi * 3 * (seconds - 0.08)) + 0.4, 0)
    noise = np.random.default_rng(0).normal(size=RATE) + np.sin(2 * np.pi * 50 * seconds)
    return np.asarray(0.05 * voice / voice.std() + 0.008 * noise, np.float32)


def main() -> None:
    audio = voice_in_noise()
    guide = load(ROOT / "models/guide.safetensors")
    stages = denoise(guide, audio)
    tensors = {"audio": audio, **stages._replace(features=stages.features[:FEATURE_FRAMES])._asdict()}
    tensors["two_sided_logits"] = denoise(guide, audio, sees_future=True).logits
    save_file(tensors, ROOT / "tests/fixtures/guide/reference.safetensors")


if __name__ == "__main__":
    main()
