//! Whole-file mode: overlapping stretches are judged with hindsight, side by side, and then synthesised in order.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::frames::{Frames, LAG};
use super::summary::Tally;
use super::{Block, Options, RenderError, Sink, Source, Summary};
use crate::dsp::{BANDS, Bands, Synthesiser, bands_at};
use crate::engine::Mask;
use crate::engine::hindsight::{Context, judge};
use crate::model::Library;

/// The most frames that a stretch decides.
const STRETCH_FRAMES: usize = 2400;
/// Frames that a stretch hears on each side of those.
const MARGIN_FRAMES: usize = 200;

/// One lane's weights from frame `first` on: what is subtracted, then any layers, for each frame in turn.
#[derive(Default)]
struct Weights {
    first: usize,
    rows: Vec<Bands>,
}

struct Job<'a> {
    context: Context<'a>,
    frames: Frames<'a>,
    synthesiser: Synthesiser,
    /// Rows of weights for each frame.
    signals: usize,
}

pub(super) fn render(
    library: &Arc<Library>,
    source: &dyn Source,
    options: &Options,
    sink: &mut Sink,
) -> Result<Summary, RenderError> {
    let Options { settings, profile, stems, .. } = options;
    let context = Context { library, profile, settings, known_bands: bands_at(source.rate()) };
    let (frames, synthesiser) = (Frames::new(source), Synthesiser::new(source.rate()));
    let job = Job { context, frames, synthesiser, signals: if *stems { 4 } else { 1 } };
    let total = job.frames.hops() + LAG;
    let size = total.div_ceil(total.div_ceil(STRETCH_FRAMES));
    let stretches: Vec<Range<usize>> = (0..total).step_by(size).map(|start| start..(start + size).min(total)).collect();
    let lanes = if settings.link { 1 } else { source.channels() };
    let mut held: Vec<Weights> = (0..lanes).map(|_| Weights::default()).collect();
    let mut tally = Tally::default();
    for batch in stretches.chunks(rayon::current_num_threads().div_ceil(lanes)) {
        let judged: Vec<_> = batch.par_iter().map(|stretch| job.judge(stretch)).collect::<io::Result<_>>()?;
        for stretch in judged {
            for (held, (rows, lane_tally)) in held.iter_mut().zip(stretch) {
                held.rows.extend(rows);
                tally.merge(lane_tally);
            }
        }
        let hops = held[0].first..batch[batch.len() - 1].end - LAG;
        job.synthesise(hops.clone(), &held, sink)?;
        for held in &mut held {
            *held = Weights { first: hops.end, rows: held.rows.split_off(hops.len() * job.signals) };
        }
    }
    Ok(tally.finish(job.frames.hop() as f64 / f64::from(source.rate())))
}

impl Job<'_> {
    /// Each lane's rows of weights for the frames of a stretch.
    fn judge(&self, stretch: &Range<usize>) -> io::Result<Vec<(Vec<Bands>, Tally)>> {
        let heard =
            stretch.start.saturating_sub(MARGIN_FRAMES)..(stretch.end + MARGIN_FRAMES).min(self.frames.hops() + LAG);
        let settings = self.context.settings;
        let lane = |power: Vec<Bands>| {
            let mut rows = vec![[0.0; BANDS]; stretch.len() * self.signals];
            let (mut mask, mut tally) = (Mask::CLEAR, Tally::default());
            let models = judge(self.context, &power, |verdict| {
                let frame = heard.start + verdict.frame;
                if stretch.contains(&frame) {
                    mask.shape(&verdict.logits, verdict.estimate, settings);
                    tally.add_frame(frame, &power[verdict.frame], &mask);
                    let rows = rows[(frame - stretch.start) * self.signals..].iter_mut().take(self.signals);
                    rows.zip([&mask.subtracted(settings)].into_iter().chain(&mask.layers))
                        .for_each(|(row, weights)| *row = *weights);
                }
            });
            models.iter().for_each(|model| tally.add_model(&model.noise, &model.dictionaries));
            (rows, tally)
        };
        Ok(self.frames.clone().powers(heard.clone(), settings.link)?.into_par_iter().map(lane).collect())
    }

    /// Makes the blocks of a run of hops, a few at a time, while the sink takes the few before.
    fn synthesise(&self, hops: Range<usize>, lanes: &[Weights], sink: &mut Sink) -> io::Result<()> {
        let blocks: Vec<Range<usize>> = self.frames.blocks(hops).collect();
        let mut ready: Vec<Block> = Vec::new();
        for group in blocks.chunks(2 * rayon::current_num_threads()).chain([&[][..]]) {
            let make = || group.par_iter().map(|hops| self.block(hops, lanes)).collect::<io::Result<_>>();
            let (taken, made) = rayon::join(|| ready.iter().try_for_each(&mut *sink), make);
            ready = taken.and(made)?;
        }
        Ok(())
    }

    fn block(&self, hops: &Range<usize>, lanes: &[Weights]) -> io::Result<Block> {
        let (mut analyser, mut synthesiser) = (self.frames.analyser.clone(), self.synthesiser.clone());
        let (hop, mut spectrum, samples) = (self.frames.hop(), analyser.make_spectrum(), self.frames.samples_in(hops));
        let frames = hops.start..hops.end + LAG;
        let channel = |(channel, input): (usize, Vec<f32>)| {
            let lane = &lanes[channel.min(lanes.len() - 1)];
            let mut sums = vec![vec![0.0; input.len()]; self.signals];
            let rows = lane.rows[(frames.start - lane.first) * self.signals..].chunks(self.signals);
            for (start, rows) in (0..frames.len()).map(|frame| frame * hop).zip(rows) {
                analyser.transform(&input[start..], &mut spectrum);
                sums.iter_mut()
                    .zip(rows)
                    .for_each(|(sum, weights)| synthesiser.add(&spectrum, weights, &mut sum[start..]));
            }
            sums.iter().map(|sum| sum[LAG * hop..][..(samples.end - samples.start) as usize].to_vec()).collect()
        };
        let channels = self.frames.read(&frames, LAG)?.into_iter().enumerate().map(channel).collect();
        Ok(Block::from_channels(samples.start, channels))
    }
}
