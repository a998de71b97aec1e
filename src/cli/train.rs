//! `quietude train`: reads a corpus and rebuilds the shipped dictionaries. Main thread and the rayon pool; it holds
//! the start of every recording in memory.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::args::Train;
use super::console::{Console, count, name};
use super::guard::Guard;
use super::staging::Staged;
use crate::audio_file::{AudioFile, Channels};
use crate::render::{Clip, Source};
use crate::train::{LONGEST_RECORDING_S, Recording, train};

/// One line of `index.tsv`.
struct Entry {
    path: String,
    speech: bool,
    sex: Option<char>,
}

pub fn run(args: &Train, console: &Console) -> Result<()> {
    // The files' names are known only after training, which is too late to refuse.
    let is_empty =
        fs::read_dir(&args.output).map_or_else(|_| !args.output.exists(), |mut files| files.next().is_none());
    ensure!(
        is_empty || args.force,
        "{} is not an empty folder; add --force to replace models in it",
        name(&args.output)
    );
    let index = args.corpus.join("index.tsv");
    let entries = read_index(&index).with_context(|| name(&index))?;
    let paths: Vec<_> = entries.iter().map(|entry| args.corpus.join(&entry.path)).collect();

    let bar = console.bar("Reading", entries.len() as u64);
    let recordings = entries.into_par_iter().zip(&paths).map(|(Entry { path, speech, sex }, file)| {
        let clip = read_clip(file).with_context(|| name(file))?;
        bar.inc(1);
        Ok(Recording { path, speech, sex, clip })
    });
    let corpus = recordings.collect::<Result<Vec<_>>>()?;
    drop(bar);

    const STEPS: u64 = 1000;
    let bar = console.bar("Training", STEPS);
    let models = train(&corpus, &|stage, share| {
        bar.set_message(stage.to_owned());
        bar.set_position((share * STEPS as f32) as u64);
    })?;
    drop(bar);

    let mut guard = Guard::new(paths.iter().chain([&index]).map(|path| path.as_path()));
    for (file_name, bytes) in &models {
        let target = guard.claim(&args.output.join(file_name), file_name)?.free_unless(args.force)?;
        Staged::create(&target)?.save(bytes)?;
        console.tell(format!("Wrote {} from {}", name(&target.path), count(corpus.len(), "recording")));
    }
    Ok(())
}

fn read_index(path: &Path) -> Result<Vec<Entry>> {
    let mut table = csv::ReaderBuilder::new().delimiter(b'\t').flexible(true).trim(csv::Trim::All).from_path(path)?;
    let header = table.headers()?.clone();
    let column = |name: &str| header.iter().position(|found| found.eq_ignore_ascii_case(name));
    let (Some(path), Some(kind), Some(sex)) = (column("path"), column("kind"), column("sex")) else {
        bail!("its first line must name the columns path, kind and sex, separated by tabs");
    };
    let mut entries = Vec::new();
    for record in table.records() {
        let record = record?;
        let field = |column| record.get(column).unwrap_or_default();
        let line = record.position().map_or(0, csv::Position::line);
        let speech = match field(kind).to_lowercase().as_str() {
            "speech" => true,
            "noise" => false,
            _ if record.iter().all(str::is_empty) => continue,
            _ => bail!("line {line}: the kind must be speech or noise, not {:?}", field(kind)),
        };
        let sex = match field(sex).to_lowercase().as_str() {
            "f" | "female" => Some('F'),
            "m" | "male" => Some('M'),
            "" | "?" | "m+f" | "f+m" => None,
            _ => bail!("line {line}: the sex must be F, M, M+F, ? or empty, not {:?}", field(sex)),
        };
        entries.push(Entry { path: field(path).into(), speech, sex });
    }
    Ok(entries)
}

/// The start of a recording's first channel.
fn read_clip(path: &Path) -> Result<Clip> {
    let longest_s = f64::from(LONGEST_RECORDING_S);
    // The extra second covers what is dropped as the encoder's delay.
    let file = AudioFile::open_start(path, longest_s + 1.0)?;
    let mut samples = vec![0.0; file.frames().min((longest_s * f64::from(file.rate())) as u64) as usize];
    Channels::only(&file, &[0])?.read(0, &mut [&mut samples])?;
    Ok(Clip { rate: file.rate(), channels: vec![samples] })
}
