//! Products of row-major `f32` matrices of any size, into the caller's buffer.

use fearless_simd::{Level, dispatch, prelude::*};

/// Rows that share each load of the other operand.
const TILE_ROWS: usize = 4;

/// The sum of `values`.
pub fn sum(values: &[f32]) -> f32 {
    dispatch!(Level::new(), simd => sum_with(simd, values))
}

#[inline(always)]
fn sum_with<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let chunks = values.chunks_exact(S::f32s::LEN);
    let tail: f32 = chunks.remainder().iter().sum();
    let mut total = S::f32s::splat(simd, 0.0);
    for chunk in chunks {
        total += S::f32s::from_slice(simd, chunk);
    }
    total.reduce_sum() + tail
}

/// The inner product of two slices of one length.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    dispatch!(Level::new(), simd => dot_tile::<_, 1, 1>(simd, [a], [b], a.len())[0][0])
}

/// `out += a · bᵀ`, where the rows of `a` and of `b` are `width` long.
pub fn add_dots(out: &mut [f32], a: &[f32], b: &[f32], width: usize) {
    let columns = b.len() / width;
    if columns == 0 {
        return;
    }
    dispatch!(Level::new(), simd => {
        let paired = a.len() / width / 2 * 2;
        for row in (0..paired).step_by(2) {
            dot_rows::<_, 2>(simd, &mut out[row * columns..], &a[row * width..], b, width);
        }
        if paired * width < a.len() {
            dot_rows::<_, 1>(simd, &mut out[paired * columns..], &a[paired * width..], b, width);
        }
    });
}

#[inline(always)]
pub(super) fn rows_of<T, const R: usize>(matrix: &[T], stride: usize, width: usize) -> [&[T]; R] {
    let mut rows = [&matrix[..width]; R];
    for (r, row) in rows.iter_mut().enumerate() {
        *row = &matrix[r * stride..][..width];
    }
    rows
}

#[inline(always)]
fn dot_rows<S: Simd, const R: usize>(simd: S, out: &mut [f32], a: &[f32], b: &[f32], width: usize) {
    let (a, columns) = (rows_of::<_, R>(a, width, width), b.len() / width);
    let tiled = columns / TILE_ROWS * TILE_ROWS;
    for column in (0..tiled).step_by(TILE_ROWS) {
        let dots = dot_tile(simd, a, rows_of::<_, TILE_ROWS>(&b[column * width..], width, width), width);
        for (r, dots) in dots.iter().enumerate() {
            for (out, dot) in out[r * columns + column..][..TILE_ROWS].iter_mut().zip(dots) {
                *out += dot;
            }
        }
    }
    for column in tiled..columns {
        for (r, [dot]) in dot_tile(simd, a, [&b[column * width..]], width).into_iter().enumerate() {
            out[r * columns + column] += dot;
        }
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "fixed bounds keep the tile in registers")]
fn dot_tile<S: Simd, const R: usize, const C: usize>(
    simd: S,
    a: [&[f32]; R],
    b: [&[f32]; C],
    width: usize,
) -> [[f32; C]; R] {
    let lanes = S::f32s::LEN;
    let mut totals = [[S::f32s::splat(simd, 0.0); C]; R];
    let mut k = 0;
    while k < width && lanes <= width - k {
        for c in 0..C {
            let right = S::f32s::from_slice(simd, &b[c][..width][k..][..lanes]);
            for r in 0..R {
                totals[r][c] = S::f32s::from_slice(simd, &a[r][..width][k..][..lanes]).mul_add(right, totals[r][c]);
            }
        }
        k += lanes;
    }
    let mut dots = [[0.0; C]; R];
    for r in 0..R {
        for c in 0..C {
            dots[r][c] = totals[r][c].reduce_sum();
            for k in k..width {
                dots[r][c] += a[r][k] * b[c][k];
            }
        }
    }
    dots
}

/// `out += a · b`, where the rows of `out` and of `b` are `width` long.
pub fn add_product(out: &mut [f32], a: &[f32], b: &[f32], width: usize) {
    let depth = b.len() / width;
    if depth == 0 {
        return;
    }
    dispatch!(Level::new(), simd => {
        let (rows, tiled) = (out.len() / width, out.len() / width / TILE_ROWS * TILE_ROWS);
        for row in (0..tiled).step_by(TILE_ROWS) {
            product_rows::<_, TILE_ROWS, 2>(simd, &mut out[row * width..], &a[row * depth..], b, width);
        }
        for row in tiled..rows {
            product_rows::<_, 1, 8>(simd, &mut out[row * width..], &a[row * depth..], b, width);
        }
    });
}

/// `R` rows of the product, `C` vectors of columns at a time.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "fixed bounds keep the tile in registers")]
fn product_rows<S: Simd, const R: usize, const C: usize>(simd: S, out: &mut [f32], a: &[f32], b: &[f32], width: usize) {
    let (lanes, depth) = (S::f32s::LEN, b.len() / width);
    let a = rows_of::<_, R>(a, depth, depth);
    let tiled = width / (C * lanes) * (C * lanes);
    for column in (0..tiled).step_by(C * lanes) {
        let mut totals = [[S::f32s::splat(simd, 0.0); C]; R];
        for (k, row) in (0..depth).zip(b.chunks_exact(width)) {
            let row = &row[column..][..C * lanes];
            for c in 0..C {
                let right = S::f32s::from_slice(simd, &row[c * lanes..][..lanes]);
                for r in 0..R {
                    totals[r][c] = right.mul_add(a[r][k], totals[r][c]);
                }
            }
        }
        for r in 0..R {
            for c in 0..C {
                let out = &mut out[r * width + column + c * lanes..][..lanes];
                (S::f32s::from_slice(simd, out) + totals[r][c]).store_slice(out);
            }
        }
    }
    if tiled < width {
        for r in 0..R {
            for (scale, row) in a[r].iter().zip(b.chunks_exact(width)) {
                for (out, value) in out[r * width + tiled..].iter_mut().zip(&row[tiled..]) {
                    *out += scale * value;
                }
            }
        }
    }
}
