//! From the gain rule's logits to what is taken out: lambda, the reduction limit, layers, listening and bypass.
//!
//! It is the same live and on whole files, and for every method, except that Auto's logits are first mixed with the
//! guide's. It does not allocate. A setting that jumps needs no ramp of its own, because overlap-add fades each frame
//! in and out over the window.

use std::f32::consts::LN_10;

use super::{BAND_CENTRES_HZ, Layer, Listen, MAX_REDUCTION_DB, Settings};
use crate::dsp::{BANDS, Bands, band_centre_hz, per_band};
use crate::math::{Bound, exp, sigmoid};
use crate::methods::{Estimate, Method};

/// How far the logits fall as lambda goes from 0 to 1.
const LAMBDA_LOGITS: f32 = 4.0;
/// The rule's say against the guide's while no pattern is heard. The guide has learnt from far more than the rule.
const LEAST_SAY: f32 = 0.25;
/// A noise's cells reach this many times its mean power before the rest counts as other noise.
const FLUCTUATION: f32 = 3.0;

/// The reduction at a frequency, in percent: linear in octaves between the bands' centres, and flat outside them.
pub fn band_percent_at(band_percent: &[f32; 5], hz: f32) -> f32 {
    let upper = BAND_CENTRES_HZ.partition_point(|&centre| centre < hz).clamp(1, BAND_CENTRES_HZ.len() - 1);
    let (low, high) = (BAND_CENTRES_HZ[upper - 1], BAND_CENTRES_HZ[upper]);
    let part = (hz.clamp(low, high) / low).ln() / (high / low).ln();
    band_percent[upper - 1] + part * (band_percent[upper] - band_percent[upper - 1])
}

/// One frame's weights.
#[derive(Clone, Debug)]
pub struct Mask {
    /// The settings that `least_gains` was made for.
    limits: (f32, [f32; 5], [f32; 3]),
    /// The least gain of each layer.
    least_gains: [Bands; 3],
    /// The gain with no limit on reduction.
    pub speech: Bands,
    /// The share of the input that is removed. Exactly 0 where the audio is untouched.
    pub removed: Bands,
    /// Each layer's part of `removed`.
    pub layers: [Bands; 3],
}

impl Mask {
    /// A mask that removes nothing.
    pub const CLEAR: Self = Self {
        limits: (0.0, [100.0; 5], [100.0; 3]),
        least_gains: [[1.0; BANDS]; 3],
        speech: [1.0; BANDS],
        removed: [0.0; BANDS],
        layers: [[0.0; BANDS]; 3],
    };

    /// Makes the mask of one frame, for sanitised settings.
    pub fn shape(&mut self, logits: &Bands, estimate: &Estimate, settings: &Settings) {
        self.set_limits(settings);
        let shift = LAMBDA_LOGITS * (settings.lambda - Settings::DEFAULT.lambda);
        let say = if settings.method == Method::Auto { LEAST_SAY + (1.0 - LEAST_SAY) * estimate.trust } else { 1.0 };
        let speech = per_band!(k => sigmoid(say * logits[k] + (1.0 - say) * estimate.opinion[k] - shift));
        let [steady, repeating, other] = shares(&speech, estimate, settings);
        let [a, b, c] = &self.least_gains;
        // The limit keeps each layer's share of the cell's power. Where a loud noise goes and the steady one is to
        // stay, the cell therefore comes down to the room tone and no further.
        let taken = [
            per_band!(k => steady[k] * (1.0 - a[k] * a[k])),
            per_band!(k => repeating[k] * (1.0 - b[k] * b[k])),
            per_band!(k => other[k] * (1.0 - c[k] * c[k])),
        ];
        let all = per_band!(k => taken[0][k] + taken[1][k] + taken[2][k]);
        let removed = per_band!(k => {
            let left = steady[k] * a[k] * a[k] + repeating[k] * b[k] * b[k] + other[k] * c[k] * c[k];
            1.0 - speech[k].at_least((left / (left + all[k])).sqrt())
        });
        let scale = per_band!(k => removed[k] / (all[k] + 1e-20));
        self.layers = taken.map(|taken| per_band!(k => scale[k] * taken[k]));
        (self.speech, self.removed) = (speech, removed);
    }

    /// The share of the input to subtract, so that what is left is what the settings ask to hear.
    pub fn subtracted(&self, settings: &Settings) -> Bands {
        let all_but = |heard: &Bands| per_band!(k => 1.0 - heard[k]);
        match (settings.bypass, settings.solo, settings.listen) {
            (true, ..) => [0.0; BANDS],
            (_, Some(layer), _) => all_but(&self.layers[layer as usize]),
            (.., Listen::Removed) => all_but(&self.removed),
            (.., Listen::Output) => self.removed,
        }
    }

    fn set_limits(&mut self, settings: &Settings) {
        let limits = (settings.reduction_db, settings.band_percent, settings.layer_percent);
        if std::mem::replace(&mut self.limits, limits) == limits {
            return;
        }
        let band_db: Bands = std::array::from_fn(|band| {
            settings.reduction_db * (band_percent_at(&settings.band_percent, band_centre_hz(band)) / 100.0)
        });
        self.least_gains = settings.layer_percent.map(|percent| {
            per_band!(k => {
                let db = band_db[k] * (percent / 100.0);
                if db >= MAX_REDUCTION_DB { 0.0 } else { exp(db * (-LN_10 / 20.0)) }
            })
        });
    }
}

/// Each layer's share of the noise in each cell. They sum to 1.
fn shares(speech: &Bands, estimate: &Estimate, settings: &Settings) -> [Bands; 3] {
    let Estimate { power, steady, repeating: expected, .. } = estimate;
    // A pattern takes no more than is there, so a wrong guess leaves no hole in the room tone.
    let repeating = per_band!(k => (power[k] - steady[k]).within(0.0, FLUCTUATION * expected[k]));
    let has_other = f32::from(settings.method.has(Layer::Other));
    let other = per_band!(k => {
        let noise = (1.0 - speech[k]) * (1.0 - speech[k]) * power[k];
        let excess = (noise - FLUCTUATION * steady[k] - repeating[k]).at_least(0.0);
        // Once there is clearly something else in the cell, the steady noise is held to its mean.
        has_other * (excess + (FLUCTUATION - 1.0) * excess.at_most(steady[k]))
    });
    let scale = per_band!(k => (steady[k] + repeating[k] + other[k]).recip());
    [
        per_band!(k => (steady[k] * scale[k]).at_least(1e-9)),
        per_band!(k => repeating[k] * scale[k]),
        per_band!(k => other[k] * scale[k]),
    ]
}
