//! Random mixtures of the corpus's speech and noise, as band powers, with what is needed to score any gain.

use std::ops::Range;

use rayon::prelude::*;

use super::Recording;
use super::noises::{LENGTH, Maker, Pool, RATE, unit};
use crate::dsp::{Bands, band_centre_hz, band_widths, bands_at, per_band};
use crate::math::dot;
use crate::render::{Clip, Frames};

/// The mean power of a bin of speech while it is active, about. The loss is tuned to this level.
const SPEECH_POWER: f32 = 1.0;

/// One example. With gain g, a cell's squared error is g² noisy - 2 g cross + speech.
pub struct Mixture {
    /// The clean speech's power.
    pub speech: Vec<Bands>,
    /// The mixture's power.
    pub noisy: Vec<Bands>,
    /// The real part of the speech times the conjugate of the mixture.
    pub cross: Vec<Bands>,
    /// The bands that have sound.
    pub known_bands: usize,
}

/// One mixture for each seed. The corpus must hold speech and noise.
pub fn mixtures(corpus: &[Recording], seeds: Range<usize>) -> Vec<Mixture> {
    let (voices, noises) = (&Pool::new(corpus, true), &Pool::new(corpus, false));
    seeds
        .into_par_iter()
        .map(|seed| mix(Maker { rng: fastrand::Rng::with_seed(seed as u64), voices, noises }))
        .collect()
}

fn mix(mut maker: Maker) -> Mixture {
    let (speech, noise) = (spoken(&mut maker), background(&mut maker));
    let both = speech.iter().zip(&noise).map(|(a, b)| a + b).collect();
    let clip = Clip { rate: RATE as u32, channels: vec![speech, noise, both] };
    let mut frames = Frames::new(&clip);
    let powers = frames.powers(0..frames.hops(), false).expect("the channels are equally long");

    let known_bands = bands_at([8000, 16_000, 16_000, 44_100].get(maker.rng.usize(..20)).map_or(48_000, |&rate| rate));
    let snr_db = if maker.chance(0.2) { maker.uniform(25.0, 80.0) } else { maker.uniform(-4.0, 20.0) };
    let has_speech = f32::from(!maker.chance(0.04));
    let mut voice = equaliser(&mut maker, &powers[0], known_bands, 5.0, SPEECH_POWER * has_speech);
    // Rumble in a clean recording is not speech.
    voice.iter_mut().zip([0.02, 0.05, 0.4]).for_each(|(gain, cut)| *gain *= cut);
    let room = equaliser(&mut maker, &powers[1], known_bands, 10.0, SPEECH_POWER * 10f32.powf(-snr_db / 10.0));
    let mut mixture = Mixture { speech: Vec::new(), noisy: Vec::new(), cross: Vec::new(), known_bands };
    for ((speech, noise), both) in powers[0].iter().zip(&powers[1]).zip(&powers[2]) {
        let shared = per_band!(k => 0.5 * (both[k] - speech[k] - noise[k]) * voice[k] * room[k]);
        let speech = per_band!(k => speech[k] * voice[k] * voice[k]);
        mixture.noisy.push(per_band!(k => (speech[k] + 2.0 * shared[k] + noise[k] * room[k] * room[k]).max(0.0)));
        mixture.cross.push(per_band!(k => speech[k] + shared[k]));
        mixture.speech.push(speech);
    }
    mixture
}

/// A gain for each sample that, by `chance`, fades out for up to a third of the time.
fn pause(maker: &mut Maker, chance: f32) -> impl Fn(usize) -> f32 + use<> {
    let start = if maker.chance(0.3) { 0 } else { maker.rng.usize(..LENGTH) };
    let pause = start..start + if maker.chance(chance) { maker.rng.usize(..LENGTH / 3) } else { 0 };
    move |n| {
        let outside = pause.start.saturating_sub(n).max(n.saturating_sub(pause.end));
        if pause.is_empty() { 1.0 } else { (outside as f32 / 2400.0).min(1.0) }
    }
}

/// Speech whose level wanders, sometimes with a long pause.
fn spoken(maker: &mut Maker) -> Vec<f32> {
    let (mut speech, level, gate) = (maker.speech(), maker.wander(8), pause(maker, 0.35));
    for (n, sample) in speech.iter_mut().enumerate() {
        *sample *= gate(n) * (1.0 + 0.45 * level(n as f32 / LENGTH as f32));
    }
    speech
}

/// One or two noises whose level wanders, over a faint hiss. The first may stop and come back.
fn background(maker: &mut Maker) -> Vec<f32> {
    let (first, hiss, level) = (maker.noise(), maker.hiss(), maker.wander(6));
    let second = if maker.chance(0.6) { maker.noise() } else { vec![0.0; LENGTH] };
    let [second_gain, hiss_gain] =
        [(-25.0, 0.0), (-50.0, -15.0)].map(|(low, high)| 10f32.powf(maker.uniform(low, high) / 20.0));
    let (depth, gate) = (maker.uniform(0.0, 0.4), pause(maker, 0.15));
    let sample = |n: usize| {
        let first_gain = gate(n) * (1.0 + depth * level(n as f32 / LENGTH as f32));
        first_gain * first[n] + second_gain * second[n] + hiss_gain * hiss[n]
    };
    unit((0..LENGTH).map(sample).collect())
}

/// Random smooth gains that bring `power` to a mean of `target` for each bin.
fn equaliser(maker: &mut Maker, power: &[Bands], known_bands: usize, depth_db: f32, target: f32) -> Bands {
    let (curve, depth_db) = (maker.wander(9), maker.uniform(0.0, 1.7 * depth_db));
    let gain = |band: usize| 10f32.powf(curve((band_centre_hz(band) / 100.0).ln_1p() / 5.5) * depth_db / 20.0);
    let gains: Bands = std::array::from_fn(|band| if band < known_bands { gain(band) } else { 0.0 });
    let weights = per_band!(k => gains[k] * gains[k] * band_widths()[k]);
    let mean = power.iter().map(|power| dot(power, &weights)).sum::<f32>() / (power.len() as f32 * 961.0);
    let scale = (target / (mean + 1e-9)).sqrt();
    gains.map(|gain| gain * scale)
}
