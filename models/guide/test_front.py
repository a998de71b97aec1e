"""The front end against the reference that the Rust tests also read. Needs only numpy, scipy and safetensors."""

import unittest
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from front import MEAN_BLOCK, SPREAD, WINDOW, band_power, features, istft, running_mean, stft

REFERENCE = load_file(Path(__file__).resolve().parents[2] / "tests/fixtures/guide/reference.safetensors")
AUDIO = REFERENCE["audio"]


class FrontTest(unittest.TestCase):
    def test_features_match_the_reference(self):
        wanted = REFERENCE["features"]
        np.testing.assert_allclose(features(band_power(stft(AUDIO)))[: len(wanted)], wanted, atol=1e-3)

    def test_the_reference_logits_give_the_reference_output(self):
        gains = 1 / (1 + np.exp(-REFERENCE["logits"])) @ SPREAD
        output = istft(stft(np.pad(AUDIO, (0, WINDOW))) * gains)[: len(AUDIO)]
        np.testing.assert_allclose(output, REFERENCE["output"], atol=1e-6)

    def test_features_ignore_the_level(self):
        power = band_power(stft(AUDIO))
        for gain_db in (-40, 20):
            np.testing.assert_allclose(features(power * 10 ** (gain_db / 10)), features(power), atol=1e-3)

    def test_a_batch_gives_each_member_its_own_features(self):
        powers = [band_power(stft(audio)) for audio in (AUDIO, AUDIO[::-1] * 3)]
        apart = np.stack([features(power) for power in powers], 1)
        np.testing.assert_allclose(features(np.stack(powers, 1)), apart, atol=1e-4)

    def test_synthesis_undoes_analysis(self):
        np.testing.assert_allclose(istft(stft(np.pad(AUDIO, (0, WINDOW))))[: len(AUDIO)], AUDIO, atol=1e-6)

    def test_the_running_mean_equals_its_recurrence_across_blocks(self):
        rows = np.random.default_rng(0).normal(size=(3 * MEAN_BLOCK + 5, 2))
        total, weight, decay = 0, 0, np.exp(-1 / 100)
        for row, mean in zip(rows, running_mean(rows, 100, np), strict=True):
            total, weight = total * decay + row, weight * decay + 1
            np.testing.assert_allclose(mean, total / weight)
