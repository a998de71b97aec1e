//! One convolutive basis plus a sparse speech term (Li, Zhang, Sun, Min and Yang). These rules allocate.
//!
//! Frame `t` is modelled as a weighted sum of the basis's slices. In the paper the weights are shifts of one gain
//! row, [`Shifts`]. Live they follow a phase that may drift, so that only two slices are placed in each frame.

use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use super::TINY;
use crate::math::{Bound, dot, vectorised};

/// Which slices of the basis sound in each frame.
pub trait Placement {
    /// Each slice in `frame`, with its weight.
    fn slices(&self, frame: usize) -> impl Iterator<Item = (usize, f32)>;
}

/// The paper's gain row H. It starts `period - 1` frames early, so that a first partial period can be modelled.
pub struct Shifts {
    /// The gain of a repetition that starts at each frame.
    pub gains: Vec<f32>,
    /// Slices in the basis.
    pub period: usize,
}

impl Placement for Shifts {
    fn slices(&self, frame: usize) -> impl Iterator<Item = (usize, f32)> {
        self.gains[frame..frame + self.period].iter().rev().copied().enumerate()
    }
}

/// How a cell's ratio Y / N counts, where N is the basis's reconstruction.
#[derive(Clone, Copy, Debug)]
pub enum Speech<'a> {
    /// The speech term S is given, as in the printed eqs. 3 and 4: the ratio is Y / (N + S).
    Given(ArrayView2<'a, f32>),
    /// S is at the fixed point of eq. 5 for this λ, max(Y / (1 + λ) - N, 0): the ratio is min(Y / N, 1 + λ).
    Sparse(f32),
    /// Cells whose ratio is above this limit are speech, and left out. It lacks the low bias of `Sparse`.
    Above(f32),
}

/// A spectrogram to fit, one frame to a row, in standard layout.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// Y.
    pub observed: ArrayView2<'a, f32>,
    /// How far each cell can be trusted to be noise; all of them fully, if absent.
    pub trust: Option<ArrayView2<'a, f32>>,
    /// The speech term.
    pub speech: Speech<'a>,
}

fn row<'a>(matrix: &'a ArrayView2<f32>, index: usize) -> &'a [f32] {
    let cells = matrix.as_slice().expect("spectrograms and bases are in standard layout");
    &cells[index * matrix.ncols()..][..matrix.ncols()]
}

fn add_scaled(sum: &mut [f32], scale: f32, values: &[f32]) {
    vectorised!({
        for (sum, value) in sum.iter_mut().zip(values) {
            *sum += scale * value;
        }
    });
}

/// Writes N for one frame.
pub fn reconstruct(basis: ArrayView2<f32>, placement: &impl Placement, frame: usize, noise: &mut [f32]) {
    noise.fill(TINY);
    for (slice, weight) in placement.slices(frame) {
        add_scaled(noise, weight, row(&basis, slice));
    }
}

impl Target<'_> {
    /// Calls `each` with every frame's weighted ratio and its weights.
    fn for_each_ratio(
        &self,
        basis: ArrayView2<f32>,
        placement: &impl Placement,
        mut each: impl FnMut(usize, &[f32], &[f32]),
    ) {
        let (mut ratio, mut weight) = (vec![0.0; basis.ncols()], vec![1.0; basis.ncols()]);
        let (clip, gate) = match self.speech {
            Speech::Given(_) => (1e9, f32::MAX),
            Speech::Sparse(lambda) => (1.0 + lambda, f32::MAX),
            Speech::Above(limit) => (2.0 * limit, limit),
        };
        for frame in 0..self.observed.nrows() {
            reconstruct(basis, placement, frame, &mut ratio);
            if let Speech::Given(speech) = &self.speech {
                add_scaled(&mut ratio, 1.0, row(speech, frame));
            }
            match &self.trust {
                Some(trust) => weight.copy_from_slice(row(trust, frame)),
                None => weight.fill(1.0),
            }
            let observed = row(&self.observed, frame);
            vectorised!({
                for ((ratio, weight), y) in ratio.iter_mut().zip(&mut weight).zip(observed) {
                    let plain = (y / *ratio).at_most(clip);
                    *weight = if plain > gate { 0.0 } else { *weight };
                    *ratio = plain * *weight;
                }
            });
            each(frame, &ratio, &weight);
        }
    }

    /// Eq. 3, with Y divided by the model: one update of every slice of the basis.
    pub fn update_basis(&self, mut basis: ArrayViewMut2<f32>, placement: &impl Placement) {
        let width = basis.ncols();
        let (mut above, mut below) = (vec![TINY; basis.len()], vec![TINY; basis.len()]);
        self.for_each_ratio(basis.view(), placement, |frame, ratio, weight| {
            for (slice, gain) in placement.slices(frame) {
                add_scaled(&mut above[slice * width..][..width], gain, ratio);
                add_scaled(&mut below[slice * width..][..width], gain, weight);
            }
        });
        for ((value, above), below) in basis.iter_mut().zip(above).zip(below) {
            *value = (*value * (above / below)).at_least(TINY);
        }
    }

    /// Eq. 4, with its numerator and its denominator each summed over the shifts: one update of the gain row.
    pub fn update_gains(&self, basis: ArrayView2<f32>, shifts: &mut Shifts) {
        let (mut above, mut below) = (vec![TINY; shifts.gains.len()], vec![TINY; shifts.gains.len()]);
        self.for_each_ratio(basis, shifts, |frame, ratio, weight| {
            for slice in 0..shifts.period {
                let start = frame + shifts.period - 1 - slice;
                above[start] += dot(row(&basis, slice), ratio);
                below[start] += dot(row(&basis, slice), weight);
            }
        });
        for ((gain, above), below) in shifts.gains.iter_mut().zip(above).zip(below) {
            *gain = (*gain * (above / below)).at_least(TINY);
        }
    }
}

/// N for every frame.
pub fn reconstruct_all(basis: ArrayView2<f32>, placement: &impl Placement, frames: usize) -> Array2<f32> {
    let mut noise = Array2::zeros((frames, basis.ncols()));
    for (frame, mut row) in noise.rows_mut().into_iter().enumerate() {
        reconstruct(basis, placement, frame, row.as_slice_mut().expect("a new array's rows are contiguous"));
    }
    noise
}

/// Eq. 5: one update of the speech term, given the reconstruction `noise`.
pub fn update_speech(speech: ArrayViewMut2<f32>, observed: ArrayView2<f32>, noise: ArrayView2<f32>, lambda: f32) {
    ndarray::Zip::from(speech).and(observed).and(noise).for_each(|s, y, n| {
        *s = (*s * y / ((1.0 + lambda) * (*s + n))).at_least(TINY);
    });
}

/// The fixed point of eq. 5 for one cell's magnitudes.
#[inline(always)]
pub fn sparse_speech(observed: f32, noise: f32, lambda: f32) -> f32 {
    (observed / (1.0 + lambda) - noise).at_least(0.0)
}
