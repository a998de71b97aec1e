//! Builds the library and wraps it as a CLAP and a VST3 bundle.
//!
//! nice-plug's bundler takes a binary with the package's name for a standalone plugin, but ours is the command. So the
//! library is copied to a folder of its own, which the bundler is told is the build profile's.

use std::fs;
use std::io::BufReader;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::Message;

const PACKAGE: &str = "quietude";
const LIBRARY_FOLDER: &str = "plugin-only";

/// The bundles in `target/bundled`.
pub struct Bundles {
    pub clap: PathBuf,
    pub vst3: PathBuf,
}

pub fn native(arguments: &[String]) -> Result<()> {
    build(cargo_options(arguments)?, false).map(drop)
}

pub fn universal(arguments: &[String]) -> Result<()> {
    build(cargo_options(arguments)?, true).map(drop)
}

/// Builds the release bundles for this machine.
pub fn release() -> Result<Bundles> {
    build(&["--release".to_owned()], false)
}

fn cargo_options(arguments: &[String]) -> Result<&[String]> {
    match arguments {
        [package, options @ ..] if package == PACKAGE => Ok(options),
        [other, ..] if !other.starts_with('-') => bail!("the plugin's package is {PACKAGE}, not {other}"),
        options => Ok(options),
    }
}

fn build(options: &[String], universal: bool) -> Result<Bundles> {
    let mut cargo = crate::cargo();
    cargo.args(["build", "--package", PACKAGE, "--lib", "--message-format=json-render-diagnostics"]).args(options);
    if universal {
        cargo.args(["--target=x86_64-apple-darwin", "--target=aarch64-apple-darwin"]);
    }
    let mut child = cargo.stdout(Stdio::piped()).spawn().context("cannot start cargo")?;
    let mut libraries = Vec::new();
    for message in Message::parse_stream(BufReader::new(child.stdout.take().context("cargo has no output")?)) {
        if let Message::CompilerArtifact(artifact) = message?
            && artifact.target.name == PACKAGE
        {
            let files = artifact.filenames.into_iter();
            libraries.extend(files.filter(|file| matches!(file.extension(), Some("so" | "dylib" | "dll"))));
        }
    }
    ensure!(child.wait()?.success(), "the plugin did not build");

    for library in libraries {
        let (profile, name) = library.parent().zip(library.file_name()).context("cargo gave an odd path")?;
        let folder = profile.with_file_name(LIBRARY_FOLDER);
        fs::create_dir_all(&folder)?;
        fs::copy(&library, folder.join(name)).with_context(|| format!("cannot copy {library}"))?;
    }

    let target = crate::target_dir()?;
    let bundles = Bundles { clap: target.join("bundled/Quietude.clap"), vst3: target.join("bundled/Quietude.vst3") };
    // Writing into a library that a host has loaded would crash the host; a new file does not.
    crate::install::remove(&bundles.clap)?;
    crate::install::remove(&bundles.vst3)?;
    // Of several profiles, the bundler takes the first.
    let options = [&[format!("--profile={LIBRARY_FOLDER}")], options].concat();
    nice_plug_xtask::bundle(&target, PACKAGE, &options, universal)?;
    ensure!(bundles.clap.exists() && bundles.vst3.exists(), "the library was built without the `plugin` feature");
    Ok(bundles)
}
