//! Refuses, before any work, an output that would replace an input or another output. Main thread; it allocates.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use file_id::{FileId, get_file_id};

use super::console::name;
use super::inputs::is_dash;

/// A path that has been cleared for writing.
pub struct Target {
    pub path: PathBuf,
    /// Whether something was there at the start. A file that appears later is never replaced.
    pub existed: bool,
}

impl Target {
    pub fn free_unless(self, force: bool) -> Result<Self> {
        ensure!(force || !self.existed, "{} exists; add --force to replace it", name(&self.path));
        Ok(self)
    }
}

pub struct Guard {
    /// By identity on disk, which sees through every kind of link.
    inputs: HashMap<FileId, PathBuf>,
    /// What each output is made from.
    outputs: HashMap<PathBuf, String>,
}

impl Guard {
    pub fn new<'a>(inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        let inputs = inputs.into_iter().filter_map(|path| Some((file_id(path, "/dev/stdin")?, path.into())));
        Self { inputs: inputs.collect(), outputs: HashMap::new() }
    }

    /// Reserves `path`, or standard output, for what `origin` describes.
    pub fn claim(&mut self, path: &Path, origin: &str) -> Result<Target> {
        if let Some(input) = file_id(path, "/dev/stdout").and_then(|id| self.inputs.get(&id)) {
            bail!("{} is the input {}, and inputs are never overwritten", name(path), name(input));
        }
        let mut key = resolve(path)?;
        if cfg!(any(target_os = "macos", windows)) {
            key = key.to_string_lossy().to_lowercase().into();
        }
        if let Some(earlier) = self.outputs.insert(key, origin.into()) {
            bail!("{earlier} and {origin} would both be written to {}", name(path));
        }
        let existed = !is_dash(path) && path.symlink_metadata().is_ok();
        ensure!(
            !existed || path.is_file() || !path.exists(),
            "{} is not a plain file, so it cannot be replaced",
            name(path)
        );
        Ok(Target { path: path.into(), existed })
    }
}

/// The identity of a plain file, also one that the shell has put behind `-`.
fn file_id(path: &Path, device: &str) -> Option<FileId> {
    let path = if is_dash(path) { Path::new(device) } else { path };
    get_file_id(path).ok().filter(|_| path.is_file())
}

/// Where `path` leads once its links are followed, even if its last parts do not exist yet.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).with_context(|| name(path))?;
    let mut resolved = PathBuf::new();
    for component in absolute.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    Ok(resolved)
}
