//! The denoiser, free of any host. From here down there are no files, threads or clocks.
//!
//! An [`Engine`] runs on the audio thread and a [`Learner`] anywhere else. A [`Scheduler`] connects the two, and a
//! [`Remote`] connects both to the user.

mod exchange;
pub mod hindsight;
mod lane;
mod learner;
mod mask;
mod masker;
mod remote;
mod settings;
mod stream;
mod telemetry;

use std::ops::RangeInclusive;

pub use exchange::{DUE_FRAMES, Scheduler};
pub use learner::Learner;
pub use mask::{Mask, band_percent_at};
pub use masker::Masker;
pub use remote::Remote;
pub use settings::*;
pub use stream::Engine;
pub use telemetry::{Frame, Learnt, Status};

use crate::dsp::{BANDS, Bands, HOPS_PER_WINDOW, hop_samples, per_band};

/// The sample rates that work.
pub const RATES: RangeInclusive<u32> = 8_000..=384_000;
/// The most channels in one engine or file.
pub const MAX_CHANNELS: usize = 64;

/// Audio that the engine cannot take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EngineError {
    /// A rate outside [`RATES`].
    #[error("a sample rate of {0} Hz is outside the {low} to {high} Hz that Quietude takes", low = RATES.start(), high = RATES.end())]
    Rate(u32),
    /// No channels, or more than [`MAX_CHANNELS`].
    #[error("{0} channels is outside the 1 to {MAX_CHANNELS} that Quietude takes")]
    Channels(usize),
}

/// Checks a format against the limits.
pub fn check_format(rate: u32, channels: usize) -> Result<(), EngineError> {
    if !RATES.contains(&rate) {
        Err(EngineError::Rate(rate))
    } else if !(1..=MAX_CHANNELS).contains(&channels) {
        Err(EngineError::Channels(channels))
    } else {
        Ok(())
    }
}

/// The delay from input to output, in every method and in bypass: one window, at most 40 ms. It is also the tail.
pub fn latency_samples(rate: u32) -> usize {
    HOPS_PER_WINDOW * hop_samples(rate)
}

/// The power that linked channels share. It is their mean, so that a profile suits linked and lone channels alike.
pub(crate) fn linked_power(powers: &[Bands]) -> Bands {
    let share = (powers.len() as f32).recip();
    powers.iter().fold([0.0; BANDS], |mean, power| per_band!(k => mean[k] + share * power[k]))
}
