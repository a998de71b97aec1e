//! Finds repeating patterns above a steady bed, and refuses those that are chance or speech.

use ndarray::aview2;
use realfft::RealFftPlanner;

use super::Window;
use super::cycle::Cycle;
use super::period::{Weighting, pick_period, weighted_similarity};
use super::robust::{quantile, refine};
use crate::dsp::{BANDS, Bands, COARSE_BANDS, Coarse, Combs, coarsen, per_band};
use crate::math::{Bound, dot, exp, ln, sum, tabulate, vectorised};
use crate::model::{MAX_PATTERNS, MAX_PERIOD_FRAMES, Pattern};
use crate::nmf::convolutive::reconstruct;

const SHORTEST_PERIOD_FRAMES: usize = 8;
const LEAST_REPETITIONS: f32 = 2.0;
/// A phrase may be said twice, so a pattern that was heard less often than this must be very exact.
const USUAL_REPETITIONS: f32 = 2.8;
const LEAST_PEAK_HEIGHT: f32 = 0.03;
/// A longer period fits the hops a little better by chance, so it must be clearly better to win.
const LONGER_MUST_GAIN: f32 = 1.25;

/// A pattern, and its slice in each frame of the window.
pub(super) struct Found {
    pub pattern: Pattern,
    pub phases: Vec<f32>,
}

/// Whether the window is long enough to confirm a period.
pub(super) fn can_judge(window: Window, period_frames: f32) -> bool {
    window.len() as f32 > (USUAL_REPETITIONS + 0.5) * period_frames
}

/// Up to two patterns. The second is sought in what the first leaves.
pub(super) fn find(window: Window, bed: &Bands, guided: bool, planner: &mut RealFftPlanner<f32>) -> Vec<Found> {
    let (mut found, mut rest): (Vec<Found>, Vec<Bands>) = (Vec::new(), Vec::new());
    let mut features = features(window, bed);
    while let Some(cycle) = find_cycle(&features, planner) {
        let window = if found.is_empty() { window } else { Window { power: &rest, ..window } };
        let repetition = cycle.repetition(&features);
        let confidence = confidence(repetition);
        let is_new = found.iter().all(|first| !is_multiple(first.pattern.period_frames, cycle.period_frames));
        if confidence < least_confidence(window, &cycle) || !is_new {
            break;
        }
        let basis = fit_basis(window, &cycle, bed, &repetition);
        if if guided { guide_hears_speech(window, &cycle, &basis) } else { is_voiced(window, &cycle, &basis, bed) } {
            break;
        }
        let frames = basis.iter().map(|slice| per_band!(k => slice[k].sqrt())).collect();
        let pattern = Pattern::new(frames, cycle.period_frames, confidence);
        found.push(Found { pattern, phases: cycle.phases.clone() });
        if found.len() == MAX_PATTERNS {
            break;
        }
        rest = without(window, &cycle, &basis, bed);
        cycle.remove_from(&mut features);
    }
    found
}

/// Log levels above the bed, with zero mean. Bands that vary much count less, since speech is what varies most.
fn features(window: Window, bed: &Bands) -> Vec<Coarse> {
    let bed = coarsen(bed);
    let level = |(power, trust): (&Bands, &Bands)| {
        let heard = coarsen(&per_band!(k => power[k] * (0.05 + trust[k])));
        tabulate!(COARSE_BANDS, k => ln(1.0 + (heard[k] / bed[k]).at_most(1e5)))
    };
    let mut features: Vec<Coarse> = window.power.iter().zip(window.trust).map(level).collect();
    let (mut total, mut squares, count) = ([0.0; COARSE_BANDS], [0.0; COARSE_BANDS], features.len() as f32);
    vectorised!({
        for row in &features {
            for k in 0..COARSE_BANDS {
                total[k] += row[k];
                squares[k] += row[k] * row[k];
            }
        }
        let mean = total.map(|total| total / count);
        let scale: Coarse = std::array::from_fn(|k| (squares[k] / count - mean[k] * mean[k] + 0.3).sqrt().recip());
        for row in &mut features {
            for k in 0..COARSE_BANDS {
                row[k] = (row[k] - mean[k]) * scale[k];
            }
        }
    });
    features
}

fn find_cycle(features: &[Coarse], planner: &mut RealFftPlanner<f32>) -> Option<Cycle> {
    let longest = ((features.len() as f32 / LEAST_REPETITIONS) as usize).min(MAX_PERIOD_FRAMES - 2);
    let similarity = weighted_similarity(aview2(features), features.len() * 2 / 3, Weighting::Lines, planner);
    let period = pick_period(&similarity, SHORTEST_PERIOD_FRAMES..=longest)?;
    if period.height < LEAST_PEAK_HEIGHT {
        return None;
    }
    // The picker may have found a multiple of the period, or one beat of a bar. The true one predicts best.
    let relatives = (1..=8)
        .rev()
        .map(|parts| period.frames / parts as f32)
        .chain([2.0, 3.0, 4.0].map(|times| times * period.frames));
    let possible =
        relatives.filter(|frames| (SHORTEST_PERIOD_FRAMES - 1..=longest + 1).contains(&(frames.round() as usize)));
    let scored = possible.map(|frames| Cycle::even(features.len(), frames)).map(|cycle| {
        let explained: f32 = cycle.repetition(features).iter().map(|repetition| repetition.max(0.0).powi(4)).sum();
        (explained, cycle)
    });
    let (_, mut cycle) =
        scored.reduce(|best, longer| if longer.0 > LONGER_MUST_GAIN * best.0 { longer } else { best })?;
    cycle.align(features);
    cycle.align(features);
    Some(cycle)
}

/// The repetition of the clearest groups of bands. Two weigh as much as eight, because a beep fills only one or two.
fn confidence(mut repetition: Coarse) -> f32 {
    repetition.sort_by(|a, b| b.total_cmp(a));
    (sum(&repetition[..2]) / 4.0 + sum(&repetition[..8]) / 16.0).within(0.0, 1.0)
}

/// Chance correlations shrink with the root of the window's length.
fn least_confidence(window: Window, cycle: &Cycle) -> f32 {
    let frames = window.len() as f32;
    (0.25 + 6.0 / frames.sqrt()).max(if frames < USUAL_REPETITIONS * cycle.period_frames { 0.75 } else { 0.0 })
}

/// Whether two periods belong to one noise.
pub(super) fn is_multiple(first: f32, second: f32) -> bool {
    let ratio = first.max(second) / first.min(second);
    (ratio / ratio.round() - 1.0).abs() < 0.015
}

/// The basis as powers above the bed. It starts from a low median over the periods, and keeps only the bands that
/// repeat and the cells that stand out of the bed by more than chance.
fn fit_basis(window: Window, cycle: &Cycle, bed: &Bands, repetition: &Coarse) -> Vec<Bands> {
    let mut frames_of = vec![Vec::new(); cycle.slices];
    (0..window.len()).for_each(|frame| frames_of[cycle.nearest(frame)].push(frame));
    let mut basis: Vec<Bands> = frames_of.iter().map(|frames| quantile(window, frames, 0.45)).collect();
    basis.iter_mut().for_each(|slice| *slice = per_band!(k => slice[k].at_least(bed[k])));
    refine(&mut basis, window, cycle, 2);
    let chance = 1.0 + 2.0 * (cycle.slices as f32 / window.len() as f32).sqrt();
    let repeats: Bands = std::array::from_fn(|band| (repetition[band / 4] * 5.0 - 0.25).within(0.0, 1.0));
    for slice in &mut basis {
        // A band that hardly repeats shrinks in dB, since speech that leaked into it can be far above the bed.
        let height = per_band!(k => exp(repeats[k] * ln(slice[k] / bed[k])));
        *slice = per_band!(k => if height[k] > chance { (height[k] - 1.0) * bed[k] } else { 0.0 });
    }
    basis
}

/// Whether the guide hears speech in most of the pattern, in every period: a looped line.
fn guide_hears_speech(window: Window, cycle: &Cycle, basis: &[Bands]) -> bool {
    let (mut noise, mut total) = (0.0, 0.0);
    for (frame, trust) in window.trust.iter().enumerate() {
        let slice = &basis[cycle.nearest(frame)];
        noise += dot(slice, trust);
        total += sum(slice);
    }
    noise <= 0.2 * total
}

/// Whether a pattern as long as a word is a voice: its loud frames have a speaking pitch, and more so than its
/// quiet ones. Speech over a true pattern is as likely in one as in the other.
fn is_voiced(window: Window, cycle: &Cycle, basis: &[Bands], bed: &Bands) -> bool {
    if basis.len() < 30 {
        return false;
    }
    let loudness: Vec<f32> = basis.iter().map(|slice| sum(slice).sqrt()).collect();
    let (mut plain, mut count, mut loud, mut weight) = (0.0, 0.0, 0.0, f32::MIN_POSITIVE);
    for frame in window.sounding().step_by(window.len().div_ceil(120)) {
        let strength = Combs::shared().measure(&window.power[frame], bed).strength;
        (plain, count) = (plain + strength, count + 1.0);
        loud += loudness[cycle.nearest(frame)] * strength;
        weight += loudness[cycle.nearest(frame)];
    }
    loud / weight > 0.4f32.max(plain / count + 0.04)
}

fn without(window: Window, cycle: &Cycle, basis: &[Bands], bed: &Bands) -> Vec<Bands> {
    let mut noise = [0.0; BANDS];
    let rest = |(frame, power): (usize, &Bands)| {
        reconstruct(aview2(basis), cycle, frame, &mut noise);
        per_band!(k => (power[k] - 2.0 * noise[k]).at_least(power[k].at_most(bed[k])))
    };
    window.power.iter().enumerate().map(rest).collect()
}
