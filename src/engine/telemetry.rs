//! What the engine tells an editor: a picture of each hop, and what has been learnt.

use std::sync::Arc;

use super::Mask;
use crate::dsp::{BANDS, Bands, FULL_SCALE_POWER, mean_square, per_band};
use crate::methods::Method;
use crate::model::Noise;

/// One hop (10 ms), averaged over the channels. Powers are per bin, where a full-scale sine peaks near 1.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The power that is kept in each band, whatever Listen, Solo and Bypass say.
    pub kept: Bands,
    /// The power that is removed in each band, for each layer.
    pub removed: [Bands; 3],
    /// The input's mean square.
    pub input_power: f32,
    /// The mean square of what is kept.
    pub output_power: f32,
}

impl Frame {
    /// The mean of some lanes' band powers under their masks.
    pub(super) fn of<'a>(lanes: impl ExactSizeIterator<Item = (&'a Bands, &'a Mask)>) -> Self {
        let share = (lanes.len() as f32 * FULL_SCALE_POWER).recip();
        let (mut input, mut kept, mut removed) = ([0.0; BANDS], [0.0; BANDS], [[0.0; BANDS]; 3]);
        for (power, mask) in lanes {
            input = per_band!(k => input[k] + share * power[k]);
            kept = per_band!(k => kept[k] + share * power[k] * (1.0 - mask.removed[k]).powi(2));
            for (removed, layer) in removed.iter_mut().zip(&mask.layers) {
                *removed = per_band!(k => removed[k] + share * power[k] * layer[k] * mask.removed[k]);
            }
        }
        let [input_power, output_power] = [&input, &kept].map(|power| mean_square(power) * FULL_SCALE_POWER);
        Self { kept, removed, input_power, output_power }
    }
}

/// What the learner is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// Nothing is known yet.
    #[default]
    Listening,
    /// Following the audio.
    Adapting,
    /// Holding what was learnt.
    Frozen,
    /// Using the kept profile as it is.
    Kept,
    /// A model missed its time in the last few seconds, and the one before it was used.
    Late,
    /// The last update failed, and the model before it is in use.
    Failed,
}

/// The state of learning, for the first channel or the linked channels.
#[derive(Clone, Debug, Default)]
pub struct Learnt {
    /// What the learner is doing.
    pub status: Status,
    /// The method that the model was learnt for.
    pub method: Method,
    /// The steady noise, the repeating patterns and the adapted atoms.
    pub noise: Arc<Noise>,
    /// The dictionaries in use, each with its share of the noise, largest first. In Matched it holds the match;
    /// in Auto, the nearest one.
    pub dictionaries: Vec<(String, f32)>,
    /// How many models have missed their time since the engine was made.
    pub late_models: u64,
}
