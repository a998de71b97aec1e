//! Random signals for training: excerpts of the corpus, and the loops, knocks and tones that it lacks.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use super::Recording;
use crate::math::dot;

pub(super) const RATE: f32 = 48_000.0;
/// Samples in every signal: 14 s, so that the learner's history fills.
pub(super) const LENGTH: usize = 14 * RATE as usize;

/// Recordings grouped by their folder, so that a source with many files does not dominate.
pub(super) struct Pool<'a>(Vec<Vec<&'a Recording>>);

impl<'a> Pool<'a> {
    pub fn new(corpus: &'a [Recording], speech: bool) -> Self {
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        let usable =
            |recording: &&Recording| recording.clip.channels.first().is_some_and(|samples| samples.len() > 100);
        for recording in corpus.iter().filter(|recording| recording.speech == speech).filter(usable) {
            folders.entry(recording.path.rsplit_once('/').map(|(folder, _)| folder)).or_default().push(recording);
        }
        // A folder is drawn in proportion to the cube root of its number of files.
        let copies = |files: Vec<&'a Recording>| vec![files.clone(); (files.len() as f32).cbrt().round() as usize];
        Self(folders.into_values().flat_map(copies).collect())
    }
}

pub(super) struct Maker<'a> {
    pub rng: fastrand::Rng,
    pub voices: &'a Pool<'a>,
    pub noises: &'a Pool<'a>,
}

pub(super) fn unit(mut signal: Vec<f32>) -> Vec<f32> {
    let scale = (dot(&signal, &signal) / signal.len() as f32 + 1e-12).sqrt().recip();
    signal.iter_mut().for_each(|sample| *sample *= scale);
    signal
}

/// Catmull-Rom interpolation, at a place that is at least 1 and at least 2 before the end.
fn between(samples: &[f32], place: f64) -> f32 {
    let (index, x) = (place as usize, place.fract() as f32);
    let [a, b, c, d] = [samples[index - 1], samples[index], samples[index + 1], samples[index + 2]];
    b + 0.5 * x * (c - a + x * (2.0 * a - 5.0 * b + 4.0 * c - d + x * (3.0 * (b - c) + d - a)))
}

impl<'a> Maker<'a> {
    pub fn chance(&mut self, probability: f32) -> bool {
        self.rng.f32() < probability
    }

    pub fn uniform(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    fn log_uniform(&mut self, low: f32, high: f32) -> f32 {
        self.uniform(low.ln(), high.ln()).exp()
    }

    /// A random line through `knots` points between -1 and 1, over places from 0 to 1.
    pub fn wander(&mut self, knots: usize) -> impl Fn(f32) -> f32 + use<> {
        let points: Vec<f32> = (0..=knots).map(|_| self.uniform(-1.0, 1.0)).collect();
        move |place| {
            let place = place.clamp(0.0, 1.0) * (knots - 1) as f32;
            points[place as usize] + place.fract() * (points[place as usize + 1] - points[place as usize])
        }
    }

    /// One recording at about `speed`. Each time it runs out it goes on from elsewhere at another speed, so that it
    /// does not repeat.
    fn excerpt(&mut self, pool: &Pool<'a>, speed: f32) -> Vec<f32> {
        let folder = &pool.0[self.rng.usize(..pool.0.len())];
        let clip = &folder[self.rng.usize(..folder.len())].clip;
        let (samples, mut signal) = (&clip.channels[0], Vec::with_capacity(LENGTH));
        while signal.len() < LENGTH {
            let step = f64::from(speed * self.uniform(0.95, 1.05) * clip.rate as f32 / RATE);
            let start = 1.0 + self.rng.f64() * samples.len().saturating_sub(LENGTH).max(samples.len() / 3) as f64;
            let count = ((samples.len() as f64 - 3.0 - start) / step) as usize;
            signal.extend((0..count.min(LENGTH - signal.len())).map(|n| between(samples, start + n as f64 * step)));
        }
        unit(signal)
    }

    pub fn speech(&mut self) -> Vec<f32> {
        let speed = self.uniform(0.82, 1.15);
        self.excerpt(self.voices, speed)
    }

    pub fn noise(&mut self) -> Vec<f32> {
        let kinds = [
            (46, Self::recorded as fn(&mut Self) -> Vec<f32>),
            (20, Self::looped),
            (7, Self::knocks),
            (10, Self::tones),
            (6, Self::melody),
            (4, Self::babble),
            (7, Self::hiss),
        ];
        let make =
            kinds.iter().flat_map(|&(percent, make)| std::iter::repeat_n(make, percent)).nth(self.rng.usize(..100));
        unit(make.expect("the percentages sum to 100")(self))
    }

    fn recorded(&mut self) -> Vec<f32> {
        let speed = self.log_uniform(0.5, 1.6);
        self.excerpt(self.noises, speed)
    }

    /// Each sample's place in a period, from 0 to 1. Half of the time the period drifts.
    fn cycle(&mut self, period_s: f32) -> impl Fn(usize) -> f32 + use<> {
        let (drift, start) = (self.wander(6), self.rng.f32());
        let depth_s = if self.chance(0.5) { self.uniform(0.0, 0.05) } else { 0.0 };
        move |n| ((n as f32 / RATE + depth_s * (1.0 + drift(n as f32 / LENGTH as f32))) / period_s + start).fract()
    }

    fn looped(&mut self) -> Vec<f32> {
        let period_s = self.log_uniform(0.2, 3.8);
        let source = if self.chance(0.35) { self.melody() } else { self.recorded() };
        let (phase, is_exact) = (self.cycle(period_s), self.chance(0.75));
        let decay = if !is_exact || self.chance(0.3) { self.log_uniform(2.0, 30.0) } else { 0.0 };
        let sample = |n: usize| {
            let place = f64::from(phase(n) * period_s * RATE) + 1.0;
            (if is_exact { between(&source, place) } else { source[n] }) * (-decay * phase(n)).exp()
        };
        (0..LENGTH).map(sample).collect()
    }

    fn knocks(&mut self) -> Vec<f32> {
        let (source, mut signal, decay) = (self.recorded(), vec![0.0; LENGTH], self.log_uniform(0.004, 0.12) * RATE);
        let envelope: Vec<f32> = (0..24_000).map(|n| (-n as f32 / decay).exp()).collect();
        for _ in 0..self.log_uniform(8.0, 120.0) as usize {
            let (start, from, gain) = (self.rng.usize(..LENGTH), self.rng.usize(..6) * 24_000, self.uniform(0.3, 1.3));
            for ((out, sample), envelope) in signal[start..].iter_mut().zip(&source[from..]).zip(&envelope) {
                *out += gain * sample * envelope;
            }
        }
        signal
    }

    /// A random waveform that can be played at this pitch, by its phase in turns.
    fn wave(&mut self, pitch_hz: f32) -> impl Fn(f32) -> f32 + use<> {
        let tilt = self.uniform(0.5, 2.5);
        let harmonics = (1..17).map(|k| k as f32).filter(|k| k * pitch_hz < 13_000.0);
        let levels: Vec<(f32, f32)> = harmonics.map(|k| (k, self.uniform(0.1, 1.0) / k.powf(tilt))).collect();
        let sample =
            |n: usize| levels.iter().map(|(k, level)| level * (TAU * k * (n as f32 - 1.0) / 1024.0).sin()).sum();
        let table: Vec<f32> = (0..1028).map(sample).collect();
        move |turns| between(&table, f64::from(turns) * 1024.0 + 1.0)
    }

    /// A few instruments that play random notes where voices lie. The guide is apt to take them for speech.
    fn melody(&mut self) -> Vec<f32> {
        let mut signal = vec![0.0; LENGTH];
        for _ in 0..self.rng.usize(1..4) {
            let (key_hz, note_s) = (self.log_uniform(90.0, 450.0), self.log_uniform(0.12, 0.6));
            let (wave, decay, glide) =
                (self.wave(2.0 * key_hz), self.log_uniform(0.3, 6.0), self.uniform(0.0, 0.3).powi(2));
            for note in signal.chunks_mut((note_s * RATE) as usize) {
                let hz = key_hz * (self.rng.usize(..12) as f32 / 12.0).exp2();
                let (level, bend, count) =
                    (self.uniform(-0.3, 1.0).max(0.0), self.uniform(-glide, glide), note.len() as f32);
                for (n, sample) in note.iter_mut().enumerate() {
                    let (n, part) = (n as f32, n as f32 / count);
                    let envelope = (n.min(count - n) / 480.0).min(1.0) / (1.0 + decay * part);
                    *sample += level * envelope * wave((n * hz * (1.0 + bend * part) / RATE).fract());
                }
            }
        }
        unit(signal)
    }

    /// Sirens, beeps and hum.
    fn tones(&mut self) -> Vec<f32> {
        let period_s = self.log_uniform(0.15, 4.0);
        let (phase, shape, octaves) = (self.cycle(period_s), self.rng.usize(..6), self.uniform(0.05, 0.5));
        let pitch_hz = if shape == 5 { self.log_uniform(45.0, 130.0) } else { self.log_uniform(400.0, 4000.0) };
        let duty = if shape == 4 { self.uniform(0.15, 0.7) } else { 1.0 };
        let (wave, mut turns) = (self.wave(pitch_hz), 0.0f32);
        let sample = |n: usize| {
            let phase = phase(n);
            let sweep = [
                (TAU * phase).sin(),
                (4.0 * phase - 2.0).abs() - 1.0,
                2.0 * phase - 1.0,
                (phase - 0.5).signum(),
                0.0,
                0.0,
            ];
            turns = (turns + pitch_hz * (octaves * sweep[shape]).exp2() / RATE).fract();
            if phase < duty { wave(turns) } else { 0.0 }
        };
        (0..LENGTH).map(sample).collect()
    }

    fn babble(&mut self) -> Vec<f32> {
        let add = |sum: Vec<f32>, voice: Vec<f32>| sum.iter().zip(voice).map(|(a, b)| a + b).collect();
        (0..8).map(|_| self.speech()).fold(vec![0.0; LENGTH], add)
    }

    pub fn hiss(&mut self) -> Vec<f32> {
        let (pole, mut state) = (if self.chance(0.5) { self.uniform(0.5, 0.99) } else { 0.0 }, 0.0);
        let sample = |_| {
            state = pole * state + self.rng.f32() - 0.5;
            state
        };
        unit((0..LENGTH).map(sample).collect())
    }
}
