//! Fits one gain rule to examples, by Adam.
//!
//! The loss is the guide's: a compressed spectral error that is heavier where speech is lost, plus the logarithm of
//! each mixture's waveform error.

use std::f32::consts::LN_10;

use ndarray::{Array2, aview2};
use rayon::prelude::*;

use super::Mixture;
use crate::dsp::{BANDS, Bands, band_centre_hz, band_widths, per_band};
use crate::math::{Bound, add_dots, add_product, dot, exp, ln, sigmoid, sum, vectorised};
use crate::methods::MAX_RULE_ROWS;
use crate::model::{Rule, knot_curves};

const BATCH_FRAMES: usize = 128;
/// Frames whose gradient one thread sums. It is fixed, so that the result does not depend on the threads.
const SHARD_FRAMES: usize = 32;
const SPECTRAL_WEIGHT: f32 = 6.0;
const WAVEFORM_WEIGHT: f32 = 0.4;
/// The extra weight of an error that loses speech.
const LOSS_OF_SPEECH: f32 = 0.5;

/// One frame's evidence, halved in size by keeping only the upper bits of each value.
pub(super) struct Example {
    evidence: Vec<u16>,
    mixture: usize,
    frame: usize,
}

impl Example {
    pub fn new(evidence: &[Bands], mixture: usize, frame: usize) -> Self {
        let evidence = evidence.as_flattened().iter().map(|value| ((value.to_bits() + 0x8000) >> 16) as u16).collect();
        Self { evidence, mixture, frame }
    }
}

/// A rule's parameters, or their gradient: the hidden layers, then the weights at the knots.
type Parameters = Vec<Array2<f32>>;

fn rule_of(parameters: &Parameters) -> Rule {
    let (knots, layers) = parameters.split_last().expect("there are always knots");
    Rule::new(layers.to_vec(), knots.clone())
}

struct Problem<'a> {
    mixtures: &'a [Mixture],
    emphasis: Bands,
    /// Each mixture's mean waveform error, as last seen.
    errors: Vec<f32>,
}

impl Problem<'_> {
    /// The gradient of one frame's loss in its logits, its spectral loss, and its waveform error.
    fn judge(&self, example: &Example, logits: &Bands) -> (Bands, f32, f32) {
        let Mixture { speech, noisy, cross, .. } = &self.mixtures[example.mixture];
        let [speech, noisy, cross] = [speech, noisy, cross].map(|frames| &frames[example.frame]);
        let (widths, emphasis) = (band_widths(), &self.emphasis);
        let gain = per_band!(k => sigmoid(logits[k]));
        let wanted = per_band!(k => exp(0.15 * ln(speech[k] + 1e-12)));
        let got = per_band!(k => exp(0.15 * ln((gain[k] + 1e-4).powi(2) * noisy[k] + 1e-12)));
        let misaligned =
            per_band!(k => 0.6 * wanted[k] * (1.0 - (cross[k] / (speech[k] * noisy[k] + 1e-20).sqrt()).at_most(1.0)));
        let weight = per_band!(k => if got[k] < wanted[k] { 1.0 + LOSS_OF_SPEECH } else { 1.0 });
        let spectral = per_band!(k => weight[k] * (got[k] - wanted[k]).powi(2) + got[k] * misaligned[k]);
        let waveform = per_band!(k => gain[k] * (gain[k] * noisy[k] - 2.0 * cross[k]) + speech[k]);
        let per_error = WAVEFORM_WEIGHT / LN_10 / (self.errors[example.mixture] + 3e-4) / 961.0;
        let slope = per_band!(k => {
            let spectral = (2.0 * weight[k] * (got[k] - wanted[k]) + misaligned[k]) * 0.3 * got[k] / (gain[k] + 1e-4);
            let waveform = 2.0 * (gain[k] * noisy[k] - cross[k]) * widths[k];
            (emphasis[k] * spectral + per_error * waveform) * gain[k] * (1.0 - gain[k])
        });
        (slope, dot(&spectral, emphasis), dot(&waveform, widths) / 961.0)
    }

    /// The gradient over some examples, and each one's spectral loss and waveform error.
    fn shard(&self, rule: &Rule, examples: &[&Example], is_learning: bool) -> (Parameters, Vec<(f32, f32)>) {
        let (count, weights) = (rule.weights().len(), rule.weights());
        let mut layers: Vec<Vec<f32>> = rule.layers().map(|(layer, _)| vec![0.0; layer.len()]).collect();
        let (mut by_band, mut rows) = (vec![[0.0; BANDS]; count], vec![[0.0; BANDS]; MAX_RULE_ROWS]);
        let (mut slopes, mut scores) = (rows.clone(), Vec::new());
        let first_hidden = rule.layers().next().map_or(count, |(_, first_row)| first_row);
        let transposed: Vec<Vec<f32>> = rule.layers().map(|(layer, _)| layer.t().iter().copied().collect()).collect();
        for example in examples {
            let unpacked = rows.as_flattened_mut().iter_mut().zip(&example.evidence);
            vectorised!(unpacked.for_each(|(value, &bits)| *value = f32::from_bits(u32::from(bits) << 16)));
            let (slope, spectral, waveform) = self.judge(example, &rule.apply(&mut rows));
            scores.push((spectral, waveform));
            if !is_learning {
                continue;
            }
            for (total, row) in by_band.iter_mut().zip(&rows) {
                *total = per_band!(k => total[k] + slope[k] * row[k]);
            }
            for (slopes, weights) in slopes.iter_mut().zip(weights).skip(first_hidden) {
                *slopes = per_band!(k => slope[k] * weights[k]);
            }
            for (((layer, first_row), gradient), transposed) in rule.layers().zip(&mut layers).zip(&transposed).rev() {
                let inputs = first_row - layer.ncols()..first_row;
                let (earlier, own) = slopes.split_at_mut(first_row);
                let own = &mut own[..layer.nrows()];
                for (own, row) in own.iter_mut().zip(&rows[first_row..]) {
                    *own = per_band!(k => if row[k] > 0.0 { own[k] } else { 0.0 });
                }
                add_dots(gradient, own.as_flattened(), rows[inputs.clone()].as_flattened(), BANDS);
                if first_row > first_hidden {
                    add_product(earlier[inputs].as_flattened_mut(), transposed, own.as_flattened(), BANDS);
                }
            }
        }
        let shaped = |(values, (layer, _)): (Vec<f32>, (&Array2<f32>, _))| {
            Array2::from_shape_vec(layer.dim(), values).expect("same size")
        };
        let layers = layers.into_iter().zip(rule.layers()).map(shaped);
        (layers.chain([aview2(&by_band).dot(&knot_curves().t())]).collect(), scores)
    }

    /// Measures every mixture's waveform error again, and gives the loss.
    fn measure(&mut self, rule: &Rule, examples: &[&Example]) -> f32 {
        let scores: Vec<(f32, f32)> =
            examples.par_chunks(1024).flat_map(|part| self.shard(rule, part, false).1).collect();
        let mut totals = vec![(0.0, 0.0f32); self.mixtures.len()];
        for (example, (_, waveform)) in examples.iter().zip(&scores) {
            totals[example.mixture] = (totals[example.mixture].0 + waveform, totals[example.mixture].1 + 1.0);
        }
        self.errors = totals.iter().map(|(total, count)| (total / count.max(1.0)).max(0.0)).collect();
        let spectral = scores.iter().map(|(spectral, _)| spectral).sum::<f32>() / scores.len() as f32;
        spectral
            + WAVEFORM_WEIGHT * self.errors.iter().map(|error| (error + 3e-4).log10()).sum::<f32>()
                / self.errors.len() as f32
    }
}

/// Improves `parameters` for some epochs, telling `progress` how far along it is and the loss. Gives the rule.
pub(super) fn descend(
    mut parameters: Parameters,
    examples: &[Example],
    mixtures: &[Mixture],
    epochs: usize,
    progress: &dyn Fn(f32, f32),
) -> Rule {
    let emphasis: Bands =
        std::array::from_fn(|k| band_widths()[k].sqrt() * (1.0 / (1.0 + (band_centre_hz(k) / 6000.0).powi(2)) + 0.05));
    let emphasis = emphasis.map(|value| value * SPECTRAL_WEIGHT / sum(&emphasis));
    let mut problem = Problem { mixtures, emphasis, errors: vec![1.0; mixtures.len()] };
    let (mut order, mut rng): (Vec<&Example>, _) = (examples.iter().collect(), fastrand::Rng::with_seed(4));
    let mut moments: Vec<_> = parameters.iter().map(|values| (values * 0.0, values * 0.0)).collect();
    let (steps, mut step) = (epochs * order.len().div_ceil(BATCH_FRAMES), 0);
    for epoch in 0..epochs {
        rng.shuffle(&mut order);
        progress(epoch as f32 / epochs as f32, problem.measure(&rule_of(&parameters), &order));
        for batch in order.chunks(BATCH_FRAMES) {
            let rule = rule_of(&parameters);
            let shards: Vec<Parameters> =
                batch.par_chunks(SHARD_FRAMES).map(|shard| problem.shard(&rule, shard, true).0).collect();
            step += 1;
            let peak = if parameters.len() == 1 { 0.03 } else { 0.01 };
            let rate = peak * (step as f32 / 50.0).min(1.0) * (1.0 - step as f32 / steps as f32);
            let unbiased = 1.0 - 0.99f32.powi(step);
            for (index, (values, (mean, square))) in parameters.iter_mut().zip(&mut moments).enumerate() {
                let gradient = shards.iter().fold(&*values * 0.0, |total, shard| total + &shard[index]);
                ndarray::Zip::from(values).and(mean).and(square).and(&gradient).for_each(
                    |value, mean, square, &slope| {
                        *mean = 0.9 * *mean + 0.1 * slope;
                        *square = 0.99 * *square + 0.01 * slope * slope;
                        *value -= rate * *mean / ((*square / unbiased).sqrt() + 1e-6);
                    },
                );
            }
        }
    }
    let rule = rule_of(&parameters);
    progress(1.0, problem.measure(&rule, &order));
    rule
}
