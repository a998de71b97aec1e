//! NMF over dictionaries of unit-sum atoms (Papadopoulos, Vaz and Narayanan).

use ndarray::{Array2, ArrayView2};

use super::TINY;
use crate::math::{Bound, add_dots, add_product, sum, vectorised};

/// One dictionary's share of a model.
pub struct Part<'a> {
    /// Atoms, each summing to 1.
    pub atoms: &'a [f32],
    /// For each frame, one activation for each atom.
    pub activations: &'a mut [f32],
    /// The weight of the L1 penalty on these activations.
    pub penalty: f32,
}

impl Part<'_> {
    /// Adds this part's reconstruction to `model`, whose rows are `width` long.
    pub fn add_to(&self, model: &mut [f32], width: usize) {
        add_product(model, self.activations, self.atoms, width);
    }
}

/// One update of every activation (eq. 4, with its ratio read as V / WH). It does not allocate.
///
/// `model` comes in holding any fixed term of the model and leaves holding the ratio V / WH, for [`update_atoms`].
/// Only the first `known` of each row's `width` columns were observed; the others take no side.
pub fn solve_step(observed: &[f32], model: &mut [f32], parts: &mut [Part], width: usize, known: usize) {
    /// Activations updated at a time, from a buffer on the stack.
    const CHUNK: usize = 1024;
    for part in parts.iter() {
        part.add_to(model, width);
    }
    for (model, observed) in model.chunks_exact_mut(width).zip(observed.chunks_exact(width)) {
        vectorised!({
            for (cell, y) in model.iter_mut().zip(observed) {
                *cell = (y / cell.at_least(TINY)).at_most(1e9);
            }
        });
        model[known..].fill(1.0);
    }
    for part in parts.iter_mut().filter(|part| !part.atoms.is_empty()) {
        let atoms = part.atoms.len() / width;
        let (frames, scale) = ((CHUNK / atoms).max(1), (1.0 + part.penalty).recip());
        for (activations, ratio) in part.activations.chunks_mut(frames * atoms).zip(model.chunks(frames * width)) {
            for (activations, atoms) in activations.chunks_mut(CHUNK).zip(part.atoms.chunks(CHUNK * width)) {
                let mut support = [0.0; CHUNK];
                add_dots(&mut support[..activations.len()], ratio, atoms, width);
                for (activation, support) in activations.iter_mut().zip(support) {
                    *activation = (*activation * support * scale).at_least(TINY);
                }
            }
        }
    }
}

/// One update of the atoms, from the ratio that [`solve_step`] left and the activations that it started with.
/// Together they are one EM step, so the cost falls. It allocates.
pub fn update_atoms(atoms: &mut [f32], activations: ArrayView2<f32>, ratio: &[f32]) {
    let width = atoms.len() / activations.ncols();
    let by_atom: Vec<f32> = activations.t().iter().copied().collect();
    let mut support = vec![0.0; atoms.len()];
    add_product(&mut support, &by_atom, ratio, width);
    for (atom, support) in atoms.chunks_exact_mut(width).zip(support.chunks_exact(width)) {
        atom.iter_mut().zip(support).for_each(|(value, support)| *value *= support);
        normalise(atom);
    }
}

/// Scales an atom to sum to 1, with no cell so small that it could never grow.
pub fn normalise(atom: &mut [f32]) {
    let total = sum(atom).at_least(f32::MIN_POSITIVE);
    atom.iter_mut().for_each(|value| *value = (*value / total).at_least(1e-9));
}

/// `count` atoms to start training from: randomly chosen frames, each raised by a little of its mean.
pub fn random_atoms(frames: ArrayView2<f32>, count: usize, rng: &mut fastrand::Rng) -> Vec<f32> {
    let mut atoms = Vec::with_capacity(count * frames.ncols());
    for _ in 0..count {
        let frame = frames.row(rng.usize(..frames.nrows()));
        let lift = 0.1 * frame.mean().unwrap_or(0.0) + TINY;
        let mut atom: Vec<f32> = frame.iter().map(|value| value + lift * rng.f32()).collect();
        normalise(&mut atom);
        atoms.extend(atom);
    }
    atoms
}

/// Fits `atoms` to `frames` (eq. 3). A `sharpness` above 0 raises activations to the power `1 + sharpness` after each
/// step, so that few atoms serve a frame and each stays a whole spectrum.
pub fn train_atoms(frames: ArrayView2<f32>, atoms: &mut [f32], iterations: usize, sharpness: f32) {
    let (width, count) = (frames.ncols(), atoms.len() / frames.ncols());
    let observed: Vec<f32> = frames.iter().copied().collect();
    let mut activations = vec![1.0; frames.nrows() * count];
    let mut ratio = vec![0.0; observed.len()];
    for _ in 0..iterations {
        let before = Array2::from_shape_fn((frames.nrows(), count), |(t, atom)| activations[t * count + atom]);
        ratio.fill(0.0);
        solve_step(
            &observed,
            &mut ratio,
            &mut [Part { atoms, activations: &mut activations, penalty: 0.0 }],
            width,
            width,
        );
        update_atoms(atoms, before.view(), &ratio);
        if sharpness > 0.0 {
            for row in activations.chunks_exact_mut(count) {
                let total = sum(row);
                row.iter_mut().for_each(|value| *value = (*value / total).at_least(1e-6).powf(1.0 + sharpness));
                let scale = total / sum(row);
                row.iter_mut().for_each(|value| *value *= scale);
            }
        }
    }
}
