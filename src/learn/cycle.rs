//! Where in its period each frame lies, allowing for drift, and how much of the sound truly repeats.

use super::period::peak_offset;
use crate::dsp::{COARSE_BANDS, Coarse};
use crate::math::{dot, tabulate, vectorised};
use crate::nmf::convolutive::Placement;

/// Frames that share one estimate of the drift.
const BLOCK_FRAMES: usize = 50;
const MAX_SHIFT_FRAMES: usize = 6;

/// A period, and each frame's place in it.
pub(super) struct Cycle {
    pub period_frames: f32,
    /// Slices of the basis.
    pub slices: usize,
    /// In slices, from 0 up to `slices`.
    pub phases: Vec<f32>,
}

impl Placement for Cycle {
    fn slices(&self, frame: usize) -> impl Iterator<Item = (usize, f32)> {
        let (slice, part) = (self.phases[frame] as usize, self.phases[frame].fract());
        [(slice % self.slices, 1.0 - part), ((slice + 1) % self.slices, part)].into_iter()
    }
}

impl Cycle {
    /// A period that does not drift, laid over some frames.
    pub fn even(frames: usize, period_frames: f32) -> Self {
        let slices = period_frames.round() as usize;
        let phase = |frame: usize| {
            let periods = frame as f32 / period_frames;
            (periods - (periods as usize) as f32) * slices as f32
        };
        Self { period_frames, slices, phases: (0..frames).map(phase).collect() }
    }

    /// The slice nearest to a frame.
    pub fn nearest(&self, frame: usize) -> usize {
        let slice = (self.phases[frame] + 0.5) as usize;
        if slice < self.slices { slice } else { 0 }
    }

    /// The sum of the features in each slice, and the frames that went into it.
    fn fold(&self, features: &[Coarse]) -> (Vec<Coarse>, Vec<f32>) {
        let (mut sums, mut counts) = (vec![[0.0; COARSE_BANDS]; self.slices], vec![0.0; self.slices]);
        vectorised!({
            for (frame, features) in features.iter().enumerate() {
                let slice = self.nearest(frame);
                sums[slice].iter_mut().zip(features).for_each(|(sum, value)| *sum += value);
                counts[slice] += 1.0;
            }
        });
        (sums, counts)
    }

    /// Takes the mean period out of the features, so that another can be found under it.
    pub fn remove_from(&self, features: &mut [Coarse]) {
        let (sums, counts) = self.fold(features);
        for (frame, row) in features.iter_mut().enumerate() {
            let (sum, count) = (&sums[self.nearest(frame)], counts[self.nearest(frame)]);
            *row = tabulate!(COARSE_BANDS, k => row[k] - sum[k] / count);
        }
    }

    /// Moves each block of frames to where its zero-mean `features` fit the mean period best.
    pub fn align(&mut self, features: &[Coarse]) {
        let (sums, _) = self.fold(features);
        let reach = MAX_SHIFT_FRAMES.min(self.slices / 3);
        // Two periods and a margin, so that a block's slices are one run in memory.
        let unrolled: Vec<Coarse> =
            sums.iter().cycle().take(2 * self.slices + BLOCK_FRAMES + 2 * reach).copied().collect();
        let blocks = features.chunks(BLOCK_FRAMES).enumerate().map(|(block, frames)| {
            let middle = block * BLOCK_FRAMES + frames.len() / 2;
            let first = (self.phases[middle].round() as isize - (frames.len() / 2 + reach) as isize)
                .rem_euclid(self.slices as isize);
            let fit = |shift: usize| {
                dot(frames.as_flattened(), unrolled[first as usize + shift..][..frames.len()].as_flattened())
            };
            (self.phases[middle].round() - self.phases[middle], (0..=2 * reach).map(fit).collect::<Vec<f32>>())
        });
        let blocks: Vec<(f32, Vec<f32>)> = blocks.collect();
        let shifts: Vec<f32> = (0..blocks.len())
            .map(|block| {
                // Drift is slow, so the neighbours have a say; that also carries a block with nothing in it.
                let beside = [block.saturating_sub(1), (block + 1).min(blocks.len() - 1)];
                let fits: Vec<f32> = (0..=2 * reach)
                    .map(|shift| {
                        blocks[block].1[shift] + 0.4 * (blocks[beside[0]].1[shift] + blocks[beside[1]].1[shift])
                    })
                    .collect();
                let best =
                    (0..fits.len()).fold(reach, |best, shift| if fits[shift] > fits[best] { shift } else { best });
                best as f32 - reach as f32 + peak_offset(&fits, best) + blocks[block].0
            })
            .collect();
        for (frame, phase) in self.phases.iter_mut().enumerate() {
            let place = (frame as f32 / BLOCK_FRAMES as f32 - 0.5).max(0.0);
            let [before, after] = [place as usize, place as usize + 1].map(|block| shifts[block.min(shifts.len() - 1)]);
            *phase = (*phase + before + place.fract() * (after - before)).rem_euclid(self.slices as f32);
        }
    }

    /// For each group of bands, how well the other periods predict a frame: a correlation, 0 if nothing repeats.
    pub fn repetition(&self, features: &[Coarse]) -> Coarse {
        let (sums, counts) = self.fold(features);
        let (mut shared, mut own, mut others) = ([0.0; COARSE_BANDS], [1e-3; COARSE_BANDS], [1e-3; COARSE_BANDS]);
        vectorised!({
            for (frame, features) in features.iter().enumerate() {
                let slice = self.nearest(frame);
                let scale = (counts[slice] - 1.0).max(1.0).recip();
                for k in 0..COARSE_BANDS {
                    let predicted = (sums[slice][k] - features[k]) * scale;
                    shared[k] += predicted * features[k];
                    own[k] += features[k] * features[k];
                    others[k] += predicted * predicted;
                }
            }
        });
        tabulate!(COARSE_BANDS, k => shared[k] / (own[k] * others[k]).sqrt())
    }
}
