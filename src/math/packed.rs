//! A bfloat16 matrix in the order its product reads it. The guide's speed is set by the bytes it reads each hop.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use super::product::rows_of;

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
        let rows = out.len() / self.outputs;
        let tiled = rows / TILE_ROWS * TILE_ROWS;
        dispatch!(Level::new(), simd => {
            self.tiles::<_, TILE_ROWS, 1>(simd, (0..tiled, 0), (input, stride), out);
            // A lone row takes several panels at once, to have enough sums and reads in flight.
            let done = match lanes_of(simd) {
                16 => self.tiles::<_, 1, 4>(simd, (tiled..rows, 0), (input, stride), out),
                8 => self.tiles::<_, 1, 2>(simd, (tiled..rows, 0), (input, stride), out),
                _ => 0,
            };
            self.tiles::<_, 1, 1>(simd, (tiled..rows, done), (input, stride), out);
        });
    }

    /// Some rows from one panel on, in tiles of `R` rows and `P` panels. Gives the first panel that is left over.
    #[inline(always)]
    fn tiles<S: Simd, const R: usize, const P: usize>(
        &self,
        simd: S,
        (rows, mut panel): (Range<usize>, usize),
        (input, stride): (&[f32], usize),
        out: &mut [f32],
    ) -> usize {
        for lines in self.lines[panel * self.inputs..].chunks_exact(P * self.inputs) {
            for row in rows.clone().step_by(R) {
                let out = &mut out[row * self.outputs + panel * PANEL..];
                tile::<_, R, P>(simd, lines, (&input[row * stride..], stride), (out, self.outputs));
            }
            panel += P;
        }
        panel
    }
}

#[inline(always)]
fn lanes_of<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}

/// `R` rows of `P` panels. A lone row takes whole lines at once.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "fixed bounds keep the tile in registers")]
fn tile<S: Simd, const R: usize, const P: usize>(
    simd: S,
    lines: &[Line],
    (input, stride): (&[f32], usize),
    (out, width): (&mut [f32], usize),
) {
    let (lanes, depth) = (S::f32s::LEN, lines.len() / P);
    let vectors = if R == 1 { HALF / lanes } else { 1 };
    let (rows, panels) = (rows_of::<_, R>(input, stride, depth), rows_of::<_, P>(lines, depth, depth));
    for first in (0..HALF).step_by(vectors * lanes) {
        let mut totals = [[[[S::f32s::splat(simd, 0.0); 2]; HALF / 4]; P]; R];
        for k in 0..depth {
            for p in 0..P {
                for v in 0..vectors {
                    let words = S::u32s::from_slice(simd, &panels[p][k].0[first + v * lanes..][..lanes]);
                    let halves = [S::f32s::from_bits(words << 16), S::f32s::from_bits(words & 0xffff_0000)];
                    for r in 0..R {
                        for h in 0..2 {
                            totals[r][p][v][h] = halves[h].mul_add(rows[r][k], totals[r][p][v][h]);
                        }
                    }
                }
            }
        }
        for r in 0..R {
            for p in 0..P {
                for v in 0..vectors {
                    for h in 0..2 {
                        let out = &mut out[r * width + p * PANEL + h * HALF + first + v * lanes..][..lanes];
                        (S::f32s::from_slice(simd, out) + totals[r][p][v][h]).store_slice(out);
                    }
                }
            }
        }
    }
}
