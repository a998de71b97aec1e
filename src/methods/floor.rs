//! The steady noise, followed from hop to hop between the learner's beds.
//!
//! It falls fast and rises only slowly, so that a held vowel stays out of it. A louder noise gets in when the
//! learner has a bed for it and the audio has stayed on that bed for a quarter of a second, which is also how a
//! remembered noise is recognised when it comes back.

use crate::dsp::{BANDS, Bands, per_band, smooth};
use crate::math::{Bound, dot, sigmoid, sum};
use crate::model::MAX_BEDS;

/// With no bed to start from, the floor is the lowest level so far for this long.
const WARM_UP_FRAMES: u32 = 100;
/// The first frames overlap the silence before the audio.
const PARTIAL_FRAMES: u32 = 3;
const RECOGNITION_FRAMES: u32 = 25;
/// The guide is in doubt once it has heard a voice in the floor alone for this long.
const MISTAKEN_FRAMES: u32 = 50;
/// Doubt ends this long after the last such frame.
const DOUBT_FRAMES: u32 = 200;
/// How far the floor moves towards a cell that is surely noise.
const STEP: f32 = 0.04;

pub(super) struct Floor {
    power: Bands,
    /// The input, smoothed over a few frames and bands.
    recent: Bands,
    age_frames: u32,
    /// For each bed, how long the audio has been at or above it.
    runs: [u32; MAX_BEDS],
    /// How long the guide has heard a voice in the floor alone.
    mistaken_frames: u32,
    /// Counts down from the guide's last mistake.
    doubt_frames: u32,
    overrules_guide: bool,
}

impl Floor {
    /// A floor that starts from a bed's magnitudes, or from nothing.
    pub fn new(bed: Option<&Bands>) -> Self {
        let power = bed.map_or([1e-20; BANDS], |bed| per_band!(k => bed[k] * bed[k] + 1e-20));
        let age_frames = if bed.is_some() { WARM_UP_FRAMES } else { 0 };
        Self {
            power,
            recent: power,
            age_frames,
            runs: [0; _],
            mistaken_frames: 0,
            doubt_frames: 0,
            overrules_guide: false,
        }
    }

    pub fn power(&self) -> &Bands {
        &self.power
    }

    /// From 1 when nothing is known to 0 once the floor can be trusted.
    pub fn youth(&self) -> f32 {
        (1.0 - self.age_frames as f32 / WARM_UP_FRAMES as f32).powi(2)
    }

    /// Whether the last frame is noise whatever the guide says. It may take a hum for a held vowel.
    pub fn overrules_guide(&self) -> bool {
        self.overrules_guide
    }

    /// Takes one frame, with the guide's share of speech in each band. The floor moves only if it may `adapt`.
    pub fn follow(&mut self, power: &Bands, speech: &Bands, beds: &[Bands], adapt: bool) {
        let (now, before) = (smooth(power), &self.recent);
        let step = if self.age_frames <= PARTIAL_FRAMES { 1.0 } else { 0.3 };
        self.recent = per_band!(k => before[k] + step * (now[k] - before[k]));
        if adapt {
            self.adapt(power, speech, beds);
        }
        if self.age_frames >= WARM_UP_FRAMES {
            self.doubt_guide(power, speech);
        }
    }

    fn adapt(&mut self, power: &Bands, speech: &Bands, beds: &[Bands]) {
        let (floor, recent) = (&self.power, &self.recent);
        if self.age_frames < WARM_UP_FRAMES {
            // The longer the search, the further a minimum lies below the mean. At first it may well be speech.
            let bias = |age: u32| 0.1 + 2.4 * (age as f32 / 60.0).min(1.0);
            let carried =
                if self.age_frames <= PARTIAL_FRAMES { f32::INFINITY } else { bias(self.age_frames - 1).recip() };
            let bias = bias(self.age_frames);
            self.power = per_band!(k => bias * recent[k].at_most(floor[k] * carried));
            self.age_frames += 1;
            return;
        }
        // The probability of speech for a prior SNR of 15 dB (Gerkmann and Hendriks, 2012).
        self.power = per_band!(k => {
            let present = sigmoid(0.97 * (power[k] / floor[k]).at_most(50.0) - 3.5).at_least(speech[k]);
            let seen = power[k].at_most(20.0 * floor[k]);
            (floor[k] + STEP * (1.0 - present) * (1.15 * seen - floor[k])).at_most(10.0 * recent[k])
        });
        for (index, bed) in beds.iter().enumerate().take(MAX_BEDS) {
            self.recognise(index, bed);
        }
    }

    fn doubt_guide(&mut self, power: &Bands, speech: &Bands) {
        let hears_voice = dot(speech, power) > 0.15 * sum(power);
        let is_alone = (hears_voice || self.doubt_frames > 0) && self.explains_all();
        self.mistaken_frames = if is_alone && hears_voice { self.mistaken_frames.saturating_add(1) } else { 0 };
        if self.mistaken_frames >= MISTAKEN_FRAMES {
            self.doubt_frames = DOUBT_FRAMES;
        }
        self.overrules_guide = is_alone && self.doubt_frames > 0;
        self.doubt_frames = self.doubt_frames.saturating_sub(u32::from(self.mistaken_frames == 0));
    }

    /// Whether the audio is within 6 dB of the floor, but for what chance allows.
    fn explains_all(&self) -> bool {
        let floor = smooth(&self.power);
        let ratio = per_band!(k => self.recent[k] / floor[k]);
        sum(&per_band!(k => f32::from(ratio[k] > 4.0))) < 4.0 && sum(&per_band!(k => f32::from(ratio[k] < 0.25))) < 30.0
    }

    fn recognise(&mut self, index: usize, bed: &Bands) {
        let (floor, recent) = (&self.power, &self.recent);
        let louder = per_band!(k => if bed[k] * bed[k] > 2.5 * floor[k] { 1.0 } else { 0.0 });
        let missing = per_band!(k => if recent[k] < 0.25 * bed[k] * bed[k] { louder[k] } else { 0.0 });
        let is_there = sum(&missing) < 0.2 * sum(&louder);
        self.runs[index] = if is_there { self.runs[index] + 1 } else { 0 };
        if self.runs[index] >= RECOGNITION_FRAMES {
            self.power = per_band!(k => if louder[k] > 0.0 { bed[k] * bed[k] } else { floor[k] });
            // The learner has heard this bed last too long for a voice, so there is no need to wait.
            (self.runs[index], self.mistaken_frames) = (0, MISTAKEN_FRAMES);
        }
    }
}
