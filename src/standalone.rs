//! The plugin and its editor as an application, on JACK or the system's audio devices. Runs on the main thread.

use std::process::ExitCode;

use quietude::plugin::Quietude;

fn main() -> ExitCode {
    if nice_plug::nice_export_standalone::<Quietude>() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
