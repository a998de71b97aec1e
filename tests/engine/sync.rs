//! Delay, nulls, block sizes, rates, levels and channels.

use quietude::engine::{EngineError, latency_samples};
use quietude::render::{Clip, Options, denoise};
use quietude::{Engine, Listen, Method, Remote, Settings};
use quietude_test_support::{level_db, peak_difference, si_sdr_db, white_noise};

use crate::rig::*;

#[test]
fn the_measured_delay_is_the_reported_one_at_every_rate() {
    for rate in [8000, 11_025, 22_050, 44_100, 48_000, 48_048, 96_000, 192_000, 384_000] {
        let mut input = scaled(&white_noise(rate as usize / 4, 1), 1e-3);
        input[777] = 1.0;
        for settings in Method::ALL.map(with).into_iter().chain([Settings { bypass: true, ..Settings::DEFAULT }]) {
            let output = Live::new(rate).play(&input, &settings);
            let peak = (0..output.len()).max_by(|&a, &b| output[a].abs().total_cmp(&output[b].abs())).unwrap();
            assert_eq!(peak - 777, latency_samples(rate), "{:?} at {rate} Hz", settings.method);
        }
        assert!(latency_samples(rate) as f64 <= 0.04 * f64::from(rate));
    }
}

#[test]
fn no_reduction_and_bypass_leave_every_bit() {
    let noisy = dialogue(RATE, 2.0).1;
    let untouched = every_mode(|method| Settings { reduction_db: 0.0, ..with(method) });
    for (mode, options) in untouched.chain(every_mode(|method| Settings { bypass: true, ..with(method) })) {
        assert!(rendered(RATE, &noisy, &options) == noisy, "{mode}");
    }
}

#[test]
fn the_output_and_what_is_removed_sum_to_the_input() {
    for rate in [8000, 44_100, 192_000] {
        let noisy = dialogue(rate, 1.0).1;
        for stream in [true, false] {
            let [output, removed] = [Listen::Output, Listen::Removed].map(|listen| {
                rendered(
                    rate,
                    &noisy,
                    &Options { settings: Settings { listen, ..Settings::DEFAULT }, stream, ..Options::default() },
                )
            });
            assert!(peak_difference(&added(&output, &removed), &noisy) < 1e-6, "{rate} Hz");
            assert!(level_db(&removed) > level_db(&noisy) - 15.0);
        }
    }
}

#[test]
fn any_split_into_blocks_gives_the_samples_of_a_streamed_render() {
    let (noisy, mut rng) = (dialogue(44_100, 2.5).1, fastrand::Rng::with_seed(1));
    let latency = latency_samples(44_100);
    for settings in Method::ALL.map(with) {
        let wanted = rendered(44_100, &noisy, &Options { settings, stream: true, ..Options::default() });
        for sizes in [1..=1, 32..=32, 441..=441, 481..=481, 8192..=8192, 0..=1000] {
            let (mut live, mut output) = (Live::new(44_100), Vec::new());
            while output.len() < noisy.len() {
                let (start, size) = (output.len(), rng.usize(sizes.clone()));
                output.extend(live.play_at(
                    &noisy[start..noisy.len().min(start + size)],
                    &settings,
                    Some(start as i64),
                ));
            }
            assert!(
                output[latency..] == wanted[..noisy.len() - latency],
                "{:?} in blocks of {sizes:?}",
                settings.method
            );
        }
    }
}

#[test]
fn a_reset_gives_the_first_render_again() {
    let noisy = dialogue(RATE, 6.0).1;
    for settings in Method::ALL.map(with) {
        let mut live = Live::new(RATE);
        let first = live.bounce(&noisy[..samples(3.0)], &settings);
        live.play(&noisy[samples(3.3)..], &Settings::DEFAULT);
        live.engine.reset();
        assert!(live.bounce(&noisy[..samples(3.0)], &settings) == first, "{:?}", settings.method);
    }
}

#[test]
fn every_rate_is_cleaned_and_high_rates_alike() {
    let (clean, noisy) = dialogue(48_000, 5.0);
    for method in Method::ALL {
        let score = |rate: u32| {
            let [clean, noisy] = [&clean, &noisy].map(|signal| quietude_test_support::resample(signal, 48_000, rate));
            let output =
                rendered(rate, &noisy, &Options { settings: with(method), stream: true, ..Options::default() });
            (si_sdr_db(&clean, &noisy), si_sdr_db(&clean, &output))
        };
        let reference = score(48_000).1;
        for rate in [8000, 11_025, 44_100, 48_048, 96_000] {
            let (before, after) = score(rate);
            assert!(after > before + 3.0, "{method:?} at {rate} Hz: from {before} to {after} dB");
            assert!(
                rate < 44_100 || (after - reference).abs() < 0.5,
                "{method:?} at {rate} Hz: {after}, not {reference} dB"
            );
        }
    }
}

#[test]
fn input_gain_only_scales_the_result() {
    let noisy = dialogue(RATE, 4.0).1;
    for (mode, options) in every_mode(with) {
        let reference = rendered(RATE, &noisy, &options);
        for gain in [0.01, 10.0, 100.0] {
            let output = scaled(&rendered(RATE, &scaled(&noisy, gain), &options), gain.recip());
            let difference = added(&output, &scaled(&reference, -1.0));
            let error_db = level_db(&difference) - level_db(&reference);
            assert!(error_db < -40.0, "{mode} at a gain of {gain}: {error_db} dB");
        }
    }
}

#[test]
fn linked_channels_keep_their_balance_and_unlinked_ones_are_mono_runs() {
    let (clean, noisy) = dialogue(RATE, 3.0);
    for (mode, options) in every_mode(with) {
        for gain in [0.25, -1.0, 0.0] {
            let output =
                denoise(&Clip { rate: RATE, channels: vec![noisy.clone(), scaled(&noisy, gain)] }, &options).unwrap();
            assert!(peak_difference(&scaled(&output.channels[0], gain), &output.channels[1]) < 1e-6, "{mode}");
            assert!(si_sdr_db(&clean, &output.channels[0]) > 7.0, "{mode}");
        }
        let options = Options { settings: Settings { link: false, ..options.settings }, ..options };
        let channels = vec![noisy.clone(), clean.clone(), noisy.iter().rev().copied().collect()];
        let alone: Vec<_> = channels.iter().map(|channel| rendered(RATE, channel, &options)).collect();
        assert!(denoise(&Clip { rate: RATE, channels }, &options).unwrap().channels == alone, "{mode}");
    }
}

#[test]
fn a_long_file_has_no_seams_and_does_not_depend_on_the_threads() {
    let (clean, noisy) = dialogue(8000, 10.0);
    let (clean, noisy) =
        (clean.repeat(6), [&noisy[..], &added(&clean, &scaled(&white_noise(80_000, 2), 0.1))].concat().repeat(3));
    let options = Options { settings: with(Method::Combined), ..Options::default() };
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| rendered(8000, &noisy, &options))
    });
    assert!(one == three);
    for seam in [160_000, 320_000] {
        let near = seam - 8000..seam + 8000;
        assert!(
            si_sdr_db(&clean[near.clone()], &one[near.clone()]) > si_sdr_db(&clean[near.clone()], &noisy[near]) + 1.0
        );
    }
}

#[test]
fn tiny_and_silent_inputs_keep_their_length() {
    for (mode, options) in every_mode(with) {
        for input in [vec![], vec![0.5], white_noise(161, 1), vec![0.0; samples(3.0)]] {
            let output = rendered(RATE, &input, &options);
            assert_eq!(output.len(), input.len(), "{mode}");
            assert!(level_db(&output) <= level_db(&input) + 0.1 || input.is_empty(), "{mode}");
        }
    }
}

#[test]
fn formats_past_the_limits_are_refused() {
    let error = |rate, channels| Engine::new(rate, channels, &Remote::default()).err();
    assert_eq!(error(7999, 1), Some(EngineError::Rate(7999)));
    assert_eq!(error(384_001, 1), Some(EngineError::Rate(384_001)));
    assert_eq!(error(48_000, 0), Some(EngineError::Channels(0)));
    assert_eq!(error(48_000, 65), Some(EngineError::Channels(65)));
}

#[test]
fn a_frozen_channel_that_starts_late_is_still_its_own_mono_run() {
    let noisy = dialogue(RATE, 7.0).1;
    let late = [&vec![0.0; samples(3.0)], &noisy[samples(3.0)..]].concat();
    let settings = Settings { link: false, learn: quietude::Learn::Freeze, ..with(Method::Combined) };
    let alone = [streamed(&noisy, settings), streamed(&late, settings)];
    let options = Options { settings, stream: true, ..Options::default() };
    assert!(denoise(&Clip { rate: RATE, channels: vec![noisy, late] }, &options).unwrap().channels == alone);
}
