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
}

impl Masker {
    /// A masker for `channels`, at least one, in which only the first `known_bands` exist.
    pub fn new(library: Arc<Library>, known_bands: usize, channels: usize, remote: &Remote) -> (Self, Learner) {
        let (mut antenna, (exchange, ends)) = (remote.connect(), Exchange::new(channels));
        let lanes = (0..channels).map(|_| Lane::new(library.clone(), known_bands, antenna.start())).collect();
        let mut masker = Self { lanes, active_lanes: channels, exchange, antenna };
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

    /// Takes one frame of every channel, with sanitised settings and the frame's place on the timeline in hops.
    pub fn next(
        &mut self,
        powers: &[Bands],
        settings: &Settings,
        position: Option<i64>,
        scheduler: &mut impl Scheduler,
    ) {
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

        let lanes = &mut self.lanes;
        let mut is_on_time = self.exchange.begin(scheduler, |lane, age_frames, model| {
            let estimator = &mut lanes[lane].estimator;
            if !Arc::ptr_eq(estimator.model(), &model) {
                estimator.adopt(model, age_frames as f32);
            }
        });
        for (index, (lane, power)) in lanes.iter_mut().zip(heard).enumerate() {
            if let Some(trust) = lane.next(power, settings) {
                is_on_time &=
                    self.exchange.send(Message::Frame { lane: index, power: *power, trust, position }, scheduler);
            }
        }
        is_on_time &= self.exchange.end(heard.len(), settings.method, scheduler);
        self.antenna.report(self.exchange.epoch(), !lanes[0].adapts(settings), !is_on_time);
        self.antenna.show(|| Frame::of(heard.iter().zip(lanes.iter().map(|lane| &lane.mask))));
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
