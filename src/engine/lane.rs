//! One channel, or the linked channels, from band powers to a mask. It runs on the audio thread; only `new` allocates.

use std::sync::Arc;

use super::{Learn, Mask, Method, Settings};
use crate::dsp::{BANDS, Bands, per_band};
use crate::guide::Guide;
use crate::learn::Window;
use crate::math::sum;
use crate::methods::{Estimate, Estimator, Evidence, Observation};
use crate::model::{Library, Model};

/// After this much digital silence the lane sleeps, and wakes as it was.
const SLEEP_FRAMES: u32 = 100;
/// Frames over which one method gives way to another, while the new one finds its feet.
const CROSS_FADE_FRAMES: u32 = 10;

/// Frames of sound that are learnt before Freeze holds, when nothing was kept.
const FIRST_LEARNING_FRAMES: u32 = 200;

pub(super) struct Lane {
    library: Arc<Library>,
    known_bands: usize,
    guide: Guide,
    /// The frame in hand, and the guide's logits for it.
    pub power: Bands,
    opinion: Option<Bands>,
    pub estimator: Estimator,
    pub evidence: Evidence,
    estimate: Estimate,
    logits: Bands,
    pub mask: Mask,
    method: Option<Method>,
    fade_frames: u32,
    silent_frames: u32,
    frames_until_freeze: u32,
}

fn first_learning_frames(model: &Model) -> u32 {
    if model.noise.beds.is_empty() { FIRST_LEARNING_FRAMES } else { 0 }
}

impl Lane {
    pub fn new(library: Arc<Library>, known_bands: usize, model: Arc<Model>) -> Self {
        Self {
            frames_until_freeze: first_learning_frames(&model),
            estimator: Estimator::new(library.clone(), known_bands, model),
            library,
            known_bands,
            guide: Guide::default(),
            power: [0.0; BANDS],
            opinion: None,
            evidence: Evidence::default(),
            estimate: Estimate::SILENT,
            logits: [0.0; BANDS],
            mask: Mask::CLEAR,
            method: None,
            fade_frames: 0,
            silent_frames: SLEEP_FRAMES,
        }
    }

    /// Becomes like a new lane with this model.
    pub fn restart(&mut self, model: Arc<Model>) {
        self.frames_until_freeze = first_learning_frames(&model);
        self.estimator = Estimator::new(self.library.clone(), self.known_bands, model);
        self.evidence.reset();
        (self.mask, self.method, self.fade_frames, self.silent_frames) = (Mask::CLEAR, None, 0, SLEEP_FRAMES);
    }

    /// Whether it is learning.
    pub fn adapts(&self, settings: &Settings) -> bool {
        settings.learn == Learn::Adapt || self.frames_until_freeze > 0
    }

    /// Takes the next frame. The steps below follow in turn.
    pub fn hear(&mut self, power: &Bands, method: Method) {
        self.power = *power;
        self.silent_frames = if sum(power) == 0.0 { self.silent_frames.saturating_add(1) } else { 0 };
        if self.is_asleep() {
            return;
        }
        let before = self.method.replace(method);
        if before != Some(method) {
            self.guide.reset();
            self.fade_frames = if before.is_some() { CROSS_FADE_FRAMES } else { 0 };
        }
        if self.is_guided() {
            self.guide.hear(power);
        }
    }

    pub fn remember(&mut self) {
        if self.is_guided() {
            self.guide.remember();
        }
    }

    /// Gathers the evidence.
    pub fn judge(&mut self, settings: &Settings) {
        if self.is_asleep() {
            return;
        }
        self.opinion = self.is_guided().then(|| self.guide.judge());
        let (Settings { method, lambda, .. }, adapt) = (*settings, self.adapts(settings));
        let seen = Observation { power: &self.power, guide: self.opinion.as_ref(), method, lambda, adapt };
        self.estimator.next(&seen, &mut self.estimate);
        self.evidence.observe(&self.estimate);
    }

    /// Makes the mask. Gives the trust that the learner may put in the frame, or nothing if asleep or frozen.
    pub fn finish(&mut self, settings: &Settings) -> Option<Bands> {
        if self.is_asleep() {
            return None;
        }
        let adapt = self.adapts(settings);
        self.frames_until_freeze = self.frames_until_freeze.saturating_sub(1);
        let logits = self.evidence.weigh(&self.library.rules.live[settings.method.rule_index()]);
        if !sum(&logits).is_finite() {
            // One NaN would stay in the running means for good.
            self.restart(self.estimator.model().clone());
            return None;
        }
        let (held, last) = (self.fade_frames as f32 / (CROSS_FADE_FRAMES + 1) as f32, &self.logits);
        self.logits = if held > 0.0 { per_band!(k => logits[k] + held * (last[k] - logits[k])) } else { logits };
        self.fade_frames = self.fade_frames.saturating_sub(1);
        self.mask.shape(&self.logits, &self.estimate, settings);
        adapt.then(|| Window::trust_in(&self.power, self.opinion.as_ref()))
    }

    fn is_asleep(&self) -> bool {
        self.silent_frames > SLEEP_FRAMES
    }

    fn is_guided(&self) -> bool {
        !self.is_asleep() && self.method == Some(Method::Auto)
    }
}
