//! The live engine without its STFT: each hop's band powers in, masks out. Only `new` allocates.

use std::sync::Arc;

use super::exchange::{Exchange, Message};
use super::lane::Lane;
use super::remote::Antenna;
use super::{Frame, Learner, Mask, Remote, Scheduler, Settings, linked_power};
use crate::dsp::Bands;
use crate::model::Library;

/// The lanes of one engine, and their traffic with the learner.
pub struct Masker {
    lanes: Vec<Lane>,
    /// One while linked.
    active_lanes: usize,
    exchange: Exchange,
    antenna: Antenna,
    /// Those of the frame in hand.
    settings: Settings,
    position: Option<i64>,
    has_models: bool,
}

impl Masker {
    /// A masker for `channels`, at least one, in which only the first `known_bands` exist.
    pub fn new(library: Arc<Library>, known_bands: usize, channels: usize, remote: &Remote) -> (Self, Learner) {
        let (mut antenna, (exchange, ends)) = (remote.connect(), Exchange::new(channels));
        let lanes = (0..channels).map(|_| Lane::new(library.clone(), known_bands, antenna.start())).collect();
        let mut masker = Self {
            lanes,
            active_lanes: channels,
            exchange,
            antenna,
            settings: Settings::DEFAULT,
            position: None,
            has_models: true,
        };
        masker.reset();
        (masker, Learner::new(ends, library, remote.clone(), known_bands, channels))
    }

    /// Goes back to the kept profile.
    pub fn reset(&mut self) {
        let model = self.antenna.start();
        self.lanes.iter_mut().for_each(|lane| lane.restart(model.clone()));
        self.active_lanes = self.lanes.len();
        self.exchange.restart(model);
    }

    /// Takes one frame of every channel through all its steps at once.
    pub fn next(&mut self, powers: &[Bands], settings: &Settings, scheduler: &mut impl Scheduler) {
        self.hear(powers, settings, None);
        self.remember();
        self.judge(scheduler);
        self.finish(scheduler);
    }

    /// Takes one frame of every channel, and its place on the timeline in hops. The steps below follow in turn.
    pub(super) fn hear(&mut self, powers: &[Bands], settings: &Settings, position: Option<i64>) {
        (self.settings, self.position) = (settings.sanitised(), position);
        if self.antenna.must_restart() {
            self.reset();
        }
        let linked = settings.link.then(|| [linked_power(powers)]);
        let heard = linked.as_ref().map_or(powers, |linked| linked);
        // Channels that come out of the link start from what they learnt together.
        for lane in self.active_lanes..heard.len() {
            let model = self.lanes[0].estimator.model().clone();
            self.lanes[lane].restart(model);
        }
        self.active_lanes = heard.len();
        self.lanes.iter_mut().zip(heard).for_each(|(lane, power)| lane.hear(power, settings.method));
    }

    pub(super) fn remember(&mut self) {
        self.lanes[..self.active_lanes].iter_mut().for_each(Lane::remember);
    }

    /// Adopts the models that are due, and gathers the evidence.
    pub(super) fn judge(&mut self, scheduler: &mut impl Scheduler) {
        let lanes = &mut self.lanes[..self.active_lanes];
        self.has_models = self.exchange.begin(scheduler, |lane, age_frames, model| {
            if let Some(Lane { estimator, .. }) = lanes.get_mut(lane)
                && !Arc::ptr_eq(estimator.model(), &model)
            {
                estimator.adopt(model, age_frames as f32);
            }
        });
        lanes.iter_mut().for_each(|lane| lane.judge(&self.settings));
    }

    /// Makes the masks, and tells the learner and the user.
    pub(super) fn finish(&mut self, scheduler: &mut impl Scheduler) {
        let (lanes, settings, position) = (&mut self.lanes[..self.active_lanes], &self.settings, self.position);
        let mut is_on_time = self.has_models;
        for (index, lane) in lanes.iter_mut().enumerate() {
            if let Some(trust) = lane.finish(settings) {
                is_on_time &=
                    self.exchange.send(Message::Frame { lane: index, power: lane.power, trust, position }, scheduler);
            }
        }
        is_on_time &= self.exchange.end(lanes.len(), settings.method, scheduler);
        self.antenna.report(self.exchange.epoch(), !lanes[0].adapts(settings), !is_on_time);
        self.antenna.show(|| Frame::of(lanes.iter().map(|lane| (&lane.power, &lane.mask))));
    }

    /// The last frame's settings, sanitised.
    pub(super) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The last frame's mask for a channel.
    pub fn mask(&self, channel: usize) -> &Mask {
        &self.lanes[channel.min(self.active_lanes - 1)].mask
    }

    /// The first lane's evidence for the last frame.
    pub fn evidence(&self) -> &[Bands] {
        self.lanes[0].evidence.rows()
    }
}
