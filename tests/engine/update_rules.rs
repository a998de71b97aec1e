//! Each multiplicative update lowers its cost, and finds what was planted.

use fastrand::Rng;
use ndarray::{Array2, aview2};
use quietude::learn::ltsv::variability;
use quietude::learn::matching::Match;
use quietude::learn::period::{pick_period, self_similarity};
use quietude::nmf::convolutive::{Shifts, Speech, Target, reconstruct_all, sparse_speech, update_speech};
use quietude::nmf::{Part, divergence, random_atoms, solve_step, update_atoms};
use realfft::RealFftPlanner;

const FRAMES: usize = 120;
const BINS: usize = 37;
const PERIOD: usize = 13;
const LAMBDA: f32 = 0.3;

fn random(rng: &mut Rng, rows: usize, columns: usize) -> Array2<f32> {
    Array2::from_shape_fn((rows, columns), |_| 0.05 + rng.f32().powi(3))
}

/// A pattern, and a spectrogram of it with loud sparse cells on top.
fn planted(rng: &mut Rng) -> (Array2<f32>, Array2<f32>) {
    let pattern = random(rng, PERIOD, BINS);
    let cell = |(frame, bin)| pattern[((frame + 5) % PERIOD, bin)] + if rng.f32() < 0.1 { 0.8 } else { 0.0 };
    (pattern.clone(), Array2::from_shape_fn((FRAMES, BINS), cell))
}

fn assert_falls(rule: &str, cost: &mut f64, next: f64) {
    assert!(next <= *cost * (1.0 + 1e-5), "{rule} raised the cost from {cost} to {next}");
    *cost = next;
}

fn sparse_cost(observed: &Array2<f32>, noise: &Array2<f32>, speech: &Array2<f32>) -> f64 {
    divergence(observed.as_slice().unwrap(), (noise + speech).as_slice().unwrap()) + f64::from(LAMBDA * speech.sum())
}

#[test]
fn the_printed_convolutive_updates_each_lower_the_cost() {
    let rng = &mut Rng::with_seed(1);
    let (observed, mut basis, mut speech) = (planted(rng).1, random(rng, PERIOD, BINS), random(rng, FRAMES, BINS));
    let mut shifts = Shifts { gains: random(rng, 1, FRAMES + PERIOD - 1).into_iter().collect(), period: PERIOD };
    let noise = |basis: &Array2<f32>, shifts: &Shifts| reconstruct_all(basis.view(), shifts, FRAMES);
    let first = sparse_cost(&observed, &noise(&basis, &shifts), &speech);
    let mut cost = first;
    for _ in 0..30 {
        let target = Target { observed: observed.view(), trust: None, speech: Speech::Given(speech.view()) };
        target.update_basis(basis.view_mut(), &shifts);
        assert_falls("eq. 3", &mut cost, sparse_cost(&observed, &noise(&basis, &shifts), &speech));
        target.update_gains(basis.view(), &mut shifts);
        assert_falls("eq. 4", &mut cost, sparse_cost(&observed, &noise(&basis, &shifts), &speech));
        update_speech(speech.view_mut(), observed.view(), noise(&basis, &shifts).view(), LAMBDA);
        assert_falls("eq. 5", &mut cost, sparse_cost(&observed, &noise(&basis, &shifts), &speech));
    }
    assert!(cost < 0.6 * first);
}

#[test]
fn the_closed_form_lowers_the_cost_and_recovers_a_planted_pattern() {
    let rng = &mut Rng::with_seed(2);
    let ((pattern, observed), mut basis) = (planted(rng), random(rng, PERIOD, BINS));
    let gains = (0..FRAMES + PERIOD - 1).map(|start| if (start + 6) % PERIOD == 0 { 1.0 } else { 1e-9 }).collect();
    let shifts = Shifts { gains, period: PERIOD };
    let target = Target { observed: observed.view(), trust: None, speech: Speech::Sparse(LAMBDA) };
    let mut cost = f64::MAX;
    for _ in 0..40 {
        target.update_basis(basis.view_mut(), &shifts);
        let noise = reconstruct_all(basis.view(), &shifts, FRAMES);
        let speech = ndarray::Zip::from(&observed).and(&noise).map_collect(|&y, &n| sparse_speech(y, n, LAMBDA));
        assert_falls("the clipped eq. 3", &mut cost, sparse_cost(&observed, &noise, &speech));
    }
    let error = (&basis - &pattern).mapv(f32::abs).sum() / pattern.sum();
    assert!(error < 0.06, "the pattern is off by {error}");
}

#[test]
fn a_planted_period_is_picked_and_not_a_multiple_of_it() {
    let observed = planted(&mut Rng::with_seed(3)).1;
    let similarity = self_similarity(observed.mapv(|cell| cell * cell).view(), 90, &mut RealFftPlanner::new());
    assert!((pick_period(&similarity, 2..=40).unwrap().frames - PERIOD as f32).abs() < 0.1);
}

#[test]
fn the_dictionary_updates_each_lower_the_cost() {
    const ATOMS: usize = 6;
    let rng = &mut Rng::with_seed(4);
    let observed = random(rng, FRAMES, ATOMS).dot(&random(rng, ATOMS, BINS));
    let (cells, mut atoms) = (observed.as_slice().unwrap(), random_atoms(observed.view(), ATOMS, rng));
    let mut activations = vec![1.0; FRAMES * ATOMS];
    // One step of the activations. It gives the cost before it, and the ratio.
    let step = |atoms: &[f32], activations: &mut [f32], penalty: f32| {
        let (mut model, mut ratio) = (vec![0.0; cells.len()], vec![0.0; cells.len()]);
        let mut parts = [Part { atoms, activations, penalty }];
        parts[0].add_to(&mut model, BINS);
        let cost = divergence(cells, &model) + f64::from(penalty * parts[0].activations.iter().sum::<f32>());
        solve_step(cells, &mut ratio, &mut parts, BINS, BINS);
        (cost, ratio)
    };
    let mut cost = f64::MAX;
    for _ in 0..20 {
        assert_falls("the activations' update", &mut cost, step(&atoms, &mut activations, LAMBDA).0);
    }
    let first = step(&atoms, &mut activations, 0.0).0;
    cost = first;
    for _ in 0..100 {
        let before = activations.clone();
        let (next, ratio) = step(&atoms, &mut activations, 0.0);
        assert_falls("the joint update", &mut cost, next);
        update_atoms(&mut atoms, aview2(before.as_chunks::<ATOMS>().0), &ratio);
    }
    assert!(cost < 0.2 * first, "from {first} to {cost}");
}

#[test]
fn ltsv_is_the_variance_of_each_bands_entropy() {
    // One band is even over the 30 frames and the other is one spike, so their entropies are ln 30 and 0.
    let power = Array2::from_shape_fn((30, 2), |(frame, band)| f32::from(band == 0 || frame == 7));
    let values = variability(power.view());
    assert_eq!(values.len(), 1);
    assert!((values[0] - (30f32.ln() / 2.0).powi(2)).abs() < 1e-3);
}

#[test]
fn a_match_changes_only_after_a_clear_lead_twice_running() {
    let mut matched = Match::default();
    let mut hear = |votes: [usize; 2]| {
        matched.hear(&votes);
        matched.chosen().unwrap()
    };
    assert_eq!(
        [[20, 10], [14, 16], [14, 16], [5, 25], [20, 10], [5, 25], [5, 25]].map(&mut hear),
        [0, 0, 0, 0, 0, 0, 1]
    );
}
