//! The `quietude` command: arguments, planning, safety and reports. The signal work is the library's.
//!
//! It runs on the main thread and on a rayon pool of `--jobs` threads, and allocates freely.

mod args;
mod console;
mod denoise;
mod guard;
mod inputs;
mod inspect;
mod job;
mod journal;
mod learn;
mod picture;
mod plan;
mod report;
mod staging;
mod stream;
mod train;
mod tuning;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use args::{Cli, Command};

/// Runs the command that the process's arguments ask for.
pub fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        console::Console::new(false).fail(&error);
        ExitCode::FAILURE
    })
}

fn run(cli: Cli) -> Result<ExitCode> {
    rayon::ThreadPoolBuilder::new().num_threads(cli.jobs.map_or(0, usize::from)).build_global()?;
    let console = console::Console::new(cli.quiet);
    match cli.command {
        Command::Denoise(args) => denoise::run(&args, &console)?,
        Command::Learn(args) => learn::run(&args, &console)?,
        Command::Inspect(args) => inspect::run(&args, &console)?,
        Command::Train(args) => train::run(&args, &console)?,
        Command::Completions { shell } => {
            // The generator panics on a failed write, so it is given memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "quietude", &mut script);
            io::stdout().write_all(&script)?;
        }
    }
    Ok(if console.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
