//! Elementary functions without branches or library calls, so that loops over them vectorise.

use std::f32::consts::{LN_2, LOG2_E};

/// One-instruction bounds. Unlike `f32::max` and `f32::min` they need no extra work for NaN, which becomes the bound.
pub trait Bound {
    /// The larger of the two.
    fn at_least(self, bound: f32) -> f32;
    /// The smaller of the two.
    fn at_most(self, bound: f32) -> f32;
    /// Both bounds at once.
    fn within(self, low: f32, high: f32) -> f32;
}

impl Bound for f32 {
    #[inline(always)]
    fn at_least(self, bound: f32) -> f32 {
        if self > bound { self } else { bound }
    }

    #[inline(always)]
    fn at_most(self, bound: f32) -> f32 {
        if self < bound { self } else { bound }
    }

    #[inline(always)]
    fn within(self, low: f32, high: f32) -> f32 {
        self.at_least(low).at_most(high)
    }
}

/// The natural logarithm of a positive normal number, within 2e-5.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    const SQRT_HALF_BITS: i32 = 0x3f35_04f3;
    let bits = x.to_bits().cast_signed();
    let exponent = bits.wrapping_sub(SQRT_HALF_BITS) >> 23;
    let mantissa = f32::from_bits(bits.wrapping_sub(exponent << 23).cast_unsigned());
    // The series of 2 atanh(z), with |z| < 0.172.
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let square = z * z;
    exponent as f32 * LN_2 + z * (2.0 + square * (2.0 / 3.0 + square * 0.4))
}

/// `e` to the power `x`, within 1e-5 of its value. `x` is held to ±80, so the result is never denormal or infinite.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding 1.5 × 2²³ rounds to an integer and leaves it in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let x = x.within(-80.0, 80.0);
    let rounded = x * LOG2_E + ROUND;
    let r = x - (rounded - ROUND) * LN_2;
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// The logistic function. It stays above 2e-9, so products of a few of them stay normal.
#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp((-x).at_most(20.0)))
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}
