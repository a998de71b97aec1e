//! `quietude inspect`: describes audio files and profiles, and has a pair of them drawn. Main thread and the rayon
//! pool; it allocates.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::args::Inspect;
use super::console::{Console, count, list, name};
use super::guard::Guard;
use super::inputs::{Input, has_extension};
use super::picture;
use super::staging::Staged;
use super::tuning::{Recipe, chosen, load_profile};
use crate::audio_file::{AudioFile, Signal, Writer, scratch_file, split};
use crate::model::{Noise, Profile};
use crate::render::Source;

pub fn run(args: &Inspect, console: &Console) -> Result<()> {
    if let Some(png) = &args.png {
        return draw(args, png, console);
    }
    for path in &args.files {
        let described = if has_extension(path, &[Profile::EXTENSION, "safetensors"]) {
            load_profile(path).map(|profile| describe_profile(&profile))
        } else {
            open(path).map(|file| describe_audio(&file))
        };
        match described {
            Ok(lines) => print(path, &lines)?,
            Err(error) => console.fail(&error),
        }
    }
    Ok(())
}

fn open(path: &Path) -> Result<Arc<AudioFile>> {
    ensure!(!path.is_dir(), "{} is a folder; name the files in it", name(path));
    Input::new(path, path).open().with_context(|| name(path))
}

fn print(path: &Path, lines: &[(&str, String)]) -> Result<()> {
    list(name(path))?;
    Ok(lines.iter().try_for_each(|(label, value)| list(format_args!("  {label:<12}{value}")))?)
}

fn describe_audio(file: &AudioFile) -> Vec<(&'static str, String)> {
    let mut lines = vec![
        ("format", format!("{}, {}", file.kind(), file.format())),
        ("length", format!("{:.3} s, {}", file.seconds(), count(file.frames(), "frame"))),
    ];
    let chunks = file.chunks().iter();
    lines.extend(chunks.map(|chunk| ("chunk", format!("{}, {}", chunk.id.escape_ascii(), count(chunk.len, "byte")))));
    lines.extend(file.tags().iter().map(|tag| ("tag", format!("{}={}", tag.name(), tag.value))));
    lines.extend(file.notes().iter().map(|note| ("warning", note.clone())));
    lines
}

fn describe_profile(profile: &Profile) -> Vec<(&'static str, String)> {
    let mut lines = vec![("format", "Quietude profile".into()), ("noise", describe_noise(&profile.noise))];
    let dictionaries = profile.dictionaries.iter();
    lines.extend(
        dictionaries.map(|found| ("dictionary", format!("{}, {}", found.name, count(found.atoms.len(), "atom")))),
    );
    lines
}

pub fn describe_noise(noise: &Noise) -> String {
    let mut parts = vec![count(noise.beds.len(), "steady bed")];
    parts.extend(noise.hum_hz().map(|hz| format!("hum at {hz:.0} Hz")));
    parts.extend(noise.patterns.iter().map(|pattern| format!("a pattern every {:.3} s", pattern.period_s())));
    parts.push(count(noise.atoms.len(), "adapted atom"));
    if noise.is_empty() { "none".into() } else { parts.join(", ") }
}

fn draw(args: &Inspect, png: &Path, console: &Console) -> Result<()> {
    ensure!(has_extension(png, &["png"]), "{}: the name must end in .png", name(png));
    let mut guard = Guard::new(args.files.iter().map(PathBuf::as_path).chain(args.tuning.model_paths()));
    let target = guard.claim(png, "the picture")?.free_unless(args.force)?;
    let recipe = args.tuning.recipe()?;
    let files = match &args.files[..] {
        [_] | [_, _] => args.files.iter().map(|path| open(path)).collect::<Result<Vec<_>>>()?,
        _ => bail!("--png draws one file, or two to compare"),
    };
    for (path, file) in args.files.iter().zip(&files) {
        print(path, &describe_audio(file))?;
    }
    let after = match files.get(1) {
        Some(after) => after.clone(),
        None => Arc::new(denoised(&files[0], &recipe, console)?),
    };
    let channels = recipe.channels.as_ref();
    Staged::create(&target)?.save(&picture::compare(&chosen(&files[0], channels)?, &chosen(&after, channels)?)?)?;
    console.tell(format!("Wrote {}", name(png)));
    Ok(())
}

fn denoised(file: &AudioFile, recipe: &Recipe, console: &Console) -> Result<AudioFile> {
    let bar = console.bar("Denoising", file.frames());
    let options = recipe.options_for(file);
    let mut stream = BufWriter::new(scratch_file()?);
    let outputs = vec![(Signal::heard(&options.settings), Writer::wav(file, &mut stream)?)];
    split(&chosen(file, recipe.channels.as_ref())?, &options, outputs, &|frames| bar.set_position(frames))?;
    stream.flush()?;
    Ok(AudioFile::from_file(stream.into_inner()?, f64::INFINITY)?)
}
