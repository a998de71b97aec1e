//! Models that come early, on time, late and never.

use std::sync::atomic::AtomicBool;

use quietude::engine::{DUE_FRAMES, Status};
use quietude::{Learner, Method, Scheduler};
use quietude_test_support::si_sdr_db;

use crate::rig::*;

/// Never runs the learner, and never waits.
pub struct Deaf;

impl Scheduler for Deaf {
    fn wake(&mut self) {}

    fn wait(&mut self) -> bool {
        false
    }
}

/// Runs the learner only while the audio waits for it, as in a fast bounce.
struct OnDemand<'a>(&'a mut Learner);

impl Scheduler for OnDemand<'_> {
    fn wake(&mut self) {}

    fn wait(&mut self) -> bool {
        self.0.work(&AtomicBool::new(false))
    }
}

/// Plays hop by hop, and lets the learner catch up after each hop for which `is_turn` holds.
fn stepped(noisy: &[f32], is_turn: impl Fn(u64) -> bool) -> (Vec<f32>, Live) {
    let (mut live, mut output) = (Live::new(RATE), noisy.to_vec());
    for (hop, block) in (1..).zip(output.chunks_mut(160)) {
        live.engine.process(&mut [block], &with(Method::Combined), None, &mut Deaf);
        live.engine.finish_frame(&mut Deaf);
        if is_turn(hop) {
            live.learner.wake();
        }
    }
    (output, live)
}

#[test]
fn early_and_just_in_time_models_give_the_same_audio() {
    let noisy = dialogue(RATE, 6.0).1;
    let wanted = Live::new(RATE).play(&noisy, &with(Method::Combined));
    // Rounds are at multiples of 25 frames, and the one at 500 has 90.
    let last_moment =
        |hop| hop == 25 + DUE_FRAMES - 1 || hop % 50 == DUE_FRAMES - 1 && (50..500).contains(&hop) || hop == 589;
    for is_turn in [|_| true, last_moment] {
        let (output, live) = stepped(&noisy, is_turn);
        assert!(output == wanted);
        assert_eq!((live.remote.learnt().late_models, live.remote.learnt().status), (0, Status::Adapting));
    }
    let (mut live, mut output) = (Live::new(RATE), noisy.clone());
    live.engine.process(&mut [&mut output], &with(Method::Combined), None, &mut OnDemand(&mut live.learner));
    assert!(output == wanted);
}

#[test]
fn late_models_are_counted_and_then_adopted() {
    let (clean, noisy) = dialogue(RATE, 6.0);
    let (late, live) = stepped(&noisy, |hop| hop % 180 == 0);
    let (never, abandoned) = stepped(&noisy, |_| false);
    // Rounds 25, 50, 100, 200, 250, 300, 400 and 450 are due before the learner's next turn.
    assert_eq!((live.remote.learnt().late_models, live.remote.learnt().status), (8, Status::Late));
    assert!(abandoned.remote.learnt().late_models >= 8);
    assert!(late[..samples(1.8)] == never[..samples(1.8)] && late[samples(2.0)..] != never[samples(2.0)..]);
    for output in [late, never] {
        assert!(
            si_sdr_db(&clean[..clean.len() - 640], &output[640..]) > 7.0,
            "the audio goes on, and is still cleaned"
        );
    }
}

#[test]
fn nothing_is_learnt_until_the_learner_runs_on_its_own_thread() {
    let (_, Live { mut learner, remote, .. }) = stepped(&dialogue(RATE, 1.5).1, |_| false);
    assert!(remote.learnt().noise.is_empty());
    std::thread::spawn(move || learner.wake()).join().unwrap();
    assert!(!remote.learnt().noise.atoms.is_empty());
}

#[test]
fn a_cancelled_round_publishes_nothing() {
    let (_, mut live) = stepped(&dialogue(RATE, 1.5).1, |_| false);
    while live.learner.work(&AtomicBool::new(true)) {}
    assert!(live.remote.learnt().noise.is_empty());
}
