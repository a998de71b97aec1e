//! The learning card: the state in a word, the picture, and Freeze, Keep and Forget. Runs on the window's thread, and
//! allocates.

use egui::{Align, Color32, Rect, Ui};

use super::host::Host;
use super::portrait::Portrait;
use super::profiles::Profiles;
use super::theme::{self, BUTTON, GAP};
use super::widgets::{Button, Cut, body, card, key, label, small, title};
use crate::engine::{Learn, Learnt, Status};
use crate::model::Profile;

pub fn show(ui: &mut Ui, rect: Rect, host: &Host, learnt: &Learnt, portrait: &mut Portrait, profiles: &mut Profiles) {
    let remote = &host.params.remote;
    let (kept, frozen) = (remote.profile(), host.params.learn.value() == Learn::Freeze);
    let mut rest = card(ui, rect);

    let mut heading = rest.cut_top(20.0, 6.0);
    label(ui, heading.cut_left(60.0, 0.0), Align::Min, title("Learnt"));
    let (word, colour, meaning) = state(learnt.status, frozen);
    key(ui, &mut heading, colour, body(word)).on_hover_text(meaning);
    label(ui, heading, Align::Max, small(summary(&kept)))
        .on_hover_text("What is kept is saved with the project, and every render starts from it.");

    let mut buttons = rest.cut_bottom(BUTTON, GAP - 2.0);
    portrait.show(ui, rest, learnt);

    let menu_cell = buttons.cut_right(80.0, GAP);
    let mut cell = || buttons.cut_left(64.0, 4.0);
    let freeze = Button::new("Freeze", "Stop learning, and hold what is known.").toggle(frozen, theme::VOICE);
    if freeze.show(ui, cell()) {
        host.set(&host.params.learn, if frozen { Learn::Adapt } else { Learn::Freeze });
    }
    let keep = Button::new("Keep", "Save what is learnt with the project. Every render then starts from it.");
    if keep.enabled(!learnt.noise.is_empty()).show(ui, cell()) {
        profiles.keep(host);
    }
    let forget = Button::new("Forget", "Drop the kept and the learnt noise, and start again. Dictionaries stay.");
    if forget.enabled(!learnt.noise.is_empty() || !kept.noise.is_empty()).show(ui, cell()) {
        profiles.forget(host);
    }
    let menu = Button::new("Profile", "Load and save profiles and dictionaries, the same files as the command uses.");
    menu.menu(ui, menu_cell, |ui| profiles.menu(ui, host));
}

/// The state's word, its colour and its meaning.
fn state(status: Status, frozen: bool) -> (&'static str, Color32, &'static str) {
    match status {
        Status::Listening => ("Listening", theme::MUTED, "Nothing is known yet."),
        Status::Kept => ("Kept", theme::TEXT, "Using the kept profile as it is."),
        Status::Late => ("Late", theme::CAUTION, "The computer is busy, so an earlier model was used. A bounce waits."),
        Status::Failed => ("Failed", theme::ERROR, "The last update failed, and the model before it is in use."),
        // The engine's status moves only while audio plays, and the button must show at once.
        Status::Adapting | Status::Frozen if frozen => ("Frozen", theme::TEXT, "Holding what was learnt."),
        Status::Adapting | Status::Frozen => ("Adapting", theme::VOICE, "Following the noise as it changes."),
    }
}

fn summary(kept: &Profile) -> String {
    let dictionaries = match kept.dictionaries.len() {
        0 => None,
        1 => Some("1 dictionary".to_owned()),
        count => Some(format!("{count} dictionaries")),
    };
    match (kept.noise.is_empty(), dictionaries) {
        (true, None) => "Nothing kept".into(),
        (true, Some(dictionaries)) => format!("{dictionaries} kept"),
        (false, None) => "Noise kept".into(),
        (false, Some(dictionaries)) => format!("Noise, {dictionaries} kept"),
    }
}
