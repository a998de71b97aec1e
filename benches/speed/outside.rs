//! Programs from outside the project: the peers and the VST3 host. They are installed under `target` when first needed.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::machine::{RUNS, children_cpu_s, least};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each is `None` if it cannot be installed, and then its figures are NaN.
pub struct Outside {
    python: Option<PathBuf>,
    nnnoiseless: Option<PathBuf>,
}

impl Outside {
    pub fn install(target: &Path) -> Self {
        let or_warn = |program: Result<PathBuf>, lost: &str| {
            program.inspect_err(|error| eprintln!("Going on without {lost}: {error:#}")).ok()
        };
        Self {
            python: or_warn(install_python(&target.join("venv")), "DeepFilterNet3, RNNoise and the VST3"),
            nnnoiseless: or_warn(install_nnnoiseless(&target.join("peers")), "nnnoiseless"),
        }
    }

    /// The CPU time that `bench/cpu.py` measures.
    pub fn python_cpu_s(&self, file: &Path, arguments: &[&str]) -> Result<f64> {
        let Some(python) = &self.python else { return Ok(f64::NAN) };
        let mut command = Command::new(python);
        command.env("PYTHONPATH", ROOT).args(["-m", "bench.cpu", "--runs", &RUNS.to_string()]);
        Ok(run(command.arg(file).args(arguments))?.trim().parse()?)
    }

    /// The CPU time of nnnoiseless's own command, from its start to its end.
    pub fn nnnoiseless_cpu_s(&self, file: &Path) -> Result<f64> {
        let Some(program) = &self.nnnoiseless else { return Ok(f64::NAN) };
        least(|| {
            let before_s = children_cpu_s();
            run(Command::new(program).arg(file).arg(file.with_extension("nnnoiseless.wav")))?;
            Ok(children_cpu_s() - before_s)
        })
    }
}

fn install_python(venv: &Path) -> Result<PathBuf> {
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(venv))?;
    }
    let requirements = Path::new(ROOT).join("bench/requirements.txt");
    let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "--requirement"];
    run(Command::new(&python).args(pip).arg(requirements))?;
    Ok(python)
}

fn install_nnnoiseless(root: &Path) -> Result<PathBuf> {
    run(Command::new("cargo").args(["install", "--quiet", "--locked", "nnnoiseless@0.5.2", "--root"]).arg(root))?;
    Ok(root.join("bin/nnnoiseless"))
}

/// What a command prints.
fn run(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
