//! Quietude takes unknown background noise out of dialogue.

#[cfg(feature = "cli")]
pub mod audio_file;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "plugin")]
pub mod editor;
#[cfg(feature = "plugin")]
pub mod plugin;
pub mod worker;
