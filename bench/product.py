"""Runs the built `quietude` command, and the example that runs Auto's network without its learner."""

import argparse
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.audio import RATE, Audio, read, write

ROOT = Path(__file__).resolve().parents[1]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")

METHODS = ("auto", "repeating", "combined", "matched")
NETWORK_ALONE = "network"
MODES = {"stream": ("--stream",), "whole": ()}


def argument_parser(module: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"python -m bench.{module}", description=description)
    parser.add_argument("corpus", type=corpus_folder, help="the folder that holds test/ and papers/")
    parser.add_argument("--built", type=Path, metavar="FOLDER", help="use this target/release as it is; build nothing")
    return parser


def corpus_folder(text: str) -> Path:
    for folder in ("test/speech", "test/noise"):
        if not Path(text, folder).is_dir():
            raise argparse.ArgumentTypeError(f"{text} has no folder {folder}")
    return Path(text)


@dataclass(frozen=True)
class Product:
    """The programs in a `target/release` folder."""

    folder: Path

    @classmethod
    def ready(cls, built: Path | None) -> "Product":
        if built is None:
            build = ["cargo", "build", "--release", "--quiet", "--bin", "quietude", "--example", "network_alone"]
            subprocess.run(build, cwd=ROOT, check=True)
        return cls(built or TARGET / "release")

    def denoise(self, source: Path, output: Path, flags: Sequence[str]) -> None:
        subprocess.run([self.folder / "quietude", "denoise", source, "-o", output, "--quiet", *flags], check=True)

    def denoise_fully(self, source: Path, output: Path, method: str, mode: str) -> None:
        """A folder at the largest reduction, with one of `METHODS` or with `NETWORK_ALONE`."""
        if method == NETWORK_ALONE:
            subprocess.run([self.folder / "examples/network_alone", source, output, *MODES[mode]], check=True)
        else:
            self.denoise(source, output, ["--method", method, "--reduction", "max", *MODES[mode]])


class Batch:
    """Clips in a temporary folder, to be denoised in several ways. Results come in the clips' order."""

    def __init__(self, product: Product, clips: Sequence[Audio], rate: int = RATE) -> None:
        self.product, self.rate = product, rate
        self.scratch = TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.names = [f"{index}.wav" for index in range(len(clips))]
        for name, clip in zip(self.names, clips, strict=True):
            write(self.folder / name, clip, rate)

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        self.scratch.cleanup()

    def denoise(self, mode: str, *flags: str) -> list[Audio]:
        with TemporaryDirectory() as output:
            self.product.denoise(self.folder, Path(output), [*MODES[mode], *flags])
            return [read(Path(output, name), self.rate) for name in self.names]

    def denoise_fully(self, mode: str, method: str) -> list[Audio]:
        with TemporaryDirectory() as scratch:
            output = Path(scratch, "output")
            self.product.denoise_fully(self.folder, output, method, mode)
            return [read(output / name, self.rate) for name in self.names]

    def stems(self, mode: str, *flags: str) -> list[dict[str, Audio]]:
        """Each clip's voice and layers, by name."""
        with TemporaryDirectory() as stems:
            self.denoise(mode, "--stems", stems, *flags)
            paths = [sorted(Path(stems).glob(f"{Path(name).stem}.*.wav")) for name in self.names]
            return [{path.suffixes[0][1:]: read(path, self.rate) for path in found} for found in paths]
