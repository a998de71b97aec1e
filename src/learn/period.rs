//! The repeating period, from the autocorrelation of a spectrogram.

use std::ops::RangeInclusive;

use ndarray::ArrayView2;
use realfft::RealFftPlanner;

use crate::dsp::HOPS_PER_SECOND;
use crate::math::{dot, sum, vectorised};

/// Multiples of a period that count towards its score.
const MULTIPLES: usize = 8;
/// A multiple of the true period scores as well as it does, so a shorter lag wins from this share of the best score.
const SHORTER_WINS: f32 = 0.85;

/// Eq. 1 of the repeating-pattern paper, with the lag over frames and the mean over frequencies, for lags below
/// `lags`, scaled to start at 1. `values` has one frame to a row.
pub fn self_similarity(values: ArrayView2<f32>, lags: usize, planner: &mut RealFftPlanner<f32>) -> Vec<f32> {
    weighted_similarity(values, lags, Weighting::Even, planner)
}

/// How much each band counts in the mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weighting {
    Even,
    /// By how far its variation is gathered in a few rates, so that one band of beeps shows among many of speech.
    Lines,
}

pub(super) fn weighted_similarity(
    values: ArrayView2<f32>,
    lags: usize,
    weighting: Weighting,
    planner: &mut RealFftPlanner<f32>,
) -> Vec<f32> {
    let frames = values.nrows();
    let length = (frames + lags).next_multiple_of(256);
    let (forward, inverse) = (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
    let (mut signal, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
    let (mut total, mut scratch) = (forward.make_output_vec(), forward.make_scratch_vec());
    let mut power = vec![0.0; spectrum.len()];
    for band in values.columns() {
        signal.fill(0.0);
        signal.iter_mut().zip(band).for_each(|(out, value)| *out = *value);
        forward.process_with_scratch(&mut signal, &mut spectrum, &mut scratch).expect("buffers come from the plan");
        vectorised!(power.iter_mut().zip(&spectrum).for_each(|(power, bin)| *power = bin.norm_sqr()));
        let weight = if weighting == Weighting::Even { 1.0 } else { peakiness(&power).powi(2) };
        vectorised!(total.iter_mut().zip(&power).for_each(|(total, power)| total.re += weight * power));
    }
    inverse.process(&mut total, &mut signal).expect("the spectrum is real");
    let first = (signal[0] / frames as f32).max(f32::MIN_POSITIVE);
    (0..lags.min(frames)).map(|lag| signal[lag] / (frames - lag) as f32 / first).collect()
}

/// The mean square of a spectrum over its squared mean, from 1 Hz up: slower changes are sentences.
fn peakiness(power: &[f32]) -> f32 {
    let fast = &power[2 * power.len() / HOPS_PER_SECOND..];
    dot(fast, fast) * fast.len() as f32 / (sum(fast).powi(2) + 1e-6)
}

/// A period and how far its peaks stand out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    /// The period, to a fraction of a frame.
    pub frames: f32,
    /// The mean height of the peaks at its multiples, above their neighbourhoods.
    pub height: f32,
}

/// Where the peak at `index` lies between its neighbours, from -0.5 to 0.5.
pub(super) fn peak_offset(values: &[f32], index: usize) -> f32 {
    let (Some(before), Some(after)) = (index.checked_sub(1).map(|index| values[index]), values.get(index + 1)) else {
        return 0.0;
    };
    let curve = before - 2.0 * values[index] + after;
    if curve < 0.0 { (0.5 * (before - after) / curve).clamp(-0.5, 0.5) } else { 0.0 }
}

/// REPET's picker (Rafii and Pardo, 2013): the lag whose multiples stand highest above their neighbourhoods.
/// It answers for any signal with a peak in range, so a caller must test whether the answer is real.
pub fn pick_period(similarity: &[f32], lags: RangeInclusive<usize>) -> Option<Period> {
    let is_peak = |&lag: &usize| {
        lag > 0 && lag + 1 < similarity.len() && similarity[lag] >= similarity[lag - 1].max(similarity[lag + 1])
    };
    let candidates: Vec<Period> = lags.filter(is_peak).map(|lag| follow_multiples(similarity, lag)).collect();
    let best = candidates.iter().map(|period| period.height).reduce(f32::max)?;
    candidates.into_iter().find(|period| period.height >= best.min(SHORTER_WINS * best))
}

/// Each multiple refines the period, and so says where to look for the next.
fn follow_multiples(similarity: &[f32], lag: usize) -> Period {
    let (mut frames, mut heights, mut count) = (lag as f32, 0.0, 0);
    let (slack, reach) = (if lag < 16 { 1 } else { 2 }, lag / 2);
    while count < MULTIPLES {
        let centre = (frames * (count + 1) as f32).round() as usize;
        if count > 0 && centre + slack + 1 >= similarity.len() {
            break;
        }
        let near = if count == 0 { lag..=lag } else { centre - slack..=centre + slack };
        let peak = near.max_by(|&a, &b| similarity[a].total_cmp(&similarity[b])).unwrap_or(centre);
        let around = &similarity[peak - reach..(peak + reach + 1).min(similarity.len())];
        heights += similarity[peak] - around.iter().sum::<f32>() / around.len() as f32;
        count += 1;
        frames = (peak as f32 + peak_offset(similarity, peak)) / count as f32;
    }
    Period { frames, height: heights / count as f32 }
}
