//! Writes each file under a hidden name, and gives it its real one only when it is whole and on disk.
//!
//! A failure or Ctrl-C removes the hidden file. A kill or a power cut cannot, so the name is the same in every run,
//! and the next run clears it. Any thread; it allocates, and starts one thread that watches for signals.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use super::console::name;
use super::guard::Target;
use super::stream::{Stream, blame};
use crate::saving;

pub struct Staged<'a> {
    target: &'a Target,
    hidden: NamedTempFile,
    pub stream: Stream<File>,
    _listed: Listed,
}

impl<'a> Staged<'a> {
    pub fn create(target: &'a Target) -> Result<Self> {
        Ok(Self::try_create(target).map_err(blame(target.path.display()))?)
    }

    fn try_create(target: &'a Target) -> io::Result<Self> {
        let file_name = target.path.file_name().ok_or(io::ErrorKind::InvalidFilename)?;
        let folder = std::path::absolute(&target.path)?.with_file_name("");
        fs::create_dir_all(&folder)?;
        let hidden_name = format!(".quietude-{:016x}.part", xxh3_64(file_name.as_encoded_bytes()));
        let path = folder.join(&hidden_name);
        if let Ok(leftover) = File::open(&path) {
            if matches!(leftover.try_lock(), Err(TryLockError::WouldBlock)) {
                return Err(io::Error::other("another run is writing it"));
            }
            fs::remove_file(&path)?;
        }
        watch_signals();
        let mut unfinished = unfinished();
        let hidden = tempfile::Builder::new()
            .prefix(&hidden_name)
            .rand_bytes(0)
            .make_in(folder, |path| File::create_new(path))?;
        unfinished.push(path.clone());
        drop(unfinished);
        let listed = Listed(path);
        // Some network disks cannot lock, and all that is lost there is the check above.
        let _ = hidden.as_file().try_lock();
        let stream = Stream::new(hidden.as_file().try_clone()?, name(&target.path));
        Ok(Self { target, hidden, stream, _listed: listed })
    }

    /// Puts what was written on disk, and returns the file for reading.
    pub fn sync(&mut self) -> Result<&File> {
        self.stream.flush()?;
        saving::sync(self.hidden.as_file()).map_err(blame(self.target.path.display()))?;
        Ok(self.hidden.as_file())
    }

    /// Gives a synced file its real name.
    pub fn publish(self) -> Result<()> {
        let Target { path, existed } = self.target;
        Ok(saving::publish(self.hidden, path, *existed).map_err(blame(path.display()))?)
    }

    /// Writes a file that is already whole in memory.
    pub fn save(mut self, bytes: &[u8]) -> Result<()> {
        self.stream.write_all(bytes)?;
        self.sync()?;
        self.publish()
    }
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a path in [`unfinished`] for as long as it lives.
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

fn watch_signals() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            // Without the handler a signal acts as a kill, which is safe too.
            let _ = signal_hook::flag::register_usize(signal, caught.clone(), signal as usize);
        }
        std::thread::spawn(move || {
            while caught.load(Ordering::Relaxed) == 0 {
                std::thread::sleep(Duration::from_millis(50));
            }
            // The lock is held to the end, so that no other file is begun.
            let unfinished = unfinished();
            for path in unfinished.iter() {
                let _ = fs::remove_file(path);
            }
            // Dying of the signal itself tells a calling script to stop as well.
            let _ = signal_hook::low_level::emulate_default_handler(caught.load(Ordering::Relaxed) as i32);
            std::process::exit(1);
        });
    });
}
