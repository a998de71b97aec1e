//! A bfloat16 matrix in the order its product reads it. The guide's speed is set by the bytes it reads each hop.

use fearless_simd::{Level, dispatch, prelude::*};

/// Outputs in a panel. Word `j` holds output `j` in its low half and output `j + HALF` in its high half.
const PANEL: usize = 32;
const HALF: usize = PANEL / 2;
const TILE_ROWS: usize = 4;

/// One input's weights for one panel: a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([u32; HALF]);

/// A linear map from `inputs` to `outputs` values.
pub struct PackedMatrix {
    inputs: usize,
    outputs: usize,
    lines: Vec<Line>,
}

impl PackedMatrix {
    /// Packs the bfloat16 bits of `outputs` rows of `inputs` weights. `outputs` must be a multiple of 32.
    pub fn new(weights: &[u16], inputs: usize) -> Self {
        let outputs = weights.len() / inputs;
        assert!(outputs.is_multiple_of(PANEL), "outputs come in whole panels");
        let mut lines = Vec::with_capacity(weights.len() / PANEL);
        for panel in weights.chunks_exact(PANEL * inputs) {
            lines.extend((0..inputs).map(|k| {
                Line(std::array::from_fn(|j| {
                    u32::from(panel[j * inputs + k]) | u32::from(panel[(j + HALF) * inputs + k]) << 16
                }))
            }));
        }
        Self { inputs, outputs, lines }
    }

    /// Adds the map of each input row to a row of `out`. Input rows start `stride` apart, and may overlap.
    pub fn add_product(&self, out: &mut [f32], input: &[f32], stride: usize) {
        let (rows, width) = (out.len() / self.outputs, self.outputs);
        let tiled = rows / TILE_ROWS * TILE_ROWS;
        dispatch!(Level::new(), simd => {
            for (panel, lines) in self.lines.chunks_exact(self.inputs).enumerate() {
                for row in (0..tiled).step_by(TILE_ROWS) {
                    let out = &mut out[row * width + panel * PANEL..];
                    tile::<_, TILE_ROWS>(simd, lines, (&input[row * stride..], stride), (out, width));
                }
                for row in tiled..rows {
                    let out = &mut out[row * width + panel * PANEL..];
                    tile::<_, 1>(simd, lines, (&input[row * stride..], stride), (out, width));
                }
            }
        });
    }
}

/// `R` rows of one panel. A lone row takes the whole line at once, to have enough sums in flight.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "fixed bounds keep the tile in registers")]
fn tile<S: Simd, const R: usize>(
    simd: S,
    lines: &[Line],
    (input, stride): (&[f32], usize),
    (out, width): (&mut [f32], usize),
) {
    let lanes = S::f32s::LEN;
    let vectors = if R == 1 { HALF / lanes } else { 1 };
    let mut rows = [&input[..lines.len()]; R];
    for r in 0..R {
        rows[r] = &input[r * stride..][..lines.len()];
    }
    for first in (0..HALF).step_by(vectors * lanes) {
        let mut totals = [[[S::f32s::splat(simd, 0.0); 2]; HALF / 4]; R];
        for k in 0..lines.len() {
            for v in 0..vectors {
                let words = S::u32s::from_slice(simd, &lines[k].0[first + v * lanes..][..lanes]);
                let halves = [S::f32s::from_bits(words << 16), S::f32s::from_bits(words & 0xffff_0000)];
                for r in 0..R {
                    for h in 0..2 {
                        totals[r][v][h] = halves[h].mul_add(rows[r][k], totals[r][v][h]);
                    }
                }
            }
        }
        for r in 0..R {
            for v in 0..vectors {
                for h in 0..2 {
                    let out = &mut out[r * width + h * HALF + first + v * lanes..][..lanes];
                    (S::f32s::from_slice(simd, out) + totals[r][v][h]).store_slice(out);
                }
            }
        }
    }
}
