//! All that changes or stores the kept profile: Keep, Forget, Load and Save, and the notice that says how it went.
//! Runs on the window's thread, leaves the files to disk threads, and allocates.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};

use egui::{Button, Context, Rect, ScrollArea, Ui};
use egui_file::FileDialog;

use super::disk::{self, Disk};
use super::host::Host;
use super::notice::{Notice, Offer};
use super::picker::{Picker, file_name, has_extension};
use crate::engine::Remote;
use crate::model::Profile;

#[derive(Clone)]
enum Errand {
    Load,
    /// Load a file's dictionaries, and leave the kept noise as it is.
    AddDictionaries,
    /// The profile as it was when Save was chosen.
    Save(Arc<Profile>),
}

/// A file being read or written. A read gives the profile, and a write gives none.
struct Job {
    errand: Errand,
    path: PathBuf,
    result: Receiver<io::Result<Option<Profile>>>,
}

/// It lives as long as the plugin, so a job that ends after its window has closed is reported in the next.
#[derive(Default)]
pub struct Profiles {
    disk: Disk,
    /// Where the last file was.
    folder: Option<PathBuf>,
    picker: Option<(Errand, Picker)>,
    job: Option<Job>,
    notice: Option<Notice>,
    /// Why the project's own profile could not be read, once that has been told.
    told: Option<String>,
}

impl Profiles {
    pub fn keep(&mut self, host: &Host) {
        let before = host.params.remote.profile();
        if host.params.remote.keep() {
            self.changed(host, before, "Kept. It is saved with the project, and every render starts from it.".into());
        }
    }

    pub fn forget(&mut self, host: &Host) {
        let before = host.params.remote.profile();
        host.params.remote.forget();
        if !before.noise.is_empty() {
            self.changed(host, before, "The kept noise is forgotten.".into());
        }
    }

    /// The items of the Profile menu.
    pub fn menu(&mut self, ui: &mut Ui, host: &Host) {
        let kept = host.params.remote.profile();
        let idle = self.job.is_none();
        for (errand, title) in [(Errand::Load, "Load a profile"), (Errand::AddDictionaries, "Add a dictionary")] {
            if ui.add_enabled(idle, Button::new(format!("{title}…"))).clicked() {
                self.pick(errand, FileDialog::open_file().title(title));
            }
        }
        let save = ui.add_enabled(idle && !kept.is_empty(), Button::new("Save what is kept…"));
        if save.on_disabled_hover_text("Press Keep first.").clicked() {
            self.pick(Errand::Save(Arc::clone(&kept)), FileDialog::save_file().title("Save what is kept"));
        }
        if !kept.dictionaries.is_empty() {
            ui.separator();
        }
        ScrollArea::vertical().max_height(200.0).show(ui, |ui| {
            ui.set_max_width(400.0);
            for (index, dictionary) in kept.dictionaries.iter().enumerate() {
                if ui.add(Button::new(format!("Remove the dictionary “{}”", dictionary.name)).truncate()).clicked()
                {
                    let mut rest = Profile::clone(&kept);
                    rest.dictionaries.remove(index);
                    self.replace(
                        host,
                        rest,
                        Remote::amend_profile,
                        format!("Removed the dictionary “{}”.", dictionary.name),
                    );
                }
            }
        });
    }

    /// Draws the file dialog, and the notice along the bottom of `area`.
    pub fn show(&mut self, ui: &mut Ui, area: Rect, host: &Host) {
        if let Some((errand, mut picker)) = self.picker.take() {
            match picker.show(ui.ctx(), &mut self.disk) {
                Some(path) => self.start(ui.ctx(), errand, path, false),
                None => self.picker = picker.is_open().then_some((errand, picker)),
            }
        }
        self.collect(host);
        let unreadable = host.params.profile_error();
        if unreadable != self.told {
            self.notice = unreadable.clone().map(Notice::error).or(self.notice.take());
            self.told = unreadable;
        }

        let Some(notice) = &mut self.notice else { return };
        let Some(accepted) = notice.show(ui, area) else { return };
        match self.notice.take().and_then(|notice| notice.offer).filter(|_| accepted) {
            Some(Offer::Undo(before)) => {
                host.params.remote.amend_profile(before);
                host.mark_dirty();
            }
            Some(Offer::Replace(path, profile)) => self.start(ui.ctx(), Errand::Save(profile), path, true),
            None => {}
        }
    }

    /// Drops what belongs to a window that has closed.
    pub fn window_closed(&mut self) {
        (self.picker, self.notice, self.told) = (None, None, None);
    }

    fn pick(&mut self, errand: Errand, dialog: FileDialog) {
        let folder = self.folder.clone().or_else(std::env::home_dir).unwrap_or_default();
        self.picker = Some((errand, Picker::new(dialog, &folder)));
        self.notice = None;
    }

    fn start(&mut self, ctx: &Context, errand: Errand, mut path: PathBuf, replace: bool) {
        self.folder = path.parent().map(PathBuf::from);
        if matches!(errand, Errand::Save(_)) && !has_extension(&path) {
            path.add_extension(Profile::EXTENSION);
        }
        let (work, target) = (errand.clone(), path.clone());
        let result = self.disk.run(ctx, move || match work {
            Errand::Load => disk::read(&target).map(Some),
            Errand::AddDictionaries => disk::read(&target).and_then(only_dictionaries).map(Some),
            Errand::Save(profile) => disk::write(&target, &profile, replace).map(|()| None),
        });
        self.job = Some(Job { errand, path, result });
    }

    /// Acts on the job's result, if that has come.
    fn collect(&mut self, host: &Host) {
        let Some(job) = self.job.take() else { return };
        let result = match job.result.try_recv() {
            Ok(result) => result,
            Err(TryRecvError::Disconnected) => Err(io::Error::other("something went wrong inside Quietude")),
            Err(TryRecvError::Empty) => return self.job = Some(job),
        };
        let merged = result.and_then(|loaded| {
            let Some(loaded) = loaded else { return Ok(None) };
            let mut kept = Profile::clone(&host.params.remote.profile());
            kept.merge(loaded).map(|()| Some(kept)).map_err(io::Error::other)
        });
        let name = file_name(&job.path);
        self.notice = Some(match (merged, job.errand) {
            (Ok(Some(profile)), errand) => {
                let set = if matches!(errand, Errand::Load) { Remote::set_profile } else { Remote::amend_profile };
                return self.replace(host, profile, set, format!("Loaded “{name}”."));
            }
            (Ok(None), _) => Notice::news(format!("Saved “{name}”."), None),
            (Err(error), Errand::Save(profile)) if error.kind() == ErrorKind::AlreadyExists => {
                Notice::question(format!("“{name}” already exists."), Offer::Replace(job.path, profile))
            }
            (Err(error), errand) => {
                let verb = if matches!(errand, Errand::Save(_)) { "save" } else { "load" };
                Notice::error(format!("Could not {verb} “{name}”: {}.", disk::plain(&error)))
            }
        });
    }

    fn replace(&mut self, host: &Host, profile: Profile, set: fn(&Remote, Arc<Profile>), news: String) {
        let before = host.params.remote.profile();
        set(&host.params.remote, Arc::new(profile));
        self.changed(host, before, news);
    }

    /// The host's own undo does not see the kept profile, so the notice offers one.
    fn changed(&mut self, host: &Host, before: Arc<Profile>, news: String) {
        host.mark_dirty();
        self.notice = Some(Notice::news(news, Some(Offer::Undo(before))));
    }
}

fn only_dictionaries(profile: Profile) -> io::Result<Profile> {
    if profile.dictionaries.is_empty() {
        return Err(io::Error::other("it holds no dictionary; load it as a profile"));
    }
    Ok(Profile { dictionaries: profile.dictionaries, ..Profile::default() })
}
