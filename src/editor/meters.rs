//! The input, output and reduction meters. Runs on the window's thread, and allocates.

use egui::{Align, Rect, Role, Ui, WidgetInfo, vec2};

use super::axis::decibels;
use super::scope::Levels;
use super::theme;
use super::widgets::{Cut, bar, label, small};

/// The least room that [`show`] needs.
pub const HEIGHT: f32 = 3.0 * ROW;
/// With this much room the meters stand upright.
pub const UPRIGHT_HEIGHT: f32 = 160.0;
const ROW: f32 = 20.0;
/// The level of an empty bar.
const FLOOR_DBFS: f32 = -72.0;
/// The reduction of a full bar.
const FULL_REDUCTION_DB: f32 = 36.0;

pub fn show(ui: &mut Ui, mut rect: Rect, levels: &Levels) {
    let level = |power: f32| (1.0 - decibels(power) / FLOOR_DBFS, level_text(power));
    let reduction_db = (decibels(levels.input) - decibels(levels.output)).clamp(0.0, 99.0);
    let reduction_text = level_text(levels.input).map(|_| format!("{reduction_db:.0} dB"));
    let reduction = (reduction_db / FULL_REDUCTION_DB, reduction_text);
    let meters = [
        ("Input", "The input's RMS level, in dBFS.", theme::MUTED, level(levels.input)),
        ("Output", "The RMS level of what is kept, in dBFS.", theme::VOICE, level(levels.output)),
        ("Reduction", "How much the level is reduced right now.", theme::NOISE, reduction),
    ];
    let upright = rect.height() >= UPRIGHT_HEIGHT;
    for ((name, tip, colour, (fraction, text)), mut column) in meters.into_iter().zip(rect.columns(3, 0.0)) {
        if upright {
            label(ui, column.cut_bottom(ROW, 0.0), Align::Center, small(name)).on_hover_text(tip);
            readout(ui, column.cut_bottom(ROW, 4.0), Align::Center, name, text);
            bar(ui, Rect::from_center_size(column.center(), vec2(14.0, column.height())), fraction, colour);
        } else {
            let mut row = rect.cut_top(ROW, 0.0);
            label(ui, row.cut_left(64.0, 0.0), Align::Min, small(name)).on_hover_text(tip);
            readout(ui, row.cut_right(48.0, 0.0), Align::Max, name, text);
            bar(ui, Rect::from_center_size(row.center(), vec2(row.width(), 8.0)), fraction, colour);
        }
    }
}

/// A mean square as a level, unless it is too low to matter.
pub fn level_text(power: f32) -> Option<String> {
    let level = decibels(power).round() as i32;
    (level > -100).then(|| format!("{level} dB").replace('-', "−"))
}

/// The number beside the meter called `name`.
pub fn readout(ui: &mut Ui, rect: Rect, align: Align, name: &str, text: Option<String>) {
    let text = text.unwrap_or_else(|| "–".into());
    let response = label(ui, rect, align, small(&text));
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(text.clone()),
        ..WidgetInfo::labeled(Role::Meter, true, format!("{name} meter"))
    });
}
