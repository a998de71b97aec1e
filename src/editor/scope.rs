//! Turns the engine's frames into what is drawn: spectrogram columns, a spectrum and levels. Runs on the feed's
//! thread, and allocates up to one spectrogram's worth of columns.

use std::collections::VecDeque;

use egui::Color32;

use super::axis::{self, ROWS, Rows};
use super::theme;
use crate::dsp::{FULL_SCALE_POWER, mean_square};
use crate::engine::Frame;

/// The spectrogram's width, in frames of 10 ms.
pub const COLUMNS: usize = 600;
/// One frame of the spectrogram.
pub type Column = [Color32; ROWS];

/// An input below -120 dBFS is silence.
const SILENT_POWER: f32 = 1e-12;
/// After this much silence the pictures hold still: many hosts send silence while stopped.
const SILENT_FRAMES: u32 = 30;
/// How far each frame moves the spectrum and the layers' levels: a time constant of 200 ms.
const CALM: f32 = 0.05;
/// The same for the input and output: 60 ms, so that the reduction shows in the pauses between words.
const QUICK: f32 = 0.15;

/// Smoothed mean squares.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Levels {
    pub input: f32,
    pub output: f32,
    /// What is removed from each layer.
    pub layers: [f32; 3],
}

/// Smoothed powers. It keeps its shape through silence, so that bands can be set while the host is stopped.
#[derive(Clone)]
pub struct Spectrum {
    pub kept: Rows,
    pub removed: Rows,
}

/// The recent past of the audio.
pub struct Scope {
    /// Columns that are not yet in the texture, oldest first.
    pub columns: VecDeque<Column>,
    pub spectrum: Spectrum,
    pub levels: Levels,
    silent_frames: u32,
}

impl Default for Scope {
    fn default() -> Self {
        Self {
            columns: VecDeque::new(),
            spectrum: Spectrum { kept: [0.0; ROWS], removed: [0.0; ROWS] },
            levels: Levels::default(),
            silent_frames: SILENT_FRAMES,
        }
    }
}

impl Scope {
    /// Takes in a frame, and says whether anything visible changed.
    pub fn push(&mut self, frame: &Frame) -> bool {
        let audible = frame.input_power > SILENT_POWER;
        if !audible && self.silent_frames == SILENT_FRAMES {
            return self.rest();
        }
        self.silent_frames = if audible { 0 } else { self.silent_frames + 1 };

        let kept = axis::rows(&frame.kept);
        let removed = frame.removed.each_ref().map(axis::rows);
        if self.columns.len() == COLUMNS {
            self.columns.pop_front();
        }
        self.columns.push_back(std::array::from_fn(|row| pixel(kept[row], removed.each_ref().map(|layer| layer[row]))));

        if audible {
            for row in 0..ROWS {
                smooth(&mut self.spectrum.kept[row], kept[row], CALM);
                smooth(&mut self.spectrum.removed[row], removed.iter().map(|layer| layer[row]).sum(), CALM);
            }
        }
        smooth(&mut self.levels.input, frame.input_power, QUICK);
        smooth(&mut self.levels.output, frame.output_power, QUICK);
        for (level, powers) in self.levels.layers.iter_mut().zip(&frame.removed) {
            smooth(level, mean_square(powers) * FULL_SCALE_POWER, CALM);
        }
        true
    }

    /// Drops the levels, because no audio is coming. Says whether they were up.
    pub fn rest(&mut self) -> bool {
        std::mem::take(&mut self.levels) != Levels::default()
    }
}

/// The clamp keeps one absurd frame from pinning the state, and a fading one from going denormal.
fn smooth(state: &mut f32, target: f32, rate: f32) {
    if !target.is_nan() {
        *state += rate * (target.clamp(1e-20, 1e4) - *state);
    }
}

/// Brightness shows the level, and hue how it is shared between the voice and the layers.
fn pixel(kept: f32, removed: [f32; 3]) -> Color32 {
    // The steady noise is everywhere, so it is drawn darker, as a ground for the rest.
    let [steady, repeating, other] = theme::LAYERS;
    let layers = [theme::WELL.lerp_to_gamma(steady, 0.62), repeating, other];
    let (mut colour, mut total) = (theme::VOICE, kept);
    for (power, layer) in removed.into_iter().zip(layers).filter(|(power, _)| *power > 0.0) {
        total += power;
        colour = colour.lerp_to_gamma(layer, power / total);
    }
    axis::shade(colour, axis::strength(total))
}
