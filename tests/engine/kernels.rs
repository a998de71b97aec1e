//! The SIMD kernels against plain references.

use fastrand::Rng;
use quietude::math::{PackedMatrix, add_dots, add_product, dot, exp, ln, sigmoid, sum, tanh};

fn random(rng: &mut Rng, count: usize) -> Vec<f32> {
    (0..count).map(|_| 2.0 * rng.f32() - 1.0).collect()
}

/// Checks that `got` is `before` plus the sum over `depth` of `term(row, column, k)`.
fn assert_sums(got: &[f32], before: &[f32], (width, depth): (usize, usize), term: impl Fn(usize, usize, usize) -> f32) {
    for (cell, (got, before)) in got.iter().zip(before).enumerate() {
        let want = f64::from(*before) + (0..depth).map(|k| f64::from(term(cell / width, cell % width, k))).sum::<f64>();
        assert!(
            (f64::from(*got) - want).abs() < 1e-4,
            "cell {cell} of width {width}, depth {depth}: {got}, not {want}"
        );
    }
}

#[test]
fn products_match_a_plain_loop_at_any_size() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let (rows, width, depth) = (rng.usize(1..11), rng.usize(1..300), rng.usize(1..70));
        let (a, b, before) = (random(rng, rows * depth), random(rng, depth * width), random(rng, rows * width));
        let mut out = before.clone();
        add_product(&mut out, &a, &b, width);
        assert_sums(&out, &before, (width, depth), |row, column, k| a[row * depth + k] * b[k * width + column]);
        out.clone_from(&before);
        add_dots(&mut out, &a, &b, depth);
        assert_sums(&out, &before, (width, depth), |row, column, k| a[row * depth + k] * b[column * depth + k]);
        assert_sums(&[sum(&b[..width])], &[0.0], (1, width), |_, _, k| b[k]);
        assert_sums(&[dot(&b[..width], &before[..width])], &[0.0], (1, width), |_, _, k| b[k] * before[k]);
    }
}

#[test]
fn a_packed_matrix_matches_a_plain_loop_on_overlapping_rows() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..50 {
        let (rows, outputs, inputs) = (rng.usize(1..11), 32 * rng.usize(1..10), rng.usize(1..70));
        let bits: Vec<u16> = random(rng, outputs * inputs).iter().map(|value| (value.to_bits() >> 16) as u16).collect();
        let stride = rng.usize(1..=inputs);
        let (input, before) = (random(rng, rows * stride + inputs), random(rng, rows * outputs));
        let mut out = before.clone();
        PackedMatrix::new(&bits, inputs).add_product(&mut out, &input, stride);
        assert_sums(&out, &before, (outputs, inputs), |row, column, k| {
            input[row * stride + k] * f32::from_bits(u32::from(bits[column * inputs + k]) << 16)
        });
    }
}

#[test]
fn elementary_functions_match_the_standard_library() {
    for x in (-7900..7900).map(|step| step as f32 / 100.0) {
        assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "exp({x})");
        assert!((ln(x.exp()) - x).abs() < 2e-5, "ln(exp({x}))");
        assert!((sigmoid(x) - 1.0 / (1.0 + (-x).exp())).abs() < 1e-5, "sigmoid({x})");
        assert!((tanh(x) - x.tanh()).abs() < 1e-5, "tanh({x})");
    }
    assert!([f32::NAN, f32::INFINITY, f32::NEG_INFINITY].into_iter().all(|x| exp(x).is_normal()));
}
