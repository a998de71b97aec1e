//! One round of learning: a window of frames and the model before it give the next model.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{aview2, s};
use realfft::RealFftPlanner;

use super::atoms::{ADAPTED, Sample};
use super::ltsv::{LTSV_BANDS, histogram};
use super::matching::{Match, vote};
use super::{HISTORY_FRAMES, Window, bed, pattern};
use crate::dsp::{Bands, per_band};
use crate::methods::{Layer, Method};
use crate::model::{Dictionary, Library, MAX_PATTERNS, Model, Noise, Pattern, Profile};

/// A shorter history gives beds that are too rough to remember.
const SETTLED_FRAMES: usize = 200;
/// Frames around the focus that the dictionary methods look at.
const DICTIONARY_FRAMES: usize = 600;
/// Once settled, the whole dictionaries are solved, and sure patterns fitted again, only in every so many rounds.
const THOROUGH_ROUNDS: usize = 3;
/// The share of the present match counts this many times, so that the choice does not flicker.
const HOLDING_MERIT: f32 = 1.5;

/// What to learn a model for.
pub struct Request<'a> {
    /// The frames to learn from.
    pub window: Window<'a>,
    /// The frames whose steady noise is wanted.
    pub focus: Range<usize>,
    /// The frame whose phases are wanted. `None` is the last one, for a tracker that has followed the model before.
    pub anchor: Option<usize>,
    /// The method. In Auto, the window's trust comes from the guide.
    pub method: Method,
    /// Asked between iterations. Once it says yes, the result is of no use.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// One channel's learning.
pub struct Fitter {
    library: Arc<Library>,
    /// Its dictionaries are used beside the library's.
    profile: Arc<Profile>,
    known_bands: usize,
    kept: Arc<Noise>,
    model: Arc<Model>,
    method: Option<Method>,
    rounds: usize,
    is_settled: bool,
    has_found_pattern: bool,
    matched: Match,
    planner: RealFftPlanner<f32>,
}

impl Fitter {
    /// Starts from a model, for audio in which only the first `known_bands` exist.
    pub fn new(library: Arc<Library>, profile: Arc<Profile>, known_bands: usize, model: Arc<Model>) -> Self {
        let (kept, matched, planner) = (model.noise.clone(), Match::default(), RealFftPlanner::new());
        Self {
            library,
            profile,
            known_bands,
            kept,
            model,
            method: None,
            rounds: 0,
            is_settled: false,
            has_found_pattern: false,
            matched,
            planner,
        }
    }

    /// Takes the user's dictionaries from this profile from now on.
    pub fn use_dictionaries_of(&mut self, profile: Arc<Profile>) {
        if !Arc::ptr_eq(&profile, &self.profile) && profile.dictionaries != self.profile.dictionaries {
            (self.matched, self.rounds) = (Match::default(), 0);
        }
        self.profile = profile;
    }

    /// The latest model.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Learns the next model, which is always valid. Silence leaves the noise as it was.
    pub fn fit(&mut self, request: &Request) -> Arc<Model> {
        let learnt = self.learn(request).filter(|model| model.noise.validate().is_ok());
        self.model = Arc::new(learnt.unwrap_or_else(|| Model { phases: [None; _], ..Model::clone(&self.model) }));
        self.model.clone()
    }

    fn learn(&mut self, request: &Request) -> Option<Model> {
        let Request { window, method, .. } = *request;
        let mut bed = bed::present_power(window, request.focus.clone())?;
        if let Some(kept) = self.kept.beds.first().filter(|_| window.len() < SETTLED_FRAMES) {
            // A short line may be all speech, so the kept bed stands unless the line is clearly quieter.
            bed = per_band!(k => if 2.0 * bed[k] < kept[k] * kept[k] { bed[k] } else { kept[k] * kept[k] + 1e-20 });
        }
        let before = self.model.noise.clone();
        let beds = bed::remember(&bed, if self.is_settled { &before.beds } else { &self.kept.beds });
        // What this method does not learn is carried along, so that Keep loses none of it.
        let mut noise = Noise { beds, patterns: Vec::new(), atoms: before.atoms.clone() };
        if self.method.replace(method) != Some(method) || !self.is_settled {
            self.rounds = 0;
        }
        self.is_settled = window.len() >= SETTLED_FRAMES;
        let mut model = Model::default();
        if method.has(Layer::Repeating) && !self.can_carry_patterns(request) {
            for (found, phase) in pattern::find(window, &bed, method == Method::Auto, &mut self.planner)
                .into_iter()
                .zip(&mut model.phases)
            {
                *phase = Some(found.phases[request.anchor.unwrap_or(window.len() - 1)]);
                noise.patterns.push(found.pattern);
            }
            self.has_found_pattern = !noise.patterns.is_empty();
            self.add_unconfirmed(&mut noise.patterns, window);
        } else {
            noise.patterns.clone_from(&before.patterns);
        }
        if method.has(Layer::Other) {
            (noise.atoms, model.dictionaries) = self.learn_atoms(request, &bed);
        }
        self.rounds += 1;
        model.noise = Arc::new(noise);
        Some(model)
    }

    /// Whether the last patterns will do for this round: they came from enough audio, and a tracker is on them.
    fn can_carry_patterns(&self, request: &Request) -> bool {
        let is_sure = self.has_found_pattern && request.window.len() > HISTORY_FRAMES * 3 / 4;
        is_sure && request.anchor.is_none() && !self.rounds.is_multiple_of(THOROUGH_ROUNDS)
    }

    /// Fills the free places with patterns that were not found this time, since their noise may come back. Learnt
    /// ones fade, and kept ones stay.
    fn add_unconfirmed(&self, patterns: &mut Vec<Pattern>, window: Window) {
        let learnt = self.model.noise.patterns.iter().filter_map(|pattern| {
            let fading = if pattern::can_judge(window, pattern.period_frames) { 0.97 } else { 1.0 };
            let confidence = pattern.confidence * fading;
            // A rough early guess at a noise must not stay beside the better one.
            let stays = patterns.is_empty() && (confidence > 0.5 || fading == 1.0);
            stays.then(|| Pattern { confidence, ..pattern.clone() })
        });
        let candidates: Vec<Pattern> = self.kept.patterns.iter().cloned().chain(learnt).collect();
        for candidate in candidates {
            let is_new =
                patterns.iter().all(|there| !pattern::is_multiple(there.period_frames, candidate.period_frames));
            if is_new && patterns.len() < MAX_PATTERNS {
                patterns.push(candidate);
            }
        }
    }

    fn learn_atoms(&mut self, request: &Request, bed: &Bands) -> (Vec<Bands>, Vec<(String, f32)>) {
        let end =
            (request.focus.end + (DICTIONARY_FRAMES.saturating_sub(request.focus.len())) / 2).min(request.window.len());
        let window = request.window.part(end.saturating_sub(DICTIONARY_FRAMES)..end);
        if window.sounding().next().is_none() {
            return (self.model.noise.atoms.clone(), self.model.dictionaries.clone());
        }
        let shipped = &self.library.dictionaries;
        let dictionaries: Vec<&Dictionary> = shipped.noises.iter().chain(&self.profile.dictionaries).collect();
        let voices =
            shipped.speech.each_ref().map(|atoms| if request.method == Method::Auto { &[] } else { &atoms[..] });
        let mut sample = Sample::new(window, bed, voices, self.known_bands);
        let before = &self.model.noise.atoms;
        let (picked, shares) = if request.method == Method::Matched {
            if let Some(heard) = histogram(aview2(window.power).slice(s![.., LTSV_BANDS])) {
                let classes: Vec<_> = dictionaries.iter().map(|dictionary| &dictionary.histograms[..]).collect();
                self.matched.hear(&vote(&heard, &classes));
            }
            // LTSV is blind to timbre, so a dictionary made from this very noise can lose the vote. The user's
            // therefore stand against the winner, and the one that explains the most is the match.
            let stands = |index: usize| Some(index) == self.matched.chosen() || index >= shipped.noises.len();
            let mut finalists: Vec<_> =
                (0..dictionaries.len()).filter(|&index| stands(index)).map(|index| dictionaries[index]).collect();
            if finalists.len() > 1 {
                let held = self.model.dictionaries.first().map(|(name, _)| name);
                let merit =
                    |(name, share): &(String, f32)| share * if Some(name) == held { HOLDING_MERIT } else { 1.0 };
                let best = sample
                    .pick(&finalists, request.is_cancelled)
                    .1
                    .into_iter()
                    .max_by(|a, b| merit(a).total_cmp(&merit(b)));
                finalists.retain(|dictionary| best.as_ref().is_some_and(|(name, _)| *name == dictionary.name));
            }
            sample.pick(&finalists, request.is_cancelled)
        } else if self.rounds.is_multiple_of(THOROUGH_ROUNDS) {
            sample.pick(&dictionaries, request.is_cancelled)
        } else {
            (before.iter().skip(ADAPTED).copied().collect(), self.model.dictionaries.clone())
        };
        (sample.adapt(before, &picked, request.is_cancelled), shares)
    }
}
