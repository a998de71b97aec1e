//! Sample formats, and exact conversion between their bytes and `f64`. Any thread; it only grows the caller's vectors.

use std::fmt;

use super::Error;
use crate::engine::{MAX_CHANNELS, RATES};

/// How one sample is stored. All are little-endian, as in WAV.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named like Rust's number types")]
pub enum Encoding {
    U8,
    I16,
    I24,
    I32,
    F32,
    F64,
}

impl Encoding {
    /// The smallest integer encoding that holds `bits`.
    pub(super) fn integer(bits: u32) -> Self {
        match bits {
            ..=8 => Self::U8,
            9..=16 => Self::I16,
            17..=24 => Self::I24,
            _ => Self::I32,
        }
    }

    /// The size of one sample.
    pub fn bits(self) -> u32 {
        match self {
            Self::U8 => 8,
            Self::I16 => 16,
            Self::I24 => 24,
            Self::I32 | Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    /// Whether samples may exceed full scale.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(super) fn decode(self, bytes: &[u8], samples: &mut Vec<f64>) {
        fn each<const N: usize>(bytes: &[u8], samples: &mut Vec<f64>, value: impl Fn([u8; N]) -> f64) {
            samples.extend(bytes.as_chunks().0.iter().copied().map(value));
        }
        let scaled = |word: [u8; 4]| f64::from(i32::from_le_bytes(word)) / full_scale(32);
        match self {
            Self::U8 => each(bytes, samples, |[a]| scaled([0, 0, 0, a ^ 0x80])),
            Self::I16 => each(bytes, samples, |[a, b]| scaled([0, 0, a, b])),
            Self::I24 => each(bytes, samples, |[a, b, c]| scaled([0, a, b, c])),
            Self::I32 => each(bytes, samples, scaled),
            Self::F32 => each(bytes, samples, |word| f32::from_le_bytes(word).into()),
            Self::F64 => each(bytes, samples, f64::from_le_bytes),
        }
    }

    /// Appends the samples' bytes. Integers saturate and are truncated, so round first with [`Format::nearest`].
    pub(super) fn encode(self, samples: &[f64], bytes: &mut Vec<u8>) {
        fn each<const N: usize>(samples: &[f64], bytes: &mut Vec<u8>, word: impl Fn(f64) -> [u8; N]) {
            bytes.extend(samples.iter().copied().flat_map(word));
        }
        let word = |sample: f64| ((sample * full_scale(32)) as i32).to_le_bytes();
        match self {
            Self::U8 => each(samples, bytes, |sample| [word(sample)[3] ^ 0x80]),
            Self::I16 => each(samples, bytes, |sample| [2, 3].map(|byte| word(sample)[byte])),
            Self::I24 => each(samples, bytes, |sample| [1, 2, 3].map(|byte| word(sample)[byte])),
            Self::I32 => each(samples, bytes, word),
            Self::F32 => each(samples, bytes, |sample| (sample as f32).to_le_bytes()),
            Self::F64 => each(samples, bytes, f64::to_le_bytes),
        }
    }
}

/// The integer of `bits` bits that stands for a sample of 1.
pub(super) fn full_scale(bits: u32) -> f64 {
    (1u64 << (bits - 1)) as f64
}

/// The shape of a file's audio, within Quietude's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Format {
    /// Frames per second.
    pub rate: u32,
    /// Samples in each frame.
    pub channels: usize,
    /// How each sample is stored.
    pub encoding: Encoding,
    /// The bits in use, such as 20 of 24.
    pub valid_bits: u32,
    /// The loudspeakers that the channels feed, as in WAV's extensible header; 0 if unknown.
    pub channel_mask: u32,
}

impl Format {
    /// A `valid_bits` that `encoding` cannot have means all of its bits.
    pub(super) fn new(
        rate: u32,
        channels: usize,
        encoding: Encoding,
        valid_bits: u32,
        mask: u32,
    ) -> Result<Self, Error> {
        if !RATES.contains(&rate) {
            return Err(Error::Rate(rate));
        }
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(Error::Channels(channels));
        }
        let is_padded = !encoding.is_float() && (4..encoding.bits()).contains(&valid_bits);
        let valid_bits = if is_padded { valid_bits } else { encoding.bits() };
        Ok(Self { rate, channels, encoding, valid_bits, channel_mask: mask })
    }

    /// The size of one frame.
    pub fn frame_bytes(&self) -> u64 {
        self.channels as u64 * u64::from(self.encoding.bits() / 8)
    }

    /// Rounds to this format's precision, without limiting to full scale.
    pub(super) fn nearest(&self, sample: f64) -> f64 {
        match self.encoding {
            Encoding::F64 => sample,
            Encoding::F32 => f64::from(sample as f32),
            _ => (sample * full_scale(self.valid_bits)).round_ties_even() / full_scale(self.valid_bits),
        }
    }

    /// Limits samples to what this format holds, and counts those that were beyond it.
    pub(super) fn clip(&self, samples: &mut [f64]) -> u64 {
        if self.encoding.is_float() {
            return 0;
        }
        let highest = 1.0 - full_scale(self.valid_bits).recip();
        let beyond = samples.iter_mut().filter(|sample| !(-1.0..1.0).contains(*sample));
        beyond.map(|sample| *sample = sample.clamp(-1.0, highest)).count() as u64
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rate, channels, valid_bits, .. } = *self;
        let plural = if channels == 1 { "" } else { "s" };
        let number = if self.encoding.is_float() { "float" } else { "integer" };
        write!(f, "{rate} Hz, {channels} channel{plural}, {valid_bits}-bit {number}")
    }
}
