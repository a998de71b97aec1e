//! The picture of what has been learnt: the steady noise, the repeating patterns or the dictionaries in use. Runs on
//! the window's thread, and allocates when the model changes.

use std::sync::Arc;

use egui::{Align, Color32, Context, Rect, Stroke, TextureHandle, TextureOptions, Ui, lerp, pos2, vec2};

use super::axis::{self, ROWS, Rows};

use super::spectrogram::image;
use super::spectrum::fill;
use super::theme::{self, GAP};
use super::widgets::{Cut, bar, body, label, small};
use crate::dsp::Bands;
use crate::engine::{Layer, Learnt, Method};
use crate::model::{Noise, Pattern};

/// The most rows and columns in a pattern's picture. Each takes the peak of what it covers, so that in a small picture
/// a tone or a tick does not fall between pixels.
const PATTERN_SIDE: usize = 64;
/// The levels that a picture spans, down from its own peak.
const RANGE_DB: f32 = 48.0;

/// The pictures of one model, kept until the next.
#[derive(Default)]
pub struct Portrait {
    noise: Arc<Noise>,
    patterns: Vec<TextureHandle>,
}

impl Portrait {
    pub fn show(&mut self, ui: &mut Ui, mut rect: Rect, learnt: &Learnt) {
        let noise = &learnt.noise;
        match (learnt.method, learnt.dictionaries.first()) {
            (Method::Combined, Some(_)) => dictionaries(ui, rect, &learnt.dictionaries),
            (Method::Matched, Some((name, _))) => {
                label(ui, rect.cut_top(20.0, 4.0), Align::Min, body(format!("Best match: {name}")));
                outline(ui, rect, noise.beds.first().into_iter().chain(&noise.atoms), Layer::Other);
            }
            _ if noise.is_empty() => {
                ui.painter().rect_filled(rect, 0, theme::WELL);
                label(ui, rect, Align::Center, small("Nothing yet. It learns as the audio plays."));
            }
            _ => self.bed_and_patterns(ui, rect, noise),
        }
    }

    fn bed_and_patterns(&mut self, ui: &mut Ui, mut rect: Rect, noise: &Arc<Noise>) {
        if !Arc::ptr_eq(&self.noise, noise) {
            self.noise = Arc::clone(noise);
            self.patterns = noise.patterns.iter().map(|pattern| pattern_texture(ui.ctx(), pattern)).collect();
        }
        let mut bed = rect.cut_left(rect.width() / [1.0, 2.5, 4.0][noise.patterns.len().min(2)], 6.0);
        label(ui, bed.cut_bottom(16.0, 2.0), Align::Min, small("Steady noise"));
        outline(ui, bed, noise.beds.first().into_iter(), Layer::Steady);

        let tiles = rect.columns(noise.patterns.len(), 6.0);
        for ((pattern, texture), mut tile) in noise.patterns.iter().zip(&self.patterns).zip(tiles) {
            let lead = if noise.patterns.len() == 1 { "Every " } else { "" };
            let caption = format!("{lead}{:.2} s, {:.0} % sure", pattern.period_s(), 100.0 * pattern.confidence);
            label(ui, tile.cut_bottom(16.0, 2.0), Align::Min, small(caption))
                .on_hover_text("One turn of a repeating noise: its period, and the confidence in it.");
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(texture.id(), tile, whole, Color32::WHITE);
        }
    }
}

/// The largest shares that fit, each as a named bar.
fn dictionaries(ui: &mut Ui, mut rect: Rect, shares: &[(String, f32)]) {
    const ROW: f32 = 18.0;
    for (name, share) in shares.iter().take((rect.height() / ROW) as usize) {
        let mut row = rect.cut_top(ROW, 0.0);
        label(ui, row.cut_left(0.42 * row.width(), GAP), Align::Min, body(name));
        label(ui, row.cut_right(38.0, 4.0), Align::Max, small(format!("{:.0} %", 100.0 * share)));
        let colour = theme::LAYERS[Layer::Other as usize];
        bar(ui, Rect::from_center_size(row.center(), vec2(row.width(), 8.0)), *share, colour);
    }
}

/// The summed spectrum of `magnitudes`, with frequency rising to the right.
fn outline<'a>(ui: &Ui, rect: Rect, magnitudes: impl Iterator<Item = &'a Bands>, layer: Layer) {
    let powers = pooled(magnitudes);
    let strength = below(peak(&powers));
    let point = |row: usize| {
        pos2(
            lerp(rect.x_range(), 1.0 - row as f32 / (ROWS - 1) as f32),
            lerp(rect.y_range(), 1.0 - 0.85 * strength(powers[row])),
        )
    };
    let colour = theme::LAYERS[layer as usize];
    ui.painter().rect_filled(rect, 0, theme::WELL);
    fill(ui, (0..ROWS).map(point), |point| pos2(point.x, rect.max.y), theme::WELL.lerp_to_gamma(colour, 0.25));
    ui.painter().line((0..ROWS).map(point).collect(), Stroke::new(1.0, colour));
}

fn pattern_texture(ctx: &Context, pattern: &Pattern) -> TextureHandle {
    let pool = pattern.frames.len().div_ceil(PATTERN_SIDE).max(1);
    let column = |frames: &[Bands]| -> [f32; PATTERN_SIDE] {
        let rows = pooled(frames.iter());
        std::array::from_fn(|row| peak(&rows.as_chunks::<{ ROWS / PATTERN_SIDE }>().0[row]))
    };
    let powers: Vec<_> = pattern.frames.chunks(pool).map(column).collect();
    let strength = below(peak(powers.as_flattened()));
    let shade = |power| axis::shade(theme::LAYERS[Layer::Repeating as usize], 0.9 * strength(power));
    let columns: Vec<_> = powers.iter().map(|column| column.map(shade)).collect();
    ctx.load_texture("pattern", image(&columns), TextureOptions::LINEAR)
}

/// The highest power in each band, on rows.
fn pooled<'a>(magnitudes: impl Iterator<Item = &'a Bands>) -> Rows {
    let mut powers: Bands = [0.0; _];
    for frame in magnitudes {
        for (power, magnitude) in powers.iter_mut().zip(frame) {
            *power = power.max(magnitude * magnitude);
        }
    }
    axis::rows(&powers)
}

fn peak(powers: &[f32]) -> f32 {
    powers.iter().copied().fold(f32::MIN_POSITIVE, f32::max)
}

/// A scale from 0 to 1 that ends at `peak`, so that a quiet noise shows its shape as well as a loud one.
fn below(peak: f32) -> impl Fn(f32) -> f32 {
    move |power| (1.0 + axis::decibels(power / peak) / RANGE_DB).clamp(0.0, 1.0)
}
