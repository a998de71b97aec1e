//! What the tests share: the library, scenes, saved states, and the engine's own result to compare with.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use quietude::engine::{Engine, Remote, Settings};
use quietude::model::Profile;
use quietude_clap_host::{Audio, Bundle, Pass, Plugin};
use quietude_test_support::{mix, pink_noise, speech};
use serde_json::{Value, json};

pub const RATE: u32 = 48_000;
pub const SECOND: usize = RATE as usize;
pub const METHODS: [&str; 4] = ["Auto", "Repeating", "Combined", "Matched"];

/// One `Vec` for each channel.
pub type Clip = Vec<Vec<f32>>;

/// Tests that count the process's threads, or occupy the shared pool, run alone.
static PROCESS: RwLock<()> = RwLock::new(());

/// A loaded plugin library, and this test's claim on the process.
pub struct Studio<Claim> {
    pub bundle: Bundle,
    _claim: Claim,
}

/// The built library, beside other tests.
pub fn built() -> Studio<RwLockReadGuard<'static, ()>> {
    let claim = beside_others();
    Studio { bundle: load_built(), _claim: claim }
}

/// The built library, with no other test running.
pub fn built_alone() -> Studio<RwLockWriteGuard<'static, ()>> {
    let claim = alone();
    Studio { bundle: load_built(), _claim: claim }
}

/// The same code and entry point linked into this program, where the allocation guard sees it. Nothing else runs.
pub fn linked_alone() -> Studio<RwLockWriteGuard<'static, ()>> {
    let claim = alone();
    // SAFETY: it is our own plugin.
    let bundle = keeping_panic_hook(|| unsafe { Bundle::linked(&quietude::plugin::exports::clap_entry) });
    Studio { bundle, _claim: claim }
}

/// An entry point installs the framework's panic hook, which when linked would take the test harness's place.
pub fn keeping_panic_hook<T>(enter: impl FnOnce() -> T) -> T {
    static HOOK: Mutex<()> = Mutex::new(());
    let _one_at_a_time = HOOK.lock();
    let hook = std::panic::take_hook();
    let entered = enter();
    std::panic::set_hook(hook);
    entered
}

pub fn beside_others() -> RwLockReadGuard<'static, ()> {
    PROCESS.read().unwrap_or_else(PoisonError::into_inner)
}

fn alone() -> RwLockWriteGuard<'static, ()> {
    PROCESS.write().unwrap_or_else(PoisonError::into_inner)
}

/// `cargo test` leaves the library beside this program, and the bundler only renames it. `cargo xtask validate` names
/// the bundle itself in `QUIETUDE_CLAP`.
fn load_built() -> Bundle {
    let beside = || std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}quietude{DLL_SUFFIX}"));
    let path = std::env::var_os("QUIETUDE_CLAP").map_or_else(beside, PathBuf::from);
    // SAFETY: it is our own plugin.
    unsafe { Bundle::load(&path) }
}

impl<Claim> Studio<Claim> {
    /// An inactive instance with values typed into its parameters.
    pub fn plugin(&self, values: &[(&str, &str)]) -> Plugin {
        let mut plugin = self.bundle.plugin();
        values.iter().for_each(|(name, text)| plugin.set(name, text));
        plugin
    }
}

/// `input` after one pass through an active plugin, still delayed by its latency.
pub fn played(audio: &mut Audio, input: &Clip, pass: &Pass) -> Clip {
    let mut clip = input.clone();
    audio.run(&mut clip, pass);
    clip
}

/// An announced offline render from a new activation, with the latency compensated.
pub fn render(plugin: &mut Plugin, rate: u32, input: &Clip, pass: &Pass) -> Clip {
    plugin.set_offline(true);
    let mut audio = plugin.activate(rate, input.len()).expect("the plugin activates");
    let latency = plugin.latency();
    let mut clip: Clip = input.iter().map(|channel| [&channel[..], &vec![0.0; latency]].concat()).collect();
    audio.run(&mut clip, pass);
    plugin.deactivate(audio);
    clip.iter().map(|channel| channel[latency..].to_vec()).collect()
}

/// Recorded speech after a second of nothing: clean, and in pink noise at 0 dB.
pub fn scene(rate: u32, seconds: usize, seed: u64) -> (Vec<f32>, Vec<f32>) {
    let mut clean = [vec![0.0; rate as usize], speech(rate)].concat();
    clean.truncate(seconds * rate as usize);
    let noisy = mix(&clean, &pink_noise(rate, clean.len(), seed), 0.0);
    (clean, noisy)
}

/// What an engine gives when it learns on its own thread, so that no model can be late. Still delayed.
pub fn reference(input: &Clip, settings: &Settings, remote: &Remote) -> Clip {
    let (mut engine, mut learner) = Engine::new(RATE, input.len(), remote).unwrap();
    let mut clip = input.clone();
    engine.process(&mut clip.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>(), settings, None, &mut learner);
    clip
}

/// What Keep gives after hearing `noise`.
pub fn kept_profile(noise: &[f32]) -> Profile {
    let remote = Remote::default();
    reference(&vec![noise.to_vec()], &Settings::DEFAULT, &remote);
    assert!(remote.keep());
    Profile::clone(&remote.profile())
}

/// A CLAP state is JSON after its length.
pub fn state_bytes(state: &Value) -> Vec<u8> {
    let text = state.to_string();
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

pub fn state_json(bytes: &[u8]) -> Value {
    serde_json::from_slice(&bytes[8..]).unwrap()
}

/// The state of `plugin`, with a profile file in place of its own.
pub fn state_with_profile(plugin: &mut Plugin, profile: &[u8]) -> Vec<u8> {
    let mut state = state_json(&plugin.save());
    state["fields"]["profile"] = json!(BASE64_STANDARD.encode(profile));
    state_bytes(&state)
}

/// Names the first sample that differs, since printing whole clips helps nobody.
#[track_caller]
pub fn assert_identical(a: &Clip, b: &Clip, what: &str) {
    assert_eq!(a.len(), b.len(), "{what}: channel counts");
    for (channel, (a, b)) in a.iter().zip(b).enumerate() {
        assert_eq!(a.len(), b.len(), "{what}: lengths");
        if let Some(at) = a.iter().zip(b).position(|(a, b)| a != b) {
            panic!("{what}: channel {channel} differs from sample {at}: {} and {}", a[at], b[at]);
        }
    }
}
