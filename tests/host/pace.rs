//! When the audio thread may wait, on a simulated clock.

use std::time::{Duration, Instant};

use quietude::worker::Pace;

struct Host {
    pace: Pace,
    now: Instant,
}

impl Host {
    fn new() -> Self {
        let now = Instant::now();
        Self { pace: Pace::new(now), now }
    }

    /// Asks for `audio_s` in blocks, at `speed` times real time. For each block: may the plugin wait in it?
    fn run(&mut self, audio_s: f64, block_s: f64, speed: f64) -> Vec<bool> {
        let block = |_| {
            self.pace.advance(self.now, block_s);
            self.now += Duration::from_secs_f64(block_s / speed);
            self.pace.is_far_ahead()
        };
        (0..(audio_s / block_s).round() as usize).map(block).collect()
    }
}

#[test]
fn live_playback_never_waits_even_with_a_fast_clock_or_large_blocks() {
    assert!(!Host::new().run(10.0 * 3600.0, 0.01, 1.001).contains(&true));
    assert!(!Host::new().run(600.0, 8192.0 / 44_100.0, 1.0).contains(&true));
}

#[test]
fn a_host_that_prefetches_200_ms_in_bursts_is_still_live() {
    let mut host = Host::new();
    for _ in 0..1000 {
        assert!(!host.run(0.2, 0.01, 1000.0).contains(&true));
        host.now += Duration::from_micros(199_800);
    }
}

#[test]
fn at_any_speed_a_model_is_waited_for_or_has_had_200_ms() {
    for speed in [0.5, 1.0, 1.1, 1.5, 2.0, 2.4, 2.6, 5.0, 1000.0] {
        let mut host = Host::new();
        host.now += Duration::from_secs(3600);
        // A model asked for at the start is due 500 ms of audio later.
        let waits = host.run(10.0, 0.01, speed);
        assert!(0.5 / speed >= 0.2 || !waits[49..].contains(&false), "{speed} times real time");
    }
}

#[test]
fn one_long_block_is_a_bounce() {
    assert_eq!(Host::new().run(1.0, 1.0, 1.0), [true]);
}

#[test]
fn a_wait_is_limited() {
    let mut host = Host::new();
    host.run(600.0, 0.01, 100.0);
    let mut waited_ms = 0;
    while host.pace.is_far_ahead() {
        waited_ms += 1;
        host.pace.advance(host.now + Duration::from_millis(waited_ms), 0.0);
    }
    assert!((1000..=1200).contains(&waited_ms), "{waited_ms} ms");
}

#[test]
fn playback_straight_after_a_bounce_is_soon_live_again() {
    let mut host = Host::new();
    host.run(600.0, 0.01, 100.0);
    assert!(!host.run(60.0, 0.01, 1.0)[500..].contains(&true));
}
