//! Inference: convolutions over frequency around one LSTM.

use super::weights::Linear;
use super::{FEATURES, Features, Weights};
use crate::dsp::{BANDS, Bands};
use crate::math::{Bound, add_dots, dot, sigmoid, sum, tabulate, tanh, vectorised};

/// Channels at each position along frequency.
const WIDTH: usize = 32;
/// The LSTM's size.
const MEMORY: usize = 256;
const GATES: usize = 4 * MEMORY;
const AT16: usize = 16 * WIDTH;

/// One frame's encoder outputs at 64 and 32 positions, with a position of zeros at each end for the next layer.
#[derive(Clone)]
struct Skips {
    at64: [f32; 66 * WIDTH],
    at32: [f32; 34 * WIDTH],
}

/// One stream's state. Frames that are given together share each read of the large layers.
pub struct Guide {
    weights: &'static Weights,
    features: Features,
    hidden: [f32; MEMORY],
    cell: [f32; MEMORY],
    skips: Vec<Skips>,
    at16: Vec<[f32; AT16]>,
    gathered: Vec<[f32; MEMORY]>,
    gates: Vec<[f32; GATES]>,
    /// The LSTM's input, then its output.
    now_and_past: Vec<[f32; 2 * MEMORY]>,
}

impl Linear {
    /// Adds this layer's output to whatever `out` holds.
    fn add(&self, out: &mut [f32], input: &[f32], stride: usize) {
        vectorised!({
            for out in out.chunks_exact_mut(self.bias.len()) {
                out.iter_mut().zip(&self.bias).for_each(|(out, bias)| *out += bias);
            }
        });
        self.matrix.add_product(out, input, stride);
    }

    fn add_and_rectify(&self, out: &mut [f32], input: &[f32], stride: usize) {
        self.add(out, input, stride);
        vectorised!(out.iter_mut().for_each(|value| *value = value.at_least(0.0)));
    }

    fn rectified(&self, out: &mut [f32], input: &[f32], stride: usize) {
        out.fill(0.0);
        self.add_and_rectify(out, input, stride);
    }
}

impl Guide {
    /// A guide that works on up to `batch_frames` at a time.
    pub fn new(batch_frames: usize) -> Self {
        Self {
            weights: Weights::shipped(),
            features: Features::default(),
            hidden: [0.0; MEMORY],
            cell: [0.0; MEMORY],
            skips: vec![Skips { at64: [0.0; _], at32: [0.0; _] }; batch_frames],
            at16: vec![[0.0; _]; batch_frames],
            gathered: vec![[0.0; _]; batch_frames],
            gates: vec![[0.0; _]; batch_frames],
            now_and_past: vec![[0.0; _]; batch_frames],
        }
    }

    /// Forgets the past.
    pub fn reset(&mut self) {
        self.features = Features::default();
        self.hidden.fill(0.0);
        self.cell.fill(0.0);
    }

    /// Replaces the band powers of the next frames with the logits of their gains.
    pub fn process(&mut self, frames: &mut [Bands]) {
        for frames in frames.chunks_mut(self.skips.len()) {
            for (slot, power) in frames.iter().enumerate() {
                self.encode(slot, power);
            }
            self.remember(frames.len());
            for (slot, logits) in frames.iter_mut().enumerate() {
                self.decode(slot, logits);
            }
        }
    }

    fn encode(&mut self, slot: usize, power: &Bands) {
        let (weights, Skips { at64, at32 }) = (self.weights, &mut self.skips[slot]);
        let mut input = [[0.0; FEATURES]; BANDS + 4];
        self.features.next(power, &mut input[2..]);
        weights.down64.rectified(&mut at64[WIDTH..65 * WIDTH], input.as_flattened(), 4 * FEATURES);
        weights.down32.rectified(&mut at32[WIDTH..33 * WIDTH], at64, 2 * WIDTH);
        weights.down16.rectified(&mut self.at16[slot], at32, 2 * WIDTH);
    }

    /// The full-band layers, which leave their result in `at16`.
    fn remember(&mut self, frames: usize) {
        let weights = self.weights;
        let (at16, gathered) = (self.at16[..frames].as_flattened_mut(), &mut self.gathered[..frames]);
        let (gates, now_and_past) = (&mut self.gates[..frames], &mut self.now_and_past[..frames]);
        gathered.fill([0.0; _]);
        weights.gather.add(gathered.as_flattened_mut(), at16, AT16);
        for (gathered, now) in gathered.iter().zip(now_and_past.iter_mut()) {
            let mean = sum(gathered) / MEMORY as f32;
            let centred = tabulate!(MEMORY, k => gathered[k] - mean);
            let scale = (dot(&centred, &centred) / MEMORY as f32 + 1e-5).sqrt().recip();
            for (((now, value), gain), bias) in
                now.iter_mut().zip(centred).zip(&weights.norm_scale).zip(&weights.norm_bias)
            {
                *now = value * scale * gain + bias;
            }
        }
        gates.fill([0.0; _]);
        weights.lstm_input.add(gates.as_flattened_mut(), now_and_past.as_flattened(), 2 * MEMORY);
        for (gates, past) in gates.iter_mut().zip(now_and_past.iter_mut()) {
            weights.lstm_recurrent.add_product(gates, &self.hidden, MEMORY);
            let before = &self.cell;
            let cell = tabulate!(MEMORY, k => {
                // The tiny term keeps a cell that only forgets from becoming denormal.
                sigmoid(gates[MEMORY + k]) * before[k] + sigmoid(gates[k]) * tanh(gates[2 * MEMORY + k]) + 1e-20
            });
            self.hidden = tabulate!(MEMORY, k => sigmoid(gates[3 * MEMORY + k]) * tanh(cell[k]));
            self.cell = cell;
            past[MEMORY..].copy_from_slice(&self.hidden);
        }
        weights.scatter.add_and_rectify(at16, now_and_past.as_flattened(), 2 * MEMORY);
    }

    fn decode(&mut self, slot: usize, logits: &mut Bands) {
        let (weights, Skips { at64, at32 }) = (self.weights, &mut self.skips[slot]);
        let (at64, at32) = (&mut at64[WIDTH..65 * WIDTH], &mut at32[WIDTH..33 * WIDTH]);
        let mut mixed = [0.0; 64 * WIDTH];
        weights.up32.add_and_rectify(at32, &self.at16[slot], WIDTH);
        weights.mix32.add_and_rectify(&mut mixed[..32 * WIDTH], at32, WIDTH);
        weights.up64.add_and_rectify(at64, &mixed, WIDTH);
        weights.mix64.rectified(&mut mixed, at64, WIDTH);
        logits.as_chunks_mut::<4>().0.iter_mut().for_each(|logits| logits.copy_from_slice(&weights.out_bias));
        add_dots(logits, &mixed, &weights.out_matrix, WIDTH);
    }
}
