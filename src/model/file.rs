//! The container of every model file: safetensors of `f32`, with one JSON header that names the kind and version.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const HEADER_KEY: &str = "quietude";

/// Why bytes are not a usable model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// The container does not parse.
    #[error("not a Quietude profile, or one that is cut short or damaged ({0})")]
    Unreadable(String),
    /// A safetensors file from another program, or a Quietude file of another kind.
    #[error("this model file is not a Quietude {0}")]
    Foreign(&'static str),
    /// A format version that this release does not know.
    #[error("this file has format version {0}; a newer Quietude is needed to open it")]
    Version(u32),
    /// The contents are impossible.
    #[error("this file is damaged: {0}")]
    Damaged(String),
    /// Past a stated limit.
    #[error("a profile can hold at most {0}")]
    TooLarge(String),
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    kind: String,
    version: u32,
    /// FNV-1a of the tensors' bytes: any run of bytes is a valid `f32`, so damage would otherwise pass unseen.
    checksum: u32,
    contents: T,
}

fn checksum(words: &[u8]) -> u32 {
    let words = words.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    words.fold(0x811c_9dc5, |hash: u32, word| (hash ^ word).wrapping_mul(0x0100_0193))
}

/// Collects matrices for one file.
#[derive(Default)]
pub struct Writer {
    tensors: Vec<(String, [usize; 2], Vec<u8>)>,
}

impl Writer {
    /// Adds a matrix whose rows are `width` long.
    pub fn add(&mut self, name: impl Into<String>, values: &[f32], width: usize) {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.tensors.push((name.into(), [values.len() / width, width], bytes));
    }

    /// The file. The same matrices and contents always give the same bytes.
    pub fn finish(self, kind: &str, version: u32, contents: impl Serialize) -> Vec<u8> {
        let checksum = self.tensors.iter().fold(0u32, |total, (.., bytes)| total.wrapping_add(checksum(bytes)));
        let header = Header { kind: kind.into(), version, checksum, contents };
        let header = serde_json::to_string(&header).expect("headers are plain data");
        let views = self.tensors.iter().map(|(name, shape, bytes)| {
            (name, TensorView::new(Dtype::F32, shape.to_vec(), bytes).expect("the shape came from the values"))
        });
        safetensors::serialize(views, Some(HashMap::from([(HEADER_KEY.into(), header)]))).expect("the header is small")
    }
}

/// The matrices of a file whose kind, version and checksum are right.
pub struct Reader<'a>(SafeTensors<'a>);

impl<'a> Reader<'a> {
    /// Opens a file, and gives its header's contents.
    pub fn open<T: DeserializeOwned>(
        bytes: &'a [u8],
        kind: &'static str,
        version: u32,
    ) -> Result<(Self, T), ModelError> {
        let unreadable = |error: safetensors::SafeTensorError| ModelError::Unreadable(error.to_string());
        let damaged = |error: serde_json::Error| ModelError::Damaged(error.to_string());
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let header = metadata.metadata().as_ref().and_then(|keys| keys.get(HEADER_KEY));
        let header: Header<serde_json::Value> =
            serde_json::from_str(header.ok_or(ModelError::Foreign(kind))?).map_err(damaged)?;
        if header.kind != kind {
            return Err(ModelError::Foreign(kind));
        }
        if header.version != version {
            return Err(ModelError::Version(header.version));
        }
        let tensors = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        if tensors.iter().fold(0u32, |total, (_, view)| total.wrapping_add(checksum(view.data()))) != header.checksum {
            return Err(ModelError::Damaged("its checksum is wrong".into()));
        }
        Ok((Self(tensors), serde_json::from_value(header.contents).map_err(damaged)?))
    }

    /// The values of a matrix whose rows must be `width` long.
    pub fn values(&self, name: &str, width: usize) -> Result<Vec<f32>, ModelError> {
        match self.0.tensor(name) {
            Ok(view) if view.dtype() == Dtype::F32 && matches!(view.shape(), [_, columns] if *columns == width) => {
                Ok(view.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
            }
            _ => Err(ModelError::Damaged(format!("{name} is missing or has the wrong shape"))),
        }
    }

    /// A matrix, by rows.
    pub fn rows<const WIDTH: usize>(&self, name: &str) -> Result<Vec<[f32; WIDTH]>, ModelError> {
        Ok(self.values(name, WIDTH)?.as_chunks().0.to_vec())
    }
}

/// An error that names `what` unless it `holds`.
pub(super) fn require(holds: bool, what: &str) -> Result<(), ModelError> {
    if holds { Ok(()) } else { Err(ModelError::Damaged(format!("{what} is out of range"))) }
}

/// Whether every value lies between the bounds. NaN does not.
pub(super) fn all_within<const WIDTH: usize>(rows: &[[f32; WIDTH]], low: f32, high: f32) -> bool {
    rows.as_flattened().iter().fold(true, |all, &value| all & (value >= low) & (value <= high))
}
