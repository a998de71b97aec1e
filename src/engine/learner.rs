//! The background half of an engine. It allocates, and runs on any thread but the audio thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::exchange::{Delivery, LearnerEnds, Message};
use super::{Method, Remote, Scheduler};
use crate::learn::{Fitter, History, Request};
use crate::model::{Library, Model};

/// The latest frames, whose steady noise is the present one.
const FOCUS_FRAMES: usize = 250;

struct LaneState {
    history: History,
    fitter: Option<Fitter>,
    has_news: bool,
}

/// Turns the frames that an engine sends into models.
pub struct Learner {
    ends: LearnerEnds,
    library: Arc<Library>,
    remote: Remote,
    known_bands: usize,
    start: Arc<Model>,
    lanes: Vec<LaneState>,
}

impl Learner {
    pub(super) fn new(
        ends: LearnerEnds,
        library: Arc<Library>,
        remote: Remote,
        known_bands: usize,
        lanes: usize,
    ) -> Self {
        let lanes =
            (0..lanes).map(|_| LaneState { history: History::default(), fitter: None, has_news: false }).collect();
        Self { ends, library, remote, known_bands, start: Arc::default(), lanes }
    }

    /// Takes what the engine has sent, up to and including one round of models. Returns whether there was anything,
    /// so call it until it returns false. Setting `cancel` cuts a round short, for shutting down.
    pub fn work(&mut self, cancel: &AtomicBool) -> bool {
        let mut has_worked = false;
        while let Ok((epoch, message)) = self.ends.messages.pop() {
            has_worked = true;
            match message {
                _ if epoch != self.ends.epoch.load(Ordering::Relaxed) => {}
                Message::Restart(model) => {
                    for lane in &mut self.lanes {
                        lane.history.clear();
                        (lane.fitter, lane.has_news) = (None, false);
                    }
                    self.start = model;
                }
                Message::Frame { lane, power, trust, position } => {
                    self.lanes[lane].history.push(&power, &trust, position);
                    self.lanes[lane].has_news = true;
                }
                Message::Round { frame, lanes, method } => {
                    self.round(epoch, frame, lanes, method, cancel);
                    break;
                }
            }
        }
        has_worked
    }

    fn round(&mut self, epoch: u64, round: u64, lanes: usize, method: Method, cancel: &AtomicBool) {
        let current = self.ends.epoch.clone();
        let is_cancelled = || cancel.load(Ordering::Relaxed) || current.load(Ordering::Relaxed) != epoch;
        for lane in 0..lanes {
            let (model, has_failed) = self.learn(lane, method, &is_cancelled);
            if is_cancelled() {
                return;
            }
            self.remote.retain(&model);
            if lane == 0 {
                self.remote.show(epoch, model.clone(), method, has_failed);
            }
            // The ring is full only if the audio has stopped, and then nothing is due.
            let _ = self.ends.deliveries.push(Delivery { epoch, round, lane, is_last: lane + 1 == lanes, model });
        }
    }

    /// The lane's next model. After a panic it is the last good one, and the flag is set.
    fn learn(&mut self, lane: usize, method: Method, is_cancelled: &dyn Fn() -> bool) -> (Arc<Model>, bool) {
        let LaneState { history, fitter, has_news } = &mut self.lanes[lane];
        let fitter = fitter.get_or_insert_with(|| {
            Fitter::new(self.library.clone(), self.remote.profile(), self.known_bands, self.start.clone())
        });
        fitter.use_dictionaries_of(self.remote.profile());
        if !std::mem::take(has_news) {
            return (fitter.model().clone(), false);
        }
        let window = history.window();
        let end = window.power.len();
        let request =
            Request { window, focus: end.saturating_sub(FOCUS_FRAMES)..end, anchor: None, method, is_cancelled };
        match catch_unwind(AssertUnwindSafe(|| fitter.fit(&request))) {
            Ok(model) => (model, false),
            Err(_) => (fitter.model().clone(), true),
        }
    }
}

/// Learns on the caller's thread, so that no model is ever late.
impl Scheduler for Learner {
    fn wake(&mut self) {
        while self.wait() {}
    }

    fn wait(&mut self) -> bool {
        self.work(&AtomicBool::new(false))
    }
}
