//! The logarithmic frequency axis and the level scale that all the pictures share. Runs on the window's and the
//! feed's threads, and allocates once, at first use.

use std::sync::LazyLock;

use egui::{Color32, Rect, lerp};

use super::theme;
use crate::dsp::{BANDS, Bands, band_centre_hz};

/// The pictures' height in pixels of texture.
pub const ROWS: usize = 256;
/// A value for each row, from the highest frequency down.
pub type Rows = [f32; ROWS];

const LOWEST_HZ: f32 = 60.0;
const HIGHEST_HZ: f32 = 20_000.0;
/// The levels, per bin at 1 kHz, that are drawn as black and at full strength.
const FLOOR_DB: f32 = -92.0;
const CEILING_DB: f32 = -26.0;

/// A row's weighted mean of neighbouring bands.
struct Kernel {
    first_band: usize,
    weights: Vec<f32>,
}

static KERNELS: LazyLock<Vec<Kernel>> = LazyLock::new(|| (0..ROWS).map(kernel).collect());

/// A triangle at least a band wide: it interpolates where rows are finer than bands, and averages where they are not.
fn kernel(row: usize) -> Kernel {
    let hz = row_hz(row as f32);
    let centre = band_at(hz);
    let reach = (band_at(row_hz(row as f32 - 1.0)) - centre).max(1.0);
    let first_band = (centre - reach).ceil().max(0.0) as usize;
    let last_band = ((centre + reach) as usize).min(BANDS - 1);
    let triangle = (first_band..=last_band).map(|band| 1.0 - (band as f32 - centre).abs() / reach);
    // Tilted by 3 dB an octave, so that pink noise looks even and consonants show.
    let scale = hz / 1000.0 / triangle.clone().sum::<f32>();
    Kernel { first_band, weights: triangle.map(|weight| weight * scale).collect() }
}

/// The fractional band whose centre is `hz`.
fn band_at(hz: f32) -> f32 {
    let above = (1..BANDS).find(|&band| band_centre_hz(band) >= hz).unwrap_or(BANDS - 1);
    let (low, high) = (band_centre_hz(above - 1), band_centre_hz(above));
    (above - 1) as f32 + ((hz - low) / (high - low)).clamp(0.0, 1.0)
}

/// The frequency in the middle of a row.
pub fn row_hz(row: f32) -> f32 {
    HIGHEST_HZ * (LOWEST_HZ / HIGHEST_HZ).powf((row + 0.5) / ROWS as f32)
}

/// The height of `hz` in a picture that fills `rect`.
pub fn y_of(rect: Rect, hz: f32) -> f32 {
    lerp(rect.y_range(), depth(hz))
}

/// How far down the axis `hz` is, from 0 to 1.
pub fn depth(hz: f32) -> f32 {
    (hz / HIGHEST_HZ).ln() / (LOWEST_HZ / HIGHEST_HZ).ln()
}

/// A frequency as a short label, such as 350 or 1.2k.
pub fn short_hz(hz: f32) -> String {
    if hz < 1000.0 { format!("{hz}") } else { format!("{}k", hz / 1000.0) }
}

/// Powers moved from bands to rows.
pub fn rows(powers: &Bands) -> Rows {
    let kernels = &*KERNELS;
    std::array::from_fn(|row| {
        let Kernel { first_band, weights } = &kernels[row];
        weights.iter().zip(&powers[*first_band..]).map(|(weight, power)| weight * power).sum()
    })
}

/// A power in decibels. Silence is very low, and finite.
pub fn decibels(power: f32) -> f32 {
    10.0 * power.clamp(1e-20, 1e20).log10()
}

/// Where a row's power stands on the level scale, from 0 to 1.
pub fn strength(power: f32) -> f32 {
    ((decibels(power) - FLOOR_DB) / (CEILING_DB - FLOOR_DB)).clamp(0.0, 1.0)
}

/// `colour` at a strength: dark when weak, and paling at the very top so that peaks keep their detail.
pub fn shade(colour: Color32, strength: f32) -> Color32 {
    let lit = theme::WELL.lerp_to_gamma(colour, (1.15 * strength).powf(2.0).min(1.0));
    lit.lerp_to_gamma(Color32::WHITE, (3.0 * (strength - 0.85)).max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tone_is_drawn_at_its_frequency() {
        for band in [8, 40, 150, 200, 240] {
            let mut powers = [0.0; BANDS];
            powers[band] = 1.0;
            let rows = rows(&powers);
            let brightest = (0..ROWS).max_by(|&a, &b| rows[a].total_cmp(&rows[b])).unwrap();
            let expected = depth(band_centre_hz(band)) * ROWS as f32 - 0.5;
            assert!((brightest as f32 - expected).abs() <= 1.0, "band {band} is in row {brightest}, not {expected}");
        }
    }
}
