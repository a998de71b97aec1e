//! Choosing a file, inside the editor's window: a native dialog could not be closed when the host removes the plugin.
//! Runs on the window's thread, lists folders on a disk thread, and allocates.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::{fs, io};

use egui::{Align2, Context};
use egui_file::vfs::VfsFile;
use egui_file::{FileDialog, Filter, State, Vfs};

use super::disk::{self, Disk};
use crate::model::Profile;
use crate::worker::lock;

/// An open file dialog.
pub struct Picker {
    dialog: FileDialog,
    folders: Folders,
    listing: Option<Receiver<io::Result<Vec<Entry>>>>,
}

impl Picker {
    /// Opens `dialog` in `folder`.
    pub fn new(dialog: FileDialog, folder: &Path) -> Self {
        let folders = Folders::default();
        let mut dialog = dialog
            .with_fs(Box::new(folders.clone()))
            .initial_path(folder)
            .anchor(Align2::CENTER_CENTER, [0.0, 0.0])
            .default_size([560.0, 380.0])
            .resizable(false)
            .show_rename(false)
            .show_new_folder(false);
        dialog.open();
        Self { dialog, folders, listing: None }
    }

    /// Draws the dialog, and returns the path in the frame in which it is chosen.
    pub fn show(&mut self, ctx: &Context, disk: &mut Disk) -> Option<PathBuf> {
        if let Some(entries) = self.listing.as_ref().and_then(|listing| listing.try_recv().ok()) {
            lock(&self.folders.0).answer = Some(entries);
            self.dialog.set_path(self.dialog.directory().to_owned());
        }
        self.dialog.show(ctx);
        if let Some((folder, hidden)) = lock(&self.folders.0).question.take() {
            self.listing = Some(disk.run(ctx, move || list(&folder, hidden)));
        }
        self.dialog.path().filter(|_| self.dialog.selected()).map(Path::to_owned)
    }

    pub fn is_open(&self) -> bool {
        self.dialog.state() == State::Open
    }
}

/// The dialog's file system. It answers at once: with the listing if that has just come, or else by asking for it.
#[derive(Clone, Default)]
struct Folders(Arc<Mutex<Exchange>>);

#[derive(Default)]
struct Exchange {
    /// A folder to list, and whether with its hidden files.
    question: Option<(PathBuf, bool)>,
    answer: Option<io::Result<Vec<Entry>>>,
}

impl Vfs for Folders {
    fn create_dir(&self, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn rename(&self, _: &Path, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The last argument asks for hidden files on Unix, and for the drives on Windows.
    fn read_folder(
        &self,
        path: &Path,
        _: bool,
        _: &Filter<PathBuf>,
        extras: bool,
    ) -> io::Result<Vec<Box<dyn VfsFile>>> {
        let mut exchange = lock(&self.0);
        // The dialog shows an error's text in place of the files.
        match exchange.answer.take() {
            Some(Ok(entries)) => Ok(entries.into_iter().map(|entry| Box::new(entry) as _).collect()),
            Some(Err(error)) => Err(io::Error::other(format!("Could not read this folder: {}.", disk::plain(&error)))),
            None => {
                exchange.question = Some((path.to_owned(), extras));
                Err(io::Error::other("Reading the folder…"))
            }
        }
    }
}

/// Folders, then profiles, each in the order of their names.
fn list(folder: &Path, extras: bool) -> io::Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = fs::read_dir(folder)?
        .flatten()
        .map(|item| Entry::new(item.path()))
        .filter(|entry| entry.is_dir || has_extension(&entry.path))
        .filter(|entry| !entry.name.starts_with('.') || (cfg!(unix) && extras))
        .collect();
    entries.sort_by_cached_key(|entry| (!entry.is_dir, entry.name.to_lowercase()));
    if cfg!(windows) && extras && folder.parent().is_none() {
        let drives = ('A'..='Z').map(|letter| Entry::new(format!("{letter}:\\").into()));
        entries.splice(..0, drives.filter(|drive| drive.is_dir));
    }
    Ok(entries)
}

/// Whether `path` is named as a profile.
pub fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Profile::EXTENSION))
}

/// The last part of `path`, for people to read.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

#[derive(Clone, Debug)]
struct Entry {
    path: PathBuf,
    name: String,
    is_dir: bool,
    selected: bool,
}

impl Entry {
    fn new(path: PathBuf) -> Self {
        Self { name: file_name(&path), is_dir: path.is_dir(), selected: false, path }
    }
}

impl VfsFile for Entry {
    fn is_file(&self) -> bool {
        !self.is_dir
    }

    fn is_dir(&self) -> bool {
        self.is_dir
    }

    fn path(&self) -> &Path {
        &self.path
    }

    fn selected(&self) -> bool {
        self.selected
    }

    fn set_selected(&mut self, selected: bool) {
        self.selected = selected;
    }

    fn get_file_name(&self) -> &str {
        &self.name
    }
}
