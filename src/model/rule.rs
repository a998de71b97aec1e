//! The gain rule: a weighted sum of rows of evidence, as the logit of each band's gain.
//!
//! The papers' methods use the sum alone. Auto adds small hidden layers, shared by all bands, to weigh the guide
//! against the learner. `apply` does not allocate.

use ndarray::Array2;

use super::file::{ModelError, Reader, Writer};
use crate::dsp::{BANDS, Bands, band_centre_hz};
use crate::math::{Bound, add_product, vectorised};

const KNOTS_HZ: [f32; 9] = [0.0, 75.0, 200.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0, 20_000.0];
/// Frequencies at which each weight is stored. Between them it is linear.
pub const KNOTS: usize = KNOTS_HZ.len();

/// For each knot, its share of each band's weight.
pub fn knot_curves() -> Array2<f32> {
    Array2::from_shape_fn((KNOTS, BANDS), |(knot, band)| {
        let hz = band_centre_hz(band).min(KNOTS_HZ[KNOTS - 1]);
        let neighbour = if hz < KNOTS_HZ[knot] { knot - 1 } else { (knot + 1).min(KNOTS - 1) };
        let distance =
            if neighbour == knot { 0.0 } else { (hz - KNOTS_HZ[knot]) / (KNOTS_HZ[neighbour] - KNOTS_HZ[knot]) };
        (1.0 - distance).max(0.0)
    })
}

/// Fitted weights for one method.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Each layer adds rectified rows, from the rows just before them.
    layers: Vec<Array2<f32>>,
    /// The weight of every row at each knot.
    knots: Array2<f32>,
    weights: Vec<Bands>,
}

impl Rule {
    /// A rule from its hidden layers and the weight of every row at each knot.
    pub fn new(layers: Vec<Array2<f32>>, knots: Array2<f32>) -> Self {
        let weights = knots.dot(&knot_curves());
        let weights = weights.rows().into_iter().map(|row| std::array::from_fn(|band| row[band])).collect();
        Self { layers, knots, weights }
    }

    /// Each hidden layer, with the first row that it adds.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = (&Array2<f32>, usize)> + ExactSizeIterator {
        let first_row =
            |index: usize| self.weights.len() - self.layers[index..].iter().map(Array2::nrows).sum::<usize>();
        self.layers.iter().enumerate().map(move |(index, layer)| (layer, first_row(index)))
    }

    /// The weight of every row in each band: the evidence, then the hidden rows.
    pub fn weights(&self) -> &[Bands] {
        &self.weights
    }

    /// The logits. `rows` starts with the evidence, and has room after it for the hidden rows.
    pub fn apply(&self, rows: &mut [Bands]) -> Bands {
        for (layer, first_row) in self.layers() {
            let (inputs, outputs) = rows[first_row - layer.ncols()..].split_at_mut(layer.ncols());
            let outputs = outputs[..layer.nrows()].as_flattened_mut();
            outputs.fill(0.0);
            add_product(outputs, layer.as_slice().unwrap_or_default(), inputs.as_flattened(), BANDS);
            vectorised!(outputs.iter_mut().for_each(|value| *value = value.at_least(0.0)));
        }
        let mut logits = [0.0; BANDS];
        vectorised!({
            for (row, weights) in rows.iter().zip(&self.weights) {
                for ((logit, value), weight) in logits.iter_mut().zip(row).zip(weights) {
                    *logit += value * weight;
                }
            }
        });
        logits
    }

    /// Adds the rule to a file, and gives the inputs of each layer, which reading it needs.
    pub(super) fn write(&self, name: &str, file: &mut Writer) -> Vec<usize> {
        let mut add = |part: String, matrix: &Array2<f32>| {
            file.add(format!("{name}.{part}"), &matrix.iter().copied().collect::<Vec<_>>(), matrix.ncols());
        };
        add("knots".into(), &self.knots);
        self.layers.iter().enumerate().for_each(|(index, layer)| add(index.to_string(), layer));
        self.layers.iter().map(Array2::ncols).collect()
    }

    pub(super) fn read(name: &str, layer_inputs: &[usize], file: &Reader) -> Result<Self, ModelError> {
        let matrix = |part: String, width: usize| {
            let values = file.values(&format!("{name}.{part}"), width)?;
            Ok(Array2::from_shape_fn((values.len() / width, width), |(row, column)| values[row * width + column]))
        };
        let layers = layer_inputs.iter().enumerate().map(|(index, &inputs)| matrix(index.to_string(), inputs));
        Ok(Self::new(layers.collect::<Result<_, ModelError>>()?, matrix("knots".into(), KNOTS)?))
    }
}
