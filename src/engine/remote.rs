//! The user's side of an engine: the kept profile, and what there is to show.
//!
//! A [`Remote`] locks and allocates, so the audio thread holds only an [`Antenna`], which does neither.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use atomic_float::AtomicF32;
use rtrb::{Consumer, Producer, RingBuffer};

use super::{Frame, Learnt, Method, Status};
use crate::model::{Model, Noise, Profile};

/// How long a miss stays in the status.
const LATE_SHOWN_S: f32 = 3.0;
/// Frames that wait for an editor.
const SHOWN_FRAMES: usize = 64;

/// The model that renders start from. A running engine restarts when the generation changes.
#[derive(Clone, Default)]
struct Start {
    generation: u64,
    model: Arc<Model>,
}

#[derive(Default)]
struct State {
    profile: Arc<Profile>,
    start: Start,
    starts: Option<triple_buffer::Input<Start>>,
    frames: Option<Consumer<Frame>>,
    /// The latest model, with the epoch and the method that it was learnt in.
    live: Option<(u64, Arc<Model>, Method)>,
    has_failed: bool,
    /// Every model that an audio thread may hold, so that it never drops the last reference.
    retained: Vec<Arc<Model>>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    is_watched: AtomicBool,
    is_frozen: AtomicBool,
    epoch: AtomicU64,
    late_models: AtomicU64,
    late_for_s: AtomicF32,
}

/// A handle on one instance. It outlives the engines that are made with it, and is cheap to clone.
#[derive(Clone, Default)]
pub struct Remote(Arc<Shared>);

impl State {
    fn retain(&mut self, model: &Arc<Model>) {
        self.retained.retain(|held| Arc::strong_count(held) > 1 && !Arc::ptr_eq(held, model));
        self.retained.push(model.clone());
    }

    fn set_kept(&mut self, profile: Arc<Profile>, restarts: bool) {
        let noise = if profile.noise.validate().is_ok() { profile.noise.clone() } else { Noise::default() };
        let start = Start { generation: self.start.generation + u64::from(restarts), model: Arc::new(noise.into()) };
        self.retain(&start.model);
        if let Some(starts) = &mut self.starts {
            starts.write(start.clone());
        }
        if restarts {
            (self.live, self.has_failed) = (None, false);
        }
        (self.profile, self.start) = (profile, start);
    }

    fn with_noise(&self, noise: Noise) -> Arc<Profile> {
        Arc::new(Profile { noise, dictionaries: self.profile.dictionaries.clone() })
    }
}

impl Remote {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The kept profile, which every render starts from.
    pub fn profile(&self) -> Arc<Profile> {
        self.state().profile.clone()
    }

    /// Replaces the kept profile. A running engine starts again from it at its next hop.
    pub fn set_profile(&self, profile: Arc<Profile>) {
        self.state().set_kept(profile, true);
    }

    /// Like [`Self::set_profile`], but if only the dictionaries change, what has been learnt stays.
    pub fn amend_profile(&self, profile: Arc<Profile>) {
        let mut state = self.state();
        let restarts = profile.noise != state.profile.noise;
        state.set_kept(profile, restarts);
    }

    /// Keeps what has been learnt, beside the user's dictionaries. Returns false if nothing has been.
    pub fn keep(&self) -> bool {
        let mut state = self.state();
        // A host may reset when it stops, just before the user reaches for Keep.
        let Some((_, model, _)) = state.live.clone().filter(|(_, model, _)| !model.noise.is_empty()) else {
            return false;
        };
        let profile = state.with_noise(Noise::clone(&model.noise));
        state.set_kept(profile, false);
        true
    }

    /// Drops the kept and the live noise. The user's dictionaries stay.
    pub fn forget(&self) {
        let mut state = self.state();
        let profile = state.with_noise(Noise::default());
        state.set_kept(profile, true);
    }

    /// The state of learning.
    pub fn learnt(&self) -> Learnt {
        let state = self.state();
        // After a reset the kept model is in use; with none, the last live one stays on show.
        let is_shown = |epoch: u64| epoch == self.0.epoch.load(Relaxed) || state.start.model.noise.is_empty();
        let (model, method) = match &state.live {
            Some((epoch, model, method)) if is_shown(*epoch) => (model, *method),
            _ => (&state.start.model, Method::default()),
        };
        let status = match () {
            () if state.has_failed => Status::Failed,
            () if self.0.late_for_s.load(Relaxed) > 0.0 => Status::Late,
            () if model.noise.is_empty() => Status::Listening,
            () if *model.noise == state.profile.noise => Status::Kept,
            () if self.0.is_frozen.load(Relaxed) => Status::Frozen,
            () => Status::Adapting,
        };
        let late_models = self.0.late_models.load(Relaxed);
        Learnt { status, method, noise: model.noise.clone(), dictionaries: model.dictionaries.clone(), late_models }
    }

    /// Says whether anyone reads the frames. None is made while nobody does.
    pub fn watch(&self, on: bool) {
        self.0.is_watched.store(on, Relaxed);
    }

    /// Calls `each` with the frames since the last call, oldest first. At most 0.64 s of them wait.
    pub fn drain(&self, mut each: impl FnMut(&Frame)) {
        while let Some(frame) = { self.state().frames.as_mut().and_then(|frames| frames.pop().ok()) } {
            each(&frame);
        }
    }

    pub(super) fn retain(&self, model: &Arc<Model>) {
        self.state().retain(model);
    }

    pub(super) fn show(&self, epoch: u64, model: Arc<Model>, method: Method, has_failed: bool) {
        let mut state = self.state();
        (state.live, state.has_failed) = (Some((epoch, model, method)), has_failed);
    }

    /// Connects a new engine in place of any before it.
    pub(super) fn connect(&self) -> Antenna {
        let mut state = self.state();
        let (starts, receiver) = triple_buffer::triple_buffer(&state.start);
        let (frames, consumer) = RingBuffer::new(SHOWN_FRAMES);
        let model = state.start.model.clone();
        state.retain(&model);
        (state.starts, state.frames, state.has_failed) = (Some(starts), Some(consumer), false);
        if let Some((epoch, ..)) = &mut state.live {
            *epoch = u64::MAX;
        }
        self.0.late_models.store(0, Relaxed);
        Antenna { shared: self.0.clone(), generation: state.start.generation, starts: receiver, frames }
    }
}

/// The audio thread's end of a [`Remote`].
pub(super) struct Antenna {
    shared: Arc<Shared>,
    generation: u64,
    starts: triple_buffer::Output<Start>,
    frames: Producer<Frame>,
}

impl Antenna {
    /// Whether the user has loaded or forgotten a profile since [`Self::start`].
    pub fn must_restart(&mut self) -> bool {
        self.starts.read().generation != self.generation
    }

    /// The kept model.
    pub fn start(&mut self) -> Arc<Model> {
        let start = self.starts.read();
        self.generation = start.generation;
        self.shared.late_for_s.store(0.0, Relaxed);
        start.model.clone()
    }

    /// Publishes the state of one hop.
    pub fn report(&self, epoch: u64, is_frozen: bool, is_late: bool) {
        let late_for_s = if is_late { LATE_SHOWN_S } else { (self.shared.late_for_s.load(Relaxed) - 0.01).max(0.0) };
        self.shared.late_for_s.store(late_for_s, Relaxed);
        self.shared.is_frozen.store(is_frozen, Relaxed);
        self.shared.epoch.store(epoch, Relaxed);
        if is_late {
            self.shared.late_models.fetch_add(1, Relaxed);
        }
    }

    /// Sends a frame, if anyone is watching and keeping up.
    pub fn show(&mut self, frame: impl FnOnce() -> Frame) {
        if self.shared.is_watched.load(Relaxed) && !self.frames.is_full() {
            let _ = self.frames.push(frame());
        }
    }
}
