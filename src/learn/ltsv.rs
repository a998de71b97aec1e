//! Long-term signal variability and its histogram (Papadopoulos, Vaz and Narayanan, eq. 1), at any size.

use ndarray::ArrayView2;

use crate::math::{Bound, ln, vectorised};
use crate::model::{HISTOGRAM_BINS, Histogram};

/// Frames that each band's entropy is taken over: the paper's R.
const ENTROPY_FRAMES: usize = 30;
const SMOOTHING_FRAMES: usize = 20;
/// LTSV spans decades, so its logarithm is binned, between these edges.
const EDGES_LN: (f32, f32) = (-7.5, 0.5);
/// On the product's grid, the bands that LTSV looks at: 100 Hz to 3.3 kHz, which every rate has.
pub const LTSV_BANDS: std::ops::Range<usize> = 4..132;

/// LTSV for each frame that has R - 1 frames before it. `power` has one frame to a row.
pub fn variability(power: ArrayView2<f32>) -> Vec<f32> {
    let (width, scale) = (power.ncols(), power.mean().map_or(0.0, |mean| mean.max(1e-30).recip()));
    let cells: Vec<f32> = power.iter().map(|power| power * scale + 1e-9).collect();
    let mut weighted = cells.clone();
    vectorised!(weighted.iter_mut().for_each(|cell| *cell *= ln(*cell)));
    // The entropy of S / ΣS is ln ΣS - Σ(S ln S) / ΣS. The running sums are f64 because a loud frame leaves them too.
    let (mut totals, mut weighted_totals, mut entropy) = (vec![0.0f64; width], vec![0.0f64; width], vec![0.0; width]);
    let mut values = Vec::new();
    for frame in 0..power.nrows() {
        let leaving = frame.checked_sub(ENTROPY_FRAMES).map(|frame| (frame, -1.0));
        for (frame, sign) in std::iter::once((frame, 1.0)).chain(leaving) {
            for (totals, cells) in [(&mut totals, &cells), (&mut weighted_totals, &weighted)] {
                let row = &cells[frame * width..][..width];
                vectorised!(totals.iter_mut().zip(row).for_each(|(total, &cell)| *total += sign * f64::from(cell)));
            }
        }
        if frame + 1 >= ENTROPY_FRAMES {
            vectorised!({
                for ((entropy, &total), &weighted) in entropy.iter_mut().zip(&totals).zip(&weighted_totals) {
                    let total = (total as f32).at_least(1e-9);
                    *entropy = ln(total) - weighted as f32 / total;
                }
            });
            let mean = crate::math::sum(&entropy) / width as f32;
            entropy.iter_mut().for_each(|entropy| *entropy -= mean);
            values.push(crate::math::dot(&entropy, &entropy) / width as f32);
        }
    }
    values
}

/// The histogram of smoothed LTSV, or nothing for less than half a second. No bin is empty, so KL stays finite.
pub fn histogram(power: ArrayView2<f32>) -> Option<Histogram> {
    let values = variability(power);
    if values.len() < SMOOTHING_FRAMES {
        return None;
    }
    let mut counts = [0.0; HISTOGRAM_BINS];
    for run in values.windows(SMOOTHING_FRAMES) {
        let place =
            (ln(run.iter().sum::<f32>() / SMOOTHING_FRAMES as f32 + 1e-12) - EDGES_LN.0) / (EDGES_LN.1 - EDGES_LN.0);
        counts[((place * HISTOGRAM_BINS as f32) as usize).min(HISTOGRAM_BINS - 1)] += 1.0;
    }
    let blurred: Histogram = std::array::from_fn(|bin| {
        let near = bin.saturating_sub(4)..(bin + 5).min(HISTOGRAM_BINS);
        near.map(|other| counts[other] * (5 - bin.abs_diff(other)) as f32).sum::<f32>() + 0.002 * values.len() as f32
    });
    let total: f32 = blurred.iter().sum();
    Some(blurred.map(|count| (count / total).ln()))
}
