//! The frames that a model is learnt from.

use std::collections::HashSet;
use std::ops::Range;

use crate::dsp::{BANDS, Bands};
use crate::model::MAX_PERIOD_FRAMES;

/// Enough for three of the longest periods.
pub const HISTORY_FRAMES: usize = 3 * MAX_PERIOD_FRAMES;

/// Consecutive frames.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    /// Band powers.
    pub power: &'a [Bands],
    /// How surely each cell is noise, from [`Window::trust_in`].
    pub trust: &'a [Bands],
}

impl<'a> Window<'a> {
    /// The trust in one frame's cells: none in digital silence, and little where the guide hears speech.
    pub fn trust_in(power: &Bands, guide: Option<&Bands>) -> Bands {
        use crate::math::{sigmoid, sum};
        match guide {
            _ if sum(power) == 0.0 => [0.0; BANDS],
            Some(logits) => crate::dsp::per_band!(k => sigmoid(-logits[k]).powi(2) + 1e-3),
            None => [1.0; BANDS],
        }
    }

    pub(super) fn len(&self) -> usize {
        self.power.len()
    }

    /// A run of its frames.
    pub fn part(&self, frames: Range<usize>) -> Window<'a> {
        Window { power: &self.power[frames.clone()], trust: &self.trust[frames] }
    }

    /// The frames that are not digital silence.
    pub(super) fn sounding(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.trust.iter().enumerate().filter(|(_, trust)| trust[0] > 0.0).map(|(frame, _)| frame)
    }
}

/// The latest frames of one channel.
#[derive(Default)]
pub struct History {
    power: Vec<Bands>,
    trust: Vec<Bands>,
    positions: Vec<Option<i64>>,
}

impl History {
    /// Adds a frame, with its place on the host's timeline in hops.
    pub fn push(&mut self, power: &Bands, trust: &Bands, position: Option<i64>) {
        if self.power.capacity() == 0 {
            self.power.reserve_exact(HISTORY_FRAMES + 256);
            self.trust.reserve_exact(HISTORY_FRAMES + 256);
        }
        if self.power.len() == self.power.capacity() {
            self.prune();
        }
        self.power.push(*power);
        self.trust.push(*trust);
        self.positions.push(position);
    }

    /// Forgets every frame.
    pub fn clear(&mut self) {
        self.power.clear();
        self.trust.clear();
        self.positions.clear();
    }

    /// The latest frames. Each place on the timeline is there once, so a looped line never repeats in them.
    pub fn window(&mut self) -> Window<'_> {
        self.prune();
        Window { power: &self.power, trust: &self.trust }
    }

    fn prune(&mut self) {
        let has_looped = !self.positions.iter().flatten().is_sorted_by(|a, b| a < b);
        let mut seen = HashSet::new();
        let is_latest = |&frame: &usize| !has_looped || self.positions[frame].is_none_or(|place| seen.insert(place));
        let kept: Vec<usize> = (0..self.positions.len()).rev().filter(is_latest).take(HISTORY_FRAMES).collect();
        for (to, &from) in kept.iter().rev().enumerate().filter(|&(to, &from)| to != from) {
            self.power.copy_within(from..=from, to);
            self.trust.copy_within(from..=from, to);
            self.positions[to] = self.positions[from];
        }
        self.power.truncate(kept.len());
        self.trust.truncate(kept.len());
        self.positions.truncate(kept.len());
    }
}
