//! The recordings of `tests/fixtures`, at any sample rate.

use std::f64::consts::PI;

/// Four sentences by four talkers, 10.8 s, with nothing above 8 kHz.
pub fn speech(rate: u32) -> Vec<f32> {
    decode(include_bytes!("../../fixtures/sentences_16k.wav"), rate)
}

/// Twelve words by one woman, 8.4 s, reaching 20 kHz, with digital silence between some of them.
pub fn full_band_speech(rate: u32) -> Vec<f32> {
    decode(include_bytes!("../../fixtures/words_48k.wav"), rate)
}

fn decode(wav: &[u8], rate: u32) -> Vec<f32> {
    let reader = hound::WavReader::new(wav).expect("the fixture is a WAV file");
    let recorded_rate = reader.spec().sample_rate;
    let samples = reader.into_samples::<i16>().map(|sample| f32::from(sample.expect("the fixture is whole")) / 32768.0);
    resample(&samples.collect::<Vec<_>>(), recorded_rate, rate)
}

/// Changes the sample rate with a Blackman-windowed sinc, without delay.
pub fn resample(samples: &[f32], from_rate: u32, to_rate: u32) -> Vec<f32> {
    const ZERO_CROSSINGS: usize = 24;
    const STEPS: usize = 1024;
    if from_rate == to_rate {
        return samples.to_vec();
    }
    let kernel: Vec<f64> = (0..ZERO_CROSSINGS * STEPS + 2)
        .map(|step| {
            let x = PI * step as f64 / STEPS as f64;
            let angle = x / ZERO_CROSSINGS as f64;
            if step == 0 { 1.0 } else { x.sin() / x * (0.42 + 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos()) }
        })
        .collect();
    let ratio = f64::from(to_rate) / f64::from(from_rate);
    let cutoff = 0.95 * ratio.min(1.0);
    let reach = ZERO_CROSSINGS as f64 / cutoff;
    (0..samples.len() as u64 * u64::from(to_rate) / u64::from(from_rate))
        .map(|index| {
            let centre = index as f64 / ratio;
            let taps = (centre - reach).ceil() as usize..samples.len().min((centre + reach) as usize + 1);
            let weighted = taps.map(|tap| {
                let at = (tap as f64 - centre).abs() * cutoff * STEPS as f64;
                let step = at as usize;
                f64::from(samples[tap]) * (kernel[step] + (at - step as f64) * (kernel[step + 1] - kernel[step]))
            });
            (cutoff * weighted.sum::<f64>()) as f32
        })
        .collect()
}
