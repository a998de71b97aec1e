"""Spectra of noise to remove: recordings, varied, and synthesised kinds that the recordings lack."""

import numpy as np
from numpy.typing import NDArray

from corpus import Corpus
from front import RATE, Floats, Spectra, stft
from material import LENGTH, SECONDS, TAIL, Dice, excerpt, room, unit


class Noises:
    def __init__(self, dice: Dice, noise: Corpus, speech: Corpus) -> None:
        self.dice, self.noise, self.speech = dice, noise, speech

    def clip(self) -> Floats:
        dice = self.dice
        audio = excerpt(dice, self.noise.draw(dice.rng), dice.log_between(0.6, 1.5), looped=dice.chance(0.15))
        return audio[::-1] if dice.chance(0.15) else audio

    def cycle(self, period_s: float) -> Floats:
        """A phase from 0 to 1 that may drift."""
        drift = self.dice.wander(9) * self.dice.between(0, 0.04) * self.dice.chance(0.5)
        turns = (SECONDS + drift) / period_s + self.dice.between(0, 1)
        return np.asarray(turns - np.floor(turns), np.float32)

    def looped(self) -> Floats:
        """Machines: a recording that repeats, or whose level does."""
        dice = self.dice
        period_s = dice.log_between(0.06, 3.5)
        phase, audio = self.cycle(period_s), self.clip()
        if dice.chance(0.6):
            audio = audio[(phase * period_s * RATE).astype(int)]
        if dice.chance(0.5):
            return unit(audio * np.exp(-phase * dice.log_between(2, 40)))
        if dice.chance(0.5):
            return unit(audio * (0.501 + 0.5 * np.cos(2 * np.pi * phase)) ** dice.log_between(0.5, 4))
        return audio

    def scatter(self, events: list[Floats]) -> Floats:
        """Events of at most half a second, at random times or on a loose beat."""
        dice, out = self.dice, np.zeros(LENGTH + TAIL, np.float32)
        count = int(dice.log_between(5, 90))
        slack = dice.between(0, 0.3) if dice.chance(0.35) else count
        for start in (np.arange(count) + dice.rng.random(count) * slack) * LENGTH / count % LENGTH:
            event = events[dice.integer(0, len(events))]
            out[int(start) : int(start) + len(event)] += event * dice.between(0.3, 1.3)
        return out[:LENGTH]

    def knocks(self) -> Floats:
        decay = np.exp(-SECONDS[:TAIL] / self.dice.log_between(0.004, 0.15))
        return self.scatter(list(self.clip()[: 6 * TAIL].reshape(6, TAIL) * decay))

    def ringing(self) -> Floats:
        """Struck things: a click and a few decaying modes."""
        dice, seconds, events = self.dice, SECONDS[:TAIL], []
        lowest_hz, ring_s = dice.log_between(100, 3000), dice.log_between(0.004, 0.12)
        for _ in range(dice.integer(1, 6)):
            event = dice.hiss(TAIL) * np.exp(-np.minimum(seconds / dice.log_between(0.001, 0.015), 30))
            for _ in range(dice.integer(3, 10)):
                mode = np.sin(2 * np.pi * dice.log_between(lowest_hz, 12_000) * seconds) * dice.log_between(0.05, 1)
                event += mode * np.exp(-np.minimum(seconds / (ring_s * dice.between(0.4, 1.2)), 30))
            events.append(event)
        return self.scatter(events)

    def harmonics(self, hz: NDArray[np.floating]) -> Floats:
        turns = np.cumsum(hz / RATE, dtype=np.float64)
        angle, tilt = ((turns - np.floor(turns)) * 2 * np.pi).astype(np.float32), self.dice.between(0.3, 3)
        count = min(10, max(1, int(18_000 / hz.max())))
        return unit(sum(np.sin(k * angle) * (self.dice.between(0.1, 1) / k**tilt) for k in range(1, count + 1)))

    def calls(self) -> Floats:
        """Birds, squeaks and small animals: short glides, pitched above speech, some of them trilled."""
        dice, events = self.dice, []
        pitch_hz = dice.log_between(600, 6000)
        for _ in range(dice.integer(2, 7)):
            size = int(dice.log_between(0.03, 0.5) * RATE)
            along = np.linspace(0, 1, size, dtype=np.float32)
            trill = np.sin(2 * np.pi * dice.log_between(8, 90) * SECONDS[:size]) * dice.chance(0.5)
            glide = np.sin(along * dice.between(1, 7) + dice.between(0, 7)) * dice.between(0, 0.5)
            call = self.harmonics(pitch_hz * np.exp2(glide + trill * dice.between(0, 0.15) + dice.between(-0.3, 0.3)))
            events.append(call * np.sin(np.pi * along) * (1 + trill * dice.between(0, 1)))
        return self.scatter(events)

    def tones(self) -> Floats:
        """Sirens and beeps."""
        dice = self.dice
        phase, shape = self.cycle(dice.log_between(0.12, 5)), dice.integer(0, 5)
        sweep = [np.sin(2 * np.pi * phase), np.abs(4 * phase - 2) - 1, 2 * phase - 1, np.sign(phase - 0.5), 0][shape]
        pitch_hz = dice.log_between(350, 5000)
        audio = self.harmonics(pitch_hz * np.exp2(sweep * dice.between(0.05, 0.7) + dice.wander(5) * 0.005))
        if dice.chance(0.45):
            audio *= (phase * dice.integer(1, 5) % 1 < dice.between(0.2, 0.8)) & (phase < dice.between(0.5, 1.3))
        return audio

    def hum(self) -> Floats:
        """Mains and motors: pitched like a voice, but steadier than any held vowel."""
        dice, size = self.dice, 1 << 15
        pitch_hz = 50 * dice.integer(1, 3) * dice.between(1, 1.2) if dice.chance(0.6) else dice.log_between(40, 250)
        orders = np.arange(1, int(dice.log_between(4, 80)))
        levels = np.exp(dice.rng.normal(size=len(orders)) * dice.between(0, 1)) / orders ** dice.between(0.3, 2)
        period = np.fft.irfft(np.pad(levels * np.exp(2j * np.pi * dice.rng.random(len(orders))), (1, 0)), size)
        turns = np.cumsum(1 + dice.wander(4) * dice.between(0, 0.002), dtype=np.float64) * pitch_hz / RATE
        hiss = dice.hiss() * dice.log_between(0.01, 2) * dice.chance(0.6)
        return unit(unit(period)[(turns * size).astype(int) % size] + hiss)

    def babble(self) -> Floats:
        dice = self.dice
        talkers = (self.speech.draw(dice.rng) for _ in range(dice.integer(3, 6)))
        few = unit(sum(excerpt(dice, talker, dice.between(0.85, 1.15)) * dice.between(0.5, 1) for talker in talkers))
        return unit(sum(np.roll(few, dice.integer(0, LENGTH)) for _ in range(dice.integer(2, 5))))

    def make(self) -> Spectra:
        dice = self.dice
        shares = {self.clip: 0.47, self.looped: 0.11, self.knocks: 0.07, self.ringing: 0.05, self.calls: 0.04}
        shares |= {self.tones: 0.07, self.hum: 0.05, self.babble: 0.08, dice.hiss: 0.06}
        audio = unit(list(shares)[dice.rng.choice(len(shares), p=list(shares.values()))]())
        audio = room(dice, audio, -8) if dice.chance(0.4) else audio
        return stft(unit(audio * np.exp(dice.wander(6) * dice.between(0, 0.4))))
