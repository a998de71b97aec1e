//! A named noise dictionary, shipped or a user's.

use super::file::{ModelError, Reader, Writer, all_within, require};
use crate::dsp::{BANDS, Bands};

/// Bins of an LTSV histogram, as in the paper.
pub const HISTOGRAM_BINS: usize = 151;
/// The logarithm of each bin's probability.
pub type Histogram = [f32; HISTOGRAM_BINS];

/// Atoms of one kind of noise, and how speech in that noise looks to Matched.
#[derive(Clone, Debug, PartialEq)]
pub struct Dictionary {
    /// What the interfaces call it.
    pub name: String,
    /// Magnitude spectra that each sum to 1.
    pub atoms: Vec<Bands>,
    /// LTSV histograms of speech mixed with this noise.
    pub histograms: Vec<Histogram>,
}

impl Dictionary {
    /// The longest name, in characters.
    pub const MAX_NAME_CHARS: usize = 255;

    pub(super) fn write_all(dictionaries: &[Self], file: &mut Writer) -> Vec<String> {
        for (index, dictionary) in dictionaries.iter().enumerate() {
            file.add(format!("dictionary.{index}.atoms"), dictionary.atoms.as_flattened(), BANDS);
            file.add(format!("dictionary.{index}.histograms"), dictionary.histograms.as_flattened(), HISTOGRAM_BINS);
        }
        dictionaries.iter().map(|dictionary| dictionary.name.clone()).collect()
    }

    pub(super) fn read_all(names: Vec<String>, file: &Reader) -> Result<Vec<Self>, ModelError> {
        let read = |(index, name)| {
            let atoms = file.rows(&format!("dictionary.{index}.atoms"))?;
            Ok(Self { name, atoms, histograms: file.rows(&format!("dictionary.{index}.histograms"))? })
        };
        names.into_iter().enumerate().map(read).collect()
    }

    pub(super) fn validate(&self) -> Result<(), ModelError> {
        require(self.name.chars().count() <= Self::MAX_NAME_CHARS, "the length of a dictionary's name")?;
        require((1..=80).contains(&self.atoms.len()) && all_within(&self.atoms, 0.0, 1.001), "a dictionary's atom")?;
        require(self.histograms.len() <= 200 && all_within(&self.histograms, -50.0, 0.0), "a dictionary's histogram")
    }
}
