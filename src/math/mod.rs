//! SIMD kernels, chosen at run time. Any thread may call them; only constructors allocate.

mod packed;
mod product;
mod scalar;

pub use packed::PackedMatrix;
pub use product::{add_dots, add_product, dot, sum};
pub use scalar::{Bound, exp, ln, sigmoid, tanh};

/// Compiles a block once for each instruction set, so that its plain loops use the widest one this CPU has.
macro_rules! vectorised {
    ($body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), _ => $body)
    };
}

/// An array whose element `k` is the expression, computed in one vectorised loop.
macro_rules! tabulate {
    ($length:expr, $k:ident => $value:expr) => {{
        let mut table = [0.0f32; $length];
        $crate::math::vectorised!({
            #[allow(clippy::needless_range_loop, reason = "the index is the caller's")]
            for $k in 0..$length {
                table[$k] = $value;
            }
        });
        table
    }};
}

pub(crate) use {tabulate, vectorised};
