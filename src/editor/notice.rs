//! A banner for news, a question or an error. Runs on the window's thread, and allocates.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Color32, FontId, Id, Rect, Sense, StrokeKind, Ui, vec2};

use super::theme::{self, BODY, BUTTON, GAP, RADIUS};
use super::widgets::{Button, Cut, body, paragraph};
use crate::model::Profile;

/// How long news stays. Questions and errors stay until they are answered.
const NEWS_S: f64 = 10.0;
const BUTTON_WIDTH: f32 = 68.0;

/// What the notice's first button does.
pub enum Offer {
    /// Go back to this kept profile.
    Undo(Arc<Profile>),
    /// Write this profile over the file.
    Replace(PathBuf, Arc<Profile>),
}

pub struct Notice {
    pub offer: Option<Offer>,
    text: String,
    colour: Color32,
    fades: bool,
    /// egui's time when it was first drawn.
    shown_at_s: Option<f64>,
}

impl Notice {
    pub fn news(text: String, offer: Option<Offer>) -> Self {
        Self { offer, text, colour: theme::VOICE, fades: true, shown_at_s: None }
    }

    pub fn question(text: String, offer: Offer) -> Self {
        Self { colour: theme::CAUTION, fades: false, ..Self::news(text, Some(offer)) }
    }

    pub fn error(text: String) -> Self {
        Self { colour: theme::ERROR, fades: false, ..Self::news(text, None) }
    }

    /// Draws the banner along the bottom of `area`. When it is over, says whether its offer was accepted.
    pub fn show(&mut self, ui: &mut Ui, area: Rect) -> Option<bool> {
        let now_s = ui.input(|input| input.time);
        if self.fades {
            let Ok(left) = Duration::try_from_secs_f64(*self.shown_at_s.get_or_insert(now_s) + NEWS_S - now_s) else {
                return Some(false);
            };
            ui.ctx().request_repaint_after(left);
        }

        let (accept, decline) = match self.offer {
            Some(Offer::Undo(_)) => (Some(Button::new("Undo", "Go back to what was kept before.")), "Close"),
            Some(Offer::Replace(..)) => (Some(Button::new("Replace", "Write over the file.")), "Cancel"),
            None => (None, "Close"),
        };
        let buttons_width = (BUTTON_WIDTH + 4.0) * if accept.is_some() { 2.0 } else { 1.0 };
        let text_width = area.width() - 5.0 * GAP - buttons_width;
        let text_height =
            ui.painter().layout(self.text.clone(), FontId::proportional(BODY), theme::TEXT, text_width).size().y;
        let banner = area.shrink(GAP).cut_bottom(text_height.max(BUTTON) + 2.0 * GAP, 0.0);
        // The controls beneath must not answer clicks on the banner.
        ui.interact(banner, Id::unique("notice"), Sense::CLICK | Sense::DRAG);
        ui.painter().rect(banner, RADIUS, theme::CARD, (1.0, self.colour), StrokeKind::Inside);

        let mut row = Rect::from_center_size(banner.center(), vec2(banner.width() - 2.0 * GAP, BUTTON));
        let text_cell = Rect::from_center_size(row.cut_left(text_width, GAP).center(), vec2(text_width, text_height));
        paragraph(ui, text_cell, body(&self.text));
        let accepted = accept.is_some_and(|button| button.show(ui, row.cut_left(BUTTON_WIDTH, 4.0)));
        let declined = Button::new(decline, "Leave things as they are.").show(ui, row.cut_right(BUTTON_WIDTH, 0.0));
        (accepted || declined).then_some(accepted)
    }
}
