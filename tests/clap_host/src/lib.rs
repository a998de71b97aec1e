//! A small CLAP host for tests and benchmarks: it loads a bundle, and plays or bounces audio through it.
//!
//! The thread that makes a [`Plugin`] is its main thread. [`Audio`] may move to any other, and once made it does not
//! allocate in [`Audio::process`]. Anything that a correct plugin never refuses is a panic here.

mod audio;
mod host;
mod plugin;

pub use audio::{Audio, Change, Pass};
pub use host::Host;
pub use plugin::{Bundle, Parameter, Plugin};
