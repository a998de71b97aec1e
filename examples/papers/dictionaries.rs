//! The steps of the combined-dictionary paper: training, Matched's choice, and separation. They allocate.

use ndarray::arr2;
use quietude::learn::ltsv;
use quietude::learn::matching::{vote, winner};
use quietude::math::sum;
use quietude::model::Histogram;
use quietude::nmf::{Part, random_atoms, solve_step, train_atoms};

use crate::{Matrix, cells, cells_mut};

const ATOMS: usize = 80;
/// The paper gives no numbers of iterations.
const TRAINING_ITERATIONS: usize = 60;
const SOLVING_ITERATIONS: usize = 30;

/// A dictionary of these frames (eq. 3).
pub fn atoms(frames: &Matrix) -> Matrix {
    let mut atoms = random_atoms(frames.view(), ATOMS, &mut fastrand::Rng::with_seed(1));
    train_atoms(frames.view(), &mut atoms, TRAINING_ITERATIONS, 0.0);
    Matrix::from_shape_vec((ATOMS, frames.ncols()), atoms).expect("atoms are as wide as frames")
}

/// Eq. 4 with the speech and the noise atoms fixed. Gives each one's reconstruction.
pub fn separate(observed: &Matrix, dictionaries: [&Matrix; 2]) -> [Matrix; 2] {
    let bins = observed.ncols();
    // Speech and noise each start with half of a frame, however many atoms they have.
    let mut activations = dictionaries.map(|atoms| {
        let share = |frame| std::iter::repeat_n(0.5 * sum(frame) / atoms.nrows() as f32, atoms.nrows());
        cells(observed).chunks_exact(bins).flat_map(share).collect::<Vec<f32>>()
    });
    let [speech, noise] = &mut activations;
    let part = |index: usize, activations| Part { atoms: cells(dictionaries[index]), activations, penalty: 0.0 };
    let mut parts = [part(0, speech), part(1, noise)];
    for _ in 0..SOLVING_ITERATIONS {
        solve_step(cells(observed), &mut vec![0.0; observed.len()], &mut parts, bins, bins);
    }
    parts.map(|part| {
        let mut model = Matrix::zeros(observed.dim());
        part.add_to(cells_mut(&mut model), bins);
        model
    })
}

/// The LTSV histogram of a power spectrogram (eq. 1), as one row.
pub fn histogram(power: &Matrix) -> Option<Matrix> {
    ltsv::histogram(power.view()).map(|histogram| arr2(&[histogram]))
}

/// The index of the class of histograms that wins the vote (eq. 2), as one cell.
pub fn choose(heard: &Matrix, classes: &[Matrix]) -> Option<Matrix> {
    let classes: Vec<&[Histogram]> = classes.iter().map(|class| cells(class).as_chunks().0).collect();
    winner(&vote(cells(heard).first_chunk()?, &classes)).map(|class| arr2(&[[class as f32]]))
}
