//! Denoises a file into any number of others, each of which takes one side or layer of the split.
//!
//! The engine works in `f32`, but only what it removes passes through that type: the subtraction is done on the file's
//! own samples, so audio that is left alone stays bit-exact at every depth. It uses the current rayon pool and
//! allocates a block's worth.

use std::io;

use super::{AudioFile, Error, Writer};
use crate::engine::{Layer, Listen, Settings};
use crate::render::{Block, Options, RenderError, Source, Summary, render};

/// Some of a file's channels, as a [`Source`].
pub struct Channels<'a> {
    file: &'a AudioFile,
    indices: Vec<usize>,
}

impl<'a> Channels<'a> {
    /// Every channel.
    pub fn all(file: &'a AudioFile) -> Self {
        Self { file, indices: (0..file.format.channels).collect() }
    }

    /// The channels with these indices, which count from 0.
    pub fn only(file: &'a AudioFile, indices: &[usize]) -> Result<Self, Error> {
        let channels = file.format.channels;
        match indices.iter().find(|&&index| index >= channels) {
            Some(index) => Err(Error::NoSuchChannel { wanted: index + 1, channels }),
            None => Ok(Self { file, indices: (0..channels).filter(|index| indices.contains(index)).collect() }),
        }
    }
}

fn is_usable(sample: f64) -> bool {
    (sample as f32).is_finite()
}

impl Source for Channels<'_> {
    fn rate(&self) -> u32 {
        self.file.format.rate
    }

    fn channels(&self) -> usize {
        self.indices.len()
    }

    fn frames(&self) -> u64 {
        self.file.frames
    }

    fn read(&self, start: u64, out: &mut [&mut [f32]]) -> io::Result<()> {
        let len = out.first().map_or(0, |channel| channel.len());
        let mut samples = Vec::new();
        for piece in self.file.pieces(start..start + len as u64) {
            let offset = (piece.start - start) as usize;
            self.file.read_interleaved(piece, &mut samples)?;
            for (channel, &index) in out.iter_mut().zip(&self.indices) {
                for (out, frame) in channel[offset..].iter_mut().zip(samples.chunks_exact(self.file.format.channels)) {
                    *out = if is_usable(frame[index]) { frame[index] as f32 } else { 0.0 };
                }
            }
        }
        Ok(())
    }
}

/// What one output holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The cleaned dialogue. Channels that were not chosen are copied.
    Voice,
    /// The input less [`Signal::Voice`].
    Removed,
    /// One layer of what was removed.
    Layer(Layer),
}

impl Signal {
    /// What the plugin would play with these settings.
    pub fn heard(settings: &Settings) -> Self {
        match (settings.solo, settings.listen) {
            _ if settings.bypass => Self::Voice,
            (Some(layer), _) => Self::Layer(layer),
            (None, Listen::Removed) => Self::Removed,
            (None, Listen::Output) => Self::Voice,
        }
    }
}

/// What [`split`] found and did.
pub struct Outcome {
    /// The noise, and how much of it was removed.
    pub summary: Summary,
    /// Samples of integer outputs that were limited to full scale.
    pub clipped_samples: u64,
    /// Samples of the chosen channels that were NaN or infinite, and were taken as silence.
    pub unusable_samples: u64,
}

/// Denoises `source` and finishes each writer with its signal. `progress` hears the number of frames done so far.
///
/// The signals decide what is written, so `options.stems` and the settings' `listen` and `solo` are not read.
pub fn split(
    source: &Channels<'_>,
    options: &Options,
    mut outputs: Vec<(Signal, Writer<'_>)>,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Outcome, RenderError> {
    let options = Options {
        settings: Settings { listen: Listen::Output, solo: None, ..options.settings },
        stems: outputs.iter().any(|(signal, _)| matches!(signal, Signal::Layer(_))),
        ..options.clone()
    };
    let (mut input, mut output, mut unusable_samples) = (Vec::new(), Vec::new(), 0);
    let mut summary = render(source, &options, &mut |block| {
        let end = block.start + block.removed.first().map_or(0, Vec::len) as u64;
        for piece in source.file.pieces(block.start..end) {
            let offset = (piece.start - block.start) as usize;
            source.file.read_interleaved(piece, &mut input)?;
            unusable_samples += silence_unusable(source, &mut input);
            for (signal, writer) in &mut outputs {
                compose(source, *signal, &input, (block, offset), &mut output);
                writer.write(&mut output)?;
            }
        }
        progress(end);
        Ok(())
    })?;
    if options.settings.bypass {
        summary.reduction_db = summary.reduction_db.and(Some(0.0));
    }
    let clipped_samples = outputs.into_iter().map(|(_, writer)| writer.finish()).sum::<io::Result<u64>>()?;
    Ok(Outcome { summary, clipped_samples, unusable_samples })
}

fn silence_unusable(source: &Channels<'_>, samples: &mut [f64]) -> u64 {
    let channels = source.file.format.channels;
    let chosen = |position: usize| source.indices.contains(&(position % channels));
    let unusable =
        samples.iter_mut().enumerate().filter(|(position, sample)| !is_usable(**sample) && chosen(*position));
    unusable.map(|(_, sample)| *sample = 0.0).count() as u64
}

/// Fills `output` with `signal` for the interleaved `input`, which begins `offset` frames into `block`.
fn compose(
    source: &Channels<'_>,
    signal: Signal,
    input: &[f64],
    (block, offset): (&Block, usize),
    output: &mut Vec<f64>,
) {
    let format = source.file.format;
    output.clear();
    if signal == Signal::Voice {
        output.extend_from_slice(input);
    }
    output.resize(input.len(), 0.0);
    let removed = match (signal, &block.layers) {
        (Signal::Layer(layer), Some(layers)) => &layers[layer as usize],
        _ => &block.removed,
    };
    for (removed, &index) in removed.iter().zip(&source.indices) {
        let frames = output.chunks_exact_mut(format.channels).zip(input.chunks_exact(format.channels));
        for ((output, input), &removed) in frames.zip(&removed[offset..]).filter(|(_, removed)| **removed != 0.0) {
            let voice = || format.nearest(input[index] - f64::from(removed));
            output[index] = match signal {
                Signal::Voice => voice(),
                // Taken from the rounded voice, so that the two files sum to the input exactly.
                Signal::Removed => format.nearest(input[index] - voice()),
                Signal::Layer(_) => format.nearest(removed.into()),
            };
        }
    }
}
