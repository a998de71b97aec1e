//! The plugin as a host meets it: the built CLAP library in `clack-host`, and the pool that learns for it.

mod audio;
mod bounce;
mod guard;
mod pace;
mod parameters;
mod pool;
mod state;
mod stress;
mod studio;
mod threads;
mod vst3;
