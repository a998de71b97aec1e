//! The guide: a small network that says how much of each cell is speech. `models/guide` trains it.
//!
//! It runs on the audio thread. Constructors and [`Guide::two_sided`] allocate; nothing else does.

mod features;
mod layers;
mod network;
mod weights;

pub use features::{FEATURES, Features};
pub use network::Guide;
pub use weights::Weights;
