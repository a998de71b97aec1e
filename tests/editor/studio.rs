//! What surrounds an editor in a host: something that records its gestures, and an engine with audio to play. The
//! frame benchmark uses it too.

use std::sync::{Arc, Mutex};

use nice_plug::context::gui::GuiContext;
use nice_plug::params::internals::ParamPtr;
use nice_plug::prelude::{GuiContextInner, PluginApi, PluginState};
use quietude::engine::{Engine, Learner};
use quietude::plugin::QuietudeParams;
use quietude_test_support::{beeps, full_band_speech, hum, mix, pink_noise, speech};

pub const RATE: u32 = 48_000;

/// Recorded speech in a room with hiss, a 60 Hz hum and an alarm that repeats every 0.8 s.
pub fn scene() -> Vec<f32> {
    let voice = [speech(RATE), full_band_speech(RATE)].concat();
    let room = mix(&pink_noise(RATE, voice.len(), 1), &hum(RATE, voice.len(), 60.0), -6.0);
    mix(&voice, &mix(&room, &beeps(RATE, voice.len(), 0.8), 3.0), 8.0)
}

/// Applies changes, and notes each as "begin Name", "set Name" or "end Name".
#[derive(Default)]
struct Recorder(Mutex<Vec<String>>);

impl Recorder {
    /// # Safety
    /// `param` must be alive.
    unsafe fn note(&self, what: &str, param: ParamPtr) {
        // SAFETY: the caller vouches for it.
        self.0.lock().unwrap().push(format!("{what} {}", unsafe { param.name() }));
    }
}

impl GuiContextInner for Recorder {
    fn plugin_api(&self) -> PluginApi {
        PluginApi::Clap
    }

    unsafe fn raw_begin_set_parameter(&self, param: ParamPtr) {
        // SAFETY: the caller vouches for `param`.
        unsafe { self.note("begin", param) }
    }

    unsafe fn raw_set_parameter_normalized(&self, param: ParamPtr, normalized: f32) {
        // SAFETY: the caller vouches for `param`, and no audio is being processed.
        unsafe {
            self.note("set", param);
            param._internal_set_normalized_value(normalized);
        }
    }

    unsafe fn raw_end_set_parameter(&self, param: ParamPtr) {
        // SAFETY: the caller vouches for `param`.
        unsafe { self.note("end", param) }
    }

    fn get_state(&self) -> PluginState {
        panic!("the editor must not read the whole state")
    }

    fn set_state(&self, _: PluginState) {
        panic!("state set from an editor is decoded on the audio thread")
    }

    fn request_restart(&self) {
        panic!("a restart would interrupt the audio")
    }
}

pub struct Studio {
    pub params: Arc<QuietudeParams>,
    recorder: Arc<Recorder>,
    pub engine: Engine,
    learner: Learner,
}

impl Studio {
    pub fn new() -> Self {
        let params = Arc::new(QuietudeParams::default());
        let (engine, learner) = Engine::new(RATE, 1, &params.remote).unwrap();
        Self { params, recorder: Arc::default(), engine, learner }
    }

    pub fn host(&self) -> GuiContext {
        GuiContext::new(self.recorder.clone())
    }

    /// Runs `samples` through the engine at the parameters' present values.
    pub fn play(&mut self, samples: &[f32]) {
        self.engine.process(&mut [&mut samples.to_vec()], &self.params.settings(), None, &mut self.learner);
    }

    /// What the host has been told since the last call, with each run of "set" as one.
    pub fn gestures(&self) -> Vec<String> {
        let mut notes = std::mem::take(&mut *self.recorder.0.lock().unwrap());
        notes.dedup_by(|a, b| a == b && a.starts_with("set"));
        notes
    }
}
