//! The editor: an egui window onto the plugin's parameters and the engine's telemetry.
//!
//! It allocates freely and never runs on the audio thread. Drawing happens on the window's thread. While a window is
//! open, one more thread reads telemetry (`feed`), and each file operation has a thread of its own (`disk`).

mod axis;
mod controls;
mod dial;
mod disk;
mod feed;
mod handle;
mod header;
mod host;
mod layers;
mod learnt;
mod meters;
mod notice;
mod picker;
mod portrait;
mod profiles;
mod scope;
mod spectrogram;
mod spectrum;
mod theme;
mod view;
mod widgets;
mod window;

pub use handle::{Handle, Window};
pub use view::View;
pub use window::{Editor, create};
