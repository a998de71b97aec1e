//! The two kinds of layer that the guide is made of. Each works on rows: positions along frequency, or frames.

use crate::math::{Bound, PackedMatrix, sigmoid, tanh, vectorised};

/// A linear layer. Its bias repeats along the output, or covers all of it.
pub(super) struct Linear {
    pub matrix: PackedMatrix,
    pub bias: Vec<f32>,
}

impl Linear {
    /// Writes this layer's output. Input rows start `stride` apart.
    pub fn set(&self, out: &mut [f32], input: &[f32], stride: usize) {
        self.apply(out, input, stride, |_, bias| bias);
    }

    /// Adds this layer's output to whatever `out` holds.
    pub fn add(&self, out: &mut [f32], input: &[f32], stride: usize) {
        self.apply(out, input, stride, |held, bias| held + bias);
    }

    #[inline(always)]
    fn apply(&self, out: &mut [f32], input: &[f32], stride: usize, start: impl Fn(f32, f32) -> f32) {
        vectorised!({
            for out in out.chunks_exact_mut(self.bias.len()) {
                out.iter_mut().zip(&self.bias).for_each(|(out, &bias)| *out = start(*out, bias));
            }
        });
        self.matrix.add_product(out, input, stride);
    }
}

pub(super) fn rectify(values: &mut [f32]) {
    vectorised!(values.iter_mut().for_each(|value| *value = value.at_least(0.0)));
}

/// What an LSTM of `SIZE` remembers at each of its positions.
#[derive(Clone)]
pub(super) struct State<const POSITIONS: usize, const SIZE: usize> {
    pub hidden: [[f32; SIZE]; POSITIONS],
    cell: [[f32; SIZE]; POSITIONS],
}

impl<const POSITIONS: usize, const SIZE: usize> State<POSITIONS, SIZE> {
    pub const BLANK: Self = Self { hidden: [[0.0; _]; _], cell: [[0.0; _]; _] };
}

/// An LSTM along time, and a map of its output.
pub(super) struct Recurrence<const SIZE: usize> {
    /// From the input to the gates: input, forget, candidate and output.
    pub input: Linear,
    pub recurrent: PackedMatrix,
    pub tell: PackedMatrix,
}

impl<const SIZE: usize> Recurrence<SIZE> {
    /// One frame, for `gates` that hold the input's part at each position from `first` on.
    pub fn step<const POSITIONS: usize>(&self, state: &mut State<POSITIONS, SIZE>, first: usize, gates: &mut [f32]) {
        let (hidden, cells) = (&mut state.hidden[first..], &mut state.cell[first..]);
        self.recurrent.add_product(gates, hidden.as_flattened(), SIZE);
        vectorised!({
            for ((gates, hidden), cell) in gates.chunks_exact(4 * SIZE).zip(hidden).zip(cells) {
                let before = *cell;
                let mut next = [0.0; SIZE];
                for k in 0..SIZE {
                    // The tiny term keeps a cell that only forgets from becoming denormal.
                    next[k] =
                        sigmoid(gates[SIZE + k]) * before[k] + sigmoid(gates[k]) * tanh(gates[2 * SIZE + k]) + 1e-20;
                }
                *cell = next;
                for k in 0..SIZE {
                    next[k] = sigmoid(gates[3 * SIZE + k]) * tanh(next[k]);
                }
                *hidden = next;
            }
        });
    }

    /// One frame at every position, for inputs and outputs of `SIZE`. The result is added to `out`.
    pub fn add<const POSITIONS: usize>(&self, state: &mut State<POSITIONS, SIZE>, out: &mut [f32], input: &[f32]) {
        // So few positions at a time that their gates stay in the first cache.
        const GROUP: usize = 16;
        const { assert!(POSITIONS.is_multiple_of(GROUP)) };
        let mut gates = [[[0.0; SIZE]; 4]; GROUP];
        let gates = gates.as_flattened_mut().as_flattened_mut();
        for first in (0..POSITIONS).step_by(GROUP) {
            self.input.set(gates, &input[first * SIZE..], SIZE);
            self.step(state, first, gates);
        }
        self.tell.add_product(out, state.hidden.as_flattened(), SIZE);
    }
}
