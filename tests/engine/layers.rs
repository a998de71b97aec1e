//! The split of what is removed into steady, repeating and other noise.

use quietude::render::{Clip, Options, render};
use quietude::{Layer, Method, Settings};
use quietude_test_support::{beeps, level_db, peak_difference, pink_noise};

use crate::rig::*;

/// Speech that ends after 10 s, over a bed and beeps that go on to 16 s. The beeps fill the first 0.32 s of each 0.8 s.
fn scene() -> (Vec<f32>, Vec<f32>) {
    let speech = [dialogue(RATE, 10.0).0, vec![0.0; samples(6.0)]].concat();
    let level = level_db(&speech);
    let bed = at_level(&pink_noise(RATE, speech.len(), 1), level - 18.0);
    (added(&added(&speech, &bed), &at_level(&beeps(RATE, speech.len(), 0.8), level)), bed)
}

#[test]
fn keeping_the_steady_layer_leaves_even_room_tone_where_a_loud_noise_was() {
    let (input, bed) = scene();
    for stream in [true, false] {
        let settings = Settings { layer_percent: [0.0, 100.0, 100.0], ..unlimited(Method::Auto) };
        let output = rendered(RATE, &input, &Options { settings, stream, ..Options::default() });
        for start in (0..19).map(|step| 12.0 + 0.2 * step as f32) {
            let difference = drop_db(&bed, &output, span(start, start + 0.2));
            assert!(difference.abs() < 3.0, "the room tone is {difference} dB down at {start} s");
        }
    }
}

#[test]
fn keeping_the_repeating_layer_takes_only_the_bed() {
    let (input, _) = scene();
    for stream in [true, false] {
        let settings = Settings { layer_percent: [100.0, 0.0, 100.0], ..unlimited(Method::Auto) };
        let output = rendered(RATE, &input, &Options { settings, stream, ..Options::default() });
        let (beep, gap) = (drop_db(&input, &output, span(14.45, 14.68)), drop_db(&input, &output, span(14.8, 15.12)));
        assert!(beep < 1.0 && gap > 10.0, "the beep fell by {beep} dB and the bed by {gap} dB");
    }
}

#[test]
fn the_layers_sum_to_what_is_removed_and_solo_plays_one() {
    let input = scene().0[..samples(6.0)].to_vec();
    let clip = Clip { rate: RATE, channels: vec![input.clone()] };
    for (mode, options) in every_mode(with) {
        let (mut voice, mut layers) = (Vec::new(), [Vec::new(), Vec::new(), Vec::new()]);
        render(&clip, &Options { stems: true, ..options.clone() }, &mut |block| {
            voice.extend(
                input[block.start as usize..].iter().zip(&block.removed[0]).map(|(input, removed)| input - removed),
            );
            layers.iter_mut().zip(block.layers.as_ref().unwrap()).for_each(|(all, more)| all.extend(&more[0]));
            Ok(())
        })
        .unwrap();
        assert!(voice == rendered(RATE, &input, &options), "{mode}: asking for stems changed the voice");
        assert!(peak_difference(&layers.iter().fold(voice, |sum, layer| added(&sum, layer)), &input) < 1e-6, "{mode}");
        for layer in Layer::ALL {
            assert_eq!(
                level_db(&layers[layer as usize]) > -100.0,
                options.settings.method.has(layer),
                "{mode}, {layer:?}"
            );
        }
        let solo = Options { settings: Settings { solo: Some(Layer::Steady), ..options.settings }, ..options };
        assert!(peak_difference(&rendered(RATE, &input, &solo), &layers[0]) < 1e-6, "{mode}");
    }
}
