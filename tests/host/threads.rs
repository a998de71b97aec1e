//! Which threads the plugin has, when, and what runs on them.

use std::time::Duration;

use quietude::engine::{Remote, Settings};
use quietude::worker::Pool;
use quietude_clap_host::Pass;

use crate::guard::allocator_calls;
use crate::pool::occupy;
use crate::studio::{RATE, SECOND, assert_identical, linked_alone, played, reference, scene};

/// How many threads of this process the plugin started: its pool's, and the framework's one.
#[cfg(target_os = "linux")]
pub fn plugin_threads() -> [usize; 2] {
    // The kernel lists a thread for a moment after it is joined, and a new one names itself.
    std::thread::sleep(Duration::from_millis(300));
    let tasks = std::fs::read_dir("/proc/self/task").unwrap();
    let names: Vec<_> = tasks.filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("comm")).ok()).collect();
    [Pool::THREAD_NAME, "bg-worker"].map(|wanted| names.iter().filter(|name| name.trim() == wanted).count())
}

#[cfg(target_os = "linux")]
#[test]
fn the_pool_starts_at_the_first_activation_is_shared_and_ends_with_the_last_instance() {
    let studio = crate::studio::built_alone();
    let [mut first, mut second] = [(); 2].map(|()| studio.plugin(&[]));
    assert_eq!(plugin_threads()[0], 0, "a scan starts no learner");

    let first_audio = first.activate(RATE, 1).unwrap();
    let threads = plugin_threads();
    assert!(threads[0] > 0);
    let second_audio = second.activate(RATE, 2).unwrap();
    assert_eq!(plugin_threads(), threads);

    first.deactivate(first_audio);
    drop(first);
    assert_eq!(plugin_threads(), threads);
    second.deactivate(second_audio);
    drop(second);
    assert_eq!(plugin_threads(), [0, 0]);
}

#[test]
fn learning_happens_on_the_pool_and_audio_goes_on_without_it() {
    let studio = linked_alone();
    let input = vec![scene(RATE, 3, 1).1];
    let settings = Settings { method: quietude::Method::Repeating, ..Settings::DEFAULT };
    let expected = reference(&input, &settings, &Remote::default());
    let mut plugin = studio.plugin(&[("Method", "Repeating")]);
    let mut audio = plugin.activate(RATE, 1).unwrap();

    let pool = Pool::shared().unwrap();
    let blockers: Vec<_> = (0..pool.threads()).map(|_| occupy(&pool)).collect();
    let mut starved = input.clone();
    assert_eq!(allocator_calls(|| audio.run(&mut starved, &Pass::default())), 0);
    let last_second = |clip: &[Vec<f32>]| clip[0][2 * SECOND..].to_vec();
    assert_ne!(last_second(&starved), last_second(&expected), "it learnt with every worker busy");
    assert!(last_second(&starved).iter().all(|x| x.is_finite()) && last_second(&starved).iter().any(|x| *x != 0.0));

    drop(blockers);
    std::thread::sleep(Duration::from_millis(300));
    audio.reset();
    assert_identical(&played(&mut audio, &input, &Pass::default()), &expected, "with the workers free again");
    plugin.deactivate(audio);
}
