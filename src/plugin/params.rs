//! The parameters that the host and the editor share with the audio thread.
//!
//! Ids are stored in users' projects, so they never change. [`QuietudeParams::settings`] runs on the audio thread and
//! does not allocate; the rest belongs to the main thread.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use nice_plug::prelude::*;

pub use super::choices::Solo;
pub use super::state::EditorSize;
use super::state::{self, SavedProfile};
use crate::engine::{
    BAND_CENTRES_HZ, BAND_PERCENT_RANGE, LAMBDA_RANGE, LAYER_PERCENT_RANGE, Layer, Learn, Listen, MAX_REDUCTION_DB,
    Method, Remote, Settings,
};

/// Numbers reach the engine as they are shown, so typing one here or on the command line gives the same samples.
const LAMBDA_DECIMALS: usize = 2;
const DB_DECIMALS: usize = 1;
const PERCENT_DECIMALS: usize = 0;

const BAND_IDS: [&str; 5] = ["band1", "band2", "band3", "band4", "band5"];
const REVISIONS: i32 = 100;

/// Every field of [`Settings`] as a parameter, and what else is saved with a project.
pub struct QuietudeParams {
    /// [`Settings::method`].
    pub method: EnumParam<Method>,
    /// [`Settings::lambda`].
    pub lambda: FloatParam,
    /// [`Settings::reduction_db`]. The top of its range reads "Max".
    pub reduction: FloatParam,
    /// [`Settings::listen`].
    pub listen: EnumParam<Listen>,
    /// [`Settings::learn`].
    pub learn: EnumParam<Learn>,
    /// [`Settings::link`].
    pub link: BoolParam,
    /// [`Settings::bypass`], which the host's own bypass button also drives.
    pub bypass: BoolParam,
    /// [`Settings::band_percent`].
    pub bands: [FloatParam; 5],
    /// [`Settings::layer_percent`], in the order of [`Layer::ALL`].
    pub layers: [FloatParam; 3],
    /// [`Settings::solo`].
    pub solo: EnumParam<Solo>,
    /// The engine's kept profile, which is saved with the project, and its telemetry.
    pub remote: Remote,
    /// The editor's size, which is saved with the project.
    pub editor_size: EditorSize,
    /// Has no effect on the audio. See [`Self::mark_dirty`].
    revision: IntParam,
    pub(super) saved_profile: SavedProfile,
}

impl Default for QuietudeParams {
    fn default() -> Self {
        let default = Settings::DEFAULT;
        let percent = |name, value, range| number(name, value, range, PERCENT_DECIMALS, "%").with_unit(" %");
        Self {
            method: EnumParam::new("Method", default.method),
            lambda: number("Lambda".into(), default.lambda, LAMBDA_RANGE, LAMBDA_DECIMALS, ""),
            reduction: reduction(default.reduction_db),
            listen: EnumParam::new("Listen", default.listen),
            learn: EnumParam::new("Learn", default.learn),
            link: BoolParam::new("Link", default.link),
            bypass: BoolParam::new("Bypass", default.bypass).make_bypass(),
            bands: std::array::from_fn(|i| {
                percent(band_name(BAND_CENTRES_HZ[i]), default.band_percent[i], BAND_PERCENT_RANGE)
            }),
            layers: std::array::from_fn(|i| {
                percent(Layer::ALL[i].name().into(), default.layer_percent[i], LAYER_PERCENT_RANGE)
            }),
            solo: EnumParam::new("Solo", default.solo.into()),
            remote: Remote::default(),
            editor_size: EditorSize::default(),
            // Not hidden: that also makes it read-only, which tells a host that it is a meter and not an edit.
            revision: IntParam::new("Profile revision", 0, IntRange::Linear { min: 0, max: REVISIONS - 1 })
                .non_automatable()
                .hide_in_generic_ui(),
            saved_profile: SavedProfile::default(),
        }
    }
}

impl QuietudeParams {
    /// The current values, with the host's modulation.
    pub fn settings(&self) -> Settings {
        let percent = |param: &FloatParam| rounded(param.value(), PERCENT_DECIMALS);
        Settings {
            method: self.method.value(),
            lambda: rounded(self.lambda.value(), LAMBDA_DECIMALS),
            reduction_db: rounded(self.reduction.value(), DB_DECIMALS),
            listen: self.listen.value(),
            learn: self.learn.value(),
            link: self.link.value(),
            bypass: self.bypass.value(),
            band_percent: self.bands.each_ref().map(percent),
            layer_percent: self.layers.each_ref().map(percent),
            solo: self.solo.value().into(),
        }
    }

    /// Tells the host that the project has unsaved changes. Call it after Keep, Load and Forget: hosts only notice
    /// parameters, so this steps one that does nothing else.
    pub fn mark_dirty(&self, setter: &ParamSetter) {
        setter.begin_set_parameter(&self.revision);
        setter.set_parameter(&self.revision, (self.revision.value() + 1) % REVISIONS);
        setter.end_set_parameter(&self.revision);
    }

    /// Why the project's profile could not be read, in plain words, until another profile takes its place.
    pub fn profile_error(&self) -> Option<String> {
        self.saved_profile.error(&self.remote)
    }
}

// SAFETY: every pointer is to a field of `self`, which the framework keeps in an `Arc` for as long as it uses them.
unsafe impl Params for QuietudeParams {
    fn param_map(&self) -> Vec<(String, ParamPtr, String)> {
        let main = [
            ("method", self.method.as_ptr()),
            ("lambda", self.lambda.as_ptr()),
            ("reduction", self.reduction.as_ptr()),
            ("listen", self.listen.as_ptr()),
            ("learn", self.learn.as_ptr()),
            ("link", self.link.as_ptr()),
            ("bypass", self.bypass.as_ptr()),
        ];
        let bands = BAND_IDS.into_iter().zip(self.bands.iter().map(Param::as_ptr));
        let layers = Layer::ALL.into_iter().map(|layer| layer.id()).zip(self.layers.iter().map(Param::as_ptr));
        let last = [("solo", self.solo.as_ptr()), ("revision", self.revision.as_ptr())];
        let all = main.into_iter().chain(bands).chain(layers).chain(last);
        all.map(|(id, param)| (id.to_owned(), param, String::new())).collect()
    }

    fn serialize_fields(&self) -> BTreeMap<String, String> {
        state::save_fields(self)
    }

    fn deserialize_fields(&self, fields: &BTreeMap<String, String>) {
        state::load_fields(self, fields);
    }
}

fn rounded(value: f32, decimals: usize) -> f32 {
    let scale = 10_u32.pow(decimals as u32) as f32;
    (value * scale).round() / scale
}

/// Reads a number as people type it: with or without its unit, and with a decimal point or comma.
fn typed(text: &str, unit: &str) -> Option<f32> {
    let text = text.to_lowercase().replace(',', ".");
    let value: f32 = text.strip_suffix(unit).unwrap_or(&text).trim().parse().ok()?;
    (!value.is_nan()).then_some(value)
}

fn number(name: String, default: f32, range: RangeInclusive<f32>, decimals: usize, unit: &'static str) -> FloatParam {
    FloatParam::new(name, default, FloatRange::Linear { min: *range.start(), max: *range.end() })
        .with_value_to_string(Arc::new(move |value| format!("{:.decimals$}", rounded(value, decimals))))
        .with_string_to_value(Arc::new(move |text| typed(text, unit)))
}

/// The unit is part of the text, or the top would read "Max dB". Typing "-12" means the same as "12".
fn reduction(default_db: f32) -> FloatParam {
    FloatParam::new("Reduction", default_db, FloatRange::Linear { min: 0.0, max: MAX_REDUCTION_DB })
        .with_value_to_string(Arc::new(|db| match rounded(db, DB_DECIMALS) {
            MAX_REDUCTION_DB.. => "Max".to_owned(),
            db => format!("{db:.DB_DECIMALS$} dB"),
        }))
        .with_string_to_value(Arc::new(|text| {
            if text.eq_ignore_ascii_case("max") { Some(MAX_REDUCTION_DB) } else { typed(text, "db").map(f32::abs) }
        }))
}

fn band_name(hz: f32) -> String {
    if hz < 1000.0 { format!("Band {hz} Hz") } else { format!("Band {} kHz", hz / 1000.0) }
}
