//! An active plugin's engine, with its scheduler and timeline.
//!
//! Made and dropped on the main thread. `process` and `reset` run on the audio thread and do not allocate.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::timeline::Timeline;
use crate::engine::{Engine, EngineError, Remote, Settings};
use crate::worker::{Background, Pool};

pub(super) struct Running {
    engine: Engine,
    background: Background,
    timeline: Timeline,
    sample_s: f64,
}

impl Running {
    pub fn new(
        rate: u32,
        channels: usize,
        offline: bool,
        remote: &Remote,
        pool: &Arc<Pool>,
    ) -> Result<Self, EngineError> {
        let (engine, learner) = Engine::new(rate, channels, remote)?;
        let background = Background::new(pool, learner, offline);
        Ok(Self { engine, background, timeline: Timeline::default(), sample_s: f64::from(rate).recip() })
    }

    pub fn process(&mut self, channels: &mut [&mut [f32]], settings: &Settings, position: Option<i64>) {
        let samples = channels.first().map_or(0, |channel| channel.len());
        let position = self.timeline.follow(position, samples);
        self.background.begin_block(samples as f64 * self.sample_s);
        let process = AssertUnwindSafe(|| self.engine.process(channels, settings, position, &mut self.background));
        // A panic that reached the host would abort it, and lose the user's work. A silent block is the lesser harm.
        if catch_unwind(process).is_err() {
            channels.iter_mut().for_each(|channel| channel.fill(0.0));
            self.reset();
        }
    }

    pub fn reset(&mut self) {
        self.engine.reset();
        self.background.reset();
        self.timeline = Timeline::default();
    }
}
