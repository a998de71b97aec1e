//! What the user controls: one plain struct that the plugin, the command and the library all fill in.

use std::ops::RangeInclusive;

pub use crate::methods::{Layer, Method};

/// The range of [`Settings::lambda`].
pub const LAMBDA_RANGE: RangeInclusive<f32> = 0.0..=1.0;
/// A [`Settings::reduction_db`] of this or more means no limit.
pub const MAX_REDUCTION_DB: f32 = 60.0;
/// Where each of [`Settings::band_percent`] applies in full. Between centres they blend, in octaves.
pub const BAND_CENTRES_HZ: [f32; 5] = [100.0, 350.0, 1200.0, 4000.0, 12_000.0];
/// The range of each of [`Settings::band_percent`].
pub const BAND_PERCENT_RANGE: RangeInclusive<f32> = 0.0..=200.0;
/// The range of each of [`Settings::layer_percent`].
pub const LAYER_PERCENT_RANGE: RangeInclusive<f32> = 0.0..=100.0;

/// Which side of the split is heard. The two sum to the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Listen {
    /// The cleaned dialogue.
    #[default]
    Output,
    /// What was taken out.
    Removed,
}

/// Whether the noise model follows the audio.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Learn {
    /// Keep learning.
    #[default]
    Adapt,
    /// Hold what is known. With nothing known yet, a stream holds its first two seconds, and a whole file is
    /// learnt once for each stretch.
    Freeze,
}

/// Every parameter. Values out of range are clamped, and NaN counts as the default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// How speech is told from noise.
    pub method: Method,
    /// Sparsity of speech: higher removes more noise and risks more of the voice.
    pub lambda: f32,
    /// The most that is taken off. 0 leaves the input untouched.
    pub reduction_db: f32,
    /// The output, or what is removed.
    pub listen: Listen,
    /// Adapt, or freeze what is known.
    pub learn: Learn,
    /// One mask from the channels' summed power, instead of one for each channel.
    pub link: bool,
    /// Pass the input through, with the same delay.
    pub bypass: bool,
    /// Reduction around each of [`BAND_CENTRES_HZ`], in percent of `reduction_db`.
    pub band_percent: [f32; 5],
    /// Reduction of each layer, in the order of [`Layer::ALL`], in percent of `reduction_db`.
    pub layer_percent: [f32; 3],
    /// Hear only what is removed from one layer. It overrides `listen`.
    pub solo: Option<Layer>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Settings {
    /// The settings of a new instance.
    pub const DEFAULT: Self = Self {
        method: Method::Auto,
        lambda: 0.3,
        reduction_db: 24.0,
        listen: Listen::Output,
        learn: Learn::Adapt,
        link: true,
        bypass: false,
        band_percent: [100.0; 5],
        layer_percent: [100.0; 3],
        solo: None,
    };

    /// These settings with every number finite and in range.
    pub fn sanitised(&self) -> Self {
        let fit = |value: f32, range: RangeInclusive<f32>, default: f32| {
            if value.is_nan() { default } else { value.clamp(*range.start(), *range.end()) }
        };
        Self {
            lambda: fit(self.lambda, LAMBDA_RANGE, Self::DEFAULT.lambda),
            reduction_db: fit(self.reduction_db, 0.0..=MAX_REDUCTION_DB, Self::DEFAULT.reduction_db),
            band_percent: self.band_percent.map(|percent| fit(percent, BAND_PERCENT_RANGE, 100.0)),
            layer_percent: self.layer_percent.map(|percent| fit(percent, LAYER_PERCENT_RANGE, 100.0)),
            ..*self
        }
    }
}

/// Factory settings for one kind of job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preset {
    /// The stable name that `--preset` takes.
    pub id: &'static str,
    /// The name in the editor.
    pub name: &'static str,
    /// What it is for, in one sentence.
    pub purpose: &'static str,
    /// Method, lambda, reduction, bands and layers. The other fields are at their defaults.
    pub settings: Settings,
}

/// The factory presets.
pub const PRESETS: [Preset; 3] = [
    Preset {
        id: "film",
        name: "Gentle film dialogue",
        purpose: "Lowers intrusions by 14 dB and room tone by 7, so that cuts still match.",
        settings: Settings {
            lambda: 0.2,
            reduction_db: 14.0,
            layer_percent: [50.0, 100.0, 100.0],
            ..Settings::DEFAULT
        },
    },
    Preset {
        id: "podcast",
        name: "Podcast",
        purpose: "A quiet background for a close voice, with extra weight on rumble.",
        settings: Settings {
            reduction_db: 30.0,
            band_percent: [150.0, 100.0, 100.0, 100.0, 100.0],
            ..Settings::DEFAULT
        },
    },
    Preset {
        id: "rescue",
        name: "Rescue",
        purpose: "Removes all it can from a take that is otherwise lost, at some cost to the voice.",
        settings: Settings { lambda: 0.5, reduction_db: MAX_REDUCTION_DB, ..Settings::DEFAULT },
    },
];
