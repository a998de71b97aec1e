//! Writes a file with the length, format and metadata of another. It runs on the caller's thread and allocates a
//! block's worth.

use std::io::{self, Seek, Write};

use super::{AudioFile, Error, Format, Metadata, flac, wav};

enum Sink<'a> {
    Wav(&'a mut (dyn Write + Send)),
    Flac(flac::Encoder<'a>),
}

/// A WAV or FLAC file being written in the likeness of a source. Give it a buffered stream.
pub struct Writer<'a> {
    source: &'a AudioFile,
    sink: Sink<'a>,
    frames: u64,
    clipped_samples: u64,
}

impl<'a> Writer<'a> {
    /// Begins a WAV file, which is RF64 if the source is or if it needs to be. It never seeks, so `out` may be a pipe.
    pub fn wav(source: &'a AudioFile, out: &'a mut (dyn Write + Send)) -> Result<Self, Error> {
        wav::write_head(source, out)?;
        Ok(Self { source, sink: Sink::Wav(out), frames: 0, clipped_samples: 0 })
    }

    /// Begins a FLAC file. Float samples become 24-bit integers.
    pub fn flac(source: &'a AudioFile, out: &'a mut (impl Write + Seek + Send)) -> Result<Self, Error> {
        Ok(Self { source, sink: Sink::Flac(flac::Encoder::new(source, out)?), frames: 0, clipped_samples: 0 })
    }

    /// The format being written.
    pub fn format(&self) -> Format {
        if let Sink::Flac(encoder) = &self.sink { encoder.format } else { self.source.format }
    }

    /// What the source holds and this file cannot, in words.
    pub fn losses(&self) -> Vec<&'static str> {
        let is_metadata = |id: &[u8; 4]| !matches!(id, b"fmt " | b"data" | b"fact" | b"ds64" | b"JUNK");
        let metadata = match (&self.source.metadata, &self.sink) {
            (Metadata::Wav(layout), Sink::Flac(_)) if layout.chunks.iter().any(|chunk| is_metadata(&chunk.id)) => {
                Some("FLAC does not carry the WAV file's metadata")
            }
            _ => None,
        };
        let depth =
            (self.format() != self.source.format).then_some("FLAC has no floats, so it was written with 24 bits");
        metadata.into_iter().chain(depth).collect()
    }

    /// Appends whole interleaved frames. Samples that an integer format cannot hold are limited, in place.
    pub fn write(&mut self, samples: &mut [f64]) -> io::Result<()> {
        let format = self.format();
        if format != self.source.format {
            samples.iter_mut().for_each(|sample| *sample = format.nearest(*sample));
        }
        self.clipped_samples += format.clip(samples);
        self.frames += (samples.len() / format.channels) as u64;
        match &mut self.sink {
            Sink::Flac(encoder) => encoder.write(samples),
            Sink::Wav(out) => {
                let mut bytes = Vec::new();
                format.encoding.encode(samples, &mut bytes);
                out.write_all(&bytes)
            }
        }
    }

    /// Ends the file, and returns how many samples were clipped. The caller still has to flush its stream.
    pub fn finish(self) -> io::Result<u64> {
        if self.frames != self.source.frames {
            return Err(io::Error::other(format!("{} frames were written of {}", self.frames, self.source.frames)));
        }
        match self.sink {
            Sink::Wav(out) => wav::write_tail(self.source, out)?,
            Sink::Flac(encoder) => encoder.finish()?,
        }
        Ok(self.clipped_samples)
    }
}
