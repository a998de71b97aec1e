//! Tells a bounce from live playback by comparing audio with the wall clock. Audio thread; no allocation.

use std::time::Instant;

/// The lead that a live host's block and prefetch can explain. A model is due at least 500 ms of audio after its
/// wake, so whenever the lead is below this, the learner has had more than 200 ms of real time.
const ALLOWANCE_S: f64 = 0.25;
/// The time constant with which a lead fades. Without it, a sound card's clock that runs a little fast would add up to
/// a lead, and the lead of a bounce would last into the playback after it.
const FADE_S: f64 = 2.0;
/// Waiting uses the lead up, so this also limits a wait, to 1.2 s.
const MAX_LEAD_S: f64 = 2.0;

/// How far the audio that a host has asked for is ahead of the time that has passed.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    lead_s: f64,
    at: Instant,
}

impl Pace {
    /// No lead, as of `now`.
    pub fn new(now: Instant) -> Self {
        Self { lead_s: 0.0, at: now }
    }

    /// Moves the clock to `now`, when the host asks for `audio_s` more. Falling behind is not remembered, so a bounce
    /// is seen as quickly after an idle hour as after none.
    pub fn advance(&mut self, now: Instant, audio_s: f64) {
        let elapsed_s = now.saturating_duration_since(self.at).as_secs_f64();
        let left_s = self.lead_s - elapsed_s * (1.0 + self.lead_s / FADE_S);
        self.lead_s = left_s.clamp(0.0, MAX_LEAD_S) + audio_s;
        self.at = now;
    }

    /// Whether the host has time in hand that no live host would have.
    pub fn is_far_ahead(&self) -> bool {
        self.lead_s > ALLOWANCE_S
    }
}
