//! Opens a WAV file, and writes what surrounds the samples of one: a copy of the source's own bytes where the source
//! is WAV, and otherwise a new header. It runs on the caller's thread and allocates only for headers and tags.

use std::fs::File;
use std::io::{self, Write};
use std::sync::Mutex;

use super::riff::{DS64_BYTES, EXTENSIBLE_TAG, FLOAT_TAG, HEADER_BYTES, Layout, NO_SIZE, PCM_TAG, is_unset};
use super::{AudioFile, Error, Format, Metadata, contained, decode, little_endian, read_up_to, tags};

pub(super) fn open(mut file: File, seconds: f64) -> Result<AudioFile, Error> {
    let layout = Layout::read(&mut file)?;
    let Some(format) = layout.format else { return open_compressed(file, &layout, seconds) };
    let frames = layout.data.len / format.frame_bytes();
    let misstated = layout.misstated_len.filter(|&stated| !is_unset(stated)).map(|stated| {
        let [stated_s, real_s] =
            [stated, layout.data.len].map(|len| (len / format.frame_bytes()) as f64 / f64::from(format.rate));
        format!("the header states {stated_s:.3} s of audio, but the file holds {real_s:.3} s, which were all used")
    });
    let kind = match &layout.magic {
        b"RIFF" if layout.chunks.iter().any(|chunk| &chunk.id == b"bext") => "BWF".into(),
        b"RIFF" => "WAV".into(),
        magic => String::from_utf8_lossy(magic).into_owned(),
    };
    Ok(AudioFile {
        file: Mutex::new(file),
        samples_at: layout.data.start,
        frames,
        format,
        kind,
        metadata: Metadata::Wav(layout),
        notes: misstated.into_iter().collect(),
    })
}

/// ADPCM, A-law and the like are decoded. Their loops and markers count frames, so they stay true.
fn open_compressed(mut file: File, layout: &Layout, seconds: f64) -> Result<AudioFile, Error> {
    let kept = layout.chunks.iter().filter(|chunk| !matches!(&chunk.id, b"fmt " | b"fact" | b"ds64" | b"data"));
    let chunks = kept.map(|chunk| Ok((chunk.id, read_up_to(&mut file, chunk.start, chunk.len)?)));
    let metadata = Metadata::Decoded { tags: Vec::new(), chunks: chunks.collect::<io::Result<_>>()? };
    let fact = layout.chunks.iter().find(|chunk| &chunk.id == b"fact" && chunk.len >= 4);
    let stated = fact.map(|fact| read_up_to(&mut file, fact.start, 4)).transpose()?.map(|bytes| little_endian(&bytes));
    let mut decoded = contained(|| decode::decode(file, seconds))?;
    // Symphonia takes the unset length that a pipe leaves at its word.
    decoded.notes.retain(|note| note != decode::ENDS_EARLY || layout.misstated_len != Some(u32::MAX.into()));
    // The last block is padded to its full size, and only the fact chunk says by how much.
    const LARGEST_BLOCK_FRAMES: u64 = 8192;
    let padded = decoded.frames.saturating_sub(LARGEST_BLOCK_FRAMES).max(1)..decoded.frames;
    Ok(AudioFile {
        metadata,
        frames: stated.filter(|frames| padded.contains(frames)).unwrap_or(decoded.frames),
        ..decoded
    })
}

/// Writes everything before the samples.
pub(super) fn write_head(source: &AudioFile, out: &mut dyn Write) -> io::Result<()> {
    match &source.metadata {
        Metadata::Wav(layout) if layout.misstated_len.is_none() => source.copy_bytes(0..layout.data.start, out),
        Metadata::Wav(layout) => {
            // The sizes are written anew, and with them any ds64 chunk, which by the standard comes first.
            let has_ds64 = &layout.chunks[0].id == b"ds64";
            let [start, end] =
                [layout.chunks[usize::from(has_ds64)], layout.data].map(|chunk| chunk.start - HEADER_BYTES);
            let other_len = end - start + (layout.file_len - tail_start(source, layout));
            let magic = if has_ds64 { layout.magic } else { *b"RIFF" };
            let stated_len = write_sizes(source, magic, other_len, out)?;
            source.copy_bytes(start..end, out)?;
            out.write_all(&[*b"data", stated_len.to_le_bytes()].concat())
        }
        metadata => {
            let mut chunks = chunk(b"fmt ", &format_chunk(source.format));
            if source.format.encoding.is_float() {
                chunks.extend(chunk(b"fact", &(source.frames.min(NO_SIZE) as u32).to_le_bytes()));
            }
            chunks.extend(info_list(source));
            if let Metadata::Decoded { chunks: kept, .. } = metadata {
                chunks.extend(kept.iter().flat_map(|(id, content)| chunk(id, content)));
            }
            let stated_len = write_sizes(source, *b"RIFF", chunks.len() as u64, out)?;
            out.write_all(&[&chunks[..], b"data", &stated_len.to_le_bytes()].concat())
        }
    }
}

/// Writes everything after the samples.
pub(super) fn write_tail(source: &AudioFile, out: &mut dyn Write) -> io::Result<()> {
    let pad = &[0][..(audio_len(source) % 2) as usize];
    match &source.metadata {
        Metadata::Wav(layout) => {
            if layout.misstated_len.is_some() {
                out.write_all(pad)?;
            }
            source.copy_bytes(tail_start(source, layout)..layout.file_len, out)
        }
        _ => out.write_all(pad),
    }
}

fn audio_len(source: &AudioFile) -> u64 {
    source.frames * source.format.frame_bytes()
}

/// Where the source's bytes are copied from again. A misstated file loses the broken frame that it may end in.
fn tail_start(source: &AudioFile, layout: &Layout) -> u64 {
    match layout.misstated_len {
        None => layout.data.start + audio_len(source),
        Some(_) => (layout.data.end() + layout.data.len % 2).min(layout.file_len),
    }
}

/// Begins a file that holds `other_len` bytes of chunks beside its audio, as RF64 if it is too large for RIFF.
/// Returns the size to state in the audio's own header.
fn write_sizes(source: &AudioFile, magic: [u8; 4], other_len: u64, out: &mut dyn Write) -> io::Result<u32> {
    let audio_len = audio_len(source);
    let riff_len = 4 + other_len + HEADER_BYTES + audio_len.next_multiple_of(2);
    if &magic == b"RIFF" && riff_len < NO_SIZE {
        out.write_all(&[magic, (riff_len as u32).to_le_bytes(), *b"WAVE"].concat())?;
        return Ok(audio_len as u32);
    }
    let mut ds64 = [riff_len + HEADER_BYTES + DS64_BYTES, audio_len, source.frames].map(u64::to_le_bytes).concat();
    ds64.resize(DS64_BYTES as usize, 0);
    out.write_all(&[if &magic == b"RIFF" { *b"RF64" } else { magic }, [0xFF; 4], *b"WAVE"].concat())?;
    out.write_all(&chunk(b"ds64", &ds64))?;
    Ok(u32::MAX)
}

fn chunk(id: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [id, &(content.len() as u32).to_le_bytes(), content, &[0][..content.len() % 2]].concat()
}

fn format_chunk(format: Format) -> Vec<u8> {
    /// What follows the format tag in the GUID of an extensible header.
    const GUID_REST: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xAA, 0, 0x38, 0x9B, 0x71];
    let (bits, frame_bytes) = (format.encoding.bits(), format.frame_bytes() as u32);
    let tag = if format.encoding.is_float() { FLOAT_TAG } else { PCM_TAG };
    let extensible = format.channels > 2 || format.valid_bits != bits;
    let short = |value: u32| (value as u16).to_le_bytes();
    let mut fmt = [if extensible { EXTENSIBLE_TAG } else { tag }.to_le_bytes(), short(format.channels as u32)].concat();
    fmt.extend([format.rate, format.rate * frame_bytes].into_iter().flat_map(u32::to_le_bytes));
    fmt.extend([frame_bytes, bits].into_iter().flat_map(short));
    if extensible {
        fmt.extend([22, format.valid_bits].into_iter().flat_map(short));
        fmt.extend([&format.channel_mask.to_le_bytes()[..], &tag.to_le_bytes(), &GUID_REST].concat());
    } else if tag == FLOAT_TAG {
        fmt.extend(short(0));
    }
    fmt
}

fn info_list(source: &AudioFile) -> Vec<u8> {
    let entry = |tag: tags::Tag| chunk(tag.info_id(), &[tag.value.as_bytes(), &[0]].concat());
    let entries: Vec<u8> = source.tags().into_iter().flat_map(entry).collect();
    if entries.is_empty() { entries } else { chunk(b"LIST", &[b"INFO", &entries[..]].concat()) }
}
