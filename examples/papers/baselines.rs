//! The two methods that the repeating-pattern paper compares itself with. Each gives S and N, and allocates.

use quietude::nmf::convolutive::update_speech;
use quietude::nmf::{Part, normalise, solve_step, update_atoms};

use crate::repeating::{ITERATIONS, LAMBDA, median_period, period_frames, random, random_speech};
use crate::{Matrix, cells, cells_mut};

/// A median needs three periods to outvote speech in one.
const REPET_REPETITIONS: usize = 3;
const SLNMF_RANK: usize = 2;

/// REPET (Rafii and Pardo, 2013): the noise is the median over the periods, but never more than was heard.
pub fn repet(observed: &Matrix) -> [Matrix; 2] {
    let period = period_frames(observed, REPET_REPETITIONS);
    let median = median_period(observed, period);
    let noise = Matrix::from_shape_fn(observed.dim(), |(t, bin)| median[(t % period, bin)].min(observed[(t, bin)]));
    [observed - &noise, noise]
}

/// Sparse and low-rank NMF (Sun, Li, Gemmeke and Zhang, 2015): the cost of eq. 2 with plain atoms for the basis.
pub fn slnmf(observed: &Matrix, seed: u64) -> [Matrix; 2] {
    let ((frames, bins), rng) = (observed.dim(), &mut fastrand::Rng::with_seed(seed));
    let (mut speech, mean) = random_speech(observed, rng);
    let mut atoms = random((SLNMF_RANK, bins), 1.0, rng);
    cells_mut(&mut atoms).chunks_exact_mut(bins).for_each(normalise);
    let mut activations = random((frames, SLNMF_RANK), mean * (bins as f32 / SLNMF_RANK as f32), rng);
    for _ in 0..ITERATIONS {
        let (before, mut ratio) = (activations.clone(), speech.clone());
        let part = Part { atoms: cells(&atoms), activations: cells_mut(&mut activations), penalty: 0.0 };
        solve_step(cells(observed), cells_mut(&mut ratio), &mut [part], bins, bins);
        update_atoms(cells_mut(&mut atoms), before.view(), cells(&ratio));
        update_speech(speech.view_mut(), observed.view(), activations.dot(&atoms).view(), LAMBDA);
    }
    [speech, activations.dot(&atoms)]
}
