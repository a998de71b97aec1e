//! The audio that is timed: the tests' recorded speech in synthesised noise.

use std::path::Path;

use anyhow::Result;
use quietude_test_support::{full_band_speech, mix, pink_noise, repeating_noise, siren, speech};

pub const RATE: u32 = 48_000;

/// Speech 5 dB above a steady bed, a machine and a siren, so that every part of the learner has work.
pub fn scene(rate: u32, length_s: usize) -> Vec<f32> {
    let length = length_s * rate as usize;
    let voices = [speech(rate), full_band_speech(rate)].concat();
    let voices: Vec<f32> = voices.iter().cycle().take(length).map(|sample| 0.3 * sample).collect();
    let repeating = mix(&repeating_noise(rate, length, 0.83, 2), &siren(rate, length, 2.3), 6.0);
    mix(&voices, &mix(&pink_noise(rate, length, 1), &repeating, 0.0), 5.0)
}

/// A different stretch of the same loop for each channel or instance.
pub fn rotated(samples: &[f32], index: usize) -> Vec<f32> {
    let (head, tail) = samples.split_at(index * 104_729 % samples.len());
    [tail, head].concat()
}

/// Every 10 s the audio starts at its own level and fades by 900 dB, through the denormal numbers to zero.
pub fn decaying(samples: &[f32]) -> Vec<f32> {
    let gain = |index: usize| 10f64.powf(-4.5 * (index as f64 / f64::from(RATE) % 10.0));
    samples.iter().enumerate().map(|(index, &sample)| (f64::from(sample) * gain(index)) as f32).collect()
}

/// `length_s` of a loop, from `start_s` on, as a mono 24-bit file.
pub fn write(path: &Path, samples: &[f32], start_s: f64, length_s: f64) -> Result<()> {
    let spec =
        hound::WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 24, sample_format: hound::SampleFormat::Int };
    let [start, length] = [start_s, length_s].map(|seconds| (seconds * f64::from(RATE)) as usize);
    let mut writer = hound::WavWriter::create(path, spec)?;
    for sample in samples.iter().cycle().skip(start % samples.len()).take(length) {
        writer.write_sample((sample.clamp(-1.0, 1.0) * 8_388_607.0) as i32)?;
    }
    Ok(writer.finalize()?)
}
