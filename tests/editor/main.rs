//! The editor, operated as a user would: without a window through `egui_kittest`, and in a real one under X11.

mod controls;
mod pictures;
mod profiles;
mod rig;
mod studio;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod x11;
