"""What the host scripts share: audio files, a noisy test scene, measures, and the VST3 loaded in pedalboard."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pedalboard
from numpy.typing import NDArray
from pedalboard.io import AudioFile

ROOT = Path(__file__).resolve().parents[2]
METHODS = ("Auto", "Repeating", "Combined", "Matched")
RATE = 48_000

Audio = NDArray[np.float32]  # channels x samples


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--bundle", type=Path, default=ROOT / "target/bundled/Quietude.vst3", help="the VST3 to load")
    return parser


def read(path: Path, rate: int | None = None) -> tuple[Audio, int]:
    with AudioFile(str(path)) as file:
        source = file.resampled_to(rate) if rate else file
        return source.read(source.frames), int(source.samplerate)


def write(path: Path, audio: Audio, rate: int) -> None:
    with AudioFile(str(path), "w", rate, len(audio), bit_depth=32) as file:
        file.write(audio)


def scene(channels: int) -> tuple[Audio, Audio]:
    """Three seconds of nothing and then recorded speech: clean, and in white noise as loud as the speech."""
    speech, _ = read(ROOT / "tests/fixtures/sentences_16k.wav", RATE)
    clean = np.pad(speech, ((0, 0), (3 * RATE, 0))).repeat(channels, axis=0) * 0.25
    noise = np.random.default_rng(1).normal(0, 0.25 * speech.std(), clean.shape)
    return clean, (clean + noise).astype(np.float32)


def level_db(audio: Audio) -> float:
    return float(10 * np.log10(np.mean(np.square(audio, dtype=np.float64)) + 1e-30))


def si_sdr_db(clean: Audio, output: Audio) -> float:
    target = clean * (np.sum(clean * output, dtype=np.float64) / np.sum(clean * clean, dtype=np.float64))
    return level_db(target) - level_db(output - target)


def lag_samples(reference: Audio, output: Audio) -> int:
    """How much later `output` is, from the peak of the first channels' cross-correlation."""
    size = 2 * reference.shape[1]
    correlation = np.fft.irfft(np.fft.rfft(output[0], size) * np.fft.rfft(reference[0], size).conj(), size)
    return (int(correlation.argmax()) + size // 2) % size - size // 2


def expect(passed: bool | np.bool_, claim: str) -> None:
    """Print a claim, and end the script with a failure unless it holds."""
    print("ok    " if passed else "FAILED", claim, flush=True)
    if not passed:
        sys.exit(1)


def stream_with_command(source: Path, output: Path, *flags: str) -> Audio:
    """What `quietude denoise --stream` makes of a file. The command is built if need be."""
    command = ["cargo", "run", "--release", "--quiet", "--", "denoise", str(source), "-o", str(output), "--stream"]
    subprocess.run([*command, *flags], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return read(output)[0]


class Vst3:
    """One instance of the plugin."""

    def __init__(self, bundle: Path) -> None:
        if not bundle.exists():
            sys.exit(f"{bundle} does not exist; run `cargo xtask bundle quietude --release`")
        # On Windows pedalboard takes the library inside the bundle.
        path = next(bundle.glob("Contents/*/*.vst3"), bundle)
        self.plugin = pedalboard.load_plugin(str(path))

    def set(self, name: str, text: str) -> None:
        """Type a value into a parameter, by the name that a host shows."""
        parameter = self.plugin._get_parameter(name)
        parameter.raw_value = parameter.get_raw_value_for_text(text)

    def text(self, name: str) -> str:
        return str(self.plugin._get_parameter(name).string_value)

    def render(self, audio: Audio, rate: int, block: int = 512) -> Audio:
        """A bounce from a reset, with the latency compensated."""
        return self.plugin.process(audio, rate, buffer_size=block, reset=True)

    def play(self, audio: Audio, rate: int, automate: Callable[[float], None]) -> Audio:
        """The same in steps of 100 ms, calling `automate` before each with its time in seconds."""
        self.plugin.reset()
        step = rate // 10
        padded = np.pad(audio, ((0, 0), (0, 2 * step)))
        parts = []
        for start in range(0, padded.shape[1] - step + 1, step):
            automate(start / rate)
            parts.append(self.plugin.process(padded[:, start : start + step], rate, buffer_size=512, reset=False))
        return np.concatenate(parts, axis=1)[:, : audio.shape[1]]
