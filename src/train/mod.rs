//! Making models: the shipped dictionaries and gain rules from a corpus, and profiles from a user's recordings.
//!
//! Everything is seeded, and the results do not depend on the number of threads.

mod descent;
mod dictionaries;
mod excerpts;
mod mixtures;
mod noises;
mod profile;
mod rules;

pub use dictionaries::train_dictionaries;
pub use excerpts::Excerpts;
pub use mixtures::{Mixture, mixtures};
pub use profile::ProfileMaker;
pub use rules::{blank_rules, train_rule, train_rules};

use crate::render::Clip;

/// Only this much of each recording is used, so that no voice dominates.
pub const LONGEST_RECORDING_S: u32 = 120;
/// Mixtures that the gain rules are fitted on.
const MIXTURES: usize = 600;

/// One file of a corpus.
#[derive(Clone, Debug)]
pub struct Recording {
    /// Its path in the corpus. The folder names the source, and words in a noise's path choose its dictionary.
    pub path: String,
    /// Whether it is clean speech, and not noise.
    pub speech: bool,
    /// `M` or `F`, where the corpus says.
    pub sex: Option<char>,
    /// The audio. Only the first channel is used.
    pub clip: Clip,
}

/// Why a model cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TrainError {
    /// The corpus lacks something.
    #[error("the corpus has no {0}")]
    Lacking(&'static str),
    /// The recordings are silent or too short.
    #[error("there is too little sound to learn from: at least half a second is needed")]
    TooLittle,
}

/// Told the stage, and how far along it is from 0 to 1.
pub type Progress<'a> = dyn Fn(&str, f32) + Sync + 'a;

/// Rebuilds the files of `models/` that Rust trains, and gives each one's name and bytes.
pub fn train(corpus: &[Recording], progress: &Progress) -> Result<Vec<(&'static str, Vec<u8>)>, TrainError> {
    let (dictionaries, excerpts) = train_dictionaries(corpus, progress)?;
    progress("Mixing", 0.0);
    let rules = train_rules(&dictionaries, &mixtures(corpus, 0..MIXTURES), progress);
    Ok(vec![
        ("dictionaries.safetensors", dictionaries.to_bytes()),
        ("excerpts.safetensors", excerpts.to_bytes()),
        ("rules.safetensors", rules.to_bytes()),
    ])
}
