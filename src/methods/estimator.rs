//! Each method's view of one frame: how much is steady, repeating and other noise, and its own opinion of the speech.

use std::sync::Arc;

use super::activations::{Activations, Problem};
use super::floor::Floor;
use super::phase::Phase;
use super::{Layer, Method};
use crate::dsp::{BANDS, Bands, floored, per_band};
use crate::math::{Bound, ln, sigmoid, sum};
use crate::model::{Library, MAX_PATTERNS, Model};
use crate::nmf::MEAN_MAGNITUDE;
use crate::nmf::convolutive::sparse_speech;

/// Powers of the parts of one frame.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The frame itself, kept above zero.
    pub power: Bands,
    /// The steady noise.
    pub steady: Bands,
    /// The patterns.
    pub repeating: Bands,
    /// The noise atoms.
    pub other: Bands,
    /// The logarithm of the method's own ratio of speech to noise; in Auto, the guide's logit.
    pub opinion: Bands,
    /// From 0 to 1: how far the patterns can be trusted.
    pub trust: f32,
    /// From 1 to 0 as the steady noise becomes known.
    pub youth: f32,
}

impl Estimate {
    /// The estimate of silence.
    pub const SILENT: Self = Self {
        power: [1e-20; BANDS],
        steady: [1e-20; BANDS],
        repeating: [0.0; BANDS],
        other: [0.0; BANDS],
        opinion: [0.0; BANDS],
        trust: 0.0,
        youth: 1.0,
    };
}

/// One frame, and the settings that apply to it.
pub struct Observation<'a> {
    /// Band powers.
    pub power: &'a Bands,
    /// The guide's logits, in Auto.
    pub guide: Option<&'a Bands>,
    /// The method.
    pub method: Method,
    /// Sparsity of speech.
    pub lambda: f32,
    /// Whether the steady noise may move.
    pub adapt: bool,
}

/// One channel's trackers.
pub struct Estimator {
    library: Arc<Library>,
    known_bands: usize,
    model: Arc<Model>,
    floor: Floor,
    phases: [Phase; MAX_PATTERNS],
    activations: Activations,
}

impl Estimator {
    /// Starts from a valid model, for audio in which only the first `known_bands` exist. It does not allocate.
    pub fn new(library: Arc<Library>, known_bands: usize, model: Arc<Model>) -> Self {
        let (floor, phases) = (Floor::new(model.noise.beds.first()), [Phase::UNKNOWN; _]);
        Self { library, known_bands, model, floor, phases, activations: Activations::COLD }
    }

    /// The model in use.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Goes on with a valid model. `frames_ago` counts from the frame that its phases describe to the last one taken.
    pub fn adopt(&mut self, model: Arc<Model>, frames_ago: f32) {
        let before = &self.model.noise.patterns;
        for (index, (phase, pattern)) in self.phases.iter_mut().zip(&model.noise.patterns).enumerate() {
            match model.phases[index] {
                Some(slice) => phase.start(pattern, slice, frames_ago),
                // A pattern that was only carried over goes on from where it is.
                None if before.get(index).is_some_and(|before| before.period_frames == pattern.period_frames) => {}
                None => *phase = Phase::UNKNOWN,
            }
        }
        self.model = model;
    }

    /// Takes the next frame.
    pub fn next(&mut self, seen: &Observation, estimate: &mut Estimate) {
        let (noise, power) = (&self.model.noise, floored(seen.power));
        let speech = seen.guide.map_or([0.0; BANDS], |logits| per_band!(k => sigmoid(logits[k])));
        // Digital silence between clips says nothing about the room.
        if sum(seen.power) > 0.0 {
            self.floor.follow(&power, &speech, &noise.beds, seen.adapt);
        }
        let steady = self.floor.power();
        (estimate.power, estimate.steady, estimate.youth) = (power, *steady, self.floor.youth());
        (estimate.repeating, estimate.trust) = ([0.0; BANDS], 0.0);
        if seen.method.has(Layer::Repeating) {
            for (phase, pattern) in self.phases.iter_mut().zip(&noise.patterns) {
                let so_far = &estimate.repeating;
                let (expected, trust) =
                    phase.follow(pattern, &power, &per_band!(k => steady[k] + so_far[k]), self.known_bands);
                estimate.repeating = per_band!(k => so_far[k] + expected[k]);
                estimate.trust = estimate.trust.max(trust);
            }
        }
        let (magnitude, repeating) = (per_band!(k => power[k].sqrt()), &estimate.repeating);
        let background = per_band!(k => MEAN_MAGNITUDE * (steady[k] + repeating[k]).sqrt());
        let (voice, other) = if seen.method.has(Layer::Other) {
            let voices = self.library.dictionaries.speech.each_ref();
            self.activations.solve(&Problem {
                magnitude: &magnitude,
                fixed: &per_band!(k => background[k] + speech[k] * magnitude[k]),
                speech_atoms: voices.map(|atoms| if seen.guide.is_some() { &[] } else { &atoms[..] }),
                noise_atoms: &noise.atoms,
                lambda: seen.lambda,
                known_bands: self.known_bands,
            })
        } else {
            (per_band!(k => sparse_speech(magnitude[k], background[k], seen.lambda)), [0.0; BANDS])
        };
        estimate.other = per_band!(k => (other[k] * other[k]).at_least(1e-24));
        estimate.opinion = match seen.guide {
            Some(logits) if self.floor.overrules_guide() => per_band!(k => logits[k].at_most(-6.0)),
            Some(logits) => *logits,
            None => per_band!(k => 2.0 * ln((voice[k] / (background[k] + other[k])).at_most(30.0) + 0.1)),
        };
    }
}
