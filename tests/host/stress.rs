//! Everything a session can do to 64 instances, at random from a seed, with audio on a thread of its own.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use fastrand::Rng;
use quietude_clap_host::{Audio, Bundle, Change, Pass, Plugin};
use quietude_test_support::{pink_noise, repeating_noise};

use crate::guard::allocator_calls;
use crate::studio::{Clip, RATE, SECOND, kept_profile, linked_alone, scene, state_with_profile};

const INSTANCES: usize = 64;
const STEPS: usize = 400;
const RATES: [u32; 8] = [8_000, 11_025, 16_000, 44_100, 48_000, 48_048, 96_000, 192_000];
/// +40 dBFS.
const LOUD: f32 = 100.0;

/// Audio comes first, so that it is dropped before its plugin.
struct Track {
    audio: Audio,
    plugin: Plugin,
    rate: u32,
    channels: usize,
}

impl Track {
    fn start(mut plugin: Plugin, rng: &mut Rng) -> Self {
        let (rate, channels) = (RATES[rng.usize(..8)], [1, 1, 1, 2, 2, rng.usize(1..=8)][rng.usize(..6)]);
        plugin.set_offline(rng.bool());
        Self { audio: plugin.activate(rate, channels).unwrap(), plugin, rate, channels }
    }

    fn stop(mut self) -> Plugin {
        self.plugin.deactivate(self.audio);
        self.plugin
    }

    /// Plays up to a second while this thread, the main one, may load a state and save one.
    fn play(&mut self, speech: &[f32], state: Option<&[u8]>, rng: &mut Rng) {
        let samples = rng.usize(1..self.rate as usize);
        let mut clip: Clip = (0..self.channels).map(|_| signal(speech, samples, rng)).collect();
        let parameters = self.plugin.parameters();
        let change = |rng: &mut Rng| {
            let parameter = &parameters[rng.usize(..parameters.len())];
            let value = [0.0, 1.0, rng.f64(), rng.f64(), -3.0, 1e30, f64::NAN][rng.usize(..7)] * parameter.max;
            Change { at_sample: rng.usize(..samples), id: parameter.id, value }
        };
        let mut changes: Vec<_> = (0..rng.usize(..20)).map(|_| change(rng)).collect();
        changes.sort_by_key(|change| change.at_sample);
        let blocks = [rng.usize(..3), rng.usize(1..700), rng.usize(..=Audio::MAX_BLOCK)];
        let position = [None, Some(0), Some(rng.i64(-100_000..1 << 32))][rng.usize(..3)];
        let pass = Pass { blocks: &blocks, changes: &changes, position };
        let reset = rng.u8(..5) == 0;

        let Self { audio, plugin, .. } = self;
        let calls = std::thread::scope(|scope| {
            let audio_thread = scope.spawn(|| {
                allocator_calls(|| {
                    if reset {
                        audio.reset();
                    }
                    audio.run(&mut clip, &pass);
                })
            });
            if let Some(state) = state {
                assert!(plugin.load(state) && !plugin.save().is_empty());
            }
            audio_thread.join().unwrap()
        });
        assert_eq!(calls, 0, "the audio thread used the allocator");
        assert!(clip.iter().flatten().all(|x| x.abs() < 20.0 * LOUD), "the output is not finite, or out of bounds");
    }
}

fn signal(speech: &[f32], samples: usize, rng: &mut Rng) -> Vec<f32> {
    let kind = rng.u8(..10);
    let recorded = speech.iter().cycle().skip(rng.usize(..speech.len())).take(samples);
    let sample = |&x: &f32| match kind {
        0 if rng.u16(..500) == 0 => [f32::NAN, f32::INFINITY, f32::NEG_INFINITY][rng.usize(..3)],
        1 => f32::NAN,
        2 => 1.0,
        3 => x * 1e-39,
        4 => (x * 20.0).clamp(-1.0, 1.0) * LOUD,
        5 => 0.0,
        _ => x,
    };
    recorded.map(sample).collect()
}

fn session(bundle: &Bundle, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let speech = scene(RATE, 6, seed).1;
    let mut blank = bundle.plugin();
    let noises = [pink_noise(RATE, 3 * SECOND, 1), repeating_noise(RATE, 6 * SECOND, 0.5, 2)];
    let mut states = vec![blank.save(), state_with_profile(&mut blank, b"rubbish")];
    states.extend(noises.iter().map(|noise| state_with_profile(&mut blank, &kept_profile(noise).to_bytes())));
    drop(blank);

    let mut tracks: Vec<_> = (0..INSTANCES).map(|_| Track::start(bundle.plugin(), &mut rng)).collect();
    for step in 0..STEPS {
        // Every track plays once. After that a few get most turns, so that they reach their larger models.
        let among = if rng.bool() { 4 } else { INSTANCES };
        let index = if step < INSTANCES { step } else { rng.usize(..among) };
        let mut track = tracks.remove(index);
        let state = (rng.u8(..6) == 0).then(|| &states[rng.usize(..states.len())][..]);
        track.play(&speech, state, &mut rng);
        // Straight after playing, so that the learner is queued or at work.
        let track = match rng.u8(..16) {
            0 => Track::start(track.stop(), &mut rng),
            1 => {
                drop(track.stop());
                Track::start(bundle.plugin(), &mut rng)
            }
            _ => track,
        };
        tracks.insert(index, track);
    }
    for mut track in tracks {
        track.play(&speech, None, &mut rng);
        drop(track);
    }
}

/// Set `QUIETUDE_SEED` to try another session.
#[test]
fn a_random_session_does_not_panic_hang_allocate_or_leak_a_thread() {
    let studio = linked_alone();
    let seed = std::env::var("QUIETUDE_SEED").map_or(1, |seed| seed.parse().expect("the seed is a number"));
    let bundle = studio.bundle.clone();
    let (finished, has_finished) = channel::<()>();
    let main_thread = std::thread::spawn(move || {
        let _until_the_end = finished;
        session(&bundle, seed);
    });
    assert_eq!(has_finished.recv_timeout(Duration::from_secs(600)), Err(RecvTimeoutError::Disconnected), "it hangs");
    main_thread.join().unwrap();
    #[cfg(target_os = "linux")]
    assert_eq!(crate::threads::plugin_threads(), [0, 0]);
}
