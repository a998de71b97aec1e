//! Turns the files and folders that the user named into a sorted list of audio files. Main thread; it allocates.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;

use super::console::{Console, count, name};
use crate::audio_file::AudioFile;

pub const WAV_EXTENSIONS: [&str; 5] = ["wav", "wave", "bwf", "rf64", "bw64"];
/// What is read, and written as WAV.
pub const DECODED_EXTENSIONS: [&str; 10] = ["aif", "aiff", "aifc", "mp3", "ogg", "oga", "opus", "m4a", "m4b", "aac"];

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

pub fn is_flac(path: &Path) -> bool {
    has_extension(path, &["flac"])
}

/// Whether this is `-`, which stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn is_audio(path: &Path) -> bool {
    has_extension(path, &WAV_EXTENSIONS) || is_flac(path) || has_extension(path, &DECODED_EXTENSIONS)
}

pub struct Input {
    pub path: PathBuf,
    /// Its path inside the folder that it was found in, or else its name.
    pub relative: PathBuf,
    /// Its size, or `None` if it is a pipe or cannot be read.
    pub bytes: Option<u64>,
    /// A pipe can be read only once, so it stays open.
    piped: OnceLock<Arc<AudioFile>>,
}

impl Input {
    pub fn new(path: &Path, relative: &Path) -> Self {
        let metadata = fs::metadata(path).ok().filter(|metadata| metadata.is_file() && !is_dash(path));
        Self {
            path: path.into(),
            relative: relative.into(),
            bytes: metadata.map(|found| found.len()),
            piped: OnceLock::new(),
        }
    }

    pub fn name(&self) -> String {
        self.local_path().map_or_else(|| "standard input".into(), name)
    }

    /// Its path, unless it is standard input.
    pub fn local_path(&self) -> Option<&Path> {
        Some(self.path.as_path()).filter(|path| !is_dash(path))
    }

    /// Its share of a progress bar.
    pub fn weight(&self) -> u64 {
        self.bytes.unwrap_or(1 << 20)
    }

    pub fn open(&self) -> Result<Arc<AudioFile>> {
        if let Some(file) = self.piped.get() {
            return Ok(file.clone());
        }
        let opened = self.local_path().map_or_else(|| AudioFile::from_stream(io::stdin().lock()), AudioFile::open);
        let file = Arc::new(opened?);
        Ok(if self.bytes.is_none() { self.piped.get_or_init(|| file).clone() } else { file })
    }
}

/// Lists the audio among `paths`, leaving out the folders in `skipped`, which are canonical.
///
/// A file that was named is always listed, so that it is reported in its turn if it cannot be read.
pub fn gather(paths: &[PathBuf], skipped: &[PathBuf], console: &Console) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        if is_dash(path) {
            inputs.push(Input::new(path, Path::new("stdin.wav")));
        } else if path.is_dir() {
            let found = walk(path, skipped, console);
            ensure!(!found.is_empty() || paths.len() > 1, "{}: the folder holds no audio files", name(path));
            inputs.extend(found);
        } else {
            inputs.push(Input::new(
                path,
                path.file_name().with_context(|| format!("{}: no such file", name(path)))?.as_ref(),
            ));
        }
    }
    ensure!(!inputs.is_empty(), "the folders hold no audio files");
    inputs.sort_by(|a, b| (&a.relative, &a.path).cmp(&(&b.relative, &b.path)));
    inputs.dedup_by(|a, b| a.relative == b.relative && a.path == b.path);
    Ok(inputs)
}

fn walk(folder: &Path, skipped: &[PathBuf], console: &Console) -> Vec<Input> {
    // Hidden files include the `._` companions that macOS leaves on other systems' disks, which are named like audio.
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_skipped = |path: &Path| path.canonicalize().is_ok_and(|path| skipped.contains(&path));
    let entries = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let (mut inputs, mut others) = (Vec::new(), 0);
    for entry in entries
        .filter_entry(|entry| !(is_hidden(entry.path()) || entry.file_type().is_dir() && is_skipped(entry.path())))
    {
        let path = match &entry {
            Ok(entry) => entry.path(),
            Err(error) => error.path().unwrap_or(folder),
        };
        let input = || Input::new(path, path.strip_prefix(folder).unwrap_or(path));
        match &entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if entry.file_type().is_file() && is_audio(path) => inputs.push(input()),
            Ok(_) => others += 1,
            Err(_) if is_hidden(path) && path != folder => {}
            Err(_) if is_audio(path) => inputs.push(input()),
            Err(error) => match error.io_error() {
                Some(error) if !path.is_symlink() => console.fail(&anyhow!("{}: {error}", name(path))),
                _ => console.warn(format!("{}: skipped a link that is broken or leads in a circle", name(path))),
            },
        }
    }
    if others > 0 && !inputs.is_empty() {
        console.tell(format!("{}: left out {} not named like audio", name(folder), count(others, "file")));
    }
    inputs
}
