//! The hottest kernels on one core, against the least time that its arithmetic and its caches allow.

use std::hint::black_box;

use anyhow::Result;
use fearless_simd::{Level, dispatch, prelude::*};
use quietude::dsp::BANDS;
use quietude::math::{PackedMatrix, add_dots, add_product};
use quietude_test_support::white_noise;

use crate::Bench;
use crate::machine::cpu_s;
use crate::table::Target;

/// Independent sums, enough to hide the latency of each unit.
const CHAINS: usize = 12;
/// The guide's full-band matrices hold this many weights for each of 256 inputs.
const GUIDE_OUTPUTS: usize = 3584;

/// The least CPU time for one call, from batches of at least 10 ms.
fn call_s(mut call: impl FnMut()) -> f64 {
    let mut batch_s = |calls: usize| cpu_s(|| (0..calls).for_each(|_| call()));
    let mut calls = 1;
    while batch_s(calls) < 0.01 {
        calls *= 2;
    }
    (0..10).map(|_| batch_s(calls)).fold(f64::INFINITY, f64::min) / calls as f64
}

#[inline(always)]
fn multiply_adds<S: Simd>(simd: S, steps: usize) -> usize {
    let mut totals = black_box([S::f32s::splat(simd, 1.0); CHAINS]);
    let [scale, step] = black_box([S::f32s::splat(simd, 0.5); 2]);
    for _ in 0..steps {
        for total in &mut totals {
            *total = scale.mul_add(step, *total);
        }
    }
    black_box(totals.map(|total| total.reduce_sum()));
    steps * CHAINS * S::f32s::LEN
}

#[inline(always)]
fn read_all<S: Simd>(simd: S, values: &[f32]) {
    let mut totals = [S::f32s::splat(simd, 0.0); CHAINS];
    for chunk in values.chunks_exact(CHAINS * S::f32s::LEN) {
        for (total, values) in totals.iter_mut().zip(chunk.chunks_exact(S::f32s::LEN)) {
            *total += S::f32s::from_slice(simd, values);
        }
    }
    black_box(totals.map(|total| total.reduce_sum()));
}

fn peak_flops() -> f64 {
    let mut count = 0;
    let time_s = call_s(|| count = dispatch!(Level::new(), simd => multiply_adds(simd, black_box(10_000))));
    2.0 * count as f64 / time_s
}

/// The time to read this many bytes from whichever cache holds them.
fn read_s(bytes: usize) -> f64 {
    let values = vec![1.0f32; bytes / 4 + 16];
    let values = &values[values.as_ptr().align_offset(64)..][..bytes / 4];
    call_s(|| dispatch!(Level::new(), simd => read_all(simd, black_box(values))))
}

/// A product of `rows` by `depth` and `depth` by `columns` values.
struct Timing {
    shape: [usize; 3],
    weight_bytes: usize,
    time_s: f64,
}

fn packed(shape @ [rows, depth, columns]: [usize; 3]) -> Timing {
    let weights: Vec<u16> =
        white_noise(depth * columns, 1).iter().map(|value| (value.to_bits() >> 16) as u16).collect();
    let (matrix, input) = (PackedMatrix::new(&weights, depth), white_noise(rows * depth, 2));
    let mut out = vec![0.0; rows * columns];
    Timing { shape, weight_bytes: 2, time_s: call_s(|| matrix.add_product(black_box(&mut out), &input, depth)) }
}

type Kernel = fn(&mut [f32], &[f32], &[f32], usize);

fn plain(kernel: Kernel, shape @ [rows, depth, columns]: [usize; 3]) -> Timing {
    let (a, b) = (white_noise(rows * depth, 1), white_noise(depth * columns, 2));
    let mut out = vec![0.0; rows * columns];
    Timing { shape, weight_bytes: 4, time_s: call_s(|| kernel(black_box(&mut out), &a, &b, BANDS)) }
}

pub fn run(bench: &Bench) -> Result<()> {
    let (table, flops, guide_bytes) = (&bench.table, peak_flops(), 2 * 256 * GUIDE_OUTPUTS);
    table.heading("One core's limits, and each kernel's speed in percent of the one that binds it");
    table.single("GFLOP/s of multiply-adds", 1e-9 * flops, Target::None);
    table.single(
        "GB/s from a buffer of the guide's size",
        1e-9 * guide_bytes as f64 / read_s(guide_bytes),
        Target::None,
    );
    for (name, Timing { shape: [rows, depth, columns], weight_bytes, time_s }) in [
        ("Guide, full-band layers, live", packed([1, 256, GUIDE_OUTPUTS])),
        ("Guide, full-band layers, batched", packed([80, 256, GUIDE_OUTPUTS])),
        ("Guide, convolutions", packed([32, 128, 32])),
        ("Guide, each band's LSTM", packed([16, 32, 128])),
        ("Auto's gain rule", plain(add_product, [24, 24, BANDS])),
        ("One frame from atoms", plain(add_product, [1, 64, BANDS])),
        ("One frame against atoms", plain(add_dots, [1, BANDS, 64])),
        ("Learner, frames from atoms", plain(add_product, [64, 96, BANDS])),
        ("Learner, frames against atoms", plain(add_dots, [64, BANDS, 96])),
    ] {
        let arithmetic_s = (2 * rows * depth * columns) as f64 / flops;
        let memory_s = read_s(weight_bytes * depth * columns);
        let limit = if memory_s > arithmetic_s { "memory" } else { "arithmetic" };
        let name = format!("{name} ({rows} × {depth} × {columns}): {limit}");
        table.single(&name, 100.0 * arithmetic_s.max(memory_s) / time_s, Target::None);
    }
    Ok(())
}
