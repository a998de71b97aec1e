//! Decides, before any audio is read, which files a run writes and whether it may. Main thread; it allocates.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::args::Denoise;
use super::console::{Console, count, name};
use super::guard::{Guard, Target, resolve};
use super::inputs::{self, DECODED_EXTENSIONS, Input, WAV_EXTENSIONS, has_extension, is_dash, is_flac};
use super::job::Job;
use super::journal::{self, Digest, Journal, combine, digest_of_bytes, digest_of_path, digest_of_program};
use super::report;
use super::tuning::Recipe;
use crate::audio_file::Signal;
use crate::engine::Layer;

/// What the journal takes a report to be made from: any report that it recorded may be replaced on resuming.
pub const REPORT_ORIGIN: Digest = 0;

pub struct Plan {
    pub jobs: Vec<Job>,
    pub report: Option<(report::Kind, Target)>,
    /// Only an output folder has one.
    pub journal: Option<Journal>,
    /// Output folders inside an input folder. Each needs a journal, if only an empty one, for the next run to skip it.
    pub nested_folders: Vec<PathBuf>,
}

impl Plan {
    pub fn new(args: &Denoise, recipe: &Recipe, console: &Console) -> Result<Self> {
        let is_one_file = matches!(&args.inputs[..], [input] if is_dash(input) || !input.is_dir());
        let output = Place::new(&args.output, is_one_file)?;
        let removed = args.removed.as_deref().map(|path| Place::new(path, is_one_file)).transpose()?;
        let stems = args.stems.as_deref().map(Place::folder).transpose()?;
        let places = [Some(&output), removed.as_ref(), stems.as_ref()];
        let nested_folders = nested_folders(&args.inputs, places.into_iter().flatten().filter_map(Place::as_folder))?;
        let inputs = gather_outside(&args.inputs, &nested_folders, console)?;

        let mut guard = Guard::new(inputs.iter().map(|input| input.path.as_path()).chain(args.tuning.model_paths()));
        let mut jobs = Vec::new();
        for input in inputs {
            let main = output.path_for(&input);
            let mut wanted = vec![(Signal::heard(&recipe.options.settings), main.clone(), input.name())];
            wanted.extend(
                removed
                    .iter()
                    .map(|place| (Signal::Removed, place.path_for(&input), format!("the noise of {}", input.name()))),
            );
            if let Some(stems) = &stems {
                let layers = Layer::ALL.map(|layer| (Signal::Layer(layer), layer.id()));
                for (signal, id) in [(Signal::Voice, "voice")].into_iter().chain(layers) {
                    let extension = main.extension().unwrap_or("wav".as_ref());
                    let path = stems.path_for(&input).with_extension(id).with_added_extension(extension);
                    wanted.push((signal, path, format!("the {id} stem of {}", input.name())));
                }
            }
            let claimed = wanted.into_iter().map(|(signal, path, origin)| Ok((signal, guard.claim(&path, &origin)?)));
            jobs.push(Job { outputs: claimed.collect::<Result<_>>()?, input, origin: None, kept: None });
        }
        let report = match &args.report {
            Some(path) => Some((report::Kind::of(path)?, guard.claim(path, "the report")?)),
            None => None,
        };
        let mut plan = Self { jobs, report, journal: output.as_folder().map(Journal::new), nested_folders };
        if !args.resume {
            plan.refuse_existing(args.force)?;
        }
        if plan.journal.is_some() && (args.resume || !args.dry_run) {
            plan.trace_origins(recipe, args.shared_profile, console);
        }
        if args.resume {
            plan.resume(args.force)?;
        }
        Ok(plan)
    }

    fn refuse_existing(&self, force: bool) -> Result<()> {
        let outputs = self.jobs.iter().flat_map(|job| &job.outputs).map(|(_, target)| target);
        let existing =
            outputs.chain(self.report.iter().map(|(_, target)| target)).filter(|target| target.existed && !force);
        let resume = if self.journal.is_some() { ", or --resume to go on from an earlier run" } else { "" };
        refuse(existing.collect(), &format!("would be overwritten; add --force to allow that{resume}"))
    }

    /// Works out what each result will be made from. With a shared profile, that is all of the inputs.
    fn trace_origins(&mut self, recipe: &Recipe, shared_profile: bool, console: &Console) {
        let bar = console.bar("Reading", self.jobs.iter().map(|job| job.input.weight()).sum());
        let digest =
            |input: &Input| input.bytes.and_then(|_| digest_of_path(&input.path)).inspect(|_| bar.inc(input.weight()));
        let contents: Vec<_> = self.jobs.par_iter().map(|job| digest(&job.input)).collect();
        let mut common = vec![digest_of_program(), digest_of_bytes(&recipe.identity())];
        if shared_profile {
            common.extend(contents.iter().flatten());
        }
        let common = combine(&common);
        for (job, content) in self.jobs.iter_mut().zip(contents) {
            job.origin = content.map(|content| combine(&[common, content]));
        }
    }

    /// Keeps the jobs whose every output is what this run would write. Any other existing file needs `force`.
    fn resume(&mut self, force: bool) -> Result<()> {
        let Some(journal) = &mut self.journal else { bail!("--resume needs a folder as the output") };
        journal.load();
        let journal = &*journal;
        let stale = self.jobs.par_iter_mut().flat_map_iter(|job| {
            let vouch = |(signal, target): &(Signal, Target)| journal.vouch(job.origin_of(*signal)?, &target.path);
            let vouched: Vec<_> = job.outputs.iter().map(vouch).collect();
            job.kept = vouched[0].filter(|_| vouched.iter().all(Option::is_some)).cloned();
            job.outputs.iter().zip(vouched).filter(|(_, vouched)| vouched.is_none()).map(|((_, target), _)| target)
        });
        let mut stale: Vec<_> = stale.collect();
        let report = self.report.iter().map(|(_, target)| target);
        stale.extend(report.filter(|target| journal.vouch(REPORT_ORIGIN, &target.path).is_none()));
        stale.retain(|target| target.existed && !force);
        refuse(
            stale,
            "did not come from this audio with these settings and this build; add --force to redo only what differs",
        )
    }
}

fn refuse(targets: Vec<&Target>, reason: &str) -> Result<()> {
    match targets[..] {
        [] => Ok(()),
        [only] => bail!("{} {reason}", name(&only.path)),
        [first, ref rest @ ..] => bail!("{} and {} {reason}", name(&first.path), count(rest.len(), "other file")),
    }
}

/// The output folders that lie inside an input folder, with their links followed.
fn nested_folders<'a>(inputs: &[PathBuf], folders: impl Iterator<Item = &'a Path>) -> Result<Vec<PathBuf>> {
    let roots: Vec<_> =
        inputs.iter().filter_map(|path| path.canonicalize().ok().filter(|path| path.is_dir())).collect();
    let mut folders = folders.map(resolve).collect::<Result<Vec<_>>>()?;
    folders.retain(|folder| roots.iter().any(|root| folder.starts_with(root) && folder != root));
    Ok(folders)
}

/// Lists the inputs without the results of earlier runs, whose folders are known by their journals.
fn gather_outside(paths: &[PathBuf], nested: &[PathBuf], console: &Console) -> Result<Vec<Input>> {
    let (ours, others): (Vec<_>, Vec<_>) =
        nested.iter().cloned().partition(|folder| folder.join(journal::FILE_NAME).exists());
    let inputs = inputs::gather(paths, &ours, console)?;
    for folder in others.iter().filter(|folder| folder.exists()) {
        if let Some(inside) =
            inputs.iter().find(|input| resolve(&input.path).is_ok_and(|path| path.starts_with(folder)))
        {
            bail!(
                "an output folder lies inside the input and holds other audio, such as {}; choose another",
                inside.name()
            );
        }
    }
    Ok(inputs)
}

/// Where one kind of output goes.
enum Place<'a> {
    /// One file, or standard output.
    File(&'a Path),
    Folder(&'a Path),
}

const OTHER_MEDIA_EXTENSIONS: [&str; 9] = ["mp4", "mov", "mkv", "webm", "caf", "w64", "wv", "ac3", "wma"];

impl<'a> Place<'a> {
    /// A path is a file's if it is named like audio, so a pattern that matches one input still fills a folder.
    fn new(path: &'a Path, is_one_file: bool) -> Result<Self> {
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(is_separator);
        if is_dash(path) {
            ensure!(is_one_file, "standard output takes one input file");
            ensure!(!io::stdout().is_terminal(), "standard output is a terminal; send it to a file or a pipe");
        } else if !is_folder
            && (has_extension(path, &DECODED_EXTENSIONS) || has_extension(path, &OTHER_MEDIA_EXTENSIONS))
        {
            bail!("{}: Quietude writes WAV and FLAC; for other formats, pipe `-o -` into an encoder", name(path));
        } else if !is_folder && (has_extension(path, &WAV_EXTENSIONS) || is_flac(path)) {
            ensure!(is_one_file, "{} names one file, but a folder or several inputs need an output folder", name(path));
        } else {
            return Self::folder(path);
        }
        Ok(Self::File(path))
    }

    fn folder(path: &'a Path) -> Result<Self> {
        ensure!(path.is_dir() || !path.exists(), "{} is not a folder, nor named like a .wav or .flac file", name(path));
        Ok(Self::Folder(path))
    }

    fn as_folder(&self) -> Option<&'a Path> {
        if let Self::Folder(path) = self { Some(path) } else { None }
    }

    fn path_for(&self, input: &Input) -> PathBuf {
        let keeps_name = has_extension(&input.relative, &WAV_EXTENSIONS) || is_flac(&input.relative);
        match self {
            Self::File(path) => path.into(),
            Self::Folder(folder) if keeps_name => folder.join(&input.relative),
            Self::Folder(folder) => folder.join(&input.relative).with_extension("wav"),
        }
    }
}
