//! Empties the framework's queue of notices before an instance can be destroyed. Main thread; allocates and sleeps.
//!
//! For VST3 on Linux, nice-plug reports each automation point to a thread that all instances share. If that thread
//! finds a notice whose instance is gone, it ends, and the host aborts when the last instance is removed. Every
//! instance is deactivated before it is destroyed, so that is when we wait for the queue.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use nice_plug::prelude::AsyncExecutor;

use crate::plugin::Quietude;

/// Elsewhere, notices go through the system's own event loop.
pub const ARE_QUEUED: bool = cfg!(all(unix, not(target_os = "macos")));

/// The only task that we give to the framework's thread: all that was queued before it has then been handled.
#[derive(Clone, Default)]
pub struct Marker(Arc<AtomicBool>);

impl Marker {
    /// Runs on the framework's thread.
    pub fn reach(self) {
        self.0.store(true, Ordering::Release);
    }
}

pub fn drain(executor: &AsyncExecutor<Quietude>) {
    let marker = Marker::default();
    executor.execute_background(marker.clone());
    let deadline = Instant::now() + Duration::from_secs(2);
    let mut reached = false;
    while !reached && Instant::now() < deadline {
        reached = marker.0.load(Ordering::Acquire);
        // Also after the marker is reached, since the thread holds the instance for a moment longer.
        std::thread::sleep(Duration::from_millis(1));
    }
}
