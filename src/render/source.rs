//! Audio to read from.

use std::io;

/// Audio with random access, from several threads at once.
pub trait Source: Sync {
    /// Samples in a second.
    fn rate(&self) -> u32;
    /// The number of channels.
    fn channels(&self) -> usize;
    /// Samples in each channel.
    fn frames(&self) -> u64;
    /// Fills one equally long slice for each channel, from `start` on. The range is always within the audio.
    fn read(&self, start: u64, out: &mut [&mut [f32]]) -> io::Result<()>;
}

/// Audio in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Samples in a second.
    pub rate: u32,
    /// Each channel's samples, all equally many. Full scale is 1.
    pub channels: Vec<Vec<f32>>,
}

impl Source for Clip {
    fn rate(&self) -> u32 {
        self.rate
    }

    fn channels(&self) -> usize {
        self.channels.len()
    }

    fn frames(&self) -> u64 {
        self.channels.iter().map(Vec::len).max().unwrap_or(0) as u64
    }

    fn read(&self, start: u64, out: &mut [&mut [f32]]) -> io::Result<()> {
        for (out, samples) in out.iter_mut().zip(&self.channels) {
            let wanted = samples.get(start as usize..start as usize + out.len());
            out.copy_from_slice(wanted.ok_or_else(|| io::Error::other("the clip's channels differ in length"))?);
        }
        Ok(())
    }
}
