//! An active plugin's engine, with its scheduler and timeline.
//!
//! Made and dropped on the main thread. `process` and `reset` run on the audio thread and do not allocate.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::timeline::Timeline;
use crate::engine::{Engine, EngineError, Remote, Settings};
use crate::worker::{Background, Pool};

/// The widest layout.
pub(super) const MAX_CHANNELS: usize = 8;
const PARTS_PER_SECOND: usize = 4;

pub(super) struct Running {
    engine: Engine,
    background: Background,
    timeline: Timeline,
    rate: u32,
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
        Ok(Self { engine, background, timeline: Timeline::default(), rate })
    }

    /// An offline editor may pass a whole file as one block. It is taken in parts, so that the time for which the
    /// scheduler may wait is renewed as the audio goes by.
    pub fn process(&mut self, channels: &mut [&mut [f32]], settings: &Settings, position: Option<i64>) {
        let (width, samples) = (channels.len().min(MAX_CHANNELS), channels.iter().map(|x| x.len()).min().unwrap_or(0));
        let position = self.timeline.follow(position, samples);
        let part_samples = self.rate as usize / PARTS_PER_SECOND;
        for start in (0..samples).step_by(part_samples) {
            let end = samples.min(start + part_samples);
            let mut part: [&mut [f32]; MAX_CHANNELS] = Default::default();
            part.iter_mut().zip(&mut *channels).for_each(|(part, channel)| *part = &mut channel[start..end]);
            self.background.begin_block((end - start) as f64 / f64::from(self.rate));
            self.process_part(&mut part[..width], settings, position.map(|first| first.saturating_add(start as i64)));
        }
    }

    fn process_part(&mut self, channels: &mut [&mut [f32]], settings: &Settings, position: Option<i64>) {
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
