//! A model of one recording's noise.

use std::sync::Arc;

use super::file::{ModelError, all_within, require};
use crate::dsp::{Bands, Coarse, HOPS_PER_SECOND, band_centre_hz, coarsen, per_band, smooth};

/// Steady noises that are remembered at once.
pub const MAX_BEDS: usize = 5;
/// Patterns that are followed at once.
pub const MAX_PATTERNS: usize = 2;
/// The longest period: 4 s.
pub const MAX_PERIOD_FRAMES: usize = 400;
/// Noise atoms that the audio thread runs.
pub const MAX_ATOMS: usize = 16;
/// Above any magnitude that sanitised samples can give, and with a finite square.
const MAX_MAGNITUDE: f32 = 1e14;

/// One period of a repeating noise: the convolutive basis.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// Magnitudes above the bed, evenly spaced over one period, about 10 ms apart.
    pub frames: Vec<Bands>,
    /// The period, which need not be a whole number of hops.
    pub period_frames: f32,
    /// From 0 to 1: the share of its clearest bands' variation that repeats.
    pub confidence: f32,
    /// The frames' powers in groups of bands, for finding the phase.
    pub(crate) outline: Vec<Coarse>,
}

impl Pattern {
    /// A pattern of these magnitudes.
    pub fn new(frames: Vec<Bands>, period_frames: f32, confidence: f32) -> Self {
        let outline = frames.iter().map(|frame| coarsen(&per_band!(k => frame[k] * frame[k]))).collect();
        Self { frames, period_frames, confidence, outline }
    }

    /// The period in seconds.
    pub fn period_s(&self) -> f32 {
        self.period_frames / HOPS_PER_SECOND as f32
    }
}

/// What is known of the noise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Noise {
    /// Magnitudes of steady noises: the present one, then others that may come back.
    pub beds: Vec<Bands>,
    /// Repeating noises, the clearest first.
    pub patterns: Vec<Pattern>,
    /// Unit-sum atoms for what else is there: those adapted to this recording, then those picked from dictionaries.
    pub atoms: Vec<Bands>,
}

impl Noise {
    /// Whether nothing is known.
    pub fn is_empty(&self) -> bool {
        self.beds.is_empty() && self.patterns.is_empty() && self.atoms.is_empty()
    }

    /// The frequency of the present bed's hum: mains, or its loudest tone below 1 kHz that stands 10 dB out.
    pub fn hum_hz(&self) -> Option<f32> {
        let bed = self.beds.first()?;
        if let Some(hz) = [50.0, 60.0].into_iter().find(|&hz| has_harmonics_of(bed, hz)) {
            return Some(hz);
        }
        let side = |band: Option<usize>| band.map_or(0.0, |band| bed[band]);
        let valley = |bands: [Option<usize>; 2]| side(bands[0]).min(side(bands[1]));
        let is_tone = |&band: &usize| {
            let (below, above) = ([2, 3].map(|step| band.checked_sub(step)), [2, 3].map(|step| Some(band + step)));
            bed[band] >= bed[band - 1].max(bed[band + 1]) && bed[band] > 3.2 * valley(below).max(valley(above))
        };
        let band = (2..40).filter(is_tone).max_by(|&a, &b| bed[a].total_cmp(&bed[b]))?;
        // Under a sine window, a tone `offset` bins from the peak gives neighbours in the ratio
        // (1 + 2 offset) / (3 - 2 offset) to it.
        let (towards, sign) = if bed[band + 1] > bed[band - 1] { (band + 1, 1.0) } else { (band - 1, -1.0) };
        let ratio = bed[towards] / bed[band];
        let offset = ((3.0 * ratio - 1.0) / (2.0 + 2.0 * ratio)).max(0.0);
        Some(band_centre_hz(band) + sign * offset * band_centre_hz(1))
    }

    /// Checks everything that the audio thread relies on.
    pub fn validate(&self) -> Result<(), ModelError> {
        require(self.beds.len() <= MAX_BEDS && all_within(&self.beds, 0.0, MAX_MAGNITUDE), "a steady noise")?;
        require(self.atoms.len() <= MAX_ATOMS && all_within(&self.atoms, 0.0, 1.001), "a noise atom")?;
        require(self.patterns.len() <= MAX_PATTERNS, "the number of patterns")?;
        self.patterns.iter().try_for_each(|pattern| {
            let slices = pattern.frames.len();
            require(
                (3..=MAX_PERIOD_FRAMES).contains(&slices) && slices == pattern.outline.len(),
                "a pattern's length",
            )?;
            require((pattern.period_frames - slices as f32).abs() <= 0.5, "a pattern's period")?;
            require((0.0..=1.0).contains(&pattern.confidence), "a pattern's confidence")?;
            require(all_within(&pattern.frames, 0.0, MAX_MAGNITUDE), "a pattern's level")
        })
    }
}

/// Mains harmonics lie too close for deep valleys between them, so their ripple is what shows.
fn has_harmonics_of(bed: &Bands, hz: f32) -> bool {
    let log = bed.map(|magnitude| (magnitude + 1e-12).ln());
    let (envelope, mut fit, mut ripple_power, mut comb_power) = (smooth(&log), 0.0, 0.1, 0.0);
    for band in 2..24 {
        let (ripple, comb) = (log[band] - envelope[band], (std::f32::consts::TAU * band_centre_hz(band) / hz).cos());
        (fit, ripple_power, comb_power) =
            (fit + ripple * comb, ripple_power + ripple * ripple, comb_power + comb * comb);
    }
    fit > 0.7 * (ripple_power * comb_power).sqrt()
}

/// What the learner hands to the audio thread.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The noise.
    pub noise: Arc<Noise>,
    /// For each pattern, the slice that sounded at the frame the model was asked about, where that is known.
    pub phases: [Option<f32>; MAX_PATTERNS],
    /// The dictionaries in use, each with its share, largest first.
    pub dictionaries: Vec<(String, f32)>,
}

impl From<Noise> for Model {
    fn from(noise: Noise) -> Self {
        Self { noise: Arc::new(noise), ..Self::default() }
    }
}
