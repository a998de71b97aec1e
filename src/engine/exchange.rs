//! The schedule, and the audio thread's end of the two lock-free rings to and from the learner.
//!
//! A model depends only on the frames before its round, and is adopted a fixed number of frames after it. So the
//! output does not depend on block sizes or on how fast the learner is, while it keeps up.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rtrb::{Consumer, Producer, RingBuffer};

use super::Method;
use crate::dsp::Bands;
use crate::model::Model;

/// Frames from an early round to the adoption of its models.
pub const DUE_FRAMES: u64 = 50;
/// From this frame on, rounds are rarer and larger, and have longer: many instances may ask at once.
const SETTLED_FRAME: u64 = 500;
const SETTLED_DUE_FRAMES: u64 = 90;
/// Frames between calls of [`Scheduler::wake`].
const WAKE_FRAMES: u64 = 25;
/// Frames that the learner may fall behind before some are lost to it.
const RING_FRAMES: usize = 200;

/// Runs the learner, and decides whether the audio may wait for it.
pub trait Scheduler {
    /// The learner has work.
    fn wake(&mut self);
    /// A model is due and has not come. Pause briefly and return true to look again, or return false to go on
    /// without it, which counts as a miss.
    fn wait(&mut self) -> bool;
}

/// Quick small rounds come first, so that a new instance works within its first second.
fn is_round(frame: u64) -> bool {
    frame == 25 || frame.is_multiple_of(if frame < SETTLED_FRAME { 50 } else { 100 })
}

/// The frame at which a round's models are adopted.
fn due_frame(round: u64) -> u64 {
    round + if round < SETTLED_FRAME { DUE_FRAMES } else { SETTLED_DUE_FRAMES }
}

/// What the audio thread tells the learner.
#[allow(clippy::large_enum_variant, reason = "the audio thread cannot box, and nearly every message is a frame")]
pub(super) enum Message {
    /// Forget everything, and start from this model.
    Restart(Arc<Model>),
    Frame {
        lane: usize,
        power: Bands,
        trust: Bands,
        position: Option<i64>,
    },
    /// Learn a model for each of the first `lanes`.
    Round {
        frame: u64,
        lanes: usize,
        method: Method,
    },
}

/// One lane's model for one round.
pub(super) struct Delivery {
    pub epoch: u64,
    pub round: u64,
    pub lane: usize,
    pub is_last: bool,
    pub model: Arc<Model>,
}

/// The learner's ends. Every message carries its epoch, which goes up at each restart.
pub(super) struct LearnerEnds {
    pub epoch: Arc<AtomicU64>,
    pub messages: Consumer<(u64, Message)>,
    pub deliveries: Producer<Delivery>,
}

pub(super) struct Exchange {
    epoch: Arc<AtomicU64>,
    messages: Producer<(u64, Message)>,
    deliveries: Consumer<Delivery>,
    /// A restart that the learner has not been sent yet.
    restart: Option<Arc<Model>>,
    /// Frames since the restart, the present one included.
    frame: u64,
    /// Bit `n` is set if a round was asked for `n` frames ago.
    asked: u128,
    answered: u64,
}

impl Exchange {
    pub fn new(lanes: usize) -> (Self, LearnerEnds) {
        let epoch = Arc::new(AtomicU64::new(0));
        let (messages, from_audio) = RingBuffer::new(RING_FRAMES * lanes);
        let (to_audio, deliveries) = RingBuffer::new(8 * lanes);
        let ends = LearnerEnds { epoch: epoch.clone(), messages: from_audio, deliveries: to_audio };
        (Self { epoch, messages, deliveries, restart: None, frame: 0, asked: 0, answered: 0 }, ends)
    }

    pub fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::Relaxed)
    }

    pub fn restart(&mut self, model: Arc<Model>) {
        self.epoch.fetch_add(1, Ordering::Relaxed);
        (self.restart, self.frame, self.asked, self.answered) = (Some(model), 0, 0, 0);
    }

    /// Starts a frame: calls `adopt` with the lane, the age in frames and the model of each delivery that is due.
    /// Returns false if one is missing.
    pub fn begin(&mut self, scheduler: &mut impl Scheduler, mut adopt: impl FnMut(usize, u64, Arc<Model>)) -> bool {
        (self.frame, self.asked) = (self.frame + 1, self.asked << 1);
        let epoch = self.epoch();
        loop {
            while self.deliveries.peek().is_ok_and(|next| next.epoch != epoch || due_frame(next.round) <= self.frame) {
                if let Some(delivery) = self.deliveries.pop().ok().filter(|delivery| delivery.epoch == epoch) {
                    self.answered = if delivery.is_last { delivery.round } else { self.answered };
                    adopt(delivery.lane, self.frame - 1 - delivery.round, delivery.model);
                }
            }
            let is_missing = |age: u64| {
                let round = self.frame.saturating_sub(age);
                self.asked >> age & 1 == 1 && due_frame(round) == self.frame && self.answered < round
            };
            if !is_missing(DUE_FRAMES) && !is_missing(SETTLED_DUE_FRAMES) {
                return true;
            }
            if !scheduler.wait() {
                return false;
            }
        }
    }

    /// Sends a message. Returns false if the learner is so far behind that it is lost.
    pub fn send(&mut self, message: Message, scheduler: &mut impl Scheduler) -> bool {
        let needed = 1 + usize::from(self.restart.is_some());
        while self.messages.slots() < needed {
            scheduler.wake();
            if self.messages.slots() < needed && !scheduler.wait() {
                return false;
            }
        }
        let epoch = self.epoch();
        let mut messages = self.restart.take().map(Message::Restart).into_iter().chain([message]);
        messages.all(|message| self.messages.push((epoch, message)).is_ok())
    }

    /// Ends a frame, and asks for a round if it is time. Returns false if that was lost.
    pub fn end(&mut self, lanes: usize, method: Method, scheduler: &mut impl Scheduler) -> bool {
        let mut is_sent = true;
        if is_round(self.frame) {
            is_sent = self.send(Message::Round { frame: self.frame, lanes, method }, scheduler);
            self.asked |= u128::from(is_sent);
        }
        // The first wake clears what a reset has left in the ring.
        if self.frame == 1 || self.frame.is_multiple_of(WAKE_FRAMES) {
            scheduler.wake();
        }
        is_sent
    }
}
