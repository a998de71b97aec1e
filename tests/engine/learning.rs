//! Noise that repeats, drifts, starts, stops and comes back.

use quietude::engine::Status;
use quietude::render::{Clip, Options, render};
use quietude::{Method, Settings};
use quietude_test_support::{
    beeps, hum, level_db, mix, pink_noise, repeating_noise, resample, si_sdr_db, siren, white_noise,
};

use crate::rig::*;

/// 21 s of speech that does not repeat within the learner's history.
fn long_speech() -> Vec<f32> {
    let speech = dialogue(RATE, 10.8).0;
    [&speech[..], &resample(&speech, RATE, RATE * 19 / 20)].concat()
}

/// Plays `noise` ever faster, up to 1% at the end.
fn drifting(noise: &[f32], length: usize) -> Vec<f32> {
    let sample = |n: usize| {
        let place = n as f64 * (1.0 + 0.005 * n as f64 / length as f64);
        let (index, part) = (place as usize, place.fract() as f32);
        noise[index] + part * (noise[index + 1] - noise[index])
    };
    (0..length).map(sample).collect()
}

#[test]
fn each_method_takes_steady_noise_out_of_speech() {
    let clean = dialogue(RATE, 10.0).0;
    let noisy = mix(&clean, &pink_noise(RATE, clean.len(), 1), 0.0);
    for (mode, options) in every_mode(with) {
        let score = si_sdr_db(&clean, &rendered(RATE, &noisy, &options));
        assert!(score > 6.0, "{mode}: {score} dB");
    }
}

#[test]
fn a_drifting_period_between_hops_is_found_and_its_noise_removed() {
    let clean = long_speech();
    let length = clean.len() + samples(1.0);
    for (noise, period_s) in [(siren(RATE, length, 1.234), 1.234), (beeps(RATE, length, 0.677), 0.677)] {
        let noisy = mix(&clean, &drifting(&noise, clean.len()), 0.0);
        let mut live = Live::new(RATE);
        let output = live.bounce(&noisy, &unlimited(Method::Repeating));
        let found_s = live.remote.learnt().noise.patterns[0].period_s();
        assert!((found_s / period_s - 0.993).abs() < 0.01, "found {found_s} s for {period_s} s");
        let whole = rendered(RATE, &noisy, &Options { settings: unlimited(Method::Repeating), ..Options::default() });
        let scores = [si_sdr_db(&clean[samples(6.0)..], &output[samples(6.0)..]), si_sdr_db(&clean, &whole)];
        assert!(scores.iter().all(|&score| score > 10.0), "{scores:?} dB for a period of {period_s} s");
    }
}

#[test]
fn two_periods_are_found_at_once() {
    let clean = long_speech();
    let noisy =
        mix(&mix(&clean, &beeps(RATE, clean.len(), 0.73), 3.0), &repeating_noise(RATE, clean.len(), 1.17, 1), 6.0);
    let summary = render(&Clip { rate: RATE, channels: vec![noisy] }, &Options::default(), &mut |_| Ok(())).unwrap();
    for period_s in [0.73, 1.17] {
        assert!(summary.periods_s.iter().any(|found| (found - period_s).abs() < 0.01), "{:?}", summary.periods_s);
    }
}

#[test]
fn steady_noise_and_speech_have_no_period() {
    let clean = long_speech();
    for input in [mix(&clean, &pink_noise(RATE, clean.len(), 2), 5.0), pink_noise(RATE, clean.len(), 3), clean] {
        for method in [Method::Auto, Method::Repeating] {
            let options = Options { settings: with(method), stream: true, ..Options::default() };
            let summary =
                render(&Clip { rate: RATE, channels: vec![input.clone()] }, &options, &mut |_| Ok(())).unwrap();
            assert_eq!(summary.periods_s, [0.0; 0], "{method:?}");
        }
    }
}

#[test]
fn a_noise_that_starts_is_learnt_and_one_that_stops_is_let_go() {
    let (clean, room) = (dialogue(RATE, 5.0).0, at_level(&pink_noise(RATE, samples(17.0), 4), -65.0));
    for noise in [white_noise(samples(9.0), 5), siren(RATE, samples(9.0), 0.8)] {
        let noise = at_level(&noise, level_db(&clean));
        let input = added(&[&vec![0.0; samples(3.0)][..], &noise, &clean].concat(), &room);
        let output = streamed(&input, with(Method::Repeating));
        let (drop, score) =
            (drop_db(&input, &output, span(8.0, 12.0)), si_sdr_db(&clean[samples(1.0)..], &output[samples(13.0)..]));
        assert!(drop > 12.0 && score > 17.0, "the noise fell by {drop} dB, and the speech after it scores {score} dB");
    }
}

#[test]
fn a_buzz_at_a_speaking_pitch_is_removed_even_with_no_speech_to_compare() {
    for hz in [100.0, 120.0, 150.0] {
        let input = added(&hum(RATE, samples(5.0), hz), &at_level(&pink_noise(RATE, samples(5.0), 8), -50.0));
        for stream in [true, false] {
            let output = rendered(RATE, &input, &Options { stream, ..Options::default() });
            let drop = drop_db(&input, &output, span(3.0, 5.0));
            assert!(drop > 15.0, "{hz} Hz, stream {stream}: {drop} dB");
        }
    }
}

#[test]
fn a_steady_noise_that_comes_back_is_recognised_within_half_a_second() {
    let room = at_level(&pink_noise(RATE, samples(26.0), 6), -60.0);
    let fridge = at_level(&added(&hum(RATE, room.len(), 100.0), &white_noise(room.len(), 7)), -35.0);
    let is_on = |n: usize| f32::from(span(2.0, 14.0).contains(&n) || n >= samples(24.0));
    let input: Vec<f32> = (0..room.len()).map(|n| room[n] + is_on(n) * fridge[n]).collect();
    // With only the steady layer reduced, the fridge falls once it is known to be steady.
    for method in Method::ALL {
        let output = streamed(&input, Settings { layer_percent: [100.0, 0.0, 0.0], ..with(method) });
        let drop = drop_db(&input, &output, span(24.5, 24.8));
        assert!(drop > 10.0, "{method:?}: {drop} dB");
    }
}

#[test]
fn a_hum_is_named_by_its_frequency() {
    for hz in [50.0, 60.0, 120.0] {
        let mut live = Live::new(RATE);
        live.play(
            &mix(&hum(RATE, samples(3.0), hz), &pink_noise(RATE, samples(3.0), 8), 25.0),
            &with(Method::Repeating),
        );
        let named = live.remote.learnt().noise.hum_hz();
        assert!(named.is_some_and(|named| (named - hz).abs() < 4.0), "{named:?} for {hz} Hz");
    }
    let mut live = Live::new(RATE);
    live.play(&pink_noise(RATE, samples(3.0), 9), &with(Method::Repeating));
    assert_eq!(live.remote.learnt().noise.hum_hz(), None);
}

#[test]
fn matched_names_one_dictionary_and_combined_several() {
    let noisy = dialogue(RATE, 6.0).1;
    let [matched, combined] = [Method::Matched, Method::Combined].map(|method| {
        let mut live = Live::new(RATE);
        assert_eq!(live.remote.learnt().status, Status::Listening);
        live.play(&noisy, &with(method));
        live.remote.learnt().dictionaries
    });
    assert!(matched.len() == 1 && combined.len() > 1, "{matched:?} and {combined:?}");
    assert!(quietude::model::Library::shipped().dictionaries.noises.len() >= 15);
}

#[test]
fn in_a_whole_file_a_noise_is_known_within_half_a_second_of_its_start() {
    let noise = scaled(&white_noise(samples(10.0), 10), 0.05);
    let input = [scaled(&noise[..samples(1.5)], 0.01), noise].concat();
    let output = rendered(RATE, &input, &Options { settings: with(Method::Combined), ..Options::default() });
    let drop = drop_db(&input, &output, span(2.0, 4.0));
    assert!(drop > 20.0, "{drop} dB");
}
