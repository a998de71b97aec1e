//! The engine on host buffers: gathers hops, masks their spectra, and subtracts the result from the delayed input.
//!
//! A frame adds nothing to the first few milliseconds after it, so its work is spread over them in steps, and no
//! short block bears it all.
//!
//! It runs on the audio thread. `new` allocates; `process` and `reset` neither allocate, lock nor fail.

use std::sync::Arc;

use super::{EngineError, Learner, Masker, Remote, Scheduler, Settings, check_format, latency_samples};
use crate::dsp::{Analyser, BANDS, Bands, Spectrum, Synthesiser, bands_at, hop_samples, sanitise, slack_samples};
use crate::model::Library;

struct Channel {
    /// The last window of input. Its last hop is being filled.
    window: Vec<f32>,
    spectrum: Spectrum,
    /// Overlap-add sums, whose first hop is being played: what is subtracted, then each layer where those are wanted.
    sums: Vec<Vec<f32>>,
    /// The input of that hop.
    delayed: Vec<f32>,
}

/// What is next for the frame in hand.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Remember,
    Judge,
    Finish,
    /// It is done, and the next is being gathered.
    Hear,
}

/// The audio thread's half of the denoiser.
pub struct Engine {
    analyser: Analyser,
    synthesiser: Synthesiser,
    masker: Masker,
    channels: Vec<Channel>,
    powers: Vec<Bands>,
    hop: usize,
    /// Samples of the present hop that have come in.
    filled: usize,
    step: Step,
}

impl Engine {
    /// An engine that starts from the remote's kept profile, and its learner.
    pub fn new(rate: u32, channels: usize, remote: &Remote) -> Result<(Self, Learner), EngineError> {
        Self::with_library(Library::shipped(), rate, channels, remote)
    }

    /// Like [`Self::new`], with other dictionaries and rules than the shipped ones.
    pub fn with_library(
        library: Arc<Library>,
        rate: u32,
        channels: usize,
        remote: &Remote,
    ) -> Result<(Self, Learner), EngineError> {
        check_format(rate, channels)?;
        let (masker, learner) = Masker::new(library, bands_at(rate), channels, remote);
        let (analyser, hop, window) = (Analyser::new(rate), hop_samples(rate), vec![0.0; latency_samples(rate)]);
        let channel = |_| Channel {
            window: window.clone(),
            spectrum: analyser.make_spectrum(),
            sums: vec![window.clone()],
            delayed: vec![0.0; hop],
        };
        let (powers, channels) = (vec![[0.0; BANDS]; channels], (0..channels).map(channel).collect());
        let synthesiser = Synthesiser::new(rate);
        Ok((Self { analyser, synthesiser, masker, channels, powers, hop, filled: 0, step: Step::Hear }, learner))
    }

    /// Clears the audio in flight and goes back to the kept profile.
    pub fn reset(&mut self) {
        for Channel { window, sums, delayed, .. } in &mut self.channels {
            sums.iter_mut().chain([window, delayed]).for_each(|samples| samples.fill(0.0));
        }
        (self.filled, self.step) = (0, Step::Hear);
        self.masker.reset();
    }

    /// Denoises one block in place, delayed by [`latency_samples`]. Any split into blocks gives the same samples.
    ///
    /// `position` is the place of the block's first sample on the host's timeline, while that is playing. Settings
    /// take effect at the end of each hop. NaN and infinity become silence. Channels that are missing are silent,
    /// and extra ones are left alone.
    pub fn process(
        &mut self,
        block: &mut [&mut [f32]],
        settings: &Settings,
        position: Option<i64>,
        scheduler: &mut impl Scheduler,
    ) {
        let length = block.iter().map(|samples| samples.len()).min().unwrap_or(0);
        let mut done = 0;
        while done < length {
            let (due, tail) = (self.due_samples(), self.analyser.window_samples() - self.hop);
            let (from, count) = (self.filled, (due - self.filled).min(length - done));
            for (Channel { window, sums, delayed, .. }, samples) in self.channels.iter_mut().zip(block.iter_mut()) {
                let (kept, played) = (&mut window[tail + from..], delayed[from..].iter().zip(&sums[0][from..]));
                for ((sample, kept), (input, subtracted)) in
                    samples[done..done + count].iter_mut().zip(kept).zip(played)
                {
                    (*kept, *sample) = (sanitise(*sample), input - subtracted);
                }
            }
            (done, self.filled) = (done + count, from + count);
            if self.filled == self.hop {
                self.hear(
                    settings,
                    position.map(|start| start.saturating_add(done as i64).div_euclid(self.hop as i64)),
                );
            } else if self.filled == due {
                self.take_step(scheduler);
            }
        }
    }

    /// Does now what is left of the last frame's work. The audio is the same either way.
    pub fn finish_frame(&mut self, scheduler: &mut impl Scheduler) {
        while self.step != Step::Hear {
            self.take_step(scheduler);
        }
    }

    /// How far into the hop the next step is taken.
    fn due_samples(&self) -> usize {
        let slack = slack_samples(self.hop);
        match self.step {
            Step::Remember => slack / 3,
            Step::Judge => 2 * slack / 3,
            Step::Finish => slack,
            Step::Hear => self.hop,
        }
    }

    fn hear(&mut self, settings: &Settings, position: Option<i64>) {
        for (Channel { window, spectrum, sums, delayed }, power) in self.channels.iter_mut().zip(&mut self.powers) {
            *power = self.analyser.analyse(window, spectrum);
            delayed.copy_from_slice(&window[..self.hop]);
            sums.iter_mut().chain([window]).for_each(|samples| shift(samples, self.hop));
        }
        self.masker.hear(&self.powers, settings, position);
        (self.filled, self.step) = (0, Step::Remember);
    }

    fn take_step(&mut self, scheduler: &mut impl Scheduler) {
        self.step = match self.step {
            Step::Remember => {
                self.masker.remember();
                Step::Judge
            }
            Step::Judge => {
                self.masker.judge(scheduler);
                Step::Finish
            }
            Step::Finish => {
                self.masker.finish(scheduler);
                self.synthesise();
                Step::Hear
            }
            Step::Hear => Step::Hear,
        };
    }

    fn synthesise(&mut self) {
        for (index, Channel { spectrum, sums, .. }) in self.channels.iter_mut().enumerate() {
            let mask = self.masker.mask(index);
            let subtracted = mask.subtracted(self.masker.settings());
            for (sum, weights) in sums.iter_mut().zip([&subtracted].into_iter().chain(&mask.layers)) {
                self.synthesiser.add(spectrum, weights, sum);
            }
        }
    }

    /// Also synthesises each layer from now on. It allocates.
    pub(crate) fn add_layers(&mut self) {
        self.channels.iter_mut().for_each(|channel| channel.sums.resize(4, channel.sums[0].clone()));
    }

    /// A channel's last finished hop: what was subtracted, then any layers.
    pub(crate) fn finished(&self, channel: usize) -> impl Iterator<Item = &[f32]> {
        self.channels[channel].sums.iter().map(|sum| &sum[..self.hop])
    }

    /// Each channel's last band powers, with their masks.
    pub(crate) fn masked(&self) -> impl Iterator<Item = (&Bands, &super::Mask)> {
        self.powers.iter().enumerate().map(|(channel, power)| (power, self.masker.mask(channel)))
    }
}

fn shift(samples: &mut [f32], hop: usize) {
    let tail = samples.len() - hop;
    samples.copy_within(hop.., 0);
    samples[tail..].fill(0.0);
}
