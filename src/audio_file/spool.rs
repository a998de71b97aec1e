//! An unnamed temporary file that gives decoded audio random access. The system deletes it however the process ends.
//! It runs on the caller's thread and allocates one packet's worth.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::sync::Mutex;

use super::{AudioFile, Error, Format, Metadata};

/// Prefers `/var/tmp` unless the user chose a place: `/tmp` is often held in memory, and hours of audio are gigabytes.
pub(crate) fn scratch_file() -> io::Result<File> {
    let on_disk = cfg!(target_os = "linux") && std::env::var_os("TMPDIR").is_none();
    on_disk
        .then(|| tempfile::tempfile_in("/var/tmp").ok())
        .flatten()
        .map_or_else(tempfile::tempfile, Ok)
        .map_err(explain)
}

fn explain(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write to the temporary folder (TMPDIR chooses another): {error}"))
}

pub(super) struct Spool {
    file: BufWriter<File>,
    bytes: Vec<u8>,
    pub format: Format,
    pub frames: u64,
}

impl Spool {
    pub fn new(format: Format) -> io::Result<Self> {
        Ok(Self { file: BufWriter::with_capacity(1 << 16, scratch_file()?), bytes: Vec::new(), format, frames: 0 })
    }

    /// Appends whole interleaved frames.
    pub fn push(&mut self, samples: &[f64]) -> io::Result<()> {
        self.bytes.clear();
        self.format.encoding.encode(samples, &mut self.bytes);
        self.frames += (samples.len() / self.format.channels) as u64;
        self.file.write_all(&self.bytes).map_err(explain)
    }

    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.format.rate)
    }

    /// The file of those frames pushed that lie in `kept`.
    pub fn finish(
        self,
        kept: Range<u64>,
        kind: String,
        metadata: Metadata,
        notes: Vec<String>,
    ) -> Result<AudioFile, Error> {
        let end = kept.end.min(self.frames);
        let start = kept.start.min(end);
        Ok(AudioFile {
            file: Mutex::new(self.file.into_inner().map_err(|error| explain(error.into_error()))?),
            samples_at: start * self.format.frame_bytes(),
            frames: end - start,
            format: self.format,
            kind,
            metadata,
            notes,
        })
    }
}
