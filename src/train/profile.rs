//! Learns a profile from a user's recordings: room tone, or dialogue with the noise behind it.

use std::sync::Arc;

use super::TrainError;
use super::dictionaries::noise_dictionary;
use super::excerpts::Excerpts;
use crate::dsp::{BANDS, Bands, per_band};
use crate::engine::{Method, check_format};
use crate::guide::Guide;
use crate::learn::{Fitter, HISTORY_FRAMES, Request, Window, steady_power};
use crate::math::{Bound, sum};
use crate::model::{Dictionary, Library, Noise, Pattern, Profile};
use crate::render::{Frames, RenderError, Source};

/// Of a long recording, this many evenly spread windows are heard.
const MOST_WINDOWS: usize = 16;
const RUN_FRAMES: usize = 50;
/// Runs of frames that are kept for the dictionary: a fair sample of all that was heard.
const MOST_RUNS: usize = 120;

/// Gathers recordings, in bounded memory.
pub struct ProfileMaker {
    /// Powers and trust.
    runs: Vec<(Vec<Bands>, Vec<Bands>)>,
    runs_heard: usize,
    rng: fastrand::Rng,
    /// Follows the recordings, and so remembers their different steady noises.
    fitter: Fitter,
    clearest: Vec<Pattern>,
}

impl Default for ProfileMaker {
    fn default() -> Self {
        Self::new()
    }
}

impl ProfileMaker {
    /// A maker that has heard nothing.
    pub fn new() -> Self {
        let fitter = Fitter::new(Library::shipped(), Arc::default(), BANDS, Arc::default());
        Self { runs: Vec::new(), runs_heard: 0, rng: fastrand::Rng::with_seed(6), fitter, clearest: Vec::new() }
    }

    /// Listens to one recording, with its channels linked.
    pub fn add(&mut self, source: &dyn Source) -> Result<(), RenderError> {
        check_format(source.rate(), source.channels())?;
        let mut frames = Frames::new(source);
        let total = frames.hops();
        for start in (0..total).step_by(HISTORY_FRAMES.max(total.div_ceil(MOST_WINDOWS))) {
            let power = frames.powers(start..(start + HISTORY_FRAMES).min(total), true)?.remove(0);
            let logits = Guide::two_sided(&power);
            let trust: Vec<Bands> =
                power.iter().zip(&logits).map(|(power, logits)| Window::trust_in(power, Some(logits))).collect();
            // Short lines are only pooled.
            if power.len() >= HISTORY_FRAMES / 4 {
                self.learn(Window { power: &power, trust: &trust });
            }
            power.chunks(RUN_FRAMES).zip(trust.chunks(RUN_FRAMES)).for_each(|(power, trust)| self.keep(power, trust));
        }
        Ok(())
    }

    fn learn(&mut self, window: Window) -> Noise {
        let request = Request {
            window,
            focus: 0..window.power.len(),
            anchor: Some(0),
            method: Method::Auto,
            is_cancelled: &|| false,
        };
        let noise = Noise::clone(&self.fitter.fit(&request).noise);
        let confidence = |patterns: &[Pattern]| patterns.iter().map(|pattern| pattern.confidence).sum::<f32>();
        if confidence(&noise.patterns) > confidence(&self.clearest) {
            self.clearest.clone_from(&noise.patterns);
        }
        noise
    }

    /// Reservoir sampling of the runs that are not silent.
    fn keep(&mut self, power: &[Bands], trust: &[Bands]) {
        let run: (Vec<Bands>, Vec<Bands>) =
            power.iter().zip(trust).filter(|(power, _)| sum(*power) > 0.0).map(|(a, b)| (*a, *b)).unzip();
        if run.0.is_empty() {
            return;
        }
        self.runs_heard += 1;
        if self.runs.len() < MOST_RUNS {
            self.runs.push(run);
        } else if let Some(slot) = self.runs.get_mut(self.rng.usize(..self.runs_heard)) {
            *slot = run;
        }
    }

    /// The noise that was heard, and a dictionary of it with this name.
    pub fn finish(mut self, name: &str) -> Result<Profile, TrainError> {
        let (power, trust): (Vec<_>, Vec<_>) = std::mem::take(&mut self.runs).into_iter().unzip();
        let (power, trust, patterns) = (power.concat(), trust.concat(), std::mem::take(&mut self.clearest));
        let window = Window { power: &power, trust: &trust };
        let bed = steady_power(window).filter(|_| power.len() >= RUN_FRAMES).ok_or(TrainError::TooLittle)?;
        let noise = Noise { patterns, ..self.learn(window) };
        // Where the guide hears speech, the steady noise stands in for the cell.
        let without_speech = |(power, trust): (&Bands, &Bands)| per_band!(k => if trust[k] > 0.25 { power[k] } else { power[k].at_most(bed[k]) });
        let heard: Vec<Bands> = power.iter().zip(&trust).map(without_speech).collect();
        let name: String = name.chars().take(Dictionary::MAX_NAME_CHARS).collect();
        Ok(Profile { noise, dictionaries: vec![noise_dictionary(&name, &heard, &Excerpts::shipped())] })
    }
}
