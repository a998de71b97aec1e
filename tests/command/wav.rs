//! Builds and takes apart WAV files, sharing no code with the product.

#[derive(Clone, Debug, PartialEq)]
pub struct Wav {
    pub chunks: Vec<([u8; 4], Vec<u8>)>,
}

impl Wav {
    pub fn integer(bits: u16, rate: u32, channels: &[Vec<f32>]) -> Self {
        Self::new(1, bits, rate, channels, |sample| {
            // The small offset fills the bits that an f32 cannot hold.
            let word = ((f64::from(sample) * 2f64.powi(31)) as i32 | 1).to_le_bytes();
            if bits == 8 { vec![word[3] ^ 0x80] } else { word[4 - usize::from(bits / 8)..].to_vec() }
        })
    }

    pub fn float(bits: u16, rate: u32, channels: &[Vec<f32>]) -> Self {
        Self::new(3, bits, rate, channels, |sample| match bits {
            32 => sample.to_le_bytes().to_vec(),
            _ => (f64::from(sample) * (1.0 + 1e-12)).to_le_bytes().to_vec(),
        })
    }

    fn new(tag: u16, bits: u16, rate: u32, channels: &[Vec<f32>], encode: impl Fn(f32) -> Vec<u8>) -> Self {
        let frame_bytes = channels.len() as u16 * bits / 8;
        let mut fmt = [tag, channels.len() as u16].map(u16::to_le_bytes).concat();
        fmt.extend([rate, rate * u32::from(frame_bytes)].map(u32::to_le_bytes).concat());
        fmt.extend([frame_bytes, bits].map(u16::to_le_bytes).concat());
        let samples = (0..channels[0].len()).flat_map(|frame| channels.iter().map(move |channel| channel[frame]));
        Self { chunks: vec![(*b"fmt ", fmt), (*b"data", samples.flat_map(encode).collect())] }
    }

    /// With an extensible header.
    pub fn extensible(mut self, valid_bits: u16, mask: u32) -> Self {
        let fmt = &mut self.chunks[0].1;
        let guid = [&fmt[..2], b"\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71"].concat();
        fmt[..2].copy_from_slice(&[0xFE, 0xFF]);
        fmt.extend([&[22, 0][..], &valid_bits.to_le_bytes(), &mask.to_le_bytes(), &guid].concat());
        self
    }

    /// With chunks like a recorder's on both sides of the audio, some of odd size.
    pub fn dressed(mut self) -> Self {
        let filler = |len: usize| (0..len).map(|index| (index * 7) as u8).collect::<Vec<_>>();
        self.chunks.insert(0, (*b"bext", filler(603)));
        self.chunks.insert(2, (*b"iXML", b"<BWFXML>data</BWFXML>".to_vec()));
        self.chunks.extend([
            (*b"cue ", filler(28)),
            (*b"Odd1", filler(1)),
            (*b"none", Vec::new()),
            (*b"smpl", filler(60)),
        ]);
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut body = b"WAVE".to_vec();
        for (id, content) in &self.chunks {
            body.extend([id, &(content.len() as u32).to_le_bytes(), &content[..], &[0][..content.len() % 2]].concat());
        }
        [b"RIFF", &(body.len() as u32).to_le_bytes(), &body[..]].concat()
    }

    pub fn rf64_bytes(&self) -> Vec<u8> {
        let mut wav = self.clone();
        let sizes = [self.bytes().len() + 36 - 8, self.chunk(b"data").len(), self.channel(0).len()];
        wav.chunks
            .insert(0, (*b"ds64", [sizes.map(|size| (size as u64).to_le_bytes()).as_flattened(), &[0; 4]].concat()));
        let mut bytes = wav.misstated(u32::MAX);
        bytes[..4].copy_from_slice(b"RF64");
        bytes
    }

    /// The bytes, with `size` given as both the file's and the audio's.
    pub fn misstated(&self, size: u32) -> Vec<u8> {
        let before = self.chunks.iter().take_while(|(id, _)| id != b"data");
        let data_at = 12 + before.map(|(_, content)| 8 + content.len().next_multiple_of(2)).sum::<usize>();
        let mut bytes = self.bytes();
        for at in [4, data_at + 4] {
            bytes[at..at + 4].copy_from_slice(&size.to_le_bytes());
        }
        bytes
    }

    /// Panics unless the chunks fill the file exactly.
    pub fn parse(bytes: &[u8]) -> Self {
        let (mut wav, mut rest) = (Self { chunks: Vec::new() }, &bytes[12..]);
        while !rest.is_empty() {
            let len = match u32::from_le_bytes(rest[4..8].try_into().unwrap()) {
                u32::MAX => u64::from_le_bytes(wav.chunk(b"ds64")[8..16].try_into().unwrap()) as usize,
                len => len as usize,
            };
            wav.chunks.push((rest[..4].try_into().unwrap(), rest[8..8 + len].to_vec()));
            rest = &rest[(8 + len.next_multiple_of(2)).min(rest.len())..];
        }
        wav
    }

    #[track_caller]
    pub fn chunk(&self, id: &[u8; 4]) -> &[u8] {
        &self.chunks.iter().find(|chunk| &chunk.0 == id).expect("the chunk is there").1
    }

    /// With the audio zeroed, to compare all the rest.
    pub fn silenced(mut self) -> Self {
        self.chunks.iter_mut().filter(|(id, _)| id == b"data").for_each(|(_, samples)| samples.fill(0));
        self
    }

    fn field(&self, at: usize) -> usize {
        u16::from_le_bytes(self.chunk(b"fmt ")[at..at + 2].try_into().unwrap()).into()
    }

    pub fn bits(&self) -> usize {
        self.field(14)
    }

    /// The bytes of each sample of one channel.
    pub fn words(&self, channel: usize) -> Vec<&[u8]> {
        self.chunk(b"data").chunks_exact(self.bits() / 8).skip(channel).step_by(self.field(2)).collect()
    }

    pub fn channel(&self, channel: usize) -> Vec<f32> {
        let is_float = self.field(if self.field(0) == 0xFFFE { 24 } else { 0 }) == 3;
        let value = |word: &[u8]| match (is_float, word.len()) {
            (true, 4) => f32::from_le_bytes(word.try_into().unwrap()),
            (true, _) => f64::from_le_bytes(word.try_into().unwrap()) as f32,
            (false, 1) => (f32::from(word[0]) - 128.0) / 128.0,
            (false, len) => {
                i32::from_le_bytes([&[0; 4][len..], word].concat().try_into().unwrap()) as f32 / 2f32.powi(31)
            }
        };
        self.words(channel).into_iter().map(value).collect()
    }
}
