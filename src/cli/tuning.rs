//! The flags that shape the sound, and how they become the engine's options. Main thread; it allocates.

use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};

use super::console::name;
use crate::audio_file::{self, AudioFile, Channels};
use crate::engine::{
    BAND_PERCENT_RANGE, LAMBDA_RANGE, LAYER_PERCENT_RANGE, Layer, Learn, Listen, MAX_CHANNELS, MAX_REDUCTION_DB,
    Method, PRESETS, Settings,
};
use crate::model::Profile;
use crate::render::Options;

#[derive(Args)]
#[command(next_help_heading = "Sound")]
pub struct Tuning {
    /// Start from factory settings, which the other flags override
    #[arg(long, value_name = "NAME", value_parser = one_of(PRESETS.map(|preset| (preset.id, preset.settings))))]
    preset: Option<Settings>,
    #[arg(long, value_name = "NAME", value_parser = one_of(Method::ALL.map(|method| (method.id(), method))))]
    #[arg(help = with_default("How speech is told from noise", Settings::DEFAULT.method.id()))]
    method: Option<Method>,
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = |text: &str| number(text, LAMBDA_RANGE))]
    #[arg(help = with_default("0 to 1: higher removes more noise and risks more of the voice", Settings::DEFAULT.lambda))]
    lambda: Option<f32>,
    #[arg(long, value_name = "DB|max", allow_negative_numbers = true, value_parser = reduction_db)]
    #[arg(help = with_default("The most that is taken off; 0 changes nothing", Settings::DEFAULT.reduction_db))]
    reduction: Option<f32>,
    /// Reduction around 100 Hz, 350 Hz, 1.2 kHz, 4 kHz and 12 kHz, each 0 to 200 percent [default: 100,100,100,100,100]
    #[arg(long, value_name = "A,B,C,D,E", value_parser = band_percent)]
    bands: Option<[f32; 5]>,
    /// Reduction of steady noise, such as room tone and hum, 0 to 100 [default: 100]
    #[arg(long, value_name = "PERCENT", value_parser = layer_percent)]
    steady: Option<f32>,
    /// Reduction of repeating noise, such as sirens and clocks, 0 to 100 [default: 100]
    #[arg(long, value_name = "PERCENT", value_parser = layer_percent)]
    repeating: Option<f32>,
    /// Reduction of all other noise, 0 to 100 [default: 100]
    #[arg(long, value_name = "PERCENT", value_parser = layer_percent)]
    other: Option<f32>,
    /// Which side of the split the output holds [default: output]
    #[arg(long, value_name = "SIDE", value_parser = one_of([("output", Listen::Output), ("removed", Listen::Removed)]))]
    listen: Option<Listen>,
    /// Output only what is removed from one layer
    #[arg(long, value_name = "LAYER", conflicts_with = "listen")]
    #[arg(value_parser = one_of(Layer::ALL.map(|layer| (layer.id(), layer))))]
    solo: Option<Layer>,
    /// Follow the noise as it changes, or hold what is known [default: adapt]
    #[arg(long, value_name = "MODE", value_parser = one_of([("adapt", Learn::Adapt), ("freeze", Learn::Freeze)]))]
    learn: Option<Learn>,
    /// Change nothing: only convert or copy
    #[arg(long)]
    bypass: bool,
    /// Work as the plugin does, from the past alone, instead of learning from the whole file first
    #[arg(long)]
    stream: bool,
    /// Treat all channels alike, which holds a stereo image still [default for stereo]
    #[arg(long, overrides_with = "no_link")]
    link: bool,
    /// Treat each channel alone, as for separate microphones [default for more than two channels]
    #[arg(long)]
    no_link: bool,
    /// Clean only these channels, such as 1,3-4, and copy the rest exactly
    #[arg(long, value_name = "LIST")]
    pub channels: Option<ChannelList>,
    /// Start from a profile made by `quietude learn` or saved by the plugin
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    profile: Option<PathBuf>,
    /// Add a file's noise dictionaries to the shipped ones; may be given again
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    dictionary: Vec<PathBuf>,
}

impl Tuning {
    /// The model files that the flags name.
    pub fn model_paths(&self) -> impl Iterator<Item = &Path> {
        self.profile.iter().chain(&self.dictionary).map(PathBuf::as_path)
    }

    /// Checks the flags against each other and loads the model files.
    pub fn recipe(&self) -> Result<Recipe> {
        let preset = self.preset.unwrap_or_default();
        let method = self.method.unwrap_or(preset.method);
        let amounts = [self.steady, self.repeating, self.other];
        for (layer, amount) in Layer::ALL.into_iter().zip(amounts) {
            let is_asked_for = amount.is_some() || self.solo == Some(layer);
            ensure!(
                !is_asked_for || method.layers().contains(&layer),
                "the method {} has no {} layer",
                method.id(),
                layer.id()
            );
        }
        let settings = Settings {
            method,
            lambda: self.lambda.unwrap_or(preset.lambda),
            reduction_db: self.reduction.unwrap_or(preset.reduction_db),
            listen: self.listen.unwrap_or(preset.listen),
            learn: self.learn.unwrap_or(preset.learn),
            band_percent: self.bands.unwrap_or(preset.band_percent),
            layer_percent: std::array::from_fn(|layer| amounts[layer].unwrap_or(preset.layer_percent[layer])),
            solo: self.solo,
            bypass: self.bypass,
            ..preset
        };
        let mut profile = self.profile.as_deref().map(load_profile).transpose()?.unwrap_or_default();
        for path in &self.dictionary {
            let dictionaries = load_profile(path)?.dictionaries;
            ensure!(!dictionaries.is_empty(), "{}: it holds no dictionary; use it with --profile", name(path));
            profile.merge(Profile { dictionaries, ..Profile::default() }).with_context(|| name(path))?;
        }
        Ok(Recipe {
            options: Options { settings, stream: self.stream, profile: Arc::new(profile), ..Options::default() },
            link: (self.link || self.no_link).then_some(self.link),
            channels: self.channels.clone(),
        })
    }
}

/// Everything beside the audio itself that decides a result.
pub struct Recipe {
    pub options: Options,
    /// `None` leaves it to the file's channel count.
    link: Option<bool>,
    pub channels: Option<ChannelList>,
}

impl Recipe {
    pub fn options_for(&self, file: &AudioFile) -> Options {
        let link = self.link.unwrap_or(file.format().channels <= 2);
        Options { settings: Settings { link, ..self.options.settings }, ..self.options.clone() }
    }

    /// Bytes that differ whenever two recipes do.
    pub fn identity(&self) -> Vec<u8> {
        let flags = format!("{:?}", (self.options.settings, self.options.stream, self.link, &self.channels));
        [flags.into_bytes(), self.options.profile.to_bytes()].concat()
    }
}

/// Reads at most one byte more than a profile may have, so that a wrong file of any size is refused at once.
pub fn load_profile(path: &Path) -> Result<Profile> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(Profile::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.with_context(|| name(path))?;
    Profile::from_bytes(&bytes).with_context(|| name(path))
}

/// Channel indices, which count from 0, parsed from numbers and ranges that count from 1.
#[derive(Clone, Debug)]
pub struct ChannelList(Vec<usize>);

/// The channels of `file` that `--channels` chose, or all of them.
pub fn chosen<'a>(file: &'a AudioFile, list: Option<&ChannelList>) -> Result<Channels<'a>, audio_file::Error> {
    list.map_or_else(|| Ok(Channels::all(file)), |list| Channels::only(file, &list.0))
}

impl FromStr for ChannelList {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut indices = Vec::new();
        for part in text.split(',') {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            match (first.trim().parse(), last.trim().parse()) {
                (Ok(first @ 1..), Ok(last @ ..=MAX_CHANNELS)) if first <= last => indices.extend(first - 1..last),
                _ => bail!("give numbers or ranges from 1 to {MAX_CHANNELS}, such as 1,3-4"),
            }
        }
        Ok(Self(indices))
    }
}

fn with_default(help: &str, default: impl std::fmt::Display) -> String {
    format!("{help} [default: {default}]")
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(id, _)| id)).try_map(move |id| {
        choices.iter().find(|choice| choice.0 == id).map(|choice| choice.1).context("no such choice")
    })
}

fn number(text: &str, range: RangeInclusive<f32>) -> Result<f32> {
    let value = text.trim().parse().ok().filter(|value| range.contains(value));
    value.with_context(|| format!("give a number from {} to {}", range.start(), range.end()))
}

fn reduction_db(text: &str) -> Result<f32> {
    match text.to_lowercase().trim_end_matches("db") {
        "max" => Ok(MAX_REDUCTION_DB),
        digits => match number(digits, 0.0..=f32::MAX) {
            Ok(db) => Ok(db.min(MAX_REDUCTION_DB)),
            Err(_) => bail!("give the decibels to take off as a positive number, or max"),
        },
    }
}

fn layer_percent(text: &str) -> Result<f32> {
    number(text.trim_end_matches('%'), LAYER_PERCENT_RANGE)
}

fn band_percent(text: &str) -> Result<[f32; 5]> {
    let values = text.split(',').map(|part| number(part.trim_end_matches('%'), BAND_PERCENT_RANGE));
    values.collect::<Result<Vec<_>>>()?.try_into().ok().context("give five percentages, separated by commas")
}
