//! Band powers of a little clean speech. Matched's stored histograms are of speech in each noise, so making a
//! dictionary needs some speech to mix it with, also on a user's machine.

use ndarray::Array2;

use crate::dsp::Bands;
use crate::learn::ltsv::{LTSV_BANDS, histogram};
use crate::math::sum;
use crate::model::{Histogram, Reader, Writer};

const WIDTH: usize = LTSV_BANDS.end - LTSV_BANDS.start;
/// Frames in one excerpt.
pub(super) const EXCERPT_FRAMES: usize = 250;
/// The paper's five SNRs.
const SNRS_DB: [f32; 5] = [-5.0, 0.0, 5.0, 10.0, 15.0];

/// Excerpts of several voices, one after another.
pub struct Excerpts(Vec<[f32; WIDTH]>);

impl Excerpts {
    pub(super) fn new(frames: impl Iterator<Item = Bands>) -> Self {
        Self(frames.map(|power| std::array::from_fn(|band| power[LTSV_BANDS.start + band])).collect())
    }

    pub(super) fn shipped() -> Self {
        let file = Reader::open::<()>(include_bytes!("../../models/excerpts.safetensors"), "excerpts", 1);
        Self(file.and_then(|(file, ())| file.rows("power")).expect("the embedded excerpts are whole"))
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Writer::default();
        file.add("power", self.0.as_flattened(), WIDTH);
        file.finish("excerpts", 1, ())
    }

    /// The histogram of every excerpt at every SNR, each in a random stretch of the noise.
    pub(super) fn histograms(&self, noise: &[Bands], rng: &mut fastrand::Rng) -> Vec<Histogram> {
        let mixed = |(speech, snr_db): (&[[f32; WIDTH]], f32)| {
            let noise: Vec<&Bands> = noise.iter().cycle().skip(rng.usize(..noise.len())).take(speech.len()).collect();
            let noise_power: f32 = noise.iter().map(|power| sum(&power[LTSV_BANDS])).sum();
            let scale = sum(speech.as_flattened()) / noise_power.max(1e-20) / 10f32.powf(snr_db / 10.0);
            let cell = |(t, band): (usize, usize)| speech[t][band] + scale * noise[t][LTSV_BANDS.start + band];
            histogram(Array2::from_shape_fn((speech.len(), WIDTH), cell).view())
        };
        self.0
            .chunks(EXCERPT_FRAMES)
            .flat_map(|speech| SNRS_DB.map(|snr_db| (speech, snr_db)))
            .filter_map(mixed)
            .collect()
    }
}
