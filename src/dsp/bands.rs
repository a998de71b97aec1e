//! One grid of bands for every sample rate: single 25 Hz bins to 4 kHz, 2.5 bins to 8 kHz, then geometric to 24 kHz.

use std::f32::consts::PI;
use std::sync::LazyLock;

use crate::math::{dot, sum, tabulate};

/// Bands in the grid.
pub const BANDS: usize = 256;
/// One value for each band.
pub type Bands = [f32; BANDS];
/// Groups of four bands, for following a pattern.
pub const COARSE_BANDS: usize = BANDS / 4;
/// One value for each group of four bands.
pub type Coarse = [f32; COARSE_BANDS];

/// Powers are scaled as if the window were this long, which it is at 48 kHz.
pub(super) const REFERENCE_WINDOW: f32 = 1920.0;
/// The power of the bin that holds a full-scale sine.
pub const FULL_SCALE_POWER: f32 = (REFERENCE_WINDOW / PI) * (REFERENCE_WINDOW / PI);
/// Bands below this are one bin wide.
pub(super) const SINGLE_BINS: usize = 160;
const BIN_HZ: f32 = 25.0;

/// The first bin of each band, and the end of the last.
pub(super) static EDGES: LazyLock<[usize; BANDS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|band| match band {
        ..SINGLE_BINS => band,
        SINGLE_BINS..224 => SINGLE_BINS + (band - SINGLE_BINS) * 5 / 2,
        _ => (320.0 * (961.0_f64 / 320.0).powf((band - 224) as f64 / 32.0)).round() as usize,
    })
});
static WIDTHS: LazyLock<Bands> = LazyLock::new(|| std::array::from_fn(|band| (EDGES[band + 1] - EDGES[band]) as f32));

/// [`Bands`] whose element `k` is the expression, computed in one vectorised loop.
macro_rules! per_band {
    ($k:ident => $value:expr) => {
        $crate::math::tabulate!($crate::dsp::BANDS, $k => $value)
    };
}
pub(crate) use per_band;

pub(super) fn centre_bin(band: usize) -> f32 {
    (EDGES[band] + EDGES[band + 1] - 1) as f32 / 2.0
}

/// The middle of a band.
pub fn band_centre_hz(band: usize) -> f32 {
    centre_bin(band) * BIN_HZ
}

/// The bins in each band.
pub fn band_widths() -> &'static Bands {
    &WIDTHS
}

/// How many bands lie wholly below the Nyquist frequency.
pub fn bands_at(rate: u32) -> usize {
    EDGES[1..].partition_point(|&end| end <= 2 * super::hop_samples(rate) + 1)
}

/// The mean square of audio with these band powers.
pub fn mean_square(power: &Bands) -> f32 {
    dot(power, band_widths()) * 4.0 / (REFERENCE_WINDOW * REFERENCE_WINDOW)
}

/// Powers that are safe to divide by: none is more than 100 dB below their mean, or zero.
pub fn floored(power: &Bands) -> Bands {
    let least = sum(power) * (1e-10 / BANDS as f32) + 1e-20;
    per_band!(k => power[k] + least)
}

/// The mean of each group of four bands.
pub fn coarsen(values: &Bands) -> Coarse {
    tabulate!(COARSE_BANDS, k => 0.25 * ((values[4 * k] + values[4 * k + 1]) + (values[4 * k + 2] + values[4 * k + 3])))
}

fn spread<const STEP: usize>(values: &Bands) -> Bands {
    let mut padded = [0.0; BANDS + 8];
    padded[..STEP].fill(values[0]);
    padded[STEP..STEP + BANDS].copy_from_slice(values);
    padded[STEP + BANDS..].fill(values[BANDS - 1]);
    per_band!(k => 0.25 * (padded[k] + padded[k + 2 * STEP]) + 0.5 * padded[k + STEP])
}

/// A triangular mean over one band to each side, which keeps a voice's harmonics apart.
pub fn smooth(values: &Bands) -> Bands {
    spread::<1>(values)
}

/// After [`smooth`], a triangular mean over seven bands to each side, which leaves the envelope.
pub fn blur(smoothed: &Bands) -> Bands {
    spread::<4>(&spread::<2>(smoothed))
}
