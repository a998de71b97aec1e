//! Messages to and from `bench/papers/solver.py`: a line of JSON, then matrices of little-endian `f32`. It allocates.

use std::io::{self, BufRead, Write};

use serde::Deserialize;

use crate::{Matrix, Task};

#[derive(Deserialize)]
struct Header {
    #[serde(flatten)]
    task: Task,
    shapes: Vec<(usize, usize)>,
}

/// The next request, or nothing at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<(Task, Vec<Matrix>)>> {
    let mut line = String::new();
    if input.read_line(&mut line)? == 0 {
        return Ok(None);
    }
    let Header { task, shapes } = serde_json::from_str(&line)?;
    let matrix = |(rows, columns): (usize, usize)| {
        let mut words = vec![[0; 4]; rows * columns];
        input.read_exact(words.as_flattened_mut())?;
        Matrix::from_shape_vec((rows, columns), words.into_iter().map(f32::from_le_bytes).collect())
            .map_err(io::Error::other)
    };
    Ok(Some((task, shapes.into_iter().map(matrix).collect::<io::Result<_>>()?)))
}

/// An answer: its line of JSON is the list of shapes.
pub fn write(output: &mut impl Write, matrices: &[Matrix]) -> io::Result<()> {
    let shapes: Vec<_> = matrices.iter().map(Matrix::dim).collect();
    writeln!(output, "{}", serde_json::to_string(&shapes)?)?;
    let words: Vec<[u8; 4]> = matrices.iter().flatten().map(|cell| cell.to_le_bytes()).collect();
    output.write_all(words.as_flattened())?;
    output.flush()
}
