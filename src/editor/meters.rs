//! The input, output and reduction meters. Runs on the window's thread, and allocates.

use egui::{Align, Rect, Ui, vec2};

use super::axis::decibels;
use super::scope::Levels;
use super::theme;
use super::widgets::{Cut, bar, label, small};

/// The room that [`show`] needs.
pub const HEIGHT: f32 = 3.0 * ROW;
const ROW: f32 = 20.0;
/// The level at the left end of a level bar.
const FLOOR_DBFS: f32 = -72.0;
/// The reduction at the right end of its bar.
const FULL_REDUCTION_DB: f32 = 36.0;

pub fn show(ui: &mut Ui, mut rect: Rect, levels: &Levels) {
    let reduction_db = (decibels(levels.input) - decibels(levels.output)).max(0.0);
    let reduction = level_text(levels.input).map(|_| format!("{:.0} dB", reduction_db.min(99.0)));
    let level = |power: f32| (1.0 - decibels(power) / FLOOR_DBFS, level_text(power));
    for (name, tip, colour, (fraction, text)) in [
        ("Input", "The input's RMS level, in dBFS.", theme::MUTED, level(levels.input)),
        ("Output", "The RMS level of what is kept, in dBFS.", theme::VOICE, level(levels.output)),
        (
            "Reduction",
            "How much the level is reduced right now.",
            theme::NOISE,
            (reduction_db / FULL_REDUCTION_DB, reduction),
        ),
    ] {
        let mut row = rect.cut_top(ROW, 0.0);
        label(ui, row.cut_left(62.0, 0.0), Align::Min, small(name)).on_hover_text(tip);
        readout(ui, row.cut_right(48.0, 0.0), name, text);
        bar(ui, Rect::from_center_size(row.center(), vec2(row.width(), 8.0)), fraction, colour);
    }
}

/// A mean square as a level, unless it is too low to matter.
pub fn level_text(power: f32) -> Option<String> {
    let level = decibels(power).round() as i32;
    (level > -100).then(|| format!("{level} dB").replace('-', "−"))
}

/// The number beside the meter called `name`.
pub fn readout(ui: &mut Ui, rect: Rect, name: &str, text: Option<String>) {
    let text = text.unwrap_or_else(|| "–".into());
    let response = label(ui, rect, Align::Max, small(&text));
    response.widget_info(|| egui::WidgetInfo {
        current_text_value: Some(text.clone()),
        ..egui::WidgetInfo::labeled(egui::Role::Meter, true, format!("{name} meter"))
    });
}
