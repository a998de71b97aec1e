//! The product as it ships: what `quietude denoise --reduction max --method METHOD` gives. It allocates.

use std::error::Error;
use std::sync::Arc;

use quietude::engine::MAX_REDUCTION_DB;
use quietude::model::Library;
use quietude::render::{Clip, Options, denoise_with};
use quietude::{Method, Settings};

use crate::Matrix;

/// Denoises one channel to a row. Without `shipped_noises`, the only noise atoms are those adapted to the audio.
pub fn denoise(channels: &Matrix, rate: u32, method_id: &str, shipped_noises: bool) -> Result<Matrix, Box<dyn Error>> {
    let method = Method::ALL.into_iter().find(|method| method.id() == method_id).ok_or("no such method")?;
    let mut library = Library::shipped();
    if !shipped_noises {
        Arc::make_mut(&mut library).dictionaries.noises.clear();
    }
    let settings = Settings { method, reduction_db: MAX_REDUCTION_DB, ..Settings::DEFAULT };
    let clip = Clip { rate, channels: channels.rows().into_iter().map(|channel| channel.to_vec()).collect() };
    let output = denoise_with(&library, &clip, &Options { settings, ..Options::default() })?;
    Ok(Matrix::from_shape_vec(channels.dim(), output.channels.concat())?)
}
