//! The guide's four inputs for each band, which do not depend on level. They mirror the trainer's front end.

use crate::dsp::{BANDS, Bands, RunningWeight, per_band};
use crate::math::{Bound, exp, ln, sum};

/// Inputs for each band: loudness, its contrast with the last second, and that contrast's change over 1 and 2 hops.
pub const FEATURES: usize = 4;

/// The running means behind the inputs.
#[derive(Clone)]
pub struct Features {
    level: f32,
    level_weight: RunningWeight,
    mean: Bands,
    mean_weight: RunningWeight,
    earlier: [Bands; 2],
}

impl Default for Features {
    fn default() -> Self {
        let weight = RunningWeight::NEW;
        Self { level: 0.0, level_weight: weight, mean: [0.0; BANDS], mean_weight: weight, earlier: [[0.0; BANDS]; 2] }
    }
}

impl Features {
    /// Takes the next frame's band powers and writes its inputs.
    pub fn next(&mut self, power: &Bands, out: &mut [[f32; FEATURES]]) {
        let loudness = per_band!(k => exp(0.15 * ln(power[k] + 1e-24)));
        self.level += self.level_weight.step(300.0) * (sum(&loudness) / BANDS as f32 - self.level);
        let (level, step, mean) = (self.level, self.mean_weight.step(100.0), &self.mean);
        let log = per_band!(k => ln(loudness[k] + 0.02 * level));
        let mean = per_band!(k => mean[k] + step * (log[k] - mean[k]));
        let contrast = per_band!(k => 3.0 * (log[k] - mean[k]));
        let relative = per_band!(k => (loudness[k] / level).at_most(6.0) - 1.0);
        for (k, out) in out[..BANDS].iter_mut().enumerate() {
            *out = [relative[k], contrast[k], contrast[k] - self.earlier[0][k], contrast[k] - self.earlier[1][k]];
        }
        self.mean = mean;
        self.earlier = [contrast, self.earlier[0]];
    }
}
