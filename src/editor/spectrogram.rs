//! The scrolling spectrogram: a ring of columns in one texture, of which each frame uploads only the new ones. Runs on
//! the window's thread, and allocates.

use std::collections::VecDeque;

use egui::{
    Align, Align2, Color32, ColorImage, Context, FontId, Rect, TextureHandle, TextureOptions, Ui, lerp, pos2, vec2,
};

use super::axis::{self, ROWS};
use super::scope::{COLUMNS, Column};
use super::theme::{self, SMALL};
use super::widgets::{Cut, body, key, label, small};
use crate::engine::{Layer, Listen, Settings};

const SAMPLING: TextureOptions = TextureOptions::LINEAR;
const GRID_HZ: [f32; 7] = [100.0, 200.0, 500.0, 1000.0, 2000.0, 5000.0, 10_000.0];
const SECONDS: usize = COLUMNS / 100;

pub struct Spectrogram {
    texture: TextureHandle,
    /// How many columns have ever been written.
    written: usize,
}

impl Spectrogram {
    pub fn new(ctx: &Context) -> Self {
        let blank = ColorImage::filled([COLUMNS, ROWS], theme::WELL);
        Self { texture: ctx.load_texture("spectrogram", blank, SAMPLING), written: 0 }
    }

    pub fn extend(&mut self, mut columns: VecDeque<Column>) {
        let mut rest = &*columns.make_contiguous();
        while !rest.is_empty() {
            let x = self.written % COLUMNS;
            let (run, later) = rest.split_at(rest.len().min(COLUMNS - x));
            self.texture.set_partial([x, 0], image(run), SAMPLING);
            self.written += run.len();
            rest = later;
        }
    }

    /// Draws the picture in `plot`, with its frequencies to the left and its times below.
    pub fn show(&self, ui: &mut Ui, plot: Rect, settings: &Settings) {
        let painter = ui.painter();
        // The oldest column is the one to be written next.
        let oldest = (self.written % COLUMNS) as f32 / COLUMNS as f32;
        let (older, newer) = plot.split_left_right_at_fraction(1.0 - oldest);
        for (part, columns) in [(older, oldest..=1.0), (newer, 0.0..=oldest)] {
            painter.image(self.texture.id(), part, Rect::from_x_y_ranges(columns, 0.0..=1.0), Color32::WHITE);
        }

        let tick = |at, align, text: String| painter.text(at, align, text, FontId::proportional(SMALL), theme::MUTED);
        for hz in GRID_HZ {
            let y = axis::y_of(plot, hz);
            painter.hline(plot.x_range(), painter.round_to_pixel_center(y), (1.0, theme::GRID));
            tick(pos2(plot.min.x - 6.0, y), Align2::RIGHT_CENTER, axis::short_hz(hz));
        }
        tick(plot.left_top() - vec2(6.0, 0.0), Align2::RIGHT_TOP, "Hz".into());
        tick(plot.right_bottom() + vec2(0.0, 4.0), Align2::RIGHT_TOP, "now".into());
        for ago in 1..SECONDS {
            let x = lerp(plot.x_range(), 1.0 - ago as f32 / SECONDS as f32);
            tick(pos2(x, plot.max.y + 4.0), Align2::CENTER_TOP, format!("−{ago} s"));
        }

        if self.written == 0 {
            label(ui, plot, Align::Center, body("Play some dialogue. No noise print is needed.").color(theme::MUTED));
        }
        if let Some(text) = caution(settings) {
            let badge = Rect::from_center_size(plot.center_top() + vec2(0.0, 22.0), vec2(250.0, theme::BUTTON));
            ui.painter().rect(badge, 13, theme::WELL, (1.0, theme::CAUTION), egui::StrokeKind::Inside);
            label(ui, badge, Align::Center, body(text).color(theme::CAUTION));
        }
    }
}

/// Says which colour is which.
pub fn legend(ui: &mut Ui, mut row: Rect, layers: &[Layer]) {
    key(ui, &mut row, theme::VOICE, small("Kept voice"));
    row.cut_left(theme::GAP, 0.0);
    let heading = label(ui, row, Align::Min, small("Removed:"));
    row.cut_left(heading.rect.width(), theme::GAP);
    for &layer in layers {
        key(ui, &mut row, theme::LAYERS[layer as usize], small(layer.name()));
    }
}

/// Columns, side by side.
pub fn image<const HEIGHT: usize>(columns: &[[Color32; HEIGHT]]) -> ColorImage {
    let pixels = (0..HEIGHT).flat_map(|row| columns.iter().map(move |column| column[row])).collect();
    ColorImage::new([columns.len(), HEIGHT], pixels)
}

/// A warning for as long as a bounce would not be the cleaned dialogue.
fn caution(settings: &Settings) -> Option<String> {
    match (settings.bypass, settings.solo, settings.listen) {
        (true, ..) => Some("Bypassed: you hear the input".into()),
        (_, Some(layer), _) => Some(format!("You hear only the {} layer", layer.name())),
        (_, _, Listen::Removed) => Some("You hear what is removed".into()),
        (_, _, Listen::Output) => None,
    }
}
