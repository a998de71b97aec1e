//! Project tasks: `cargo xtask TASK`. To add one, give it a module and a row in [`TASKS`].

mod bench;
mod bundle;
mod install;
mod validate;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

struct Task {
    name: &'static str,
    arguments: &'static str,
    purpose: &'static str,
    /// Runs in the workspace's root, with the arguments that follow the task's name.
    run: fn(&[String]) -> Result<()>,
}

const TASKS: &[Task] = &[
    Task {
        name: "bundle",
        arguments: "quietude [--release] [CARGO OPTIONS]",
        purpose: "Build Quietude.clap and Quietude.vst3 in target/bundled",
        run: bundle::native,
    },
    Task {
        name: "bundle-universal",
        arguments: "quietude [--release] [CARGO OPTIONS]",
        purpose: "The same on macOS, for Intel and Apple silicon at once",
        run: bundle::universal,
    },
    Task {
        name: "install",
        arguments: "",
        purpose: "Build the release bundles and put them in your plugin folders",
        run: install::run,
    },
    Task {
        name: "validate",
        arguments: "[--require all|NAME,...]",
        purpose: "Run the host tests, and each validator that is installed, on the release bundles",
        run: validate::run,
    },
    Task {
        name: "bench",
        arguments: "[SECTION...] [--method NAME] [--help]",
        purpose: "Time every path beside DeepFilterNet3 and RNNoise, and print one table",
        run: bench::run,
    },
];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (name, arguments) = arguments.split_first().map_or(("help", &[][..]), |(name, rest)| (name, rest));
    let usage: String = TASKS
        .iter()
        .map(|task| format!("\n  cargo xtask {} {}\n      {}", task.name, task.arguments, task.purpose))
        .collect();
    match TASKS.iter().find(|task| task.name == name) {
        Some(task) => {
            std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
            (task.run)(arguments)
        }
        None if matches!(name, "help" | "--help" | "-h") => {
            println!("Tasks:{usage}");
            Ok(())
        }
        None => bail!("there is no task named {name}. Tasks:{usage}"),
    }
}

/// The cargo that started this task.
fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// Where cargo puts what it builds.
fn target_dir() -> Result<PathBuf> {
    let metadata = cargo_metadata::MetadataCommand::new().no_deps().exec().context("cannot read the workspace")?;
    Ok(metadata.target_directory.into())
}
