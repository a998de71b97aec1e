//! Follows a pattern's phase and gain.
//!
//! The phase is a forward filter over the pattern's slices. It normally moves one slice a hop, may slip by one as
//! the period drifts, and may jump, so it finds its place again after a seek or a restart of the noise.

use crate::dsp::{BANDS, Bands, COARSE_BANDS, Coarse, coarsen, per_band};
use crate::math::{Bound, add_dots, dot, exp, sum, tabulate, vectorised};
use crate::model::{MAX_PERIOD_FRAMES, Pattern};

const SLIP: f32 = 0.03;
const JUMP: f32 = 1e-6;
/// The most that one frame can count against a slice, so that a jump takes several frames of evidence.
const MOST_COST: f32 = 3.0;
/// Scales costs to log likelihoods. Frames overlap and bands are related, so it is well below 1.
const SHARPNESS: f32 = 0.25;
/// Slices that are scored at a time.
const CHUNK: usize = 16;

pub(super) struct Phase {
    belief: [f32; MAX_PERIOD_FRAMES],
    gain: f32,
    /// A running mean of how much the pattern has to say about its gain.
    usual_weight: f32,
    /// A running mean of how sure the phase is.
    certainty: f32,
}

impl Phase {
    pub const UNKNOWN: Self = Self { belief: [1.0; _], gain: 1.0, usual_weight: 0.0, certainty: 0.0 };

    /// Starts on a new pattern, which was at `slice` `frames_ago`.
    pub fn start(&mut self, pattern: &Pattern, slice: f32, frames_ago: f32) {
        let count = pattern.frames.len();
        let centre = (slice + frames_ago * count as f32 / pattern.period_frames).rem_euclid(count as f32) as usize;
        self.belief.fill(0.0);
        for (offset, share) in [0.1, 0.4, 0.4, 0.1].into_iter().enumerate() {
            self.belief[(centre + count - 1 + offset) % count] += share;
        }
        self.certainty = self.certainty.max(0.5);
    }

    /// Takes one frame with the other noise that is expected in it, and gives the pattern's power and its trust.
    pub fn follow(&mut self, pattern: &Pattern, power: &Bands, under: &Bands, known_bands: usize) -> (Bands, f32) {
        let count = pattern.frames.len();
        self.advance(count, count as f32 / pattern.period_frames - 1.0);
        self.weigh(&pattern.outline, &coarsen(power), &coarsen(under), known_bands);
        let belief = &self.belief[..count];
        let best = (0..count).fold(0, |best, slice| if belief[slice] > belief[best] { slice } else { best });
        let (mut expected, mut mass) = ([0.0; BANDS], 0.0);
        for slice in (0..5.min(count)).map(|offset| (best + count + offset - 5.min(count) / 2) % count) {
            let (frame, share) = (&pattern.frames[slice], belief[slice]);
            expected = per_band!(k => expected[k] + share * frame[k] * frame[k]);
            mass += share;
        }
        self.certainty += 0.05 * (mass - self.certainty);
        let scale = self.gain / mass;
        let expected = per_band!(k => if k < known_bands { scale * expected[k] } else { 0.0 });
        self.follow_gain(&expected, power, under);
        (expected, pattern.confidence * self.certainty)
    }

    fn advance(&mut self, count: usize, haste: f32) {
        let (stay, skip) = (SLIP + (-haste).max(0.0), SLIP + haste.max(0.0));
        let mut before = [0.0; MAX_PERIOD_FRAMES + 2];
        before[..2].copy_from_slice(&self.belief[count - 2..count]);
        before[2..count + 2].copy_from_slice(&self.belief[..count]);
        let anywhere = JUMP / count as f32;
        self.belief = tabulate!(MAX_PERIOD_FRAMES, k => {
            skip * before[k] + (1.0 - stay - skip) * before[k + 1] + stay * before[k + 2] + anywhere
        });
    }

    /// Speech only adds, so a band above the pattern costs little and a band below it costs much.
    fn weigh(&mut self, outline: &[Coarse], heard: &Coarse, under: &Coarse, known_bands: usize) {
        let (mut costs, gain) = ([0.0; MAX_PERIOD_FRAMES], self.gain);
        let inverse = tabulate!(COARSE_BANDS, k => heard[k].recip());
        // A profile from a higher rate has bands that this audio lacks.
        let sharpness = tabulate!(COARSE_BANDS, k => if 4 * k < known_bands { SHARPNESS } else { 0.0 });
        let mut cells = [[0.0; COARSE_BANDS]; CHUNK];
        for (costs, outline) in costs.chunks_mut(CHUNK).zip(outline.chunks(CHUNK)) {
            vectorised!({
                for (cells, slice) in cells.iter_mut().zip(outline) {
                    for k in 0..COARSE_BANDS {
                        let excess = rough_ln((under[k] + gain * slice[k]) * inverse[k]).within(-1.4, 3.5);
                        cells[k] = excess * excess;
                    }
                }
            });
            add_dots(&mut costs[..outline.len()], &sharpness, cells[..outline.len()].as_flattened(), COARSE_BANDS);
        }
        let belief = &mut self.belief[..outline.len()];
        let least = costs[..outline.len()].iter().fold(f32::MAX, |least, &cost| cost.at_most(least));
        vectorised!({
            for (belief, cost) in belief.iter_mut().zip(&costs) {
                *belief *= exp((least - cost).at_least(-MOST_COST));
            }
        });
        let scale = sum(belief).recip();
        belief.iter_mut().for_each(|belief| *belief *= scale);
    }

    /// The paper's eq. 4 for the one repetition that sounds, damped. Loud cells and loud slices count the most.
    fn follow_gain(&mut self, expected: &Bands, power: &Bands, under: &Bands) {
        let gain = self.gain;
        let owned = per_band!(k => (expected[k] / gain).sqrt() * expected[k] / (expected[k] + under[k]));
        let ratio = per_band!(k => (power[k] / (expected[k] + under[k])).at_most(2.0).sqrt());
        let weight = sum(&owned) + 1e-20;
        self.usual_weight += 0.01 * (weight - self.usual_weight);
        // Noise of the expected power has a mean clipped ratio of 0.85.
        let error = (dot(&owned, &ratio) - 0.85 * weight) / self.usual_weight.max(0.5 * weight);
        self.gain = (gain * exp(0.08 * error) + 0.002 * (1.0 - gain)).within(1e-3, 1.2);
    }
}

/// A logarithm within 0.03, read off the number's bits.
#[inline(always)]
fn rough_ln(x: f32) -> f32 {
    x.to_bits().cast_signed() as f32 * (std::f32::consts::LN_2 / (1 << 23) as f32) - 88.0
}
