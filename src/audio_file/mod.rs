//! Audio files of any length, read by position and written again with their metadata.
//!
//! WAV is read in place. Compressed files and pipes are first decoded or copied into an unnamed temporary file. All of
//! it blocks and allocates, so none of it belongs on an audio thread; memory does not grow with a file's length.

mod decode;
mod flac;
mod format;
mod mp4;
mod ogg;
mod opus;
pub mod riff;
mod split;
mod spool;
mod tags;
mod wav;
mod writer;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::panic::{UnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use format::{Encoding, Format};
pub use split::{Channels, Outcome, Signal, split};
pub(crate) use spool::scratch_file;
pub use tags::Tag;
pub use writer::Writer;

use crate::engine::{MAX_CHANNELS, RATES};
use crate::render::Source;

/// Why a file cannot be read or written. The messages read well after the file's name and a colon.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message is its documentation")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("not an audio file that Quietude reads (WAV, FLAC, AIFF, MP3, Ogg, Opus or M4A)")]
    NotAudio,
    #[error("the file is damaged: {0}")]
    Damaged(String),
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("its sample rate is {0} Hz, and Quietude takes {min} to {max} Hz", min = RATES.start(), max = RATES.end())]
    Rate(u32),
    #[error("it has {0} channels, and Quietude takes 1 to {MAX_CHANNELS}")]
    Channels(usize),
    #[error("there is no channel {wanted}: the file has {channels}")]
    NoSuchChannel { wanted: usize, channels: usize },
}

/// What a file holds beside its samples.
enum Metadata {
    /// The file is itself the WAV that was opened, and every chunk is still in it.
    Wav(riff::Layout),
    Flac(Box<flac_codec::metadata::BlockList>),
    /// Any other format: what a WAV can carry of it.
    Decoded {
        tags: Vec<Tag>,
        chunks: Vec<([u8; 4], Vec<u8>)>,
    },
}

/// An open audio file. It is a [`Source`], in which samples that are not finite read as silence.
pub struct AudioFile {
    file: Mutex<File>,
    /// Where the interleaved samples begin in `file`.
    samples_at: u64,
    frames: u64,
    format: Format,
    kind: String,
    metadata: Metadata,
    notes: Vec<String>,
}

impl AudioFile {
    /// Opens a file or a named pipe. Its content decides its format, whatever its name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_start(path, f64::INFINITY)
    }

    /// Like [`AudioFile::open`], but a compressed file is only decoded until it has given at least `seconds`.
    pub fn open_start(path: impl AsRef<Path>, seconds: f64) -> Result<Self, Error> {
        let file = File::open(path)?;
        if file.metadata()?.is_file() { Self::from_file(file, seconds) } else { Self::from_stream(file) }
    }

    /// Reads a stream, such as standard input, to its end.
    pub fn from_stream(mut stream: impl Read) -> Result<Self, Error> {
        let mut file = scratch_file()?;
        io::copy(&mut stream, &mut file)?;
        Self::from_file(file, f64::INFINITY)
    }

    pub(crate) fn from_file(mut file: File, seconds: f64) -> Result<Self, Error> {
        let magic = read_up_to(&mut file, 0, 12)?;
        if magic.is_empty() {
            Err(Error::Empty)
        } else if riff::is_wav(&magic) {
            wav::open(file, seconds)
        } else if let Some(start) = flac::find(&mut file)? {
            contained(|| flac::decode(file, start, seconds))
        } else {
            contained(|| decode::decode(file, seconds))
        }
    }

    /// The rate, channels and sample format. For lossy files it is that of the decoded samples.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The length in seconds.
    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.format.rate)
    }

    /// The container and codec in words, such as "RF64" or "AAC in ISOMP4".
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The chunks of an uncompressed WAV file, in order. Other files have none.
    pub fn chunks(&self) -> &[riff::Chunk] {
        if let Metadata::Wav(layout) = &self.metadata { &layout.chunks } else { &[] }
    }

    /// The title, artist and the like, of a file that is not WAV.
    pub fn tags(&self) -> Vec<Tag> {
        match &self.metadata {
            Metadata::Wav(_) => Vec::new(),
            Metadata::Flac(blocks) => tags::from_flac(blocks),
            Metadata::Decoded { tags, .. } => tags.clone(),
        }
    }

    /// Faults that were worked around in reading, for the user to hear of.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Replaces `samples` with the interleaved samples of `frames`, exactly as stored. Full scale is 1.
    pub fn read_interleaved(&self, frames: Range<u64>, samples: &mut Vec<f64>) -> io::Result<()> {
        if frames.start > frames.end || frames.end > self.frames {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the frames lie outside the file"));
        }
        let frame_bytes = self.format.frame_bytes();
        let mut bytes = vec![0; ((frames.end - frames.start) * frame_bytes) as usize];
        self.file_at(self.samples_at + frames.start * frame_bytes)?.read_exact(&mut bytes)?;
        samples.clear();
        self.format.encoding.decode(&bytes, samples);
        Ok(())
    }

    /// Cuts `frames` into runs small enough to hold in memory at any channel count.
    fn pieces(&self, frames: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        const PIECE_SAMPLES: usize = 1 << 15;
        let step = PIECE_SAMPLES / self.format.channels;
        frames.clone().step_by(step).map(move |start| start..frames.end.min(start + step as u64))
    }

    fn copy_bytes(&self, bytes: Range<u64>, out: &mut dyn Write) -> io::Result<()> {
        let wanted = bytes.end - bytes.start;
        let copied = io::copy(&mut (&*self.file_at(bytes.start)?).take(wanted), out)?;
        if copied == wanted { Ok(()) } else { Err(io::Error::other("the input shrank while it was being read")) }
    }

    fn file_at(&self, position: u64) -> io::Result<MutexGuard<'_, File>> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(position))?;
        Ok(file)
    }
}

impl Source for AudioFile {
    fn rate(&self) -> u32 {
        self.format.rate
    }

    fn channels(&self) -> usize {
        self.format.channels
    }

    fn frames(&self) -> u64 {
        self.frames
    }

    fn read(&self, start: u64, out: &mut [&mut [f32]]) -> io::Result<()> {
        Channels::all(self).read(start, out)
    }
}

/// Runs a decoder that a damaged file might make panic.
fn contained(decode: impl FnOnce() -> Result<AudioFile, Error> + UnwindSafe) -> Result<AudioFile, Error> {
    catch_unwind(decode).unwrap_or_else(|_| Err(Error::Damaged("its decoder failed".into())))
}

/// Reads `len` bytes at `position`, or as many as there are. It allocates for what it finds, not for `len`.
fn read_up_to(file: &mut (impl Read + Seek), position: u64, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len.min(64) as usize);
    file.seek(SeekFrom::Start(position))?;
    file.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The number that up to eight bytes spell, least significant first.
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// The number that up to eight bytes spell, most significant first.
fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
