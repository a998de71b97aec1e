"""Score weights on speech and noise that training never met: `python validate.py CORPUS WEIGHTS...`."""

import argparse
from itertools import cycle
from pathlib import Path

import numpy as np
import soxr
from pesq import pesq
from pystoi import stoi

from corpus import Corpus
from denoise import denoise
from front import BINS, RATE, WINDOW, Floats, stft
from material import Dice, excerpt, unit
from network import Guide, load
from voices import hold_a_vowel

THIRDS_HZ = 1000 * 2 ** (np.arange(-10, 13) / 3)  # 100 Hz to 16 kHz
Scores = dict[str, float]


def level_db(audio: Floats) -> float:
    return float(10 * np.log10(np.mean(np.square(audio)) + 1e-20))


def si_sdr_db(clean: Floats, output: Floats) -> float:
    target = clean * float(clean @ output / (clean @ clean))
    return level_db(target) - level_db(output - target)


def thirds_db(audio: Floats) -> Floats:
    power, hz = np.mean(np.abs(stft(audio)) ** 2, axis=0), np.arange(BINS) * RATE / WINDOW
    sums = [power[(hz >= centre * 2 ** (-1 / 6)) & (hz < centre * 2 ** (1 / 6))].sum() for centre in THIRDS_HZ]
    return np.asarray(10 * np.log10(sums), np.float32)


def perceived(clean: Floats, output: Floats) -> list[float]:
    pair = [soxr.resample(audio, RATE, 16_000) for audio in (clean, output)]
    return [pesq(16_000, *pair, "wb"), stoi(*pair, 16_000, extended=True), si_sdr_db(clean, output)]


def telephone(audio: Floats) -> Floats:
    return np.asarray(soxr.resample(soxr.resample(audio, RATE, 8000), 8000, RATE), np.float32)


class Trial:
    """One set of weights on 9 s of each voice and each noise."""

    def __init__(self, guide: Guide, voices: list[Floats], noises: list[Floats]) -> None:
        self.guide, self.voices = guide, voices
        self.pairs = list(zip(cycle(voices), noises))

    def run(self, audio: Floats) -> Floats:
        return denoise(self.guide, audio).output

    def in_noise(self) -> Scores:
        """At 0 and 10 dB in turn. Treble is the weakest third-octave from 4 to 12.7 kHz, at 10 dB."""
        rows, two_sided, treble = [], [], []
        for (voice, noise), snr_db in zip(self.pairs, cycle([0, 10])):
            noisy = voice + noise * 10 ** (-snr_db / 20)
            output = self.run(noisy)
            rows.append(perceived(voice, output))
            two_sided.append(perceived(voice, denoise(self.guide, noisy, sees_future=True).output))
            if snr_db:
                treble.append((thirds_db(output) - thirds_db(voice))[-7:-1].min())
        names = [name + mode for mode in ("", ", two-sided") for name in ("PESQ", "ESTOI", "SI-SDR")]
        means = dict(zip(names, np.mean(np.hstack([rows, two_sided]), axis=0), strict=True))
        return {**means, "treble dB": np.mean(treble)}

    def clean(self) -> Scores:
        pairs = [(voice, self.run(voice)) for voice in self.voices]
        whole = [si_sdr_db(*pair) for pair in pairs]
        return {
            "clean SI-SDR, median": float(np.median(whole)),
            "clean SI-SDR, worst": min(whole),
            "clean SI-SDR, first 0.5 s, median": float(
                np.median([si_sdr_db(a[: RATE // 2], b[: RATE // 2]) for a, b in pairs])
            ),
            "clean, weakest third-octave dB, median": float(
                np.median([(thirds_db(b) - thirds_db(a)).min() for a, b in pairs])
            ),
        }

    def unusual(self) -> Scores:
        """Telephone speech at 5 dB; a looped line and a held vowel at 20 dB."""
        rows = []
        for seed, (voice, noise) in enumerate(self.pairs[::4]):
            narrow, line, held = telephone(voice), np.tile(voice[: 3 * RATE // 2], 6), hold_a_vowel(Dice(seed), voice)
            rows.append(
                [
                    si_sdr_db(narrow, self.run(narrow + 0.56 * telephone(noise))),
                    si_sdr_db(line[-3 * RATE :], self.run(line + 0.1 * noise)[-3 * RATE :]),
                    si_sdr_db(held, self.run(held + 0.1 * noise)),
                ]
            )
        return dict(
            zip(["telephone SI-SDR", "looped line SI-SDR", "held vowel SI-SDR"], np.mean(rows, axis=0), strict=True)
        )

    def room_tone(self) -> Scores:
        """A minute of brown-tinged hiss 20 dB below the speech that follows it."""
        rows, pause = [], 60 * RATE
        for seed, voice in enumerate(self.voices[:2]):
            spectrum = np.fft.rfft(Dice(seed).hiss(pause + RATE))
            tone = 0.1 * unit(np.fft.irfft(spectrum / (np.arange(len(spectrum)) + 3000) ** (0.5 + seed / 2)))
            output = self.run(tone + np.pad(voice[:RATE], (pause, 0)))
            weakest = max(level_db(second) for second in output[RATE:pause].reshape(-1, RATE)[:-1]) - level_db(tone)
            rows.append([weakest, si_sdr_db(voice[:RATE], output[pause:])])
        return dict(zip(["room tone, loudest second dB", "first word SI-SDR"], np.mean(rows, axis=0), strict=True))

    def scores(self) -> Scores:
        return self.in_noise() | self.clean() | self.unusual() | self.room_tone()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with an index.tsv")
    parser.add_argument("weights", type=Path, nargs="+")
    parser.add_argument("--cache", type=Path, default=Path("target/guide-cache"), help="for decoded audio")
    args, dice = parser.parse_args(), Dice(0)
    voices, noises = (
        [excerpt(dice, recording, 1, looped=False) for recording in Corpus([args.corpus], kind, args.cache).recordings]
        for kind in ("speech", "noise")
    )
    columns = [Trial(load(path), voices, noises).scores() for path in args.weights]
    print("| |", " | ".join(path.stem for path in args.weights), "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.3f}" for column in columns), "|")


if __name__ == "__main__":
    main()
