//! The command line's grammar and help, as plain data. The flags that shape the sound are in `tuning`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};

use super::tuning::{ChannelList, Tuning};

const EXAMPLES: &str = "\
Examples:
  quietude denoise take.wav -o clean.wav
  quietude denoise dialogue -o clean --report report.csv
  quietude learn roomtone.wav -o kitchen.quietude
  quietude inspect take.wav clean.wav --png compare.png";

const DENOISE_EXAMPLES: &str = "\
Examples:
  A recorder's polywav, leaving its mix on channels 1 and 2 alone:
    quietude denoise A101_3.WAV -o clean --preset film --channels 3-6
  A podcast:
    quietude denoise episode.flac -o clean.flac --preset podcast
  Short lines from one booth, in nested folders:
    quietude denoise lines -o clean --shared-profile --report report.csv
  Keep the room and lose the siren:
    quietude denoise street.wav -o clean.wav --steady 0 --reduction max
  In a pipe:
    ffmpeg -i talk.mp4 -f wav - | quietude denoise - -o - | ffmpeg -i - talk.mp3

Exit status: 0 if all went well, 1 if anything failed, 2 for a mistake in the arguments.";

/// Takes unknown background noise out of dialogue
#[derive(Parser)]
#[command(name = "quietude", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use; results do not depend on it [default: one for each core]
    #[arg(short, long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Print only warnings and errors
    #[arg(short, long, global = true, help_heading = "General")]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Clean files or whole folders
    #[command(after_help = DENOISE_EXAMPLES)]
    Denoise(Denoise),
    /// Learn a noise profile and dictionary from room tone or noisy dialogue
    #[command(after_help = "Example:\n  quietude learn roomtone.wav -o kitchen.quietude")]
    Learn(Learn),
    /// Describe audio files or profiles, and draw spectrograms
    #[command(after_help = "Example:\n  quietude inspect take.wav clean.wav --png compare.png")]
    Inspect(Inspect),
    /// Rebuild the shipped dictionaries and gain rules from a corpus
    #[command(after_help = "Example:\n  quietude train corpus/train -o models --force")]
    Train(Train),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  quietude completions bash > ~/.local/share/bash-completion/completions/quietude"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Denoise {
    /// Audio files, folders of them, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// A .wav or .flac file for one input, - for WAV on standard output, or else a folder
    #[arg(short, long)]
    pub output: PathBuf,
    /// Also write what was taken out: a file if OUTPUT is one, or else a folder
    #[arg(long, value_name = "PATH")]
    pub removed: Option<PathBuf>,
    /// Also write NAME.voice, NAME.steady, NAME.repeating and NAME.other, which sum to the input
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath, conflicts_with = "bypass")]
    pub stems: Option<PathBuf>,
    /// Write each file's noise level, reduction, periods and riskiest moments to a .csv or .json file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub report: Option<PathBuf>,
    /// Learn one profile from all inputs and start each from it; for lines too short to learn from
    #[arg(long, conflicts_with = "profile")]
    pub shared_profile: bool,
    /// Replace outputs that exist; inputs are never replaced
    #[arg(short, long)]
    pub force: bool,
    /// Keep the outputs that an earlier run made from the same audio with the same settings
    #[arg(long)]
    pub resume: bool,
    /// List what would be written, and write nothing
    #[arg(short = 'n', long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Args)]
pub struct Learn {
    /// Audio files, folders of them, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The .quietude file to write, for --profile, --dictionary or the plugin
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: PathBuf,
    /// What the noise is called in reports and in the plugin [default: the output's name]
    #[arg(long)]
    pub name: Option<String>,
    /// Learn only from these channels, such as 1,3-4
    #[arg(long, value_name = "LIST")]
    pub channels: Option<ChannelList>,
    /// Replace the output if it exists
    #[arg(short, long)]
    pub force: bool,
}

#[derive(Args)]
pub struct Inspect {
    /// Audio files or .quietude profiles
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Draw spectrograms before and after: of two files, or of one and its result with the flags below
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub png: Option<PathBuf>,
    /// Replace the picture if it exists
    #[arg(short, long)]
    pub force: bool,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Args)]
pub struct Train {
    /// A folder whose index.tsv lists recordings, with the columns path, kind (speech or noise) and sex
    #[arg(value_hint = ValueHint::DirPath)]
    pub corpus: PathBuf,
    /// The folder to write the models to
    #[arg(short, long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    pub output: PathBuf,
    /// Write to a folder that already holds files, replacing those of the same names
    #[arg(short, long)]
    pub force: bool,
}
