//! Measures of level and likeness, summed in double precision.

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
}

/// The mean square in dB, where a constant 1.0 is 0 dB. Silence gives -300.
pub fn level_db(samples: &[f32]) -> f32 {
    (10.0 * (dot(samples, samples) / samples.len().max(1) as f64).max(1e-30).log10()) as f32
}

/// The scale-invariant signal-to-distortion ratio of `estimate` against the clean `reference`.
pub fn si_sdr_db(reference: &[f32], estimate: &[f32]) -> f32 {
    assert_eq!(reference.len(), estimate.len(), "signals differ in length");
    let power = dot(reference, reference);
    let scale = dot(reference, estimate) / power;
    let error: f64 = reference.iter().zip(estimate).map(|(&r, &e)| (f64::from(e) - scale * f64::from(r)).powi(2)).sum();
    (10.0 * (scale * scale * power / error.max(1e-30)).log10()) as f32
}

/// The largest difference between two signals. A NaN in either gives infinity.
pub fn peak_difference(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len(), "signals differ in length");
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).map(|d| if d.is_nan() { f32::INFINITY } else { d }).fold(0.0, f32::max)
}
