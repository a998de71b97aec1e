//! The frames that a model is learnt from.

use std::collections::HashSet;
use std::ops::Range;

use crate::dsp::{BANDS, Bands, per_band};
use crate::math::{sigmoid, sum};
use crate::model::MAX_PERIOD_FRAMES;

/// Enough for three of the longest periods.
pub const HISTORY_FRAMES: usize = 3 * MAX_PERIOD_FRAMES;

const ROOM_FRAMES: usize = 2 * HISTORY_FRAMES;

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
        match guide {
            _ if sum(power) == 0.0 => [0.0; BANDS],
            Some(logits) => per_band!(k => sigmoid(-logits[k]).powi(2) + 1e-3),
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

/// The latest frames of one channel. Old ones are dropped only when the room runs out, since that moves the rest.
#[derive(Default)]
pub struct History {
    power: Vec<Bands>,
    trust: Vec<Bands>,
    positions: Vec<Option<i64>>,
    /// Whether the timeline has gone back since the frames were last pruned.
    has_looped: bool,
    furthest: Option<i64>,
}

impl History {
    /// Adds a frame, with its place on the host's timeline in hops.
    pub fn push(&mut self, power: &Bands, trust: &Bands, position: Option<i64>) {
        if self.power.is_empty() {
            self.power.reserve_exact(ROOM_FRAMES);
            self.trust.reserve_exact(ROOM_FRAMES);
        } else if self.power.len() == ROOM_FRAMES {
            self.prune();
        }
        self.has_looped |= position.is_some() && position <= self.furthest;
        self.furthest = self.furthest.max(position);
        self.power.push(*power);
        self.trust.push(*trust);
        self.positions.push(position);
    }

    /// Forgets every frame.
    pub fn clear(&mut self) {
        self.keep(&[]);
    }

    /// The latest frames. Each place on the timeline is there once, so a looped line never repeats in them.
    pub fn window(&mut self) -> Window<'_> {
        if self.has_looped {
            self.prune();
        }
        let end = self.power.len();
        Window { power: &self.power, trust: &self.trust }.part(end.saturating_sub(HISTORY_FRAMES)..end)
    }

    fn prune(&mut self) {
        let mut seen = HashSet::new();
        let is_latest =
            |&frame: &usize| !self.has_looped || self.positions[frame].is_none_or(|place| seen.insert(place));
        let mut kept: Vec<usize> = (0..self.positions.len()).rev().filter(is_latest).take(HISTORY_FRAMES).collect();
        kept.reverse();
        self.keep(&kept);
    }

    fn keep(&mut self, frames: &[usize]) {
        for (to, &from) in frames.iter().enumerate() {
            self.power.copy_within(from..=from, to);
            self.trust.copy_within(from..=from, to);
            self.positions[to] = self.positions[from];
        }
        self.power.truncate(frames.len());
        self.trust.truncate(frames.len());
        self.positions.truncate(frames.len());
        (self.has_looped, self.furthest) = (false, self.positions.iter().copied().max().flatten());
    }
}
