//! What each parameter does, and that none of them clicks.

use std::f32::consts::TAU;

use quietude::dsp::Analyser;
use quietude::engine::{Status, latency_samples};
use quietude::{Layer, Learn, Listen, Method, Settings};
use quietude_test_support::{level_db, pink_noise, white_noise};

use crate::rig::*;

#[test]
fn a_higher_lambda_removes_more_within_a_few_hops() {
    let noisy = dialogue(RATE, 3.2).1;
    let (before, after) = noisy.split_at(samples(3.0));
    for method in Method::ALL {
        let levels = [0.0, 0.3, 0.6, 1.0].map(|lambda| {
            let (mut live, settings) = (Live::new(RATE), Settings { listen: Listen::Removed, ..unlimited(method) });
            live.play(before, &settings);
            level_db(&live.play(after, &Settings { lambda, ..settings })[span(0.03, 0.06)])
        });
        assert!(levels.is_sorted_by(|a, b| a + 0.05 < *b), "{method:?} removed {levels:?} dB");
    }
}

#[test]
fn pauses_fall_by_the_reduction_that_was_asked_for_and_keep_their_colour() {
    let clean = dialogue(RATE, 3.0).0;
    let noise = at_level(&pink_noise(RATE, samples(6.0), 2), level_db(&clean) - 10.0);
    let noisy = added(&[clean, vec![0.0; samples(3.0)]].concat(), &noise);
    let octaves_db = |signal: &[f32]| {
        let mut analyser = Analyser::new(RATE);
        let frames: Vec<_> =
            signal[span(4.0, 5.9)].chunks_exact(640).map(|window| analyser.band_power(window)).collect();
        [4, 8, 16, 32, 64, 128]
            .map(|k| 10.0 * frames.iter().flat_map(|power| &power[k..(2 * k).min(220)]).sum::<f32>().log10())
    };
    for reduction_db in [6.0, 12.0, 18.0] {
        for (mode, options) in every_mode(|method| Settings { reduction_db, ..with(method) }) {
            let output = rendered(RATE, &noisy, &options);
            let drops: Vec<f32> = octaves_db(&noisy).iter().zip(octaves_db(&output)).map(|(a, b)| a - b).collect();
            assert!(
                drops.iter().all(|drop| (drop - reduction_db).abs() < 1.5),
                "{mode}: {drops:?} for {reduction_db} dB"
            );
        }
    }
}

#[test]
fn a_band_at_zero_percent_is_spared() {
    let noise = scaled(&white_noise(samples(3.0), 3), 0.1);
    let output = streamed(&noise, Settings { band_percent: [0.0, 0.0, 100.0, 100.0, 100.0], ..Settings::DEFAULT });
    let [input, output] = [&noise, &output].map(|signal| Analyser::new(RATE).band_power(&signal[samples(2.0)..]));
    let drop_db = |bands: std::ops::Range<usize>| {
        10.0 * (input[bands.clone()].iter().sum::<f32>() / output[bands].iter().sum::<f32>()).log10()
    };
    assert!(drop_db(2..12).abs() < 0.3);
    assert!((drop_db(60..200) - Settings::DEFAULT.reduction_db).abs() < 1.5);
}

#[test]
fn no_setting_clicks_when_it_jumps() {
    // A click is broadband. A low tone's second difference is tiny, so any click stands out of it.
    let tone: Vec<f32> = (0..samples(4.0)).map(|n| 0.5 * (TAU * (n % 160) as f32 / 160.0).sin()).collect();
    let roughness = |signal: &[f32]| signal.windows(3).map(|x| (x[0] - 2.0 * x[1] + x[2]).abs()).fold(0.0, f32::max);
    let base = unlimited(Method::Repeating);
    let jumps = [
        Settings { bypass: true, ..base },
        Settings { listen: Listen::Removed, ..base },
        Settings { solo: Some(Layer::Steady), ..base },
        Settings { reduction_db: 0.0, ..base },
        Settings { lambda: 0.0, ..base },
        Settings { link: false, ..base },
        Settings { learn: Learn::Freeze, ..base },
        unlimited(Method::Auto),
        unlimited(Method::Matched),
    ];
    let mut live = Live::new(RATE);
    live.play(&tone, &base);
    let settings = jumps.iter().flat_map(|jump| [jump, &base]);
    let output: Vec<f32> =
        tone.chunks(3333).zip(settings).flat_map(|(block, settings)| live.play(block, settings)).collect();
    assert!(level_db(&output) > -25.0, "bypass and listening let the tone through");
    assert!(roughness(&output) < 0.005, "{}, where the tone has {}", roughness(&output), roughness(&tone));
}

#[test]
fn freeze_holds_the_model_and_still_learns_a_first_one() {
    let (quiet, loud) = (scaled(&pink_noise(RATE, samples(4.0), 4), 0.01), scaled(&white_noise(samples(5.0), 5), 0.3));
    let (mut live, frozen) = (Live::new(RATE), Settings { learn: Learn::Freeze, ..with(Method::Repeating) });
    let output = live.play(&quiet, &frozen);
    assert!(drop_db(&quiet, &output, span(3.0, 4.0)) > 12.0);
    let held = live.remote.learnt();
    assert_eq!(held.status, Status::Frozen);
    live.play(&loud, &frozen);
    assert_eq!(live.remote.learnt().noise, held.noise);
    live.play(&loud, &with(Method::Repeating));
    assert!(live.remote.learnt().noise.beds[0][100] > 10.0 * held.noise.beds[0][100]);
}

#[test]
fn impossible_settings_are_brought_into_range() {
    let noisy = dialogue(RATE, 1.0).1;
    let wild = Settings { lambda: f32::NAN, reduction_db: f32::INFINITY, layer_percent: [1e9; 3], ..Settings::DEFAULT };
    let output = Live::new(RATE).play(&noisy, &wild);
    assert!(output == Live::new(RATE).play(&noisy, &unlimited(Method::Auto)));
    assert!(output[..latency_samples(RATE) / 4].iter().all(|&sample| sample == 0.0));
}
