//! The guide: a small causal network that says how much of each cell is speech. `models/guide` trains it.
//!
//! It runs on the audio thread. Constructors allocate; nothing else does.

mod features;
mod network;
mod weights;

pub use features::{FEATURES, Features};
pub use network::Guide;
pub use weights::Weights;
