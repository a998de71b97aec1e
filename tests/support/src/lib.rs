//! Signals and measures shared by Quietude's tests. Everything is seeded, runs on the caller's thread and allocates.

mod measure;
mod noise;
mod recordings;

pub use measure::{level_db, peak_difference, si_sdr_db};
pub use noise::{beeps, hum, mix, pink_noise, repeating_noise, siren, white_noise};
pub use recordings::{full_band_speech, resample, speech};
