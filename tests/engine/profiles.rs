//! Profiles: keeping, learning, their bytes, and their effect.

use std::sync::Arc;

use quietude::engine::Status;
use quietude::model::{Library, ModelError, Writer};
use quietude::render::{Clip, Options};
use quietude::train::{ProfileMaker, TrainError};
use quietude::{Method, Profile, Settings};
use quietude_test_support::{beeps, level_db, mix, pink_noise, resample, si_sdr_db, siren};

use crate::rig::*;

/// Made by `ProfileMaker` from 4 s of [`location`], and never rewritten.
const FORMAT_1: &[u8] = include_bytes!("../fixtures/profiles/format-1.quietude");

fn location(seconds: f32, seed: u64) -> Vec<f32> {
    at_level(&mix(&beeps(RATE, samples(seconds), 0.25), &pink_noise(RATE, samples(seconds), seed), 5.0), -35.0)
}

fn learnt_from(audio: Vec<f32>, name: &str) -> Result<Profile, TrainError> {
    let mut maker = ProfileMaker::new();
    maker.add(&Clip { rate: RATE, channels: vec![audio] }).unwrap();
    maker.finish(name)
}

#[test]
fn a_profile_of_format_1_opens_whole() {
    let profile = Profile::from_bytes(FORMAT_1).unwrap();
    assert!((profile.noise.patterns[0].period_s() - 0.25).abs() < 0.002);
    assert_eq!((profile.noise.beds.len(), profile.noise.atoms.len()), (1, 16));
    let dictionary = &profile.dictionaries[0];
    assert_eq!((&dictionary.name[..], dictionary.atoms.len(), dictionary.histograms.len()), ("Loading bay", 12, 60));
    assert_eq!(Profile::from_bytes(&profile.to_bytes()).unwrap(), profile);
}

#[test]
fn damaged_and_foreign_files_are_named() {
    let mut flipped = FORMAT_1.to_vec();
    *flipped.last_mut().unwrap() ^= 1;
    let error = |bytes: &[u8]| Profile::from_bytes(bytes).unwrap_err();
    assert!(matches!(error(&flipped), ModelError::Damaged(_)));
    assert!(matches!(error(&FORMAT_1[..FORMAT_1.len() / 2]), ModelError::Unreadable(_)));
    assert!(matches!(error(b""), ModelError::Unreadable(_)));
    assert_eq!(error(include_bytes!("../../models/guide.safetensors")), ModelError::Foreign("profile"));
    assert_eq!(error(&Library::shipped().rules.to_bytes()), ModelError::Foreign("profile"));
    assert_eq!(error(&Writer::default().finish("profile", 99, ())), ModelError::Version(99));
    for bad in [f32::NAN, -1.0, 1e30] {
        let mut profile = Profile::from_bytes(FORMAT_1).unwrap();
        profile.noise.beds[0][9] = bad;
        assert!(matches!(error(&profile.to_bytes()), ModelError::Damaged(_)), "{bad}");
    }
}

#[test]
fn a_kept_profile_cleans_from_the_first_frame_and_renders_alike_once_loaded() {
    let noise = at_level(&pink_noise(RATE, samples(4.0), 1), -40.0);
    for settings in Method::ALL.map(|method| Settings { reduction_db: 18.0, ..with(method) }) {
        let mut live = Live::new(RATE);
        assert!(!live.remote.keep(), "there is nothing to keep yet");
        live.play(&noise[samples(1.0)..], &settings);
        assert!(live.remote.keep());
        live.engine.reset();
        assert_eq!(live.remote.learnt().status, Status::Kept);
        let output = live.bounce(&noise, &settings);
        let (first, steady) = (drop_db(&noise, &output, span(0.0, 0.25)), drop_db(&noise, &output, span(2.0, 4.0)));
        assert!(first > steady - 3.0, "{:?}: {first} dB, then {steady} dB", settings.method);

        let profile = Arc::new(Profile::from_bytes(&live.remote.profile().to_bytes()).unwrap());
        let mut loaded = Live::new(RATE);
        loaded.remote.set_profile(profile.clone());
        assert!(loaded.bounce(&noise, &settings) == output);
        let options = Options { settings, stream: true, profile, stems: false };
        assert!(rendered(RATE, &noise, &options) == output);
        let faster = resample(&noise, RATE, 48_000);
        assert!(drop_db(&faster, &rendered(48_000, &faster, &options), 0..12_000) > steady - 3.0);

        live.remote.forget();
        live.engine.reset();
        assert!(live.bounce(&noise, &settings) == streamed(&noise, settings));
    }
}

#[test]
fn a_profile_learnt_from_noisy_dialogue_cleans_a_line_too_short_to_learn_from() {
    let clean = dialogue(RATE, 10.0).0;
    let noisy = mix(&clean, &siren(RATE, clean.len(), 0.9), 0.0);
    let profile = Arc::new(learnt_from(noisy[samples(2.0)..].to_vec(), "Street").unwrap());
    let (line, options) = (span(0.3, 1.8), Options { settings: unlimited(Method::Repeating), ..Options::default() });
    let score = |options: &Options| si_sdr_db(&clean[line.clone()], &rendered(RATE, &noisy[line.clone()], options));
    let (without, with) = (score(&options), score(&Options { profile, ..options }));
    assert!(with > without + 4.0, "from {without} to {with} dB");
}

#[test]
fn a_users_dictionary_is_matched_and_combined_beside_the_shipped_ones() {
    let dictionaries = learnt_from(location(8.0, 1), "Loading bay").unwrap().dictionaries;
    let clean = dialogue(RATE, 10.0).0;
    let noisy = added(&at_level(&clean, level_db(&location(1.0, 2))), &location(10.0, 2));
    for method in [Method::Matched, Method::Combined] {
        let mut live = Live::new(RATE);
        live.remote.set_profile(Arc::new(Profile { dictionaries: dictionaries.clone(), ..Profile::default() }));
        live.play(&noisy, &with(method));
        assert_eq!(live.remote.learnt().dictionaries[0].0, "Loading bay", "{method:?}");
        live.remote.forget();
        assert_eq!(live.remote.profile().dictionaries, dictionaries);
    }
}

#[test]
fn merging_replaces_by_name_and_refuses_too_many() {
    let mut profile = Profile::from_bytes(FORMAT_1).unwrap();
    let (before, one) = (profile.clone(), profile.dictionaries[0].clone());
    profile.merge(Profile { dictionaries: vec![one.clone()], ..Profile::default() }).unwrap();
    assert_eq!(profile, before);
    let many =
        (0..Profile::MAX_DICTIONARIES).map(|n| quietude::model::Dictionary { name: n.to_string(), ..one.clone() });
    assert!(matches!(
        profile.merge(Profile { dictionaries: many.collect(), ..Profile::default() }),
        Err(ModelError::TooLarge(_))
    ));
    assert_eq!(profile, before);
}

#[test]
fn silence_and_scraps_are_too_little_to_learn_from() {
    assert_eq!(learnt_from(vec![0.0; samples(5.0)], "x"), Err(TrainError::TooLittle));
    assert_eq!(learnt_from(location(0.2, 1), "x"), Err(TrainError::TooLittle));
}

#[test]
fn a_recording_that_ends_in_a_long_silence_is_learnt() {
    let profile = learnt_from([location(4.0, 1), vec![0.0; samples(9.0)]].concat(), "x").unwrap();
    assert!(profile.noise.atoms.iter().all(|atom| atom.iter().sum::<f32>() > 0.99) && !profile.noise.beds.is_empty());
}

#[test]
fn a_kept_pattern_survives_another_pattern_and_a_method_that_does_not_use_it() {
    let kept = Arc::new(Profile::from_bytes(FORMAT_1).unwrap());
    let other = mix(&siren(RATE, samples(5.0), 0.61), &pink_noise(RATE, samples(5.0), 3), 10.0);
    for method in Method::ALL {
        let mut live = Live::new(RATE);
        live.remote.set_profile(kept.clone());
        live.play(&other, &with(method));
        assert!(live.remote.keep());
        let noise = &live.remote.profile().noise;
        assert!(noise.patterns.contains(&kept.noise.patterns[0]) && !noise.atoms.is_empty(), "{method:?}");
        assert_eq!(noise.patterns.len(), if method.has(quietude::Layer::Repeating) { 2 } else { 1 }, "{method:?}");
    }
}

#[test]
fn a_profiles_bed_spares_a_line_that_is_all_voice() {
    let noise = at_level(&pink_noise(RATE, samples(4.0), 4), -50.0);
    let profile = Arc::new(learnt_from(noise.clone(), "Booth").unwrap());
    let vowel = at_level(&quietude_test_support::hum(RATE, samples(1.5), 180.0), -25.0);
    for (mode, options) in every_mode(with).filter(|(_, options)| options.settings.method != Method::Auto) {
        let output = rendered(RATE, &added(&vowel, &noise), &Options { profile: profile.clone(), ..options });
        let drop = drop_db(&vowel, &output, span(0.0, 1.5));
        assert!(drop < 3.0, "{mode}: {drop} dB");
    }
}
