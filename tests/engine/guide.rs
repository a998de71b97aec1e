//! The port of the guide against the trainer's own results.

use std::sync::Arc;

use quietude::Method;
use quietude::dsp::{Analyser, BANDS, Bands};
use quietude::guide::{FEATURES, Features, Guide};
use quietude::model::Library;
use quietude::render::{Clip, Options, denoise_with};
use quietude::train::blank_rules;
use quietude_test_support::{peak_difference, si_sdr_db};
use safetensors::SafeTensors;

use crate::rig::unlimited;

fn reference(name: &str) -> Vec<f32> {
    let file = SafeTensors::deserialize(include_bytes!("../fixtures/guide/reference.safetensors")).unwrap();
    file.tensor(name).unwrap().data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

fn powers() -> Vec<Bands> {
    let (padded, mut analyser) =
        ([vec![0.0; 1440], reference("audio"), vec![0.0; 1920]].concat(), Analyser::new(48_000));
    padded.windows(1920).step_by(480).map(|window| analyser.band_power(window)).collect()
}

#[test]
fn the_features_are_the_trainers() {
    let (mut features, mut got) = (Features::default(), [[0.0; FEATURES]; BANDS]);
    let wanted = reference("features");
    assert!(wanted.len() >= 8 * BANDS * FEATURES);
    for (power, wanted) in powers().iter().zip(wanted.chunks(BANDS * FEATURES)) {
        features.next(power, &mut got);
        assert!(peak_difference(got.as_flattened(), wanted) < 5e-3);
    }
}

#[test]
fn the_live_logits_are_the_trainers() {
    let mut guide = Guide::default();
    let judge = |power| {
        guide.hear(power);
        guide.remember();
        guide.judge()
    };
    let got: Vec<f32> = powers().iter().flat_map(judge).collect();
    assert!(peak_difference(&got, &reference("logits")[..got.len()]) < 0.02);
}

#[test]
fn the_two_sided_logits_are_the_trainers() {
    let (got, wanted) = (Guide::two_sided(&powers()), reference("two_sided_logits"));
    assert!(got.len() > 100 && got.len() * BANDS == wanted.len(), "more than one block");
    assert!(peak_difference(got.as_flattened(), &wanted) < 0.02);
    assert!(Guide::two_sided(&[]).is_empty());
}

#[test]
fn the_guide_alone_gives_the_trainers_audio() {
    let library = Arc::new(Library { rules: blank_rules(), ..Library::clone(&Library::shipped()) });
    let options = Options { settings: unlimited(Method::Auto), stream: true, ..Options::default() };
    let output = denoise_with(&library, &Clip { rate: 48_000, channels: vec![reference("audio")] }, &options).unwrap();
    let agreement_db = si_sdr_db(&reference("output"), &output.channels[0]);
    assert!(agreement_db > 60.0, "{agreement_db} dB");
}
