//! Exponential means that are unbiased from their first value on.

/// The total weight of the values that a mean has seen.
#[derive(Clone, Copy, Debug)]
pub struct RunningWeight(f32);

impl RunningWeight {
    /// Before the first value.
    pub const NEW: Self = Self(0.0);

    /// Counts one more value, and gives the share of the way that the mean moves towards it.
    pub fn step(&mut self, memory_frames: f32) -> f32 {
        self.0 = self.0 * (-memory_frames.recip()).exp() + 1.0;
        self.0.recip()
    }
}
