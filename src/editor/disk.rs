//! Reading and writing profile files, each on a thread of its own so that a slow disk holds up no one. It allocates.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};

use egui::Context;

use super::feed::wake;
use crate::model::Profile;
use crate::saving;

/// The threads at work, joined when this is dropped. It lives as long as the plugin, so closing a window never waits
/// for a disk, and no thread outlives the plugin.
#[derive(Default)]
pub struct Disk {
    threads: Vec<JoinHandle<()>>,
}

impl Drop for Disk {
    fn drop(&mut self) {
        for thread in self.threads.drain(..) {
            // A panic has been printed already, and must not spread to the host.
            let _ = thread.join();
        }
    }
}

impl Disk {
    /// Starts `job`, and repaints when its result can be received.
    pub fn run<T: Send + 'static>(
        &mut self,
        ctx: &Context,
        job: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> Receiver<io::Result<T>> {
        let (sender, receiver) = mpsc::channel();
        let (reply, ctx) = (sender.clone(), ctx.clone());
        let spawned = thread::Builder::new().name("quietude-disk".into()).spawn(move || {
            // No one may be waiting any more.
            let _ = reply.send(job());
            wake(&ctx);
        });
        self.threads.extract_if(.., |thread| thread.is_finished()).for_each(|thread| drop(thread.join()));
        match spawned {
            Ok(thread) => self.threads.push(thread),
            Err(error) => drop(sender.send(Err(error))),
        }
        receiver
    }
}

pub fn read(path: &Path) -> io::Result<Profile> {
    // Opening a pipe or a device could wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(Profile::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Profile::from_bytes(&bytes).map_err(io::Error::other)
}

/// Writes the whole file or none of it. Unless `replace`, a file in the way is [`ErrorKind::AlreadyExists`].
pub fn write(path: &Path, profile: &Profile, replace: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // Created like any other file: a temporary file's own permissions would hide it from colleagues.
    let mut draft = tempfile::Builder::new().prefix(".quietude-").make_in(folder, |path| File::create_new(path))?;
    draft.write_all(&profile.to_bytes())?;
    saving::sync(draft.as_file())?;
    saving::publish(draft, path, replace)
}

/// The cause of an error, to follow a colon.
pub fn plain(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "there is no such file or folder".into(),
        ErrorKind::PermissionDenied => "you do not have permission".into(),
        ErrorKind::ReadOnlyFilesystem => "the disk is read-only".into(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "the disk is full".into(),
        ErrorKind::IsADirectory => "a folder has that name".into(),
        ErrorKind::NotADirectory => "part of the path is not a folder".into(),
        ErrorKind::InvalidFilename => "that name is too long or not allowed".into(),
        _ => error.to_string(),
    }
}
