//! The engine on host buffers: gathers hops, masks their spectra, and subtracts the result from the delayed input.
//!
//! It runs on the audio thread. `new` allocates; `process` and `reset` neither allocate, lock nor fail.

use std::sync::Arc;

use super::{EngineError, Learner, Masker, Remote, Scheduler, Settings, check_format, latency_samples};
use crate::dsp::{Analyser, BANDS, Bands, Spectrum, Synthesiser, bands_at, hop_samples, sanitise};
use crate::math::vectorised;
use crate::model::Library;

struct Channel {
    /// The last window of input. Its last hop is being filled.
    window: Vec<f32>,
    spectrum: Spectrum,
    /// Overlap-add sums, whose first hop is finished: what is subtracted, then each layer where those are wanted.
    sums: Vec<Vec<f32>>,
    /// The hop that is being played.
    output: Vec<f32>,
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
            output: vec![0.0; hop],
        };
        let (powers, channels) = (vec![[0.0; BANDS]; channels], (0..channels).map(channel).collect());
        Ok((Self { analyser, synthesiser: Synthesiser::new(rate), masker, channels, powers, hop, filled: 0 }, learner))
    }

    /// Clears the audio in flight and goes back to the kept profile.
    pub fn reset(&mut self) {
        for Channel { window, sums, output, .. } in &mut self.channels {
            sums.iter_mut().chain([window, output]).for_each(|samples| samples.fill(0.0));
        }
        self.filled = 0;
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
            let (count, tail) =
                ((self.hop - self.filled).min(length - done), self.analyser.window_samples() - self.hop);
            for (channel, samples) in self.channels.iter_mut().zip(block.iter_mut()) {
                let samples = &mut samples[done..done + count];
                for (kept, &sample) in channel.window[tail + self.filled..].iter_mut().zip(samples.iter()) {
                    *kept = sanitise(sample);
                }
                samples.copy_from_slice(&channel.output[self.filled..self.filled + count]);
            }
            (done, self.filled) = (done + count, (self.filled + count) % self.hop);
            if self.filled == 0 {
                let place = position.map(|start| start.saturating_add(done as i64).div_euclid(self.hop as i64));
                self.next_frame(&settings.sanitised(), place, scheduler);
            }
        }
    }

    fn next_frame(&mut self, settings: &Settings, position: Option<i64>, scheduler: &mut impl Scheduler) {
        for (channel, power) in self.channels.iter_mut().zip(&mut self.powers) {
            *power = self.analyser.analyse(&channel.window, &mut channel.spectrum);
        }
        self.masker.next(&self.powers, settings, position, scheduler);
        for (index, Channel { window, spectrum, sums, output }) in self.channels.iter_mut().enumerate() {
            let mask = self.masker.mask(index);
            for (sum, weights) in sums.iter_mut().zip([&mask.subtracted(settings)].into_iter().chain(&mask.layers)) {
                shift(sum, self.hop);
                self.synthesiser.add(spectrum, weights, sum);
            }
            vectorised!({
                for ((out, input), subtracted) in output.iter_mut().zip(window.iter()).zip(&sums[0]) {
                    *out = input - subtracted;
                }
            });
            shift(window, self.hop);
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
