//! Runs the `quietude` command as a child process, and says what it cost.

use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use quietude::Method;

use crate::{Bench, machine};

/// The names of the command's two modes, with their flags.
pub const MODES: [(&str, &[&str]); 2] = [("`--stream`", &["--stream"]), ("whole file", &[])];

#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu_s: f64,
    pub wall_s: f64,
    pub peak_mb: f64,
}

/// `quietude VERB INPUT -o NEW_PATH FLAGS`. The output is deleted afterwards.
pub fn run(bench: &Bench, verb: &str, input: &Path, output_name: &str, flags: &[&str]) -> Result<Cost> {
    let folder = tempfile::tempdir_in(bench.scratch.path())?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_quietude"));
    command.args([verb, "--quiet"]).arg(input).arg("-o").arg(folder.path().join(output_name)).args(flags);

    let (cpu_before_s, start) = (machine::children_cpu_s(), Instant::now());
    let mut child = command.spawn()?;
    let (id, (running, ended)) = (child.id(), channel::<()>());
    // The peak that the system gives after the exit includes this process's memory, so it is read meanwhile.
    let gauge = std::thread::spawn(move || {
        let mut peak_mb = f64::NAN;
        while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
            peak_mb = peak_mb.max(machine::peak_mb(id));
        }
        peak_mb
    });
    let (status, wall_s) = (child.wait()?, start.elapsed().as_secs_f64());
    drop(running);
    ensure!(status.success(), "{command:?} failed");
    Ok(Cost { cpu_s: machine::children_cpu_s() - cpu_before_s, wall_s, peak_mb: gauge.join().unwrap_or(f64::NAN) })
}

pub fn denoise(bench: &Bench, input: &Path, method: Method, mode: &[&str], jobs: usize) -> Result<Cost> {
    let output_name = if input.is_dir() { "clean" } else { "clean.wav" };
    run(bench, "denoise", input, output_name, &[&["--method", method.id(), "--jobs", &jobs.to_string()], mode].concat())
}
