//! What is learnt and stored: noise models, dictionaries, gain rules and profiles, with their checks and bytes.

mod dictionary;
mod file;
mod library;
mod noise;
mod profile;
mod rule;

pub use dictionary::{Dictionary, HISTOGRAM_BINS, Histogram};
pub use file::{ModelError, Reader, Writer};
pub use library::{Dictionaries, Library, Rules, SPEECH_ATOMS};
pub use noise::{MAX_ATOMS, MAX_BEDS, MAX_PATTERNS, MAX_PERIOD_FRAMES, Model, Noise, Pattern};
pub use profile::Profile;
pub use rule::{KNOTS, Rule, knot_curves};
