//! The last steps of saving a file that was written under a temporary name, on any kind of disk.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use tempfile::NamedTempFile;

/// Puts what was written on disk, which is when a full one may first say so.
pub fn sync(file: &File) -> io::Result<()> {
    // Some network disks cannot sync at all. macOS says so with ENOTSUP, which has no kind of its own.
    let cannot_sync = |error: &io::Error| {
        matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
            || cfg!(target_os = "macos") && error.raw_os_error() == Some(45)
    };
    file.sync_data().or_else(|error| if cannot_sync(&error) { Ok(()) } else { Err(error) })
}

/// Gives a synced file its real name. Unless `replace`, a file in the way is [`ErrorKind::AlreadyExists`].
pub fn publish(draft: NamedTempFile, path: &Path, replace: bool) -> io::Result<()> {
    if let Ok(replaced) = path.metadata() {
        // A private file stays private. Disks without permissions refuse this, and need none.
        let _ = draft.as_file().set_permissions(replaced.permissions());
    }
    let renamed = if replace { draft.persist(path) } else { draft.persist_noclobber(path) };
    // Memory cards may have neither of the two ways to rename without replacing.
    renamed
        .or_else(|refusal| if path.symlink_metadata().is_ok() { Err(refusal) } else { refusal.file.persist(path) })?;
    Ok(())
}
