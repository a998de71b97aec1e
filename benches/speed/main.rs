//! Times every path through Quietude beside its peers, and prints one Markdown table. `cargo xtask bench` runs it, and
//! `docs/speed.md` gives the method.

mod command;
mod files;
mod instances;
mod kernels;
mod live;
mod machine;
mod material;
mod outside;
mod paths;
mod streams;
mod table;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use quietude::Method;
use quietude_clap_host::{Bundle, Plugin};

use table::Table;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// Time and memory for a new instance, and loading a state
    Instances,
    /// The library, CLAP, VST3 and the command, beside DeepFilterNet3 and RNNoise
    Paths,
    /// Rates, channels, block sizes, silence and decaying tails
    Streams,
    /// The slowest callbacks in live playback
    Callbacks,
    /// 64 instances in real time
    Session,
    /// Short files, many files, jobs, and `learn`
    Files,
    /// A file of one hour
    Hour,
    /// The hottest kernels against the machine's limits
    Kernels,
    /// `train`, which takes minutes and so runs only when it is named
    Train,
}

/// Times every path through Quietude
#[derive(Parser)]
#[command(name = "cargo xtask bench", bin_name = "cargo xtask bench")]
struct Args {
    /// What to measure [default: all but train]
    sections: Vec<Section>,
    /// Measure only this method; may be given again
    #[arg(long, value_name = "NAME", value_parser = Method::ALL.map(Method::id))]
    method: Vec<String>,
    /// The folder with Quietude.clap and Quietude.vst3 [default: target/bundled]
    #[arg(long, value_name = "FOLDER")]
    bundles: Option<PathBuf>,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

/// What every section works with.
struct Bench {
    table: Table,
    clap: Bundle,
    vst3: PathBuf,
    /// Cargo's target folder.
    target: PathBuf,
    /// For audio files. It is on the build's disk, since the system's temporary folder may be in memory.
    scratch: tempfile::TempDir,
}

impl Bench {
    /// An inactive CLAP instance.
    fn plugin(&self, method: Method) -> Plugin {
        let mut plugin = self.clap.plugin();
        plugin.set("Method", method.name());
        plugin
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let temporary = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let target = temporary.with_file_name("");
    let bundles = args.bundles.unwrap_or_else(|| target.join("bundled"));
    let clap = bundles.join("Quietude.clap");
    ensure!(clap.exists(), "{} does not exist; `cargo xtask bench` builds it", clap.display());
    let is_chosen = |method: &Method| args.method.is_empty() || args.method.iter().any(|id| id == method.id());
    std::fs::create_dir_all(temporary)?;

    println!("{}\n", machine::description());
    let bench = Bench {
        table: Table::start(Method::ALL.into_iter().filter(is_chosen).collect()),
        // SAFETY: it is this project's plugin.
        clap: unsafe { Bundle::load(&clap) },
        vst3: bundles.join("Quietude.vst3"),
        target,
        scratch: tempfile::tempdir_in(temporary)?,
    };
    let is_default = |section: &Section| args.sections.is_empty() && *section != Section::Train;
    for section in Section::value_variants().iter().filter(|one| is_default(one) || args.sections.contains(one)) {
        match section {
            Section::Instances => instances::run(&bench),
            Section::Paths => paths::run(&bench),
            Section::Streams => streams::run(&bench),
            Section::Callbacks => live::callbacks(&bench),
            Section::Session => live::session(&bench),
            Section::Files => files::short(&bench),
            Section::Hour => files::hour(&bench),
            Section::Kernels => kernels::run(&bench),
            Section::Train => files::train(&bench),
        }?;
    }
    Ok(())
}
