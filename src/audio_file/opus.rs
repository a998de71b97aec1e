//! Decodes the Opus packets that symphonia finds but has no codec for (RFC 7845). It runs on the caller's thread and
//! allocates when made.

use ropus::opus::multistream::OpusMSDecoder;

use super::format::full_scale;
use super::{Encoding, Error, Format, big_endian, little_endian};

const RATE: u32 = 48_000;
/// 120 ms, the longest packet.
const MAX_PACKET_FRAMES: usize = 5760;
/// For 3 to 8 channels of surround sound: WAV's channel mask, and the Vorbis channel that each of WAV's takes.
const SURROUND: [(u32, &[usize]); 6] = [
    (0x007, &[0, 2, 1]),
    (0x033, &[0, 1, 2, 3]),
    (0x037, &[0, 2, 1, 3, 4]),
    (0x03F, &[0, 2, 1, 5, 3, 4]),
    (0x70F, &[0, 2, 1, 6, 5, 3, 4]),
    (0x63F, &[0, 2, 1, 7, 5, 6, 3, 4]),
];

pub(super) struct Decoder {
    decoder: OpusMSDecoder,
    words: Vec<i32>,
    gain: f64,
    pub format: Format,
    /// The encoder's delay.
    pub pre_skip_frames: u64,
}

impl Decoder {
    /// `head` is the stream's "OpusHead".
    pub fn new(head: &[u8]) -> Result<Self, Error> {
        let damaged = || Error::Damaged("its Opus header is not valid".into());
        let (fixed, table) = head.split_at_checked(19).ok_or_else(damaged)?;
        // MP4 stores the same fields big-endian, and calls that version 0.
        let number = if fixed[8] == 0 { big_endian } else { little_endian };
        let channels = usize::from(fixed[9]);
        let mut format = Format::new(RATE, channels, Encoding::F32, 0, 0)?;
        let (streams, coupled, mut mapping) = match (fixed[18], table) {
            (0, _) if channels <= 2 => (1, fixed[9] - 1, [0, 1][..channels].to_vec()),
            (1 | 2 | 255, [streams, coupled, mapping @ ..]) if mapping.len() >= channels => {
                (*streams, *coupled, mapping.to_vec())
            }
            _ => return Err(damaged()),
        };
        if let (1, 3..=8) = (fixed[18], channels) {
            let (mask, order) = SURROUND[channels - 3];
            (format.channel_mask, mapping) = (mask, order.iter().map(|&channel| mapping[channel]).collect());
        }
        let decoder = OpusMSDecoder::new(RATE as i32, channels as i32, streams.into(), coupled.into(), &mapping);
        let gain_db = f64::from(number(&fixed[16..18]) as i16) / 256.0;
        Ok(Self {
            decoder: decoder.map_err(|_| damaged())?,
            words: vec![0; MAX_PACKET_FRAMES * channels],
            gain: 10f64.powf(gain_db / 20.0) / full_scale(24),
            format,
            pre_skip_frames: number(&fixed[10..12]),
        })
    }

    /// Appends a packet's interleaved samples, or returns false if it is damaged.
    pub fn decode(&mut self, packet: &[u8], samples: &mut Vec<f64>) -> bool {
        let (len, most) = (packet.len() as i32, MAX_PACKET_FRAMES as i32);
        let decoded = (len > 0).then(|| self.decoder.decode24(Some(packet), len, &mut self.words, most, false));
        let Some(Ok(frames)) = decoded else { return false };
        let words = &self.words[..frames as usize * self.format.channels];
        samples.extend(words.iter().map(|&word| f64::from(word) * self.gain));
        true
    }
}
