"""Tests that need the trainer's requirements. From models/guide: `python -m unittest discover torch_tests`."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import soundfile
import torch
from safetensors.numpy import load_file

from denoise import denoise
from fixture import ROOT, voice_in_noise
from front import RATE, band_mean, band_power, features, stft
from listener import LOW_BINS, Listener
from loss import Loss, Weights
from network import load

WEIGHTS = ROOT / "models/guide.safetensors"


class TrainingTest(unittest.TestCase):
    def test_the_reference_comes_from_the_shipped_weights(self):
        reference = load_file(ROOT / "tests/fixtures/guide/reference.safetensors")
        np.testing.assert_allclose(denoise(load(WEIGHTS), reference["audio"]).logits, reference["logits"], atol=1e-2)

    def test_torch_gives_the_same_features(self):
        power = band_power(stft(voice_in_noise()))
        np.testing.assert_allclose(features(torch.from_numpy(power), torch), features(power), atol=1e-4)

    def test_each_loss_term_prefers_the_ideal_gain_to_a_flat_cut(self):
        speech = stft(voice_in_noise())
        speech /= np.sqrt(np.mean(np.abs(speech) ** 2))
        noisy = speech + stft(np.random.default_rng(1).normal(0, 0.01, RATE).astype(np.float32))
        stacked = np.stack([band_power(speech), band_power(noisy), band_mean((speech * noisy.conj()).real)])
        powers = torch.from_numpy(stacked)[:, :, None]
        ideal = torch.logit((powers[0] / powers[1]).sqrt(), eps=1e-3)
        lows = torch.from_numpy(np.stack([speech, noisy]))[:, None, :, :LOW_BINS]
        good, bad = (Loss()(logits, powers, lows, powers[0].mean(0)) for logits in (ideal, torch.zeros_like(ideal)))
        for name, low, high in zip(Weights._fields, good, bad, strict=True):
            self.assertLess(low, high, name)

    def test_interpolation_keeps_a_flat_gain(self):
        for matrix in (Loss().interpolation, Loss().to_low_bins):
            np.testing.assert_allclose(matrix.sum(0), 1, atol=1e-5)

    def test_the_listener_keeps_the_scale_of_the_band_powers(self):
        low = torch.from_numpy(stft(voice_in_noise()))[None, :, :LOW_BINS]
        samples, wanted = Listener().samples(low), low.abs().square().sum(2).mean().item()
        self.assertAlmostEqual(samples.square().mean().item() / wanted, 1, delta=0.1)
        self.assertAlmostEqual(Listener().powers(samples).sum(2).mean().item() / wanted, 1, delta=0.1)

    def test_a_seeded_run_changes_the_weights_and_repeats(self):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            soundfile.write(folder / "speech.wav", voice_in_noise(), RATE)
            soundfile.write(folder / "noise.wav", np.random.default_rng(0).normal(0, 0.1, RATE), RATE)
            rows = [f"{kind}.wav\t{kind}\t\t20000\t1\n" for kind in ("speech", "noise")]
            (folder / "index.tsv").write_text("path\tkind\tsex\tbandwidth_hz\tseconds\n" + "".join(rows))
            results = []
            for output in (folder / "first", folder / "second"):
                options = ["--cache", folder, "--output", output, "--start", WEIGHTS, "--device", "cpu"]
                options += ["--steps", "3", "--batch", "8"]
                subprocess.run([sys.executable, ROOT / "models/guide/train.py", folder, *options], check=True)
                results.append(output.read_bytes())
        self.assertTrue(results[0] == results[1])
        self.assertTrue(results[0] != WEIGHTS.read_bytes())
