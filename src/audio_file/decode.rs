//! Decodes AIFF, MP3, Ogg, M4A and the rest through symphonia, without the encoder's delay and padding, so that the
//! result is in sync with what was encoded. It runs on the caller's thread and allocates a packet's worth.

use std::fs::File;
use std::io::{self, Seek};

use symphonia::core::audio::{Channels, GenericAudioBufferRef};
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_OPUS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::well_known::{FORMAT_ID_ISOMP4, FORMAT_ID_OGG};
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta;
use symphonia::core::packet::Packet;

use super::spool::Spool;
use super::{AudioFile, Encoding, Error, Format, Metadata, mp4, ogg, opus, tags};

pub(super) const ENDS_EARLY: &str = "the file ends early, and what it holds was used";

pub(super) fn decode(mut file: File, seconds: f64) -> Result<AudioFile, Error> {
    file.rewind()?;
    let stream = MediaSourceStream::new(Box::new(file.try_clone()?), Default::default());
    let probed =
        symphonia::default::get_probe().probe(&Default::default(), stream, Default::default(), Default::default());
    let mut reader = probed.map_err(|fault| match fault {
        Fault::Unsupported(reason) if reason.starts_with("core") => Error::NotAudio,
        fault => explain(fault),
    })?;
    let no_track = || Error::Unsupported("a file with no audio track in a codec that Quietude reads".into());
    let track = reader.default_track(TrackType::Audio).ok_or_else(no_track)?.clone();
    let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio()).ok_or_else(no_track)?;
    let mut codec = Codec::new(parameters)?;
    let (spool, mut notes) = read_packets(&mut *reader, track.id, &mut codec, seconds)?;

    let found_tags = all_tags(&mut *reader);
    let mut kept = match &codec {
        Codec::Opus(opus) => opus.pre_skip_frames..u64::MAX,
        _ if parameters.codec == CODEC_ID_MP3 => {
            track.delay.unwrap_or(0).into()..spool.frames.saturating_sub(track.padding.unwrap_or(0).into())
        }
        _ => 0..u64::MAX,
    };
    if reader.format_info().format == FORMAT_ID_ISOMP4 {
        kept = mp4::presented_frames(&mut file, &track, &found_tags, spool.format.rate, &mut notes)?.unwrap_or(kept);
    }
    if spool.seconds() < seconds && parameters.codec == CODEC_ID_MP3 {
        notes.extend(shortfall(&track, &spool));
    } else if reader.format_info().format == FORMAT_ID_OGG {
        ogg::check_pages(&mut file)?;
    }
    if reader.tracks().iter().filter(|track| track.track_type() == Some(TrackType::Audio)).count() > 1 {
        notes.push("it has several audio tracks, and only the default one was used".into());
    }
    let (codec, container) = (codec.name().to_uppercase(), reader.format_info().short_name.to_uppercase());
    let kind = if codec == container { codec } else { format!("{codec} in {container}") };
    let mut tags: Vec<_> = found_tags.iter().filter_map(|tag| tags::from_symphonia(tag.std.as_ref()?)).collect();
    tags.sort_by_key(|tag| tag.name());
    tags.dedup_by_key(|tag| tag.name());
    spool.finish(kept, kind, Metadata::Decoded { tags, chunks: Vec::new() }, notes)
}

/// Symphonia steps over what it cannot parse, so only the stated length shows that something is missing. That is no
/// reason to refuse, for tools that trim an MP3 often leave its tag as it was.
fn shortfall(track: &Track, spool: &Spool) -> Option<String> {
    // The length is a guess unless the encoder left a tag, which also gives the delay.
    let stated = track.delay.and(track.num_frames)?;
    let missing_s =
        stated.checked_sub(spool.frames).filter(|&frames| frames > 0)? as f64 / f64::from(spool.format.rate);
    Some(format!("it is {missing_s:.3} s shorter than it states, so it was cut or is damaged"))
}

fn read_packets(
    reader: &mut dyn FormatReader,
    track_id: u32,
    codec: &mut Codec,
    seconds: f64,
) -> Result<(Spool, Vec<String>), Error> {
    let (mut spool, mut notes, mut samples) = (None::<Spool>, Vec::new(), Vec::new());
    let (mut whole, mut damaged, mut filled, mut packet_samples) = (0u64, 0u64, 0u64, 0);
    while spool.as_ref().is_none_or(|spool| spool.seconds() < seconds) {
        let packet = match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == track_id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            Err(Fault::IoError(error)) if error.kind() == io::ErrorKind::UnexpectedEof && whole > 0 => {
                notes.push(ENDS_EARLY.into());
                break;
            }
            Err(fault) => return Err(explain(fault)),
        };
        samples.clear();
        let Some(format) = codec.decode(&packet, &mut samples)? else {
            damaged += 1;
            continue;
        };
        let spool = match &mut spool {
            Some(spool) if spool.format == format => spool,
            Some(_) => return Err(Error::Unsupported("a file whose rate or channels change part way".into())),
            None => spool.insert(Spool::new(format)?),
        };
        // Silence as long as the packets that were lost keeps what follows them in sync.
        packet_samples = packet_samples.max(samples.len());
        for _ in std::mem::replace(&mut filled, damaged)..damaged {
            spool.push(&vec![0.0; packet_samples])?;
        }
        spool.push(&samples)?;
        whole += 1;
    }
    if damaged > whole {
        return Err(Error::Damaged("most of it cannot be decoded".into()));
    } else if damaged > 0 {
        notes.push(format!("{damaged} of its packets could not be decoded, and became silence"));
    }
    Ok((spool.map_or_else(|| Ok::<_, Error>(Spool::new(codec.format_when_empty()?)?), Ok)?, notes))
}

fn all_tags(reader: &mut dyn FormatReader) -> Vec<meta::Tag> {
    let mut log = reader.metadata();
    let mut revisions: Vec<_> = std::iter::from_fn(|| log.pop()).collect();
    revisions.extend(log.current().cloned());
    let newest_first = revisions.into_iter().rev();
    newest_first
        .flat_map(|found| found.per_track.into_iter().flat_map(|track| track.metadata.tags).chain(found.media.tags))
        .collect()
}

enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(Box<opus::Decoder>),
}

impl Codec {
    fn new(parameters: &AudioCodecParameters) -> Result<Self, Error> {
        if parameters.codec == CODEC_ID_OPUS {
            return opus::Decoder::new(parameters.extra_data.as_deref().unwrap_or_default())
                .map(Box::new)
                .map(Self::Opus);
        }
        // Symphonia would cut an MP3 at its stated length, which is wrong in joined files and guessed in untagged ones.
        let options = AudioDecoderOptions::default().gapless(parameters.codec != CODEC_ID_MP3);
        match symphonia::default::get_codecs().make_audio_decoder(parameters, &options) {
            Err(Fault::Unsupported(_)) => {
                Err(Error::Unsupported("its codec (such as HE-AAC, surround AAC or AC-3)".into()))
            }
            made => made.map(Self::Symphonia).map_err(explain),
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::Symphonia(decoder) => decoder.codec_info().short_name,
            Self::Opus(_) => "opus",
        }
    }

    /// Fills `samples` and returns their format, or `None` if the packet is damaged.
    fn decode(&mut self, packet: &Packet, samples: &mut Vec<f64>) -> Result<Option<Format>, Error> {
        match self {
            Self::Opus(opus) => Ok(opus.decode(&packet.data, samples).then(|| {
                let padding = (packet.trim_end.get() as usize).saturating_mul(opus.format.channels);
                samples.truncate(samples.len().saturating_sub(padding));
                opus.format
            })),
            Self::Symphonia(decoder) => {
                let bits = lossless_bits(&**decoder);
                match decoder.decode(packet) {
                    Ok(buffer) => {
                        buffer.copy_to_vec_interleaved(samples);
                        format_of(&buffer, bits).map(Some)
                    }
                    Err(Fault::DecodeError(_) | Fault::IoError(_)) => Ok(None),
                    Err(fault) => Err(explain(fault)),
                }
            }
        }
    }

    fn format_when_empty(&self) -> Result<Format, Error> {
        match self {
            Self::Opus(opus) => Ok(opus.format),
            // An MP3 without a single frame is some other file that happened to hold a sync word.
            Self::Symphonia(decoder) if decoder.codec_params().codec == CODEC_ID_MP3 => Err(Error::NotAudio),
            Self::Symphonia(decoder) => format_of(&decoder.last_decoded(), lossless_bits(&**decoder)),
        }
    }
}

/// The depth of an integer codec's samples, which it may hand over in a wider type.
fn lossless_bits(decoder: &dyn AudioDecoder) -> u32 {
    let parameters = decoder.codec_params();
    match decoder.codec_info().short_name {
        "alac" => parameters.extra_data.as_ref().and_then(|cookie| cookie.get(5)).map_or(32, |&bits| bits.into()),
        name if name.starts_with("adpcm") || name.ends_with("law") => 16,
        _ => parameters.bits_per_sample.unwrap_or(32),
    }
}

fn format_of(buffer: &GenericAudioBufferRef<'_>, bits: u32) -> Result<Format, Error> {
    let encoding = match buffer {
        GenericAudioBufferRef::F32(_) => Encoding::F32,
        GenericAudioBufferRef::F64(_) => Encoding::F64,
        _ => Encoding::integer(bits),
    };
    let channels = buffer.spec().channels();
    // Symphonia numbers its first 18 positions as WAV does.
    let mask = if let Channels::Positioned(positions) = channels { positions.bits() } else { 0 };
    Format::new(buffer.spec().rate(), channels.count(), encoding, bits, if mask < 1 << 18 { mask as u32 } else { 0 })
}

fn explain(fault: Fault) -> Error {
    match fault {
        Fault::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => Error::Damaged("it ends early".into()),
        Fault::IoError(error) => Error::Io(error),
        Fault::ResetRequired => Error::Unsupported("a file of several streams joined end to end".into()),
        Fault::Unsupported(part) if part.contains("missing") => Error::Damaged(part.into()),
        Fault::Unsupported(feature) => Error::Unsupported(format!("a feature of this file ({feature})")),
        fault => Error::Damaged(fault.to_string()),
    }
}
