//! The voice stays: clean, held, repeated, looped, at the very start and after a long pause.

use std::f32::consts::TAU;

use quietude::dsp::{Analyser, BANDS, band_centre_hz, band_widths};
use quietude::render::Options;
use quietude::{Method, Settings};
use quietude_test_support::{full_band_speech, level_db, mix, pink_noise, si_sdr_db};

use crate::rig::*;

/// The level of each third-octave from 125 Hz to 16 kHz, at 48 kHz.
fn thirds_db(signal: &[f32]) -> Vec<f32> {
    let mut analyser = Analyser::new(48_000);
    let frames: Vec<_> = signal.windows(1920).step_by(960).map(|window| analyser.band_power(window)).collect();
    let third = |step: i32| {
        let bands =
            (0..BANDS).filter(|&band| ((band_centre_hz(band) / 1000.0).log2() * 3.0 - step as f32).abs() <= 0.5);
        10.0 * bands
            .map(|band| band_widths()[band] * frames.iter().map(|power| power[band]).sum::<f32>())
            .sum::<f32>()
            .log10()
    };
    (-9..=12).map(third).collect()
}

fn losses_db(clean: &[f32], output: &[f32]) -> Vec<f32> {
    thirds_db(clean).iter().zip(thirds_db(output)).map(|(a, b)| a - b).collect()
}

#[test]
fn clean_speech_passes_nearly_untouched() {
    let clean = full_band_speech(48_000);
    for (mode, options) in every_mode(with) {
        let output = rendered(48_000, &clean, &options);
        let (score, losses) = (si_sdr_db(&clean, &output), losses_db(&clean, &output));
        assert!(score > if options.settings.method == Method::Auto { 30.0 } else { 20.0 }, "{mode}: {score} dB");
        assert!(losses.iter().all(|loss| loss.abs() < 1.0), "{mode}: {losses:?}");
    }
}

#[test]
fn speech_in_noise_keeps_its_treble() {
    let clean = full_band_speech(48_000);
    let noisy = mix(&clean, &pink_noise(48_000, clean.len(), 1), 10.0);
    for stream in [true, false] {
        let losses = losses_db(&clean, &rendered(48_000, &noisy, &Options { stream, ..Options::default() }));
        // From 4 to 10 kHz; above that the noise drowns this voice.
        assert!(losses[15..20].iter().all(|loss| loss.abs() < 3.0), "{losses:?}");
    }
}

#[test]
fn a_held_vowel_is_not_learnt_as_noise() {
    let speech = dialogue(RATE, 8.0).0;
    let harmonic = |k: usize, n: usize| {
        let (hz, time) = (140.0 * k as f32, n as f32 / RATE as f32);
        let formants: f32 = [(700.0, 1.0), (1200.0, 0.5), (2600.0, 0.15)]
            .iter()
            .map(|(at, level)| level / (1.0 + ((hz - at) / 120.0f32).powi(2)))
            .sum();
        (formants + 0.4 / k as f32) * (TAU * (hz * time).fract() + 0.15 * k as f32 * (TAU * 5.3 * time).sin()).sin()
    };
    let vowel: Vec<f32> = (0..samples(3.0)).map(|n| (1..28).map(|k| harmonic(k, n)).sum()).collect();
    let vowel = at_level(&vowel, level_db(&speech));
    let clean = [&speech[..samples(6.0)], &vowel, &speech[samples(6.0)..]].concat();
    let noisy = mix(&clean, &pink_noise(RATE, clean.len(), 2), 20.0);
    for (mode, options) in every_mode(with) {
        let drop = drop_db(&clean, &rendered(RATE, &noisy, &options), span(8.0, 8.9));
        assert!(drop < 2.0, "{mode}: {drop} dB");
    }
    // When it is nearly all of a take, only Auto's guide can tell it from a hum.
    let clean = [&vec![0.0; samples(0.4)][..], &vowel].concat();
    let noisy = mix(&clean, &pink_noise(RATE, clean.len(), 2), 20.0);
    for stream in [true, false] {
        let drop = drop_db(&clean, &rendered(RATE, &noisy, &Options { stream, ..Options::default() }), span(2.4, 3.3));
        assert!(drop < 2.0, "alone, stream {stream}: {drop} dB");
    }
}

#[test]
fn a_phrase_that_is_said_again_is_not_learnt_as_noise() {
    let phrase = dialogue(RATE, 2.2).0;
    let clean = phrase.repeat(6);
    let noisy = mix(&clean, &pink_noise(RATE, clean.len(), 3), 15.0);
    for (mode, options) in every_mode(with) {
        let output = rendered(RATE, &noisy, &options);
        let score = si_sdr_db(&phrase, &output[5 * phrase.len()..]);
        assert!(score > 15.0, "{mode}: {score} dB");
    }
}

#[test]
fn five_minutes_of_looping_do_not_wear_a_line_away() {
    let (clean, _) = dialogue(8000, 2.503);
    let noisy = mix(&clean, &pink_noise(8000, clean.len(), 4), 10.0);
    for (method, position) in Method::ALL.map(|method| (method, Some(80_000))).into_iter().chain([(Method::Auto, None)])
    {
        let mut live = Live::new(8000);
        let pass = |_| si_sdr_db(&clean[..clean.len() - 320], &live.play_at(&noisy, &with(method), position)[320..]);
        let scores: Vec<f32> = (0..120).map(pass).collect();
        assert!(
            scores[119] > scores[1] - 0.5 && scores[119] > 11.0,
            "{method:?} at {position:?}: from {} to {} dB",
            scores[1],
            scores[119]
        );
    }
}

#[test]
fn a_minute_of_room_tone_stays_even_and_the_first_word_after_it_is_whole() {
    let speech = dialogue(RATE, 1.0).0;
    let clean = [vec![0.0; samples(60.0)], speech.clone()].concat();
    let noisy = added(&clean, &at_level(&pink_noise(RATE, clean.len(), 5), level_db(&speech) - 20.0));
    for stream in [true, false] {
        let output = rendered(RATE, &noisy, &Options { stream, ..Options::default() });
        for second in 1..59 {
            let drop = drop_db(&noisy, &output, span(second as f32, second as f32 + 1.0));
            assert!((drop - Settings::DEFAULT.reduction_db).abs() < 1.5, "{drop} dB in second {second}");
        }
        assert!(si_sdr_db(&speech, &output[samples(60.0)..]) > 20.0);
    }
}

#[test]
fn a_file_is_clean_from_its_start_and_speech_at_its_first_sample_survives() {
    let speech = dialogue(RATE, 6.0).0;
    let onset = speech.iter().position(|sample| sample.abs() > 0.05).unwrap();
    let noise = at_level(&pink_noise(RATE, samples(7.0), 6), level_db(&speech) - 10.0);
    for (mode, options) in every_mode(|method| Settings { reduction_db: 18.0, ..with(method) }) {
        let output = rendered(RATE, &added(&speech[onset..], &noise), &options);
        let drop = drop_db(&speech[onset..], &output, span(0.0, 0.25));
        assert!(drop < 3.0, "{mode}: the first word fell by {drop} dB");
        if !options.stream {
            let late = added(&[&vec![0.0; samples(1.0)], &speech[..]].concat(), &noise);
            let drop = drop_db(&late, &rendered(RATE, &late, &options), span(0.0, 0.25));
            assert!(drop > 15.0, "{mode}: the first noise fell by {drop} dB");
        }
    }
}
