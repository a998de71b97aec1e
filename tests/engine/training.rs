//! Training, on a corpus of four small recordings.

use std::sync::{Arc, Mutex};

use quietude::Method;
use quietude::model::{Dictionaries, Library};
use quietude::render::Clip;
use quietude::train::{Recording, TrainError, blank_rules, mixtures, train_dictionaries, train_rule};
use quietude_test_support::{hum, pink_noise};

use crate::rig::*;

fn corpus() -> Vec<Recording> {
    let recording = |path: &str, sex, samples: &[f32]| {
        let clip = Clip { rate: RATE, channels: vec![samples.to_vec()] };
        Recording { path: path.into(), speech: path.starts_with("speech"), sex, clip }
    };
    let speech = dialogue(RATE, 6.0).0;
    vec![
        recording("speech/a/first", Some('M'), &speech[..samples(3.0)]),
        recording("speech/a/second", Some('F'), &speech[samples(3.0)..]),
        recording("noise/a/rain", None, &pink_noise(RATE, samples(3.0), 1)),
        recording("noise/a/hum", None, &hum(RATE, samples(3.0), 100.0)),
    ]
}

#[test]
fn dictionaries_take_the_shape_of_their_noise() {
    let (dictionaries, _) = train_dictionaries(&corpus(), &|_, _| {}).unwrap();
    let Dictionaries { noises, .. } = Dictionaries::from_bytes(&dictionaries.to_bytes()).unwrap();
    assert_eq!(noises.iter().map(|noise| &noise.name[..]).collect::<Vec<_>>(), ["Rain", "Machine"]);
    // Band 8 holds the hum's second harmonic, and band 10 lies between two.
    let contrast = |noise: usize| {
        noises[noise].atoms.iter().map(|atom| atom[8]).sum::<f32>()
            / noises[noise].atoms.iter().map(|atom| atom[10]).sum::<f32>()
    };
    assert!(contrast(0) < 2.0 && contrast(1) > 3.0, "{} and {}", contrast(0), contrast(1));
    assert_eq!(train_dictionaries(&corpus()[1..], &|_, _| {}).err(), Some(TrainError::Lacking("speech marked M")));
}

#[test]
fn fitting_a_rule_lowers_its_loss_and_does_not_depend_on_the_threads() {
    let library = Arc::new(Library { rules: blank_rules(), ..Library::clone(&Library::shipped()) });
    let mixtures = mixtures(&corpus(), 0..3);
    for (method, is_live) in [(Method::Auto, true), (Method::Combined, false)] {
        let [one, three] = [1, 3].map(|threads| {
            let losses = Mutex::new(Vec::new());
            let note = |stage: &str, _| losses.lock().unwrap().extend(stage.rsplit(' ').next().unwrap().parse::<f32>());
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let rule = pool.install(|| train_rule(&library, method, is_live, &mixtures, &note));
            let losses = losses.into_inner().unwrap();
            assert!(losses[losses.len() - 1] < losses[0], "{method:?}: {losses:?}");
            rule
        });
        assert!(one.weights() == three.weights(), "{method:?}");
    }
}
