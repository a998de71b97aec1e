//! Finds the chunks of a WAV, RF64 or BW64 file. It reads only headers, on the caller's thread, and trusts no size in
//! them: it allocates for the chunks that it finds and for nothing that a header claims.

use std::io::{Read, Seek, SeekFrom};

use super::{Encoding, Error, Format, little_endian, read_up_to};

/// The most chunks that a file may have. Real ones have a few dozen.
pub const MAX_CHUNKS: usize = 10_000;
/// In a 32-bit size: "see the ds64 chunk", or "unknown" in a file that has none.
pub(super) const NO_SIZE: u64 = u32::MAX as u64;
pub(super) const HEADER_BYTES: u64 = 8;
/// Where the first chunk begins, after "RIFF", a size and "WAVE".
const FIRST_CHUNK: u64 = 12;
/// A ds64 chunk holds the file's size, the audio's size, the frame count and the length of a table.
pub(super) const DS64_BYTES: u64 = 28;
pub(super) const PCM_TAG: u16 = 1;
pub(super) const FLOAT_TAG: u16 = 3;
pub(super) const EXTENSIBLE_TAG: u16 = 0xFFFE;

/// One chunk, which lies wholly inside its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// Four ASCII characters, such as `bext`.
    pub id: [u8; 4],
    /// Where its content begins, after its header.
    pub start: u64,
    /// The size of its content, without the byte that pads an odd size.
    pub len: u64,
}

impl Chunk {
    /// Where its content ends.
    pub fn end(&self) -> u64 {
        self.start + self.len
    }
}

/// Where everything is in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// `RIFF`, `RF64` or `BW64`.
    pub magic: [u8; 4],
    /// The chunks in order, the audio among them.
    pub chunks: Vec<Chunk>,
    /// The audio, with its real size.
    pub data: Chunk,
    /// The size that the header gave the audio, if that was not its real size.
    pub misstated_len: Option<u64>,
    /// The samples' format; `None` if they are compressed.
    pub format: Option<Format>,
    /// The size of the file.
    pub file_len: u64,
}

pub(super) fn is_wav(start: &[u8]) -> bool {
    start.len() >= 12 && matches!(&start[..4], b"RIFF" | b"RF64" | b"BW64") && &start[8..12] == b"WAVE"
}

impl Layout {
    /// Walks the chunks of `file`.
    pub fn read(file: &mut (impl Read + Seek)) -> Result<Self, Error> {
        let start = read_up_to(file, 0, FIRST_CHUNK)?;
        if !is_wav(&start) {
            return Err(Error::NotAudio);
        }
        let mut walk = Walk { file_len: file.seek(SeekFrom::End(0))?, file, chunks: Vec::new() };
        let (mut data, mut misstated_len) = (None, None);
        let mut next = walk.header_at(FIRST_CHUNK)?;
        while let Some(mut chunk) = next {
            if &chunk.id == b"data" && data.is_none() {
                chunk.len = walk.stated_audio_len(chunk)?;
                let real_len = walk.real_audio_len(chunk)?;
                misstated_len = (real_len != chunk.len).then_some(chunk.len);
                chunk.len = real_len;
                data = Some(chunk);
            } else if !walk.fits(chunk) {
                break;
            }
            if walk.chunks.len() == MAX_CHUNKS {
                return Err(Error::Unsupported(format!("a WAV file of more than {MAX_CHUNKS} chunks")));
            }
            walk.chunks.push(chunk);
            next = walk.header_after(chunk)?;
        }
        let fmt = walk.content(b"fmt ", 40)?.ok_or_else(|| Error::Damaged("it has no format chunk".into()))?;
        let format = parse_format(&fmt)?;
        let data = data.ok_or_else(|| Error::Damaged("it ends before its audio begins".into()))?;
        let magic = [start[0], start[1], start[2], start[3]];
        Ok(Self { magic, chunks: walk.chunks, data, misstated_len, format, file_len: walk.file_len })
    }
}

/// Whether a size means "unknown", as from a writer that cannot go back to fill it in.
pub(super) fn is_unset(len: u64) -> bool {
    // SoX writes a little under 2 GiB, arecord exactly that, and ffmpeg and most recorders 0 or all ones.
    matches!(len, 0 | 0x7FFF_0000..=0x8000_0000 | 0xFFFF_0000..=NO_SIZE | u64::MAX)
}

struct Walk<'a, F> {
    file: &'a mut F,
    file_len: u64,
    chunks: Vec<Chunk>,
}

impl<F: Read + Seek> Walk<'_, F> {
    fn fits(&self, chunk: Chunk) -> bool {
        chunk.len <= self.file_len - chunk.start
    }

    /// The chunk whose header is at `position`, with the size it claims, if the bytes there look like a header.
    fn header_at(&mut self, position: u64) -> Result<Option<Chunk>, Error> {
        let header = read_up_to(self.file, position, HEADER_BYTES)?;
        Ok(match header.split_first_chunk::<4>() {
            Some((&id, len)) if len.len() == 4 && id.iter().all(|byte| (b' '..=b'~').contains(byte)) => {
                Some(Chunk { id, start: position + HEADER_BYTES, len: little_endian(len) })
            }
            _ => None,
        })
    }

    /// Some writers leave out the byte that pads an odd size, and some fill it with rubbish.
    fn header_after(&mut self, chunk: Chunk) -> Result<Option<Chunk>, Error> {
        let unpadded = self.header_at(chunk.end())?;
        if chunk.len.is_multiple_of(2) || unpadded.is_some_and(|next| self.fits(next) || &next.id == b"data") {
            return Ok(unpadded);
        }
        self.header_at(chunk.end() + 1)
    }

    /// The first `most` bytes of the first chunk so far that is called `id`.
    fn content(&mut self, id: &[u8; 4], most: u64) -> Result<Option<Vec<u8>>, Error> {
        let chunk = self.chunks.iter().find(|chunk| &chunk.id == id);
        Ok(chunk.map(|chunk| read_up_to(self.file, chunk.start, chunk.len.min(most))).transpose()?)
    }

    fn stated_audio_len(&mut self, data: Chunk) -> Result<u64, Error> {
        let ds64 = self.content(b"ds64", DS64_BYTES)?.filter(|_| data.len == NO_SIZE);
        Ok(ds64.and_then(|ds64| ds64.get(8..16).map(little_endian)).unwrap_or(data.len))
    }

    fn real_audio_len(&mut self, data: Chunk) -> Result<u64, Error> {
        /// Less than this after the audio is a writer's litter, not sound.
        const LEAST_LOST_AUDIO_BYTES: u64 = 16_384;
        let available = self.file_len - data.start;
        if data.len >= available {
            return Ok(available);
        }
        // Writers that know no RF64 let the size wrap around at 4 GiB.
        let unwrapped = data.len + ((available - data.len) >> 32 << 32);
        for len in [data.len, unwrapped] {
            if self.header_after(Chunk { len, ..data })?.is_some_and(|next| self.fits(next)) {
                return Ok(len);
            }
        }
        // No chunk follows. A recorder that lost power left the size at 0, or at what it last saved.
        let rest = read_up_to(self.file, data.start + unwrapped, LEAST_LOST_AUDIO_BYTES)?;
        let unpadded = rest.get((unwrapped % 2) as usize..).unwrap_or_default();
        let is_tag = [&b"ID3"[..], b"TAG", b"APETAGEX"].iter().any(|tag| unpadded.starts_with(tag));
        let is_short = (rest.len() as u64) < LEAST_LOST_AUDIO_BYTES;
        let is_litter = is_tag || !is_unset(data.len) && (is_short || self.is_zero_from(data.start + unwrapped)?);
        Ok(if is_litter { unwrapped } else { available })
    }

    /// Whether only unused space follows. A muted moment is zeros too, but sound comes after it.
    fn is_zero_from(&mut self, start: u64) -> Result<bool, Error> {
        const BLOCK_BYTES: usize = 1 << 16;
        for position in (start..self.file_len).step_by(BLOCK_BYTES) {
            if read_up_to(self.file, position, BLOCK_BYTES as u64)?.iter().any(|&byte| byte != 0) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn parse_format(fmt: &[u8]) -> Result<Option<Format>, Error> {
    let field = |at: usize, len: usize| {
        let bytes = fmt.get(at..at + len).ok_or_else(|| Error::Damaged("its format chunk is too short".into()))?;
        Ok::<_, Error>(little_endian(bytes) as u32)
    };
    let (channels, rate, frame_bytes, bits) = (field(2, 2)?, field(4, 4)?, field(12, 2)?, field(14, 2)?);
    let (tag, valid_bits, mask) = match field(0, 2)? as u16 {
        EXTENSIBLE_TAG => (field(24, 2)? as u16, field(18, 2)?, field(20, 4)?),
        tag => (tag, bits, 0),
    };
    let encoding = match (tag, bits) {
        (PCM_TAG, 1..=32) => Encoding::integer(bits),
        (FLOAT_TAG, 32) => Encoding::F32,
        (FLOAT_TAG, 64) => Encoding::F64,
        (PCM_TAG | FLOAT_TAG, _) => return Err(Error::Unsupported(format!("WAV with {bits}-bit samples"))),
        _ => return Ok(None),
    };
    let format = Format::new(rate, channels as usize, encoding, valid_bits, mask)?;
    if format.frame_bytes() != u64::from(frame_bytes) {
        return Err(Error::Damaged(format!("its header gives {frame_bytes} bytes to a frame of {format}")));
    }
    Ok(Some(format))
}
