//! Runs an engine beside a live audio thread: the learner goes to a shared pool, and the clock decides when to wait.
//!
//! [`Background::new`] and dropping allocate and may block. Everything else here is for the audio thread: no
//! allocation and no lock.

mod pace;
mod pool;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use pace::Pace;
pub use pool::{Job, Pool, Work};

use crate::engine::{Learner, Scheduler};

/// An announced offline render stops waiting for a learner that has finished nothing for this long.
const OFFLINE_LIMIT: Duration = Duration::from_secs(10);
/// How long a waiting render sleeps before it looks again. Being woken would need a lock or an allocation.
const PAUSE: Duration = Duration::from_micros(100);

impl Work for Learner {
    fn work(&mut self, cancel: &AtomicBool) -> bool {
        Learner::work(self, cancel)
    }
}

/// The [`Scheduler`] of a running plugin.
pub struct Background {
    job: Job,
    pace: Pace,
    offline: bool,
    /// The job's count of turns when a wait first saw that count, and the time.
    stalled: Option<(u64, Instant)>,
}

impl Background {
    /// Hands `learner` to `pool`. Set `offline` only if it is certain that nobody is listening.
    pub fn new(pool: &Arc<Pool>, learner: impl Work, offline: bool) -> Self {
        Self { job: pool.add(learner), pace: Pace::new(Instant::now()), offline, stalled: None }
    }

    /// Call before each block, with its length. Split a block that is longer than a second.
    pub fn begin_block(&mut self, audio_s: f64) {
        self.pace.advance(Instant::now(), audio_s);
    }

    /// Forgets how fast the host has been.
    pub fn reset(&mut self) {
        self.pace = Pace::new(Instant::now());
    }

    fn is_stuck(&mut self, now: Instant) -> bool {
        let turns = self.job.turns();
        let since = self.stalled.filter(|(seen, _)| *seen == turns).map_or(now, |(_, since)| since);
        self.stalled = Some((turns, since));
        now - since > OFFLINE_LIMIT
    }
}

impl Scheduler for Background {
    fn wake(&mut self) {
        self.job.wake();
    }

    fn wait(&mut self) -> bool {
        let now = Instant::now();
        self.pace.advance(now, 0.0);
        let wait = if self.offline { !self.is_stuck(now) } else { self.pace.is_far_ahead() };
        if wait {
            std::thread::sleep(PAUSE);
        }
        wait
    }
}

/// Locks even if a holder has panicked: nothing that we guard is left half changed, and a second panic ends the host.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
