//! How well a frame's peaks fit the harmonics of one speaking pitch.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use super::{Bands, band_centre_hz, blur, per_band, smooth};
use crate::math::{Bound, add_dots, dot, ln, sum, tabulate};

/// Harmonics are sought below 2.4 kHz; above it, a gliding pitch smears them.
const COMB_BANDS: usize = 96;
const PITCHES: usize = 96;
const LOWEST_PITCH_HZ: f32 = 70.0;
const HIGHEST_PITCH_HZ: f32 = 420.0;

/// The ripple that each pitch leaves on a log spectrum, with unit length.
pub struct Combs(Vec<[f32; COMB_BANDS]>);

/// The best fit to one frame.
pub struct Voicing {
    /// About 0.25 for noise, and up to 0.9 for a clear vowel.
    pub strength: f32,
    /// The best pitch's ripple: positive on its harmonics and negative between them.
    pub comb: Bands,
}

impl Combs {
    /// The table. The first call allocates.
    pub fn shared() -> &'static Self {
        static COMBS: LazyLock<Combs> = LazyLock::new(|| Combs((0..PITCHES).map(comb).collect()));
        &COMBS
    }

    /// Measures what stands out of `noise` in `power`.
    pub fn measure(&self, power: &Bands, noise: &Bands) -> Voicing {
        let depth = sum(&power[4..COMB_BANDS]) * (0.01 / COMB_BANDS as f32);
        let height = per_band!(k => ln(1.0 + (power[k] / (noise[k] + depth)).at_most(1e6)));
        let envelope = blur(&smooth(&height));
        let ripple = tabulate!(COMB_BANDS, k => height[k] - envelope[k]);
        let mut fits = [0.0; PITCHES];
        add_dots(&mut fits, &ripple, self.0.as_flattened(), COMB_BANDS);
        let best = (0..PITCHES).fold(0, |best, pitch| if fits[pitch] > fits[best] { pitch } else { best });
        let mut comb = [0.0; super::BANDS];
        comb[..COMB_BANDS].copy_from_slice(&self.0[best]);
        Voicing { strength: fits[best] / (dot(&ripple, &ripple) + 8.0).sqrt(), comb }
    }
}

fn comb(index: usize) -> [f32; COMB_BANDS] {
    let pitch_hz = LOWEST_PITCH_HZ * (HIGHEST_PITCH_HZ / LOWEST_PITCH_HZ).powf(index as f32 / (PITCHES - 1) as f32);
    let ripple: [f32; COMB_BANDS] = std::array::from_fn(|band| {
        let hz = band_centre_hz(band);
        if hz < 0.3 * pitch_hz { 0.0 } else { (TAU * hz / pitch_hz).cos() / (1.0 + (hz / 1400.0).powi(2)) }
    });
    let length = dot(&ripple, &ripple).sqrt();
    ripple.map(|value| value / length)
}
