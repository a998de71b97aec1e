//! Quietude takes unknown background noise out of dialogue.
//!
//! [`render::denoise`] cleans audio in memory, [`render::render`] cleans audio of any length in bounded memory, and
//! [`Engine`] cleans it live, block by block.
//!
//! ```
//! use quietude::render::{Clip, Options, denoise};
//!
//! let mut rng = fastrand::Rng::with_seed(1);
//! let hiss: Vec<f32> = (0..48_000).map(|_| 0.1 * (rng.f32() - 0.5)).collect();
//! let noisy = Clip { rate: 48_000, channels: vec![hiss] };
//! let clean = denoise(&noisy, &Options::default())?;
//!
//! let energy = |clip: &Clip| clip.channels[0].iter().map(|sample| sample * sample).sum::<f32>();
//! assert!(energy(&clean) < 0.05 * energy(&noisy));
//! # Ok::<(), quietude::render::RenderError>(())
//! ```

#[cfg(feature = "cli")]
pub mod audio_file;
#[cfg(feature = "cli")]
pub mod cli;
pub mod dsp;
#[cfg(feature = "plugin")]
pub mod editor;
pub mod engine;
pub mod guide;
pub mod learn;
pub mod math;
pub mod methods;
pub mod model;
pub mod nmf;
#[cfg(feature = "plugin")]
pub mod plugin;
pub mod render;
#[cfg(any(feature = "cli", feature = "plugin"))]
mod saving;
pub mod train;
pub mod worker;

pub use engine::{Engine, Layer, Learn, Learner, Listen, Method, Remote, Scheduler, Settings};
pub use model::Profile;
