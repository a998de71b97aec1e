//! What users store: one file format for kept noise and for their own dictionaries.

use serde::{Deserialize, Serialize};

use super::file::{ModelError, Reader, Writer};
use super::{Dictionary, Noise, Pattern};
use crate::dsp::BANDS;

const KIND: &str = "profile";

/// The noise that a render starts from, and dictionaries to use beside the shipped ones. It suits any sample rate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// A location's noise.
    pub noise: Noise,
    /// The user's dictionaries.
    pub dictionaries: Vec<Dictionary>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    patterns: Vec<PatternFacts>,
    dictionaries: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct PatternFacts {
    period_frames: f32,
    confidence: f32,
}

impl Profile {
    /// The format version that is written.
    pub const VERSION: u32 = 1;
    /// The usual file name extension.
    pub const EXTENSION: &str = "quietude";
    /// No valid profile is larger.
    pub const MAX_BYTES: usize = 16 << 20;
    /// The most dictionaries that a profile holds.
    pub const MAX_DICTIONARIES: usize = 64;

    /// Whether it holds neither noise nor dictionaries.
    pub fn is_empty(&self) -> bool {
        self.noise.is_empty() && self.dictionaries.is_empty()
    }

    /// Reads and checks a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(ModelError::TooLarge(format!("{} MB", Self::MAX_BYTES >> 20)));
        }
        let (file, contents) = Reader::open::<Contents>(bytes, KIND, Self::VERSION)?;
        let patterns = contents.patterns.iter().enumerate().map(|(index, facts)| {
            Ok(Pattern::new(file.rows(&format!("pattern.{index}"))?, facts.period_frames, facts.confidence))
        });
        let patterns = patterns.collect::<Result<_, ModelError>>()?;
        let noise = Noise { beds: file.rows("beds")?, patterns, atoms: file.rows("atoms")? };
        let profile = Self { noise, dictionaries: Dictionary::read_all(contents.dictionaries, &file)? };
        profile.validate().map(|()| profile)
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Writer::default();
        file.add("beds", self.noise.beds.as_flattened(), BANDS);
        file.add("atoms", self.noise.atoms.as_flattened(), BANDS);
        let mut patterns = Vec::new();
        for (index, pattern) in self.noise.patterns.iter().enumerate() {
            file.add(format!("pattern.{index}"), pattern.frames.as_flattened(), BANDS);
            patterns.push(PatternFacts { period_frames: pattern.period_frames, confidence: pattern.confidence });
        }
        let dictionaries = Dictionary::write_all(&self.dictionaries, &mut file);
        file.finish(KIND, Self::VERSION, Contents { patterns, dictionaries })
    }

    /// Takes the other's noise, if it has any, and adds its dictionaries or replaces those of the same name.
    /// After an error, nothing has changed.
    pub fn merge(&mut self, other: Self) -> Result<(), ModelError> {
        let is_replaced = |ours: &&Dictionary| other.dictionaries.iter().any(|theirs| theirs.name == ours.name);
        let mut dictionaries: Vec<_> = self.dictionaries.iter().filter(|ours| !is_replaced(ours)).cloned().collect();
        dictionaries.extend(other.dictionaries);
        let merged =
            Self { noise: if other.noise.is_empty() { self.noise.clone() } else { other.noise }, dictionaries };
        merged.validate().map(|()| *self = merged)
    }

    /// Checks a profile that was built in code. One from [`Self::from_bytes`] has passed.
    pub fn validate(&self) -> Result<(), ModelError> {
        if self.dictionaries.len() > Self::MAX_DICTIONARIES {
            return Err(ModelError::TooLarge(format!("{} dictionaries", Self::MAX_DICTIONARIES)));
        }
        self.dictionaries.iter().try_for_each(Dictionary::validate)?;
        self.noise.validate()
    }
}
