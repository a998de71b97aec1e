//! Reduction by frequency: five handles on the live spectrum, which shares the spectrogram's axis. Runs on the
//! window's thread, and allocates.

use egui::{Align, Align2, Color32, Mesh, Pos2, Rect, Stroke, Ui, lerp, pos2, vec2};
use nice_plug::prelude::Param;

use super::axis::{self, ROWS};
use super::dial::{Dial, HANDLE};
use super::host::Host;
use super::scope::Spectrum;
use super::theme::{self, SMALL};
use super::widgets::{Cut, label, small};
use crate::engine::{BAND_CENTRES_HZ, BAND_PERCENT_RANGE, Settings, band_percent_at};

/// Draws the spectrum and the handles in `plot`, with their scale below.
pub fn show(ui: &mut Ui, plot: Rect, host: &Host, settings: &Settings, spectrum: &Spectrum) {
    let y_of_row = |row: usize| lerp(plot.y_range(), row as f32 / (ROWS - 1) as f32);
    ui.painter().rect_filled(plot, 0, theme::WELL);
    // The input lies behind what is kept, so what shows of it is what was removed.
    let input = std::array::from_fn(|row| (spectrum.kept[row].sqrt() + spectrum.removed[row].sqrt()).powi(2));
    for (powers, colour) in [(&input, theme::NOISE), (&spectrum.kept, theme::VOICE)] {
        let edge = (0..ROWS).map(|row| pos2(lerp(plot.x_range(), axis::strength(powers[row])), y_of_row(row)));
        fill(ui, edge, |point| pos2(plot.min.x, point.y), theme::WELL.lerp_to_gamma(colour, 0.3));
    }

    let rail = plot.shrink2(vec2(HANDLE + 2.0, 0.0));
    let x_of = |percent: f32| lerp(rail.x_range(), percent / BAND_PERCENT_RANGE.end());
    ui.painter().vline(x_of(100.0), plot.y_range(), (1.0, theme::GRID));
    let percent_at = |row: usize| band_percent_at(&settings.band_percent, axis::row_hz(row as f32));
    let curve = (0..ROWS).map(|row| pos2(x_of(percent_at(row)), y_of_row(row))).collect();
    ui.painter().line(curve, Stroke::new(1.5, theme::TEXT.gamma_multiply(0.8)));

    for (param, hz) in host.params.bands.iter().zip(BAND_CENTRES_HZ) {
        let tip = format!("Reduction around {hz} Hz, in percent of the main Reduction.");
        let dial = Dial { host, param, step: 5.0, colour: theme::NOISE, tip: &tip };
        let y = axis::y_of(plot, hz);
        dial.handle(ui, pos2(rail.min.x, y), rail.width());
        // The text keeps out of the handle's way.
        let align = if param.value() <= 120.0 { Align2::RIGHT_CENTER } else { Align2::LEFT_CENTER };
        let line = Rect::from_x_y_ranges(rail.x_range(), y..=y);
        let cell = align.align_size_within_rect(vec2(48.0, 18.0), line);
        label(ui, cell.translate(vec2(0.0, -13.0)), align.x(), small(param.name().trim_start_matches("Band ")));
        dial.value(ui, cell, SMALL, align);
    }

    let scale = Rect::from_min_size(plot.left_bottom() + vec2(0.0, 4.0), vec2(plot.width(), 14.0));
    for (half, text) in scale.columns(2, 0.0).zip(["less", "more"]) {
        label(ui, half, Align::Center, small(text));
    }
}

/// Fills the area between a curve and the baseline that `foot` projects it onto.
pub fn fill(ui: &Ui, edge: impl Iterator<Item = Pos2>, foot: impl Fn(Pos2) -> Pos2, colour: Color32) {
    let mut mesh = Mesh::default();
    for point in edge {
        mesh.colored_vertex(foot(point), colour);
        mesh.colored_vertex(point, colour);
    }
    for first in 0..mesh.vertices.len().saturating_sub(2) as u32 {
        mesh.add_triangle(first, first + 1, first + 2);
    }
    ui.painter().add(mesh);
}
