//! What a render found, gathered in bounded memory.

use crate::dsp::{Bands, HOPS_PER_SECOND, mean_square, per_band};
use crate::engine::Mask;
use crate::model::Noise;

const RISKY_MOMENTS: usize = 3;

/// Facts about one render. Levels are estimates, from the masks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The level of the noise in pauses, in dBFS RMS. Absent if there was no pause.
    pub noise_dbfs: Option<f32>,
    /// How far the pauses were lowered.
    pub reduction_db: Option<f32>,
    /// The periods of the clearest repeating patterns.
    pub periods_s: Vec<f32>,
    /// The noise dictionary that was used most.
    pub dictionary: Option<String>,
    /// Where speech is most likely to have been lost, the likeliest first: the most that was removed in doubt.
    pub risky_moments_s: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Tally {
    pause_frames: u64,
    pause_input: f64,
    pause_output: f64,
    /// The frames with the most doubt, at least a second apart.
    doubts: Vec<(f32, usize)>,
    /// The confidence and the periods of the clearest model.
    patterns: (f32, Vec<f32>),
    dictionaries: Vec<(String, f32)>,
}

impl Tally {
    pub fn add_frame(&mut self, frame: usize, power: &Bands, mask: &Mask) {
        let (input, speech, removed) = (mean_square(power), &mask.speech, &mask.removed);
        if mean_square(&per_band!(k => power[k] * speech[k])) < 0.2 * input {
            self.pause_frames += 1;
            self.pause_input += f64::from(input);
            self.pause_output += f64::from(mean_square(&per_band!(k => power[k] * (1.0 - removed[k]).powi(2))));
        }
        self.add_doubt(mean_square(&per_band!(k => power[k] * speech[k] * removed[k] * removed[k])), frame);
    }

    fn add_doubt(&mut self, doubt: f32, frame: usize) {
        let is_near = |other: usize| other.abs_diff(frame) < HOPS_PER_SECOND;
        let least = self.doubts.get(RISKY_MOMENTS - 1).map_or(0.0, |&(least, _)| least);
        if doubt > least && !self.doubts.iter().any(|&(other, at)| is_near(at) && other >= doubt) {
            self.doubts.retain(|&(_, at)| !is_near(at));
            self.doubts.insert(self.doubts.partition_point(|&(other, _)| other >= doubt), (doubt, frame));
            self.doubts.truncate(RISKY_MOMENTS);
        }
    }

    pub fn add_model(&mut self, noise: &Noise, dictionaries: &[(String, f32)]) {
        let confidence = noise.patterns.first().map_or(0.0, |pattern| pattern.confidence);
        self.add_learnt((confidence, noise.patterns.iter().map(|pattern| pattern.period_s()).collect()), dictionaries);
    }

    fn add_learnt(&mut self, patterns: (f32, Vec<f32>), dictionaries: &[(String, f32)]) {
        if patterns.0 > self.patterns.0 {
            self.patterns = patterns;
        }
        for (name, share) in dictionaries {
            match self.dictionaries.iter_mut().find(|(known, _)| known == name) {
                Some((_, total)) => *total += share,
                None => self.dictionaries.push((name.clone(), *share)),
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.pause_frames += other.pause_frames;
        self.pause_input += other.pause_input;
        self.pause_output += other.pause_output;
        other.doubts.iter().for_each(|&(doubt, frame)| self.add_doubt(doubt, frame));
        self.add_learnt(other.patterns, &other.dictionaries);
    }

    pub fn finish(self, hop_s: f64) -> Summary {
        let db = |ratio: f64| (self.pause_frames > 0).then(|| (10.0 * ratio.log10()) as f32);
        Summary {
            noise_dbfs: db(self.pause_input / self.pause_frames as f64),
            reduction_db: db((self.pause_input / self.pause_output).min(1e12)),
            periods_s: self.patterns.1,
            dictionary: self.dictionaries.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(name, _)| name),
            // A frame's middle is one hop before its number's start.
            risky_moments_s: self.doubts.iter().map(|&(_, frame)| frame.saturating_sub(1) as f64 * hop_s).collect(),
        }
    }
}
