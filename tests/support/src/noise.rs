//! Synthetic noises, `len` samples long and all at -26 dBFS, and the mixer that sets their level against speech.

use std::f64::consts::TAU;

use crate::level_db;

const LEVEL_DB: f32 = -26.0;

fn at_level(samples: impl Iterator<Item = f32>, target_db: f32) -> Vec<f32> {
    let samples: Vec<f32> = samples.collect();
    let gain = 10f32.powf((target_db - level_db(&samples)) / 20.0);
    samples.iter().map(|sample| sample * gain).collect()
}

fn of_time(rate: u32, len: usize, signal: impl Fn(f64) -> f64) -> Vec<f32> {
    at_level((0..len).map(|i| signal(i as f64 / f64::from(rate)) as f32), LEVEL_DB)
}

/// Nearly Gaussian noise with a flat spectrum.
pub fn white_noise(len: usize, seed: u64) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    at_level((0..len).map(|_| (0..4).map(|_| rng.f32() - 0.5).sum()), LEVEL_DB)
}

/// Noise that falls by about 3 dB an octave from 40 Hz up, at any rate.
pub fn pink_noise(rate: u32, len: usize, seed: u64) -> Vec<f32> {
    // One-pole low-passes two octaves apart, each half as loud as the one below.
    let mut poles = [40.0, 160.0, 640.0, 2560.0, 10_240.0f64]
        .map(|hz| (1.0 - (-TAU * hz / f64::from(rate)).exp(), hz.sqrt().recip(), 0.0));
    let filtered = white_noise(len, seed).into_iter().map(|sample| {
        let outputs = poles.iter_mut().map(|(step, gain, state)| {
            *state += *step * (f64::from(sample) - *state);
            *gain * *state
        });
        outputs.sum::<f64>() as f32
    });
    at_level(filtered, LEVEL_DB)
}

/// Mains hum: `hz` and its next eleven harmonics.
pub fn hum(rate: u32, len: usize, hz: f32) -> Vec<f32> {
    of_time(rate, len, |t| (1..=12).map(f64::from).map(|k| (TAU * k * f64::from(hz) * t + k * k).sin() / k).sum())
}

/// A reversing alarm: 1.1 kHz and two harmonics, on for 40% of each period.
pub fn beeps(rate: u32, len: usize, period_s: f32) -> Vec<f32> {
    let period_s = f64::from(period_s);
    of_time(rate, len, |t| {
        let since_s = t % period_s;
        let gate = (since_s.min(0.4 * period_s - since_s) / 0.005).clamp(0.0, 1.0);
        gate * (1..=3).map(f64::from).map(|k| (TAU * 1100.0 * k * t).sin() / k).sum::<f64>()
    })
}

/// A siren that sweeps between 600 and 1200 Hz once in each period, with two harmonics.
pub fn siren(rate: u32, len: usize, period_s: f32) -> Vec<f32> {
    let period_s = f64::from(period_s);
    of_time(rate, len, |t| {
        let phase = TAU * 900.0 * t - 300.0 * period_s * (TAU * t / period_s).cos();
        (1..=3).map(f64::from).map(|k| (k * phase).sin() / k).sum()
    })
}

/// A machine: two decaying bursts of noise in each period. The envelope repeats and the waveform does not.
pub fn repeating_noise(rate: u32, len: usize, period_s: f32, seed: u64) -> Vec<f32> {
    let noise = pink_noise(rate, len, seed);
    let envelope = of_time(rate, len, |t| {
        let phase = (t / f64::from(period_s)).fract();
        (-12.0 * phase).exp() + if phase >= 0.35 { 0.6 * (-20.0 * (phase - 0.35)).exp() } else { 0.0 }
    });
    at_level(noise.iter().zip(envelope).map(|(noise, envelope)| noise * envelope), LEVEL_DB)
}

/// `speech`, unscaled, plus `noise` scaled to lie `snr_db` below it. The noise must be at least as long.
pub fn mix(speech: &[f32], noise: &[f32], snr_db: f32) -> Vec<f32> {
    let noise = at_level(noise[..speech.len()].iter().copied(), level_db(speech) - snr_db);
    speech.iter().zip(noise).map(|(speech, noise)| speech + noise).collect()
}
