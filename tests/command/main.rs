//! Tests of the built command and of the audio files it reads and writes.
//!
//! Those in `other_tools` need ffmpeg and SoX, so they run only with `--include-ignored`.
#![cfg(feature = "cli")]

mod desk;
mod flags;
mod folders;
mod formats;
mod fuzz;
mod models;
#[cfg(unix)]
mod other_tools;
mod reports;
#[cfg(unix)]
mod safety;
mod wav;
