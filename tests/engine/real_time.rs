//! What a host relies on: no allocation, recovery from bad samples, and hours of audio in flat memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use quietude::{Engine, Learn, Method, Remote, Scheduler, Settings};
use quietude_test_support::{mix, pink_noise, si_sdr_db, siren};

use crate::rig::*;
use crate::schedule::Deaf;

thread_local! {
    /// This thread's calls of the allocator, and the bytes that it holds.
    static USE: Cell<(u64, i64)> = const { Cell::new((0, 0)) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        USE.set((USE.get().0 + 1, USE.get().1 + layout.size() as i64));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        USE.set((USE.get().0 + 1, USE.get().1 - layout.size() as i64));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn the_audio_thread_neither_allocates_nor_frees() {
    let clean = dialogue(RATE, 10.0).0.repeat(3);
    let (mut left, mut right) = (mix(&clean, &siren(RATE, clean.len(), 0.5), 0.0), clean.clone());
    let (remote, mut rng) = (Remote::default(), fastrand::Rng::with_seed(1));
    let (mut engine, mut learner) = Engine::new(RATE, 2, &remote).unwrap();
    remote.watch(true);
    let mut has_followed_a_pattern = false;
    for (block, (left, right)) in left.chunks_mut(1000).zip(right.chunks_mut(1000)).enumerate() {
        let learn = if block % 50 == 7 { Learn::Freeze } else { Learn::Adapt };
        let settings = Settings {
            lambda: rng.f32(),
            reduction_db: 60.0 * rng.f32(),
            link: block % 90 < 60,
            learn,
            ..with(Method::ALL[block / 64 % 4])
        };
        let calls = USE.get().0;
        engine.process(&mut [left, right], &settings, Some(block as i64 * 1000), &mut Deaf);
        if block % 200 == 199 {
            engine.reset();
        }
        assert_eq!(USE.get().0, calls, "block {block}");
        learner.wake();
        remote.drain(|_| {});
        has_followed_a_pattern |= !remote.learnt().noise.patterns.is_empty();
        match block {
            120 | 330 => assert!(remote.keep()),
            250 => remote.set_profile(remote.profile()),
            420 => remote.forget(),
            _ => {}
        }
    }
    assert!(has_followed_a_pattern);
}

#[test]
fn bad_samples_are_forgotten_within_a_second() {
    let (clean, noisy) = dialogue(RATE, 7.0);
    let after = span(4.1, 7.0);
    for (mode, options) in every_mode(with) {
        let wanted = si_sdr_db(&clean[after.clone()], &rendered(RATE, &noisy, &options)[after.clone()]);
        for bad in [f32::NAN, f32::INFINITY, f32::MIN, 1e-40] {
            let mut input = noisy.clone();
            input[span(3.0, 3.1)].fill(bad);
            let output = rendered(RATE, &input, &options);
            assert!(output.iter().all(|sample| sample.is_finite()), "{mode} after {bad}");
            let score = si_sdr_db(&clean[after.clone()], &output[after.clone()]);
            assert!(score > wanted - 1.0, "{mode} after {bad}: {score}, not {wanted} dB");
        }
    }
}

#[test]
fn extreme_levels_give_finite_output() {
    let (noisy, mut rng) = (dialogue(RATE, 0.5).1, fastrand::Rng::with_seed(2));
    let pieces = (0..16).map(|_| match rng.usize(..4) {
        0 => vec![10f32.powi(rng.i32(-30..10)); samples(0.5)],
        _ => scaled(&noisy, 10f32.powi(rng.i32(-30..11))),
    });
    let input = pieces.collect::<Vec<_>>().concat();
    for (mode, options) in every_mode(with) {
        assert!(rendered(RATE, &input, &options).iter().all(|sample| sample.abs() < 1e11), "{mode}");
    }
}

#[test]
#[ignore = "takes about two minutes"]
fn three_hours_run_in_flat_memory_and_end_as_well_as_they_began() {
    let clean = dialogue(8000, 10.0).0.repeat(6);
    let (mut live, mut scores, mut held) = (Live::new(8000), Vec::with_capacity(180), Vec::with_capacity(180));
    for minute in 0..180 {
        // Auto at both ends, with every other method between.
        let method = if (5..175).contains(&minute) { Method::ALL[minute / 5 % 4] } else { Method::Auto };
        let noisy = mix(&clean, &pink_noise(8000, clean.len(), minute as u64), 5.0);
        scores.push(si_sdr_db(&clean[..clean.len() - 320], &live.play(&noisy, &with(method))[320..]));
        held.push(USE.get().1);
    }
    assert!(scores[179] > scores[0] - 0.3, "from {} to {} dB", scores[0], scores[179]);
    assert!(held[179] < held[24] + 1_000_000, "from {} to {} bytes", held[24], held[179]);
}
