//! Runs our own host suite and the outside validators on the release bundles, and writes a report.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use crate::bundle::Bundles;

/// A program that is used if it is installed.
struct Validator {
    name: &'static str,
    /// Looked for on the `PATH`, unless `variable` names a path.
    program: &'static str,
    variable: &'static str,
    version_flag: &'static str,
    /// What comes before the bundle's path.
    arguments: &'static [&'static str],
    bundle: fn(&Bundles) -> &Path,
}

const VALIDATORS: [Validator; 3] = [
    Validator {
        name: "clap-validator",
        program: "clap-validator",
        variable: "CLAP_VALIDATOR",
        version_flag: "--version",
        arguments: &["validate"],
        bundle: |bundles| &bundles.clap,
    },
    Validator {
        name: "pluginval",
        program: "pluginval",
        variable: "PLUGINVAL",
        version_flag: "--version",
        arguments: &["--strictness-level", "10", "--timeout-ms", "300000", "--validate"],
        bundle: |bundles| &bundles.vst3,
    },
    Validator {
        name: "vst3-validator",
        program: "validator",
        variable: "VST3_VALIDATOR",
        version_flag: "-version",
        arguments: &["-e"],
        bundle: |bundles| &bundles.vst3,
    },
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Passed,
    Failed,
    NotRun,
}

struct Check {
    name: &'static str,
    required: bool,
    outcome: Outcome,
    version: Option<String>,
    /// The log's path, or why the check did not run.
    detail: String,
}

impl Check {
    fn is_acceptable(&self) -> bool {
        self.outcome == Outcome::Passed || (self.outcome == Outcome::NotRun && !self.required)
    }

    fn result(&self) -> &'static str {
        match self.outcome {
            Outcome::Passed => "passed",
            Outcome::Failed => "failed",
            Outcome::NotRun => "not run",
        }
    }
}

pub fn run(arguments: &[String]) -> Result<()> {
    let required = required(arguments)?;
    let target = crate::target_dir()?;
    let folder = target.join("validation");
    // First, so that a build that fails cannot leave an earlier run's report standing.
    crate::install::remove(&folder)?;
    fs::create_dir_all(&folder)?;
    let bundles = crate::bundle::release()?;

    let mut checks = vec![
        // First, because it uses the command, which shares the bundles' build. The tests' build replaces that.
        check("vst3-host", &mut vst3_suite(&bundles, &target), &folder)?,
        check("clap-host", &mut clap_suite(&bundles), &folder)?,
    ];
    for validator in &VALIDATORS {
        checks.push(Check { required: required.contains(&validator.name), ..validator.check(&bundles, &folder)? });
    }

    let failed: Vec<_> = checks.iter().filter(|check| !check.is_acceptable()).map(|check| check.name).collect();
    let rows = checks.iter().map(|check| {
        json!({
            "name": check.name, "result": check.result(), "required": check.required,
            "version": check.version, "detail": check.detail,
        })
    });
    let report = json!({ "format": 1, "passed": failed.is_empty(), "checks": rows.collect::<Vec<_>>() });
    let report_path = folder.join("report.json");
    fs::write(&report_path, format!("{report:#}\n"))?;

    for check in &checks {
        println!("{:<16}{:<9}{}", check.name, check.result(), check.detail);
    }
    println!("Report: {}", report_path.display());
    ensure!(failed.is_empty(), "failed, or required and not run: {}", failed.join(", "));
    Ok(())
}

fn required(arguments: &[String]) -> Result<Vec<&str>> {
    let known = VALIDATORS.map(|validator| validator.name);
    let names: Vec<&str> = match arguments {
        [] => Vec::new(),
        [flag, all] if flag == "--require" && all == "all" => known.to_vec(),
        [flag, names] if flag == "--require" => names.split(',').collect(),
        _ => bail!("usage: cargo xtask validate [--require all|NAME,...]"),
    };
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        bail!("there is no validator named {unknown}; choose from {}", known.join(", "));
    }
    Ok(names)
}

fn clap_suite(bundles: &Bundles) -> Vec<Command> {
    let mut cargo = crate::cargo();
    cargo.args(["test", "--release", "--workspace", "--test", "host"]).env("QUIETUDE_CLAP", &bundles.clap);
    vec![cargo]
}

/// Runs in a Python environment of its own under `target`, which the first run fills from PyPI.
fn vst3_suite(bundles: &Bundles, target: &Path) -> Vec<Command> {
    let (system_python, python) = if cfg!(windows) { ("python", "Scripts/python") } else { ("python3", "bin/python") };
    let environment = target.join("hosts-venv");
    let [mut create, mut install, mut test] =
        [PathBuf::from(system_python), environment.join(python), environment.join(python)].map(Command::new);
    create.args(["-m", "venv"]).arg(environment);
    install.args(["-m", "pip", "install", "--quiet", "--requirement", "tests/hosts/requirements.txt"]);
    test.arg("tests/hosts/check_vst3.py").arg("--bundle").arg(&bundles.vst3);
    vec![create, install, test]
}

impl Validator {
    fn check(&self, bundles: &Bundles, folder: &Path) -> Result<Check> {
        let chosen = std::env::var_os(self.variable);
        let program = chosen.clone().unwrap_or(OsString::from(self.program));
        let version = match Command::new(&program).arg(self.version_flag).output() {
            Err(error) if error.kind() == ErrorKind::NotFound && chosen.is_none() => {
                let detail = format!("`{}` is not on the PATH, and {} is not set", self.program, self.variable);
                return Ok(Check { name: self.name, required: false, outcome: Outcome::NotRun, version: None, detail });
            }
            output => output.ok().map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        };
        let mut command = Command::new(program);
        command.args(self.arguments).arg((self.bundle)(bundles));
        Ok(Check { version, ..check(self.name, &mut [command], folder)? })
    }
}

/// Runs `commands` until one fails, with all their output in one log.
fn check(name: &'static str, commands: &mut [Command], folder: &Path) -> Result<Check> {
    eprintln!("Running {name}");
    let path = folder.join(format!("{name}.log"));
    let mut log = File::create(&path)?;
    let mut outcome = Outcome::Passed;
    for command in commands {
        let failure = match command.stdout(log.try_clone()?).stderr(log.try_clone()?).status() {
            Ok(status) if status.success() => continue,
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        writeln!(log, "{}: {failure}", command.get_program().display())?;
        outcome = Outcome::Failed;
        break;
    }
    Ok(Check { name, required: true, outcome, version: None, detail: path.display().to_string() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_validator_is_named_and_only_fails_the_run_when_required() {
        let missing = Validator { program: "quietude-no-such-program", variable: "QUIETUDE_UNSET", ..VALIDATORS[0] };
        let bundles = Bundles { clap: PathBuf::new(), vst3: PathBuf::new() };
        let check = missing.check(&bundles, Path::new("")).unwrap();
        assert_eq!(check.outcome, Outcome::NotRun);
        assert!(check.detail.contains("quietude-no-such-program") && check.is_acceptable());
        assert!(!Check { required: true, ..check }.is_acceptable());
    }

    #[test]
    fn a_command_that_fails_fails_its_check_even_if_not_required() {
        let folder = std::env::temp_dir().join(format!("quietude-validate-{}", std::process::id()));
        fs::create_dir_all(&folder).unwrap();
        let [mut good, mut bad] = [crate::cargo(), crate::cargo()];
        good.arg("--version");
        bad.arg("--no-such-flag");
        let mut commands = [good, bad];
        assert!(check("good", &mut commands[..1], &folder).unwrap().is_acceptable());
        assert!(!Check { required: false, ..check("bad", &mut commands, &folder).unwrap() }.is_acceptable());
        assert!(fs::read_to_string(folder.join("bad.log")).unwrap().contains("--no-such-flag"));
        fs::remove_dir_all(folder).unwrap();
    }

    #[test]
    fn a_misspelt_requirement_is_refused() {
        let parse = |names: &str| required(&["--require".into(), names.into()]).map(|names| names.len()).ok();
        assert_eq!(["all", "pluginval,clap-validator", "plugival"].map(parse), [Some(3), Some(2), None]);
    }
}
