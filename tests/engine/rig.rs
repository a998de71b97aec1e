//! Ways to run the engine, and signals that several tests share.

use std::ops::Range;

use quietude::engine::{MAX_REDUCTION_DB, latency_samples};
use quietude::render::{Clip, Options, denoise};
use quietude::{Engine, Learner, Method, Remote, Settings};
use quietude_test_support::{level_db, mix, pink_noise, speech};

/// Most tests run at this rate, which is cheap and holds all of the recorded speech.
pub const RATE: u32 = 16_000;

pub fn samples(seconds: f32) -> usize {
    (seconds * RATE as f32) as usize
}

pub fn span(from_s: f32, to_s: f32) -> Range<usize> {
    samples(from_s)..samples(to_s)
}

/// How much quieter `output` is than `input` over a span.
pub fn drop_db(input: &[f32], output: &[f32], span: Range<usize>) -> f32 {
    level_db(&input[span.clone()]) - level_db(&output[span])
}

pub fn scaled(signal: &[f32], gain: f32) -> Vec<f32> {
    signal.iter().map(|sample| sample * gain).collect()
}

pub fn added(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

/// `signal` brought to a level in dBFS.
pub fn at_level(signal: &[f32], dbfs: f32) -> Vec<f32> {
    scaled(signal, 10f32.powf((dbfs - level_db(signal)) / 20.0))
}

pub fn with(method: Method) -> Settings {
    Settings { method, ..Settings::DEFAULT }
}

pub fn unlimited(method: Method) -> Settings {
    Settings { reduction_db: MAX_REDUCTION_DB, ..with(method) }
}

/// Clean speech, and the same in pink noise at 5 dB.
pub fn dialogue(rate: u32, seconds: f32) -> (Vec<f32>, Vec<f32>) {
    let mut clean = speech(rate);
    clean.truncate((seconds * rate as f32) as usize);
    let noisy = mix(&clean, &pink_noise(rate, clean.len(), 1), 5.0);
    (clean, noisy)
}

pub fn rendered(rate: u32, input: &[f32], options: &Options) -> Vec<f32> {
    denoise(&Clip { rate, channels: vec![input.to_vec()] }, options).unwrap().channels.remove(0)
}

pub fn streamed(input: &[f32], settings: Settings) -> Vec<f32> {
    rendered(RATE, input, &Options { settings, stream: true, ..Options::default() })
}

/// Every method, streamed and on the whole file.
pub fn every_mode(settings: impl Fn(Method) -> Settings) -> impl Iterator<Item = (String, Options)> {
    Method::ALL.into_iter().flat_map(|method| [(method, true), (method, false)]).map(move |(method, stream)| {
        let name = format!("{method:?}, {}", if stream { "streamed" } else { "whole" });
        (name, Options { settings: settings(method), stream, ..Options::default() })
    })
}

/// A mono engine with its learner in line.
pub struct Live {
    pub engine: Engine,
    pub learner: Learner,
    pub remote: Remote,
    rate: u32,
}

impl Live {
    pub fn new(rate: u32) -> Self {
        let remote = Remote::default();
        let (engine, learner) = Engine::new(rate, 1, &remote).unwrap();
        Self { engine, learner, remote, rate }
    }

    /// The delayed output of one block.
    pub fn play_at(&mut self, input: &[f32], settings: &Settings, position: Option<i64>) -> Vec<f32> {
        let mut output = input.to_vec();
        self.engine.process(&mut [&mut output], settings, position, &mut self.learner);
        output
    }

    pub fn play(&mut self, input: &[f32], settings: &Settings) -> Vec<f32> {
        self.play_at(input, settings, None)
    }

    /// The output with the delay taken off.
    pub fn bounce(&mut self, input: &[f32], settings: &Settings) -> Vec<f32> {
        let latency = latency_samples(self.rate);
        self.play(&[input, &vec![0.0; latency]].concat(), settings).split_off(latency)
    }
}
