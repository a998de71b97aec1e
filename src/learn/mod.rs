//! Learning a noise model from some seconds of frames. It allocates, and never runs on the audio thread.
//!
//! Nothing here reads a clock or an unseeded random number: the same frames always give the same model.

mod atoms;
mod bed;
mod cycle;
mod fitter;
mod history;
pub mod ltsv;
pub mod matching;
mod pattern;
pub mod period;
mod robust;

pub use bed::steady_power;
pub use fitter::{Fitter, Request};
pub use history::{HISTORY_FRAMES, History, Window};
