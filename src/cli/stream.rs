//! A buffered output whose errors say which output it is; they would otherwise read as the input's. Any thread; it
//! allocates its buffer.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};

/// Enough for a header to leave together with the first samples: SoX gives up on a pipe whose first read is short.
const BUFFER_BYTES: usize = 1 << 19;

pub struct Stream<W: Write> {
    buffer: BufWriter<W>,
    name: String,
}

impl<W: Write> Stream<W> {
    pub fn new(inner: W, name: String) -> Self {
        Self { buffer: BufWriter::with_capacity(BUFFER_BYTES, inner), name }
    }
}

impl<W: Write> Write for Stream<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.buffer.write(bytes).map_err(blame(&self.name))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.buffer.flush().map_err(blame(&self.name))
    }
}

impl<W: Write + Seek> Seek for Stream<W> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.buffer.seek(position).map_err(blame(&self.name))
    }
}

/// Puts an output's name in an error.
pub fn blame(name: impl std::fmt::Display) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot write {name}: {error}"))
}
