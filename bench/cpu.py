"""Prints the CPU seconds that a peer or the VST3 takes over a file, with loading left out. For `cargo xtask bench`."""

import argparse
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

# Idle BLAS threads spin, and would be counted. This must be set before numpy loads.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from bench.audio import RATE, read
from bench.peers import PEERS, Kernel

BLOCK_SAMPLES = 1024


@contextmanager
def vst3(bundle: Path, method: str) -> Iterator[Kernel]:
    import pedalboard

    # On Windows pedalboard takes the library inside the bundle.
    plugin: Any = pedalboard.load_plugin(str(next(bundle.glob("Contents/*/*.vst3"), bundle)))
    plugin.method = method.capitalize()
    yield partial(plugin.process, sample_rate=RATE, buffer_size=BLOCK_SAMPLES, reset=False)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.cpu", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("name", help="deepfilternet3 or rnnoise; or with --vst3, a method")
    parser.add_argument("--vst3", type=Path, metavar="BUNDLE")
    parser.add_argument("--runs", type=int, default=1, help="the least of this many is printed")
    args = parser.parse_args()

    audio, times_s = read(args.file), []
    for _ in range(args.runs):
        with vst3(args.vst3, args.name) if args.vst3 else PEERS[args.name].loaded() as kernel:
            kernel(audio[: RATE // 10])  # A host activates its plugin at the first call.
            start_s = time.process_time()
            kernel(audio)
            times_s.append(time.process_time() - start_s)
    print(min(times_s))


if __name__ == "__main__":
    main()
