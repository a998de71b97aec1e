"""Load the built VST3 in pedalboard, a JUCE host, and check that it denoises, stays in sync and repeats itself."""

import tempfile
from pathlib import Path

import numpy as np
from hosting import METHODS, RATE, Vst3, argument_parser, expect, level_db, scene, si_sdr_db, stream_with_command, write


def check_methods(bundle: Path, folder: Path) -> None:
    clean, noisy = scene(1)
    write(folder / "noisy.wav", noisy, RATE)
    plugin = Vst3(bundle)
    for method in METHODS:
        plugin.set("Method", method)
        output = plugin.render(noisy, RATE)
        gain = si_sdr_db(clean, output) - si_sdr_db(clean, noisy)
        expect(gain > 3, f"{method} gains {gain:.1f} dB of SI-SDR")
        streamed = stream_with_command(folder / "noisy.wav", folder / f"{method}.wav", "--method", method.lower())
        expect(np.array_equal(output, streamed), f"{method} equals `quietude denoise --stream`")


def check_automation(bundle: Path) -> None:
    clean, noisy = scene(2)
    plugin = Vst3(bundle)
    still = plugin.render(noisy, RATE)

    def automate(time_s: float) -> None:
        plugin.set("Method", METHODS[int(time_s / 2) % len(METHODS)])
        plugin.set("Lambda", f"{0.35 + 0.15 * np.sin(time_s):.2f}")

    output = plugin.play(noisy, RATE, automate)
    gain = si_sdr_db(clean, output) - si_sdr_db(clean, noisy)
    expect(gain > 3, f"with Method and Lambda automated, stereo gains {gain:.1f} dB")
    expect(level_db(output - still) > level_db(still) - 40, "the automation changes the output")


def check_null(bundle: Path) -> None:
    plugin = Vst3(bundle)
    plugin.set("Reduction", "0")
    for channels in range(1, 9):
        noisy = scene(channels)[1][:, : 2 * RATE]
        residue = np.abs(plugin.render(noisy, RATE) - noisy).max()
        expect(residue < 1e-6, f"at 0 dB, {channels} channel(s) null against the input below -120 dBFS")


def check_repeats(bundle: Path) -> None:
    _, noisy = scene(1)
    plugin = Vst3(bundle)
    plugin.set("Method", "Combined")
    plugin.set("Reduction", "Max")
    first = plugin.render(noisy, RATE)
    for block in (32, 481, 8192):
        expect(np.array_equal(first, plugin.render(noisy, RATE, block)), f"a bounce in blocks of {block} is the same")
    reopened = Vst3(bundle)
    reopened.plugin.raw_state = plugin.plugin.raw_state
    expect(np.array_equal(first, reopened.render(noisy, RATE)), "a new instance with the saved state is the same")


def main() -> None:
    bundle = argument_parser(__doc__).parse_args().bundle
    with tempfile.TemporaryDirectory() as folder:
        check_methods(bundle, Path(folder))
    check_automation(bundle)
    check_null(bundle)
    check_repeats(bundle)


if __name__ == "__main__":
    main()
