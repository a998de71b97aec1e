//! A source seen as STFT frames, numbered as the live engine would meet them.

use std::io;
use std::ops::Range;

use super::Source;
use crate::dsp::{Analyser, Bands, HOPS_PER_WINDOW, sanitise};
use crate::engine::linked_power;

/// Frame `n` ends with hop `n`, so hop `n` is finished by frame `n + LAG`.
pub(super) const LAG: usize = HOPS_PER_WINDOW - 1;
/// Samples of all channels that are held at a time, about.
const BLOCK_SAMPLES: usize = 1 << 17;

#[derive(Clone)]
pub(crate) struct Frames<'a> {
    pub source: &'a dyn Source,
    pub analyser: Analyser,
}

impl<'a> Frames<'a> {
    pub fn new(source: &'a dyn Source) -> Self {
        Self { source, analyser: Analyser::new(source.rate()) }
    }

    pub fn hop(&self) -> usize {
        self.analyser.hop_samples()
    }

    /// Hops that cover the source.
    pub fn hops(&self) -> usize {
        self.source.frames().div_ceil(self.hop() as u64) as usize
    }

    /// Splits a run of hops or frames into blocks of bounded size.
    pub fn blocks(&self, run: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let size = (BLOCK_SAMPLES / self.hop() / self.source.channels()).max(16);
        run.clone().step_by(size).map(move |start| start..(start + size).min(run.end))
    }

    /// Samples of the source that lie in a run of hops.
    pub fn samples_in(&self, hops: &Range<usize>) -> Range<u64> {
        let place = |hop: usize| (hop as u64 * self.hop() as u64).min(self.source.frames());
        place(hops.start)..place(hops.end)
    }

    /// Each channel's sanitised samples for a run of hops and `lead` hops before it, silent outside the source.
    pub fn read(&self, hops: &Range<usize>, lead: usize) -> io::Result<Vec<Vec<f32>>> {
        let mut channels = vec![vec![0.0; (hops.len() + lead) * self.hop()]; self.source.channels()];
        let there = self.samples_in(&(hops.start.saturating_sub(lead)..hops.end));
        let (skipped, count) = (lead.saturating_sub(hops.start) * self.hop(), (there.end - there.start) as usize);
        let mut slices: Vec<&mut [f32]> = channels.iter_mut().map(|samples| &mut samples[skipped..][..count]).collect();
        if count > 0 {
            self.source.read(there.start, &mut slices)?;
        }
        slices.into_iter().for_each(|samples| samples.iter_mut().for_each(|sample| *sample = sanitise(*sample)));
        Ok(channels)
    }

    /// The band powers of a run of frames, for each channel or for the channels linked.
    pub fn powers(&mut self, frames: Range<usize>, link: bool) -> io::Result<Vec<Vec<Bands>>> {
        let lanes = if link { 1 } else { self.source.channels() };
        let mut lanes: Vec<Vec<Bands>> = (0..lanes).map(|_| Vec::with_capacity(frames.len())).collect();
        let (hop, mut powers) = (self.hop(), Vec::new());
        for block in self.blocks(frames) {
            let channels = self.read(&block, LAG)?;
            for start in (0..block.len()).map(|frame| frame * hop) {
                powers.clear();
                powers.extend(channels.iter().map(|samples| self.analyser.band_power(&samples[start..])));
                if link {
                    lanes[0].push(linked_power(&powers));
                } else {
                    lanes.iter_mut().zip(&powers).for_each(|(lane, power)| lane.push(*power));
                }
            }
        }
        Ok(lanes)
    }
}
