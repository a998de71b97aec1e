//! Denoising audio that is all there already, in sync and in bounded memory.
//!
//! The work is spread over the current `rayon` pool, and the result does not depend on its size.

mod frames;
mod source;
mod streamed;
mod summary;
mod whole;

use std::io;
use std::sync::Arc;

pub(crate) use frames::Frames;
pub use source::{Clip, Source};
pub use summary::Summary;

use crate::engine::{EngineError, Settings, check_format};
use crate::model::{Library, ModelError, Profile};

/// How to denoise.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The parameters.
    pub settings: Settings,
    /// Use only the past, and give exactly what the plugin gives. Otherwise the future is used too.
    pub stream: bool,
    /// The noise to start from, and the user's dictionaries.
    pub profile: Arc<Profile>,
    /// Also give each layer.
    pub stems: bool,
}

/// Some samples of the result.
#[derive(Clone, Debug)]
pub struct Block {
    /// The place of its first sample.
    pub start: u64,
    /// For each channel, what to subtract from the input. It is exactly 0 where the audio is untouched.
    pub removed: Vec<Vec<f32>>,
    /// If stems were asked for: for each layer and channel, its part of the noise that is taken out.
    pub layers: Option<[Vec<Vec<f32>>; 3]>,
}

impl Block {
    /// From each channel's signals: what is subtracted, then any layers.
    fn from_channels(start: u64, channels: Vec<Vec<Vec<f32>>>) -> Self {
        let has_layers = channels[0].len() > 1;
        let mut channels: Vec<_> = channels.into_iter().map(Vec::into_iter).collect();
        let mut next = || channels.iter_mut().filter_map(Iterator::next).collect();
        Self { start, removed: next(), layers: has_layers.then(|| [next(), next(), next()]) }
    }
}

/// Takes the blocks, in order.
pub type Sink<'a> = dyn FnMut(&Block) -> io::Result<()> + Send + 'a;

/// Why a render stopped.
#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    /// The rate or the number of channels.
    #[error(transparent)]
    Format(#[from] EngineError),
    /// The profile.
    #[error(transparent)]
    Profile(#[from] ModelError),
    /// The source or the sink.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Denoises a source. The sink gets blocks that cover all of it, in sync with it.
pub fn render(source: &dyn Source, options: &Options, sink: &mut Sink) -> Result<Summary, RenderError> {
    render_with(&Library::shipped(), source, options, sink)
}

/// Like [`render`], with other dictionaries and rules than the shipped ones.
pub fn render_with(
    library: &Arc<Library>,
    source: &dyn Source,
    options: &Options,
    sink: &mut Sink,
) -> Result<Summary, RenderError> {
    check_format(source.rate(), source.channels())?;
    options.profile.validate()?;
    let options = Options { settings: options.settings.sanitised(), ..options.clone() };
    if options.stream {
        streamed::render(library, source, &options, sink)
    } else {
        whole::render(library, source, &options, sink)
    }
}

/// Denoises audio in memory. NaN and infinity become silence.
pub fn denoise(clip: &Clip, options: &Options) -> Result<Clip, RenderError> {
    denoise_with(&Library::shipped(), clip, options)
}

/// Like [`denoise`], with other dictionaries and rules than the shipped ones.
pub fn denoise_with(library: &Arc<Library>, clip: &Clip, options: &Options) -> Result<Clip, RenderError> {
    let mut output = clip.clone();
    render_with(library, clip, options, &mut |block| {
        for (samples, removed) in output.channels.iter_mut().zip(&block.removed) {
            for (sample, removed) in samples.iter_mut().skip(block.start as usize).zip(removed) {
                *sample = crate::dsp::sanitise(*sample) - removed;
            }
        }
        Ok(())
    })?;
    Ok(output)
}
