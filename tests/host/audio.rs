//! What comes out of the plugin: cleaner speech, in sync, at any rate and width, without clicks.

use quietude_clap_host::Pass;
use quietude_test_support::{hum, level_db, peak_difference, pink_noise, si_sdr_db, white_noise};

use crate::studio::{Clip, METHODS, RATE, SECOND, assert_identical, built, played, render, scene};

#[test]
fn recorded_speech_is_denoised_while_method_and_lambda_are_automated() {
    let studio = built();
    let (clean, noisy) = scene(RATE, 10, 1);
    let mut plugin = studio.plugin(&[]);
    let input = vec![noisy.clone()];
    let still = render(&mut plugin, RATE, &input, &Pass::default());

    let mut changes = Vec::new();
    for step in 0..100 {
        let at = step * SECOND / 10 + 7;
        changes.push(plugin.change(at, "Method", METHODS[step / 15 % 4]));
        changes.push(plugin.change(at, "Lambda", &(0.35 + 0.15 * (step as f32 / 5.0).sin()).to_string()));
    }
    let output = render(&mut plugin, RATE, &input, &Pass { changes: &changes, ..Pass::default() });

    let gain_db = si_sdr_db(&clean, &output[0]) - si_sdr_db(&clean, &noisy);
    assert!(gain_db > 3.0, "gained {gain_db} dB");
    assert!(si_sdr_db(&still[0], &output[0]) < 40.0, "the automation did nothing");
}

#[test]
fn the_measured_delay_is_the_reported_latency_and_tail() {
    let studio = built();
    for rate in [8_000, 11_025, 44_100, 48_000, 48_048, 96_000, 192_000] {
        for untouched in [("Reduction", "0"), ("Bypass", "On")] {
            let mut plugin = studio.plugin(&[untouched]);
            let mut audio = plugin.activate(rate, 1).unwrap();
            let mut input = white_noise(rate as usize, 2);
            input[100] = 1.0;
            let output = played(&mut audio, &vec![input.clone()], &Pass::default()).remove(0);

            let delay = (0..output.len()).max_by(|a, b| output[*a].total_cmp(&output[*b])).unwrap() - 100;
            assert_eq!((plugin.latency(), audio.tail()), (delay, Some(delay)), "{untouched:?} at {rate} Hz");
            assert!(delay <= rate as usize / 25, "{delay} samples at {rate} Hz");
            let residue = peak_difference(&output[delay..], &input[..input.len() - delay]);
            assert!(residue < 1e-6, "{untouched:?} at {rate} Hz leaves {residue}");
            plugin.deactivate(audio);
        }
    }
}

#[test]
fn at_a_rate_out_of_range_audio_passes_through() {
    let studio = built();
    let mut plugin = studio.plugin(&[]);
    let input = vec![white_noise(10_000, 3)];
    render(&mut plugin, RATE, &input, &Pass::default());
    for rate in [4_000, 768_000] {
        assert_identical(&render(&mut plugin, rate, &input, &Pass::default()), &input, "passed through");
    }
}

#[test]
fn every_width_up_to_eight_works_linked_and_independent() {
    let studio = built();
    let rate = 16_000;
    let (clean, _) = scene(rate, 4, 0);
    let microphones: Clip = (0..8).map(|seed| scene(rate, 4, seed).1).collect();
    let mut independent = studio.plugin(&[("Link", "Off")]);
    let mut linked = studio.plugin(&[]);
    let mut mono =
        |channel: &Vec<f32>| render(&mut independent, rate, &vec![channel.clone()], &Pass::default()).remove(0);
    let each_alone: Clip = microphones.iter().map(&mut mono).collect();

    for width in 1..=8 {
        let output = render(&mut independent, rate, &microphones[..width].to_vec(), &Pass::default());
        assert_identical(&output, &each_alone[..width].to_vec(), &format!("{width} independent channels"));

        // One source, panned: a shared mask keeps the ratio between the channels.
        let pan = |channel: usize| (-0.5_f32).powi(channel as i32);
        let panned = (0..width).map(|channel| microphones[0].iter().map(|x| x * pan(channel)).collect()).collect();
        let output = render(&mut linked, rate, &panned, &Pass::default());
        assert!(si_sdr_db(&clean, &output[0]) > si_sdr_db(&clean, &microphones[0]) + 3.0, "{width} linked channels");
        for (channel, samples) in output.iter().enumerate() {
            let unpanned: Vec<f32> = samples.iter().map(|x| x / pan(channel)).collect();
            assert!(peak_difference(&unpanned, &output[0]) < 1e-4, "channel {channel} of {width} moved");
        }
    }
}

#[test]
fn what_is_removed_and_the_output_sum_to_the_input() {
    let studio = built();
    let input = vec![scene(RATE, 3, 4).1];
    let [output, removed] = ["Output", "Removed"]
        .map(|listen| render(&mut studio.plugin(&[("Listen", listen)]), RATE, &input, &Pass::default()).remove(0));
    let sum: Vec<f32> = output.iter().zip(&removed).map(|(output, removed)| output + removed).collect();
    assert!(peak_difference(&sum, &input[0]) < 1e-6);
    assert!(level_db(&removed) > level_db(&input[0]) - 10.0);
}

#[test]
fn no_parameter_clicks_when_it_jumps() {
    let studio = built();
    let mut plugin = studio.plugin(&[]);
    // Hum has almost nothing at high frequencies, so a step in its gain stands out in the second difference.
    let input: Clip = [50.0, 60.0].iter().map(|hz| hum(RATE, 9 * SECOND, *hz)).collect();
    let parameters = plugin.parameters().into_iter().filter(|parameter| parameter.automatable);
    let mut changes = Vec::new();
    for parameter in parameters {
        let original = plugin.text(&parameter.name);
        for value in [Some(parameter.max), Some(0.0), None] {
            let mut change = plugin.change(2 * SECOND + changes.len() * 6_007, &parameter.name, &original);
            change.value = value.unwrap_or(change.value);
            changes.push(change);
        }
    }
    let output = render(&mut plugin, RATE, &input, &Pass { changes: &changes, ..Pass::default() });

    let sharpest = |samples: &[f32]| samples.windows(3).map(|x| (x[0] - 2.0 * x[1] + x[2]).abs()).fold(0.0, f32::max);
    for change in &changes {
        let after = change.at_sample - SECOND / 25..change.at_sample + SECOND / 12;
        let ratio = sharpest(&output[0][after]) / sharpest(&input[0]);
        assert!(ratio < 3.0, "{change:?} makes an edge {ratio} times sharper than any in the input");
    }
}

#[test]
fn a_new_instance_cleans_with_no_action_and_a_seek_does_not_lose_the_model() {
    let studio = built();
    let mut plugin = studio.plugin(&[("Method", "Repeating")]);
    plugin.set_offline(true);
    let mut audio = plugin.activate(RATE, 1).unwrap();
    let noise = |seconds, seed| vec![pink_noise(RATE, seconds * SECOND, seed)];
    let reduction_db =
        |input: &Clip, output: &Clip, from: usize| level_db(&input[0]) - level_db(&output[0][from..from + SECOND / 4]);

    let first = noise(4, 5);
    let settled_db = reduction_db(&first, &played(&mut audio, &first, &Pass::default()), 3 * SECOND);
    assert!(settled_db > 10.0, "{settled_db} dB");

    let elsewhere = noise(1, 6);
    let output = played(&mut audio, &elsewhere, &Pass { position: Some(600 * RATE as i64), ..Pass::default() });
    let after_seek_db = reduction_db(&elsewhere, &output, plugin.latency());
    assert!(after_seek_db > settled_db - 3.0, "{after_seek_db} dB after the seek, {settled_db} dB before");
    plugin.deactivate(audio);
}

#[test]
fn a_looped_line_is_not_worn_away_because_the_timeline_reaches_the_engine() {
    let studio = built();
    let (clean, noisy) = scene(RATE, 3, 7);
    let line = |samples: &[f32]| samples[SECOND..2 * SECOND + SECOND / 2].to_vec();
    let (clean, input) = (line(&clean), vec![line(&noisy)]);
    let mut plugin = studio.plugin(&[("Method", "Repeating")]);
    plugin.set_offline(true);
    let mut audio = plugin.activate(RATE, 1).unwrap();
    let latency = plugin.latency();
    // Automation splits blocks, and must not look like jumps of the timeline.
    let changes: Vec<_> = (0..40).map(|step| plugin.change(step * 1_777, "Reduction", "24")).collect();
    let mut score = || {
        let output = played(&mut audio, &input, &Pass { changes: &changes, ..Pass::default() }).remove(0);
        si_sdr_db(&clean[..clean.len() - latency], &output[latency..])
    };
    let scores: Vec<f32> = (0..12).map(|_| score()).collect();
    assert!(scores[11] > scores[1] - 1.0, "{scores:?}");
}
