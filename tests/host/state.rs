//! Saved state: it comes back whole, replaces everything, and is harmless however it is damaged.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use quietude::model::Profile;
use quietude_clap_host::{Pass, Plugin};
use quietude_test_support::{level_db, pink_noise};
use serde_json::{Value, json};

use crate::studio::{
    Clip, RATE, SECOND, assert_identical, built, kept_profile, played, render, scene, state_bytes, state_json,
    state_with_profile,
};

/// Saved by the first release. It must never be edited or saved again; a new format gets a new file beside it.
const FORMAT_1: &str = include_str!("states/format1.json");

fn format_1() -> Value {
    serde_json::from_str(FORMAT_1).unwrap()
}

fn profile_in(state: &Value) -> Profile {
    Profile::from_bytes(&BASE64_STANDARD.decode(state["fields"]["profile"].as_str().unwrap()).unwrap()).unwrap()
}

fn state_keeping_pink_noise(plugin: &mut Plugin) -> Vec<u8> {
    state_with_profile(plugin, &kept_profile(&pink_noise(RATE, 4 * SECOND, 1)).to_bytes())
}

#[test]
fn a_state_of_format_1_opens_whole() {
    let studio = built();
    let mut plugin = studio.plugin(&[]);
    assert!(plugin.load(&state_bytes(&format_1())));

    let shown: Vec<_> = plugin.parameters().iter().take(17).map(|parameter| plugin.text(&parameter.name)).collect();
    let expected = "Combined, 0.45, 18.5 dB, Removed, Freeze, Off, On, \
                    150 %, 125 %, 75 %, 50 %, 25 %, 10 %, 20 %, 30 %, Repeating, 3";
    assert_eq!(shown.join(", "), expected);

    let saved = state_json(&plugin.save());
    assert_eq!(saved["fields"]["editor_size"], "[1000,640]");
    let profile = profile_in(&saved);
    assert!(profile == profile_in(&format_1()));
    assert_eq!((profile.noise.beds.len(), profile.noise.patterns.len(), profile.dictionaries.len()), (1, 1, 1));
}

#[test]
fn a_kept_profile_renders_the_same_whenever_it_is_loaded() {
    let studio = built();
    let input = vec![scene(RATE, 3, 2).1];
    let mut original = studio.plugin(&[("Method", "Combined"), ("Reduction", "30")]);
    let state = state_keeping_pink_noise(&mut original);
    assert!(original.load(&state));
    original.set_offline(true);
    let mut audio = original.activate(RATE, 1).unwrap();
    let expected = played(&mut audio, &input, &Pass::default());
    // Saved while it runs: what has been learnt since is not part of the project.
    let saved = original.save();
    assert_eq!(state_json(&saved), state_json(&state));
    original.deactivate(audio);

    let mut other_project = studio.plugin(&[("Method", "Matched"), ("Bypass", "On")]);
    let other_state = state_with_profile(&mut other_project, &kept_profile(&scene(RATE, 3, 9).1).to_bytes());
    for when in ["before activation", "after activation", "while playing, then reset", "while playing, then on"] {
        let mut plugin = studio.plugin(&[]);
        assert!(plugin.load(if when == "before activation" { &saved } else { &other_state }));
        plugin.set_offline(true);
        let mut audio = plugin.activate(RATE, 1).unwrap();
        if when.starts_with("while playing") {
            played(&mut audio, &input, &Pass::default());
        }
        assert!(when == "before activation" || plugin.load(&saved));
        if when == "while playing, then on" {
            played(&mut audio, &input, &Pass::default());
        }
        if when.starts_with("while playing") {
            audio.reset();
        }
        assert_identical(&played(&mut audio, &input, &Pass::default()), &expected, when);
        plugin.deactivate(audio);
    }
}

#[test]
fn a_kept_profile_cleans_the_first_quarter_second_at_any_rate() {
    let studio = built();
    let mut plugin = studio.plugin(&[("Method", "Repeating"), ("Reduction", "18")]);
    let state = state_keeping_pink_noise(&mut plugin);
    assert!(plugin.load(&state));
    for rate in [44_100, 48_000, 96_000] {
        let second = rate as usize;
        let input = vec![pink_noise(rate, 3 * second, 3)];
        let output = render(&mut plugin, rate, &input, &Pass::default());
        let reduction_db =
            |part: std::ops::Range<usize>| level_db(&input[0][part.clone()]) - level_db(&output[0][part]);
        let (start_db, steady_db) = (reduction_db(0..second / 4), reduction_db(2 * second..3 * second));
        assert!(steady_db > 12.0 && start_db > steady_db - 3.0, "{start_db} dB, then {steady_db} dB at {rate} Hz");
    }
}

#[test]
fn what_a_state_lacks_goes_back_to_its_default() {
    let studio = built();
    let mut plugin = studio.plugin(&[]);
    let new = plugin.save();
    assert!(plugin.load(&state_bytes(&format_1())));
    assert!(plugin.load(&state_bytes(&json!({ "params": {}, "fields": {} }))));
    assert_eq!(state_json(&plugin.save()), state_json(&new));
}

#[test]
fn values_out_of_range_or_of_the_wrong_type_are_mended() {
    let studio = built();
    let mut plugin = studio.plugin(&[]);
    let defaults = state_json(&plugin.save());
    for (id, value, mended) in [
        ("lambda", json!({ "f32": 1000.0 }), Some(json!({ "f32": 1.0 }))),
        ("reduction", json!({ "f32": -1000.0 }), Some(json!({ "f32": 0.0 }))),
        ("revision", json!({ "i32": -5 }), Some(json!({ "i32": 0 }))),
        ("band1", json!({ "f32": 1e300 }), None),
        ("steady", json!({ "string": "loud" }), None),
        ("method", json!({ "i32": 99 }), None),
        ("method", json!({ "string": "from a later release" }), None),
        ("solo", json!({ "i32": -1 }), None),
        ("link", json!({ "f32": 0.0 }), None),
        ("unknown", json!({ "bool": true }), None),
    ] {
        let mut state = format_1();
        state["params"][id] = value.clone();
        state["fields"]["editor_size"] = json!("[0,4000000000]");
        assert!(plugin.load(&state_bytes(&format_1())) && plugin.load(&state_bytes(&state)), "{id}: {value}");
        let saved = state_json(&plugin.save());
        assert_eq!(saved["params"][id], mended.unwrap_or(defaults["params"][id].clone()), "{id}: {value}");
        assert_eq!(saved["fields"]["editor_size"], Value::Null);
    }
}

#[test]
fn a_profile_that_cannot_be_read_is_not_used_and_not_lost() {
    let studio = built();
    let input = vec![scene(RATE, 2, 4).1];
    let mut plugin = studio.plugin(&[]);
    let without_profile = render(&mut plugin, RATE, &input, &Pass::default());
    let unreadable = state_with_profile(&mut plugin, b"a profile from a later release");
    let readable = state_keeping_pink_noise(&mut plugin);

    assert!(plugin.load(&readable) && plugin.load(&unreadable));
    assert_identical(&render(&mut plugin, RATE, &input, &Pass::default()), &without_profile, "the profile before it");
    assert_eq!(state_json(&plugin.save()), state_json(&unreadable));
    assert!(plugin.load(&readable));
    assert_eq!(state_json(&plugin.save()), state_json(&readable));
}

#[test]
fn a_truncated_state_is_refused_and_changes_nothing() {
    let studio = built();
    let mut plugin = studio.plugin(&[("Lambda", "0.9")]);
    let before = plugin.save();
    let whole = state_bytes(&format_1());
    for length in (0..12).chain((12..whole.len()).step_by(whole.len() / 10)) {
        assert!(!plugin.load(&whole[..length]), "{length} bytes");
    }
    assert!(!plugin.load(&[0xff; 64]));
    assert_eq!(plugin.save(), before);
}

#[test]
fn no_damage_to_a_profile_makes_the_output_loud() {
    let studio = built();
    let rate = 16_000;
    let input: Clip = vec![scene(rate, 2, 5).1];
    let profile = profile_in(&format_1()).to_bytes();
    let mut rng = fastrand::Rng::with_seed(6);
    for round in 0..48 {
        let mut plugin = studio.plugin(&[("Method", crate::studio::METHODS[round % 4]), ("Reduction", "Max")]);
        let mut damaged = profile.clone();
        let word = [f32::NAN, f32::INFINITY, f32::MAX, 1e12, 1e-42, 0.0, -1.0, rng.f32()][round / 4 % 8].to_le_bytes();
        // Counted from the end, where the numbers are aligned.
        let run = rng.usize(1..400);
        damaged
            .rchunks_exact_mut(4)
            .skip(rng.usize(..profile.len() / 4))
            .take(run)
            .for_each(|x| x.copy_from_slice(&word));
        let state = state_with_profile(&mut plugin, &damaged);
        assert!(plugin.load(&state));

        let output = render(&mut plugin, rate, &input, &Pass::default());
        let excess_db = level_db(&output[0]) - level_db(&input[0]);
        assert!(output[0].iter().all(|x| x.is_finite()) && excess_db < 0.1, "round {round}: {excess_db} dB louder");
    }
}
