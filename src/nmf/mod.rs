//! Multiplicative updates under the generalised KL divergence, at any size.
//!
//! Matrices are row-major with one frame or one atom to a row, the transpose of the papers' notation. The same rules
//! run on the audio thread, in the learner, in training and at the papers' own STFT settings.

pub mod convolutive;
mod dictionary;

pub use dictionary::{Part, normalise, random_atoms, solve_step, train_atoms, update_atoms};

/// Keeps factors and models off zero, where multiplicative updates stick, and out of the denormal range.
pub const TINY: f32 = 1e-18;

/// The mean magnitude of Gaussian noise of unit power: what a noise's power adds to a model of magnitudes.
pub const MEAN_MAGNITUDE: f32 = 0.886;

/// The generalised KL divergence of `model` from `observed`.
pub fn divergence(observed: &[f32], model: &[f32]) -> f64 {
    let cell = |(&y, &n): (&f32, &f32)| {
        let (y, n) = (f64::from(y.max(TINY)), f64::from(n.max(TINY)));
        y * (y / n).ln() - y + n
    };
    observed.iter().zip(model).map(cell).sum()
}
