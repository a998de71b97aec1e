//! FLAC in and out, with its tags, pictures, cue sheet and application blocks. It runs on the caller's thread and
//! allocates a frame's worth.

use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom, Write};

use flac_codec::decode::FlacSampleReader;
use flac_codec::encode::{FlacSampleWriter, Options};
use flac_codec::metadata::{Application, Cuesheet, Metadata as _, Picture, VorbisComment};

use super::decode::ENDS_EARLY;
use super::format::full_scale;
use super::spool::Spool;
use super::{AudioFile, Encoding, Error, Format, Metadata, read_up_to};

const MAX_CHANNELS: usize = 8;
const CHANNEL_MASK_TAG: &str = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK";

/// Where the FLAC stream begins, if the file is one. Some taggers put ID3 in front of it.
pub(super) fn find(file: &mut File) -> io::Result<Option<u64>> {
    let start = match read_up_to(file, 0, 10)?[..] {
        [b'I', b'D', b'3', _, _, _, a, b, c, d] => {
            10 + [a, b, c, d].iter().fold(0, |len, &byte| len << 7 | u64::from(byte))
        }
        _ => 0,
    };
    Ok((read_up_to(file, start, 4)? == b"fLaC").then_some(start))
}

pub(super) fn decode(mut file: File, start: u64, seconds: f64) -> Result<AudioFile, Error> {
    let damaged = |error| match error {
        flac_codec::Error::Io(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Error::Damaged("it ends early".into())
        }
        flac_codec::Error::Io(error) => Error::Io(error),
        error => Error::Damaged(error.to_string()),
    };
    file.seek(SeekFrom::Start(start))?;
    let mut reader = FlacSampleReader::new(BufReader::new(file)).map_err(damaged)?;
    let (bits, channels, mask) =
        (reader.bits_per_sample(), reader.channel_count().into(), reader.channel_mask().into());
    let mut spool = Spool::new(Format::new(reader.sample_rate(), channels, Encoding::integer(bits), bits, mask)?)?;
    let mut notes: Vec<String> =
        (start > 0).then(|| "the ID3 tag in front of the FLAC stream is not carried over".into()).into_iter().collect();
    while spool.seconds() < seconds {
        let words = match reader.fill_buf() {
            Err(flac_codec::Error::Io(error)) if error.kind() == io::ErrorKind::UnexpectedEof && spool.frames > 0 => {
                notes.push(ENDS_EARLY.into());
                break;
            }
            words => words.map_err(damaged)?,
        };
        let samples: Vec<f64> = words.iter().map(|&word| f64::from(word) / full_scale(bits)).collect();
        if samples.is_empty() {
            break;
        }
        reader.consume(samples.len());
        spool.push(&samples)?;
    }
    let metadata = Metadata::Flac(Box::new(reader.metadata().clone()));
    spool.finish(0..u64::MAX, "FLAC".into(), metadata, notes)
}

/// Anything that a FLAC file can be written to: its header is completed last.
pub(super) trait Seekable: Write + Seek + Send {}
impl<T: Write + Seek + Send> Seekable for T {}

pub(super) struct Encoder<'a> {
    writer: Box<FlacSampleWriter<&'a mut dyn Seekable>>,
    pub format: Format,
}

impl<'a> Encoder<'a> {
    pub fn new(source: &AudioFile, out: &'a mut dyn Seekable) -> Result<Self, Error> {
        let mut format = source.format;
        if format.channels > MAX_CHANNELS {
            return Err(Error::Unsupported(format!("FLAC with more than {MAX_CHANNELS} channels")));
        }
        if format.encoding.is_float() {
            (format.encoding, format.valid_bits) = (Encoding::I24, 24);
        }
        let mut options = Options::default();
        if let Metadata::Flac(blocks) = &source.metadata {
            options.add_blocks(blocks.get_all::<VorbisComment>().cloned());
            options.add_blocks(blocks.get_all::<Picture>().cloned());
            options.add_blocks(blocks.get_all::<Cuesheet>().cloned());
            options.add_blocks(blocks.get_all::<Application>().cloned());
        } else {
            options = source.tags().iter().fold(options, |options, tag| options.tag(tag.name(), &tag.value));
            if format.channels > 2 {
                options = options.tag(CHANNEL_MASK_TAG, format!("0x{:04X}", format.channel_mask));
            }
        }
        // A length of 0 stands for "unknown" in FLAC.
        let samples = Some(source.frames * format.channels as u64).filter(|&samples| samples > 0);
        let writer =
            FlacSampleWriter::new(out, options, format.rate, format.valid_bits, format.channels as u8, samples);
        Ok(Self { writer: Box::new(writer.map_err(into_io)?), format })
    }

    pub fn write(&mut self, samples: &[f64]) -> io::Result<()> {
        let scale = full_scale(self.format.valid_bits);
        self.writer.write(&samples.iter().map(|sample| (sample * scale) as i32).collect::<Vec<_>>()).map_err(into_io)
    }

    pub fn finish(self) -> io::Result<()> {
        match self.writer.finalize() {
            // The header alone, which is already written, is a valid empty stream.
            Ok(()) | Err(flac_codec::Error::NoSamples) => Ok(()),
            Err(error) => Err(into_io(error)),
        }
    }
}

fn into_io(error: flac_codec::Error) -> io::Error {
    if let flac_codec::Error::Io(error) = error { error } else { io::Error::other(error) }
}
