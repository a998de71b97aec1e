//! The repeating-pattern paper's method, as printed and in closed form. It allocates.

use ndarray::{Zip, s};
use quietude::learn::period::{pick_period, self_similarity};
use quietude::nmf::TINY;
use quietude::nmf::convolutive::{Shifts, Speech, Target, reconstruct_all, sparse_speech, update_speech};
use realfft::RealFftPlanner;

use crate::Matrix;

/// The paper gives neither λ nor a number of iterations.
pub const LAMBDA: f32 = 0.3;
pub const ITERATIONS: usize = 50;
const CLOSED_FORM_ITERATIONS: usize = 5;
/// The paper asks only that the pattern comes round again.
const REPETITIONS: usize = 2;

/// Eq. 1 and the picker: the period, in frames, of a pattern heard at least `repetitions` times. 1 if nothing peaks.
pub fn period_frames(observed: &Matrix, repetitions: usize) -> usize {
    // As in REPET, the longest quarter of the lags rests on too few frames to count.
    let similarity = self_similarity(observed.pow2().view(), observed.nrows() * 3 / 4, &mut RealFftPlanner::new());
    pick_period(&similarity, 1..=observed.nrows() / repetitions).map_or(1, |period| period.frames.round() as usize)
}

/// The median of each cell over the periods.
pub fn median_period(observed: &Matrix, period: usize) -> Matrix {
    Matrix::from_shape_fn((period, observed.ncols()), |(slice, bin)| {
        let mut values = observed.slice(s![slice..;period, bin]).to_vec();
        values.sort_by(f32::total_cmp);
        values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]).max(TINY)
    })
}

/// Uniformly random cells with this mean.
pub fn random(shape: (usize, usize), mean: f32, rng: &mut fastrand::Rng) -> Matrix {
    Matrix::from_shape_simple_fn(shape, || 2.0 * mean * rng.f32() + TINY)
}

/// A random speech term that starts with half of the spectrogram's magnitude, and the mean of its cells.
pub fn random_speech(observed: &Matrix, rng: &mut fastrand::Rng) -> (Matrix, f32) {
    let mean = 0.5 * observed.mean().unwrap_or(0.0);
    (random(observed.dim(), mean, rng), mean)
}

/// Eqs. 3 to 5 from a random start. Gives S, N and the basis.
pub fn printed(observed: &Matrix, seed: u64) -> [Matrix; 3] {
    let (frames, period) = (observed.nrows(), period_frames(observed, REPETITIONS));
    let rng = &mut fastrand::Rng::with_seed(seed);
    let (mut speech, mean) = random_speech(observed, rng);
    let mut basis = random((period, observed.ncols()), mean, rng);
    let gains = random((1, frames + period - 1), 1.0 / period as f32, rng).into_iter().collect();
    let mut shifts = Shifts { gains, period };
    let mut noise = Matrix::zeros(observed.dim());
    for _ in 0..ITERATIONS {
        let target = Target { observed: observed.view(), trust: None, speech: Speech::Given(speech.view()) };
        target.update_basis(basis.view_mut(), &shifts);
        target.update_gains(basis.view(), &mut shifts);
        noise = reconstruct_all(basis.view(), &shifts, frames);
        update_speech(speech.view_mut(), observed.view(), noise.view(), LAMBDA);
    }
    [speech, noise, basis]
}

/// The same cost, with S at the fixed point of eq. 5 and the basis started from the median. Gives S and N.
pub fn closed_form(observed: &Matrix) -> [Matrix; 2] {
    let (frames, period) = (observed.nrows(), period_frames(observed, REPETITIONS));
    let mut basis = median_period(observed, period);
    // Repetitions start where the median's do; the other gains are small but free to grow.
    let gain = |index: usize| if (index + 1).is_multiple_of(period) { 1.0 } else { 0.1 / period as f32 };
    let mut shifts = Shifts { gains: (0..frames + period - 1).map(gain).collect(), period };
    let target = Target { observed: observed.view(), trust: None, speech: Speech::Sparse(LAMBDA) };
    for _ in 0..CLOSED_FORM_ITERATIONS {
        target.update_basis(basis.view_mut(), &shifts);
        target.update_gains(basis.view(), &mut shifts);
    }
    let noise = reconstruct_all(basis.view(), &shifts, frames);
    [Zip::from(observed).and(&noise).map_collect(|&y, &n| sparse_speech(y, n, LAMBDA)), noise]
}
