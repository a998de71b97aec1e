//! The solver behind `bench/papers`: the product's update rules, on spectrograms of any size.
//!
//! It answers requests from standard input until that closes, on one thread, and keeps nothing between them. It
//! allocates. `docs/papers.md` has the command that drives it.

mod baselines;
mod dictionaries;
mod product;
mod repeating;
mod wire;

use std::error::Error;
use std::io;

use serde::Deserialize;

/// One frame, atom or histogram to a row.
type Matrix = ndarray::Array2<f32>;

/// What to do with a request's matrices.
#[derive(Debug, Deserialize)]
#[serde(tag = "task", rename_all = "snake_case")]
enum Task {
    Printed { seed: u64 },
    ClosedForm,
    Repet,
    Slnmf { seed: u64 },
    Atoms,
    Separate,
    Histogram,
    Choose,
    Product { method: String, rate: u32, shipped_noises: bool },
}

fn run(task: &Task, inputs: &[Matrix]) -> Result<Vec<Matrix>, Box<dyn Error>> {
    Ok(match (task, inputs) {
        (Task::Printed { seed }, [observed]) => repeating::printed(observed, *seed).into(),
        (Task::ClosedForm, [observed]) => repeating::closed_form(observed).into(),
        (Task::Repet, [observed]) => baselines::repet(observed).into(),
        (Task::Slnmf { seed }, [observed]) => baselines::slnmf(observed, *seed).into(),
        (Task::Atoms, [frames]) => vec![dictionaries::atoms(frames)],
        (Task::Separate, [observed, speech, noise]) => dictionaries::separate(observed, [speech, noise]).into(),
        (Task::Histogram, [power]) => vec![dictionaries::histogram(power).ok_or("too short for a histogram")?],
        (Task::Choose, [heard, classes @ ..]) => vec![dictionaries::choose(heard, classes).ok_or("nothing to match")?],
        (Task::Product { method, rate, shipped_noises }, [channels]) => {
            vec![product::denoise(channels, *rate, method, *shipped_noises)?]
        }
        _ => return Err(format!("{task:?} does not take {} matrices", inputs.len()).into()),
    })
}

/// A matrix's cells, row after row.
fn cells(matrix: &Matrix) -> &[f32] {
    matrix.as_slice().expect("every matrix here is in standard layout")
}

fn cells_mut(matrix: &mut Matrix) -> &mut [f32] {
    matrix.as_slice_mut().expect("every matrix here is in standard layout")
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    while let Some((task, inputs)) = wire::read(&mut input)? {
        wire::write(&mut output, &run(&task, &inputs)?)?;
    }
    Ok(())
}
