//! A source through the live engine, with the learner in line and the delay taken off.

use std::sync::Arc;

use super::frames::{Frames, LAG};
use super::summary::Tally;
use super::{Block, Options, RenderError, Sink, Source, Summary};
use crate::engine::{Engine, Remote};
use crate::model::Library;

pub(super) fn render(
    library: &Arc<Library>,
    source: &dyn Source,
    options: &Options,
    sink: &mut Sink,
) -> Result<Summary, RenderError> {
    let (remote, frames, mut tally) = (Remote::default(), Frames::new(source), Tally::default());
    remote.set_profile(options.profile.clone());
    let (mut engine, mut learner) = Engine::with_library(library.clone(), source.rate(), source.channels(), &remote)?;
    if options.stems {
        engine.add_layers();
    }
    let hop = frames.hop();
    for block in frames.blocks(0..frames.hops() + LAG) {
        let mut input = frames.read(&block, 0)?;
        let finished = frames.samples_in(&(block.start.saturating_sub(LAG)..block.end - LAG));
        let signal = || Vec::with_capacity(block.len() * hop);
        let mut channels: Vec<Vec<Vec<f32>>> =
            input.iter().map(|_| engine.finished(0).map(|_| signal()).collect()).collect();
        for (index, frame) in block.enumerate() {
            let mut slices: Vec<&mut [f32]> =
                input.iter_mut().map(|samples| &mut samples[index * hop..][..hop]).collect();
            engine.process(&mut slices, &options.settings, None, &mut learner);
            engine.finish_frame(&mut learner);
            engine.masked().for_each(|(power, mask)| tally.add_frame(frame, power, mask));
            for (channel, signals) in channels.iter_mut().enumerate().filter(|_| frame >= LAG) {
                signals.iter_mut().zip(engine.finished(channel)).for_each(|(signal, hop)| signal.extend(hop));
            }
        }
        let learnt = remote.learnt();
        tally.add_model(&learnt.noise, &learnt.dictionaries);
        channels.iter_mut().flatten().for_each(|signal| signal.truncate((finished.end - finished.start) as usize));
        if !finished.is_empty() {
            sink(&Block::from_channels(finished.start, channels))?;
        }
    }
    Ok(tally.finish(hop as f64 / f64::from(source.rate())))
}
