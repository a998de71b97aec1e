//! What runs for every frame: estimates of the noise, and the evidence that the gain rule weighs.
//!
//! All of it runs on the audio thread. Constructors allocate; nothing else does.

mod activations;
mod estimator;
mod evidence;
mod floor;
mod phase;

pub use estimator::{Estimate, Estimator, Observation};
pub use evidence::{DERIVED_ROWS, EVIDENCE_ROWS, Evidence, LOGIT_SCALE, MAX_RULE_ROWS, OPINION_ROW, follow, logit_row};

/// How speech is told from noise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The guide network, joined with the other methods' noise models.
    #[default]
    Auto,
    /// A steady floor and repeating patterns, by convolutive NMF.
    Repeating,
    /// Speech dictionaries against the atoms in use from all noise dictionaries.
    Combined,
    /// Speech dictionaries against the one noise dictionary that matches best.
    Matched,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 4] = [Self::Auto, Self::Repeating, Self::Combined, Self::Matched];

    /// The stable name in flags and saved state.
    pub const fn id(self) -> &'static str {
        ["auto", "repeating", "combined", "matched"][self as usize]
    }

    /// The name that people see.
    pub const fn name(self) -> &'static str {
        ["Auto", "Repeating", "Combined", "Matched"][self as usize]
    }

    /// The layers that this method splits the noise into.
    pub const fn layers(self) -> &'static [Layer] {
        match self {
            Self::Auto => &Layer::ALL,
            Self::Repeating => &[Layer::Steady, Layer::Repeating],
            Self::Combined | Self::Matched => &[Layer::Steady, Layer::Other],
        }
    }

    /// Whether it models this layer.
    pub fn has(self, layer: Layer) -> bool {
        self.layers().contains(&layer)
    }

    /// Its place in [`crate::model::Rules`].
    pub const fn rule_index(self) -> usize {
        [0, 1, 2, 2][self as usize]
    }
}

/// A part of what is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Room tone, hiss and hum.
    Steady,
    /// Noise with a period, such as a clock or a siren.
    Repeating,
    /// Everything else.
    Other,
}

impl Layer {
    /// Every layer.
    pub const ALL: [Self; 3] = [Self::Steady, Self::Repeating, Self::Other];

    /// The stable name in flags, file names and saved state.
    pub const fn id(self) -> &'static str {
        ["steady", "repeating", "other"][self as usize]
    }

    /// The name that people see.
    pub const fn name(self) -> &'static str {
        ["Steady", "Repeating", "Other"][self as usize]
    }
}
